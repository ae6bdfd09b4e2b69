//! What the runs of one check on the change come to.

use std::{collections::HashSet, sync::Arc};

use muster_protocol::{CheckOutcome, CheckStatus, FailedTest, TestFailure, clip};
use muster_runners::Outcome;

use super::LISTED;
use crate::{
    attempt::{Attempt, Ending},
    suite::Check,
};

const MESSAGE_BYTES: usize = 300;

/// `runs` holds at least one. `baseline` is present if the first failed.
pub(crate) fn outcome(
    check: &Check,
    runs: &[Arc<Attempt>],
    baseline: Option<&Attempt>,
    known: &HashSet<String>,
) -> CheckOutcome {
    let shown = runs.iter().find(|run| !run.passed()).unwrap_or(&runs[0]);
    let mut failures = failures(shown, runs, baseline, known);
    let are_all = |kind| {
        !failures.is_empty()
            && failures
                .iter()
                .all(|it: &FailedTest| it.kind <= TestFailure::Known && it.kind >= kind)
    };
    let has_flaky = failures.iter().any(|it| it.kind == TestFailure::Flaky);
    let (status, detail) = match shown.obstacle() {
        _ if shown.passed() => (CheckStatus::Passed, None),
        Some(why)
            if shown.report.foreign.is_none() && baseline.is_some_and(Attempt::is_telling) =>
        {
            (CheckStatus::Failed, Some(format!("{why} On the base, it runs.")))
        }
        Some(why) => (CheckStatus::CannotRun, Some(why)),
        None if shown.ending == Ending::TimedOut => {
            (CheckStatus::TimedOut, Some(shown.how_it_ended()))
        }
        None if are_all(TestFailure::Known)
            && matches!(shown.ending, Ending::Code(_))
            && shown.altered.is_empty() =>
        {
            (CheckStatus::Passed, Some("Only known failures fail.".to_owned()))
        }
        None if runs.iter().any(|run| run.passed()) || has_flaky && are_all(TestFailure::Flaky) => {
            (CheckStatus::Flaky, Some("It gave different results on the same tree.".to_owned()))
        }
        None => (CheckStatus::Failed, Some(shown.how_it_ended())),
    };
    failures.truncate(LISTED);
    CheckOutcome {
        id: check.id.clone(),
        status,
        command: check.command.clone(),
        required: check.required,
        exit_code: if let Ending::Code(code) = shown.ending { Some(code) } else { None },
        duration_ms: u64::try_from(shown.duration.as_millis()).unwrap_or(u64::MAX),
        cached: runs.iter().all(|run| run.is_cached),
        tests: shown.counts(),
        runners: shown.report.runners.iter().cloned().collect(),
        failures,
        detail,
        output: shown.report.excerpt.clone(),
    }
}

/// Those that matter most come first.
fn failures(
    shown: &Attempt,
    runs: &[Arc<Attempt>],
    baseline: Option<&Attempt>,
    known: &HashSet<String>,
) -> Vec<FailedTest> {
    let old =
        |name: &String| if known.contains(name) { TestFailure::Known } else { TestFailure::Old };
    let tests = shown.with(Outcome::Failed).map(|(name, test)| {
        let is_flaky = runs.iter().any(|run| run.outcome_of(name) == Some(Outcome::Passed));
        let is_old = baseline.is_some_and(|it| it.outcome_of(name) == Some(Outcome::Failed));
        let kind = match (is_flaky, is_old) {
            (true, _) => TestFailure::Flaky,
            (false, true) => old(name),
            (false, false) => TestFailure::New,
        };
        let (name, message) = (name.clone(), clip(&test.message, MESSAGE_BYTES));
        FailedTest { name, kind, message, path: test.file.clone(), line: test.line }
    });
    let units = shown.report.unloaded.iter().filter(|_| !shown.passed()).map(|unloaded| {
        let is_old =
            baseline.is_some_and(|it| it.report.unloaded.iter().any(|it| it.unit == unloaded.unit));
        let kind = if is_old { old(&unloaded.unit) } else { TestFailure::CannotLoad };
        let (name, message) = (unloaded.unit.clone(), clip(&unloaded.message, MESSAGE_BYTES));
        FailedTest { name, kind, message, path: None, line: None }
    });
    let mut failures: Vec<_> = tests.chain(units).collect();
    failures.sort_by_key(|failure| failure.kind);
    failures
}

#[cfg(test)]
mod tests {
    use CheckStatus::*;

    use super::*;

    fn status(runs: &[(i32, &str)], baseline: (i32, &str)) -> CheckStatus {
        let check = serde_json::from_str(r#"{"id": "a", "command": "b"}"#).unwrap();
        let runs: Vec<_> =
            runs.iter().map(|(code, tests)| Arc::new(Attempt::of(*code, tests))).collect();
        outcome(
            &check,
            &runs,
            Some(&Attempt::of(baseline.0, baseline.1)),
            &["known".to_owned()].into(),
        )
        .status
    }

    #[test]
    fn an_old_failure_fails_the_check_unless_it_is_known() {
        assert_eq!(status(&[(1, "+a -old")], (1, "+a -old")), Failed);
        assert_eq!(status(&[(1, "+a -known")], (1, "+a -known")), Passed);
        assert_eq!(status(&[(1, "+a -known")], (0, "+a +known")), Failed);
        assert_eq!(status(&[(1, "-known !b")], (1, "+a -known")), Failed);
    }

    #[test]
    fn a_test_that_passes_on_another_run_is_flaky() {
        assert_eq!(status(&[(1, "-a"), (0, "+a")], (0, "+a")), Flaky);
        assert_eq!(status(&[(0, ""), (1, "")], (0, "")), Flaky);
        assert_eq!(status(&[(1, "-a +b"), (1, "+a -b")], (0, "+a +b")), Flaky);
        assert_eq!(status(&[(1, "-a -b"), (1, "+a -b")], (0, "+a +b")), Failed);
    }

    #[test]
    fn a_missing_runner_is_the_changes_fault_only_if_the_base_has_it() {
        assert_eq!(status(&[(127, "")], (127, "")), CannotRun);
        assert_eq!(status(&[(127, "")], (1, "-a")), Failed);
    }
}
