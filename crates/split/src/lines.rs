//! The lines of a parsed file, with what is prose or data taken out.

use std::ops::Range;

use muster_syntax::{Span, SpanKind};

#[derive(Default)]
pub(crate) struct Line {
    /// Without comments.
    pub code: String,
    /// Without comments, and with every string empty.
    pub bare: String,
    /// The numbers and one-line strings, without their quotes.
    pub literals: Vec<String>,
    doctest: String,
    /// It ends inside a string, where even a space matters.
    is_open: bool,
}

impl Line {
    pub fn all(text: &str, spans: &[Span]) -> Vec<Self> {
        let mut lines = vec![Self::default()];
        let mut done = 0;
        for span in spans {
            append(&mut lines, text, done..span.range.start, None);
            append(&mut lines, text, span.range.clone(), Some(span.kind));
            done = span.range.end;
        }
        append(&mut lines, text, done..text.len(), None);
        lines
    }

    /// What the line means to the program, if anything.
    pub fn significant(&self) -> Option<&str> {
        let code = if self.is_open { &self.code } else { self.code.trim_end() };
        (self.is_open || !code.is_empty()).then_some(code)
    }

    /// What the line means to the program and its doctests, if anything.
    pub fn executed(&self) -> Option<(&str, &str)> {
        let code = self.significant();
        (code.is_some() || !self.doctest.is_empty()).then(|| (code.unwrap_or(""), &*self.doctest))
    }
}

fn append(lines: &mut Vec<Line>, text: &str, range: Range<usize>, kind: Option<SpanKind>) {
    let whole = text.get(range).unwrap_or_default();
    for (index, part) in whole.split('\n').enumerate() {
        if index > 0 {
            lines.push(Line::default());
        }
        let Some(line) = lines.last_mut() else { return };
        line.is_open = kind == Some(SpanKind::String);
        match kind {
            None | Some(SpanKind::Number) => {
                line.code.push_str(part);
                line.bare.push_str(part);
                line.literals.extend(kind.map(|_| part.to_owned()));
            }
            Some(SpanKind::String) => {
                line.code.push_str(part);
                line.bare.push_str("\"\"");
                if part.len() == whole.len() {
                    let quoted = part.trim_start_matches(char::is_alphabetic).trim_matches('#');
                    line.literals.push(quoted.trim_matches(['"', '\'', '`']).to_owned());
                }
            }
            Some(SpanKind::Comment) => line.code.push(' '),
            Some(SpanKind::Doctest) => line.doctest.push_str(part),
        }
    }
}
