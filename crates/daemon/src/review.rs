//! Every review resolves to a checkout or a directory in an allowed folder, and is then read the
//! same way.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use muster_git::{GitError, is_secret_name};
use muster_protocol::{
    Error, ErrorCode, FileList, ReviewChoices, ReviewDefaults, ReviewKind, Run, RunId,
    link::{OpenReview, ReadFiles, Reading, ReviewTarget, ReviewedFolder},
};
use muster_review::{
    Directory, Named, Opened, ResultSource, Source, follow_cursor, not_a_repository,
};

use crate::{Daemon, folders};

impl Daemon {
    pub(crate) async fn open_review(&self, request: OpenReview) -> Result<ReviewedFolder, Error> {
        let OpenReview { path, allow, kind, defaults } = request;
        let path = folders::absolute(&path)?;
        if !allow {
            self.check_allowed(&path)?;
        }
        let folder = folders::existing(&path)?;
        let needs_git = kind == Some(ReviewKind::GitRepo) || defaults != ReviewDefaults::default();
        let repository = match kind {
            Some(ReviewKind::Directory) => None,
            Some(ReviewKind::GitRepo) | None => self.repository_around(&folder, needs_git).await?,
        };
        let kind = if repository.is_some() { ReviewKind::GitRepo } else { ReviewKind::Directory };
        if kind == ReviewKind::Directory && needs_git {
            return Err(not_a_repository().with_hint("Leave out the refs."));
        }
        let root = repository.unwrap_or(folder);
        self.check_is_project(&root)?;
        if is_secret_name(&root) || root.iter().any(|part| part == ".git") {
            let message = format!("{} may hold credentials, so it is not shown.", root.display());
            return Err(Error::new(ErrorCode::InvalidTarget, message));
        }
        if !allow {
            self.check_allowed(&root)?;
        }
        if kind == ReviewKind::GitRepo {
            self.0.reviews.warm(&Source::of_checkout(root.clone(), &defaults)).await?;
        }
        self.allow(&root).await?;
        let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(ReviewedFolder { path: folders::text(&root)?, name, kind, defaults })
    }

    /// The root of the repository that `folder` belongs to. A folder that git ignores, or that
    /// merely lies in a versioned home folder, belongs to none.
    async fn repository_around(
        &self,
        folder: &Path,
        is_required: bool,
    ) -> Result<Option<PathBuf>, Error> {
        let repository = match self.0.engine.git().open(folder).await {
            Err(GitError::NotRepository { .. }) if !is_required => return Ok(None),
            found => found?,
        };
        let root = repository.root();
        let is_apart = root != folder
            && !is_required
            && (self.check_is_project(root).is_err() || repository.ignores(folder).await?);
        Ok((!is_apart).then(|| root.to_owned()))
    }

    pub(crate) async fn opened<'a>(&'a self, reading: &'a Reading) -> Result<Opened<'a>, Error> {
        self.check_target(&reading.target).await?;
        match &reading.target {
            ReviewTarget::Folder(ReviewedFolder { kind: ReviewKind::Directory, path, .. }) => {
                self.0.reviews.open_directory(reading, Path::new(path)).await
            }
            target => self.0.reviews.open_change(reading, self.source(target)).await,
        }
    }

    pub(crate) async fn directory(&self, reading: &Reading) -> Result<Arc<Directory>, Error> {
        self.check_target(&reading.target).await?;
        match &reading.target {
            ReviewTarget::Folder(ReviewedFolder { kind: ReviewKind::Directory, path, .. }) => {
                self.0.reviews.directory(Path::new(path)).await
            }
            ReviewTarget::Folder(_) | ReviewTarget::Result { .. } => {
                let message = "This review is of a repository's changes, not of a folder.";
                Err(Error::new(ErrorCode::UnsupportedTarget, message)
                    .with_hint("Read it with `files` and `diff`."))
            }
        }
    }

    pub(crate) async fn read_files(&self, request: ReadFiles) -> Result<FileList, Error> {
        let ReadFiles { mut reading, query } = request;
        follow_cursor(&mut reading.comparison, query.cursor.as_deref())?;
        self.opened(&reading).await?.files(query.cursor.as_deref()).await
    }

    pub(crate) async fn read_choices(&self, reading: Reading) -> Result<ReviewChoices, Error> {
        self.check_target(&reading.target).await?;
        let source = self.source(&reading.target).await?;
        let mut choices = self.0.reviews.choices(&source, &reading.comparison).await?;
        if let ReviewTarget::Result { run, name } = &reading.target {
            choices.turns = self.0.engine.turn_changes(run, name).await?;
        }
        Ok(choices)
    }

    /// A result moves when its run says so, which is after the last file has changed.
    pub(crate) fn touch_results(&self, runs: &[Run]) {
        for result in runs.iter().flat_map(|run| &run.results) {
            self.0.reviews.touch(&result.review_id);
        }
    }

    async fn check_target(&self, target: &ReviewTarget) -> Result<(), Error> {
        let folder = match target {
            ReviewTarget::Result { run, .. } => return self.served(run).await.map(drop),
            ReviewTarget::Folder(folder) => Path::new(&folder.path),
        };
        // Its path had no links in it when it was opened.
        if folder.canonicalize().is_ok_and(|real| real == folder) {
            return self.check_allowed(folder);
        }
        let message = format!("The folder {} is no longer there.", folder.display());
        Err(Error::new(ErrorCode::RepositoryMissing, message)
            .with_hint("If it has moved, run `muster review` in its new place."))
    }

    async fn source(&self, target: &ReviewTarget) -> Result<Source, Error> {
        match target {
            ReviewTarget::Result { run, name } => self.result_source(run, name).await,
            ReviewTarget::Folder(folder) if folder.kind == ReviewKind::GitRepo => {
                Ok(Source::of_checkout(folder.path.clone().into(), &folder.defaults))
            }
            ReviewTarget::Folder(_) => Err(not_a_repository()),
        }
    }

    /// A result is compared by commit, so that it stays readable once it is merged and is never
    /// shown under the verdict of another. People know it by names.
    async fn result_source(&self, run: &RunId, name: &str) -> Result<Source, Error> {
        let found = self.0.engine.result_in_place(run, name).await?;
        let (repository, result) = (found.repository, found.result);
        Ok(Source {
            root: repository.root().to_owned(),
            base: Some(Named { name: found.base_name, revision: result.base_commit }),
            head: Some(Named { name: result.branch, revision: result.commit }),
            mode: None,
            result: Some(ResultSource {
                repository,
                worktree: found.worktree,
                leave_out: found.leave_out,
            }),
        })
    }
}
