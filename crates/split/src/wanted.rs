//! The unchanged files that splitting needs to read.

use std::collections::{BTreeSet, HashSet};

use muster_syntax::Language;

use crate::{
    Changed,
    conventions::{is_about_tests, is_named_as_test, is_runner_settings},
    path::{self, name, stem},
    reach, rust,
    settings::Format,
};

/// Of scripts, and of tests, since a large repository has thousands.
const MAX_GUESSES: usize = 40;

/// Unchanged files whose content `split` needs, such as the Makefile that a check runs, or the
/// parent of a `#[cfg(test)] mod x;`.
pub fn wanted(changed: &[Changed], commands: &[String], paths: &[String]) -> Vec<String> {
    let named: HashSet<_> = (commands.iter())
        .flat_map(|command| reach::statements(command).into_iter().flatten())
        .map(|word| path::join("", word))
        .collect();
    let changed: HashSet<_> = changed.iter().map(|file| file.path.as_str()).collect();
    let mut folders: HashSet<_> = changed.iter().flat_map(|it| path::folders(it)).collect();
    folders.extend(named.iter().map(String::as_str));
    let modules: HashSet<_> = changed.iter().flat_map(|it| rust::possible_parents(it)).collect();
    let sources = changed.iter().filter(|path| Language::of(path).is_some());
    let stems: HashSet<_> = sources.map(|path| stem(path)).collect();

    let unchanged = || paths.iter().filter(|path| !changed.contains(path.as_str()));
    let is_settings = |path: &str| Format::of(path).is_some() || is_runner_settings(path);
    let mut wanted: BTreeSet<_> = unchanged()
        .filter(|path| {
            named.contains(*path)
                || modules.contains(*path)
                || (folders.contains(path::folder(path)) && is_settings(path))
        })
        .collect();

    let is_script = |path: &&String| reach::is_shell(path) && is_about_tests(name(path));
    wanted.extend(unchanged().filter(is_script).take(MAX_GUESSES));

    // The tests whose literals the changed code might copy: those named after it come first.
    let is_test = |path: &&String| {
        let is_in_tests = path::folders(path).any(|it| matches!(name(it), "test" | "tests"));
        Language::of(path).is_some() && (is_named_as_test(path) || is_in_tests)
    };
    let mut tests: Vec<_> = unchanged().filter(is_test).collect();
    tests.sort_by_cached_key(|path| {
        let subject = stem(path).trim_start_matches("test_").trim_end_matches("_test");
        !stems.contains(subject)
    });
    wanted.extend(tests.into_iter().take(if stems.is_empty() { 0 } else { MAX_GUESSES }));
    wanted.into_iter().cloned().collect()
}
