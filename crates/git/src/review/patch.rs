//! Reads the hunks of one file's patch. A hunk's header says how many lines belong to it, so a
//! line of the file is never taken for part of the patch.

use muster_protocol::{DiffLine, Hunk, LineKind};

const SHOWN_LINES: usize = 200_000;

/// The hunks, and whether lines were left off.
pub(super) fn parse_hunks(patch: &[u8]) -> (Vec<Hunk>, bool) {
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut old_left, mut new_left, mut shown) = (0u32, 0u32, 0);
    for line in patch.split(|byte| *byte == b'\n') {
        let kind = match line.first() {
            Some(b' ') if old_left > 0 && new_left > 0 => LineKind::Context,
            Some(b'-') if old_left > 0 => LineKind::Removed,
            Some(b'+') if new_left > 0 => LineKind::Added,
            Some(b'\\') => {
                if let Some(last) = hunks.last_mut().and_then(|hunk| hunk.lines.last_mut()) {
                    last.no_newline = true;
                }
                continue;
            }
            _ => {
                if let Some((hunk, old, new)) = parse_header(&String::from_utf8_lossy(line)) {
                    (old_left, new_left) = (old, new);
                    hunks.push(hunk);
                }
                continue;
            }
        };
        if shown == SHOWN_LINES {
            return (hunks, true);
        }
        shown += 1;
        old_left -= u32::from(kind != LineKind::Added);
        new_left -= u32::from(kind != LineKind::Removed);
        if let Some(hunk) = hunks.last_mut() {
            let text = String::from_utf8_lossy(&line[1..]).into_owned();
            hunk.lines.push(DiffLine { kind, text, no_newline: false });
        }
    }
    (hunks, false)
}

/// From `@@ -1,2 +3,4 @@ heading`: an empty hunk, and its number of old and of new lines.
fn parse_header(line: &str) -> Option<(Hunk, u32, u32)> {
    let (ranges, heading) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        start.parse().ok().zip(count.parse().ok())
    };
    let (old, new) = ranges.split_once(" +")?;
    let ((old_start, old_count), (new_start, new_count)) = (range(old)?, range(new)?);
    let hunk = Hunk { old_start, new_start, heading: heading.trim().to_owned(), lines: Vec::new() };
    Some((hunk, old_count, new_count))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn lines_that_look_like_headers_stay_lines(
            lines in prop::collection::vec(("[ +-]", r"(@@ -1 \+1 @@|-- a/x|\+\+ b|\\ No|\r|é){0,2}"), 1..9)
        ) {
            let count = |not: &str| lines.iter().filter(|(sign, _)| sign != not).count();
            let body: String = lines.iter().map(|(sign, text)| format!("{sign}{text}\n")).collect();
            let file = format!("--- a/x\n+++ b/x\n@@ -1,{} +1,{} @@ f\n{body}", count("+"), count("-"));
            let (hunks, _) = parse_hunks(file.repeat(2).as_bytes());
            prop_assert_eq!(hunks.len(), 2);
            for hunk in hunks {
                prop_assert!(hunk.lines.iter().map(|l| &l.text).eq(lines.iter().map(|l| &l.1)));
            }
        }

        #[test]
        fn garbage_never_panics(patch in r"((@@ -[0-9,]{1,3} \+[0-9,]{1,3} @@|[ +\\-]é?)?\n){0,12}") {
            parse_hunks(patch.as_bytes());
        }
    }
}
