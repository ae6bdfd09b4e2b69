//! A worktree that is ready to work in. It outlives segments, so what has been done to it is kept in
//! the run's state rather than in the journal, and a folder that has gone is made ready again.

use muster_evidence::{Eligible, Shell, copy_untracked};
use muster_git::{RepoPath, WorktreeSpec};
use muster_process::Exit;
use muster_protocol::{Cause, StepKind, StepStatus};

use super::{
    Runner, some_of,
    step::{Intent, OpenStep},
};
use crate::{Halt, context::CONTEXT_FOLDER, state::WorktreeState};

#[derive(Clone)]
pub struct Worktree {
    pub(super) name: String,
    pub(super) git: muster_git::Worktree,
}

impl Runner {
    /// The run's worktree of this name, with its copied files and its setup done.
    pub async fn worktree(&self, name: &str) -> Result<Worktree, Halt> {
        let worktree = self.prepared_worktree(name).await?;
        if self.worktree_state(&worktree)?.released {
            worktree.git.take_branch().await?;
            self.handle
                .update(|state| state.edit_worktree(name, |kept| kept.released = false))
                .await?;
        }
        Ok(worktree)
    }

    async fn prepared_worktree(&self, name: &str) -> Result<Worktree, Halt> {
        let state = self.handle.state();
        let known = state.private.worktrees.get(name).cloned();
        let is_new = known.is_none();
        let plan = &state.private.plan;
        let mut kept = known.unwrap_or_else(|| WorktreeState {
            branch: plan.branch.clone(),
            head: plan.start.clone(),
            last_turn: plan.start.id.clone(),
            turns: Vec::new(),
            prepared: false,
            uncommitted: false,
            released: false,
            copied: RepoPath::parse(CONTEXT_FOLDER).into_iter().collect(),
            conflicts: Vec::new(),
            unmarked_conflicts: Vec::new(),
        });
        let spec = self.engine.worktree_spec(&self.handle.id, name, &kept);
        if kept.prepared && spec.path.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let (git, _) = self.stopper.unless_stopped(self.repo.ensure_worktree(&spec)).await??;
            return Ok(Worktree { name: name.to_owned(), git });
        }

        kept.prepared = false;
        self.handle.update(|state| state.private.worktrees.insert(name.to_owned(), kept)).await?;
        let title = if is_new { "Create the worktree" } else { "Restore the worktree" };
        let worktree = self
            .step(Intent::new(StepKind::Worktree, title), |step| async move {
                if is_new {
                    plan.notices.iter().for_each(|notice| step.notice(notice.clone()));
                }
                self.stopper.unless_stopped(self.fill(name, &spec, &step)).await?
            })
            .await?;

        if let Some(setup) = &state.run.setup {
            let intent = Intent::new(StepKind::Setup, setup).needing(&self.engine.0.check_slots);
            self.step(intent, |step| self.set_up(&worktree, setup, step)).await?;
        }
        Ok(worktree)
    }

    async fn fill(
        &self,
        name: &str,
        spec: &WorktreeSpec,
        step: &OpenStep,
    ) -> Result<Worktree, Halt> {
        let state = self.handle.state();
        let (git, ensured) = self.repo.ensure_worktree(spec).await?;
        let declared = copy_untracked(
            &self.repo,
            &state.private.plan.suite.copy,
            Eligible::Ignored,
            git.path(),
        )
        .await?;
        let settings: Vec<_> =
            muster_agents::LOCAL_SETTINGS.iter().map(|pattern| (*pattern).to_owned()).collect();
        let settings =
            copy_untracked(&self.repo, &settings, Eligible::Untracked, git.path()).await?;

        let refusals = declared.refusals.into_iter().chain(settings.refusals).take(20);
        ensured.warnings.into_iter().chain(refusals).for_each(|notice| step.notice(notice));
        let copied = [declared.paths, settings.paths].concat();
        let copies = if copied.is_empty() {
            String::new()
        } else {
            format!(" Copied {}.", some_of(&copied))
        };
        let detail = format!("On {}, from {}.{copies}", spec.branch, state.run.base.name);
        step.describe(|step| step.detail = Some(detail));
        let (kept_name, prepared) = (name.to_owned(), state.run.setup.is_none());
        step.at_end(move |state| {
            state.edit_worktree(&kept_name, |kept| {
                kept.prepared = prepared;
                kept.copied.extend(copied);
                kept.copied.sort();
                kept.copied.dedup();
            });
        });
        Ok(Worktree { name: name.to_owned(), git })
    }

    async fn set_up(&self, worktree: &Worktree, command: &str, step: OpenStep) -> Result<(), Halt> {
        let (run, name) = (&self.handle.id, worktree.name.clone());
        self.engine.before_setup(run, &name, &worktree.git).await?;
        let (state, folder) = (self.handle.state(), worktree.git.path());
        let confinement =
            state.private.plan.suite.confinement(&self.repo, &self.engine.0.home, &[folder], true);
        let ran = self.shell(&step).confined(confinement).run(command, folder).await?;
        let changes = self.engine.after_setup(run, &name, &worktree.git).await?;
        if ran.exit == Exit::Ended {
            return Err(self.stopper.halt());
        }
        if !ran.exit.success() {
            let reason = format!("The setup command `{command}` {}.", ran.exit);
            if self.worktree_state(worktree)?.head == self.handle.state().private.plan.start {
                let hint = "Its output is in the setup step. Mend the cause and resume, or start again with another setup.";
                return Err(Halt::new(Cause::SetupFailed, reason).with_hint(hint));
            }
            // The agent's own change may have broken it, and then only the agent's turn can mend it.
            step.describe(|step| (step.status, step.detail) = (StepStatus::Failed, Some(reason)));
        }
        if !changes.made.is_empty() {
            let made = some_of(&changes.made);
            step.notice(format!("The setup made files that git does not ignore. They stay out of commits unless they are edited: {made}."));
        }
        if !changes.edited.is_empty() {
            let edited = some_of(&changes.edited);
            step.notice(format!("The setup edited tracked files, which will be committed with the agent's work: {edited}."));
        }
        let prepared = ran.exit.success();
        step.at_end(move |state| state.edit_worktree(&name, |kept| kept.prepared = prepared));
        Ok(())
    }

    pub(super) fn worktree_state(&self, worktree: &Worktree) -> Result<WorktreeState, Halt> {
        Ok(self.handle.state().worktree(&worktree.name)?.clone())
    }

    pub(super) fn shell<'a>(&'a self, step: &'a OpenStep) -> Shell<'a> {
        self.engine.shell(&step.log, &self.stopper.token)
    }
}
