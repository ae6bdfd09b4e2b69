//! Muster's own MCP server, which a turn gets beside the person's.

use std::{path::PathBuf, time::Duration};

use tokio::sync::watch;

/// The variable that holds a turn's token. Arguments would show it to every user of the machine.
pub const TURN_TOKEN_VARIABLE: &str = "MUSTER_TURN_TOKEN";
pub const TOOL_SERVER_NAME: &str = "muster";
/// A CLI is told to wait this long for a tool, and no call takes as long.
pub const TOOL_DEADLINE: Duration = Duration::from_secs(15 * 60);

/// How the server is started, and what it offers.
#[derive(Clone, Debug)]
pub struct ToolServer {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub tools: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub struct TurnTools {
    pub server: ToolServer,
    pub token: String,
    /// An agent that waits for Muster has not stalled.
    pub open_calls: watch::Receiver<usize>,
}

impl ToolServer {
    pub(crate) fn command(&self) -> String {
        self.program.to_string_lossy().into_owned()
    }

    /// Whether an ACP agent's `title` for a call is one of these tools, as the known agents spell it.
    pub(crate) fn has_title(&self, title: &str) -> bool {
        let name = TOOL_SERVER_NAME;
        self.tools.iter().any(|tool| {
            let spellings = [
                format!("{name}_{tool}"),
                format!("mcp_{name}_{tool}"),
                format!("mcp__{name}__{tool}"),
                format!("{tool} ({name} MCP Server)"),
            ];
            spellings.iter().any(|spelling| spelling == title)
        })
    }
}
