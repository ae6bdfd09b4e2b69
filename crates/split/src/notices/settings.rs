//! Changes to the runner's settings and to the scripts of the check.

use std::ops::Range;

use super::quoted;
use crate::{
    Notice, Piece,
    conventions::Kind,
    path::name,
    reach::Reach,
    settings::{Format, Role},
    text::{edits, words},
};

/// Most of a `conftest.py` is fixtures, which are tests like any other.
const CONFTEST_SETTINGS: [&str; 4] = ["def pytest_", "collect_ignore", "pytest_plugins", "autouse"];

pub(super) fn changed(piece: &Piece, reach: &Reach) -> Option<Notice> {
    let file = piece.file;
    let notice =
        |detail, line| Notice { kind: "runner_settings", detail, path: file.path.to_owned(), line };
    if let Some(shared) = &piece.shared {
        let tests = shared.changes.iter().filter(|change| change.role == Role::Test);
        let mut keys = tests.map(|change| {
            let key = if shared.format == Format::Make { &change.key[1..] } else { &change.key };
            (key.join("."), change.line)
        });
        let (key, line) =
            keys.find(|(key, _)| shared.format == Format::Make || is_used(key, reach))?;
        return Some(notice(
            format!("The setting {}, which the check uses, changed.", quoted(&key)),
            line,
        ));
    }
    let pytest = file.texts().map(|texts| texts.map(pytest_section));
    let is_used = is_used(name(file.path), reach) || pytest.is_some_and(|[old, new]| old != new);
    if piece.kind != Kind::Runner || !is_used || file.changed.old == file.changed.new {
        return None;
    }
    let Some(new) = &file.changed.new else {
        return Some(notice(
            "This file, which set how the tests run, was removed.".to_owned(),
            None,
        ));
    };
    let old = file.changed.old.as_deref().unwrap_or_default();
    let texts = [old, new].map(String::from_utf8_lossy);
    let [old_lines, new_lines] =
        texts.each_ref().map(|it| Vec::from_iter(it.lines().map(str::trim)));
    let matters = |line: &&str| match name(file.path) {
        "conftest.py" => CONFTEST_SETTINGS.iter().any(|setting| line.contains(setting)),
        _ => !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"),
    };
    let first = |lines: &[&str], range: &Range<u32>| {
        range.clone().find(|index| lines.get(*index as usize).is_some_and(matters))
    };
    let index = edits(old, new).iter().find_map(|edit| {
        first(&new_lines, &edit.after).or(first(&old_lines, &edit.before).map(|_| edit.after.start))
    })?;
    let what = if file.is_edited() { "changed" } else { "is new" };
    let line = Some((index + 1).min(new_lines.len() as u32)).filter(|line| *line > 0);
    Some(notice(format!("This file, which sets how the tests run, {what}."), line))
}

/// pytest reads it from `tox.ini` too.
fn pytest_section(text: &str) -> Option<&str> {
    text.split_once("[pytest]")?.1.split("\n[").next()
}

/// Settings of a tool beside the runner matter only when the check starts that tool.
fn is_used(setting: &str, reach: &Reach) -> bool {
    let first = words(setting).find(|word| *word != "tool");
    let signs: &[_] = match first.unwrap_or_default() {
        "tox" | "testenv" => &["tox"],
        "noxfile" => &["nox"],
        "hatch" => &["hatch"],
        "bench" => &["bench", "benches"],
        "coverage" | "coveragerc" => &["cov", "coverage"],
        "playwright" => &["playwright"],
        _ => return true,
    };
    signs.iter().any(|sign| reach.words.contains(*sign))
}
