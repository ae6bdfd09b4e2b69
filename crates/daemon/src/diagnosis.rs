//! Whether this machine has what runs need.

use std::path::Path;

use muster_process::Programs;
use muster_protocol::{
    Diagnosis, Error, Probe, ProbeDepth, ProbeStatus, ProviderStatus, SandboxLevel,
};

use crate::{Daemon, providers::check_usable};

/// A few worktrees with their packages installed.
const COMFORTABLE_BYTES: u64 = 2 << 30;

impl Daemon {
    pub(crate) async fn diagnose(&self) -> Result<Diagnosis, Error> {
        let (git, providers) =
            tokio::join!(self.0.engine.git().version(), self.list_providers(ProbeDepth::Fresh));
        let providers = providers?.providers;
        let probes = vec![
            probe("Git", git.map_err(Error::from), ProbeStatus::Failed),
            probe("Storage", storage(&self.0.home), ProbeStatus::Warning),
            probe("Sandbox", sandbox(&self.0.programs).await, ProbeStatus::Warning),
            probe("Agents", agents(&providers), ProbeStatus::Warning),
        ];
        Ok(Diagnosis { probes, providers })
    }
}

fn probe(name: &str, finding: Result<String, Error>, otherwise: ProbeStatus) -> Probe {
    let (status, detail, hint) = match finding {
        Ok(detail) => (ProbeStatus::Ok, detail, None),
        Err(error) => (otherwise, error.message, error.hint),
    };
    Probe { name: name.to_owned(), status, detail, hint }
}

fn storage(home: &Path) -> Result<String, Error> {
    let free =
        muster_engine::free_bytes(home).map_err(|cause| Error::io("measure the disk", &cause))?;
    let detail = format!("{:.1} GB free for {}.", free as f64 / 1e9, home.display());
    if free < COMFORTABLE_BYTES {
        return Err(Error::internal(detail)
            .with_hint("Archive runs that you have finished with, or move MUSTER_HOME."));
    }
    Ok(detail)
}

async fn sandbox(programs: &Programs) -> Result<String, Error> {
    let (level, offline) = (programs.sandbox(true).await?, programs.sandbox(false).await);
    let mut detail = format!("ACP agents and checks can be confined with {}", level.name());
    match offline {
        Ok(offline) if offline == level => {}
        Ok(offline) => detail += &format!(", and offline checks with {}", offline.name()),
        Err(_) => detail += ", but not kept offline",
    }
    if level == SandboxLevel::Landlock {
        detail += ". A working bubblewrap would stop more, and leave offline checks a loopback";
    }
    Ok(detail + ".")
}

fn agents(providers: &[ProviderStatus]) -> Result<String, Error> {
    let usable: Vec<_> = providers
        .iter()
        .filter(|status| check_usable(status).is_ok())
        .map(|status| status.name.as_str())
        .collect();
    if usable.is_empty() {
        return Err(Error::internal("No coding agent is ready.")
            .with_hint("Install one and sign in, or try `muster demo`, which needs none."));
    }
    Ok(format!("{} can take a task.", usable.join(", ")))
}
