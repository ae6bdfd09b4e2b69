//! Small operations on text that a check printed.

use std::borrow::Cow;

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// The first `bytes` bytes, or a few less.
pub(crate) fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Adds a line to a message that is still short.
pub(crate) fn add_line(message: &mut String, line: &str) {
    if message.len() < 1000 && !line.trim().is_empty() {
        message.push_str(clip(line.trim(), 500));
        message.push('\n');
    }
}

/// Without the escape sequences that colour text and move the cursor.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return text.into();
    }
    let mut pieces = text.split('\x1b');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = match piece.strip_prefix(['[', '(']) {
            Some(code) => code.split_once(|end| ('@'..='~').contains(&end)).unwrap_or_default().1,
            None => piece,
        };
        plain.push_str(rest);
    }
    plain.into()
}
