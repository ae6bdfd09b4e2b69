//! One version of a file, as a person is shown it.

use std::{borrow::Cow, ops::Range};

use encoding_rs::Encoding;
use muster_git::{Blob, Entry, Unread, VERSION_BYTES};
use muster_protocol::{ContentKind, Error, ErrorCode, FileVersion, image_type};

use super::{
    encoding::{decode, from_utf16, has_nul, legacy_encoding},
    lines::{count_lines, lines},
};

use crate::guest::names_a_place;

const LFS_START: &[u8] = b"version https://git-lfs.github.com/spec/";
const LFS_BYTES: usize = 1024;
const NOT_IN_CLONE: &str = "Its content is not in this clone. In a partial clone, running `git \
    diff` on the file fetches it.";

#[derive(Debug)]
pub(crate) struct Content {
    pub kind: ContentKind,
    pub size: u64,
    pub problem: Option<String>,
    bytes: Vec<u8>,
    /// The text of a UTF-16 file, whose own bytes have no lines to compare.
    transcoded: Option<String>,
    encoding: Option<&'static Encoding>,
}

impl Content {
    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        let (mut transcoded, mut encoding) = (None, None);
        let kind = if let Some((text, utf16)) = from_utf16(&bytes) {
            (transcoded, encoding) = (Some(text), Some(utf16));
            ContentKind::Text
        } else if has_nul(&bytes) {
            image_type(&bytes).map_or(ContentKind::Binary, |_| ContentKind::Image)
        } else if bytes.len() < LFS_BYTES && bytes.starts_with(LFS_START) {
            ContentKind::LfsPointer
        } else {
            encoding = legacy_encoding(&bytes);
            ContentKind::Text
        };
        Self { kind, size: bytes.len() as u64, problem: None, bytes, transcoded, encoding }
    }

    pub fn of_blob(entry: &Entry, blob: Blob) -> Self {
        match blob {
            Blob::Bytes(bytes) if entry.is_link() => {
                Self { kind: ContentKind::Link, ..Self::of_bytes(bytes) }
            }
            Blob::Bytes(bytes) => Self::of_bytes(bytes),
            Blob::TooLarge(size) => Self::unread(&Unread::TooLarge(size)),
            Blob::Unavailable(said) if said.is_empty() || said.contains("promisor") => {
                Self::without_bytes(ContentKind::Unreadable, 0, NOT_IN_CLONE.to_owned())
            }
            Blob::Unavailable(said) => Self::unread(&Unread::Failed(said)),
        }
    }

    pub fn of_submodule(entry: &Entry) -> Self {
        let text = format!("Subproject commit {}\n", entry.id);
        Self { kind: ContentKind::Submodule, ..Self::of_bytes(text.into_bytes()) }
    }

    pub fn unread(why: &Unread) -> Self {
        match why {
            Unread::TooLarge(size) => {
                let problem =
                    format!("It is larger than the limit of {} MiB.", VERSION_BYTES >> 20);
                Self::without_bytes(ContentKind::TooLarge, *size, problem)
            }
            Unread::Failed(said) => {
                let said = said.lines().next().unwrap_or_default().trim_start_matches("error: ");
                // Every reader shares this text, and only the machine's owner may learn a path.
                let problem = if names_a_place(said) {
                    tracing::warn!(said, "git could not read a file");
                    "Git could not read it. The machine's log says why.".to_owned()
                } else {
                    format!("Git could not read it: {said}")
                };
                Self::without_bytes(ContentKind::Unreadable, 0, problem)
            }
        }
    }

    fn without_bytes(kind: ContentKind, size: u64, problem: String) -> Self {
        let problem = Some(problem);
        Self { kind, size, problem, bytes: Vec::new(), transcoded: None, encoding: None }
    }

    /// Exactly as they are stored.
    pub fn bytes(&self, path: &str) -> Result<&[u8], Error> {
        let Some(problem) = &self.problem else { return Ok(&self.bytes) };
        let is_large = self.kind == ContentKind::TooLarge;
        let code = if is_large { ErrorCode::TooLarge } else { ErrorCode::GitFailed };
        Err(Error::new(code, format!("{path} cannot be read. {problem}")))
    }

    /// The bytes whose lines are compared; absent for what is not text.
    pub fn comparable(&self) -> Option<&[u8]> {
        use ContentKind::*;
        match self.kind {
            Text | Link | Submodule | LfsPointer => {
                Some(self.transcoded.as_ref().map_or(&self.bytes[..], String::as_bytes))
            }
            Image | Binary | TooLarge | Unreadable => None,
        }
    }

    pub fn line_count(&self) -> u32 {
        count_lines(self.comparable().unwrap_or_default())
    }

    pub fn weight(&self) -> usize {
        self.bytes.len() + self.transcoded.as_ref().map_or(0, String::len)
    }

    pub fn text(&self) -> Cow<'_, str> {
        self.decoded(self.comparable().unwrap_or_default())
    }

    /// The text of some lines, counted from 0.
    pub fn excerpt(&self, range: Range<u32>) -> Cow<'_, str> {
        let bytes = self.comparable().unwrap_or_default();
        let offset = |line| lines(bytes).take(line as usize).map(<[u8]>::len).sum();
        self.decoded(&bytes[offset(range.start)..offset(range.end)])
    }

    fn decoded<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        decode(bytes, self.encoding.filter(|_| self.transcoded.is_none()))
    }

    /// With only the lines of `part`, counted from 0, if that is given.
    pub fn describe(&self, mode: &str, part: Option<Range<u32>>) -> FileVersion {
        FileVersion {
            kind: self.kind,
            mode: mode.to_owned(),
            bytes: self.size,
            encoding: self.encoding.map(|encoding| encoding.name().to_owned()),
            lines: self.line_count(),
            partial_from: part.as_ref().map(|part| part.start + 1),
            text: part.map_or_else(|| self.text(), |part| self.excerpt(part)).into_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251};
    use proptest::prelude::*;

    use super::*;

    fn read(bytes: &[u8]) -> (ContentKind, Option<String>, String) {
        let version = Content::of_bytes(bytes.to_vec()).describe("", None);
        (version.kind, version.encoding, version.text)
    }

    fn text(encoding: &str, text: &str) -> (ContentKind, Option<String>, String) {
        (ContentKind::Text, Some(encoding.to_owned()), text.to_owned())
    }

    #[test]
    fn text_is_read_however_it_was_saved() {
        for saved in ["\u{feff}café\r\n語", "plain café\r\n"] {
            let units = || saved.encode_utf16();
            let little: Vec<_> = units().flat_map(u16::to_le_bytes).collect();
            let big: Vec<_> = units().flat_map(u16::to_be_bytes).collect();
            assert_eq!(read(&little), text("UTF-16LE", saved));
            assert_eq!(read(&big), text("UTF-16BE", saved));
        }
        assert_eq!(read(b"na\xEFve\n\xE8\xAA\x9E\n"), text("windows-1252", "naïve\n語\n"));
        let (russian, japanese) =
            ("// Проверка входных данных\n", "// これは日本語のコメントです\n");
        assert_eq!(read(&WINDOWS_1251.encode(russian).0), text("windows-1251", russian));
        assert_eq!(read(&SHIFT_JIS.encode(japanese).0), text("Shift_JIS", japanese));
    }

    #[test]
    fn other_bytes_are_not_taken_for_text() {
        for bytes in [&b"\0\x01\x02\x03"[..], b"a\0b\0", b"\xFF\xFE\0\0a\0\0\0", b"x\0\n"] {
            assert_eq!(read(bytes), (ContentKind::Binary, None, String::new()), "{bytes:?}");
        }
        assert_eq!(read(b"\x89PNG\r\n\x1a\n\0").0, ContentKind::Image);
        assert_eq!(read(b"GIF89a is a format\n").0, ContentKind::Text);
    }

    proptest! {
        #[test]
        fn the_text_has_as_many_lines_as_are_compared(
            bytes in prop::collection::vec(prop_oneof![Just(b'\n'), Just(0x81), 1..=255u8], 0..200)
        ) {
            let content = Content::of_bytes(bytes);
            prop_assert_eq!(count_lines(content.text().as_bytes()), content.line_count());
        }
    }
}
