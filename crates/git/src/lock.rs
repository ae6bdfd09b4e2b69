//! Taking turns. Muster's locks end with the process that holds them, so none is ever stale.

use std::{
    collections::HashMap,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::{
    error::{At, Result},
    folder::{blocking, if_present, real_path},
};

/// A live git holds a lock for less than this, unless it waits for an editor.
const STALE_AFTER: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

/// One change at a time to each worktree.
#[derive(Clone, Debug, Default)]
pub(crate) struct FolderLocks(Arc<parking_lot::Mutex<HashMap<PathBuf, Weak<Mutex<()>>>>>);

impl FolderLocks {
    pub(crate) async fn lock(&self, folder: &Path) -> OwnedMutexGuard<()> {
        self.mutex(real_path(folder)).lock_owned().await
    }

    fn mutex(&self, folder: PathBuf) -> Arc<Mutex<()>> {
        let mut held = self.0.lock();
        held.retain(|_, mutex| mutex.strong_count() > 0);
        let mutex = held.get(&folder).and_then(Weak::upgrade).unwrap_or_default();
        held.insert(folder, Arc::downgrade(&mutex));
        mutex
    }
}

/// Waits for a lock that every Muster on this repository shares, and holds it until dropped.
pub(crate) async fn lock_repository(common_dir: &Path, purpose: &str) -> Result<File> {
    let path = common_dir.join(format!("muster-{purpose}.flock"));
    blocking(move || {
        let file = File::options().append(true).create(true).open(&path).at(&path)?;
        file.lock().at(&path)?;
        Ok(file)
    })
    .await
}

/// Gives the git that made `lock` a moment to finish, and says whether the file is still there.
pub(crate) async fn lingers(lock: &Path) -> bool {
    let began = Instant::now();
    while let Ok(made) = fs::symlink_metadata(lock).and_then(|found| found.modified()) {
        if made.elapsed().unwrap_or_default().max(began.elapsed()) >= STALE_AFTER {
            return true;
        }
        tokio::time::sleep(POLL).await;
    }
    false
}

/// Removes the lock file of a killed git. Only for files and refs that belong to one run.
pub(crate) async fn clear_stale(lock: &Path) -> Result<()> {
    if lingers(lock).await {
        tracing::warn!(lock = %lock.display(), "removing a lock that a killed git left");
        if_present(fs::remove_file(lock)).at(lock)?;
    }
    Ok(())
}
