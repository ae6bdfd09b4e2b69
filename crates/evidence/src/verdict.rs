//! From how commands ended to one word. A check that could not run has not passed, and has not
//! failed either.

use muster_process::Exit;
use muster_protocol::{CheckOutcome, CheckStatus, Evidence, Proof, Verdict, clip};

/// The shell's codes for a command that is not executable, and for one that is not there.
const CANNOT_EXECUTE: [i32; 2] = [126, 127];

pub(crate) fn classify(exit: Exit, output: &str) -> (CheckStatus, Option<String>) {
    let last_line =
        output.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default();
    let lacks_runner = last_line.ends_with(": No module named pytest");
    match exit {
        Exit::Code(0) => (CheckStatus::Passed, None),
        Exit::Code(code) if CANNOT_EXECUTE.contains(&code) || lacks_runner => {
            let cause =
                if last_line.is_empty() { format!("It {exit}.") } else { clip(last_line, 300) };
            (CheckStatus::CannotRun, Some(cause))
        }
        Exit::TimedOut => (CheckStatus::TimedOut, Some(format!("It {exit}."))),
        Exit::Code(_) | Exit::Signal(_) | Exit::Ended => {
            (CheckStatus::Failed, Some(format!("It {exit}.")))
        }
    }
}

pub fn judge(tree: String, checks: Vec<CheckOutcome>) -> Evidence {
    let statuses: Vec<_> = checks.iter().map(|check| check.status).collect();
    Evidence {
        verdict: verdict(&statuses),
        tree,
        checks,
        proof: Proof::default(),
        integrity: Vec::new(),
    }
}

fn verdict(statuses: &[CheckStatus]) -> Verdict {
    let mut verdict = if statuses.is_empty() { Verdict::Unknown } else { Verdict::Passed };
    for status in statuses {
        match status {
            CheckStatus::Passed => {}
            CheckStatus::CannotRun => verdict = Verdict::Unknown,
            CheckStatus::Failed | CheckStatus::Flaky | CheckStatus::TimedOut => {
                return Verdict::Failed;
            }
        }
    }
    verdict
}

#[cfg(test)]
mod tests {
    use CheckStatus::*;

    use super::*;

    #[test]
    fn only_checks_that_all_ran_and_passed_make_a_pass() {
        assert_eq!(verdict(&[]), Verdict::Unknown);
        assert_eq!(verdict(&[Passed, Passed]), Verdict::Passed);
        assert_eq!(verdict(&[CannotRun, Passed]), Verdict::Unknown);
        assert_eq!(verdict(&[CannotRun, TimedOut, Passed]), Verdict::Failed);
    }

    #[test]
    fn a_missing_runner_is_not_a_failing_test() {
        let status = |exit, output| classify(exit, output).0;
        assert_eq!(status(Exit::Code(127), "sh: jest: not found\n"), CannotRun);
        assert_eq!(status(Exit::Code(1), "/usr/bin/python3: No module named pytest\n"), CannotRun);
        assert_eq!(status(Exit::Code(1), "No module named 'app'\n1 failed\n"), Failed);
        assert_eq!(status(Exit::Signal(11), ""), Failed);
        assert_eq!(status(Exit::TimedOut, "all good"), TimedOut);
    }
}
