//! Commits, and the results that point at them.

use std::collections::BTreeSet;

use muster_git::{Commit, Oid};
use muster_protocol::{Delivery, RunResult, StepKind, TurnChange, clip};

use super::{
    Runner, Worktree, some_of,
    step::{Intent, Key, OpenStep},
};
use crate::{Halt, Opening};

const SUBJECT_BYTES: usize = 72;

fn intent() -> Intent<'static> {
    Intent::new(StepKind::Commit, "Commit")
}

impl Runner {
    /// Commits what is in the worktree, if anything changed, and returns its head.
    pub(super) async fn commit(&self, key: &str, worktree: &Worktree) -> Result<Commit, Halt> {
        let key = Key::new("commit", key);
        let Some(recorded) = self.recorded::<Commit>(&key).await? else {
            return self.journaled(&key, intent(), |step| self.commit_turn(worktree, step)).await;
        };
        // When the replay has reached the present, a person may have edited since.
        let kept = self.worktree_state(worktree)?;
        let is_present = recorded.id == kept.last_turn && !kept.uncommitted;
        if is_present { self.commit_hand_edits(worktree).await } else { Ok(recorded) }
    }

    async fn commit_hand_edits(&self, worktree: &Worktree) -> Result<Commit, Halt> {
        let leave_out = self.engine.left_out(&self.handle.state(), &worktree.name).await?;
        worktree.git.commit_all("Keep edits made by hand", &leave_out).await?;
        Ok(self.engine.follow_branch(&self.handle, &self.repo, &worktree.name).await?)
    }

    async fn commit_turn(&self, worktree: &Worktree, step: OpenStep) -> Result<Commit, Halt> {
        let kept = self.worktree_state(worktree)?;
        let leave_out = self.engine.left_out(&self.handle.state(), &worktree.name).await?;
        let subject = self.commit_subject();
        let committed = worktree.git.commit_all(&subject, &leave_out).await?;
        let (name, head) = (worktree.name.clone(), committed.commit);
        let conflicts = self.repo.with_markers(&head.id, &kept.conflicts).await?;

        committed.notices.into_iter().for_each(|notice| step.notice(notice));
        for (paths, what) in [
            (&committed.left_out, "Left out of the commit, because they are named like secrets"),
            (&conflicts, "Conflict markers remain in"),
            (
                &kept.unmarked_conflicts,
                "Look at which side was kept, since these conflicted as whole files",
            ),
        ] {
            if !paths.is_empty() {
                step.notice(format!("{what}: {}.", some_of(paths)));
            }
        }
        let detail = if head.id == kept.head.id {
            "Nothing changed.".to_owned()
        } else {
            format!("Committed {:.7}.", head.id.as_str())
        };
        step.describe(|step| step.detail = Some(detail));
        let saved = head.clone();
        step.at_end(move |state| {
            let turns = state.run.steps.iter().filter(|step| step.kind == StepKind::Turn).count();
            state.edit_worktree(&name, |kept| {
                kept.turns.extend((saved.id != kept.head.id).then(|| TurnChange {
                    number: turns as u32,
                    title: subject,
                    base_commit: kept.head.id.to_string(),
                    head_commit: saved.id.to_string(),
                }));
                (kept.last_turn, kept.head, kept.uncommitted) = (saved.id.clone(), saved, false);
                (kept.conflicts, kept.unmarked_conflicts) = (conflicts, Vec::new());
            });
        });
        Ok(head)
    }

    /// The words that led to the change: the last message that a turn took, or the task.
    fn commit_subject(&self) -> String {
        let state = self.handle.state();
        let reply = match &state.private.opening {
            Opening::Conflicts { into, .. } => {
                return format!("Merge {into} and resolve conflicts");
            }
            Opening::Reply => {
                state.run.messages.iter().rfind(|message| message.delivery == Delivery::Delivered)
            }
            Opening::Task | Opening::Recheck { .. } => None,
        };
        let words = reply.and_then(|message| message.text.trim().lines().next());
        clip(&words.unwrap_or(&state.run.title).replace(char::is_control, " "), SUBJECT_BYTES)
    }

    /// Begins merging `target` into the worktree, unless its branch has it already, and returns the
    /// files that conflict.
    pub async fn bring_in(&self, worktree: &Worktree, target: &Oid) -> Result<Vec<String>, Halt> {
        let kept = self.worktree_state(worktree)?;
        let head =
            if kept.uncommitted { kept.head } else { self.commit_hand_edits(worktree).await? };
        if !self.repo.reaches(&head.id, target).await? {
            let name = &worktree.name;
            let expected = self.repo.conflicts_between(&head.id, target).await?;
            // Saved first, so that after a crash the open merge is not taken for a person's edits.
            self.handle
                .update(|state| {
                    state.edit_worktree(name, |kept| {
                        kept.uncommitted = true;
                        kept.conflicts.extend(expected.marked);
                        kept.unmarked_conflicts = expected.unmarked;
                    });
                })
                .await?;
            worktree.git.begin_merge(target).await?;
        }
        let kept = self.worktree_state(worktree)?;
        let files: BTreeSet<_> = kept.conflicts.iter().chain(&kept.unmarked_conflicts).collect();
        Ok(files.into_iter().map(ToString::to_string).collect())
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
        let kept = state.worktree(name)?;
        let spec = self.engine.worktree_spec(&self.handle.id, name, kept);
        let mut head = kept.head.clone();
        if kept.uncommitted && spec.path.exists() {
            let worktree =
                Worktree { name: name.to_owned(), git: self.repo.ensure_worktree(&spec).await?.0 };
            head = self.step(intent(), |step| self.commit_turn(&worktree, step)).await?;
        }
        if head.id != state.private.plan.start.id {
            return Ok(self.engine.publish(&self.handle, &self.repo, name, &head).await?);
        }
        // It was published only so that the turn could be watched.
        let is_empty = |result: &RunResult| result.name == name && result.evidence.is_none();
        if state.run.results.iter().any(is_empty) {
            self.handle.update(|state| state.run.results.retain(|it| !is_empty(it))).await?;
        }
        Ok(())
    }
}
