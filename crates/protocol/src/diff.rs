//! The content of a review: diffs, files and folders. Lines count from 1.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{ChangedFile, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    #[default]
    New,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DiffFormat {
    #[default]
    Json,
    /// Text that `git apply` accepts.
    Patch,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct DiffQuery {
    pub path: String,
    pub format: Option<DiffFormat>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileDiff {
    pub fingerprint: String,
    pub file: ChangedFile,
    /// Absent where the file does not exist, as is `new`.
    pub old: Option<FileVersion>,
    pub new: Option<FileVersion>,
    /// In order. Every other line is the same on both sides, apart from ignored whitespace.
    pub edits: Vec<Edit>,
}

/// `removed` lines from line `old` on became `added` lines from line `new` on. Where a count is 0,
/// the line is the one after the gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Edit {
    pub old: u32,
    pub removed: u32,
    pub new: u32,
    pub added: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContentKind {
    Text,
    /// A picture that browsers can draw. SVG is text.
    Image,
    Binary,
    /// Its text is where it points.
    Link,
    /// Its text is `Subproject commit ID`.
    Submodule,
    /// Its text is the pointer.
    LfsPointer,
    TooLarge,
    /// The file's `problem` says why.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileVersion {
    pub kind: ContentKind,
    /// Git's mode, such as `100644`.
    pub mode: String,
    pub bytes: u64,
    /// Such as `UTF-16LE`; absent for UTF-8.
    pub encoding: Option<String>,
    pub lines: u32,
    /// With its line endings as they are. Only a line feed ends a line.
    pub text: String,
    /// Present when `text` holds only some lines, starting with this one.
    pub partial_from: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct VersionQuery {
    pub path: String,
    /// `new` by default.
    pub side: Option<Side>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct FindQuery {
    /// Plain text. Case matters only if it has a capital.
    pub text: String,
}

/// The lines of the diffs that hold a text, in the order of an inline diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FoundLines {
    pub fingerprint: String,
    pub lines: Vec<FoundLine>,
    /// There are more than these 5,000.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FoundLine {
    pub path: String,
    /// An unchanged line counts as `new`.
    pub side: Side,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct EntryQuery {
    /// From the top of the directory, which is the default.
    pub path: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DirectoryListing {
    /// Folders first, then by name.
    pub entries: Vec<DirectoryEntry>,
    /// How many entries a `.gitignore` names. They cannot be read.
    pub ignored: u32,
    /// How many are named like secrets, which only the machine's owner sees.
    #[serde(default)]
    pub omitted: u32,
    /// There are more than these 10,000.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DirectoryEntry {
    pub name: String,
    pub kind: EntryKind,
    /// For a file, as is `modifiedAt`.
    pub bytes: Option<u64>,
    pub modified_at: Option<Timestamp>,
}

/// Only files and directories can be opened: a link is never followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Directory,
    File,
    Link,
    Other,
}

/// The media type of a picture that a browser draws without running anything.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, sign: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(sign));
    let types = [
        (has(0, b"\x89PNG\r\n\x1a\n"), "image/png"),
        (has(0, b"\xFF\xD8\xFF"), "image/jpeg"),
        (has(0, b"GIF87a") || has(0, b"GIF89a"), "image/gif"),
        (has(0, b"RIFF") && has(8, b"WEBP"), "image/webp"),
        (has(4, b"ftypavif"), "image/avif"),
        (has(0, b"BM") && has(6, b"\0\0\0\0"), "image/bmp"),
        (has(0, b"\0\0\x01\0") && has(5, b"\0"), "image/x-icon"),
    ];
    types.into_iter().find_map(|(matches, name)| matches.then_some(name))
}
