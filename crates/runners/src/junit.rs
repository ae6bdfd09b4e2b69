//! Reads the JUnit XML files that a command wrote.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use crate::tally::{LONGEST_NAME, MOST_TESTS, Tally};
use crate::text::{add_line, clip};
use crate::{Outcome, Test, files};

const LARGEST: u64 = 32 << 20;
const MOST_FILES: usize = 20_000;
/// Where build tools put reports. What comes before says which module a report is of.
const REPORT_FOLDERS: [&str; 5] = [
    "target/surefire-reports/",
    "target/failsafe-reports/",
    "build/test-results/",
    "TestResults/",
    "rspec",
];
/// Where builds copy files that tests read.
const INPUT_FOLDERS: [&str; 5] = ["test-classes", "classes", "resources", "fixtures", "testdata"];

#[derive(Default)]
pub(crate) struct Parsed {
    pub cases: Vec<Case>,
    pub is_junit: bool,
    pub is_whole: bool,
}

pub(crate) struct Case {
    pub class: String,
    pub name: String,
    pub test: Test,
}

pub(crate) fn read<'a>(written: impl Iterator<Item = &'a Path>, tally: &mut Tally) {
    let is_second_opinion = !tally.runners.is_empty();
    let known: HashSet<_> = tally.identities().map(|it| last_word(it).to_owned()).collect();
    let mut room = files::REPORT_BYTES;
    for (number, path) in written.enumerate() {
        let name = tally.inside(path).unwrap_or_default();
        let module = REPORT_FOLDERS.iter().find_map(|it| Some(name.split_once(it)?.0));
        let is_input = name.split('/').any(|folder| INPUT_FOLDERS.contains(&folder));
        if module.is_none() && (is_input || is_second_opinion) {
            continue;
        }
        if room == 0 || number == MOST_FILES {
            return tally.complain("There are more JUnit reports than can be read.");
        }
        let Some((mut file, size)) = files::open(path, LARGEST.min(room)) else {
            if module.is_some() || name.contains("junit") {
                tally.complain(format!("The report {name} is not a regular file."));
            }
            continue;
        };
        room -= file.limit();
        let mut xml = Vec::new();
        // A read that fails leaves the text cut short, which is reported.
        _ = file.read_to_end(&mut xml);
        let Parsed { cases, is_junit, is_whole } = parse(&String::from_utf8_lossy(&xml));
        let repeated = cases.iter().filter(|case| known.contains(last_word(&case.name))).count();
        // A runner that has reported may also have written the person's own report.
        if !is_junit || (is_second_opinion && repeated * 3 >= cases.len()) {
            continue;
        }
        tally.runners.insert("JUnit XML".to_owned());
        tally.has_ended_early |= !is_whole;
        if size > LARGEST {
            tally.complain(format!("The report {name} is over {} MiB.", LARGEST >> 20));
        } else if !is_whole {
            tally.complain(format!("The report {name} is broken or cut short."));
        }
        cases.into_iter().for_each(|case| add(case, module.unwrap_or_default(), tally));
    }
}

fn last_word(name: &str) -> &str {
    name.rsplit(|it: char| !it.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default()
}

fn add(Case { class, name, mut test }: Case, module: &str, tally: &mut Tally) {
    // How pytest writes a file that it could not import.
    if test.message.starts_with("collection failure") {
        return tally.add_unloaded(&name, test.message.lines().last().unwrap_or_default());
    }
    let class = if class.is_empty() { module.to_owned() } else { format!("{module}{class}::") };
    let case = name.find('[').filter(|start| *start > 0);
    test.family = case.map(|start| format!("{class}{}", &name[..start]));
    test.file = test.file.and_then(|file| tally.inside(Path::new(module).join(file)));
    test.file = test.file.filter(|file| tally.checkout.join(file).is_file());
    tally.add(&format!("{class}{name}"), test);
}

pub(crate) fn parse(xml: &str) -> Parsed {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut parsed = Parsed::default();
    let mut suites: Vec<String> = Vec::new();
    let (mut open, mut is_in_failure, mut depth) = (None::<Case>, false, 0);
    while parsed.cases.len() <= MOST_TESTS && depth < 100 {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                depth += 1;
                match (tag.local_name().as_ref(), &mut open) {
                    ("testsuites", _) => parsed.is_junit = true,
                    ("testsuite", _) => {
                        parsed.is_junit = true;
                        suites.push(attribute(&tag, "name").unwrap_or_default());
                    }
                    _ if !parsed.is_junit => break,
                    ("testcase", _) => open = Some(case(&tag, suites.last())),
                    ("skipped", Some(case)) if case.test.outcome == Outcome::Passed => {
                        case.test.outcome = Outcome::Skipped;
                    }
                    ("failure" | "error", Some(case)) => {
                        (case.test.outcome, is_in_failure) = (Outcome::Failed, true);
                        let message = attribute(&tag, "message").unwrap_or_default();
                        add_line(&mut case.test.message, &message);
                    }
                    _ => {}
                }
            }
            Ok(Event::Text(text)) if is_in_failure => explain(&mut open, &text),
            Ok(Event::CData(text)) if is_in_failure => explain(&mut open, &text),
            Ok(Event::End(tag)) => {
                (depth, is_in_failure) = (depth - 1, false);
                match tag.local_name().as_ref() {
                    "testsuite" => _ = suites.pop(),
                    "testcase" => parsed.cases.extend(open.take()),
                    _ => {}
                }
            }
            Ok(Event::Eof) => {
                parsed.is_whole = depth == 0;
                break;
            }
            Ok(_) => {}
            Err(_) => break,
        }
    }
    parsed
}

fn explain(open: &mut Option<Case>, text: &str) {
    let Some(Case { test, .. }) = open else { return };
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let reason =
        if test.message.is_empty() { lines.next() } else { lines.rfind(|it| it.starts_with("E ")) };
    add_line(&mut test.message, reason.unwrap_or_default());
}

fn case(tag: &BytesStart, suite: Option<&String>) -> Case {
    let is_idle = matches!(attribute(tag, "status").as_deref(), Some("notrun" | "disabled"));
    let test = Test {
        file: attribute(tag, "file"),
        line: attribute(tag, "line").and_then(|line| line.parse().ok()),
        ..Test::new(if is_idle { Outcome::Skipped } else { Outcome::Passed })
    };
    let class = attribute(tag, "classname").or(suite.cloned()).unwrap_or_default();
    Case { class, name: attribute(tag, "name").unwrap_or_default(), test }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let mut attributes = attributes.with_checks(false).map_while(Result::ok);
    let raw = attributes.find(|attribute| attribute.key.as_ref() == name)?.value;
    let value = escape::unescape(&raw).unwrap_or(raw.as_ref().into());
    Some(clip(&value, LONGEST_NAME).to_owned())
}
