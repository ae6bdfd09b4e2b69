//! Object ids. An id is always whole and hexadecimal, so it can never be read as an option.

use std::{ffi::OsStr, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{GitError, Result};

/// A SHA-1 or SHA-256 object id.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Oid(String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
}

impl Oid {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// An id for content that is in no repository.
    pub fn digest(bytes: &[u8]) -> Self {
        Self(hex::encode(Sha256::digest(bytes)))
    }

    /// Reads an id that git printed.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self> {
        let id = str::from_utf8(bytes.trim_ascii()).ok().and_then(|text| text.parse().ok());
        id.ok_or(GitError::Unreadable { what: "an object id" })
    }

    /// Reads ids that are separated by spaces or line breaks.
    pub(crate) fn read_all(bytes: &[u8]) -> Result<Vec<Self>> {
        bytes.split(u8::is_ascii_whitespace).filter(|id| !id.is_empty()).map(Self::read).collect()
    }
}

impl FromStr for Oid {
    type Err = GitError;

    fn from_str(text: &str) -> Result<Self> {
        if matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(text.to_ascii_lowercase()))
        } else {
            Err(GitError::invalid("object id", text))
        }
    }
}

impl TryFrom<String> for Oid {
    type Error = GitError;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl AsRef<OsStr> for Oid {
    fn as_ref(&self) -> &OsStr {
        self.0.as_ref()
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ObjectFormat {
    Sha1,
    Sha256,
}

impl ObjectFormat {
    /// Git knows this tree without its being stored.
    pub(crate) fn empty_tree(self) -> Oid {
        let id = match self {
            Self::Sha1 => "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
            Self::Sha256 => "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
        };
        Oid(id.to_owned())
    }

    pub(crate) fn empty_blob(self) -> &'static str {
        match self {
            Self::Sha1 => "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
            Self::Sha256 => "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
        }
    }
}
