//! A person's uncommitted changes as a commit that a run can start from. Their index and files
//! are only read.

use crate::{
    Commit, RepoPath, Repository,
    error::{GitError, Result},
    index::PrivateIndex,
    pin::{RefUpdates, pin_ref},
    stage::{Purpose, Rules},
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

impl Repository {
    /// Commits the checkout's files on top of its HEAD, at `refs/muster/<pin>` and on no branch.
    pub async fn snapshot_uncommitted(&self, pin: &str) -> Result<Snapshot> {
        let pin = pin_ref(pin)?;
        let index = PrivateIndex::copy_of(&self.site)?;
        let status = Status::read(&index.site).await?;
        let parents = [status.head.clone().ok_or(GitError::NoCommits)?];
        let staged =
            Rules::new(Purpose::Checkout, &[]).stage(&index.site, status, &parents).await?;
        let left_out = staged.secrets.into_iter().collect();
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
