//! Any agent that speaks version 1 of the Agent Client Protocol. Muster offers it no files and no
//! terminal, and needs only `initialize`, `session/new` and `session/prompt` from it.

mod choices;
mod health;
mod tools;
mod turn;

use std::path::Path;

use muster_protocol::VERSION;
use serde_json::{Value, json};

pub(crate) use self::{
    health::{check, models},
    turn::Turn,
};
use crate::{Failure, FailureKind, TOOL_SERVER_NAME, TURN_TOKEN_VARIABLE, TurnTools};

const PROTOCOL_VERSION: u64 = 1;

fn client_info() -> Value {
    json!({
        "protocolVersion": PROTOCOL_VERSION,
        "clientInfo": {"name": "muster", "title": "Muster", "version": VERSION},
        "clientCapabilities": {
            "fs": {"readTextFile": false, "writeTextFile": false},
            "terminal": false,
        },
    })
}

/// `agent` is the answer to `initialize`.
fn check_protocol(agent: &Value) -> Result<(), Failure> {
    match agent["protocolVersion"].as_u64() {
        None | Some(PROTOCOL_VERSION) => Ok(()),
        Some(other) => Err(Failure::new(
            FailureKind::Incompatible,
            format!("The agent speaks ACP version {other}, and Muster version {PROTOCOL_VERSION}."),
        )),
    }
}

fn session_params(cwd: &Path, tools: Option<&TurnTools>) -> Value {
    let server = tools.map(|TurnTools { server, token, .. }| {
    let env = json!([{"name": TURN_TOKEN_VARIABLE, "value": token}]);
    json!({"name": TOOL_SERVER_NAME, "command": server.command(), "args": server.args, "env": env})
});
    json!({"cwd": cwd.to_string_lossy(), "mcpServers": server.as_slice()})
}
