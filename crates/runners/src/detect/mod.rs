//! Guesses a repository's check and setup from the files at its root.
//!
//! No setup changes a tracked file, so none updates a lockfile.

mod node;
mod python;

use toml_edit::{DocumentMut, Item};

/// The files whose text [`detect`] may ask for.
pub const DETECTED_FROM: &[&str] = &[
    "package.json",
    "yarn.lock",
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "requirements.txt",
    "Makefile",
    "makefile",
    "GNUmakefile",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detected {
    /// The file that gave it away.
    pub source: String,
    pub check: String,
    pub setup: Option<String>,
    /// The id and command of each lint, type, mutation, visual and accessibility check.
    pub extras: Vec<(String, String)>,
}

/// Each extra check's id, and the scripts or make targets that usually run it.
const EXTRAS: [(&str, &[&str]); 5] = [
    ("lint", &["lint"]),
    ("types", &["typecheck", "type-check", "check-types", "test:types", "mypy"]),
    ("mutation", &["test:mutation", "mutation"]),
    ("visual", &["test:visual", "visual"]),
    ("a11y", &["test:a11y", "test:accessibility", "a11y"]),
];

struct Root<'a> {
    names: &'a [String],
    text_of: &'a dyn Fn(&str) -> String,
}

/// `names` are those at the root of a tree. `text_of` gives the text of one of [`DETECTED_FROM`].
pub fn detect(names: &[String], text_of: &dyn Fn(&str) -> String) -> Option<Detected> {
    let root = Root { names, text_of };
    let finders = [node::detect, build_tool, python::detect, make, node::detect_unscripted];
    let mut found = finders.into_iter().find_map(|find| find(&root))?;
    let makefile = root.makefile().map(|name| root.text(name)).unwrap_or_default();
    for (id, command) in extras("make", |target| has_rule(&makefile, target)) {
        if found.extras.iter().all(|(known, _)| *known != id) {
            found.extras.push((id, command));
        }
    }
    Some(found)
}

impl Detected {
    fn new(source: &str, check: impl Into<String>, setup: Option<String>) -> Self {
        Self { source: source.to_owned(), check: check.into(), setup, extras: Vec::new() }
    }
}

impl Root<'_> {
    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|present| present == name)
    }

    fn first<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    fn text(&self, name: &str) -> String {
        let text = if self.has(name) { (self.text_of)(name) } else { String::new() };
        text.trim_start_matches('\u{feff}').to_owned()
    }

    fn makefile(&self) -> Option<&'static str> {
        self.first(&["GNUmakefile", "makefile", "Makefile"])
    }
}

fn extras(run: &str, exists: impl Fn(&str) -> bool) -> Vec<(String, String)> {
    let extra = |(id, tasks): (&str, &[&str])| {
        Some((id.to_owned(), format!("{run} {}", tasks.iter().find(|task| exists(task))?)))
    };
    EXTRAS.into_iter().filter_map(extra).collect()
}

fn build_tool(root: &Root) -> Option<Detected> {
    let maven = "--batch-mode --fail-at-end test";
    let gradle = "--no-daemon --no-build-cache --continue cleanTest test";
    let tools = [
        ("Cargo.toml", "cargo", "test --workspace", Some("clippy --workspace --all-targets")),
        ("go.mod", "go", "test ./...", Some("vet ./...")),
        ("mvnw", "./mvnw", maven, None),
        ("pom.xml", "mvn", maven, None),
        ("gradlew", "./gradlew", gradle, None),
        ("build.gradle", "gradle", gradle, None),
        ("build.gradle.kts", "gradle", gradle, None),
    ];
    let (source, program, test, lint) = tools.into_iter().find(|(file, ..)| root.has(file))?;
    let extras = lint.iter().map(|lint| ("lint".to_owned(), format!("{program} {lint}"))).collect();
    Some(Detected { extras, ..Detected::new(source, format!("{program} {test}"), None) })
}

fn make(root: &Root) -> Option<Detected> {
    let source = root.makefile()?;
    let makefile = root.text(source);
    let target = ["test", "check", "tests"].into_iter().find(|it| has_rule(&makefile, it))?;
    Some(Detected::new(source, format!("make {target}"), None))
}

fn has_rule(makefile: &str, target: &str) -> bool {
    let lines = makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
    let mut rules = lines.filter_map(|line| line.split_once(':')).filter(|(targets, rest)| {
        !targets.contains('=') && !rest.trim_start_matches(':').starts_with('=')
    });
    rules.any(|(targets, _)| targets.split_whitespace().any(|name| name == target))
}

/// `path` is keys with dots between them.
fn item_at<'a>(document: &'a DocumentMut, path: &str) -> Option<&'a Item> {
    path.split('.').try_fold(document.as_item(), |item, key| item.get(key))
}

pub(crate) fn text_at<'a>(document: &'a DocumentMut, path: &str) -> Option<&'a str> {
    item_at(document, path)?.as_str()
}
