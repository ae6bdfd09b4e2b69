//! Answers the link on one machine.
//!
//! The machine's owner has the last word: whatever a hub asks, the daemon works only in the folders
//! that its owner allowed, and never above the trust ceiling.

mod diagnosis;
mod dispatch;
mod folders;
mod naming;
mod providers;
mod report;
mod repositories;
mod review;
mod settings;
mod start;
mod verify;

use std::{path::PathBuf, sync::Arc, time::Duration};

use muster_engine::Engine;
use muster_link::{Link, Transport};
use muster_process::Programs;
use muster_protocol::Error;
use muster_review::Reviews;
use tokio::sync::watch;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub use crate::verify::{Verifier, VerifyOptions, is_started_by_muster};
use crate::{providers::ProviderCache, settings::SettingsFile};

/// How long a hub may take to store the last reports before the daemon leaves without it.
const FAREWELL: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub struct DaemonOptions {
    pub home: PathBuf,
    /// Folders to allow from now on.
    pub roots: Vec<PathBuf>,
    /// A command started this daemon for its own duration, so nothing waits for a timer.
    pub transient: bool,
}

#[derive(Clone)]
pub struct Daemon(Arc<Shared>);

struct Shared {
    home: PathBuf,
    engine: Engine,
    programs: Programs,
    reviews: Reviews,
    settings: SettingsFile,
    providers: ProviderCache,
    /// Requests that change something, which run to their end even if the caller gives up.
    changes: TaskTracker,
    reporters: TaskTracker,
    closing: CancellationToken,
}

impl Daemon {
    /// Ends the programs that a crash left, then marks the runs that it cut short.
    pub async fn start(options: DaemonOptions) -> Result<Self, Error> {
        let roots = options
            .roots
            .iter()
            .map(|root| folders::existing(root))
            .collect::<Result<Vec<_>, _>>()?;
        let opened = tokio::task::spawn_blocking(move || Self::open(&options)).await;
        let daemon = opened
            .map_err(|cause| Error::internal(format!("The daemon could not start: {cause}.")))??;
        for root in roots {
            daemon.allow(&root).await?;
        }
        daemon.0.engine.recover().await?;
        Ok(daemon)
    }

    fn open(options: &DaemonOptions) -> Result<Self, Error> {
        let unusable = |cause| Error::io(&format!("use {}", options.home.display()), &cause);
        let programs = Programs::open(options.home.join("programs")).map_err(unusable)?;
        let home = options.home.canonicalize().map_err(unusable)?;
        let reaped = programs.reap_orphans();
        if reaped > 0 {
            tracing::info!(reaped, "ended processes that an earlier Muster left");
        }
        let (settings, for_engine) = SettingsFile::open(home.join("machine.json"))?;
        let engine = Engine::open(
            &home,
            programs.clone(),
            muster_workflows::WORKFLOWS,
            for_engine,
            !options.transient,
        )?;
        Ok(Self(Arc::new(Shared {
            reviews: Reviews::new(engine.git().clone(), &home),
            home,
            engine,
            programs,
            settings,
            providers: ProviderCache::default(),
            changes: TaskTracker::new(),
            reporters: TaskTracker::new(),
            closing: CancellationToken::new(),
        })))
    }

    /// Answers a hub over `transport`, and keeps it told of every run.
    pub fn link(&self, transport: Transport) {
        let daemon = self.clone();
        let link = Link::open(transport, move |_, request| daemon.clone().answer(request));
        self.0.reporters.spawn(report::keep_told(link, self.clone()));
    }

    /// How many runs are queued, running or waiting.
    pub fn active_runs(&self) -> watch::Receiver<usize> {
        self.0.engine.active_runs()
    }

    /// Whether `pid` descends from a program that Muster started. Blocks for a few milliseconds.
    pub fn started(&self, pid: u32) -> bool {
        self.0.programs.started(pid)
    }

    /// Lets a merge finish, interrupts the runs, and tells the hub how they ended.
    pub async fn shutdown(&self) {
        self.0.engine.shut_down().await;
        self.0.changes.close();
        self.0.changes.wait().await;
        self.0.engine.shut_down().await;
        self.0.closing.cancel();
        self.0.reporters.close();
        let _ = tokio::time::timeout(FAREWELL, self.0.reporters.wait()).await;
    }
}
