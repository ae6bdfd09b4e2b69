//! A confinement as rules on real paths. What no rule covers is read-only.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::Confinement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Hidden,
    Read,
    Write,
}

#[derive(Debug)]
pub(super) struct Policy {
    /// A folder sorts before what it holds, so a later rule overrides an earlier one.
    pub rules: BTreeMap<PathBuf, Access>,
    pub network: bool,
}

impl Policy {
    /// `programs` stay readable where they lie inside a hidden folder.
    pub fn new(confinement: &Confinement, programs: impl Iterator<Item = PathBuf>) -> Self {
        let real = |path: &PathBuf| path.canonicalize().ok();
        let Confinement { writable, readable, hidden, network, .. } = confinement;
        // The program may have left a link, in an earlier run, to what it may not see.
        let real_unless_planted = |path: PathBuf| {
            let mut holders = writable.iter().filter(|f| path.starts_with(f)).filter_map(real);
            real(&path).filter(|target| holders.all(|folder| target.starts_with(folder)))
        };
        // Whoever can change a worktree's `.git` chooses what git runs there next.
        let readable = readable.iter().cloned().chain(writable.iter().map(|f| f.join(".git")));

        let mut rules = BTreeMap::new();
        rules.extend(readable.filter_map(real_unless_planted).map(|path| (path, Access::Read)));
        rules.extend(writable.iter().filter_map(real).map(|path| (path, Access::Write)));
        rules.extend(hidden.iter().filter_map(real).map(|path| (path, Access::Hidden)));
        let mut policy = Self { rules, network: *network };
        for path in programs.filter_map(real_unless_planted) {
            if policy.access(&path) == Access::Hidden {
                policy.rules.entry(path).or_insert(Access::Read);
            }
        }
        policy
    }

    pub fn access(&self, path: &Path) -> Access {
        path.ancestors().find_map(|path| self.rules.get(path).copied()).unwrap_or(Access::Read)
    }

    /// The rules that differ from what surrounds them.
    pub fn exceptions(&self) -> impl Iterator<Item = (&Path, Access)> {
        let rules = self.rules.iter().map(|(path, access)| (path.as_path(), *access));
        rules.filter(|(path, access)| {
            path.parent().map_or(Access::Read, |parent| self.access(parent)) != *access
        })
    }

    /// `path`, with its links resolved if they lie in a hidden folder, as those of fnm and Nix do.
    pub fn way_to(&self, path: &Path) -> PathBuf {
        let is_hidden = self.access(path) == Access::Hidden;
        is_hidden.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.to_owned())
    }
}
