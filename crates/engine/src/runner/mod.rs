//! The primitives that workflows call.

mod answer_only;
mod commit;
mod evidence;
mod live_turn;
mod step;
mod turn;
mod verify;
mod worktree;

use std::sync::Arc;

use muster_git::Repository;
use muster_protocol::{Error, Run, RunAgent};
pub use turn::Brief;
pub use worktree::Worktree;

use crate::{Engine, Halt, Opening, Plan, attempt::Stopper, budget::Spent, handle::RunHandle};

/// A workflow's view of its run, for one segment of one attempt.
#[derive(Clone)]
pub struct Runner {
    engine: Engine,
    handle: Arc<RunHandle>,
    repo: Repository,
    stopper: Stopper,
    /// The steps before this one were paid for by earlier allowances.
    first_step: usize,
}

impl Runner {
    pub(crate) async fn open(
        engine: &Engine,
        handle: &Arc<RunHandle>,
        stopper: Stopper,
    ) -> Result<Self, Halt> {
        let state = handle.state();
        let repo = engine.repository(&state.run).await?;
        Ok(Self {
            engine: engine.clone(),
            handle: handle.clone(),
            repo,
            stopper,
            first_step: state.run.steps.len(),
        })
    }

    pub fn summary(&self) -> Run {
        self.handle.summary()
    }

    pub fn plan(&self) -> Plan {
        self.handle.state().private.plan.clone()
    }

    pub fn opening(&self) -> Opening {
        self.handle.state().private.opening.clone()
    }

    pub fn agent(&self, role: &str) -> Result<RunAgent, Halt> {
        let agent = self.handle.state().run.agents.iter().find(|agent| agent.role == role).cloned();
        Ok(agent.ok_or_else(|| Error::invalid(format!("No agent has the role {role}.")))?)
    }

    fn spent(&self) -> Spent {
        Spent::by(&self.handle.state().run.steps[self.first_step..])
    }
}

/// "a, b and 3 more", for a notice.
fn some_of<T: ToString>(items: &[T]) -> String {
    const NAMED: usize = 8;
    let named: Vec<_> = items.iter().take(NAMED).map(T::to_string).collect();
    match items.len().saturating_sub(NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
