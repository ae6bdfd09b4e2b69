//! How a run stands, in sentences, and what can be typed next. Whether the run finished and what
//! its check showed are separate facts, so each gets its own sentence.

use std::time::Duration;

use muster_protocol::{
    Cause, CheckOutcome, CheckStatus, MergeStatus, Run, RunResult, RunStatus, Usage,
};

use crate::{
    exit::Exit,
    output::{Output, Text, Tone, table},
    wording::{count, duration, one_line, shell_line, short_commit, word},
};

const OUTPUT_LINES: usize = 20;

pub fn conclude(output: Output, run: &Run) -> Exit {
    output.say_all(describe(run));
    output.data(run);
    Exit::of_run(run)
}

pub fn describe(run: &Run) -> Vec<Text> {
    let mut lines = vec![Text::default()];
    lines.extend(status(run));
    if let Some(result) = run.results.first() {
        lines.extend(checks(run, result));
        lines.extend(changes(result));
    }
    lines.extend(usage(&run.usage));
    lines.push(Text::default());
    lines.extend(next_commands(run));
    lines
}

fn status(run: &Run) -> Vec<Text> {
    let state = word(run.status);
    let opening = match run.status {
        RunStatus::Done => return Vec::new(),
        RunStatus::Queued | RunStatus::Running | RunStatus::Waiting => {
            Tone::Action.of(format!("The run is {state}."))
        }
        RunStatus::Stopped if run.cause == Some(Cause::Person) => {
            return vec![Tone::Warning.of("The run stopped, as you asked.")];
        }
        RunStatus::Stopped => Tone::Warning.of("The run stopped."),
        RunStatus::Interrupted => Tone::Warning.of("The run was interrupted."),
        RunStatus::Failed => Tone::Bad.of("The run failed."),
    };
    let reason: String = run.reason.iter().map(|reason| format!(" {reason}")).collect();
    let mut lines = vec![opening.and(Tone::Plain, reason)];
    lines.extend(run.hint.iter().map(Text::from));
    lines.extend(run.resume_at.map(|time| {
        format!("It resumes by itself at {time}, if `muster` or `muster serve` is running.").into()
    }));
    lines
}

fn checks(run: &Run, result: &RunResult) -> Vec<Text> {
    let evidence = result.evidence.as_ref().filter(|evidence| evidence.tree == result.tree);
    match evidence.filter(|evidence| !evidence.checks.is_empty()) {
        Some(evidence) => evidence.checks.iter().flat_map(check).collect(),
        None if run.check.is_some() => {
            vec![Tone::Warning.of("The check has not run on this result.")]
        }
        None => vec![Tone::Warning.of("Nothing was checked.").and(
            Tone::Plain,
            " Give a command with --check, or as \"check\" in .muster/config.json.",
        )],
    }
}

fn check(outcome: &CheckOutcome) -> Vec<Text> {
    let verdict = match outcome.status {
        CheckStatus::Passed => Tone::Good.of("The check passed."),
        CheckStatus::Failed => Tone::Bad.of("The check failed."),
        CheckStatus::Flaky => Tone::Bad.of("The check is flaky."),
        CheckStatus::TimedOut => Tone::Bad.of("The check timed out."),
        CheckStatus::CannotRun => Tone::Warning.of("The check could not run."),
    };
    let command = one_line(&outcome.command, 100);
    let time = duration(Duration::from_millis(outcome.duration_ms));
    let how = format!(" Muster ran `{command}` on a clean checkout of the result, in {time}.");
    let has_run = outcome.status != CheckStatus::CannotRun;
    let mut lines = vec![if has_run { verdict.and(Tone::Plain, how) } else { verdict }];
    if outcome.status != CheckStatus::Passed {
        lines.extend(outcome.detail.iter().map(Text::from));
        let printed: Vec<_> = outcome.output_tail.trim_end().lines().collect();
        let last = &printed[printed.len().saturating_sub(OUTPUT_LINES)..];
        lines.extend(last.iter().map(|line| Tone::Dim.of("  │ ").and(Tone::Plain, line)));
    }
    lines
}

fn changes(result: &RunResult) -> Vec<Text> {
    let totals = result.totals;
    if totals.files == 0 {
        return vec!["The agent changed nothing.".into()];
    }
    let changed = Tone::Plain
        .of(format!("{} changed on ", count(totals.files, "file")))
        .and(Tone::Strong, &result.branch)
        .and(Tone::Good, format!(" +{}", totals.additions))
        .and(Tone::Bad, format!(" -{}", totals.deletions));
    let merges = result.merges.iter().map(|merge| {
        let (source, into) = (short_commit(&merge.source), &merge.into);
        match merge.status {
            MergeStatus::Merged => format!("Its commit {source} was merged into {into}.").into(),
            MergeStatus::Unknown => Tone::Warning
                .of(format!("Muster ended while merging into {into}; look at that branch.")),
        }
    });
    [changed].into_iter().chain(merges).collect()
}

fn usage(usage: &Usage) -> Option<Text> {
    let cost: String = usage.cost_usd.iter().map(|cost| format!(", ${cost:.2}")).collect();
    let tokens = usage.tokens();
    (tokens > 0).then(|| Tone::Dim.of(format!("{tokens} tokens{cost}")))
}

fn next_commands(run: &Run) -> Vec<Text> {
    let id = &run.id;
    let mut next = Vec::new();
    if run.status.is_active() {
        next.push(("Stop", format!("muster runs stop {id}")));
    } else if run.status != RunStatus::Done {
        next.push(("Resume", format!("muster runs resume {id}")));
    }
    if let Some(result) = run.results.first().filter(|result| result.totals.files > 0) {
        let range = format!("{}..{}", short_commit(&result.base_commit), result.branch);
        next.push(("Review", shell_line(["git", "-C", &run.repo, "diff", &range])));
        let merged = result.merges.iter().any(|merge| merge.source == result.commit);
        if !merged && !run.status.is_active() {
            next.push(("Merge", format!("muster runs merge {id}")));
        }
    }
    next.push(("Reply", format!("muster runs reply {id} \"...\"")));
    let row = |(label, command)| vec![Tone::Dim.of(format!("  {label}")), Tone::Action.of(command)];
    table(next.into_iter().map(row).collect())
}
