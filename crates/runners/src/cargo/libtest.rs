//! Reads the output of `cargo test`.

use super::{Binary, Case, Target};
use crate::Outcome;
use crate::tally::{LONGEST_NAME, MOST_TESTS, Tally};
use crate::text::{add_line, clip};

/// Each costs a search through a binary's tests.
const MOST_QUOTES: usize = 5000;

#[derive(Default)]
pub(crate) struct Libtest {
    binaries: Vec<Binary>,
    /// From a `running N tests` to its `test result:`.
    block: Option<Block>,
    count: usize,
    has_miscounted: bool,
    has_ended_early: bool,
}

#[derive(Default)]
struct Block {
    announced: usize,
    cases: Vec<Case>,
    /// With `--nocapture`, a test's own output comes between its name and its result.
    undecided: Vec<String>,
    /// Past the results, where tests' output is quoted.
    is_quoting: bool,
    quoted: Option<usize>,
    quotes: usize,
    /// How many runs that a test started are open.
    depth: usize,
    has_run_cargo: bool,
}

impl Libtest {
    pub fn hear(&mut self, line: &str) {
        // Unless a test runs cargo, the next target inside a block means that the binary has ended.
        if let Some(target) = target(line).filter(|_| !self.is_in_a_test())
            && self.binaries.len() < MOST_TESTS
        {
            self.close(None);
            self.binaries.push(Binary { target, cases: Vec::new() });
        } else if let Some(announced) = announced(line) {
            match &mut self.block {
                Some(block) => block.depth += 1,
                None if self.binaries.is_empty() => {}
                None => self.block = Some(Block { announced, ..Block::default() }),
            }
        } else if let Some(block) = &mut self.block {
            if let Some(summary) = line.strip_prefix("test result: ") {
                match block.depth {
                    0 => self.close(Some(summary)),
                    _ => block.depth -= 1,
                }
            } else if self.count + block.cases.len() + block.undecided.len() <= MOST_TESTS {
                block.hear(line);
            }
        }
    }

    fn is_in_a_test(&self) -> bool {
        self.block.as_ref().is_some_and(|block| block.is_quoting || block.has_run_cargo)
    }

    fn close(&mut self, summary: Option<&str>) {
        let (Some(mut block), Some(binary)) = (self.block.take(), self.binaries.last_mut()) else {
            return;
        };
        self.has_ended_early |= summary.is_none();
        if let Some(summary) = summary {
            let failed = block.cases.iter().filter(|case| case.outcome == Outcome::Failed).count();
            let adds_up = block.cases.len() + block.undecided.len() == block.announced
                && summary.contains(&format!("; {failed} failed;"));
            self.has_miscounted |= !adds_up;
            // Those that failed were listed by name, so the rest passed.
            for name in std::mem::take(&mut block.undecided).iter().filter(|_| adds_up) {
                block.add(name, Outcome::Passed);
            }
        }
        self.count += block.cases.len();
        binary.cases.append(&mut block.cases);
    }

    pub(super) fn finish(mut self, tally: &mut Tally) -> Vec<Binary> {
        self.close(None);
        tally.has_ended_early |= self.has_ended_early;
        tally.is_cut_short |= self.has_ended_early;
        if self.has_miscounted {
            tally.complain("The tests that cargo named do not add up to its summary.");
        }
        self.binaries
    }
}

impl Block {
    fn hear(&mut self, line: &str) {
        let heading = line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----"));
        self.has_run_cargo |= line.contains("    Finished ");
        if self.depth > 0 {
            // It belongs to a run that a test started.
        } else if line == "failures:" || line == "successes:" {
            (self.is_quoting, self.quoted) = (true, None);
        } else if !self.is_quoting {
            self.hear_result(line);
        } else if self.quotes == MOST_QUOTES {
            // Further failures go without their messages.
        } else if let Some(name) = heading.or(line.strip_prefix("    ").filter(|_| self.is_list()))
        {
            self.quotes += 1;
            if let Some(index) = self.undecided.iter().position(|it| it == name) {
                self.undecided.swap_remove(index);
                self.add(name, Outcome::Failed);
            }
            self.quoted = heading.and_then(|_| self.cases.iter().rposition(|it| it.name == name));
        } else if let Some(index) = self.quoted {
            let message = &mut self.cases[index].message;
            if line.starts_with("thread '") {
                message.clear();
            } else if !line.starts_with("note: run with") {
                add_line(message, line);
            }
        }
    }

    fn is_list(&self) -> bool {
        self.quoted.is_none()
    }

    fn hear_result(&mut self, line: &str) {
        let Some((start, result)) = line.split_once(" ... ") else { return };
        let name = start.strip_prefix("test ").or(start.rsplit_once("test ").map(|(_, it)| it));
        let Some(name) = name.map(|name| name.trim_end_matches(" - should panic")) else { return };
        let name = name.trim_end_matches(" - compile fail").trim_end_matches(" - compile");
        match result.split([',', ' ', ':']).next() {
            Some("ok" | "bench") => self.add(name, Outcome::Passed),
            Some("FAILED") => self.add(name, Outcome::Failed),
            Some("ignored") => self.add(name, Outcome::Skipped),
            _ => self.undecided.push(clip(name, LONGEST_NAME).to_owned()),
        }
    }

    fn add(&mut self, name: &str, outcome: Outcome) {
        let name = clip(name.trim_end(), LONGEST_NAME).to_owned();
        self.cases.push(Case { name, outcome, message: String::new() });
    }
}

fn target(line: &str) -> Option<Target> {
    if line.starts_with("   Doc-tests ") {
        return Some(Target::Doctests);
    }
    // A binary that exits early leaves its last line open.
    let (_, what) = line.split_once("     Running ")?;
    let (source, path) = match what.strip_prefix('`') {
        // With --verbose, which also shows each call of the compiler.
        Some(call) if call.contains("--crate-name") => return None,
        Some(call) => {
            let middle = call.find("/deps/")?;
            let start = call[..middle].rfind(" /").map_or(0, |space| space + 1);
            ("", &call[start..middle + call[middle..].find([' ', '`'])?])
        }
        None => what.trim_start_matches("unittests ").strip_suffix(')')?.split_once(" (")?,
    };
    let [path, source] = [path, source].map(|text| clip(text, LONGEST_NAME).to_owned());
    Some(Target::Executable { path, source })
}

fn announced(line: &str) -> Option<usize> {
    let (count, noun) = line.strip_prefix("running ")?.split_once(' ')?;
    matches!(noun, "test" | "tests").then(|| count.parse().ok())?
}
