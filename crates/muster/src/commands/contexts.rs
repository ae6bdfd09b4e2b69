//! `muster review add` and `muster review list`: the tools of the same names, for a shell.

use muster_protocol::{
    ComparisonMode, Error, ReviewAdd, ReviewContext, ReviewContextList, ReviewKind, ReviewListing,
    ScopeKind, TaskScope, Tool,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    cli::{ComparedArgs, ReviewAddArgs, ReviewCommand, ReviewListArgs, SubjectArgs},
    exit::Exit,
    input,
    mcp::Caller,
    output::{Text, Tone, table},
    session::Context,
    wording::{age, word},
};

/// Stands for an MCP client's name, from which a default agent's is made.
const CLIENT: &str = "shell";

pub async fn contexts(context: &Context, command: ReviewCommand) -> Result<Exit, Error> {
    let (agent, tool) = match command {
        ReviewCommand::Add(args) => (args.caller.agent.clone(), addition(*args)?),
        ReviewCommand::List(args) => (args.caller.agent.clone(), listing(args)),
    };
    let caller = Caller::from_environment(agent);
    let call = async || {
        let answer = context.signals.during(caller.call(tool, CLIENT)).await;
        caller.leave().await;
        let answer = answer?;
        context.output.answer(&answer, describe(&answer));
        Ok(Exit::Success)
    };
    if caller.needs_the_homes_hub() {
        context.with_hub(async |_| call().await).await
    } else {
        call().await
    }
}

fn subject(SubjectArgs { thread, task }: SubjectArgs) -> (Option<String>, Option<TaskScope>) {
    (thread, task.map(|scope_id| TaskScope { kind: ScopeKind::Task, scope_id }))
}

fn addition(args: ReviewAddArgs) -> Result<Tool, Error> {
    let ((thread, task_scope), ComparedArgs { base, head, direct, folder }) =
        (subject(args.subject), args.compared);
    Ok(Tool::ReviewAdd(ReviewAdd {
        thread,
        task_scope,
        kind: folder.then_some(ReviewKind::Directory),
        root_path: input::absolute(&args.path)?,
        display_name: args.name,
        base_ref: base,
        head_ref: head,
        comparison_mode: direct.then_some(ComparisonMode::Direct),
        pr_url: args.pr_url,
    }))
}

fn listing(args: ReviewListArgs) -> Tool {
    let (thread, task_scope) = subject(args.subject);
    Tool::ReviewList(ReviewListing { thread, task_scope, cursor: args.cursor, limit: args.limit })
}

fn describe(answer: &Value) -> Vec<Text> {
    if let Ok(added) = ReviewContext::deserialize(answer) {
        return vec![format!("{} is up for review, as {}.", added.label, added.id).into()];
    }
    // Anything else is the note that a call waits for the hub.
    let Ok(list) = ReviewContextList::deserialize(answer) else {
        return vec![answer["note"].as_str().unwrap_or_default().into()];
    };
    if list.contexts.is_empty() {
        return vec!["There are no review contexts here.".into()];
    }
    let row = |it: &ReviewContext| {
        let (label, updated) = (Tone::Strong.of(&it.label), Tone::Dim.of(age(it.updated_at)));
        vec![
            it.id.as_str().into(),
            it.source_agent.as_str().into(),
            word(it.kind).into(),
            updated,
            label,
        ]
    };
    let header = ["ID", "AGENT", "KIND", "UPDATED", "NAME"].map(|name| Tone::Dim.of(name));
    let mut lines =
        table([header.into()].into_iter().chain(list.contexts.iter().map(row)).collect());
    lines.extend(
        list.next_cursor.map(|cursor| Tone::Dim.of(format!("There are more: --cursor {cursor}"))),
    );
    lines
}
