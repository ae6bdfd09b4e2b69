//! A confined program's own folder. It is named after the program's mark, so that whoever reaps
//! the program finds it, after a crash too.

use std::{
    env,
    fs::{self, DirBuilder, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};

const OWNER_ONLY: u32 = 0o700;

fn path(mark: &str) -> PathBuf {
    env::temp_dir().join(format!("muster-{mark}"))
}

pub(super) fn create(mark: &str) -> io::Result<PathBuf> {
    let folder = path(mark);
    DirBuilder::new().mode(OWNER_ONLY).create(&folder)?;
    fs::create_dir(temporary(&folder))?;
    folder.canonicalize()
}

pub(super) fn temporary(folder: &Path) -> PathBuf {
    folder.join("tmp")
}

pub(crate) fn remove(mark: &str) {
    let folder = path(mark);
    if fs::remove_dir_all(&folder).is_err_and(|error| error.kind() != io::ErrorKind::NotFound) {
        unlock(folder.clone());
        if let Err(error) = fs::remove_dir_all(&folder) {
            tracing::warn!(%error, path = %folder.display(), "could not remove a temporary folder");
        }
    }
}

/// Go, and tests of permissions, leave folders that their owner may not empty.
fn unlock(folder: PathBuf) {
    let mut pending = vec![folder];
    while let Some(folder) = pending.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(OWNER_ONLY));
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        pending.extend(folders.map(|entry| entry.path()));
    }
}
