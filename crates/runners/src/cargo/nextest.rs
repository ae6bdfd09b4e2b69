//! Reads the output of `cargo nextest run`.

use std::collections::BTreeMap;

use super::{Binary, Case, Target};
use crate::Outcome;
use crate::tally::{LONGEST_NAME, MOST_TESTS, Tally};
use crate::text::{add_line, clip};

/// Nextest right-aligns the word that starts each of its own lines to this column.
const MARGIN: usize = 12;

#[derive(Default)]
pub(crate) struct Nextest {
    /// By run, binary and name. A later result of a test is that of a retry.
    cases: BTreeMap<(usize, String, String), Case>,
    runs: usize,
    is_running: bool,
    is_cut_short: bool,
    /// The test whose output is being quoted.
    last: Option<Quoted>,
}

struct Quoted {
    binary: String,
    case: Case,
    is_unfinished: bool,
}

impl Nextest {
    /// Whether the next line quotes a test that passed.
    pub fn is_quoting_a_pass(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.case.outcome == Outcome::Passed)
    }

    /// Returns whether the line is anything but a test's quoted output.
    pub fn hear(&mut self, line: &str) -> bool {
        let (word, rest) = line.split_at_checked(MARGIN).unwrap_or_default();
        if word == "    Starting" && rest.contains(" across ") && !self.is_running {
            (self.runs, self.is_running) = (self.runs + 1, true);
        } else if !self.is_running {
            // The summary repeats the failures.
        } else if let Some((_, rest)) = rest.strip_prefix(" [").and_then(|it| it.split_once(']')) {
            self.settle();
            self.is_running = word != "     Summary";
            self.last = status(word, rest);
        } else if ["────────────", "------------"].contains(&line) {
            self.settle();
        } else if let Some(last) = &mut self.last {
            match line.trim() {
                "running 1 test" => last.is_unfinished = true,
                text if text.starts_with("test result: ") => last.is_unfinished = false,
                text if text.starts_with("thread '") => last.case.message = "\n".to_owned(),
                text if text.starts_with("note: run with") || last.case.message.is_empty() => {}
                text => add_line(&mut last.case.message, text),
            }
            return false;
        }
        true
    }

    fn settle(&mut self) {
        let Some(Quoted { binary, mut case, is_unfinished }) = self.last.take() else { return };
        if case.outcome == Outcome::Passed {
            case.message.clear();
        }
        // To nextest, a test that calls exit(0) has passed.
        if is_unfinished && case.outcome == Outcome::Passed {
            self.is_cut_short = true;
        } else if self.cases.len() <= MOST_TESTS {
            self.cases.insert((self.runs, binary, case.name.clone()), case);
        }
    }

    pub(super) fn finish(mut self, tally: &mut Tally) -> Vec<Binary> {
        self.settle();
        tally.has_ended_early |= self.runs > 0;
        tally.is_cut_short |= self.is_cut_short;
        let mut binaries = BTreeMap::<_, Vec<_>>::new();
        for ((_, id, _), case) in self.cases {
            binaries.entry(id).or_default().push(case);
        }
        let binary = |(id, cases)| Binary { target: Target::Nextest { id }, cases };
        binaries.into_iter().map(binary).collect()
    }
}

fn status(word: &str, rest: &str) -> Option<Quoted> {
    let outcome = match word.split_whitespace().last()? {
        "PASS" | "LEAK" => Outcome::Passed,
        "SKIP" => Outcome::Skipped,
        "FAIL" | "XFAIL" | "TIMEOUT" | "TMT" | "ABORT" | "SEGV" | "ABRT" => Outcome::Failed,
        other if other.starts_with("SIG") || other.contains("FAIL") => Outcome::Failed,
        _ => return None,
    };
    let rest = rest.trim_start();
    let counter = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let (binary, name) = counter.map_or(rest, |(_, rest)| rest).trim().split_once(' ')?;
    let [binary, name] = [binary, name.trim()].map(|text| clip(text, LONGEST_NAME).to_owned());
    let case = Case { name, outcome, message: String::new() };
    Some(Quoted { binary, case, is_unfinished: false })
}
