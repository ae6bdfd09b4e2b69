//! Reads the Test Anything Protocol from a command's output.

use crate::tally::{LONGEST_NAME, MOST_TESTS, Tally};
use crate::text::{add_line, clip};
use crate::{Outcome, Test};

const DEEPEST: usize = 16;

#[derive(Default)]
pub(crate) struct Tap {
    points: Vec<Point>,
    /// Lines that start with `ok` are TAP only beside a plan or a version.
    is_declared: bool,
    /// How many tests the outermost plans promise.
    planned: Option<usize>,
    /// A heading such as tape's `# adds numbers`, which its assertions do not repeat.
    heading: String,
    is_tape: bool,
    /// The indentation of the YAML block that is open.
    yaml: Option<usize>,
}

struct Point {
    /// Subtests are indented, and come before their parent.
    indent: usize,
    heading: String,
    name: String,
    test: Test,
}

impl Tap {
    pub fn hear(&mut self, line: &str) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if self.yaml.is_some_and(|open| indent >= open || text.is_empty()) {
            if text == "..." && self.yaml == Some(indent) {
                self.yaml = None;
            } else {
                self.explain(text);
            }
            return;
        }
        self.yaml = None;
        if let Some((name, outcome)) = point(text) {
            if self.points.len() <= MOST_TESTS {
                let heading = self.heading.clone();
                self.points.push(Point { indent, heading, name, test: Test::new(outcome) });
            }
        } else if text == "---" && indent > 0 && !self.points.is_empty() {
            self.yaml = Some(indent);
        } else if let Some(comment) = text.strip_prefix("# ") {
            self.is_tape |= comment.starts_with("pass  ");
            self.heading = clip(comment, 200).to_owned();
            self.explain(comment);
        } else {
            let plan = text.strip_prefix("1..").and_then(|rest| rest.split(' ').next());
            let plan = plan.and_then(|count| count.parse::<usize>().ok());
            self.is_declared |= text.starts_with("TAP version ") || plan.is_some();
            if let Some(count) = plan.filter(|_| indent == 0) {
                self.planned = Some(count.saturating_add(self.planned.unwrap_or(0)));
            }
        }
    }

    fn explain(&mut self, text: &str) {
        if let Some(last) = self.points.last_mut().filter(|it| it.test.outcome == Outcome::Failed) {
            add_line(&mut last.test.message, text);
        }
    }

    pub fn finish(self, tally: &mut Tally) {
        if !self.is_declared || self.points.is_empty() {
            return;
        }
        tally.runners.insert("TAP".to_owned());
        let outermost = self.points.iter().filter(|point| point.indent == 0).count();
        tally.is_cut_short |= self.planned.map_or(outermost > 0, |planned| outermost < planned);
        let mut parents: Vec<(usize, String)> = Vec::new();
        let mut tests = Vec::new();
        for Point { indent, heading, name, mut test } in self.points.into_iter().rev() {
            parents.retain(|(parent, _)| *parent < indent);
            test.family = parents.last().map(|(_, parent)| parent.clone());
            let identity = match test.family.as_ref().or(self.is_tape.then_some(&heading)) {
                Some(parent) => clip(&format!("{parent} > {name}"), LONGEST_NAME).to_owned(),
                None => name,
            };
            if parents.len() < DEEPEST {
                parents.push((indent, identity.clone()));
            }
            tests.push((identity, test));
        }
        tests.into_iter().rev().for_each(|(identity, test)| tally.add(&identity, test));
    }
}

fn point(text: &str) -> Option<(String, Outcome)> {
    let (rest, outcome) = match text.strip_prefix("not ok") {
        Some(rest) => (rest, Outcome::Failed),
        None => (text.strip_prefix("ok")?, Outcome::Passed),
    };
    // Go prints `ok`, two spaces and a tab.
    if !(rest.is_empty() || rest.starts_with(' ')) || rest.starts_with("  \t") {
        return None;
    }
    let rest = rest.trim_start().trim_start_matches(|digit: char| digit.is_ascii_digit());
    let (name, directive) = rest.split_once(" #").unwrap_or((rest, ""));
    let directive = clip(directive.trim_start(), 4).to_ascii_lowercase();
    let is_skipped = directive == "skip" || directive == "todo";
    let name = if is_skipped || directive == "time" { name } else { rest };
    let name = name.trim().trim_start_matches("- ").replace("\\#", "#");
    let name = if name.is_empty() { "unnamed" } else { clip(&name, LONGEST_NAME) };
    Some((name.to_owned(), if is_skipped { Outcome::Skipped } else { outcome }))
}
