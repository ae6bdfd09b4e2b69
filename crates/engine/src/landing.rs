//! Results, and their way onto a person's branch. Nothing here runs unless a person asked for it.

use muster_git::{Commit, MergeSpec, Oid, Repository, ReviewSource};
use muster_protocol::{
    Error, ErrorCode, Merge, MergeOutcome, MergePreview, MergeStatus, NewMerge, ReviewId, Run,
    RunId, RunResult, Timestamp, Verdict, clip, limit,
};

use crate::{
    Engine, Opening,
    handle::RunHandle,
    state::{RunState, WorktreeState},
};

const TASK_IN_MESSAGE_BYTES: usize = 4 * 1024;

/// The chosen result as it stands now, and where it is to go.
struct Landing {
    repo: Repository,
    name: String,
    branch: String,
    spec: MergeSpec,
    branches: Vec<String>,
}

impl Engine {
    pub(crate) async fn publish(
        &self,
        handle: &RunHandle,
        repo: &Repository,
        name: &str,
        commit: &Commit,
    ) -> Result<(), Error> {
        let state = handle.state();
        let kept = worktree_of(&state, name)?;
        let folder = self.worktree_spec(&handle.id, name, kept).path;
        let worktree = folder.exists().then(|| folder.to_string_lossy().into_owned());
        let known = state.run.results.iter().find(|result| result.name == name);
        if known
            .is_some_and(|known| known.commit == commit.id.as_str() && known.worktree == worktree)
        {
            return Ok(());
        }
        let totals = repo.totals(&kept.compared_to, &commit.id).await?;
        let result = RunResult {
            name: name.to_owned(),
            branch: kept.branch.clone(),
            commit: commit.id.to_string(),
            tree: commit.tree.to_string(),
            review_id: known.map_or_else(ReviewId::generate, |known| known.review_id.clone()),
            evidence: known.and_then(|known| known.evidence.clone()),
            totals,
            worktree,
            merges: known.map(|known| known.merges.clone()).unwrap_or_default(),
        };
        handle
            .update(|state| match state.result(name) {
                Some(known) => *known = result,
                None => state.run.results.push(result),
            })
            .await
    }

    /// What the review of a result compares by default.
    pub async fn review_source(
        &self,
        id: &RunId,
        name: &str,
    ) -> Result<(Repository, ReviewSource), Error> {
        let state = self.handle(id).await?.state();
        let (repo, kept) = (self.repository(&state.run).await?, worktree_of(&state, name)?);
        let head = tip(&repo, kept).await?.id.to_string();
        let worktree = repo.worktree(&self.worktree_spec(id, name, kept)).await?;
        Ok((
            repo,
            ReviewSource {
                worktree,
                base: kept.compared_to.to_string(),
                head,
                leave_out: kept.leave_out.clone(),
            },
        ))
    }

    pub async fn preview_merge(
        &self,
        id: &RunId,
        into: Option<String>,
    ) -> Result<MergePreview, Error> {
        let handle = self.handle(id).await?;
        let _claim = handle.claim_idle("merged").await?;
        let landing = self.landing(&handle, into).await?;
        let analysis = landing.repo.preview_merge(&landing.spec).await?;
        let names =
            |paths: Vec<muster_git::RepoPath>| paths.iter().map(ToString::to_string).collect();
        let run = handle.summary();
        Ok(MergePreview {
            commit: landing.spec.source.to_string(),
            already_merged: analysis.already_merged,
            conflicts: names(analysis.conflicts),
            overlaps: names(analysis.overlaps),
            merge_message: default_message(&run, &landing.branch, false),
            squash_message: default_message(&run, &landing.branch, true),
            into: landing.spec.into,
            branches: landing.branches,
        })
    }

    pub async fn merge(&self, id: &RunId, request: NewMerge) -> Result<MergeOutcome, Error> {
        let handle = self.handle(id).await?;
        let _claim = handle.claim_idle("merged").await?;
        let Landing { repo, name, branch, spec, .. } = self.landing(&handle, request.into).await?;
        let state = handle.state();
        if request.expected_commit.is_some_and(|expected| expected != spec.source.as_str()) {
            return Err(Error::conflict("The result has changed since you looked at it.")
                .with_hint("Review it again, then merge."));
        }
        refuse_conflict_markers(worktree_of(&state, &name)?)?;
        let squash = request.squash.unwrap_or(false);
        let message =
            request.message.unwrap_or_else(|| default_message(&state.run, &branch, squash));
        limit::check_text("The commit message", &message)?;

        let (into, source) = (spec.into.clone(), spec.source.to_string());
        let intent = Merge {
            status: MergeStatus::Unknown,
            into,
            source,
            commit: None,
            squash,
            at: Timestamp::now(),
        };
        handle.update(|state| state.private.merging = Some(intent)).await?;
        let merged = repo.merge(&spec, squash, &message).await;
        let landed = merged
            .as_ref()
            .ok()
            .filter(|merged| !merged.already_merged)
            .map(|merged| merged.commit.clone());
        let saved = handle.update(|state| match landed {
            Some(commit) => close_merge(state, Some(&commit)),
            None => state.private.merging = None,
        });
        let unsaved = saved.await.err();
        let mut merged = merged?;

        // The branch has moved, so nothing that follows may read as a failed merge.
        merged.warnings.extend(unsaved.map(|error| error.message));
        if state.run.check.is_some()
            && state.run.verdict != Verdict::Passed
            && !merged.already_merged
        {
            merged.warnings.push("The check has not passed on what was merged.".to_owned());
        }
        if request.archive.unwrap_or(false) {
            merged.warnings.extend(
                self.put_away(&handle)
                    .await
                    .err()
                    .map(|error| format!("The run was not archived. {error}")),
            );
        }
        Ok(MergeOutcome {
            into: spec.into,
            commit: merged.commit.to_string(),
            already_merged: merged.already_merged,
            warnings: merged.warnings,
            run: handle.summary(),
        })
    }

    /// Starts a turn in which the agent settles the conflicts between its result and `into`.
    pub async fn resolve_conflicts(&self, id: &RunId, into: Option<String>) -> Result<Run, Error> {
        let handle = self.handle(id).await?;
        let _claim = handle.claim_idle("given conflicts to resolve").await?;
        let Landing { repo, name, spec, .. } = self.landing(&handle, into).await?;
        let has_markers = !worktree_of(&handle.state(), &name)?.conflicts.is_empty();
        if repo.preview_merge(&spec).await?.conflicts.is_empty() && !has_markers {
            let message = format!("The result does not conflict with {}.", spec.into);
            return Err(Error::conflict(message).with_hint("Merge it as it is."));
        }
        let commit = repo.resolve(&format!("refs/heads/{}", spec.into)).await?.id;
        self.0.disk.hold_reserve().await?;
        self.begin(&handle, |state| {
            state.begin_segment(Opening::Conflicts { into: spec.into, commit })
        })
        .await
    }

    /// Finds out how a merge ended that Muster did not live to see. It is never repeated.
    pub(crate) async fn settle_merge(&self, handle: &RunHandle) -> Result<(), Error> {
        let Some(merge) = handle.state().private.merging.clone() else { return Ok(()) };
        let Landing { repo, spec, .. } = self.landing(handle, Some(merge.into)).await?;
        repo.undo_interrupted_merge(&spec.into).await?;
        let target = repo.resolve(&format!("refs/heads/{}", spec.into)).await?.id;
        let landed = repo.preview_merge(&spec).await?.already_merged.then_some(&target);
        handle.update(|state| close_merge(state, landed)).await
    }

    async fn landing(&self, handle: &RunHandle, into: Option<String>) -> Result<Landing, Error> {
        let state = handle.state();
        let Some(result) = state.run.results.first() else {
            return Err(Error::conflict(
                "This run has no result, because it has committed nothing.",
            )
            .with_hint("Resume it, or reply to it."));
        };
        let (repo, kept) = (self.repository(&state.run).await?, worktree_of(&state, &result.name)?);
        let source = tip(&repo, kept).await?;
        if source.id != kept.head.id {
            handle
                .update(|state| {
                    state.edit_worktree(&result.name, |kept| kept.head = source.clone())
                })
                .await?;
        }
        self.publish(handle, &repo, &result.name, &source).await?;

        let mut branches = repo.branches().await?.local;
        branches.retain(|branch| *branch != result.branch);
        let into = match into
            .or_else(|| branches.iter().find(|branch| **branch == state.run.base.name).cloned())
        {
            Some(branch) => Some(branch),
            None => repo.head().await?.branch.or_else(|| branches.first().cloned()),
        };
        let Some(into) = into.clone().filter(|into| branches.contains(into)) else {
            let message = format!(
                "There is no local branch {:?} to merge this result into.",
                into.unwrap_or_default()
            );
            return Err(Error::new(ErrorCode::UnknownRef, message)
                .with_hint("Name another of your branches."));
        };
        let carried =
            state.run.base.uncommitted.is_some().then(|| state.private.plan.start.id.clone());
        let spec = MergeSpec { source: source.id, into, carried };
        Ok(Landing {
            repo,
            name: result.name.clone(),
            branch: result.branch.clone(),
            spec,
            branches,
        })
    }
}

fn worktree_of<'a>(state: &'a RunState, name: &str) -> Result<&'a WorktreeState, Error> {
    state
        .private
        .worktrees
        .get(name)
        .ok_or_else(|| Error::not_found("This run has no such result."))
}

/// Where the branch stands, since a person may have committed to it, or else the last turn.
async fn tip(repo: &Repository, kept: &WorktreeState) -> Result<Commit, Error> {
    match repo.resolve(&format!("refs/heads/{}", kept.branch)).await.map_err(Error::from) {
        Err(error) if error.code == ErrorCode::UnknownRef => Ok(kept.head.clone()),
        found => found,
    }
}

fn refuse_conflict_markers(kept: &WorktreeState) -> Result<(), Error> {
    if kept.conflicts.is_empty() {
        return Ok(());
    }
    Err(Error::new(ErrorCode::MergeConflict, "The result still holds conflict markers.")
        .with_hint("Have the agent finish resolving them.")
        .with_paths(kept.conflicts.iter().map(ToString::to_string).collect()))
}

/// Without a commit, the outcome stays unknown.
fn close_merge(state: &mut RunState, commit: Option<&Oid>) {
    if let Some((mut merge, result)) =
        state.private.merging.take().zip(state.run.results.first_mut())
    {
        if let Some(commit) = commit {
            (merge.status, merge.commit) = (MergeStatus::Merged, Some(commit.to_string()));
        }
        result.merges.push(merge);
    }
}

fn default_message(run: &Run, branch: &str, squash: bool) -> String {
    if !squash {
        return format!("Merge branch '{branch}'\n\n{}", run.title);
    }
    let task = run.task.trim();
    let rest = task.strip_prefix(&run.title).unwrap_or(task).trim();
    format!("{}\n\n{}", run.title, clip(rest, TASK_IN_MESSAGE_BYTES)).trim_end().to_owned()
}
