//! Finds a sandbox by trying it. One that is installed may still be forbidden, as bubblewrap is on
//! Ubuntu 24.04 and in most containers.

use std::{fs, io, time::Duration};

use super::{Confinement, Sandbox};
use crate::{ProcessError, Program, Programs, programs::collect};

const DEADLINE: Duration = Duration::from_secs(30);
const TRIAL: &str = r#"true >open/made || exit 1; (true >made) && exit 1; read line <hidden/secret && exit 1; exit 0"#;

pub(crate) async fn strongest(programs: &Programs, network: bool) -> Result<Sandbox, ProcessError> {
    let (mut candidates, mut reasons) = (Vec::new(), Vec::new());
    if cfg!(target_os = "macos") {
        candidates.push(Sandbox::Seatbelt);
    } else {
        match programs.locate("bwrap").await {
            Ok(bwrap) => candidates.push(Sandbox::Bubblewrap(bwrap)),
            Err(_) => reasons.push("bubblewrap is not installed".to_owned()),
        }
    }
    #[cfg(target_os = "linux")]
    candidates.push(Sandbox::Landlock);

    for sandbox in candidates {
        match try_out(programs, &sandbox, network).await {
            Ok(()) => return Ok(sandbox),
            Err(cause) => reasons.push(format!("{} failed ({cause})", sandbox.level().name())),
        }
    }
    Err(ProcessError::NoSandbox { reasons: reasons.join(", and ") })
}

async fn try_out(programs: &Programs, sandbox: &Sandbox, network: bool) -> io::Result<()> {
    let folder = tempfile::TempDir::with_prefix("muster-probe-")?;
    let (open, hidden) = (folder.path().join("open"), folder.path().join("hidden"));
    fs::create_dir(&open)?;
    fs::create_dir(&hidden)?;
    fs::write(hidden.join("secret"), "secret\n")?;
    let confinement = Confinement {
        writable: vec![open],
        hidden: vec![hidden],
        network,
        ..Confinement::default()
    };
    let program = Program::new("/bin/sh", DEADLINE).args(["-c", TRIAL]).cwd(folder.path());
    let started = programs.start_in(sandbox, "/bin/sh".as_ref(), program.confined(confinement));
    let child = started.await.map_err(|error| match error {
        ProcessError::Sandbox { cause, .. } | ProcessError::Start { cause, .. } => cause,
        other => io::Error::other(other),
    })?;
    if collect(child, &[], 0).await.exit.success() {
        return Ok(());
    }
    Err(io::Error::other("it did not confine a trial program"))
}
