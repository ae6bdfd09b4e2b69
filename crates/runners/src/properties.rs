//! Every parser reads back what a runner would write, and survives any text.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::diagnosis::Diagnosis;
use crate::excerpt::EXCERPT_BYTES;
use crate::survey::Survey;
use crate::tally::Tally;
use crate::{Outcome, Probe, Report, Setting, detect, go, hook_events, junit};

type Results = BTreeMap<String, Outcome>;

/// Pieces of every format, to be put together in any order.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n", "\r", " ", "    ", "é", "●", "\x1b[", "\x1b[31m", "`", "(", ")", "#", "a/deps/b",
    "     Running tests/a.rs (t/deps/a-1)\n", "     Running `", "   Doc-tests a\n", "running 2 tests\n",
    "test a ... ", "test a - b (line ", "ok", "FAILED", "failures:\n", "---- a stdout ----\n",
    "test result: ", "    Starting 1 test across 1\n", "        PASS [ 1s] ", "  TRY 1 FAIL [", "]",
    "     Summary [", "not ok 1 - ", "1..2\n", "  ---\n", "  ...\n", "# SKIP", "error: ", " --> ",
    "<testsuite>", "</testsuite>", "<testcase name='", "'>", "</testcase>", "<failure>", "<![CDATA[",
    "&amp", r#"{"Action":"fail","Package":"p"}"#, r#"{"kind":"end"}"#, "FAIL\t", "No module named ",
];

fn results(name: &'static str) -> impl Strategy<Value = Results> {
    btree_map(name, select(&[Outcome::Passed, Outcome::Failed, Outcome::Skipped]), 1..8)
}

fn noise() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => select(PIECES).prop_map(str::to_owned), 1 => ".{0,5}"];
    vec(piece, 0..80).prop_map(|pieces| pieces.concat())
}

/// Writes each result with the word that its outcome has: passed, failed or skipped.
fn written(results: &Results, words: [&str; 3], line: impl Fn(&str, &str) -> String) -> String {
    results.iter().map(|(name, outcome)| line(name, words[*outcome as usize])).collect()
}

fn outcomes(report: Report, prefix: &str) -> Results {
    assert_eq!(report.problem, None);
    let tests = report.tests.into_iter();
    tests.map(|(name, test)| (name[prefix.len()..].to_owned(), test.outcome)).collect()
}

/// The report on `output`, heard in two chunks.
fn heard(output: &str, cut: Index) -> Report {
    let (checkout, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (checkout, scratch) = (checkout.path(), scratch.path());
    let setting = Setting { checkout, scratch, others: &[], search_path: &[], only: None };
    let mut probe = Probe::new(&setting).unwrap();
    let (first, second) = output.split_at(output.floor_char_boundary(cut.index(output.len() + 1)));
    assert_eq!(probe.hear(first) + &probe.hear(second), output);
    probe.report()
}

fn tallied(read: impl FnOnce(&mut Tally)) -> Report {
    let mut tally = Tally::new(Path::new("/checkout"));
    read(&mut tally);
    tally.into_report()
}

fn from_go(events: &str) -> Report {
    tallied(|tally| go::read(events.as_bytes(), &Survey::default(), &Diagnosis::default(), tally))
}

proptest! {
    #![proptest_config(Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn cargo_output_is_read_back(results in results("[a-zé]{1,6}(::[a-z_]{1,6})?"), cut: Index) {
        let words = ["\x1b[32mok\x1b(B\x1b[m", "FAILED", "ignored, slow"];
        let lines = written(&results, words, |name, word| format!("test {name} ... {word}\r\n"));
        let (count, failed) = (results.len(), lines.matches("FAILED").count());
        let output = format!(
            "     Running tests/a.rs (deps/a-1f)\nrunning {count} tests\n{lines}\
             test result: ok. 0 passed; {failed} failed; 0 ignored"
        );
        prop_assert_eq!(outcomes(heard(&output, cut), "a tests/a.rs::"), results);
    }

    #[test]
    fn nextest_output_is_read_back(results in results("[a-zé]{1,6}"), cut: Index) {
        let line = |name: &str, word: &str| format!("{word:>12} [   0.1s] ( 1/12) a::b {name}\n");
        let lines = written(&results, ["TRY 2 PASS", "SIGSEGV", "SKIP"], line);
        let output = format!("    Starting 9 tests across 1 binary\n{lines}     Summary [ 1s] \n{lines}");
        prop_assert_eq!(outcomes(heard(&output, cut), "a::b::"), results);
    }

    #[test]
    fn tap_is_read_back(results in results("[a-z][a-z #é-]{0,8}[a-z]"), cut: Index) {
        let lines = written(&results, ["ok 1 - @", "not ok 22 @", "not ok @ # ToDo x"], |name, form| {
            form.replace('@', &name.replace('#', "\\#")) + "\n"
        });
        prop_assert_eq!(outcomes(heard(&format!("1..9\n{lines}"), cut), ""), results);
    }

    #[test]
    fn junit_is_read_back_and_never_wrongly_when_cut(results in results("[a-z<&\"é ]{1,8}"), cut: Index) {
        let cases = written(&results, ["", "<error>a &lt; b</error>", "<skipped/>"], |name, inner| {
            format!("<testcase name=\"{}\">{inner}</testcase>", quick_xml::escape::escape(name))
        });
        let xml = format!("\u{feff}<testsuites><testsuite>{cases}</testsuite></testsuites>");
        let read = |xml| {
            let junit::Parsed { cases, is_whole, is_junit } = junit::parse(xml);
            let cases = cases.into_iter().map(|case| (case.name, case.test.outcome));
            (cases.collect::<Results>(), is_junit && is_whole)
        };
        let (some, is_whole) = read(&xml[..xml.floor_char_boundary(cut.index(xml.len()))]);
        prop_assert!(!is_whole && some.iter().all(|(name, outcome)| results[name] == *outcome));
        prop_assert_eq!(read(&xml), (results, true));
    }

    #[test]
    fn go_events_are_read_back(results in results("Test[a-z\"/é]{1,8}")) {
        let events = written(&results, ["pass", "fail", "skip"], |name, action| {
            format!("{}\n", json!({"Action": action, "Package": "p", "Test": name}))
        });
        prop_assert_eq!(outcomes(from_go(&events), "p::"), results);
    }

    #[test]
    fn hook_events_are_read_back(results in results("[a-z\"\\\\é ]{1,8}")) {
        let events = written(&results, ["passed", "failed", "skipped"], |name, outcome| {
            let file = "/checkout/b/../a.py";
            format!("{}\n", json!({"kind": "test", "file": file, "name": name, "outcome": outcome}))
        });
        let report = tallied(|tally| hook_events::read(events.as_bytes(), tally));
        prop_assert_eq!(outcomes(report, "a.py::"), results);
    }

    #[test]
    fn no_test_is_lost_to_a_name_that_another_has(names in vec("a( #[23])?", 0..12)) {
        let add = |tally: &mut Tally| {
            names.iter().for_each(|name| tally.add(name, crate::Test::new(Outcome::Passed)));
        };
        prop_assert_eq!(tallied(add).tests.len(), names.len());
    }

    #[test]
    fn any_text_is_survived_however_it_is_cut(text in noise(), times in 1..40_usize, cuts: [Index; 2]) {
        let output = text.repeat(times);
        let report = heard(&output, cuts[0]);
        prop_assert!(report.excerpt.len() <= EXCERPT_BYTES);
        prop_assert_eq!(report, heard(&output, cuts[1]));
        junit::parse(&text);
        from_go(&text);
        tallied(|tally| hook_events::read(text.as_bytes(), tally));
        detect(&["package.json", "pyproject.toml", "Makefile"].map(str::to_owned), &|_| text.clone());
    }
}
