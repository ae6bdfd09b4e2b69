//! JSON lines to and from a CLI. Writing never blocks reading, so a CLI that ignores its input
//! only falls silent, and memory stays bounded whatever it prints.

use std::{collections::VecDeque, io, time::Duration};

use muster_process::{Child, Line, LineReader, Program, Programs};
use muster_protocol::clip;
use serde_json::Value;
use tokio::{
    io::AsyncWriteExt,
    process::{ChildStderr, ChildStdin, ChildStdout},
    time::timeout,
};

use crate::{Failure, FailureKind};

const LINE_BYTES: usize = 16 << 20;
/// With this much unread by the CLI, Muster stops reading the requests that add to it.
const UNSENT_BYTES: usize = 2 * LINE_BYTES;
const EXCERPT_BYTES: usize = 300;
const COMPLAINT_LINES: usize = 20;
const COMPLAINT_BYTES: usize = 1500;
/// A program closes its output a moment before it exits.
const EXIT_AFTER_OUTPUT: Duration = Duration::from_secs(2);

pub(crate) enum Received {
    Message(Value),
    /// A sentence about a line that was skipped.
    Unreadable(String),
    Closed,
}

pub(crate) struct Connection {
    child: Child,
    input: Option<ChildStdin>,
    unsent: VecDeque<u8>,
    output: Option<LineReader<ChildStdout>>,
    errors: Option<LineReader<ChildStderr>>,
    /// The last lines that were not messages, which explain an early exit.
    complaints: VecDeque<String>,
}

impl Connection {
    pub async fn open(programs: &Programs, program: Program) -> Result<Self, Failure> {
        let mut child = programs.spawn(program).await?;
        Ok(Self {
            input: child.stdin.take(),
            unsent: VecDeque::new(),
            output: child.stdout.take().map(|pipe| LineReader::new(pipe, LINE_BYTES)),
            errors: child.stderr.take().map(|pipe| LineReader::new(pipe, 64 << 10)),
            complaints: VecDeque::new(),
            child,
        })
    }

    /// Queues a message, which is written while [`Self::next`] waits.
    pub fn send(&mut self, message: &Value) {
        if self.input.is_some() {
            self.unsent.extend(format!("{message}\n").as_bytes());
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
        self.unsent = VecDeque::new();
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Received {
        while self.output.is_some() {
            let unsent = self.unsent.as_slices().0;
            tokio::select! {
                biased;
                written = write(&mut self.input, unsent), if !unsent.is_empty() => match written {
                    Ok(count) if count > 0 => drop(self.unsent.drain(..count)),
                    _ => self.close_input(),
                },
                line = read(&mut self.output), if self.unsent.len() < UNSENT_BYTES => {
                    if let Some(received) = line.and_then(|line| self.decode(line)) {
                        return received;
                    }
                }
                line = read(&mut self.errors), if self.errors.is_some() => {
                    if let Some(Line::Text(text)) = line {
                        self.note_complaint(&text);
                    }
                }
                () = self.child.drained() => break,
            }
        }
        Received::Closed
    }

    fn decode(&mut self, line: Line) -> Option<Received> {
        let text = match &line {
            Line::Text(text) => text.trim_start_matches('\u{feff}').trim(),
            Line::TooLong { bytes } => {
                let (size, limit) = (bytes.div_ceil(1 << 20), LINE_BYTES >> 20);
                let what = format!("Skipped a line of {size} MiB; the limit is {limit} MiB.");
                return Some(Received::Unreadable(what));
            }
        };
        match parse(text) {
            Some(message) => Some(Received::Message(message)),
            None if text.is_empty() => None,
            None => {
                self.note_complaint(text);
                let excerpt = clip(text, EXCERPT_BYTES);
                Some(Received::Unreadable(format!("Skipped a line that is not JSON: {excerpt}")))
            }
        }
    }

    fn note_complaint(&mut self, text: &str) {
        let is_stack_frame = text.starts_with("    at ");
        if !is_stack_frame && !text.trim().is_empty() {
            self.complaints.push_back(clip(text.trim_end(), EXCERPT_BYTES));
        }
        let bytes = |lines: &VecDeque<String>| lines.iter().map(String::len).sum::<usize>();
        while self.complaints.len() > COMPLAINT_LINES || bytes(&self.complaints) > COMPLAINT_BYTES {
            self.complaints.pop_front();
        }
    }

    /// Why the CLI `name` closed its output before it had answered.
    pub async fn early_exit(&mut self, name: &str) -> Failure {
        let exit = timeout(EXIT_AFTER_OUTPUT, self.child.wait()).await;
        self.end().await;
        let rest = async {
            while let Some(line) = read(&mut self.errors).await {
                if let Line::Text(text) = line {
                    self.note_complaint(&text);
                }
            }
        };
        let _ = timeout(EXIT_AFTER_OUTPUT, rest).await;
        let how = exit.map_or("closed its output".to_owned(), |exit| exit.to_string());
        let said = self.complaints.make_contiguous().join("\n");
        let message = format!("{name} {how} before it had answered.\n{said}");
        Failure::new(FailureKind::of_refusal(&said), message)
    }

    /// Returns when the CLI and its descendants are gone.
    pub async fn end(&mut self) {
        self.close_input();
        self.child.end().await;
    }
}

/// JavaScript writes half a surrogate pair when it cuts a string inside an emoji. A strict parser
/// refuses that, and the message could be the one that ends the turn.
fn parse(line: &str) -> Option<Value> {
    let repaired = || serde_json::from_str(&without_surrogates(line)).ok();
    serde_json::from_str(line).ok().or_else(repaired)
}

fn without_surrogates(line: &str) -> String {
    let mut repaired = String::new();
    let mut rest = line;
    while let Some((before, escape)) = rest.split_once('\\') {
        let code =
            escape.strip_prefix('u').and_then(|hex| u32::from_str_radix(hex.get(..4)?, 16).ok());
        repaired.push_str(before);
        if code.is_some_and(|code| char::from_u32(code).is_none()) {
            repaired.push(char::REPLACEMENT_CHARACTER);
            rest = &escape["uXXXX".len()..];
        } else {
            let escaped;
            (escaped, rest) = escape.split_at(escape.ceil_char_boundary(1));
            repaired.extend(["\\", escaped]);
        }
    }
    repaired + rest
}

async fn write(input: &mut Option<ChildStdin>, bytes: &[u8]) -> io::Result<usize> {
    match input {
        Some(input) => input.write(bytes).await,
        None => Ok(0),
    }
}

/// The next line. At the end, the reader is taken away.
async fn read<R: tokio::io::AsyncRead + Unpin>(reader: &mut Option<LineReader<R>>) -> Option<Line> {
    let line = reader.as_mut()?.next().await.ok().flatten();
    if line.is_none() {
        *reader = None;
    }
    line
}
