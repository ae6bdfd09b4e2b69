//! A branch that holds no work is clutter in a person's repository. The worktree gives it up and
//! keeps its files, and takes it again before anybody works there.

use super::Worktree;
use crate::{error::Result, pin::RefUpdates};

impl Worktree {
    /// Deletes the branch, provided that it and HEAD still stand where they began.
    pub async fn release_branch(&self) -> Result<()> {
        let refs = self.refs()?;
        let _turn = self.lock().await;
        let ends = self.site.commits(["HEAD", &refs.branch]).await?;
        if !ends.iter().all(|end| end.as_ref().is_some_and(|commit| commit.id == refs.start)) {
            return Ok(());
        }
        let start = refs.start.as_str();
        self.site.git(&["update-ref", "--no-deref", "HEAD", start]).run().await?;
        self.repository.require_branch_free(refs, self.path()).await?;
        self.site.git(&["update-ref", "-d", &refs.branch, start]).run().await.map(drop)
    }

    /// Undoes [`Self::release_branch`], however far it got.
    pub async fn take_branch(&self) -> Result<()> {
        let refs = self.refs()?;
        let _turn = self.lock().await;
        let head = self.head().await?.id;
        let [branch] = self.site.commits([&refs.branch]).await?;
        match branch {
            // The next commit sorts out a branch that has gone another way.
            Some(branch) if branch.id != head => return Ok(()),
            Some(_) => {}
            None => {
                let mut updates = RefUpdates::default();
                updates.change(&refs.branch, None, &head);
                updates.apply(&self.site, "restore").await?;
            }
        }
        self.site.git(&["symbolic-ref", "HEAD", &refs.branch]).run().await.map(drop)
    }
}
