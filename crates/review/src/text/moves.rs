//! Finds blocks that were removed in one place and added in another, within a file or across files.

use std::hash::{DefaultHasher, Hasher};

use super::summary::Summary;

const LEAST_LINES: usize = 3;
const LEAST_LETTERS: usize = 20;
/// A line with fewer letters, such as a closing bracket, is in a block but never starts one.
const STARTING_LETTERS: usize = 4;
/// Bounds the work on a line that was removed in very many places.
const TRIED_STARTS: usize = 16;

/// A hash of a line without its indentation, and in the lowest byte how many letters it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LinePrint(u64);

impl LinePrint {
    pub fn of(line: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(line.trim_ascii());
        let letters = line.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        Self(hasher.finish() << 8 | letters.take(LEAST_LETTERS).count() as u64)
    }

    fn letters(self) -> usize {
        (self.0 & 0xFF) as usize
    }
}

/// Each end is the index of a file and a line in it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub from: (usize, u32),
    pub to: (usize, u32),
    pub lines: u32,
}

/// The lines that one edit removed, or added.
struct Run<'a> {
    file: usize,
    first_line: u32,
    prints: &'a [LinePrint],
}

pub(crate) fn moved_blocks(files: &[&Summary]) -> Vec<Block> {
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for (file, summary) in files.iter().enumerate() {
        let (mut old, mut new) = (&summary.removed[..], &summary.added[..]);
        for edit in &summary.edits {
            let prints = old.split_off(..edit.removed as usize).unwrap_or_default();
            removed.push(Run { file, first_line: edit.old, prints });
            let prints = new.split_off(..edit.added as usize).unwrap_or_default();
            added.push(Run { file, first_line: edit.new, prints });
        }
    }
    let mut starts: Vec<_> = possible_starts(&removed).collect();
    starts.sort_unstable();

    let (mut blocks, mut free_from) = (Vec::new(), (0, 0));
    for (print, run, at) in possible_starts(&added) {
        if (run, at) < free_from {
            continue;
        }
        let here = &added[run].prints[at..];
        let twins = starts[starts.partition_point(|start| start.0 < print)..].iter();
        let twins = twins.take_while(|start| start.0 == print).take(TRIED_STARTS);
        // Within one edit the lines have only been indented.
        let lengths = twins.filter(|(_, source, _)| *source != run).map(|&(_, source, from)| {
            let there = &removed[source].prints[from..];
            (here.iter().zip(there).take_while(|(one, other)| one == other).count(), source, from)
        });
        if let Some((length, source, from)) = lengths.max()
            && is_telling(&here[..length])
        {
            let end = |run: &Run, at| (run.file, run.first_line + at as u32);
            let (from, to) = (end(&removed[source], from), end(&added[run], at));
            blocks.push(Block { from, to, lines: length as u32 });
            free_from = (run, at + length);
        }
    }
    blocks
}

/// A line's print, its run, and its index there.
fn possible_starts(runs: &[Run]) -> impl Iterator<Item = (LinePrint, usize, usize)> {
    let starts = runs.iter().enumerate().flat_map(|(index, run)| {
        let windows = run.prints.windows(LEAST_LINES).enumerate();
        windows.map(move |(at, window)| (window[0], index, at))
    });
    starts.filter(|(print, ..)| print.letters() >= STARTING_LETTERS)
}

fn is_telling(block: &[LinePrint]) -> bool {
    let letters = block.iter().map(|print| print.letters());
    block.len() >= LEAST_LINES && letters.sum::<usize>() >= LEAST_LETTERS
}

#[cfg(test)]
mod tests {
    use super::{super::content::Content, *};

    const BLOCK: &str = "fn total(items: &[Item]) -> u64 {\n    items.iter().map(price).sum()\n}\n";

    fn moves(files: &[(&str, &str)]) -> Vec<Block> {
        let content = |text: &str| Content::of_bytes(text.into());
        let summary = |(old, new): &(&str, &str)| {
            Summary::of([Some(&content(old)), Some(&content(new))], false)
        };
        moved_blocks(&files.iter().map(summary).collect::<Vec<_>>().iter().collect::<Vec<_>>())
    }

    #[test]
    fn a_block_is_found_in_another_file_however_it_is_indented() {
        let indented = BLOCK.replace('\n', "\n  ");
        let found =
            moves(&[(&format!("a\n{BLOCK}"), "a\n"), ("", &format!("x\ny\n{indented}z\n"))]);
        assert_eq!(found, [Block { from: (0, 2), to: (1, 3), lines: 3 }]);
    }

    #[test]
    fn indenting_and_small_scraps_are_not_moves() {
        assert_eq!(moves(&[(BLOCK, &format!(" {}", BLOCK.replace('\n', " \n")))]), []);
        assert_eq!(moves(&[("else {\nreturn;\n}\n", ""), ("", "else {\nreturn;\n}\n")]), []);
    }
}
