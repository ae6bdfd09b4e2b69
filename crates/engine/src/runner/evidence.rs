//! Muster's own check of a result.

use muster_evidence::{Check, Checked, judge};
use muster_git::Commit;
use muster_protocol::{CheckOutcome, CheckStatus, Error, Evidence, StepKind, StepStatus, Verdict};

use super::{
    Runner, Worktree,
    step::{Intent, Key, OpenStep},
};
use crate::Halt;

impl Runner {
    /// Checks `commit`, which must be published, and attaches the evidence to its result. A tree
    /// that has been judged is not checked again.
    pub async fn evidence(
        &self,
        key: &str,
        worktree: &Worktree,
        commit: &Commit,
    ) -> Result<Evidence, Halt> {
        let (state, tree) = (self.handle.state(), commit.tree.to_string());
        let result = state.run.results.iter().find(|result| result.name == worktree.name);
        let known = result.and_then(|result| result.evidence.as_ref());
        // What could not run may run now, once the person has installed what it lacked.
        if let Some(known) =
            known.filter(|known| known.tree == tree && known.verdict != Verdict::Unknown)
        {
            return Ok(known.clone());
        }

        let mut checks = Vec::new();
        if let Some(command) = &state.run.check {
            let check = Check {
                command,
                setup: state.run.setup.as_deref(),
                copy: &state.private.plan.copy,
            };
            let intent = Intent::new(StepKind::Check, command).needing(&self.engine.0.check_slots);
            let key = Key { tree: tree.clone(), ..Key::new("check", key) };
            checks.push(
                self.journaled(&key, intent, |step| self.check(check, worktree, commit, step))
                    .await?,
            );
        }
        let evidence = judge(tree, checks);
        let attached = Some(evidence.clone());
        self.handle
            .update(|state| state.result(&worktree.name).map(|result| result.evidence = attached))
            .await?;
        Ok(evidence)
    }

    async fn check(
        &self,
        check: Check<'_>,
        worktree: &Worktree,
        commit: &Commit,
        step: OpenStep,
    ) -> Result<CheckOutcome, Halt> {
        let folder = self.engine.checkout_folder(&self.handle.id, &worktree.name);
        let checked = check.run(&self.repo, &commit.id, &folder, &self.shell(&step)).await;
        let disk_is_full = self.engine.0.disk.is_nearly_full();
        self.discard_checkout(&worktree.name).await;

        let Checked::Finished(outcome) = checked? else { return Err(self.stopper.halt()) };
        let (passed, detail) = (outcome.status == CheckStatus::Passed, outcome.detail.clone());
        // That would be a verdict on the disk, not on the change.
        if !passed && disk_is_full {
            return Err(Error::storage_full("run the check").into());
        }
        step.describe(move |step| {
            (step.status, step.detail) =
                (if passed { StepStatus::Done } else { StepStatus::Failed }, detail)
        });
        Ok(CheckOutcome { step_id: Some(step.id), ..outcome })
    }

    pub(super) async fn discard_checkout(&self, name: &str) {
        let folder = self.engine.checkout_folder(&self.handle.id, name);
        if folder.exists()
            && let Err(error) = self.repo.discard_scratch(&folder).await
        {
            tracing::warn!(%error, folder = %folder.display(), "could not remove a check's checkout");
        }
    }
}
