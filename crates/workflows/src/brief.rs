//! Fills in the prompts.

use muster_engine::{Brief, Runner, render};
use muster_protocol::{Bearing, Error, RunAgent};
use serde_json::json;

/// The conventions file that each CLI reads by itself, and so need not be sent.
const NATIVE_CONVENTIONS: [(&str, &str); 4] = [
    ("claude", "CLAUDE.md"),
    ("codex", "AGENTS.md"),
    ("opencode", "AGENTS.md"),
    ("gemini", "GEMINI.md"),
];

pub(crate) fn task(run: &Runner, agent: &RunAgent) -> Result<Brief, Error> {
    let (summary, plan) = (run.summary(), run.plan());
    let native = NATIVE_CONVENTIONS.iter().find(|(provider, _)| *provider == agent.provider);
    let native =
        plan.conventions.iter().find(|file| native.is_some_and(|(_, path)| *path == file.path));
    // Repositories often keep one text under several names.
    let mut known: Vec<_> = native.iter().map(|file| &file.text).collect();
    let mut conventions = Vec::new();
    for file in &plan.conventions {
        if !known.contains(&&file.text) {
            known.push(&file.text);
            conventions.push(file);
        }
    }
    let values = json!({
        "task": summary.task,
        "summoned": plan.place.summoned,
        "background": plan.place.background,
        "branch": plan.branch,
        "check": plan.suite.required().join("\n"),
        "context": plan.context,
        "conventions": conventions,
    });
    Ok(Brief {
        briefing: render(include_str!("../prompts/task.md"), &values)?,
        instruction: String::new(),
    })
}

pub(crate) fn reply(run: &Runner, agent: &RunAgent, result: &str) -> Result<Brief, Error> {
    let result = run.summary().results.into_iter().find(|known| known.name == result);
    let evidence =
        result.and_then(|result| result.evidence.filter(|evidence| evidence.tree == result.tree));
    let statements = evidence.into_iter().flat_map(|evidence| evidence.statements);
    let concerns = statements.filter(|it| matches!(it.bearing, Bearing::Warning | Bearing::Bad));
    let concerns: Vec<_> = concerns.collect();
    let instruction =
        render(include_str!("../prompts/reply.md"), &json!({ "concerns": concerns }))?;
    Ok(Brief { instruction, ..task(run, agent)? })
}

pub(crate) fn conflicts(
    run: &Runner,
    agent: &RunAgent,
    into: &str,
    files: &[String],
) -> Result<Brief, Error> {
    let instruction =
        render(include_str!("../prompts/conflicts.md"), &json!({ "into": into, "files": files }))?;
    Ok(Brief { instruction, ..task(run, agent)? })
}
