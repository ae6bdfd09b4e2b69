//! What is known about one run of one command line.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Empty for an unknown runner, for which only the exit code speaks.
    pub runners: BTreeSet<String>,
    /// By identity, which is the same in every checkout and run. Only tests that finished.
    pub tests: BTreeMap<String, Test>,
    pub unloaded: Vec<Unloaded>,
    /// A sentence: something from outside the repository is not installed, or no test was found.
    /// It explains a command that failed, and means little for one that passed.
    pub missing: Option<String>,
    /// A sentence: the command passed without starting anything.
    pub idle: Option<String>,
    /// A sentence: code of another checkout was tested.
    pub foreign: Option<String>,
    /// A sentence: results were broken or over a limit, so `tests` may lack some that finished.
    /// A runner that exits early is not such a problem.
    pub problem: Option<String>,
    /// A runner ended in the midst of its tests, as after `exit(0)` in the code that they call.
    pub is_cut_short: bool,
    /// The failing parts of the log and its summary, or its end if nothing failed.
    pub excerpt: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    pub outcome: Outcome,
    /// Relative to the checkout.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// For a parametrized case or a subtest: the identity without its case.
    pub family: Option<String>,
    /// A doctest, which goes with the code rather than the tests.
    pub in_code: bool,
    /// Why it failed, in short.
    pub message: String,
}

impl Test {
    pub fn new(outcome: Outcome) -> Self {
        let message = String::new();
        Self { outcome, file: None, line: None, family: None, in_code: false, message }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// Also an expected failure, or a test that is still to do.
    Skipped,
}

/// A file, package or target that could not be imported, collected or built.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unloaded {
    pub unit: String,
    pub message: String,
}
