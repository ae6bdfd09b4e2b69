//! Paths inside a repository. One is always relative, and never leaves the tree or enters `.git`.
//!
//! Git's paths are bytes and the wire's are text. In text, a byte that is not UTF-8 is written as
//! U+FFFD and two hex digits, so every name survives the round trip and ordinary ones are unchanged.

use std::{ffi::OsStr, fmt, os::unix::ffi::OsStrExt, path::Path};

use serde::{Deserialize, Serialize};

use crate::error::{GitError, Result};

const ESCAPE: char = char::REPLACEMENT_CHARACTER;
const LISTED_PATHS: usize = 10;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RepoPath(Vec<u8>);

impl RepoPath {
    /// The reverse of `to_string`. A leading `./` and a trailing `/` are dropped.
    pub fn parse(text: &str) -> Result<Self> {
        let mut pieces = text.strip_prefix("./").unwrap_or(text).split(ESCAPE);
        let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
        for piece in pieces {
            match piece.get(..2).and_then(|digits| hex::decode(digits).ok()) {
                Some(byte) => bytes.extend(byte.into_iter().chain(piece[2..].bytes())),
                None => bytes.extend(format!("{ESCAPE}{piece}").bytes()),
            }
        }
        Self::from_bytes(&bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let name = bytes.strip_suffix(b"/").unwrap_or(bytes);
        let is_allowed = |part: &[u8]| {
            !matches!(part, b"" | b"." | b"..")
                && !part.eq_ignore_ascii_case(b".git")
                && !part.contains(&0)
        };
        if name.split(|byte| *byte == b'/').all(is_allowed) {
            Ok(Self(name.to_vec()))
        } else {
            Err(GitError::invalid("path inside the repository", String::from_utf8_lossy(bytes)))
        }
    }

    /// The part of `path` that lies under `root`, if it does.
    pub fn within(root: &Path, path: &Path) -> Option<Self> {
        Self::from_bytes(path.strip_prefix(root).ok()?.as_os_str().as_bytes()).ok()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    /// Whether this is `folder`, or lies in it.
    pub fn is_within(&self, folder: &Self) -> bool {
        self.0.strip_prefix(&folder.0[..]).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(self.as_path().join(name).as_os_str().as_bytes())
    }

    /// The folders above this path, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = Self> {
        let slashes = self.0.iter().enumerate().filter(|(_, byte)| **byte == b'/');
        slashes.map(|(end, _)| Self(self.0[..end].to_vec()))
    }

    /// Reads the paths of a `-z` listing.
    pub(crate) fn read_all(listing: &[u8]) -> Result<Vec<Self>> {
        records(listing).map(Self::from_bytes).collect()
    }
}

/// The records of `-z` output.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// Names the first few paths, for a message.
pub(crate) fn listed(paths: &[RepoPath]) -> String {
    let names: Vec<_> = paths.iter().take(LISTED_PATHS).map(RepoPath::to_string).collect();
    match paths.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            f.write_str(&chunk.valid().replace(ESCAPE, "\u{FFFD}EF\u{FFFD}BF\u{FFFD}BD"))?;
            chunk.invalid().iter().try_for_each(|byte| write!(f, "{ESCAPE}{byte:02X}"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}

impl AsRef<Path> for RepoPath {
    fn as_ref(&self) -> &Path {
        self.as_path()
    }
}

impl TryFrom<String> for RepoPath {
    type Error = GitError;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<RepoPath> for String {
    fn from(path: RepoPath) -> Self {
        path.to_string()
    }
}
