//! Keeps the parts of a log that say what failed, and its end.

use std::collections::VecDeque;

use crate::text::clip;

pub(crate) const EXCERPT_BYTES: usize = 6 << 10;
const SUMMARY_BYTES: usize = 1 << 10;
const LINE_BYTES: usize = 240;
const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 20;
const GAP: &str = "[…]\n";

/// A line and its number.
type Line = (u64, String);

#[derive(Default)]
pub(crate) struct Excerpt {
    /// Around the marks of known runners and compilers.
    failures: Parts,
    /// Around lines that only sound bad, for when there are no such marks.
    alarms: Parts,
    end: VecDeque<Line>,
    end_bytes: usize,
    count: u64,
}

#[derive(Default)]
struct Parts {
    lines: Vec<Line>,
    bytes: usize,
    wanted: usize,
}

impl Excerpt {
    pub fn hear(&mut self, line: &str) {
        let text = line.trim();
        let is_library_frame = text.starts_with("at ")
            && (text.contains("node_modules/")
                || text.contains("node:")
                || text.contains("/rustc/"));
        if text.is_empty() || is_library_frame {
            return;
        }
        let line = clip(line.trim_end(), LINE_BYTES);
        self.count += 1;
        self.end_bytes += cost(line);
        self.end.push_back((self.count, line.to_owned()));
        while self.end_bytes > EXCERPT_BYTES - GAP.len() {
            self.end_bytes -= self.end.pop_front().map_or(0, |(_, line)| cost(&line));
        }
        let text = line.trim_start();
        self.failures.hear(&self.end, || is_failure(text));
        if self.failures.lines.is_empty() {
            self.alarms.hear(&self.end, || is_alarm(text));
        }
    }

    /// Some of the log was not heard.
    pub fn skip(&mut self) {
        self.count += 1;
        (self.failures.wanted, self.alarms.wanted) = (0, 0);
    }

    pub fn finish(self, may_have_failed: bool) -> String {
        let parts = if self.failures.lines.is_empty() { self.alarms } else { self.failures };
        let is_all_kept = self.end.len() as u64 == self.count;
        let mut lines = if may_have_failed && !is_all_kept { parts.lines } else { Vec::new() };
        let mut room = if lines.is_empty() { EXCERPT_BYTES } else { SUMMARY_BYTES };
        let last = lines.last().map_or(0, |(number, _)| *number);
        let end = self.end.into_iter().rev().take_while(|(number, line)| {
            room = room.saturating_sub(cost(line));
            *number > last && room > 0
        });
        lines.extend(end.collect::<Vec<_>>().into_iter().rev());
        let (mut text, mut previous) = (String::new(), 0);
        for (number, line) in lines {
            text.extend([if number == previous + 1 { "" } else { GAP }, &line, "\n"]);
            previous = number;
        }
        clip(&text, EXCERPT_BYTES).to_owned()
    }
}

impl Parts {
    /// The newest line is the last of `recent`.
    fn hear(&mut self, recent: &VecDeque<Line>, starts_part: impl FnOnce() -> bool) {
        const ROOM: usize = EXCERPT_BYTES - SUMMARY_BYTES - 2 * LINE_BYTES;
        if self.bytes > ROOM {
            return;
        }
        let count = if starts_part() {
            (self.wanted, self.bytes) = (LINES_AFTER, self.bytes + GAP.len());
            LINES_BEFORE + 1
        } else if self.wanted > 0 {
            self.wanted -= 1;
            1
        } else {
            return;
        };
        for line in recent.range(recent.len().saturating_sub(count)..) {
            if self.bytes <= ROOM && self.lines.last().is_none_or(|last| last.0 < line.0) {
                self.bytes += cost(&line.1);
                self.lines.push(line.clone());
            }
        }
    }
}

fn cost(line: &str) -> usize {
    line.len() + 1
}

fn is_failure(text: &str) -> bool {
    let starts = |marks: &[&str]| marks.iter().any(|mark| text.starts_with(mark));
    match text.as_bytes()[0] {
        b'_' => text.starts_with("___") && text.contains("_ ") && !text.contains("coverage"),
        b'E' => starts(&["E   ", "ERROR: ", "Error: "]),
        b'F' => starts(&["FAIL ", "FAIL: ", "Failures:"]),
        b'-' => starts(&["--- FAIL"]) || (starts(&["---- "]) && text.ends_with("stdout ----")),
        b'e' => starts(&["error[", "error: "]),
        b'n' => starts(&["not ok"]),
        b'p' => starts(&["panic: "]),
        b'[' => starts(&["[ERROR]"]),
        b'.' => text.contains(".go:"),
        b'1'..=b'9' => text.ends_with(" failing"),
        0xe2 => starts(&["✖ ", "● "]) && !text.ends_with("Console"),
        _ => false,
    }
}

fn is_alarm(text: &str) -> bool {
    let words = ["rror", "RROR", "ail", "FAIL", "xception", "Traceback", "ssert", "not found"];
    text.len() > 3 && words.iter().any(|word| text.contains(word))
}
