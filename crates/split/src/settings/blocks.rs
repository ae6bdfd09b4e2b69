//! Formats whose keys are stretches of text: INI sections, make rules and Vite's `test` block.

use std::ops::Range;

use muster_syntax::{Language, Source};

use super::{Entry, Key};
use crate::text::{File, splice, words};

pub(super) const VITE_TESTS: &str = "test";

pub(super) struct Block {
    pub key: Key,
    /// Whole lines.
    pub range: Range<usize>,
}

pub(super) fn entries(text: &str, blocks: Vec<Block>) -> Vec<Entry> {
    let entry = |block: Block| {
        let lines = text[block.range.clone()].lines().map(str::trim_end);
        let lines = lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'));
        let value = lines.flat_map(|line| [line, "\n"]).collect();
        Entry { key: block.key, value, offset: block.range.start }
    };
    blocks.into_iter().map(entry).filter(|entry| !entry.value.is_empty()).collect()
}

pub(super) fn copy(key: &Key, from: &str, into: &str, read: fn(&str) -> Vec<Block>) -> String {
    let (theirs, ours) = (read(from), read(into));
    let ended = |text: &str| format!("{}\n", text.strip_suffix('\n').unwrap_or(text));
    let mut sources = (theirs.iter().filter(|block| block.key == *key))
        .map(|block| ended(&from[block.range.clone()]));
    // One by one, since each may be in its own branch of a condition.
    let targets = ours.iter().filter(|block| block.key == *key);
    let mut splices: Vec<_> =
        targets.map(|it| (it.range.clone(), sources.next().unwrap_or_default())).collect();
    // The end is outside any condition, and leaves the default target what it was.
    let rest: String = sources.collect();
    if !rest.is_empty() {
        let gap = if into.is_empty() || into.ends_with('\n') { "" } else { "\n" };
        splices.push((into.len()..into.len(), format!("{gap}{rest}")));
    }
    splice(into, splices)
}

pub(super) fn sections(text: &str) -> Vec<Block> {
    let mut blocks = vec![Block { key: vec![String::new()], range: 0..0 }];
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            blocks.push(Block { key: vec![name.to_owned()], range: offset..offset });
        }
        offset += line.len();
        blocks.last_mut().into_iter().for_each(|block| block.range.end = offset);
    }
    blocks
}

fn vite_tests(text: &str) -> Option<Range<usize>> {
    if text.is_empty() {
        return Some(0..0);
    }
    let range = Source::parse(Language::TypeScript, text)?.exported_property(VITE_TESTS)?;
    // With the line break before it, unless that ends a comment.
    let before = text[..range.start].trim_end();
    let follows_comment = before.rsplit('\n').next().is_some_and(|line| line.contains("//"));
    Some(if follows_comment { range } else { before.len()..range.end })
}

pub(super) fn vite_entries(text: &str) -> Option<Vec<Entry>> {
    let tests = vite_tests(text)?;
    let block = text[tests.clone()].trim_start();
    let rest = [text[..tests.start].trim_end().trim_end_matches(','), ",", &text[tests.end..]];
    let rest = rest.concat().split_whitespace().collect::<String>();
    let entries = [
        (VITE_TESTS, block.trim_end_matches(',').to_owned(), tests.end - block.len()),
        ("", rest.replace(",,", ",").replace("{,", "{").replace(",}", "}"), 0),
    ];
    let entries = entries.into_iter().filter(|(_, value, _)| !value.is_empty());
    Some(
        entries
            .map(|(key, value, offset)| Entry { key: vec![key.to_owned()], value, offset })
            .collect(),
    )
}

pub(super) fn copy_vite_tests(from: &str, into: &str) -> Option<String> {
    let block = from[vite_tests(from)?].trim_end_matches(',');
    let block = if block.is_empty() { String::new() } else { format!("{block},") };
    Some(splice(into, vec![(vite_tests(into)?, block)]))
}

/// Neither side's `test` block uses a name that only its own side declares.
pub(super) fn is_vite_separable(file: &File) -> bool {
    let Some([old, new]) = file.texts().filter(|_| file.is_edited()) else { return false };
    [(old, new), (new, old)].into_iter().all(|(own, other)| {
        let Some(block) = vite_tests(own) else { return false };
        let declarations = own[..block.start].lines().filter_map(|line| {
            let named = ["import ", "const ", "let ", "function "].map(|it| line.strip_prefix(it));
            named.into_iter().flatten().next()?.split(['=', '(', '"', '\'']).next()
        });
        let mut lacking = declarations.flat_map(words).filter(|it| !words(other).any(|w| w == *it));
        !lacking.any(|name| words(&own[block.clone()]).any(|word| word == name))
    })
}
