//! One run of one check on one tree.

use std::{sync::Arc, time::Duration};

use muster_process::Exit;
use muster_protocol::{TestCounts, clip};
use muster_runners::{Outcome, Report, Test};
use serde::{Deserialize, Serialize};

/// The shell's codes for a command that is not executable, and for one that is not there.
const CANNOT_EXECUTE: [i32; 2] = [126, 127];
const NAMED_FILES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Code(i32),
    Signal(i32),
    TimedOut,
    /// Holds the sentence that says so.
    SetupFailed(String),
}

impl From<Exit> for Ending {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Code(code) => Self::Code(code),
            Exit::Signal(signal) => Self::Signal(signal),
            Exit::TimedOut | Exit::Ended => Self::TimedOut,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub ending: Ending,
    pub report: Report,
    pub duration: Duration,
    /// Tracked files that the check itself changed, and test files that the setup did.
    pub altered: Vec<String>,
    /// The change passed on this machine at the time, so a failure is not the machine's.
    pub is_witnessed: bool,
    #[serde(skip)]
    pub is_cached: bool,
}

impl Attempt {
    pub fn passed(&self) -> bool {
        self.ending == Ending::Code(0) && self.obstacle().is_none()
    }

    /// Whether it came to an end that says something about the code.
    pub fn is_telling(&self) -> bool {
        self.ending != Ending::TimedOut && self.obstacle().is_none()
    }

    /// Why it says nothing about the code, in a sentence.
    pub fn obstacle(&self) -> Option<String> {
        let has_failed = self.with(Outcome::Failed).next().is_some();
        match &self.ending {
            Ending::SetupFailed(sentence) => Some(sentence.clone()),
            _ if self.report.foreign.is_some() => self.report.foreign.clone(),
            Ending::TimedOut => None,
            Ending::Code(code) if CANNOT_EXECUTE.contains(code) && !has_failed => {
                let last =
                    self.report.excerpt.lines().map(str::trim).rfind(|line| !line.is_empty());
                let said = last.map_or_else(|| self.how_it_ended(), |line| clip(line, 300));
                Some(self.report.missing.clone().unwrap_or(said))
            }
            Ending::Code(0) => self.report.idle.clone().or_else(|| self.alteration()),
            Ending::Code(_) | Ending::Signal(_) => {
                self.report.missing.clone().filter(|_| self.report.tests.is_empty())
            }
        }
    }

    fn alteration(&self) -> Option<String> {
        let named = self.altered.iter().take(NAMED_FILES).map(String::as_str).collect::<Vec<_>>();
        let more = if self.altered.len() > named.len() { " and others" } else { "" };
        (!named.is_empty()).then(|| {
            format!(
                "It or its setup changed tracked files ({}{more}), so what passed is not what was committed.",
                named.join(", ")
            )
        })
    }

    pub fn how_it_ended(&self) -> String {
        match &self.ending {
            Ending::Code(code) => format!("It {}.", Exit::Code(*code)),
            Ending::Signal(signal) => format!("It {}.", Exit::Signal(*signal)),
            Ending::TimedOut => format!("It {}.", Exit::TimedOut),
            Ending::SetupFailed(sentence) => sentence.clone(),
        }
    }

    pub fn outcome_of(&self, name: &str) -> Option<Outcome> {
        self.report.tests.get(name).map(|test| test.outcome)
    }

    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = (&String, &Test)> {
        self.report.tests.iter().filter(move |(_, test)| test.outcome == outcome)
    }

    /// Absent for a runner that Muster cannot read.
    pub fn counts(&self) -> Option<TestCounts> {
        let count = |outcome| self.with(outcome).count() as u64;
        (!self.report.runners.is_empty()).then(|| TestCounts {
            passed: count(Outcome::Passed),
            failed: count(Outcome::Failed),
            skipped: count(Outcome::Skipped),
        })
    }

    /// This attempt with the names that `other` uses for the `moved` test functions, whose place
    /// is part of their name.
    pub fn named_like(self: Arc<Self>, other: &Self, moved: &[String]) -> Arc<Self> {
        let unmatched = |here: &Self, there: &Self, function: &str| -> Vec<String> {
            let names =
                here.report.tests.keys().filter(|name| !there.report.tests.contains_key(*name));
            names.filter(|name| name.rsplit("::").next() == Some(function)).cloned().collect()
        };
        let mut renamed = self;
        for function in moved {
            for (here, there) in unmatched(&renamed, other, function)
                .into_iter()
                .zip(unmatched(other, &renamed, function))
            {
                let tests = &mut Arc::make_mut(&mut renamed).report.tests;
                let test = tests.remove(&here);
                tests.extend(test.map(|test| (there, test)));
            }
        }
        renamed
    }

    /// Every test that ran passed, and nothing failed to load.
    pub fn only_passes(&self) -> bool {
        self.report.unloaded.is_empty() && self.with(Outcome::Failed).next().is_none()
    }

    /// Nothing failed but the loading or building of something.
    pub fn only_cannot_load(&self) -> bool {
        !self.report.unloaded.is_empty() && self.with(Outcome::Failed).next().is_none()
    }
}

#[cfg(test)]
impl Attempt {
    /// `tests` is words such as `+a` (passed), `-b` (failed), `~c` (skipped) and `!d` (cannot load).
    /// What follows a bracket in a name is its case. Without words, the runner is unknown.
    pub fn of(code: i32, tests: &str) -> Self {
        let mut report = Report::default();
        for word in tests.split_whitespace() {
            report.runners.insert("pytest".to_owned());
            let (sign, name) = word.split_at(1);
            let outcome = match sign {
                "+" => Outcome::Passed,
                "-" => Outcome::Failed,
                "~" => Outcome::Skipped,
                _ => {
                    let unit = name.to_owned();
                    report.unloaded.push(muster_runners::Unloaded { unit, message: String::new() });
                    continue;
                }
            };
            let family = name.split_once('[').map(|(family, _)| family.to_owned());
            let in_code = name.starts_with("doc");
            let test =
                Test { outcome, file: None, line: None, family, in_code, message: String::new() };
            report.tests.insert(name.to_owned(), test);
        }
        let (ending, duration) = (Ending::Code(code), Duration::ZERO);
        Self {
            ending,
            report,
            duration,
            altered: Vec::new(),
            is_witnessed: false,
            is_cached: false,
        }
    }
}
