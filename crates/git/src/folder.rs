//! File operations that never follow a link.

use std::{
    ffi::OsStr,
    fs::{self, Metadata, Permissions},
    io::{self, ErrorKind, Write},
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    panic,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use tokio::task::JoinHandle;

use crate::{
    RepoPath,
    error::{At, Result},
};

pub(crate) fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The outcome of a task, or its panic.
pub(crate) async fn finished<T>(task: JoinHandle<T>) -> T {
    match task.await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(outcome) => outcome,
        Err(Ok(payload)) => panic::resume_unwind(payload),
        // Only a runtime that is shutting down cancels the task, and it drops the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    finished(tokio::task::spawn_blocking(work)).await
}

/// `None` when the file does not exist.
pub(crate) fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(path)).at(path)
}

pub(crate) fn metadata(path: &Path) -> Result<Option<Metadata>> {
    if_present(fs::symlink_metadata(path)).at(path)
}

pub(crate) fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

/// What is at `path` under `root`, unless a link or a file is in the way.
pub(crate) fn metadata_within(root: &Path, path: &RepoPath) -> Result<Option<Metadata>> {
    let is_reachable = path.folders().all(|folder| is_folder(&root.join(folder)));
    if is_reachable { metadata(&root.join(path)) } else { Ok(None) }
}

/// Whether there is nothing at `path`, or only an empty folder.
pub(crate) fn is_vacant(path: &Path) -> Result<bool> {
    Ok(match metadata(path)? {
        Some(found) => found.is_dir() && fs::read_dir(path).at(path)?.next().is_none(),
        None => true,
    })
}

/// The paths in a folder, or none if it does not exist.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = if_present(fs::read_dir(folder)).at(folder)?.into_iter().flatten();
    entries.map(|entry| Ok(entry.at(folder)?.path())).collect()
}

/// Everything but folders at or under `path`, without git's own files.
pub(crate) fn files_under(root: &Path, path: &RepoPath) -> Result<Vec<RepoPath>> {
    let (mut files, mut pending) = (Vec::new(), vec![path.clone()]);
    while let Some(path) = pending.pop() {
        if is_folder(&root.join(&path)) {
            let inside = entries(&root.join(&path))?;
            pending.extend(inside.iter().filter_map(|entry| path.join(entry.file_name()?).ok()));
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

/// `path` with the links above it resolved, whether or not it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => {
            parent.canonicalize().unwrap_or_else(|_| real_path(parent)).join(name)
        }
        _ => path.to_owned(),
    }
}

pub(crate) fn temporary_folder() -> Result<TempDir> {
    temporary_folder_in(&std::env::temp_dir(), "muster-")
}

pub(crate) fn temporary_folder_in(parent: &Path, prefix: &str) -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir_in(parent).at(parent)
}

/// Replaces a file whole, so that a crash leaves the old one. Its folder is made if need be.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Deletes whatever is at `path`, read-only folders included.
pub async fn delete(path: &Path) -> Result<()> {
    let path = path.to_owned();
    blocking(move || {
        if !is_folder(&path) {
            return if_present(fs::remove_file(&path)).map(drop).at(&path);
        }
        if fs::remove_dir_all(&path).is_ok() {
            return Ok(());
        }
        let mut pending = vec![path.clone()];
        while let Some(folder) = pending.pop() {
            fs::set_permissions(&folder, Permissions::from_mode(0o700)).at(&folder)?;
            pending.extend(entries(&folder)?.into_iter().filter(|entry| is_folder(entry)));
        }
        fs::remove_dir_all(&path).at(&path)
    })
    .await
}
