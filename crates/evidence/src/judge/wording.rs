//! The sentences of evidence. They are worded once, for the web app, the terminal and Markdown.

use muster_protocol::{
    Acceptance, Bearing, CheckOutcome, CheckSandbox, CheckStatus, Criterion, SandboxLevel,
    Statement, TestCounts, TestFailure, clip,
};

use super::{LISTED, statement};
use crate::attempt::Attempt;

const CODE_BYTES: usize = 200;

pub(super) trait Worded {
    fn about(self, names: &[&String]) -> Self;
    fn showing(self, attempt: &Attempt) -> Self;
}

impl Worded for Statement {
    fn about(self, names: &[&String]) -> Self {
        let listed = names.iter().take(if names.len() > 1 { LISTED } else { 0 });
        Self { tests: listed.map(|name| (*name).clone()).collect(), ..self }
    }

    fn showing(self, attempt: &Attempt) -> Self {
        Self {
            output: Some(attempt.report.excerpt.clone()).filter(|it| !it.trim().is_empty()),
            ..self
        }
    }
}

pub(super) fn code(text: &str) -> String {
    format!("`{}`", clip(&text.replace('`', "'").replace(char::is_control, " "), CODE_BYTES))
}

/// "`name` fails", or "3 tests fail".
pub(super) fn tests(names: &[&String], one: &str, many: &str) -> String {
    match names {
        [only] => format!("{} {one}", code(only)),
        _ => format!("{} tests {many}", names.len()),
    }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub(crate) fn no_check() -> Statement {
    let text = "There is no check, so nothing was tested. Name one with `--check`, or \
        commit one in `.muster/config.json`.";
    statement(Bearing::Warning, text)
}

/// For checks that fail without reaching a test, as they do in a checkout that lacks its packages.
pub(crate) fn dropped_setup(setup: Option<&str>, checks: &[CheckOutcome]) -> Option<Statement> {
    let lacks = |check: &CheckOutcome| match check.status {
        CheckStatus::CannotRun => true,
        CheckStatus::Failed => {
            check.tests.is_none_or(|it| it.passed + it.failed == 0)
                && check.failures.iter().all(|it| it.kind == TestFailure::Old)
        }
        CheckStatus::Passed | CheckStatus::Flaky | CheckStatus::TimedOut => false,
    };
    let setup = code(setup.filter(|_| checks.iter().any(lacks))?);
    let text = format!(
        "No setup ran, since the check was given by hand. If it needs {setup}, give that with `--setup`."
    );
    Some(statement(Bearing::Neutral, text))
}

pub(crate) fn exit_codes_only() -> Statement {
    let text = "Muster cannot read this runner's tests, so it goes by exit codes alone. It cannot \
        tell which tests ran, or whether one was skipped.";
    statement(Bearing::Neutral, text)
}

pub(crate) fn not_compared() -> Statement {
    let text = "This profile does not compare with the base, so a weakened test would go unseen.";
    statement(Bearing::Neutral, text)
}

pub(crate) fn check(
    outcome: &CheckOutcome,
    attempt: &Attempt,
    baseline: Option<&Attempt>,
) -> Vec<Statement> {
    let command = code(&outcome.command);
    let detail = outcome.detail.as_deref().unwrap_or_default();
    let failed = if outcome.required { Bearing::Bad } else { Bearing::Warning };
    let (bearing, mut text) = match (outcome.status, outcome.tests) {
        (CheckStatus::Passed, Some(TestCounts { passed: 0, .. })) => {
            (Bearing::Warning, format!("{command} passes, but no test ran."))
        }
        (CheckStatus::Passed, Some(TestCounts { passed, skipped, .. })) => {
            let skipped = (skipped > 0)
                .then(|| format!(", and {}", counted(skipped, "is skipped", "are skipped")));
            let passed = counted(passed, "test passes", "tests pass");
            (Bearing::Good, format!("{passed} in {command}{}.", skipped.unwrap_or_default()))
        }
        (CheckStatus::Passed, None) => (Bearing::Good, format!("{command} passes.")),
        (CheckStatus::Failed, Some(TestCounts { failed: count @ 1.., passed, .. })) => (
            failed,
            format!(
                "{} in {command}, and {}.",
                counted(count, "test fails", "tests fail"),
                counted(passed, "passes", "pass")
            ),
        ),
        (CheckStatus::Failed, _) => {
            let is_old = baseline.is_some_and(|it| it.is_telling() && !it.passed())
                && outcome.failures.is_empty();
            (
                failed,
                format!(
                    "{command} fails. {detail}{}",
                    if is_old { " It fails on the base too." } else { "" }
                ),
            )
        }
        (CheckStatus::Flaky, _) => (failed, format!("{command} is flaky. {detail}")),
        (CheckStatus::TimedOut, _) => (failed, format!("{command} ran out of time.")),
        (CheckStatus::CannotRun, _) => {
            (Bearing::Warning, format!("{command} cannot run here. {detail}"))
        }
    };
    if !outcome.required && outcome.status != CheckStatus::Passed {
        text += " It is optional.";
    }
    let output = Some(outcome.output.clone()).filter(|output| !output.trim().is_empty());
    let mut statements = vec![Statement { output, ..statement(bearing, text) }];
    statements.extend(failures(outcome, failed));
    statements
        .extend(attempt.report.problem.clone().map(|problem| statement(Bearing::Warning, problem)));
    statements
}

fn failures(outcome: &CheckOutcome, failed: Bearing) -> impl Iterator<Item = Statement> {
    let kinds = [
        (TestFailure::New, failed, "fails", "fail", ""),
        (TestFailure::CannotLoad, failed, "cannot load", "files or packages cannot load", ""),
        (TestFailure::Flaky, failed, "is flaky", "are flaky", ""),
        (TestFailure::Old, Bearing::Warning, "fails", "fail", " on the base too"),
        (TestFailure::Known, Bearing::Neutral, "is a known failure", "are known failures", ""),
    ];
    let is_worded = outcome.status != CheckStatus::CannotRun && outcome.exit_code != Some(0);
    kinds.into_iter().filter(move |_| is_worded).filter_map(|(kind, bearing, one, many, rest)| {
        let names: Vec<_> =
            outcome.failures.iter().filter(|it| it.kind == kind).map(|it| &it.name).collect();
        let more =
            if outcome.failures.len() == LISTED && names.len() > 1 { "At least " } else { "" };
        let subject = tests(&names, one, many).replace(" tests files", " files");
        (!names.is_empty())
            .then(|| statement(bearing, format!("{more}{subject}{rest}.")).about(&names))
    })
}

pub(super) fn criterion(criterion: &Criterion) -> Statement {
    let (text, ids) = (criterion.text.trim().trim_end_matches('.'), criterion.checks.join(", "));
    match (criterion.met, ids.is_empty()) {
        (true, _) => statement(Bearing::Good, format!("Met, by {ids}: {text}.")),
        (false, true) => statement(Bearing::Warning, format!("No check shows this: {text}.")),
        (false, false) => statement(Bearing::Bad, format!("Not met, by {ids}: {text}.")),
    }
}

pub(super) fn sandbox(level: SandboxLevel, wanted: CheckSandbox) -> Option<Statement> {
    let name = (level != SandboxLevel::None).then(|| level.name())?;
    let network = if wanted == CheckSandbox::Offline { "without" } else { "with" };
    Some(statement(
        Bearing::Neutral,
        format!("The checks ran in a {name} sandbox, {network} the network."),
    ))
}

pub(super) fn accepted(acceptance: &Acceptance) -> Statement {
    let note = acceptance.note.as_ref().map_or(".".to_owned(), |note| format!(": {note}"));
    statement(Bearing::Neutral, format!("{} accepted these findings{note}", acceptance.by))
}
