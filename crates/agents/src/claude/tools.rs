//! Claude Code's tools: how they are shown, and what each trust level lets them do.
//!
//! Claude Code itself judges paths and parses commands. What it then asks about is settled here,
//! which is also how full trust works: its own bypass mode is refused for root.

use muster_protocol::{Ask, ToolKind, Trust};
use serde_json::{Value, json};

use super::control_response;
use crate::{
    TOOL_DEADLINE, TOOL_SERVER_NAME, TURN_TOKEN_VARIABLE, ToolServer,
    approval::Question,
    json::{Lenient, lines},
    progress::ToolCall,
};

/// The commands that standard trust runs unasked.
const BUILD_COMMANDS: &str = "npm npx pnpm yarn bun node deno tsc python python3 pytest uv poetry \
    ruff mypy cargo go gofmt make just cmake ctest mvn ./mvnw gradle ./gradlew dotnet bundle rake \
    rspec mix swift composer phpunit";

/// These wait for a terminal, or move the work out of the run's worktree.
const WITHHELD_TOOLS: &str =
    "AskUserQuestion,EnterPlanMode,ExitPlanMode,EnterWorktree,ExitWorktree";

const DECLINED: &str = "This action was not approved. Do not try to get around that. Go on \
    without it, or say what you need.";

pub(super) fn permission_args(trust: Trust, ask: Ask) -> Vec<String> {
    let mode = if ask == Ask::Always { "default" } else { "acceptEdits" };
    let mut args = vec![
        format!("--permission-mode={mode}"),
        "--permission-prompt-tool=stdio".to_owned(),
        format!("--disallowedTools={WITHHELD_TOOLS}"),
    ];
    let mut rules = vec![format!("mcp__{TOOL_SERVER_NAME}")];
    if trust >= Trust::Standard && ask != Ask::Always {
        rules.extend(BUILD_COMMANDS.split(' ').map(|name| format!("Bash({name}:*)")));
    }
    args.push(format!("--allowedTools={}", rules.join(",")));
    args
}

/// Claude Code fills the token in from its own environment.
pub(super) fn server_arg(server: &ToolServer) -> String {
    let entry = json!({
        "command": server.command(),
        "args": server.args,
        "env": {TURN_TOKEN_VARIABLE: format!("${{{TURN_TOKEN_VARIABLE}}}")},
        "timeout": TOOL_DEADLINE.as_millis(),
    });
    format!("--mcp-config={}", json!({"mcpServers": {TOOL_SERVER_NAME: entry}}))
}

pub(super) fn describe(name: &str, input: &Value) -> ToolCall {
    let (kind, subject) = match name {
        "Bash" | "PowerShell" | "Monitor" => (ToolKind::Execute, "command"),
        "Read" => (ToolKind::Read, "file_path"),
        "Write" | "Edit" | "MultiEdit" => (ToolKind::Edit, "file_path"),
        "NotebookEdit" => (ToolKind::Edit, "notebook_path"),
        "Grep" | "Glob" => (ToolKind::Search, "pattern"),
        "WebFetch" => (ToolKind::Fetch, "url"),
        "WebSearch" => (ToolKind::Fetch, "query"),
        "Skill" => (ToolKind::Other, "skill"),
        _ => (ToolKind::Other, "description"),
    };
    match (kind, input[subject].filled()) {
        (ToolKind::Execute, Some(command)) => {
            ToolCall { kind, title: command.to_owned(), input: command.to_owned() }
        }
        (_, Some(subject)) => {
            ToolCall { kind, title: format!("{name} {subject}"), input: input.shown() }
        }
        (_, None) => ToolCall { kind, title: name.to_owned(), input: input.shown() },
    }
}

pub(super) fn question(id: &Value, request: &Value) -> Question {
    let call = describe(request["tool_name"].text(), &request["input"]);
    let by_own_rule =
        request["decision_reason_type"] == "rule" || !request["matched_ask_rule"].is_null();
    let needs = match call.kind {
        _ if by_own_rule => None,
        // It asks about an edit only outside the worktree, or to git's and its own settings.
        ToolKind::Edit => Some(Trust::Full),
        _ => Some(Trust::Trusted),
    };
    Question {
        id: id.clone(),
        item: request["tool_use_id"].text().to_owned(),
        title: call.title,
        detail: lines([call.input.as_str(), request["decision_reason"].text()]),
        needs,
        allow: control_response(id, json!({"behavior": "allow", "updatedInput": request["input"]})),
        decline: control_response(id, json!({"behavior": "deny", "message": DECLINED})),
    }
}
