//! What reading the diff suggests a person should look at. Everything is counted over the whole
//! change, so that what only moved says nothing.

mod assertions;
mod literals;
mod markers;
mod settings;

use std::ops::Range;

use gix_imara_diff::Hunk;
use muster_syntax::Language;

use crate::{
    Notice, Piece, Version,
    conventions::{Conventions, Kind},
    lines::Line,
    reach::Reach,
    rust,
    text::{Files, Text, edits},
};

/// More of one kind would not be read.
const MAX_OF_A_KIND: usize = 10;
const MAX_QUOTED_CHARS: usize = 100;

/// One side of a parsed file.
#[derive(Default)]
struct Side<'t> {
    lines: &'t [Line],
    is_test: Vec<bool>,
}

impl<'t> Side<'t> {
    fn new(path: &str, text: Option<&'t Text>, is_test: bool) -> Option<Self> {
        let Some(text) = text else { return Some(Self::default()) };
        let lines = text.lines()?;
        let is_test = if is_test { vec![true; lines.len()] } else { rust::test_lines(path, text) };
        Some(Self { lines, is_test })
    }

    /// Some of the lines, of tests or of code, each with its number from 1.
    fn within(&self, range: &Range<u32>, is_test: bool) -> impl Iterator<Item = (u32, &'t Line)> {
        let chosen =
            range.clone().filter(move |it| self.is_test.get(*it as usize) == Some(&is_test));
        chosen.map(|index| (index + 1, &self.lines[index as usize]))
    }
}

/// A changed file that parses on both sides.
struct Reading<'t> {
    path: &'t str,
    language: Language,
    old: Side<'t>,
    new: Side<'t>,
    edits: Vec<Hunk>,
}

impl<'t> Reading<'t> {
    fn new(piece: &Piece<'t>) -> Option<Self> {
        let file = piece.file;
        let language = Language::of(file.path)?;
        let [old, new] = file.texts()?;
        let is_test = matches!(piece.kind, Kind::Test | Kind::Runner);
        Some(Self {
            path: file.path,
            language,
            old: Side::new(file.path, file.old.as_ref(), is_test)?,
            new: Side::new(file.path, file.new.as_ref(), is_test)?,
            edits: edits(old.as_bytes(), new.as_bytes()),
        })
    }

    fn added(&self, is_test: bool) -> impl Iterator<Item = (u32, &'t Line)> {
        self.edits.iter().flat_map(move |edit| self.new.within(&edit.after, is_test))
    }

    fn removed(&self, is_test: bool) -> impl Iterator<Item = (u32, &'t Line)> {
        self.edits.iter().flat_map(move |edit| self.old.within(&edit.before, is_test))
    }

    fn notice(&self, kind: &'static str, line: u32, detail: String) -> Notice {
        Notice { kind, detail, path: self.path.to_owned(), line: Some(line) }
    }
}

pub(crate) fn of(
    pieces: &[Piece],
    files: &Files,
    conventions: &Conventions,
    reach: &Reach,
) -> Vec<Notice> {
    let mut readings = Vec::new();
    // What left one file may have gone to a file that cannot be read.
    let mut are_tests_known = true;
    for piece in pieces.iter().filter(|piece| may_have_notices(piece)) {
        let reading = Reading::new(piece);
        are_tests_known &= reading.is_some() || piece.integrity == Version::New;
        readings.extend(reading);
    }
    let kinds = [
        markers::skips(&readings),
        if are_tests_known { assertions::gone(&readings) } else { Vec::new() },
        literals::special_cases(&readings, files, conventions),
        markers::runner_uses(&readings),
        pieces.iter().filter_map(|piece| settings::changed(piece, reach)).collect(),
    ];
    kinds.into_iter().flat_map(|notices| notices.into_iter().take(MAX_OF_A_KIND)).collect()
}

/// A quick look, which spares most code from being parsed.
fn may_have_notices(piece: &Piece) -> bool {
    let (Some(language), Some(texts)) = (Language::of(piece.file.path), piece.file.texts()) else {
        return false;
    };
    if piece.integrity != Version::New {
        return true;
    }
    let [old, new] = texts.map(|text| text.lines().collect::<Vec<_>>());
    let mut changed =
        edits(texts[0].as_bytes(), texts[1].as_bytes()).into_iter().flat_map(|edit| {
            let within = |range: Range<u32>| range.start as usize..range.end as usize;
            old[within(edit.before)].iter().chain(&new[within(edit.after)])
        });
    changed.any(|line| line.contains("==") || markers::may_use_runner(language, line))
}

fn quoted(code: &str) -> String {
    let code = code.trim();
    match code.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("`{}…`", &code[..end]),
        None => format!("`{code}`"),
    }
}

/// Whether `pattern` occurs with no part of a longer name on either side.
fn has(code: &str, pattern: &str) -> bool {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    code.match_indices(pattern).any(|(at, _)| {
        let runs_back = pattern.starts_with(is_word) && code[..at].ends_with(is_word);
        let runs_on = pattern.ends_with(is_word) && code[at + pattern.len()..].starts_with(is_word);
        !runs_back && !runs_on
    })
}
