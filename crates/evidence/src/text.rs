//! Text as editors save it and as programs print it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::de::DeserializeOwned;

/// JSON as people write it, with comments and trailing commas. An empty file gives the defaults.
pub fn parse_json<T: DeserializeOwned + Default>(bytes: &[u8]) -> serde_json::Result<T> {
    let text = decode(bytes);
    let mut blanked = text.clone();
    json_strip_comments::strip(&mut blanked).map_err(serde_json::Error::io)?;
    if blanked.trim().is_empty() {
        return Ok(T::default());
    }
    // Line breaks inside comments were blanked too, and an error must name the right line.
    let pairs = text.bytes().zip(blanked.bytes());
    let json: Vec<_> = pairs.map(|(was, now)| if was == b'\n' { was } else { now }).collect();
    serde_json::from_slice(&json)
}

/// A text file's content, without its byte-order mark and with Unix line endings.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, _) = encoding_of(bytes).decode_with_bom_removal(bytes);
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) => marked,
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        (None, _) if str::from_utf8(bytes).is_ok() => UTF_8,
        (None, _) => WINDOWS_1252,
    }
}

/// Drops the start of `text` so that at most `max_bytes` remain.
pub(crate) fn keep_tail(text: &mut String, max_bytes: usize) {
    text.drain(..text.ceil_char_boundary(text.len().saturating_sub(max_bytes)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_reads_the_same() {
        let saved = "{ \"café\"\r\n}";
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let marked = format!("\u{feff}{saved}");
        let files: [Vec<u8>; 7] = [
            saved.into(),
            marked.clone().into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(saved, u16::to_le_bytes),
            utf16(saved, u16::to_be_bytes),
            b"{ \"caf\xe9\"\r}".into(),
        ];
        for file in files {
            assert_eq!(decode(&file), "{ \"café\"\n}", "{file:?}");
        }
    }
}
