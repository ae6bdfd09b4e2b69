//! Reads the lines of JSON that the hooks inside Python and Node.js runners write.

use std::collections::HashMap;
use std::io::Read;

use serde::Deserialize;

use crate::tally::{MOST_TESTS, Tally};
use crate::text::clip;
use crate::{Outcome, Test, files};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Event {
    Start { runner: String },
    Test(Finished),
    Unloaded { file: String, message: String },
    Foreign { path: String },
    CutShort,
    End,
}

#[derive(Deserialize)]
struct Finished {
    file: Option<String>,
    name: String,
    outcome: Outcome,
    /// What stands between the file and the name.
    joint: Option<String>,
    line: Option<u32>,
    family: Option<String>,
    #[serde(default)]
    in_code: bool,
    message: Option<String>,
}

const RUNNERS: [&str; 6] = ["pytest", "unittest", "Jest", "Vitest", "Mocha", "node:test"];
/// These report no end. Vitest fails a test that exits, and node:test's hook says when one has.
const OPEN_ENDED: [&str; 2] = ["Vitest", "node:test"];

pub(crate) fn read(events: impl Read, tally: &mut Tally) {
    let mut tests = Vec::new();
    let mut running = 0_i64;
    for line in files::lines(events).take(2 * MOST_TESTS) {
        match serde_json::from_str(&line) {
            Ok(Event::Start { runner }) if RUNNERS.contains(&runner.as_str()) => {
                let is_open_ended = OPEN_ENDED.contains(&runner.as_str());
                running += i64::from(!is_open_ended);
                tally.has_ended_early |= is_open_ended;
                tally.runners.insert(runner);
            }
            Ok(Event::CutShort) => tally.is_cut_short = true,
            Ok(Event::End) => running -= 1,
            Ok(Event::Test(finished)) => tests.push(identify(finished, tally)),
            Ok(Event::Unloaded { file, message }) => {
                tally.add_unloaded(&tally.inside(&file).unwrap_or(file), &message);
            }
            Ok(Event::Foreign { path }) => tally.foreign = Some(foreign(clip(&path, 500))),
            Ok(Event::Start { .. }) | Err(_) => tally.complain("Some test results are unreadable."),
        }
    }
    tally.has_ended_early |= running > 0;
    tally.is_cut_short |= running > 0;
    group_loops(&mut tests);
    tests.into_iter().for_each(|(identity, test)| tally.add(&identity, test));
}

pub(crate) fn foreign(path: &str) -> String {
    format!("The tests used {path}, which belongs to another checkout.")
}

fn identify(finished: Finished, tally: &Tally) -> (String, Test) {
    let Finished { file, name, outcome, joint, line, family, in_code, message } = finished;
    let file = file.and_then(|file| tally.inside(file)).filter(|file| !file.is_empty());
    let qualify = |name: &str| match &file {
        Some(file) if name.is_empty() => file.clone(),
        Some(file) => format!("{file}{}{name}", joint.as_deref().unwrap_or("::")),
        None => name.to_owned(),
    };
    let (identity, family) = (qualify(&name), family.as_deref().map(qualify));
    let message = message.unwrap_or_default();
    (identity, Test { outcome, file, line, family, in_code, message })
}

/// JavaScript tests that one line of a file declares are the cases of a loop or a table.
fn group_loops(tests: &mut [(String, Test)]) {
    let place = |(identity, test): &(String, Test)| {
        Some((identity.rsplit_once(" > ")?.0.to_owned(), test.line?))
    };
    let mut counts = HashMap::<_, usize>::new();
    tests.iter().filter_map(place).for_each(|place| *counts.entry(place).or_default() += 1);
    for entry in tests {
        if let Some((suite, _)) = place(entry).filter(|place| counts[place] > 1) {
            entry.1.family.get_or_insert_with(|| format!("{suite} > …"));
        }
    }
}
