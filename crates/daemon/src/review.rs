//! Every review resolves to a checkout or a directory in an allowed folder, and is then read the
//! same way.

use std::{path::Path, sync::Arc};

use muster_engine::WorkInPlace;
use muster_protocol::{
    AgentId, Error, ErrorCode, FileList, ReviewChoices, ReviewDefaults, ReviewKind, Run, RunId,
    link::{ReadFiles, Reading, ReviewTarget, ReviewedFolder},
};
use muster_review::{
    Directory, Named, Opened, ResultSource, Source, follow_cursor, for_guest, not_a_repository,
};

use crate::Daemon;

/// Every answer to a reader passes through here.
pub(crate) fn discreetly<T>(reading: &Reading, answer: Result<T, Error>) -> Result<T, Error> {
    answer.map_err(|error| if reading.is_guest { for_guest(error) } else { error })
}

impl Daemon {
    pub(crate) async fn opened<'a>(&'a self, reading: &'a Reading) -> Result<Opened<'a>, Error> {
        self.check_target(&reading.target).await?;
        match &reading.target {
            ReviewTarget::Folder(ReviewedFolder { kind: ReviewKind::Directory, path, .. }) => {
                self.0.reviews.open_directory(reading, Path::new(path)).await
            }
            _ => self.0.reviews.open_change(reading, self.source(reading)).await,
        }
    }

    pub(crate) async fn directory(&self, reading: &Reading) -> Result<Arc<Directory>, Error> {
        self.check_target(&reading.target).await?;
        match &reading.target {
            ReviewTarget::Folder(ReviewedFolder { kind: ReviewKind::Directory, path, .. }) => {
                self.0.reviews.directory(Path::new(path)).await
            }
            ReviewTarget::Folder(_)
            | ReviewTarget::Result { .. }
            | ReviewTarget::Workdir { .. } => {
                let message = "This review is of a repository's changes, not of a folder.";
                Err(Error::new(ErrorCode::UnsupportedTarget, message)
                    .with_hint("Read it with `files` and `diff`."))
            }
        }
    }

    pub(crate) async fn read_files(&self, request: ReadFiles) -> Result<FileList, Error> {
        let ReadFiles { mut reading, query } = request;
        follow_cursor(&mut reading.comparison, query.cursor.as_deref())?;
        self.read(&reading, async |opened| opened.files(query.cursor.as_deref()).await).await
    }

    pub(crate) async fn choices(&self, reading: &Reading) -> Result<ReviewChoices, Error> {
        self.check_target(&reading.target).await?;
        let mut choices = self.0.reviews.choices(&self.source(reading).await?, reading).await?;
        if let ReviewTarget::Result { run, name } = &reading.target {
            choices.turns = self.0.engine.turn_changes(run, name).await?;
        }
        Ok(choices)
    }

    /// Work moves when its run says so, which is after the last file has changed.
    pub(crate) fn touch_results(&self, runs: &[Run]) {
        let workdirs = self.0.workdir_reviews.lock();
        for run in runs {
            let results = run.results.iter().map(|result| &result.review_id);
            let agents = run.agents.iter().filter_map(|agent| workdirs.get(&agent.id));
            results.chain(agents).for_each(|review| self.0.reviews.touch(review));
        }
    }

    /// With `is_fenced`, its `.git` may not lead out of the allowed folders.
    pub(crate) async fn folder_source(
        &self,
        folder: &ReviewedFolder,
        is_fenced: bool,
    ) -> Result<Source, Error> {
        let root = Path::new(&folder.path);
        match self.0.engine.worktree_around(root).filter(|(.., worktree)| worktree == root) {
            Some((run, name, _)) => self.worktree_source(&run, &name, &folder.defaults).await,
            None => {
                let fence = is_fenced.then(|| self.allowed_folders());
                Ok(Source { fence, ..Source::of_checkout(root.to_owned(), &folder.defaults) })
            }
        }
    }

    async fn check_target(&self, target: &ReviewTarget) -> Result<(), Error> {
        let folder = match target {
            ReviewTarget::Result { run, .. } => return self.served(run).await.map(drop),
            ReviewTarget::Workdir { .. } => return Ok(()),
            ReviewTarget::Folder(folder) => Path::new(&folder.path),
        };
        // Its path had no links in it when it was opened.
        if folder.canonicalize().is_ok_and(|real| real == folder) {
            self.check_is_project(folder)?;
            return self.check_shown(folder).await;
        }
        let message = format!("The folder {} is no longer there.", folder.display());
        Err(Error::new(ErrorCode::RepositoryMissing, message)
            .with_hint("If it has moved, run `muster review` in its new place."))
    }

    async fn source(&self, reading: &Reading) -> Result<Source, Error> {
        match &reading.target {
            ReviewTarget::Result { run, name } => {
                Ok(result_source(self.0.engine.work_in_place(run, name).await?))
            }
            ReviewTarget::Workdir { agent } => {
                self.0.workdir_reviews.lock().insert(agent.clone(), reading.review.clone());
                self.0.reviews.expect_touch(&reading.review);
                self.workdir_source(agent).await
            }
            ReviewTarget::Folder(folder) if folder.kind == ReviewKind::GitRepo => {
                self.folder_source(folder, reading.is_guest || self.0.is_remote).await
            }
            ReviewTarget::Folder(_) => Err(not_a_repository()),
        }
    }

    async fn workdir_source(&self, agent: &AgentId) -> Result<Source, Error> {
        let (run, name) = self.0.engine.last_workdir(agent).await?.ok_or_else(|| {
            Error::new(ErrorCode::NotGit, "This agent has no working folder in a git repository.")
                .with_hint(
                    "It gets one with its first turn. An output target shows any other folder.",
                )
        })?;
        self.worktree_source(self.served(&run).await?, &name, &ReviewDefaults::default()).await
    }

    /// A run's worktree is found from its repository, and never by its own `.git` file.
    async fn worktree_source(
        &self,
        run: &RunId,
        name: &str,
        defaults: &ReviewDefaults,
    ) -> Result<Source, Error> {
        let mut work = self.0.engine.work_in_place(run, name).await?;
        let is_on_own_branch = defaults.head_ref.as_ref() == Some(&work.branch);
        let asked = Source::of_checkout(work.repository.root().to_owned(), defaults);
        let head = asked.head.filter(|head| head.name != "HEAD");
        if head.is_some() && !is_on_own_branch {
            work.worktree = None;
        } else if work.worktree.is_none() {
            return Ok(result_source(work));
        }
        let own = result_source(work);
        let head = if is_on_own_branch { own.head.clone() } else { head };
        Ok(Source { base: asked.base.or(own.base.clone()), head, mode: asked.mode, ..own })
    }
}

/// A result is compared by commit, so that it stays readable once it is merged and is never shown
/// under the verdict of another. People know it by names.
fn result_source(work: WorkInPlace) -> Source {
    let WorkInPlace { branch, commit, base_name, base_commit, repository, worktree, leave_out } =
        work;
    Source {
        root: repository.root().to_owned(),
        base: Some(Named { name: base_name, revision: base_commit }),
        head: Some(Named { name: branch, revision: commit }),
        mode: None,
        result: Some(ResultSource { repository, worktree, leave_out }),
        fence: None,
    }
}
