//! Repositories, databases, mock models and agents for tests.

mod agent_clis;
mod mock_model;
mod offline;
mod program;
mod muster;
mod repo;
mod scripted_agent;

pub use agent_clis::agent_clis;
pub use mock_model::MockModel;
pub use offline::{Offline, offline};
pub use program::find_program;
pub use muster::{Muster, Output, Response, Running, Server};
pub use repo::TestRepo;
pub use scripted_agent::{ReceivedPrompt, ScriptedAgent};
