//! The lab's checkout. It holds nothing but one commit, the copied files and what the setup makes,
//! so nothing that an agent or another tree left can help it pass.

use std::{
    ffi::OsString,
    fs,
    io::{self, Write},
    path::Path,
    time::Duration,
};

use muster_git::{Commit, Oid, RepoPath, TrackedFiles, Worktree};
use muster_process::Exit;
use muster_protocol::{Entry, Error};
use muster_runners::{Planted, Probe, Report, Setting};

use crate::{
    Interruption, Lab, Ran, Shell,
    attempt::{Attempt, Ending},
    build_cache, files,
    lab::Result,
    suite::Check,
};

const REPLACED_BYTES: usize = 64 << 20;
/// Build tools bring these up to date on their way, which changes nothing that is tested.
const LOCKFILES: [&str; 4] = [".lock", "go.sum", "-lock.json", "-lock.yaml"];

pub(crate) struct Checkout {
    tree: Oid,
    /// The one check that runs here. Another might come to depend on what it leaves.
    command: String,
    worktree: Worktree,
    /// As the setup left them, or else what stands for every check here.
    ready: std::result::Result<TrackedFiles, Attempt>,
    /// Only the base's own code has run here.
    is_baseline: bool,
}

/// A file as it was before it was replaced for one run.
pub(crate) struct Original {
    path: RepoPath,
    content: Option<(Vec<u8>, fs::Permissions)>,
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
        let folder = self.site.checkout();
        let made = self.site.repo.scratch_checkout(&folder, &commit.id);
        let worktree =
            self.shell.cancel.run_until_cancelled(made).await.ok_or(Interruption::Cancelled)??;
        self.copies.put_into(self.site.repo, &folder).await?;
        let cache = self.records.builds();
        let _ = tokio::task::spawn_blocking(move || build_cache::restore(&cache, &folder)).await;
        let ready = self.set_up(&worktree).await?;
        self.checkout = Some(Checkout {
            tree: commit.tree.clone(),
            command: check.command.clone(),
            worktree,
            ready,
            is_baseline,
        });
        Ok(())
    }

    pub(crate) async fn leave(&mut self) {
        if self.checkout.take().is_some_and(|checkout| checkout.is_baseline) {
            let (cache, folder) = (self.records.builds(), self.site.checkout());
            let _ = tokio::task::spawn_blocking(move || build_cache::save(&cache, &folder)).await;
        }
    }

    /// For a setup that builds or installs the code, after the code was edited in place.
    pub(crate) async fn set_up_again(&mut self) -> Result<()> {
        if let Some(checkout) = self.checkout.take() {
            self.checkout =
                Some(Checkout { ready: self.set_up(&checkout.worktree).await?, ..checkout });
        }
        Ok(())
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
        let ran = self.run_command(shell, &check.command, Some(&mut probe)).await?;
        let report = tokio::task::spawn_blocking(move || probe.report()).await;
        let report = report.map_err(|cause| {
            Error::internal(format!("A test report could not be read: {cause}."))
        })?;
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

    /// Gives a tracked file other content, or none, until [`Lab::put_back`].
    pub(crate) async fn replace(&mut self, path: &str, content: Option<&[u8]>) -> Result<Original> {
        let (folder, path) = (self.site.checkout(), RepoPath::parse(path)?);
        let mode = files::inspect(&folder, path.as_path()).map(|metadata| metadata.permissions());
        let was = files::read(&folder, path.as_path(), REPLACED_BYTES).ok().zip(mode.ok());
        let mode = was.as_ref().map(|(_, mode)| mode.clone());
        self.write(&path, content, mode).await?;
        Ok(Original { path, content: was })
    }

    pub(crate) async fn put_back(&mut self, original: Original) -> Result<()> {
        let (content, mode) = original.content.unzip();
        self.write(&original.path, content.as_deref(), mode).await
    }

    async fn write(
        &mut self,
        path: &RepoPath,
        content: Option<&[u8]>,
        mode: Option<fs::Permissions>,
    ) -> Result<()> {
        let Some(checkout) = &mut self.checkout else { return Ok(()) };
        write_file(checkout.worktree.path(), path.as_path(), content, mode)
            .map_err(|cause| Error::io(&format!("edit {path} in the check's checkout"), &cause))?;
        if let Ok(tracked) = &mut checkout.ready {
            tracked.overlook(path.clone());
        }
        Ok(())
    }
}

fn write_file(
    root: &Path,
    path: &Path,
    content: Option<&[u8]>,
    mode: Option<fs::Permissions>,
) -> io::Result<()> {
    let mut file = files::create(root, path)?;
    let Some(content) = content else { return fs::remove_file(root.join(path)) };
    file.write_all(content)?;
    mode.map_or(Ok(()), |mode| file.set_permissions(mode))
}
