//! Whether a test fails without the change, and passes with it.

use muster_protocol::{Bearing, Proof, ProofStatus, Statement};
use muster_runners::Outcome;

use super::{
    LISTED, statement,
    wording::{Worded, tests},
};
use crate::attempt::{Attempt, Ending};

pub(crate) struct Proving {
    pub proof: Proof,
    pub statement: Statement,
}

fn proving(status: ProofStatus, bearing: Bearing, text: &str) -> Proving {
    Proving { proof: Proof { status, ..Proof::default() }, statement: statement(bearing, text) }
}

pub(crate) fn nothing_changed() -> Proving {
    proving(
        ProofStatus::NotApplicable,
        Bearing::Neutral,
        "Nothing changed, so there is nothing to prove.",
    )
}

pub(crate) fn only_tests() -> Proving {
    proving(
        ProofStatus::NotApplicable,
        Bearing::Neutral,
        "No code changed, so there is nothing to prove.",
    )
}

pub(crate) fn only_documentation() -> Proving {
    let mut proving =
        proving(ProofStatus::NotApplicable, Bearing::Good, "Only documentation changed.");
    proving.proof.only_documentation = true;
    proving
}

pub(crate) fn turned_off() -> Proving {
    let text = "The new tests were not run without the change, since `prove` is off.";
    proving(ProofStatus::Inconclusive, Bearing::Neutral, text)
}

/// `without` ran the same tests as `with`, on the base's code.
pub(crate) fn judge(with: &Attempt, without: &Attempt) -> Proving {
    use ProofStatus::*;
    let passes_now = |name: &&String| with.outcome_of(name) == Some(Outcome::Passed);
    let names: Vec<_> =
        without.with(Outcome::Failed).map(|(name, _)| name).filter(passes_now).collect();
    let cannot_load = without
        .report
        .unloaded
        .iter()
        .any(|unit| with.report.unloaded.iter().all(|it| it.unit != unit.unit));
    let has_failed = without.ending != with.ending;
    let mut proving = if !names.is_empty() && without.report.foreign.is_none() {
        let text = format!("{} without this change.", tests(&names, "fails", "fail"));
        let proof = Proof {
            status: Proven,
            tests: names.iter().take(LISTED).map(|it| (*it).clone()).collect(),
            only_documentation: false,
        };
        Proving { proof, statement: statement(Bearing::Good, text).about(&names) }
    } else if cannot_load && has_failed && without.report.foreign.is_none() {
        let text = "Without this change the tests cannot load. That shows that the new code is there, not that it works.";
        proving(Weak, Bearing::Warning, text)
    } else if !without.is_telling() {
        let why = without.obstacle().unwrap_or_else(|| without.how_it_ended());
        proving(
            Inconclusive,
            Bearing::Warning,
            &format!("Muster could not run the tests without this change. {why}"),
        )
    } else if !has_failed || with.counts().is_some() && with.counts() == without.counts() {
        proving(NotProven, Bearing::Warning, "No test fails without this change.")
    } else if with.counts().is_none() {
        proving(Proven, Bearing::Good, "The check fails without this change.")
    } else if matches!(without.ending, Ending::Code(_)) && without.report.tests.is_empty() {
        proving(
            Weak,
            Bearing::Warning,
            "Without this change the check fails before it reaches a test.",
        )
    } else {
        proving(
            Inconclusive,
            Bearing::Warning,
            "Without this change the check fails, but no one test does.",
        )
    };
    proving.statement = proving.statement.showing(without);
    proving
}

#[cfg(test)]
mod tests {
    use ProofStatus::*;

    use super::*;

    #[test]
    fn only_a_test_that_ran_and_failed_is_proof() {
        let status = |with, code, without| {
            judge(&Attempt::of(0, with), &Attempt::of(code, without)).proof.status
        };
        assert_eq!(status("+a +b", 1, "-a !b"), Proven);
        assert_eq!(status("+a +b", 2, "+a !b"), Weak);
        assert_eq!(status("+a", 2, ""), Weak);
        assert_eq!(status("+a", 0, "+a"), NotProven);
        assert_eq!(status("+a", 1, "+a"), NotProven);
        assert_eq!(status("+a ~b", 1, "+a -b"), Inconclusive);
        assert_eq!(status("", 1, ""), Proven);
        assert_eq!(status("", 127, ""), Inconclusive);
    }
}
