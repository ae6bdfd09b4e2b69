//! A message that summons an agent may be no more than a question. Until such a run changes a
//! file, it has no result and no check, and between turns no branch in the person's repository.

use muster_git::Commit;

use super::Runner;
use crate::Halt;

impl Runner {
    /// Whether a run that stands at `commit` has only answered.
    pub fn has_only_answered(&self, commit: &Commit) -> bool {
        let plan = &self.handle.state().private.plan;
        plan.place.summoned && commit.id == plan.start.id
    }

    /// For the end of a segment. The worktree stays, since the next message goes on in it.
    pub(crate) async fn leave_no_trace(&self) {
        for (name, kept) in &self.handle.state().private.worktrees {
            if self.has_only_answered(&kept.head)
                && !kept.uncommitted
                && let Err(halt) = self.withdraw(name).await
            {
                tracing::warn!(run = %self.handle.id, halt.reason, "left an empty branch");
            }
        }
    }

    async fn withdraw(&self, name: &str) -> Result<(), Halt> {
        let withdrawn = self.handle.update(|state| {
            state.run.results.retain(|result| result.name != name);
            state.edit_worktree(name, |kept| kept.released = true);
        });
        withdrawn.await?;
        let spec =
            self.engine.worktree_spec(&self.handle.id, name, self.handle.state().worktree(name)?);
        if let Some(worktree) = self.repo.worktree(&spec).await? {
            worktree.release_branch().await?;
        }
        Ok(())
    }
}
