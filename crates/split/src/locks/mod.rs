//! Lockfiles and lists of requirements, and how removed packages are put back into them.

mod cargo;
mod npm;
mod uv;

use std::collections::{BTreeSet, HashSet};

use crate::{
    Version,
    path::{extension, folder, name, stem},
    settings::Format,
    text::{File, is_among},
};

#[derive(Clone, Copy)]
pub(crate) enum Lock {
    Npm,
    Cargo,
    Uv,
    /// One that only its own tool can merge.
    Opaque(Format),
}

impl Lock {
    pub fn of(path: &str) -> Option<Self> {
        Some(match name(path) {
            "package-lock.json" | "npm-shrinkwrap.json" => Self::Npm,
            "Cargo.lock" => Self::Cargo,
            "uv.lock" => Self::Uv,
            "yarn.lock" | "pnpm-lock.yaml" | "pnpm-workspace.yaml" | "bun.lock" | "bun.lockb" => {
                Self::Opaque(Format::Package)
            }
            "poetry.lock" | "pdm.lock" | "pylock.toml" => Self::Opaque(Format::Pyproject),
            _ => return None,
        })
    }

    pub fn format(self) -> Format {
        match self {
            Self::Npm => Format::Package,
            Self::Cargo => Format::Cargo,
            Self::Uv => Format::Pyproject,
            Self::Opaque(format) => format,
        }
    }

    /// The new lockfile, with these packages and what they need taken from the old one.
    pub fn with_removed(self, [old, new]: [&str; 2], names: &BTreeSet<String>) -> Option<String> {
        match self {
            Self::Npm => npm::with_removed(old, new, names),
            Self::Cargo => cargo::with_removed(old, new, names),
            Self::Uv => uv::with_removed(old, new, names),
            Self::Opaque(_) => None,
        }
    }
}

pub(crate) fn is_lock(path: &str) -> bool {
    Lock::of(path).is_some() || is_among(name(path), "Pipfile Pipfile.lock Gemfile Gemfile.lock")
}

/// It has one dependency to a line.
pub(crate) fn is_list(path: &str) -> bool {
    let is_pip = stem(path).split(['-', '_']).any(|it| is_among(it, "requirements constraints"))
        || name(folder(path)) == "requirements";
    is_among(name(path), "go.mod go.sum") || (is_pip && is_among(extension(path), "txt in"))
}

/// The normal form of the name in a Python requirement.
pub(crate) fn package_of(requirement: &str) -> String {
    let mut parts =
        requirement.trim().split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
    parts.next().unwrap_or_default().to_ascii_lowercase().replace(['_', '.'], "-")
}

/// The new list, with the lines of the packages that it no longer has.
pub(crate) fn with_removed_lines(file: &File) -> Option<Version> {
    let [old, new] = file.texts()?;
    if file.changed.new.is_none() {
        return (name(file.path) != "go.mod").then_some(Version::Old);
    }
    let entries = |text: &str| -> Vec<(String, String)> {
        let text = text.replace("\\\n", " ");
        let lines = text.lines().map(str::trim);
        let entry = |line: &str| match name(file.path) {
            "go.sum" => Some((line.to_owned(), line.to_owned())),
            "go.mod" => {
                let line = line.strip_prefix("require ").unwrap_or(line);
                let (module, version) = line.split_once(' ')?;
                let is_required = module.contains('.') && version.starts_with('v');
                let is_usable = !line.contains("=>") && !old.contains(&format!("{module} =>"));
                (is_required && is_usable).then(|| (module.to_owned(), format!("require {line}")))
            }
            _ => {
                line.starts_with(char::is_alphanumeric).then(|| (package_of(line), line.to_owned()))
            }
        };
        lines.filter_map(entry).collect()
    };
    let (old_entries, new_entries) = (entries(old), entries(new));
    let kept: HashSet<_> = new_entries.iter().map(|(package, _)| package).collect();
    let removed = old_entries.iter().filter(|(package, _)| !kept.contains(package));
    let removed: String = removed.flat_map(|(_, line)| [line, "\n"]).collect();
    if removed.is_empty() {
        return None;
    }
    let old_lines: HashSet<_> = old.lines().collect();
    if new.lines().all(|line| old_lines.contains(line)) {
        return Some(Version::Old);
    }
    Some(file.version(&format!("{}\n{removed}", new.trim_end()), Version::New))
}
