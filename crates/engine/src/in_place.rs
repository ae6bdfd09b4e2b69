//! A run's work as it stands, with what is needed to review it. Git is asked again only when the
//! run or its branch has moved, however many people read it.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use muster_git::{BranchStamp, RepoPath, Repository, Worktree};
use muster_protocol::{AgentId, Error, RunId};
use tokio::sync::Mutex;

use crate::{Engine, handle::RunHandle};

const REMEMBERED_WORKTREES: usize = 256;

pub struct WorkInPlace {
    pub branch: String,
    pub commit: String,
    pub base_name: String,
    pub base_commit: String,
    pub repository: Repository,
    /// Absent once it has been removed.
    pub worktree: Option<Worktree>,
    /// Uncommitted files and folders that are not part of the work.
    pub leave_out: Vec<RepoPath>,
}

/// By the folder of a worktree, the last look at its branch.
#[derive(Default)]
pub(crate) struct Looks(parking_lot::Mutex<HashMap<PathBuf, Arc<Mutex<Option<Look>>>>>);

struct Look {
    repository: Repository,
    revision: u64,
    branch: BranchStamp,
}

impl Looks {
    fn at(&self, folder: &Path) -> Arc<Mutex<Option<Look>>> {
        let mut looks = self.0.lock();
        if looks.len() > REMEMBERED_WORKTREES {
            looks.clear();
        }
        looks.entry(folder.to_owned()).or_default().clone()
    }
}

impl Engine {
    /// The work in the run's worktree of this name, which need not be a result.
    pub async fn work_in_place(&self, id: &RunId, name: &str) -> Result<WorkInPlace, Error> {
        let handle = self.handle(id).await?;
        let repository = self.look(&handle, name).await?;
        let state = handle.state();
        let (kept, result) = (state.worktree(name)?, state.published(name).ok());
        let start = &state.private.plan.start.id;
        Ok(WorkInPlace {
            branch: kept.branch.clone(),
            commit: result.map_or_else(|| kept.head.id.to_string(), |it| it.commit.clone()),
            base_name: state.run.base.name.clone(),
            base_commit: result.map_or_else(|| start.to_string(), |it| it.base_commit.clone()),
            worktree: repository.worktree(&self.worktree_spec(id, name, kept)).await?,
            leave_out: self.left_out(&state, name).await?,
            repository,
        })
    }

    /// The run and the worktree of the agent's latest turn, of the runs that are not archived.
    pub async fn last_workdir(&self, agent: &AgentId) -> Result<Option<(RunId, String)>, Error> {
        self.0.database.last_workdir(agent.clone()).await
    }

    /// The run and the name of the worktree that `path` lies in, and that worktree's folder.
    pub fn worktree_around(&self, path: &Path) -> Option<(RunId, String, PathBuf)> {
        let top = self.worktrees_folder();
        let folder = path.strip_prefix(&top).ok()?.iter().next()?.to_str()?;
        let (run, name) = folder.split_once('-')?;
        Some((run.parse().ok()?, name.to_owned(), top.join(folder)))
    }

    /// Brings an idle run's result up to its branch, and returns the repository.
    async fn look(&self, handle: &RunHandle, name: &str) -> Result<Repository, Error> {
        let spec = self.worktree_spec(&handle.id, name, handle.state().worktree(name)?);
        let last = self.0.looks.at(&spec.path);
        let mut last = last.lock().await;
        let state = handle.state();
        if let Some(Look { repository, revision, branch }) = &*last
            && *revision == state.run.revision
            && repository.root().join(".git").exists()
            && *branch == repository.branch_stamp(&spec.branch)?
        {
            return Ok(repository.clone());
        }
        let repository = self.repository(&state.run).await?;
        let branch = repository.branch_stamp(&spec.branch)?;
        let mut revision = state.run.revision;
        if !state.run.status.is_active() && state.published(name).is_ok() {
            let Some(_claim) = handle.try_claim_idle() else { return Ok(repository) };
            self.follow_branch(handle, &repository, name).await?;
            revision = handle.state().run.revision;
        }
        *last = Some(Look { repository: repository.clone(), revision, branch });
        Ok(repository)
    }
}
