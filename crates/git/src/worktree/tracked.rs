//! Notices a program changing the tracked files of a worktree. It goes by a private index, which
//! the program cannot flag, stage into or commit from.

use super::Worktree;
use crate::{RepoPath, error::Result, index::PrivateIndex, status::Status};

pub struct TrackedFiles {
    index: PrivateIndex,
    edited_before: Vec<RepoPath>,
}

impl Worktree {
    /// The tracked files as they are now. Unless they `may_be_edited`, that is as checked out.
    pub async fn tracked_files(&self, may_be_edited: bool) -> Result<TrackedFiles> {
        let index = PrivateIndex::copy_of(&self.site)?;
        let edited_before = if may_be_edited { edited(&index).await? } else { Vec::new() };
        index.site.update_index(&["--info-only", "--remove"], &edited_before).await?;
        Ok(TrackedFiles { index, edited_before })
    }
}

async fn edited(index: &PrivateIndex) -> Result<Vec<RepoPath>> {
    let status = Status::read_with(&index.site, &["--untracked-files=no"]).await?;
    Ok(status.tracked.into_iter().filter(|file| file.unstaged).map(|file| file.path).collect())
}

impl TrackedFiles {
    /// Those that already differed from the commit.
    pub fn edited_before(&self) -> &[RepoPath] {
        &self.edited_before
    }

    pub async fn altered(&self) -> Result<Vec<RepoPath>> {
        edited(&self.index).await
    }
}
