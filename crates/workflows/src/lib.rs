//! One module per workflow, readable as its recipe. Prompts are the files in `prompts/`.

mod brief;
mod follow_up;
mod single;

use muster_engine::Workflow;

/// The first is the default.
pub static WORKFLOWS: &[Workflow] = &[single::WORKFLOW];
