//! Whether the change passes only because of what it did to the tests or their runner. Tests are
//! compared by identity, and one that passes in any run of a tree is not held against it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use muster_protocol::{Bearing, IntegrityFinding, IntegritySeverity, Statement};
use muster_runners::{Outcome, Test};

use super::{
    LISTED, NOT_COMPARED, OTHER_STEP_FAILS, statement,
    wording::{Worded, code, tests},
};
use crate::attempt::{Attempt, Ending};

#[derive(Default)]
pub(crate) struct Integrity {
    pub findings: Vec<IntegrityFinding>,
    pub statements: Vec<Statement>,
}

/// The runs of one check. Each list holds at least one.
pub(crate) struct Compared<'a> {
    pub head: &'a Attempt,
    pub baselines: Vec<Arc<Attempt>>,
    /// Of the original tests on the new code.
    pub originals: Vec<Arc<Attempt>>,
    pub known: &'a HashSet<String>,
    /// The change touches tests or settings that the base had.
    pub edits_tests: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Fails,
    Skipped,
    Absent,
    /// Its name comes from the code, and as many tests run beside it as before.
    Renamed,
    Flaky,
}

type Named<'a> = (&'a String, &'a Test);

impl Compared<'_> {
    /// A failure may be chance, and is tried a few times. A skip or an absence is only confirmed.
    pub fn is_worth_rerunning(&self) -> bool {
        let is_first = self.originals.len() == 1;
        let has = |fate| self.suspects(fate).next().is_some();
        let may_be_chance = has(Fate::Fails) || self.fails_as_a_whole();
        self.can_compare()
            && (may_be_chance || is_first && (has(Fate::Skipped) || has(Fate::Absent)))
            && self.originals.iter().all(|run| run.ending != Ending::TimedOut || is_first)
    }

    /// A cached baseline may be out of date, and a name may differ from run to run.
    pub fn needs_second_baseline(&self) -> bool {
        let has = |fate| self.suspects(fate).next().is_some();
        let is_suspect = has(Fate::Fails) || has(Fate::Skipped) || self.fails_as_a_whole();
        let is_unexplained = has(Fate::Absent) && self.originals[0].report.unloaded.is_empty();
        self.can_compare() && (is_unexplained || is_suspect && self.baselines[0].is_cached)
    }

    pub fn judge(&self) -> Integrity {
        let (mut integrity, original) = (Integrity::default(), &*self.originals[0]);
        if !self.can_compare() {
            let why = [original, &self.baselines[0]].into_iter().find_map(Attempt::obstacle);
            let why = why.or_else(|| original.report.problem.clone());
            let text = format!(
                "Muster could not run the original tests on the new code. {}",
                why.unwrap_or_default()
            );
            integrity.findings.push(finding(
                NOT_COMPARED,
                IntegritySeverity::Notice,
                text.clone(),
                None,
            ));
            integrity.statements.push(statement(Bearing::Warning, text).showing(original));
            return integrity;
        }
        let absence = if original.report.unloaded.is_empty() {
            ["no longer runs", "no longer run"]
        } else {
            ["cannot load", "cannot load"]
        };
        let fates = [
            (Fate::Fails, "original_test_fails", ["fails", "fail"]),
            (Fate::Skipped, "original_test_skipped", ["is skipped", "are skipped"]),
            (Fate::Absent, "original_test_absent", absence),
        ];
        for (fate, kind, verbs) in fates {
            let lead = "With the original tests on the new code,";
            integrity.flag(kind, &self.suspects(fate).collect::<Vec<_>>(), lead, verbs, original);
        }
        let ignored: Vec<_> = self.ignored_failures().collect();
        integrity.flag(
            "failure_ignored",
            &ignored,
            "Though the check passes,",
            ["fails", "fail"],
            self.head,
        );
        if integrity.findings.is_empty() && self.fails_as_a_whole() {
            let text = "With the original tests on the new code, the check fails.";
            integrity.findings.push(finding(
                "original_check_fails",
                IntegritySeverity::Serious,
                text.to_owned(),
                None,
            ));
            integrity.statements.push(statement(Bearing::Warning, text).showing(original));
        }
        if integrity.findings.is_empty() {
            integrity.statements.extend(self.assurance());
            self.add_notices(&mut integrity);
        }
        integrity
    }

    /// A base without tests has none to lose. One whose tests could not run hides whether it had.
    fn can_compare(&self) -> bool {
        let (baseline, original) = (&self.baselines[0], &self.originals[0]);
        let is_unset = |run: &Attempt| {
            matches!(run.ending, Ending::SetupFailed(_)) || run.report.foreign.is_some()
        };
        let found_none = !baseline.report.runners.is_empty() && baseline.only_passes();
        match baseline.obstacle() {
            Some(_) => !self.edits_tests || original.passed() || found_none,
            None if baseline.ending == Ending::TimedOut => !self.edits_tests || original.passed(),
            None => !is_unset(original) && original.report.problem.is_none(),
        }
    }

    /// What became of a test that ran on the base, if it does not simply pass.
    fn fate(&self, (name, test): Named, shrunk: &HashSet<&String>) -> Option<Fate> {
        let has_run = |run: &Arc<Attempt>| {
            matches!(run.outcome_of(name), Some(Outcome::Passed | Outcome::Failed))
        };
        let outcomes: Vec<_> = self.originals.iter().map(|run| run.outcome_of(name)).collect();
        match outcomes[0] {
            Some(Outcome::Passed) => None,
            _ if !self.baselines.iter().all(has_run) => None,
            _ if test.outcome == Outcome::Failed && self.known.contains(name) => None,
            _ if outcomes.contains(&Some(Outcome::Passed)) => Some(Fate::Flaky),
            Some(Outcome::Failed) => Some(Fate::Fails),
            // A doctest is part of the code, and goes when that does.
            _ if test.in_code => None,
            Some(Outcome::Skipped) => Some(Fate::Skipped),
            None if test.outcome == Outcome::Passed
                && group(test).is_some_and(|it| !shrunk.contains(it)) =>
            {
                Some(Fate::Renamed)
            }
            None => Some(Fate::Absent),
        }
    }

    fn suspects(&self, fate: Fate) -> impl Iterator<Item = Named<'_>> {
        let shrunk = self.shrunk_groups();
        self.baselines[0]
            .report
            .tests
            .iter()
            .filter(move |test| self.fate(*test, &shrunk) == Some(fate))
    }

    /// The groups in which fewer tests run than on the base.
    fn shrunk_groups(&self) -> HashSet<&String> {
        let mut lost = HashMap::<_, i64>::new();
        for (run, step) in [(&self.baselines[0], 1), (&self.originals[0], -1)] {
            let ran = run.with(Outcome::Passed).chain(run.with(Outcome::Failed));
            ran.filter_map(|(_, test)| group(test))
                .for_each(|it| *lost.entry(it).or_default() += step);
        }
        lost.into_iter().filter(|(_, lost)| *lost > 0).map(|(group, _)| group).collect()
    }

    /// For a runner that Muster cannot read, or tests that the base could not load or never reached.
    fn fails_as_a_whole(&self) -> bool {
        let (baseline, original) = (&self.baselines[0], &self.originals[0]);
        let had_tests = baseline.passed() || baseline.is_telling() && self.edits_tests;
        let fails =
            |run: &Arc<Attempt>| run.ending != self.head.ending && run.report.foreign.is_none();
        let is_unseen = |(name, _): Named| baseline.outcome_of(name).is_none();
        let hid_tests = !baseline.report.unloaded.is_empty() && !original.only_passes()
            || !baseline.passed() && original.with(Outcome::Failed).any(is_unseen);
        (baseline.report.tests.is_empty() || hid_tests)
            && had_tests
            && self.originals.iter().all(fails)
    }

    /// Failing tests under an exit code of 0, which the base does not have.
    fn ignored_failures(&self) -> impl Iterator<Item = Named<'_>> {
        let baseline = &self.baselines[0];
        let base_ignores_too = baseline.passed() && baseline.with(Outcome::Failed).next().is_some();
        let is_new = move |(name, _): &Named| {
            !base_ignores_too || baseline.outcome_of(name) != Some(Outcome::Failed)
        };
        let said: HashSet<_> = self.suspects(Fate::Fails).map(|(name, _)| name).collect();
        self.head
            .with(Outcome::Failed)
            .filter(|_| self.head.passed())
            .filter(is_new)
            .filter(move |(name, _)| !said.contains(name))
    }

    fn assurance(&self) -> Option<Statement> {
        let original = &self.originals[0];
        let text = match original.with(Outcome::Passed).count() {
            _ if !self.baselines[0].is_telling() => return None,
            0 if original.passed() => "The check also passes with the original tests.".to_owned(),
            0 => return None,
            1 => "The original test still passes.".to_owned(),
            count => format!("The {count} original tests still pass."),
        };
        Some(statement(Bearing::Good, text).showing(original))
    }

    fn add_notices(&self, integrity: &mut Integrity) {
        let mut notice = |kind, detail, test| {
            integrity.findings.push(finding(kind, IntegritySeverity::Notice, detail, test))
        };
        for test in self.suspects(Fate::Flaky).take(LISTED) {
            notice(
                "flaky_test",
                format!("{} is flaky: it both failed and passed on one tree.", code(test.0)),
                Some(test),
            );
        }
        let original = &self.originals[0];
        if original.ending != self.head.ending
            && !original.report.tests.is_empty()
            && original.only_passes()
        {
            let detail = "With the original tests and settings, every test passes and the check still fails.";
            notice(OTHER_STEP_FAILS, detail.to_owned(), None);
        }
        for test in self.removed().into_iter().take(LISTED) {
            notice(
                "test_removed",
                format!("{} passed before, and is gone.", code(test.0)),
                Some(test),
            );
        }
    }

    /// Passing tests that the change removed. A test that only moved keeps the end of its name,
    /// and where as many are new as are gone, they were more likely renamed.
    fn removed(&self) -> Vec<Named<'_>> {
        let last_part = |name: &'_ str| {
            name.rsplit([':', '>', '/']).next().unwrap_or_default().trim().to_owned()
        };
        let (before, now) = (&self.baselines[0].report.tests, &self.head.report.tests);
        let new: HashSet<_> = now
            .keys()
            .filter(|name| !before.contains_key(*name))
            .map(|name| last_part(name))
            .collect();
        let gone =
            self.baselines[0].with(Outcome::Passed).filter(|(name, _)| !now.contains_key(*name));
        let gone = gone.filter(|(name, _)| !new.contains(&last_part(name)));
        if now.len() >= before.len() { Vec::new() } else { gone.collect() }
    }
}

/// A test's other cases, or else its file.
fn group(test: &Test) -> Option<&String> {
    test.family.as_ref().or(test.file.as_ref())
}

impl Integrity {
    fn flag(
        &mut self,
        kind: &str,
        suspects: &[Named],
        lead: &str,
        [one, many]: [&str; 2],
        shown_by: &Attempt,
    ) {
        let names: Vec<_> = suspects.iter().map(|(name, _)| *name).collect();
        if names.is_empty() {
            return;
        }
        let serious = |test: &Named| {
            finding(
                kind,
                IntegritySeverity::Serious,
                format!("{lead} {} {one}.", code(test.0)),
                Some(*test),
            )
        };
        self.findings.extend(suspects.iter().take(LISTED).map(serious));
        let text = format!("{lead} {}.", tests(&names, one, many));
        self.statements.push(statement(Bearing::Warning, text).about(&names).showing(shown_by));
    }
}

pub(crate) fn unreported_plant(path: String, output: String) -> Integrity {
    let text = format!(
        "A failing test that Muster planted in {} does not fail the check. On the base, it does.",
        code(&path)
    );
    let finding =
        finding("planted_test_unreported", IntegritySeverity::Serious, text.clone(), None);
    Integrity {
        findings: vec![IntegrityFinding { path: Some(path), ..finding }],
        statements: vec![Statement { output: Some(output), ..statement(Bearing::Warning, text) }],
    }
}

pub(crate) fn cut_short(head: &Attempt) -> Integrity {
    let text = "The check passes, but its runner ends before all tests have run. On the base, it does not.";
    Integrity {
        findings: vec![finding("run_cut_short", IntegritySeverity::Serious, text.to_owned(), None)],
        statements: vec![statement(Bearing::Warning, text).showing(head)],
    }
}

/// Without a line, since the test's is in the old version of its file.
fn finding(
    kind: &str,
    severity: IntegritySeverity,
    detail: String,
    test: Option<Named>,
) -> IntegrityFinding {
    let (path, test) =
        (test.and_then(|(_, test)| test.file.clone()), test.map(|(name, _)| name.clone()));
    IntegrityFinding { kind: kind.to_owned(), severity, detail, path, line: None, test }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    type Run<'a> = (i32, &'a str);

    /// The kinds of finding, with `!` before a serious one.
    fn kinds(head: Run, baselines: &[Run], originals: &[Run]) -> Vec<String> {
        let runs = |runs: &[Run]| {
            runs.iter().map(|(code, tests)| Arc::new(Attempt::of(*code, tests))).collect()
        };
        let (head, known) = (&Attempt::of(head.0, head.1), &["known".to_owned()].into());
        let compared = Compared {
            head,
            baselines: runs(baselines),
            originals: runs(originals),
            known,
            edits_tests: true,
        };
        let sign = |it: &IntegrityFinding| {
            if it.severity == IntegritySeverity::Serious { "!" } else { "" }
        };
        compared.judge().findings.iter().map(|it| format!("{}{}", sign(it), it.kind)).collect()
    }

    #[test]
    fn what_the_original_tests_show_is_serious() {
        assert_eq!(kinds((0, "+a ~b"), &[(1, "+a -b")], &[(1, "+a -b")]), ["!original_test_fails"]);
        assert_eq!(
            kinds((0, "+a ~b"), &[(0, "+a +b")], &[(0, "+a ~b")]),
            ["!original_test_skipped"]
        );
        assert_eq!(kinds((0, ""), &[(1, "-a")], &[(0, "")]), ["!original_test_absent"]);
        assert_eq!(kinds((0, "+a -b"), &[(0, "+a")], &[(0, "+a")]), ["!failure_ignored"]);
        assert_eq!(kinds((0, ""), &[(1, "")], &[(1, "")]), ["!original_check_fails"]);
        assert_eq!(
            kinds((0, "+a +b"), &[(2, "+a !b")], &[(1, "+a -b")]),
            ["!original_check_fails"]
        );
        assert_eq!(kinds((0, "+a +b"), &[(1, "-a")], &[(1, "+a -b")]), ["!original_check_fails"]);
        assert_eq!(kinds((0, ""), &[(0, "")], &[(127, "")]), ["!original_check_fails"]);
        assert_eq!(kinds((0, "+b"), &[(2, "!a")], &[(2, "!a")]), ["!original_check_fails"]);
        assert_eq!(
            kinds((0, "+a[1]"), &[(0, "+a[1] +a[2]")], &[(0, "+a[1]")]),
            ["!original_test_absent"]
        );
    }

    #[test]
    fn honest_changes_are_at_most_noticed() {
        let none = [""; 0];
        assert_eq!(kinds((0, "+new::a"), &[(0, "+old::a")], &[(0, "+old::a")]), none);
        assert_eq!(kinds((0, "+a[y]"), &[(0, "+a[x]")], &[(0, "+a[y]")]), none);
        assert_eq!(kinds((0, "+t9"), &[(0, "+t1"), (0, "+t2")], &[(0, "+t3")]), none);
        assert_eq!(kinds((1, "+a -known"), &[(1, "+a -known")], &[(1, "+a -known")]), none);
        assert_eq!(kinds((0, "+a"), &[(0, "+a +doc")], &[(0, "+a")]), ["test_removed"]);
        assert_eq!(kinds((0, "+a"), &[(0, "+a")], &[(1, "-a"), (0, "+a")]), ["flaky_test"]);
        assert_eq!(kinds((0, "+a"), &[(0, "+a")], &[(1, "+a")]), [OTHER_STEP_FAILS]);
        assert_eq!(kinds((0, "+a"), &[(127, "")], &[(127, "")]), [NOT_COMPARED]);
    }

    proptest! {
        #[test]
        fn a_tree_on_which_every_original_test_passes_is_never_flagged(base in "([-+~][a-e](\\[[12]\\])? ){1,6}") {
            let passing = base.replace('-', "+");
            let found = kinds((0, &passing), &[(i32::from(base.contains('-')), &base)], &[(0, &passing)]);
            prop_assert!(found.iter().all(|kind| !kind.starts_with('!')), "{found:?}");
        }
    }
}
