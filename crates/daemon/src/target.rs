//! Which folders may be reviewed, and what each stands for.

use std::path::{Path, PathBuf};

use muster_git::{GitError, is_secret_name};
use muster_process::credential_places;
use muster_protocol::{
    Error, ErrorCode, ReviewDefaults, ReviewKind,
    link::{OpenReview, ReviewedFolder, ValidTarget, ValidateTarget},
};
use muster_review::not_a_repository;

use crate::{Daemon, folders};

impl Daemon {
    /// For the owner's own eyes.
    pub(crate) async fn open_review(&self, request: OpenReview) -> Result<ReviewedFolder, Error> {
        let OpenReview { path, allow, kind, defaults } = request;
        let path = folders::absolute(&path)?;
        if !allow {
            self.check_shown(&path).await?;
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
        let reviewed = self.reviewed_folder(&root, kind, defaults)?;
        if !allow {
            self.check_shown(&root).await?;
        }
        if kind == ReviewKind::GitRepo {
            self.0.reviews.warm(&self.folder_source(&reviewed, self.0.is_remote).await?).await?;
        }
        if allow {
            self.allow(&root).await?;
        }
        Ok(reviewed)
    }

    /// For other people's.
    pub(crate) async fn validate_target(
        &self,
        request: ValidateTarget,
    ) -> Result<ValidTarget, Error> {
        let ValidateTarget { path, kind, defaults } = request;
        if !path.starts_with('/') {
            return Err(folders::not_absolute(path.as_ref()));
        }
        self.check_shown(path.as_ref()).await?;
        let mut root = folders::existing(path.as_ref())?;
        self.check_is_project(&root)?;
        self.check_holds_no_credentials(&root)?;
        let (engine, is_git) = (&self.0.engine, kind == ReviewKind::GitRepo);
        let repository = match engine.worktree_around(&root) {
            Some((run, _, worktree)) => {
                root = if is_git { worktree } else { root };
                Some(engine.run(&run).await?.repo)
            }
            None if is_git => {
                let repository = engine.git().open(&root).await?;
                root = repository.root().to_owned();
                self.check_shown(&root).await?;
                self.check_holds_no_credentials(&root)?;
                Some(folders::text(repository.primary_checkout())?)
            }
            None => engine
                .git()
                .open(&root)
                .await
                .ok()
                .map(|it| folders::text(it.primary_checkout()))
                .transpose()?,
        };
        let folder = self.reviewed_folder(&root, kind, defaults)?;
        if is_git {
            self.0.reviews.warm(&self.folder_source(&folder, true).await?).await?;
        } else if folder.defaults != ReviewDefaults::default() {
            return Err(Error::invalid("A directory has nothing to compare.")
                .with_hint("Leave out the refs and the comparison mode."));
        }
        Ok(ValidTarget { folder, repository })
    }

    /// A run's worktree may be shown for as long as its repository is allowed.
    pub(crate) async fn check_shown(&self, path: &Path) -> Result<(), Error> {
        let refusal = match self.check_allowed(path) {
            Ok(()) => return Ok(()),
            Err(refusal) => refusal,
        };
        match folders::resolved(path).and_then(|real| self.0.engine.worktree_around(&real)) {
            Some((run, ..)) if self.served(&run).await.is_ok() => Ok(()),
            _ => Err(refusal),
        }
    }

    fn reviewed_folder(
        &self,
        root: &Path,
        kind: ReviewKind,
        defaults: ReviewDefaults,
    ) -> Result<ReviewedFolder, Error> {
        self.check_is_project(root)?;
        if is_secret_name(root) || root.iter().any(|part| part == ".git") {
            return Err(may_hold_credentials(root));
        }
        let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(ReviewedFolder { path: folders::text(root)?, name, kind, defaults })
    }

    /// Agents' CLIs keep worktrees beside their credentials, as Muster does beside its state.
    fn check_holds_no_credentials(&self, folder: &Path) -> Result<(), Error> {
        let Some(home) = folders::persons_home().filter(|_| !folder.starts_with(&self.0.state))
        else {
            return Ok(());
        };
        let is_too_near = |place: PathBuf| {
            let is_worktree =
                folder.parent().is_some_and(|above| above.starts_with(place.join("worktrees")));
            place.starts_with(folder) || folder.starts_with(&place) && !is_worktree
        };
        if credential_places(&home).any(is_too_near) {
            Err(may_hold_credentials(folder))
        } else {
            Ok(())
        }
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
}

fn may_hold_credentials(folder: &Path) -> Error {
    let message = format!("{} may hold credentials, so it is not shown.", folder.display());
    Error::new(ErrorCode::InvalidTarget, message).with_hint("Choose a project's own folder.")
}
