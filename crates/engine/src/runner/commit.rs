//! Commits, and the results that point at them.

use muster_git::{Commit, Oid};
use muster_protocol::{Delivery, StepKind, clip};

use super::{
    Runner, Worktree, some_of,
    step::{Intent, Key, OpenStep},
};
use crate::{Halt, Opening};

const SUBJECT_BYTES: usize = 72;

impl Runner {
    /// Commits what is in the worktree, if anything changed, and returns its head.
    pub(super) async fn commit(&self, key: &str, worktree: &Worktree) -> Result<Commit, Halt> {
        let key = Key::new("commit", key);
        let Some(recorded) = self.recorded::<Commit>(&key).await? else {
            return self
                .journaled(&key, Intent::new(StepKind::Commit, "Commit"), |step| {
                    self.commit_all(worktree, step)
                })
                .await;
        };
        // The replay has reached the present, where a person may have edited by hand.
        let kept = self.worktree_state(worktree)?;
        if recorded.id != kept.head.id || kept.uncommitted {
            return Ok(recorded);
        }
        let head =
            worktree.git.commit_all("Keep edits made by hand", &kept.leave_out).await?.commit;
        if head.id != recorded.id {
            self.handle
                .update(|state| {
                    state.edit_worktree(&worktree.name, |kept| kept.head = head.clone())
                })
                .await?;
        }
        Ok(head)
    }

    async fn commit_all(&self, worktree: &Worktree, step: OpenStep) -> Result<Commit, Halt> {
        let kept = self.worktree_state(worktree)?;
        let committed = worktree.git.commit_all(&self.commit_subject(), &kept.leave_out).await?;
        let conflicts = if kept.conflicts.is_empty() {
            Vec::new()
        } else {
            worktree.git.unresolved(&kept.conflicts).await?
        };

        committed.notices.into_iter().for_each(|notice| step.notice(notice));
        if !committed.left_out.is_empty() {
            step.notice(format!(
                "Left out of the commit, because they are named like secrets: {}.",
                some_of(&committed.left_out)
            ));
        }
        if !conflicts.is_empty() {
            step.notice(format!("Conflict markers remain in {}.", some_of(&conflicts)));
        }
        let (name, head) = (worktree.name.clone(), committed.commit.clone());
        let detail = if head.id == kept.head.id {
            "Nothing changed.".to_owned()
        } else {
            format!("Committed {:.7}.", head.id.as_str())
        };
        step.describe(|step| step.detail = Some(detail));
        step.at_end(move |state| {
            state.edit_worktree(&name, |kept| {
                (kept.head, kept.conflicts, kept.uncommitted) = (head, conflicts, false)
            });
        });
        Ok(committed.commit)
    }

    /// The words that led to the change: the last message that a turn took, or the task.
    fn commit_subject(&self) -> String {
        let state = self.handle.state();
        if let Opening::Conflicts { into, .. } = &state.private.opening {
            return format!("Merge {into} and resolve conflicts");
        }
        let reply =
            state.run.messages.iter().rfind(|message| message.delivery == Delivery::Delivered);
        let reply = reply.filter(|_| state.private.opening == Opening::Reply);
        let words = reply
            .and_then(|message| message.text.trim().lines().next())
            .unwrap_or(&state.run.title);
        clip(&words.replace(char::is_control, " "), SUBJECT_BYTES)
    }

    /// Merges `target` into the worktree, and returns the files that are left with conflict markers.
    pub async fn bring_in(&self, worktree: &Worktree, target: &Oid) -> Result<Vec<String>, Halt> {
        if self.worktree_state(worktree)?.compared_to != *target {
            let conflicts = worktree.git.begin_merge(target).await?;
            self.handle
                .update(|state| {
                    state.edit_worktree(&worktree.name, |kept| {
                        (kept.compared_to, kept.conflicts, kept.uncommitted) =
                            (target.clone(), conflicts, true);
                    });
                })
                .await?;
        }
        Ok(self.worktree_state(worktree)?.conflicts.iter().map(ToString::to_string).collect())
    }

    /// Makes `commit` the result of the worktree's name, for people to review and merge.
    pub async fn publish(&self, worktree: &Worktree, commit: &Commit) -> Result<(), Halt> {
        Ok(self.engine.publish(&self.handle, &self.repo, &worktree.name, commit).await?)
    }

    /// After an attempt that did not finish: commits and publishes whatever its turns left, and
    /// clears away its checks. A failure leaves the files where they are.
    pub(crate) async fn keep_work(&self) {
        for name in self.handle.state().private.worktrees.keys() {
            if let Err(halt) = self.keep_work_in(name).await {
                tracing::warn!(run = %self.handle.id, halt.reason, "could not commit an unfinished turn");
            }
            self.discard_checkout(name).await;
        }
    }

    async fn keep_work_in(&self, name: &str) -> Result<(), Halt> {
        let state = self.handle.state();
        let kept = &state.private.worktrees[name];
        let mut head = kept.head.clone();
        if kept.uncommitted {
            let spec = self.engine.worktree_spec(&self.handle.id, name, kept);
            if spec.path.exists() {
                let worktree = Worktree {
                    name: name.to_owned(),
                    git: self.repo.ensure_worktree(&spec).await?.0,
                };
                head = self
                    .step(Intent::new(StepKind::Commit, "Commit"), |step| {
                        self.commit_all(&worktree, step)
                    })
                    .await?;
            } else {
                self.handle
                    .update(|state| state.edit_worktree(name, |kept| kept.uncommitted = false))
                    .await?;
            }
        }
        if head.id != state.private.plan.start.id {
            self.engine.publish(&self.handle, &self.repo, name, &head).await?;
        }
        Ok(())
    }
}
