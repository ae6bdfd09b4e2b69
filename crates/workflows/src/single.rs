//! One agent does the task, and Muster checks what it made.

use muster_engine::{Halt, Role, Runner, Workflow};

use crate::{brief, follow_up};

const AGENT: &str = "agent";
const RESULT: &str = "build";

pub(crate) const WORKFLOW: Workflow = Workflow {
    name: "single",
    version: 1,
    roles: &[Role { name: AGENT }],
    run: |run| Box::pin(work(run)),
    follow_up: |run| Box::pin(follow_up::work(run, AGENT, RESULT)),
};

async fn work(run: Runner) -> Result<(), Halt> {
    let agent = run.agent(AGENT)?;
    let worktree = run.worktree(RESULT).await?;
    let commit = run.turn("task", &worktree, &agent, &brief::task(&run, &agent)?).await?;
    if !run.has_only_answered(&commit) {
        run.publish(&worktree, &commit).await?;
        run.evidence("task", &worktree, &commit).await?;
    }
    Ok(())
}
