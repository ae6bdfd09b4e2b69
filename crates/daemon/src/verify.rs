//! Evidence for a branch or a working tree, with no hub, no agent and no running daemon. Any number
//! of these may work beside each other and beside a hub, sharing its cache.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::Duration,
};

use muster_evidence::{
    Defaults, HUNK_BUDGET, Interruption, Lab, OwnFiles, Records, Shell, Site, Suite, accept,
    carry_acceptance,
};
use muster_git::{Commit, Git, GitError, Repository};
use muster_process::{MARK_VARIABLE, Programs};
use muster_protocol::{
    Acceptance, CheckChoice, Entry, Error, ErrorCode, Evidence, MachineSettings, Validation,
    Verdict, random_text,
};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::folders;

const PREFIX: &str = "verify-";

#[derive(Debug, Default)]
pub struct VerifyOptions {
    pub choice: CheckChoice,
    /// The working tree by default.
    pub head: Option<String>,
    /// For each command; by default what a machine allows.
    pub timeout: Option<Duration>,
    /// Nothing is taken from the cache.
    pub fresh: bool,
    pub hunks: bool,
    pub hunk_budget: Option<Duration>,
    /// Tests to add to the repository's known failures first.
    pub known_failures: Vec<String>,
    /// Tests to take off them first.
    pub forgotten_failures: Vec<String>,
    /// Accepts the change if it is flagged.
    pub acceptance: Option<Acceptance>,
}

/// Whether this process descends from an agent or a check.
pub fn is_started_by_muster() -> bool {
    std::env::var_os(MARK_VARIABLE).is_some()
}

pub struct Verifier {
    repo: Repository,
    home: PathBuf,
    folder: PathBuf,
    programs: Programs,
    /// Tells later ones that this one is alive.
    _lock: File,
    /// Gets each `Stage` and all `Output`.
    log: mpsc::Sender<Entry>,
    cancel: CancellationToken,
}

impl Verifier {
    /// For the repository that holds `path`.
    pub async fn open(
        home: &Path,
        path: &Path,
        log: mpsc::Sender<Entry>,
        cancel: CancellationToken,
    ) -> Result<Self, Error> {
        let unusable = |cause| Error::io(&format!("use {}", home.display()), &cause);
        let path = folders::existing(path)?;
        fs::create_dir_all(home.join("checkouts")).map_err(unusable)?;
        let home = home.canonicalize().map_err(unusable)?;
        let folder = home.join("checkouts").join(format!("{PREFIX}{}", random_text(8)));
        // Locked under another name first, so that no other sees it abandoned.
        let unnamed = folder.with_file_name(random_text(8));
        let lock =
            fs::create_dir(&unnamed).and_then(|()| File::open(&unnamed)).map_err(unusable)?;
        lock.lock().and_then(|()| fs::rename(&unnamed, &folder)).map_err(unusable)?;
        let programs = Programs::open(folder.join("programs")).map_err(unusable)?;
        match Git::new(programs.clone()).open(&path).await {
            Ok(repo) => {
                clear_abandoned(&home, &repo).await;
                Ok(Self { repo, home, folder, programs, _lock: lock, log, cancel })
            }
            Err(error) => muster_git::delete(&folder).await.and(Err(error)).map_err(Into::into),
        }
    }

    pub async fn verify(&self, options: &VerifyOptions) -> Result<Evidence, Error> {
        let [base, head] = self.ends(options).await?;
        let records = Records::new(&self.home, self.repo.root());
        records.forget_known_failures(&options.forgotten_failures)?;
        records.add_known_failures(&options.known_failures)?;
        let suite = self.suite(&base, options, OwnFiles::Committed).await?;
        let folder = self.folder.join("lab");
        let mut lab = self.lab(&folder, &suite, options, options.fresh).await?;
        let examined = async {
            let examined = lab.examine(&base, &head).await?;
            let (marks, arrived) = watch::channel(Vec::new());
            if options.hunks || suite.wants_hunks() {
                lab.try_hunks(&examined, options.hunk_budget.unwrap_or(HUNK_BUDGET), &marks)
                    .await?;
            }
            let hunks = (options.hunks || suite.wants_hunks()).then(|| arrived.borrow().clone());
            Ok(Evidence { hunks, ..examined.evidence })
        }
        .await;
        lab.close().await;

        let mut evidence = examined.map_err(Interruption::into_error)?;
        if let Some(before) = records.accepted(&evidence)? {
            carry_acceptance(&mut evidence, &before);
        }
        if let Some(acceptance) =
            options.acceptance.clone().filter(|_| evidence.verdict == Verdict::Flagged)
        {
            accept(&mut evidence, acceptance)?;
            records.save_accepted(&evidence)?;
        }
        Ok(evidence)
    }

    /// Tries the commands on the base, by default the checked-out commit, as a run would find them.
    pub async fn validate(&self, options: &VerifyOptions) -> Result<Validation, Error> {
        let at_head = self.repo.head().await?.commit.ok_or(GitError::NoCommits)?;
        let base = match &options.choice.base {
            Some(name) => self.repo.resolve(name).await?,
            None => at_head.clone(),
        };
        let suite = self.suite(&base, options, OwnFiles::of_run(base == at_head)).await?;
        let folder = self.folder.join("lab");
        let mut lab = self.lab(&folder, &suite, options, true).await?;
        let validation = lab.validate(&base).await;
        lab.close().await;
        validation.map_err(Interruption::into_error)
    }

    pub async fn close(self) {
        let _ = muster_git::delete(&self.folder).await;
    }

    /// The commit that the head shares with the base, and the head.
    async fn ends(&self, options: &VerifyOptions) -> Result<[Commit; 2], Error> {
        let (repo, checked_out) = (&self.repo, self.repo.head().await?);
        let tip = match &options.head {
            Some(name) => repo.resolve(name).await?,
            None => checked_out.commit.ok_or(GitError::NoCommits)?,
        };
        let name = options.head.clone().filter(|name| name != "HEAD").or(checked_out.branch);
        let name = name.unwrap_or_else(|| "HEAD".to_owned());
        let (base_name, base) = match &options.choice.base {
            Some(base) => {
                let shared =
                    repo.merge_base(&tip.id, repo.resolve(base).await?.id.as_str()).await?;
                let apart = || GitError::NoMergeBase { one: base.clone(), other: name.clone() };
                (base.clone(), shared.ok_or_else(apart)?)
            }
            None => {
                repo.default_base(&name, &tip.id).await?.unwrap_or((name.clone(), tip.id.clone()))
            }
        };
        let base = if base == tip.id { tip.clone() } else { repo.resolve(base.as_str()).await? };
        let (head, head_name) = match &options.head {
            Some(name) => (tip, name.as_str()),
            None => {
                let snapshot = repo.commit_uncommitted().await?;
                for path in snapshot.left_out.iter().take(20) {
                    self.say(format!("{path} is left out, because it is named like a secret."))
                        .await;
                }
                (snapshot.commit.unwrap_or(tip), "the working tree")
            }
        };
        // Such a clone, usual in CI, would otherwise pass as "nothing changed".
        if options.choice.base.is_none() && head.tree == base.tree && repo.is_shallow() {
            return Err(Error::new(
                ErrorCode::NoMergeBase,
                "This shallow clone holds no base to compare with.",
            )
            .with_hint("Fetch the base branch and its history, then name it with --base."));
        }
        self.say(format!("Comparing {head_name} with {base_name} ({:.7}).", base.id.as_str()))
            .await;
        Ok([base, head])
    }

    async fn suite(
        &self,
        base: &Commit,
        options: &VerifyOptions,
        own: OwnFiles,
    ) -> Result<Suite, Error> {
        Defaults::read(&self.repo, &base.id, own).await?.suite(&options.choice)
    }

    async fn lab<'a>(
        &'a self,
        folder: &'a Path,
        suite: &'a Suite,
        options: &VerifyOptions,
        is_fresh: bool,
    ) -> Result<Lab<'a>, Error> {
        let usual = Duration::from_secs(MachineSettings::default().check_seconds.into());
        let (deadline, output) = (options.timeout.unwrap_or(usual), &self.log);
        let shell = Shell::new(&self.programs, deadline, output, &self.cancel);
        Lab::open(Site { repo: &self.repo, home: &self.home, folder }, suite, shell, is_fresh).await
    }

    async fn say(&self, text: String) {
        let _ = self.log.send(Entry::Stage { text }).await;
    }
}

/// Ends the programs and removes the checkouts of those that were killed.
async fn clear_abandoned(home: &Path, repo: &Repository) {
    for entry in fs::read_dir(home.join("checkouts")).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX);
        let lock = File::open(entry.path()).ok().filter(|lock| is_ours && lock.try_lock().is_ok());
        if let Some(programs) =
            lock.as_ref().and_then(|_| Programs::open(entry.path().join("programs")).ok())
        {
            let _ = tokio::task::spawn_blocking(move || programs.reap_orphans()).await;
            let _ = (Site { repo, home, folder: &entry.path().join("lab") }).clear().await;
            let _ = muster_git::delete(&entry.path()).await;
        }
    }
}
