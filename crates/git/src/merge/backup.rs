//! Puts a checkout's files back after a merge that failed. Git replaces a file and never writes
//! into it, so a hard link keeps the old one exactly, and getting it back needs neither free space
//! nor the filter that may just have failed.

use std::{
    collections::{BTreeSet, HashMap},
    fs::{self, Metadata},
    io,
    os::unix::fs::{MetadataExt, symlink},
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    RepoPath,
    command::Site,
    error::{At, GitError, Result},
    folder::{is_folder, metadata_within, temporary_folder_in},
};

/// Tells one version of a file from the next.
type Stamp = (u64, u64, i64, i64);

fn stamp(found: &Metadata) -> Stamp {
    (found.ino(), found.len(), found.mtime(), found.mtime_nsec())
}

pub(super) struct Backup {
    root: PathBuf,
    store: TempDir,
    paths: Vec<RepoPath>,
    saved: Vec<RepoPath>,
    /// The folders on the way to `paths` that existed.
    folders: BTreeSet<RepoPath>,
    /// The files as the merge wrote them, once it has written them all.
    written: Option<HashMap<RepoPath, Stamp>>,
}

impl Backup {
    pub(super) fn take(checkout: &Site, paths: Vec<RepoPath>) -> Result<Self> {
        let root = checkout.folder.clone();
        let store = temporary_folder_in(&checkout.git_dir, "muster-backup-")?;
        let mut folders = places(&paths);
        folders.retain(|folder| is_folder(&root.join(folder)));
        let mut backup = Self { root, store, paths, saved: Vec::new(), folders, written: None };
        for path in backup.files()?.into_keys() {
            let file = backup.root.join(&path);
            duplicate(&file, &backup.stored("before", &path)).at(&file)?;
            backup.saved.push(path);
        }
        Ok(backup)
    }

    pub(super) fn note_written(&mut self) -> Result<()> {
        self.written = Some(self.files()?);
        Ok(())
    }

    /// Restores the files and returns `cause`, with a word on anything that had to be set aside.
    pub(super) fn restore(self, cause: GitError) -> GitError {
        let outcome = self.put_back().inspect_err(|error| tracing::error!(%error, "restoring"));
        if outcome.is_ok() && !self.store.path().join("edited").exists() {
            return cause;
        }
        GitError::SetAside { cause: Box::new(cause), folder: self.store.keep() }
    }

    fn put_back(&self) -> Result<()> {
        for (path, now) in self.files()? {
            let file = self.root.join(&path);
            // A person may have saved it while a hook ran.
            if self.written.as_ref().is_some_and(|written| written.get(&path) != Some(&now)) {
                duplicate(&file, &self.stored("edited", &path)).at(&file)?;
            }
            fs::remove_file(&file).at(&file)?;
        }
        for made in places(&self.paths).iter().rev().filter(|path| !self.folders.contains(path)) {
            if metadata_within(&self.root, made)?.is_some() {
                // One that is not empty holds somebody's files, and stays.
                let _ = fs::remove_dir(self.root.join(made));
            }
        }
        for folder in self.folders.iter().map(|folder| self.root.join(folder)) {
            fs::create_dir_all(&folder).at(&folder)?;
        }
        for path in &self.saved {
            let file = self.root.join(path);
            duplicate(&self.stored("before", path), &file).at(&file)?;
        }
        Ok(())
    }

    /// Those of the paths that are files or links now.
    fn files(&self) -> Result<HashMap<RepoPath, Stamp>> {
        let mut files = HashMap::new();
        for path in &self.paths {
            let found = metadata_within(&self.root, path)?.filter(|found| !found.is_dir());
            files.extend(found.map(|found| (path.clone(), stamp(&found))));
        }
        Ok(files)
    }

    fn stored(&self, version: &str, path: &RepoPath) -> PathBuf {
        self.store.path().join(version).join(path)
    }
}

/// The paths and all folders above them.
fn places(paths: &[RepoPath]) -> BTreeSet<RepoPath> {
    paths.iter().flat_map(|path| path.folders().chain([path.clone()])).collect()
}

fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    if from.is_symlink() {
        symlink(fs::read_link(from)?, to)
    } else {
        match fs::hard_link(from, to) {
            // Two spellings of one name, on a disk that ignores case.
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            Err(_) => fs::copy(from, to).map(drop),
            Ok(()) => Ok(()),
        }
    }
}
