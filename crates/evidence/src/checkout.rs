//! The lab's checkout. It holds nothing but one commit, the copied files and what the setup makes,
//! so nothing that an agent or another tree left can help it pass.

use std::{ffi::OsString, fs, io::Write, time::Duration};

use muster_git::{Commit, Oid, RepoPath, TrackedFiles, Worktree};
use muster_process::Exit;
use muster_protocol::{Entry, Error};
use muster_runners::{Planted, Probe, Report, Setting, version_call};

use crate::{
    Interruption, Lab, Ran, Shell,
    attempt::{Attempt, Ending},
    build_cache, files,
    lab::Result,
    suite::Check,
};

const START_DEADLINE: Duration = Duration::from_secs(60);
/// Build tools bring these up to date on their way, which changes nothing that is tested.
const LOCKFILES: [&str; 4] = [".lock", "go.sum", "-lock.json", "-lock.yaml"];

pub(crate) struct Checkout {
    tree: Oid,
    /// The one check that runs here. Another might come to depend on what it leaves.
    command: String,
    /// As the setup left them, or else what stands for every check here.
    ready: std::result::Result<TrackedFiles, Attempt>,
    /// Only the base's own code has run here.
    is_baseline: bool,
}

impl Lab<'_> {
    /// Makes `commit` the one that is checked out and set up, unless it is already.
    pub(crate) async fn enter(
        &mut self,
        commit: &Commit,
        check: &Check,
        is_baseline: bool,
    ) -> Result<()> {
        if self
            .checkout
            .as_ref()
            .is_some_and(|it| it.tree == commit.tree && it.command == check.command)
        {
            return Ok(());
        }
        self.leave().await;
        let (folder, aside) = (self.site.checkout(), self.site.builds_aside());
        let made = self.site.repo.scratch_checkout(&folder, &commit.id);
        let worktree =
            self.shell.cancel.run_until_cancelled(made).await.ok_or(Interruption::Cancelled)??;
        self.copies.put_into(self.site.repo, &folder).await?;
        let cache = self.records.builds();
        let _ = tokio::task::spawn_blocking(move || build_cache::restore(&cache, &aside, &folder))
            .await;
        let ready = self.set_up(&worktree).await?;
        self.checkout = Some(Checkout {
            tree: commit.tree.clone(),
            command: check.command.clone(),
            ready,
            is_baseline,
        });
        Ok(())
    }

    pub(crate) async fn leave(&mut self) {
        let Some(left) = self.checkout.take() else { return };
        let (cache, folder) = (self.records.builds(), self.site.checkout());
        if left.is_baseline {
            let _ = tokio::task::spawn_blocking(move || build_cache::save(&cache, &folder)).await;
        } else if self.hands_on_builds {
            build_cache::set_aside(&folder, &self.site.builds_aside());
        }
    }

    async fn set_up(
        &self,
        worktree: &Worktree,
    ) -> Result<std::result::Result<TrackedFiles, Attempt>> {
        if let Some(setup) = &self.suite.setup {
            let confinement =
                self.suite.confinement(self.site.repo, self.site.home, &[worktree.path()], true);
            let ran =
                self.run_command(Shell { confinement, ..self.shell.clone() }, setup, None).await?;
            if !ran.exit.success() {
                let sentence = format!("In a clean checkout, the setup `{setup}` {}.", ran.exit);
                let report = Report { excerpt: ran.tail, ..Report::default() };
                let (ending, duration) = (Ending::SetupFailed(sentence), ran.duration);
                return Ok(Err(Attempt {
                    ending,
                    report,
                    duration,
                    altered: Vec::new(),
                    is_witnessed: false,
                    is_cached: false,
                }));
            }
        }
        Ok(Ok(worktree.tracked_files(self.suite.setup.is_some()).await?))
    }

    /// Runs `check` in the checkout as it is.
    pub(crate) async fn run_here(
        &mut self,
        check: &Check,
        deadline: Duration,
        only: Option<&Planted>,
    ) -> Result<Attempt> {
        let (folder, scratch) = (self.site.checkout(), self.site.scratch());
        if let Some(Checkout { ready: Err(failure), .. }) = &self.checkout {
            return Ok(failure.clone());
        }
        muster_git::delete(&scratch).await?;
        let others = [self.site.repo.root().to_owned(), self.site.home.join("worktrees")];
        let search_path = self.shell.programs.search_path().await;
        let setting =
            Setting { checkout: &folder, scratch: &scratch, others: &others, search_path, only };
        let probe = fs::create_dir(&scratch).and_then(|()| Probe::new(&setting));
        let mut probe = probe.map_err(|cause| Error::io("prepare the check", &cause))?;
        let confinement =
            self.suite.confinement(self.site.repo, self.site.home, &[&folder, &scratch], false);
        let shell = Shell { deadline, confinement, ..self.shell.clone() };
        let ran = self.run_command(shell.clone(), &check.command, Some(&mut probe)).await?;
        let report = tokio::task::spawn_blocking(move || probe.report()).await;
        let mut report = report.map_err(|cause| {
            Error::internal(format!("A test report could not be read: {cause}."))
        })?;
        let is_unexplained =
            report.runners.is_empty() && report.unloaded.is_empty() && report.missing.is_none();
        if is_unexplained && matches!(ran.exit, Exit::Code(1..)) {
            report.missing = self.why_it_cannot_start(shell, &check.command).await?;
        }
        let altered = if only.is_some() { Vec::new() } else { self.altered(&report).await? };
        Ok(Attempt {
            ending: ran.exit.into(),
            report,
            duration: ran.duration,
            altered,
            is_witnessed: self.has_passed,
            is_cached: false,
        })
    }

    /// A package manager that cannot even say its version has not run a test that failed.
    async fn why_it_cannot_start(&self, shell: Shell<'_>, command: &str) -> Result<Option<String>> {
        let Some(call) = version_call(command) else { return Ok(None) };
        let shell = Shell { deadline: START_DEADLINE, shows_output: false, ..shell };
        let has_failed =
            matches!(self.run_command(shell, &call, None).await?.exit, Exit::Code(1..));
        Ok(has_failed.then(|| format!("Its tool does not start: even `{call}` fails.")))
    }

    /// A checkout whose files a check has changed is not used for another.
    async fn altered(&mut self, report: &Report) -> Result<Vec<String>> {
        let Some(Checkout { ready: Ok(tracked), .. }) = &self.checkout else {
            return Ok(Vec::new());
        };
        let is_test = |path: &String| {
            report.tests.values().any(|test| !test.in_code && test.file.as_ref() == Some(path))
        };
        let by_setup = tracked.edited_before().iter().map(RepoPath::to_string).filter(is_test);
        let altered =
            tracked.altered().await?.into_iter().map(|path| path.to_string()).chain(by_setup);
        let altered: Vec<_> =
            altered.filter(|path| !LOCKFILES.iter().any(|it| path.ends_with(it))).collect();
        if !altered.is_empty() {
            self.checkout = None;
        }
        Ok(altered)
    }

    async fn run_command(
        &self,
        shell: Shell<'_>,
        command: &str,
        probe: Option<&mut Probe>,
    ) -> Result<Ran> {
        let folder = self.site.checkout();
        shell.log(Entry::Output { text: format!("$ {command}\n") }).await;
        // Named outright, since Cargo's own configuration may also send builds to a shared place.
        let target = build_cache::target_folder(&folder).into_iter();
        let names = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(OsString::from);
        let mut env: Vec<_> =
            target.flat_map(|it| names.clone().map(|name| (name, it.clone().into()))).collect();
        env.extend(probe.iter().flat_map(|probe| probe.env()));
        let ran = shell.run_probed(command, &folder, env, probe).await?;
        if ran.exit == Exit::Ended { Err(Interruption::Cancelled) } else { Ok(ran) }
    }

    /// Gives a file of the checkout other content. The checkout is then no longer its tree's.
    pub(crate) fn rewrite(&self, path: &str, content: &[u8]) -> Result<()> {
        let (folder, path) = (self.site.checkout(), RepoPath::parse(path)?);
        let written = files::inspect(&folder, path.as_path()).and_then(|was| {
            let mut file = files::create(&folder, path.as_path())?;
            file.write_all(content).and_then(|()| file.set_permissions(was.permissions()))
        });
        Ok(written
            .map_err(|cause| Error::io(&format!("edit {path} in the check's checkout"), &cause))?)
    }
}
