//! A person's uncommitted changes as a commit that a run can start from. Their index and files
//! are only read.

use crate::{
    Commit, Oid, RepoPath, Repository, Worktree,
    command::Site,
    error::{GitError, Result},
    index::PrivateIndex,
    pin::{RefUpdates, pin_ref},
    stage::{Purpose, Rules, Staged},
    status::Status,
};

const SUBJECT: &str = "Start from uncommitted changes";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// Absent when there is nothing to carry.
    pub commit: Option<Commit>,
    /// New files that are named like secrets.
    pub left_out: Vec<RepoPath>,
}

impl Site {
    async fn commit_uncommitted(&self, rules: &Rules<'_>) -> Result<Snapshot> {
        let (staged, parent) = self.stage_uncommitted(rules).await?;
        let commit = match staged.tree {
            Some(tree) => Some(self.write_commit(tree, &[parent], SUBJECT).await?),
            None => None,
        };
        Ok(Snapshot { commit, left_out: staged.secrets.into_iter().collect() })
    }

    async fn stage_uncommitted(&self, rules: &Rules<'_>) -> Result<(Staged, Oid)> {
        let index = PrivateIndex::copy_of(self)?;
        let status = Status::read(&index.site).await?;
        let head = status.head.clone().ok_or(GitError::NoCommits)?;
        Ok((rules.stage(&index.site, status, std::slice::from_ref(&head)).await?, head))
    }
}

impl Worktree {
    /// What [`Self::commit_all`] would commit now, as a commit that no ref names.
    pub async fn preview_commit(&self, leave_out: &[RepoPath]) -> Result<Commit> {
        self.require_folder()?;
        match self.site.commit_uncommitted(&Rules::new(Purpose::Result, leave_out)).await?.commit {
            Some(commit) => Ok(commit),
            None => self.head().await,
        }
    }
}

impl Repository {
    /// The checkout's files as a commit on top of its HEAD, which no ref names. Absent when they
    /// are those of HEAD.
    pub async fn commit_uncommitted(&self) -> Result<Snapshot> {
        self.site.commit_uncommitted(&Rules::new(Purpose::Checkout, &[])).await
    }

    /// Commits the checkout's files on top of its HEAD, at `refs/muster/<pin>` and on no branch.
    pub async fn snapshot_uncommitted(&self, pin: &str) -> Result<Snapshot> {
        let pin = pin_ref(pin)?;
        let (staged, parent) =
            self.site.stage_uncommitted(&Rules::new(Purpose::Checkout, &[])).await?;
        let (parents, left_out) = ([parent], staged.secrets.into_iter().collect());
        let [head, pinned] = self.site.commits([parents[0].as_str(), &pin]).await?;
        let Some(tree) = staged.tree.filter(|tree| head.is_none_or(|head| head.tree != *tree))
        else {
            return Ok(Snapshot { commit: None, left_out });
        };
        if let Some(same) = pinned.as_ref().filter(|old| old.tree == tree && old.parents == parents)
        {
            return Ok(Snapshot { commit: Some(same.clone().into()), left_out });
        }
        let commit = self.site.write_commit(tree, &parents, SUBJECT).await?;
        let pinned = pinned.map(|old| old.id);
        let mut updates = RefUpdates::default();
        updates.keep_unless_reached(&self.site, pinned.as_ref(), &parents).await?;
        updates.change(&pin, pinned.as_ref(), &commit.id);
        self.clear_stale_ref_lock(&pin).await?;
        updates.apply(&self.site, "pin uncommitted changes").await?;
        Ok(Snapshot { commit: Some(commit), left_out })
    }
}
