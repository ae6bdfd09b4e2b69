//! The code's edits, one at a time. They are the difference between the proof tree and the new
//! tree, so they hold no tests and no dependencies.

use std::{cell::LazyCell, ops::Range};

use gix_imara_diff::{Hunk, sources::byte_lines};

use crate::{
    Changed, Piece, Version,
    conventions::Kind,
    rust,
    text::{Text, edits, is_among},
};

/// Edits with no more unchanged lines than this between them are one hunk.
const NEAR: u32 = 3;
const MAX_QUICK_LOOKS: usize = 50;
/// They steer version control and CI, which no check runs.
const HOUSEKEEPING: &str =
    ".github .gitignore .gitlab-ci.yml .editorconfig .pre-commit-config.yaml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeHunk {
    pub path: String,
    /// In the new file, from 1. For a removal, the line that follows it.
    pub line: u32,
    /// 0 for a removal.
    pub lines: u32,
    undo: Undo,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Undo {
    /// The base's file, or its absence.
    Whole,
    Replace {
        bytes: Range<usize>,
        with: Vec<u8>,
    },
}

/// The new file with only this hunk undone; `None` when that leaves no file.
pub fn undone(hunk: &CodeHunk, file: &Changed) -> Option<Vec<u8>> {
    match &hunk.undo {
        Undo::Whole => file.old.clone(),
        Undo::Replace { bytes, with } => {
            let new = file.new.as_deref().unwrap_or_default();
            Some([new.get(..bytes.start)?, with, new.get(bytes.end..)?].concat())
        }
    }
}

pub(crate) fn of(piece: &Piece) -> Vec<CodeHunk> {
    let file = piece.file;
    if file.path.split('/').any(|name| is_among(name, HOUSEKEEPING)) {
        return Vec::new();
    }
    let before = match (&piece.proof, piece.kind) {
        (Version::Old, Kind::Code) => file.changed.old.as_deref(),
        (Version::Mixed(bytes), Kind::Code) => Some(&bytes[..]),
        _ => return Vec::new(),
    };
    let after = file.changed.new.as_deref();
    // A link, a submodule, a very large file or a change of mode: there are no bytes to undo.
    if before.unwrap_or_default() == after.unwrap_or_default() {
        return Vec::new();
    }
    let hunk = |line, lines, undo| CodeHunk { path: file.path.to_owned(), line, lines, undo };
    let is_binary = |bytes: &[u8]| bytes.contains(&0);
    let (before, after) = match (before, after) {
        (Some(old), Some(new)) if file.is_edited() && !is_binary(old) && !is_binary(new) => {
            (old, new)
        }
        _ => {
            let lines = after.filter(|it| !is_binary(it)).map_or(0, |it| byte_lines(it).count());
            return vec![hunk(1, lines as u32, Undo::Whole)];
        }
    };

    let (old_starts, new_starts) = (line_starts(before), line_starts(after));
    let edits = edits(before, after);
    let mixed = (piece.proof != Version::Old).then(|| Text::new(file.path, before)).flatten();
    let meanings = LazyCell::new(|| {
        let old = meaning(file.path, mixed.as_ref().or(file.old.as_ref()))?;
        Some((old, meaning(file.path, file.new.as_ref())?))
    });
    let matters = |edit: &Hunk| {
        // With many edits, one parse costs less than as many quick looks.
        let needs_parsing = mixed.is_some()
            || edits.len() > MAX_QUICK_LOOKS
            || may_be_prose(before, &old_starts, &edit.before)
            || may_be_prose(after, &new_starts, &edit.after);
        match needs_parsing.then(|| meanings.as_ref()).flatten() {
            Some((old, new)) => !within(old, &edit.before).eq(within(new, &edit.after)),
            None => true,
        }
    };

    // An edit of a comment is undone with the code around it, since it may open or close the comment.
    let mut groups: Vec<Vec<&Hunk>> = Vec::new();
    for edit in &edits {
        let is_near = |last: &&Hunk| edit.after.start - last.after.end <= NEAR;
        match groups.last_mut().filter(|group| group.last().is_some_and(is_near)) {
            Some(group) => group.push(edit),
            None => groups.push(vec![edit]),
        }
    }
    let joined = groups.iter().filter_map(|group| {
        let shown = group.iter().find(|it| matters(it))?.after.start
            ..group.iter().rfind(|it| matters(it))?.after.end;
        let (first, last) = (group.first()?, group.last()?);
        let old = old_starts[first.before.start as usize]..old_starts[last.before.end as usize];
        let bytes = new_starts[first.after.start as usize]..new_starts[last.after.end as usize];
        let undo = Undo::Replace { bytes, with: before[old].to_vec() };
        Some(hunk(shown.start + 1, shown.len() as u32, undo))
    });
    joined.collect()
}

/// A quick look, which spares most files from being parsed: the lines are blank, have the mark of
/// a comment, or may be inside one.
fn may_be_prose(bytes: &[u8], starts: &[usize], lines: &Range<u32>) -> bool {
    let (start, end) = (starts[lines.start as usize], starts[lines.end as usize]);
    let (Ok(above), Ok(text)) =
        (str::from_utf8(&bytes[..start]), str::from_utf8(&bytes[start..end]))
    else {
        return false;
    };
    (!text.is_empty() && text.trim().is_empty())
        || ["#", "//", "/*", "*/", "\"\"\"", "'''"].iter().any(|mark| text.contains(mark))
        || above.rfind("/*") > above.rfind("*/")
        || ["\"\"\"", "'''"].iter().any(|quotes| above.matches(quotes).count() % 2 == 1)
}

/// What each line means to the program, apart from its tests.
fn meaning<'t>(path: &str, text: Option<&'t Text>) -> Option<Vec<Option<&'t str>>> {
    let lines = text?.lines()?;
    let in_tests = rust::test_lines(path, text?);
    let code = lines.iter().zip(in_tests);
    Some(code.map(|(line, is_test)| line.significant().filter(|_| !is_test)).collect())
}

fn within<'t>(meaning: &[Option<&'t str>], lines: &Range<u32>) -> impl Iterator<Item = &'t str> {
    meaning.iter().skip(lines.start as usize).take(lines.len()).flatten().copied()
}

/// With the end of the last line.
fn line_starts(bytes: &[u8]) -> Vec<usize> {
    let ends = byte_lines(bytes).scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}
