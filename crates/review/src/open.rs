//! The folders that are open for review. One closes when nobody has read it for a while.

use std::{
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use hashlink::LruCache;
use muster_protocol::Error;
use parking_lot::Mutex;

/// Each takes a thread, and one of the 128 watchers that Linux gives a user.
const MOST_OPEN: usize = 16;
const OPEN_FOR: Duration = Duration::from_secs(10 * 60);

/// Tells a folder from another that has taken its name.
type Identity = Vec<Option<(u64, u64, Option<SystemTime>)>>;

pub(crate) struct Open<T>(Arc<Mutex<LruCache<PathBuf, Slot<T>>>>);

struct Slot<T> {
    value: Arc<T>,
    folders: Vec<PathBuf>,
    identity: Identity,
    used: Instant,
}

fn identify(folders: &[PathBuf]) -> Identity {
    let metadata = folders.iter().map(|folder| folder.symlink_metadata().ok());
    metadata.map(|it| it.map(|it| (it.dev(), it.ino(), it.created().ok()))).collect()
}

impl<T: Send + Sync + 'static> Open<T> {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(LruCache::new(MOST_OPEN))))
    }

    pub fn get(&self, root: &Path) -> Option<Arc<T>> {
        let mut slots = self.0.lock();
        let slot = slots.get_mut(root).filter(|slot| identify(&slot.folders) == slot.identity)?;
        slot.used = Instant::now();
        Some(slot.value.clone())
    }

    pub fn close(&self, root: &Path) {
        self.0.lock().remove(root);
    }

    /// `open` gives the value, and the other folders that it stands or falls with.
    pub fn get_or_open(
        &self,
        root: &Path,
        open: impl FnOnce() -> Result<(T, Vec<PathBuf>), Error>,
    ) -> Result<Arc<T>, Error> {
        if let Some(known) = self.get(root) {
            return Ok(known);
        }
        let (value, mut folders) = open()?;
        folders.push(root.to_owned());
        let (value, identity) = (Arc::new(value), identify(&folders));
        let mut slots = self.0.lock();
        // Another reader may have opened it meanwhile, and all must share one.
        if let Some(slot) = slots.get(root).filter(|slot| slot.identity == identity) {
            return Ok(slot.value.clone());
        }
        let slot = Slot { value: value.clone(), folders, identity, used: Instant::now() };
        if slots.insert(root.to_owned(), slot).is_none() {
            self.close_when_idle(root.to_owned());
        }
        Ok(value)
    }

    fn close_when_idle(&self, root: PathBuf) {
        let slots = Arc::downgrade(&self.0);
        let time_left = move || {
            let slots = slots.upgrade()?;
            let mut slots = slots.lock();
            let left = OPEN_FOR.checked_sub(slots.peek(&root)?.used.elapsed());
            left.or_else(|| slots.remove(&root).and(None))
        };
        tokio::spawn(async move {
            while let Some(left) = time_left() {
                tokio::time::sleep(left).await;
            }
        });
    }
}
