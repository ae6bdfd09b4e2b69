//! Codex's items that are tool calls.

use muster_protocol::{ToolKind, ToolStatus};
use serde_json::Value;

use crate::{
    json::{Lenient, lines},
    progress::ToolCall,
};

pub(super) fn tool_call(item: &Value) -> Option<ToolCall> {
    let (kind, title, input) = match item["type"].text() {
        "commandExecution" => {
            let command = item["command"].text();
            (command_kind(item), without_shell(command), command.to_owned())
        }
        "fileChange" => {
            let changes = item["changes"].list();
            let paths: Vec<_> = changes.iter().map(|change| change["path"].text()).collect();
            (ToolKind::Edit, format!("Edit {}", paths.join(", ")), lines(changes.iter().map(patch)))
        }
        "mcpToolCall" => {
            let title = format!("{}: {}", item["server"].text(), item["tool"].text());
            (ToolKind::Other, title, item["arguments"].shown())
        }
        "dynamicToolCall" => (ToolKind::Other, item["tool"].shown(), item["arguments"].shown()),
        "collabAgentToolCall" => (ToolKind::Other, item["tool"].shown(), item["prompt"].shown()),
        "webSearch" => {
            (ToolKind::Fetch, format!("Search {}", item["query"].text()), item["action"].shown())
        }
        "imageView" => (ToolKind::Read, format!("View {}", item["path"].text()), String::new()),
        _ => return None,
    };
    Some(ToolCall { kind, title, input })
}

pub(super) fn tool_result(item: &Value) -> (ToolStatus, String) {
    let status = match item["status"].text() {
        "declined" => ToolStatus::Declined,
        "failed" => ToolStatus::Failed,
        _ => ToolStatus::Done,
    };
    let parts = [&item["aggregatedOutput"], &item["result"]["content"], &item["error"]["message"]];
    (status, lines(parts.map(Value::block_text)))
}

/// Codex reads and searches through the shell, and says when a command does only that.
fn command_kind(item: &Value) -> ToolKind {
    match item["commandActions"].list() {
        [action] if action["type"] == "read" => ToolKind::Read,
        [action] if action["type"] == "search" || action["type"] == "listFiles" => ToolKind::Search,
        _ => ToolKind::Execute,
    }
}

/// `ls` for `/bin/bash -lc 'ls'`.
pub(super) fn without_shell(command: &str) -> String {
    match shlex::split(command).as_deref() {
        Some([shell, flag, script])
            if shell.ends_with("sh") && ["-lc", "-c"].contains(&&**flag) =>
        {
            script.clone()
        }
        _ => command.to_owned(),
    }
}

fn patch(change: &Value) -> String {
    let (action, path) = (change["kind"]["type"].text(), change["path"].text());
    let moved =
        change["kind"]["move_path"].filled().map(|target| format!(", moving it to {target}"));
    format!("{action} {path}{}\n{}", moved.unwrap_or_default(), change["diff"].text())
}
