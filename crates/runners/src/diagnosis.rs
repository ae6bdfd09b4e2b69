//! Notices, in any command's output, what could not be found, imported or built.

use std::collections::VecDeque;

use crate::refusal::refusal;
use crate::survey::Survey;
use crate::text::{clip, pattern};
use crate::{Outcome, Report, Unloaded};

const MOST_CLUES: usize = 50;
const UNNAMED: &str = "a source file";
const NO_TESTS: &str = "No test was found.";

#[derive(Default)]
pub(crate) struct Diagnosis {
    /// The latest lines that may say what is absent, each with its number.
    clues: VecDeque<(u64, String)>,
    /// Each with the place that rustc points at.
    rust_errors: Vec<(String, String)>,
    /// The first error under each `# package`.
    go_errors: Vec<(String, String)>,
    previous: String,
    count: u64,
}

impl Diagnosis {
    pub fn hear(&mut self, line: &str) {
        let line = clip(line.trim(), 500);
        if line.len() < 4 {
            return;
        }
        self.count += 1;
        let previous = self.previous.as_str();
        if let Some(place) = line.strip_prefix("--> ").filter(|_| previous.starts_with("error")) {
            keep(&mut self.rust_errors, (place.to_owned(), format!("{previous} ({place})")));
        } else if let Some(package) = previous.strip_prefix("# ").filter(|_| line.contains(".go:"))
        {
            keep(&mut self.go_errors, (package.to_owned(), line.to_owned()));
        }
        let words = [
            "ot found",
            "o such ",
            "No ",
            "Cannot find",
            "Missing script",
            "no ",
            "rror",
            "[ERROR]",
        ];
        if words.iter().any(|word| line.contains(word)) {
            if self.clues.len() == MOST_CLUES {
                self.clues.pop_front();
            }
            self.clues.push_back((self.count, line.to_owned()));
        }
        line.clone_into(&mut self.previous);
    }

    /// The error that is nearest to a target's root file.
    pub fn rust_error(&self, root: &str) -> &str {
        let nearness = |(place, _): &&(String, String)| {
            place.bytes().zip(root.bytes()).take_while(|(a, b)| a == b).count()
        };
        let nearest = self.rust_errors.iter().rev().max_by_key(nearness);
        nearest.map_or("It does not compile.", |(_, error)| error)
    }

    pub fn go_error(&self, package: &str) -> Option<&str> {
        let is_its = |heading: &str| {
            heading.split(' ').next().is_some_and(|it| it.trim_end_matches("_test") == package)
        };
        self.go_errors.iter().find(|(heading, _)| is_its(heading)).map(|(_, error)| error.as_str())
    }

    /// What the output plainly shows not to load, for a run that reported nothing else.
    pub fn unloaded(&self) -> Vec<Unloaded> {
        let unit = |(_, line): &(u64, String)| {
            let found = pattern!(
                r#"(?x) ^error:\ could\ not\ compile\ `([^`]+)`
                | ^(?:E\ +)?(?:ModuleNotFound|Import)Error:.*?'([^']+)'
                | ^\w*Error.*:\ Cannot\ find\ (?:module|package)\ '([^']+)'
                | ^(?:\[ERROR\]\ )?([^\s:(]+\.\w+)(?::\d+(?::\d+)?:|\(\d+,\d+\):)\ (?:fatal\ )?error\b
                | ^(SyntaxError|IndentationError)\b
                | ^\[ERROR\]\ (\S.*\.\w+):\ ?[\[(]\d+,\ ?\d+[\])]
                | ^An\ error\ occurred\ while\ loading\ (?:\./)?(.+)\.$"#
            );
            let unit = found.captures(line)?.iter().skip(1).flatten().next()?.as_str();
            let message = match line.starts_with("error: could not") {
                true => self.rust_errors.first().map_or(line, |(_, error)| error),
                false => line,
            };
            let unit = if unit.ends_with("Error") { UNNAMED } else { unit };
            Some(Unloaded { unit: unit.to_owned(), message: message.clone() })
        };
        let go = self.go_errors.iter().map(|(heading, error)| Unloaded {
            unit: heading.split(' ').next().unwrap_or_default().to_owned(),
            message: error.clone(),
        });
        let mut units: Vec<_> = self.clues.iter().filter_map(unit).chain(go).collect();
        if units.iter().any(|it| it.unit != UNNAMED) {
            units.retain(|it| it.unit != UNNAMED);
        }
        units
    }

    pub fn missing(
        &self,
        report: &Report,
        survey: &Survey,
        has_ended_early: bool,
    ) -> Option<String> {
        // What a failed test printed is no reason to think that the check cannot run.
        if report.tests.values().any(|test| test.outcome == Outcome::Failed) {
            return None;
        }
        let is_empty = report.tests.is_empty();
        // Once tests have run, only a later command of the line can have lacked its program.
        let clues = self.clues.iter().filter(|(number, _)| is_empty || number + 3 > self.count);
        let clues: Vec<_> = clues.map(|(_, line)| line.as_str()).collect();
        let messages = report.unloaded.iter().map(|unloaded| unloaded.message.as_str());
        let has_no_tests = is_empty && report.unloaded.is_empty();
        (clues.iter().find_map(|line| absent_command(line)))
            .or_else(|| messages.chain(clues.clone()).find_map(|it| absent_package(it, survey)))
            .or_else(|| refusal(&report.excerpt).filter(|_| is_empty))
            .or_else(|| {
                let says_so = |line: &&str| line.contains("No test") && line.contains(" found");
                let has_looked = !report.runners.is_empty() && !has_ended_early;
                (has_no_tests && (has_looked || clues.iter().any(says_so))).then(|| NO_TESTS.into())
            })
    }
}

fn keep<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MOST_CLUES {
        list.push(item);
    }
}

fn first_group<'a>(pattern: &regex_lite::Regex, text: &'a str) -> Option<&'a str> {
    Some(pattern.captures(text)?.iter().skip(1).flatten().next()?.as_str())
}

fn absent_command(line: &str) -> Option<String> {
    let program = pattern!(
        r#"(?x) ^\S*(?:sh|make(?:\[\d+\])?|env):\ (?:(?:line\ )?\d+:\ )?(?:exec:\ )?['‘]?([^\s:'’]+)['’]?
            :\ (?:(?:[cC]ommand\ )?not\ found|No\ such\ file\ or\ directory)$
        | ^error:\ no\ such\ (?:sub)?command:\ `([^`]+)`
        | ^error:\ Failed\ to\ spawn:\ `([^`]+)`
        | ^Command\ not\ found:\ (\S+)
        | ^pyenv:\ (\S+):\ command\ not\ found"#
    );
    let task = pattern!(
        r#"(?x) Missing\ script:\ "?([^\s"]+) | ^make.*No\ rule\ to\ make\ target\ .([^']+)'\.\ "#
    );
    (first_group(program, line).map(|name| format!("The program `{name}` was not found.")))
        .or_else(|| Some(format!("There is no script or target `{}`.", first_group(task, line)?)))
}

fn absent_package(text: &str, survey: &Survey) -> Option<String> {
    let python = pattern!(r"(?m)No module named '?(\w+)(?:'|$)");
    let other = pattern!(
        r#"(?x) Cannot\ find\ (?:module|package)\ '(@?\w[^']*)'
        | no\ matching\ package\ named\ `([^`]+)`
        | no\ required\ module\ provides\ package\ ([^\s;:]+)"#
    );
    let name = first_group(python, text).or_else(|| first_group(other, text))?;
    // The repository's own modules go by the names of its files and folders.
    let own = name.trim_start_matches('@').split('/').next().unwrap_or(name);
    let is_own = survey.module_names.contains(own) || survey.go_folder(name).is_some();
    (!is_own).then(|| format!("The package `{name}` is not installed."))
}
