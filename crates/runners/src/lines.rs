//! Cuts output into plain lines of a bounded length.

use crate::text::{clip, plain};

const LONGEST: usize = 4096;

#[derive(Default)]
pub(crate) struct Lines {
    partial: String,
}

impl Lines {
    /// Takes a piece that has no line break but at its end, and returns the line that it ends.
    pub fn push(&mut self, piece: &str) -> Option<String> {
        self.partial.push_str(clip(piece, LONGEST - self.partial.len()));
        piece.ends_with('\n').then(|| self.take())
    }

    /// What there is of the current line.
    pub fn take(&mut self) -> String {
        let line = plain(&self.partial);
        // A progress bar draws over itself.
        let line = line.trim_end_matches(['\r', '\n']).rsplit('\r').next().unwrap_or_default();
        let line = line.to_owned();
        self.partial.clear();
        line
    }
}
