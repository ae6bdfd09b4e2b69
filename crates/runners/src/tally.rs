//! Gathers the results of every runner in a command line, and gives each test its identity.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::text::{clip, pattern, plain};
use crate::{Outcome, Report, Test, Unloaded, files};

pub(crate) const MOST_TESTS: usize = 200_000;
pub(crate) const LONGEST_NAME: usize = 500;
const MOST_UNLOADED: usize = 1000;
const MESSAGE_BYTES: usize = 400;

pub(crate) struct Tally<'a> {
    pub checkout: &'a Path,
    pub runners: BTreeSet<String>,
    pub foreign: Option<String>,
    /// A runner started and did not get to its summary, so it cannot be said to have no tests.
    pub has_ended_early: bool,
    pub is_cut_short: bool,
    problem: Option<String>,
    tests: Vec<(String, Test)>,
    unloaded: Vec<Unloaded>,
}

impl<'a> Tally<'a> {
    pub fn new(checkout: &'a Path) -> Self {
        Self {
            checkout,
            runners: BTreeSet::new(),
            foreign: None,
            has_ended_early: false,
            is_cut_short: false,
            problem: None,
            tests: Vec::new(),
            unloaded: Vec::new(),
        }
    }

    pub fn add(&mut self, identity: &str, mut test: Test) {
        if self.tests.len() == MOST_TESTS {
            return self.complain(format!("Only the first {MOST_TESTS} tests were read."));
        }
        test.family = test.family.map(|family| self.steady(&family));
        test.message = self.short(&test.message);
        self.tests.push((self.steady(identity), test));
    }

    pub fn add_unloaded(&mut self, unit: &str, message: &str) {
        let unit = self.steady(unit);
        if self.unloaded.len() < MOST_UNLOADED && self.unloaded.iter().all(|it| it.unit != unit) {
            self.unloaded.push(Unloaded { unit, message: self.short(message) });
        }
    }

    /// The first problem is the one that is told.
    pub fn complain(&mut self, problem: impl Into<String>) {
        self.problem.get_or_insert_with(|| problem.into());
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.unloaded.is_empty()
    }

    pub fn has_failure(&self) -> bool {
        !self.unloaded.is_empty() || self.tests.iter().any(|(_, it)| it.outcome == Outcome::Failed)
    }

    pub fn identities(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().map(|(identity, _)| identity.as_str())
    }

    pub fn inside(&self, path: impl AsRef<Path>) -> Option<String> {
        files::inside(self.checkout, path.as_ref())
    }

    /// Without the checkout's own path.
    pub fn relative(&self, text: &str) -> String {
        let root = self.checkout.to_string_lossy();
        if !text.contains(&*root) {
            return text.to_owned();
        }
        let text = text.replace(&format!("file://{root}/"), "").replace(&format!("{root}/"), "");
        text.replace(&*root, ".")
    }

    fn short(&self, message: &str) -> String {
        clip(self.relative(&plain(message)).trim(), MESSAGE_BYTES).to_owned()
    }

    /// Without what differs from one run to the next: addresses, UUIDs and precise times.
    fn steady(&self, name: &str) -> String {
        let name = self.relative(name).replace(char::is_control, " ");
        if name.bytes().filter(u8::is_ascii_digit).count() < 4 {
            return clip(&name, LONGEST_NAME).to_owned();
        }
        let passing = pattern!(
            r"(?x) 0x[0-9a-f]{9,12}\b
            | [0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}
            | (\d{4}-\d\d-\d\d[T_\x20])?\d\d:\d\d:\d\d\.\d{3,}
            | \b1[7-9]\d{11}\b"
        );
        let may_pass = name.contains("0x") || name.bytes().filter(u8::is_ascii_digit).count() >= 9;
        let name = if may_pass { passing.replace_all(&name, "…") } else { name.as_str().into() };
        clip(&name, LONGEST_NAME).to_owned()
    }

    pub fn into_report(mut self) -> Report {
        // Tests of one name are numbered by their place in the file, whichever ran first.
        self.tests.sort_by(|(a, first), (b, second)| (a, first.line).cmp(&(b, second.line)));
        let mut tests = BTreeMap::new();
        let (mut previous, mut count) = (String::new(), 0);
        for (name, test) in self.tests {
            count = if name == previous { count + 1 } else { 1 };
            let mut identity = if count == 1 { name.clone() } else { format!("{name} #{count}") };
            while tests.contains_key(&identity) {
                identity.push('\'');
            }
            tests.insert(identity, test);
            previous = name;
        }
        self.unloaded.sort_by(|a, b| a.unit.cmp(&b.unit));
        let Self { runners, unloaded, foreign, problem, .. } = self;
        // Results that were lost on the way say nothing about where the runner ended.
        let is_cut_short = self.is_cut_short && problem.is_none();
        Report { runners, tests, unloaded, foreign, problem, is_cut_short, ..Report::default() }
    }
}
