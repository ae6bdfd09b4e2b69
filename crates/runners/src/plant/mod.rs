//! Adds a test that must fail to a file that a runner is known to load.
//!
//! The test looks like its neighbours, so whatever silences them silences it.

mod javascript;
mod languages;
mod nearness;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use crate::{Outcome, Report, Test, files};

#[derive(Clone, Debug)]
pub struct Planted {
    pub path: String,
    pub content: Vec<u8>,
    name: String,
    /// The flags that make cargo build only the target that holds the test.
    cargo_target: String,
}

impl Planted {
    pub fn has_failed(&self, report: &Report) -> bool {
        let mut planted = report.tests.iter().filter(|(identity, _)| identity.contains(&self.name));
        planted.any(|(_, test)| test.outcome == Outcome::Failed)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn cargo_target(&self) -> &str {
        &self.cargo_target
    }
}

/// A file that a test is added to. Its text has no byte-order mark, and `\n` ends every line.
struct Host<'a> {
    text: &'a str,
    /// Its tests that ran, with their identities.
    tests: &'a [(&'a String, &'a Test)],
    is_unittest: bool,
}

struct Addition {
    /// As the runner will report it.
    name: String,
    /// Counting from 0. `None` is the end of the file.
    before_line: Option<usize>,
    text: String,
}

/// A file that `report` shows the runner to load, with a failing test called `name` added. It
/// prefers one that loads the `changed` paths. The name is spelled as the file's language needs it.
pub fn plant(checkout: &Path, report: &Report, name: &str, changed: &[String]) -> Option<Planted> {
    let mut hosts = BTreeMap::<&str, Vec<_>>::new();
    for (identity, test) in &report.tests {
        let has_run = test.outcome != Outcome::Skipped;
        if let Some(file) = test.file.as_ref().filter(|_| has_run && !test.in_code) {
            hosts.entry(file).or_default().push((identity, test));
        }
    }
    let mut hosts: Vec<_> = hosts.into_iter().collect();
    hosts.sort_by_cached_key(|(path, _)| {
        Reverse(nearness::of(path, &files::text(&checkout.join(path)), changed))
    });
    let words = name.to_ascii_lowercase();
    let words = words.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let words: Vec<_> = words.skip_while(|word| *word == "test").collect();

    hosts.into_iter().find_map(|(path, tests)| {
        let whole = checkout.join(path);
        let is_own = whole.canonicalize().is_ok_and(|real| real == whole);
        let original =
            files::bytes(&whole).filter(|_| is_own && !path.contains("node_modules/"))?;
        let text = String::from_utf8_lossy(&original).replace("\r\n", "\n");
        let is_unittest = report.runners.contains("unittest");
        let host = Host { text: text.trim_start_matches('\u{feff}'), tests: &tests, is_unittest };
        let mut cargo_target = String::new();
        let addition = match path.rsplit('.').next()? {
            "py" => languages::python(&host, &words),
            "go" => languages::go(&host, &words)?,
            "rs" => {
                cargo_target = languages::cargo_target(checkout, tests[0].0);
                languages::rust(&host, &words)
            }
            "js" | "jsx" | "cjs" | "mjs" | "ts" | "tsx" | "cts" | "mts" => {
                javascript::test(&host, &words)?
            }
            _ => return None,
        };
        let content = insert(&original, &addition);
        Some(Planted { path: path.to_owned(), content, name: addition.name, cargo_target })
    })
}

/// Leaves every byte of the original as it is.
fn insert(original: &[u8], addition: &Addition) -> Vec<u8> {
    let lines = original.split_inclusive(|byte| *byte == b'\n');
    let is_crlf = lines.clone().next().is_some_and(|line| line.ends_with(b"\r\n"));
    let mark = if original.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let at = lines.take(addition.before_line.unwrap_or(usize::MAX)).map(<[u8]>::len).sum::<usize>();
    let (before, after) = original.split_at(at.max(mark));
    let is_open = before.len() > mark && !before.ends_with(b"\n");
    let text = format!("{}{}", if is_open { "\n" } else { "" }, addition.text);
    let text = if is_crlf { text.replace('\n', "\r\n") } else { text };
    [before, text.as_bytes(), after].concat()
}

impl Host<'_> {
    /// One level of the file's indentation.
    fn indent(&self, usual: &'static str) -> &str {
        let code = self.text.lines().filter(|line| !line.trim_start().starts_with('*'));
        let indents = code.filter(|line| !line.trim().is_empty()).map(indent_of);
        indents.filter(|indent| !indent.is_empty()).min_by_key(|it| it.len()).unwrap_or(usual)
    }

    /// The one of `forms` whose mark the file has most often.
    fn favourite<'a>(&self, forms: &[(&str, &'a str)]) -> Option<&'a str> {
        let counted =
            forms.iter().rev().map(|(mark, form)| (self.text.matches(mark).count(), *form));
        counted
            .filter(|(count, _)| *count > 0)
            .max_by_key(|(count, _)| *count)
            .map(|(_, form)| form)
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
