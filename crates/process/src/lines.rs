//! Reads lines in bounded memory, whatever a program prints.

use std::{io, mem};

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    /// Without its line ending; bytes that are not UTF-8 are replaced.
    Text(String),
    /// A line over the limit, which was skipped.
    TooLong { bytes: usize },
}

#[derive(Debug)]
pub struct LineReader<R> {
    source: BufReader<R>,
    max_bytes: usize,
    kept: Vec<u8>,
    seen: usize,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub fn new(source: R, max_bytes: usize) -> Self {
        Self {
            source: BufReader::with_capacity(64 * 1024, source),
            max_bytes,
            kept: Vec::new(),
            seen: 0,
        }
    }

    /// The next line, or `None` at the end. Safe to cancel: a partial line is kept.
    pub async fn next(&mut self) -> io::Result<Option<Line>> {
        loop {
            let buffer = self.source.fill_buf().await?;
            if buffer.is_empty() {
                return Ok((self.seen > 0).then(|| self.finish()));
            }
            let end = buffer.iter().position(|byte| *byte == b'\n');
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            let consumed = piece.len() + usize::from(end.is_some());
            self.seen += piece.len();
            if self.seen <= self.max_bytes {
                self.kept.extend_from_slice(piece);
            } else {
                self.kept = Vec::new();
            }
            self.source.consume(consumed);
            if end.is_some() {
                return Ok(Some(self.finish()));
            }
        }
    }

    fn finish(&mut self) -> Line {
        let (bytes, kept) = (mem::take(&mut self.seen), mem::take(&mut self.kept));
        if bytes > self.max_bytes {
            return Line::TooLong { bytes };
        }
        Line::Text(String::from_utf8_lossy(kept.strip_suffix(b"\r").unwrap_or(&kept)).into_owned())
    }
}
