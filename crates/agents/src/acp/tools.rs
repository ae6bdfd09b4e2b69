//! An ACP agent's tool calls, which arrive as partial updates, and its requests to make them.

use std::path::{Component, Path};

use muster_protocol::{ToolKind, ToolStatus, Trust};
use serde_json::{Value, json};

use crate::{
    TurnRequest,
    approval::Question,
    json::{Lenient, lines},
    progress::{Progress, ToolCall},
    rpc,
};

pub(super) fn report(update: &Value, progress: &mut Progress) {
    let id = update["toolCallId"].text();
    progress.tool_call(id, merged(update, progress));
    let status = match update["status"].text() {
        "completed" => ToolStatus::Done,
        "failed" => ToolStatus::Failed,
        _ => return,
    };
    let text = lines(update["content"].list().iter().map(|part| part["content"].block_text()));
    let output = if text.is_empty() { update["rawOutput"].shown() } else { text };
    progress.tool_result(id, status, &output);
}

pub(super) fn ask(id: &Value, params: &Value, request: &TurnRequest, progress: &mut Progress) {
    let choose = |kind: &str| {
        let option = params["options"].list().iter().find(|option| option["kind"] == kind)?;
        Some(json!({"outcome": "selected", "optionId": option["optionId"]}))
    };
    let respond = |outcome: Option<Value>| {
        rpc::response(id, json!({"outcome": outcome.unwrap_or(json!({"outcome": "cancelled"}))}))
    };
    let call = merged(&params["toolCall"], progress);
    let needs = trust_needed(call.kind, &params["toolCall"], &request.cwd);
    let is_musters = call.kind == ToolKind::Other
        && request.tools.iter().any(|tools| tools.server.has_title(&call.title));
    let question = Question {
        id: id.clone(),
        item: params["toolCall"]["toolCallId"].text().to_owned(),
        title: call.title,
        detail: call.input,
        needs: Some(needs),
        allow: respond(choose("allow_once")),
        decline: respond(choose("reject_once")),
    };
    if choose("allow_once").is_none() {
        progress.decline(question, "it asks for a lasting grant, not one action");
    } else if is_musters {
        progress.answer(question, true);
    } else {
        progress.ask(question);
    }
}

/// It goes by the agent's own account of the call. What holds a false one back is the sandbox.
fn trust_needed(kind: ToolKind, call: &Value, worktree: &Path) -> Trust {
    let places = call["locations"].list().iter().chain(call["content"].list());
    let mut paths =
        places.filter_map(|place| place["path"].filled()).map(|path| worktree.join(path));
    let stays_inside = paths.all(|path| {
        path.starts_with(worktree) && path.components().all(|part| part != Component::ParentDir)
    });
    match kind {
        ToolKind::Read | ToolKind::Search | ToolKind::Edit if stays_inside => Trust::Safe,
        ToolKind::Edit => Trust::Full,
        ToolKind::Read | ToolKind::Search | ToolKind::Execute => Trust::Standard,
        ToolKind::Fetch | ToolKind::Other => Trust::Trusted,
    }
}

/// The call as last reported, with the fields that `update` sets.
fn merged(update: &Value, progress: &Progress) -> ToolCall {
    let known = progress.known_call(update["toolCallId"].text()).cloned().unwrap_or_default();
    let input = input(update);
    ToolCall {
        kind: update["kind"].as_str().map_or(known.kind, kind),
        title: update["title"].filled().map_or(known.title, str::to_owned),
        input: if input.is_empty() { known.input } else { input },
    }
}

fn input(update: &Value) -> String {
    let raw = update["rawInput"].shown();
    if !raw.is_empty() {
        return raw;
    }
    let edits = update["content"].list().iter().filter(|part| part["type"] == "diff");
    lines(edits.flat_map(|edit| [edit["path"].text(), edit["newText"].text()]))
}

fn kind(name: &str) -> ToolKind {
    match name {
        "read" => ToolKind::Read,
        "edit" | "delete" | "move" => ToolKind::Edit,
        "execute" => ToolKind::Execute,
        "search" => ToolKind::Search,
        "fetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}
