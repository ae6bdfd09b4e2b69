//! A worktree that is ready to work in. It outlives segments, so what has been done to it is kept in
//! the run's state rather than in the journal, and a folder that has gone is made ready again.

use std::time::Duration;

use muster_evidence::{Eligible, Shell, copy_untracked};
use muster_git::{RepoPath, WorktreeSpec};
use muster_process::Exit;
use muster_protocol::{Cause, Error, StepKind};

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
        let state = self.handle.state();
        let known = state.private.worktrees.get(name).cloned();
        let is_new = known.is_none();
        let plan = &state.private.plan;
        let mut kept = known.unwrap_or_else(|| WorktreeState {
            branch: plan.branch.clone(),
            head: plan.start.clone(),
            compared_to: plan.start.id.clone(),
            prepared: false,
            uncommitted: false,
            leave_out: RepoPath::parse(CONTEXT_FOLDER).into_iter().collect(),
            conflicts: Vec::new(),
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
        let declared =
            copy_untracked(&self.repo, &state.private.plan.copy, Eligible::Ignored, git.path())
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
        self.finish_preparing(step, name, copied, state.run.setup.is_none());
        Ok(Worktree { name: name.to_owned(), git })
    }

    async fn set_up(&self, worktree: &Worktree, command: &str, step: OpenStep) -> Result<(), Halt> {
        let ran = self.shell(&step).run(command, worktree.git.path()).await?;
        if ran.exit == Exit::Ended {
            return Err(self.stopper.halt());
        }
        if !ran.exit.success() {
            return Err(Halt::new(Cause::SetupFailed, format!("The setup command `{command}` {}.", ran.exit))
                .with_hint("Its output is in the setup step. Mend the cause and resume, or start again with another setup."));
        }
        let known = self.worktree_state(worktree)?.leave_out;
        let mut made = worktree.git.untracked().await?;
        made.retain(|path| !known.contains(path));
        if !made.is_empty() {
            step.notice(format!(
                "The setup made files that git does not ignore. They stay out of commits: {}.",
                some_of(&made)
            ));
        }
        self.finish_preparing(&step, &worktree.name, made, true);
        Ok(())
    }

    fn finish_preparing(
        &self,
        step: &OpenStep,
        name: &str,
        leave_out: Vec<RepoPath>,
        prepared: bool,
    ) {
        let name = name.to_owned();
        step.at_end(move |state| {
            state.edit_worktree(&name, |worktree| {
                worktree.prepared = prepared;
                worktree.leave_out.extend(leave_out);
                worktree.leave_out.sort();
                worktree.leave_out.dedup();
            });
        });
    }

    pub(super) fn worktree_state(&self, worktree: &Worktree) -> Result<WorktreeState, Halt> {
        let kept = self.handle.state().private.worktrees.get(&worktree.name).cloned();
        Ok(kept.ok_or_else(|| {
            Error::internal(format!("The run has no worktree named {}.", worktree.name))
        })?)
    }

    pub(super) fn shell<'a>(&'a self, step: &'a OpenStep) -> Shell<'a> {
        let deadline = Duration::from_secs(self.engine.settings().machine.check_seconds.into());
        Shell {
            programs: &self.engine.0.programs,
            deadline,
            output: &step.log,
            cancel: &self.stopper.token,
        }
    }
}
