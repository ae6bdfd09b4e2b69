//! Tolerant reading of what a CLI sent: a field that is missing or of another type is empty.

use serde_json::Value;

pub(crate) trait Lenient {
    fn text(&self) -> &str;
    /// The string, unless it is empty.
    fn filled(&self) -> Option<&str>;
    fn list(&self) -> &[Value];
    fn count(&self) -> u64;
    /// For a person: a string as it is, and anything else as indented JSON.
    fn shown(&self) -> String;
    /// The text of a string, a content block or a list of blocks.
    fn block_text(&self) -> String;
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn filled(&self) -> Option<&str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or(0)
    }

    fn shown(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Object(fields) if fields.is_empty() => String::new(),
            Self::String(text) => text.clone(),
            other => format!("{other:#}"),
        }
    }

    fn block_text(&self) -> String {
        match self {
            Self::Array(blocks) => lines(blocks.iter().map(Self::block_text)),
            Self::Object(_) => match (self["text"].as_str(), self["type"].filled()) {
                (Some(text), _) => text.to_owned(),
                (None, Some(kind)) => format!("[{kind}]"),
                (None, None) => String::new(),
            },
            other => other.text().to_owned(),
        }
    }
}

/// The parts that are not empty, one after another.
pub(crate) fn lines(parts: impl IntoIterator<Item = impl Into<String>>) -> String {
    let parts: Vec<String> = parts.into_iter().map(Into::into).filter(|p| !p.is_empty()).collect();
    parts.join("\n")
}
