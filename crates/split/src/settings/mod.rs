//! Settings files that code, tests and dependencies share. Each is read as keys with values, each
//! key has a role, and a mixed file is one side with some keys copied from the other.

mod blocks;
mod json;
pub(crate) mod make;
mod roles;
mod toml;

use std::collections::{BTreeMap, HashSet};

use muster_syntax::Language;
pub(crate) use roles::Role;
pub(crate) use toml::extend_lists;

use crate::{
    Piece, Version,
    conventions::Kind,
    path::{extension, name},
    reach::Reach,
    text::{File, line_at},
};

/// A file with more changed keys than this is generated, and is taken whole.
const MAX_CHANGES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Package,
    Cargo,
    Pyproject,
    SetupCfg,
    Make,
    Vite,
}

pub(crate) type Key = Vec<String>;

struct Entry {
    key: Key,
    /// Equal when the meaning is.
    value: String,
    offset: usize,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        Some(match name(path) {
            "package.json" => Self::Package,
            "Cargo.toml" => Self::Cargo,
            "pyproject.toml" => Self::Pyproject,
            "setup.cfg" => Self::SetupCfg,
            "Makefile" | "makefile" | "GNUmakefile" => Self::Make,
            _ if extension(path) == "mk" => Self::Make,
            name if name.starts_with("vite.config.") && Language::of(path).is_some() => Self::Vite,
            _ => return None,
        })
    }

    fn entries(self, text: &str) -> Option<Vec<Entry>> {
        match self {
            Self::Package => json::entries(text),
            Self::Cargo | Self::Pyproject => toml::entries(text),
            Self::SetupCfg => Some(blocks::entries(text, blocks::sections(text))),
            Self::Make => Some(blocks::entries(text, make::blocks(text))),
            Self::Vite => blocks::vite_entries(text),
        }
    }

    /// `into`, with the key as `from` has it or lacks it.
    fn copy(self, key: &Key, from: &str, into: &str) -> Option<String> {
        match self {
            Self::Package => json::copy(key, from, into),
            Self::Cargo | Self::Pyproject => toml::copy(key, from, into),
            Self::SetupCfg => Some(blocks::copy(key, from, into, blocks::sections)),
            Self::Make => Some(blocks::copy(key, from, into, make::blocks)),
            Self::Vite => blocks::copy_vite_tests(from, into),
        }
    }
}

/// A key that differs between the sides.
pub(crate) struct Change {
    pub key: Key,
    pub role: Role,
    pub old: Option<String>,
    pub new: Option<String>,
    /// In the new file.
    pub line: Option<u32>,
}

pub(crate) struct Shared {
    pub format: Format,
    pub changes: Vec<Change>,
}

impl Shared {
    fn read(format: Format, file: &File, reach: &Reach) -> Option<Self> {
        let texts = file.texts()?;
        let mut sides = BTreeMap::<Key, [Option<Entry>; 2]>::new();
        for (side, text) in texts.iter().enumerate() {
            for entry in format.entries(text)? {
                match &mut sides.entry(entry.key.clone()).or_default()[side] {
                    Some(earlier) => earlier.value.push_str(&entry.value),
                    vacant => *vacant = Some(entry),
                }
            }
        }
        let value = |entry: &Option<Entry>| entry.as_ref().map(|it| it.value.clone());
        let mut differing: Vec<_> =
            sides.into_iter().filter(|(_, [old, new])| value(old) != value(new)).collect();
        if differing.len() > MAX_CHANGES {
            return None;
        }
        differing.sort_by_key(|(_, [old, new])| new.as_ref().or(old.as_ref()).map(|it| it.offset));
        let variables = match format {
            Format::Make => make::test_variables(texts, reach),
            _ => HashSet::new(),
        };
        let changes = differing.into_iter().map(|(key, [old, new])| Change {
            role: roles::of(format, &key, reach, &variables),
            line: new.as_ref().map(|entry| line_at(texts[1], entry.offset)),
            old: value(&old),
            new: value(&new),
            key,
        });
        Some(Self { format, changes: changes.collect() })
    }

    /// The side `host`, with the chosen keys as the other side has them.
    pub fn mix(&self, file: &File, host: Version, is_taken: impl Fn(&Change) -> bool) -> Version {
        let taken: Vec<_> = self.changes.iter().filter(|change| is_taken(change)).collect();
        let Some([old, new]) = file.texts().filter(|_| !taken.is_empty()) else { return host };
        let (other, from, into) = match host {
            Version::Old => (Version::New, new, old),
            Version::New | Version::Mixed(_) => (Version::Old, old, new),
        };
        if taken.len() == self.changes.len() {
            return other;
        }
        let copy = |text: String, change: &&Change| self.format.copy(&change.key, from, &text);
        match taken.iter().try_fold(into.to_owned(), copy) {
            Some(text) if text != into => file.version(&text, host),
            _ => host,
        }
    }
}

pub(crate) fn divide(pieces: &mut [Piece], reach: &Reach) {
    for piece in pieces.iter_mut().filter(|piece| piece.kind == Kind::Code) {
        let file = piece.file;
        let Some(format) = Format::of(file.path) else { continue };
        let Some(mut shared) = Shared::read(format, file, reach) else { continue };
        let has_tests = shared.changes.iter().any(|change| change.role == Role::Test);
        if format == Format::Vite && has_tests && !blocks::is_vite_separable(file) {
            piece.assign(Kind::Runner);
            continue;
        }
        if !file.is_edited() {
            // A package that comes or goes takes its dependencies, and a crate its tests, along.
            for change in &mut shared.changes {
                let is_own = format == Format::Cargo || change.key[0] == "scripts";
                let is_nested = file.path.contains('/');
                if change.role != Role::Test || (is_own && (is_nested || format == Format::Cargo)) {
                    change.role = Role::Code;
                }
            }
        }
        piece.proof = shared.mix(file, Version::Old, |it| it.role.is_in_proof());
        piece.integrity = shared.mix(file, Version::New, |it| it.role == Role::Test);
        piece.shared = Some(shared);
    }
}
