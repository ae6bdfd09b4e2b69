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

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::{
    Oid, RepoPath,
    command::Site,
    error::{At, GitError, Result},
    folder::{
        entries, if_present, is_folder, metadata_within, read_if_present, temporary_folder_in,
    },
};

/// Tells one version of a file from the next.
type Stamp = (u64, u64, i64, i64);

fn stamp(found: &Metadata) -> Stamp {
    (found.ino(), found.len(), found.mtime(), found.mtime_nsec())
}

const STORE_PREFIX: &str = "muster-backup-";
const MANIFEST: &str = "manifest.json";

pub(super) struct Backup {
    store: TempDir,
    manifest: Manifest,
}

/// Kept on disk beside the old files, so that the next start can undo a merge that was killed.
#[derive(Serialize, Deserialize)]
struct Manifest {
    #[serde(skip)]
    root: PathBuf,
    #[serde(skip)]
    store: PathBuf,
    /// The branch's tip before the merge.
    tip: Oid,
    paths: Vec<RepoPath>,
    saved: Vec<RepoPath>,
    /// The folders on the way to `paths` that existed.
    folders: BTreeSet<RepoPath>,
    /// The files as the merge wrote them, once it has written them all.
    written: Option<HashMap<RepoPath, Stamp>>,
}

impl Backup {
    pub(super) fn take(checkout: &Site, tip: Oid, paths: Vec<RepoPath>) -> Result<Self> {
        let root = checkout.folder.clone();
        let store = temporary_folder_in(&checkout.git_dir, STORE_PREFIX)?;
        let mut folders = places(&paths);
        folders.retain(|folder| is_folder(&root.join(folder)));
        let (saved, written) = (Vec::new(), None);
        let mut manifest =
            Manifest { root, store: store.path().into(), tip, paths, saved, folders, written };
        for path in manifest.files()?.into_keys() {
            let file = manifest.root.join(&path);
            duplicate(&file, &manifest.stored("before", &path)).at(&file)?;
            manifest.saved.push(path);
        }
        let index = checkout.index_file();
        if_present(duplicate(&index, &store.path().join("index"))).at(&index)?;
        manifest.save()?;
        Ok(Self { store, manifest })
    }

    pub(super) fn note_written(&mut self) -> Result<()> {
        self.manifest.written = Some(self.manifest.files()?);
        self.manifest.save()
    }

    /// Restores the files and returns `cause`, with a word on anything that had to be set aside.
    pub(super) fn restore(self, cause: GitError) -> GitError {
        let outcome =
            self.manifest.put_back().inspect_err(|error| tracing::error!(%error, "restoring"));
        if outcome.is_ok() && !self.store.path().join("edited").exists() {
            return cause;
        }
        // What is left is for a person to look at, not for a later start to act on.
        let _ = fs::remove_file(self.store.path().join(MANIFEST));
        GitError::SetAside { cause: Box::new(cause), folder: self.store.keep() }
    }

    /// Undoes the merges that were killed before the branch left `tip`, and forgets the rest. A
    /// file that somebody has saved since stays as they saved it.
    pub(super) fn undo_abandoned(checkout: &Site, tip: &Oid) -> Result<()> {
        let is_store = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(STORE_PREFIX.as_bytes()))
        };
        for store in entries(&checkout.git_dir)?.into_iter().filter(is_store) {
            let Some(text) = read_if_present(&store.join(MANIFEST))? else { continue };
            let manifest: Manifest =
                serde_json::from_slice(&text).map_err(io::Error::from).at(&store)?;
            let manifest =
                Manifest { root: checkout.folder.clone(), store: store.clone(), ..manifest };
            let is_certain = manifest.written.is_some();
            if manifest.tip == *tip {
                manifest.without_later_edits()?.put_back()?;
                if_present(fs::rename(store.join("index"), checkout.index_file())).at(&store)?;
            }
            if is_certain {
                fs::remove_dir_all(&store)
            } else {
                fs::remove_file(store.join(MANIFEST))
            }
            .at(&store)?;
        }
        Ok(())
    }
}

impl Manifest {
    fn save(&self) -> Result<()> {
        let (draft, path) = (self.store.join("manifest.new"), self.store.join(MANIFEST));
        let text = serde_json::to_vec(self).map_err(io::Error::from).at(&path)?;
        fs::write(&draft, text).and_then(|()| fs::rename(&draft, &path)).at(&path)
    }

    fn without_later_edits(mut self) -> Result<Self> {
        let now = self.files()?;
        match &self.written {
            Some(written) => {
                self.paths.retain(|path| written.get(path) == now.get(path));
                self.saved.retain(|path| written.get(path) == now.get(path));
            }
            // Killed while git was writing, its files cannot be told from a person's: set all aside.
            None => self.written = Some(HashMap::new()),
        }
        Ok(self)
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
        self.store.join(version).join(path)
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
