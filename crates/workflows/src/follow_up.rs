//! What comes after a workflow's own recipe: the agent that made a result carries on in its
//! session, with a person's reply or with conflicts to resolve, and the result is checked again.

use muster_engine::{Halt, Opening, Runner};

use crate::brief;

pub(crate) async fn work(run: Runner, role: &str, result: &str) -> Result<(), Halt> {
    let agent = run.agent(role)?;
    let worktree = run.worktree(result).await?;
    let brief = match run.opening() {
        Opening::Task | Opening::Reply | Opening::Recheck { .. } => {
            brief::reply(&run, &agent, result)?
        }
        Opening::Conflicts { into, commit } => {
            let files = run.bring_in(&worktree, &commit).await?;
            brief::conflicts(&run, &agent, &into, &files)?
        }
    };
    let commit = run.turn("follow-up", &worktree, &agent, &brief).await?;
    if !run.has_only_answered(&commit) {
        run.publish(&worktree, &commit).await?;
        run.evidence("follow-up", &worktree, &commit).await?;
    }
    Ok(())
}
