//! Reads the events of `go test -json` that the `go` shim kept.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use crate::diagnosis::Diagnosis;
use crate::survey::{Survey, entries};
use crate::tally::{MOST_TESTS, Tally};
use crate::text::add_line;
use crate::{Outcome, Test, files};

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct Event {
    action: String,
    package: String,
    import_path: String,
    test: String,
    output: String,
}

#[derive(Default)]
struct Package {
    tests: BTreeMap<String, Test>,
    /// By test. What the package itself printed is under the empty name.
    output: HashMap<String, String>,
    outcome: Option<Outcome>,
}

/// Reads one call of `go test`.
pub(crate) fn read(events: impl Read, survey: &Survey, diagnosis: &Diagnosis, tally: &mut Tally) {
    tally.runners.insert("go test".to_owned());
    for (name, mut package) in packages(events, tally) {
        let output = package.output.remove("").unwrap_or_default();
        let has_failure = package.tests.values().any(|test| test.outcome == Outcome::Failed);
        if package.outcome == Some(Outcome::Failed) && package.tests.is_empty() {
            tally.add_unloaded(&name, diagnosis.go_error(&name).unwrap_or(&output));
        } else if package.outcome == Some(Outcome::Failed) && !has_failure {
            tally.add(&name, Test { message: output, ..Test::new(Outcome::Failed) });
        }
        tally.has_ended_early |= package.outcome != Some(Outcome::Skipped);
        let places = survey.go_folder(&name).map(|it| places(&it, tally)).unwrap_or_default();
        for (title, mut test) in package.tests {
            let function = title.split('/').next().unwrap_or_default();
            (test.file, test.line) = places.get(function).cloned().unzip();
            test.family = (function != title).then(|| format!("{name}::{function}"));
            test.message = package.output.remove(&title).unwrap_or_default();
            tally.add(&format!("{name}::{title}"), test);
        }
    }
}

fn packages(events: impl Read, tally: &mut Tally) -> BTreeMap<String, Package> {
    let mut packages = BTreeMap::<_, Package>::new();
    for (number, line) in files::lines(events).enumerate() {
        if number == 5 * MOST_TESTS {
            tally.complain("go test reported more than can be read.");
            break;
        }
        let Some(event) = event(&line) else {
            tally.complain("Some results of go test are unreadable.");
            continue;
        };
        tally.is_cut_short |= event.action == "cut-short";
        let outcome = match event.action.as_str() {
            "pass" => Some(Outcome::Passed),
            "fail" => Some(Outcome::Failed),
            "skip" => Some(Outcome::Skipped),
            _ => None,
        };
        // A build is called `a/b_test [a/b.test]`.
        let built = event.import_path.rsplit('[').next().unwrap_or_default();
        let built = built.trim_end_matches(']').trim_end_matches(".test");
        let name = if built.is_empty() { event.package } else { built.to_owned() };
        let package = packages.entry(name).or_default();
        match outcome {
            None if ["--- ", "# "].iter().any(|it| event.output.trim_start().starts_with(it)) => {}
            None => add_line(package.output.entry(event.test).or_default(), &event.output),
            Some(_) if event.test.is_empty() => package.outcome = outcome,
            // With -count, a test that fails once has failed.
            Some(outcome) => {
                let test = package.tests.entry(event.test).or_insert(Test::new(outcome));
                if outcome == Outcome::Failed {
                    test.outcome = outcome;
                }
            }
        }
    }
    packages
}

fn event(line: &str) -> Option<Event> {
    // Before Go 1.24, a package that does not build gets a line of plain text.
    match line.strip_prefix("FAIL\t").and_then(|rest| rest.split_whitespace().next()) {
        Some(name) => {
            Some(Event { action: "fail".into(), package: name.into(), ..Event::default() })
        }
        None => serde_json::from_str(line).ok(),
    }
}

/// The file and line of each test function in a package's folder.
fn places(folder: &Path, tally: &Tally) -> HashMap<String, (String, u32)> {
    let mut names: Vec<_> = entries(folder).filter_map(|it| tally.inside(it.path())).collect();
    names.sort();
    let mut places = HashMap::new();
    for file in names.into_iter().filter(|name| name.ends_with("_test.go")) {
        for (function, line) in files::functions(&files::text(&tally.checkout.join(&file)), "func ")
        {
            places.entry(function.to_owned()).or_insert_with(|| (file.clone(), line));
        }
    }
    places
}
