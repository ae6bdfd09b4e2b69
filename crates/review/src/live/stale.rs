//! Sorts a watcher's events by what they make stale. Nothing here does I/O.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Component, Path, PathBuf},
};

use muster_git::RepoPath;

use super::watch::Touch;

const NOTED_PATHS: usize = 20_000;
/// These change what git says about other files.
const RULE_FILES: [&str; 3] = [".gitignore", ".gitattributes", ".gitmodules"];

#[derive(Debug, Default)]
pub(super) struct StaleFiles {
    /// Every file must be looked at.
    pub all: bool,
    /// Every folder must be watched anew.
    pub lost: bool,
    pub paths: BTreeSet<RepoPath>,
}

#[derive(Debug, Default)]
pub(super) struct Stale {
    pub root: PathBuf,
    pub git_folders: [PathBuf; 2],
    pub ignored: HashSet<RepoPath>,
    /// The git folder of each repository inside this one, and where it is checked out.
    pub nested: HashMap<PathBuf, RepoPath>,
    pub refs: bool,
    /// The git folders must be watched anew.
    pub lost_git_folders: bool,
    pub files: StaleFiles,
}

impl Stale {
    /// Returns whether the event matters.
    pub fn note(&mut self, touch: Touch) -> bool {
        let (path, is_write) = match touch {
            Touch::Written(path) => (path, true),
            Touch::Replaced(path) => (path, false),
            Touch::Doubt | Touch::Lost => {
                self.files.lost |= matches!(touch, Touch::Lost);
                self.lost_git_folders |= matches!(touch, Touch::Lost);
                (self.refs, self.files.all) = (true, true);
                return true;
            }
        };
        if let Some(checkout) = path.parent().and_then(|folder| self.nested.get(folder)) {
            return self.note_file(checkout.clone());
        }
        let [own, shared] = &self.git_folders;
        match (path.strip_prefix(own), path.strip_prefix(shared), path.strip_prefix(&self.root)) {
            (Ok(inside), ..) => self.note_git_file(inside, true),
            (_, Ok(inside), _) => self.note_git_file(inside, false),
            (.., Ok(inside)) => self.note_working_file(inside, is_write),
            _ => false,
        }
    }

    fn note_git_file(&mut self, path: &Path, is_own: bool) -> bool {
        let first = path.iter().next().and_then(OsStr::to_str).unwrap_or_default();
        match first {
            // Git writes a lock and renames it, which is an event of its own.
            _ if path.extension().is_some_and(|ending| ending == "lock") => return false,
            "HEAD" | "refs" | "packed-refs" | "reftable" | "shallow" => self.refs = true,
            // The folder itself was moved, which ends its watch even if it comes back.
            "" if path.as_os_str().is_empty() => return self.note(Touch::Lost),
            _ if first.ends_with("_HEAD") => self.refs = true,
            "index" if is_own => self.files.all = true,
            "config" | "config.worktree" | "info" => (self.refs, self.files.all) = (true, true),
            _ => return false,
        }
        true
    }

    fn note_working_file(&mut self, path: &Path, is_write: bool) -> bool {
        let is_git = |part: &Component| part.as_os_str().eq_ignore_ascii_case(".git");
        let outside_git: PathBuf = path.components().take_while(|part| !is_git(part)).collect();
        let Ok(path) = RepoPath::from_bytes(outside_git.as_os_str().as_bytes()) else {
            return self.note(Touch::Lost);
        };
        if path.folders().any(|folder| self.ignored.contains(&folder)) {
            return false;
        }
        if RULE_FILES.iter().any(|name| outside_git.ends_with(name)) {
            self.files.all = true;
        } else if is_write && self.ignored.contains(&path) {
            return false;
        }
        self.note_file(path)
    }

    fn note_file(&mut self, path: RepoPath) -> bool {
        if self.files.paths.len() < NOTED_PATHS {
            self.files.paths.insert(path);
        } else {
            (self.files.all, self.files.lost) = (true, true);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the write matters, and what is stale after it: refs, every file, single paths.
    fn after_writing(path: &str) -> (bool, bool, bool, Vec<String>) {
        let inside = |text| RepoPath::parse(text).unwrap();
        let mut stale = Stale {
            root: "/w".into(),
            git_folders: ["/r/.git/worktrees/w".into(), "/r/.git".into()],
            ignored: [inside("target"), inside("x.log")].into(),
            nested: [("/r/.git/worktrees/w/modules/lib".into(), inside("lib"))].into(),
            ..Stale::default()
        };
        let matters = stale.note(Touch::Written(Path::new(path)));
        let paths = stale.files.paths.iter().map(RepoPath::to_string).collect();
        (matters, stale.refs, stale.files.all, paths)
    }

    #[test]
    fn each_event_makes_only_its_own_part_stale() {
        let quiet = ["/w/target/a/.gitignore", "/w/x.log", "/r/.git/index", "/r/.git/refs/a.lock"];
        for path in quiet {
            assert_eq!(after_writing(path), (false, false, false, vec![]), "{path}");
        }
        assert_eq!(after_writing("/r/.git/refs/heads/main"), (true, true, false, vec![]));
        assert_eq!(after_writing("/r/.git/worktrees/w/index"), (true, false, true, vec![]));
        assert!(after_writing("/r/.git/FETCH_HEAD").1);
        assert!(after_writing("/w/src/.gitignore").2);
        let files = [
            ("/w/Cargo.lock", "Cargo.lock"),
            ("/w/new/.git/HEAD", "new"),
            ("/r/.git/worktrees/w/modules/lib/HEAD.lock", "lib"),
        ];
        for (path, noted) in files {
            assert_eq!(after_writing(path), (true, false, false, vec![noted.to_owned()]));
        }
    }
}
