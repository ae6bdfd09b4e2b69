//! Codex's sandbox for each trust level, and its requests to go beyond it.

use muster_protocol::{Ask, Trust};
use serde_json::{Value, json};

use super::items::without_shell;
use crate::{
    approval::Question,
    json::{Lenient, lines},
    progress::Progress,
    rpc,
};

/// The settings of a thread. They are sent on every resume, as the trust level may have changed.
pub(super) fn thread_settings(trust: Trust, ask: Ask) -> Value {
    let (sandbox, config) = match trust {
        Trust::Safe => (
            "workspace-write",
            json!({
                "sandbox_workspace_write.network_access": false,
                "sandbox_workspace_write.writable_roots": [],
                "sandbox_workspace_write.exclude_slash_tmp": true,
                "sandbox_workspace_write.exclude_tmpdir_env_var": true,
            }),
        ),
        Trust::Standard | Trust::Trusted => (
            "workspace-write",
            json!({"sandbox_workspace_write.network_access": trust == Trust::Trusted}),
        ),
        Trust::Full => ("danger-full-access", json!({})),
    };
    json!({
        "sandbox": sandbox,
        "config": config,
        // Under `never`, Codex would also refuse MCP tools that the trust level allows.
        "approvalPolicy": if ask == Ask::Always { "untrusted" } else { "on-request" },
        // Otherwise the person's settings could let a model approve in their place.
        "approvalsReviewer": "user",
    })
}

/// Answers a request from Codex, or has it answered. False when the method is unknown.
pub(super) fn serve(id: &Value, method: &str, params: &Value, progress: &mut Progress) -> bool {
    let item = params["itemId"].text();
    let reason = params["reason"].text();
    let question = |title: String, detail: String| Question {
        id: id.clone(),
        item: item.to_owned(),
        title,
        detail,
        needs: Some(Trust::Full),
        allow: rpc::response(id, json!({"decision": "accept"})),
        decline: rpc::response(id, json!({"decision": "decline"})),
    };
    let call = progress.known_call(item).cloned().unwrap_or_default();
    match method {
        "item/commandExecution/requestApproval" => {
            let command = params["command"].filled().unwrap_or(&call.input);
            let host = params["networkApprovalContext"]["host"].filled();
            let title = host.map_or_else(|| without_shell(command), |host| format!("Reach {host}"));
            progress.ask(question(title, lines([command, reason])));
        }
        "item/fileChange/requestApproval" => {
            progress.ask(question(call.title, lines([&call.input, reason])));
        }
        "mcpServer/elicitation/request" => {
            let detail =
                lines([params["serverName"].shown(), params["_meta"]["tool_params"].shown()]);
            let question = Question {
                needs: Some(Trust::Trusted),
                allow: rpc::response(id, json!({"action": "accept", "content": {}})),
                decline: rpc::response(id, json!({"action": "decline"})),
                ..question(params["message"].shown(), detail)
            };
            if params["_meta"]["codex_approval_kind"] == "mcp_tool_call" {
                progress.ask(question);
            } else {
                progress.decline(question, "Muster cannot fill in an MCP server's form");
            }
        }
        "item/permissions/requestApproval" => {
            let decline = rpc::response(id, json!({"permissions": {}}));
            let question = Question { decline, ..question(reason.to_owned(), String::new()) };
            progress.decline(question, "it asks for a lasting grant, not one action");
        }
        "item/tool/requestUserInput" => progress.send(rpc::response(id, json!({"answers": {}}))),
        _ => return false,
    }
    true
}
