//! Watches folders, and can wait until every change made so far has been reported. So a read that
//! follows a write always sees it. Where watching fails, every read is told that anything may
//! have changed, which is polling.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use notify::{
    Config, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher, event::ModifyKind,
};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::sync::watch;

/// macOS watches a whole tree at the price of one folder, and Linux pays for each.
const WATCHES_TREES: bool = cfg!(target_os = "macos");
const BELL_DEADLINE: Duration = Duration::from_secs(2);
/// No event tells of the person's own git configuration, or of an edit through a hard link.
const TRUSTED_FOR: Duration = Duration::from_secs(5 * 60);

pub(crate) enum Touch<'a> {
    /// Something was written into the file.
    Written(&'a Path),
    /// It was made, removed or renamed, or its mode changed.
    Replaced(&'a Path),
    /// Any file may have changed.
    Doubt,
    /// Events were lost, so there may also be folders that are not watched.
    Lost,
}

pub(crate) struct Watch {
    watching: Mutex<Option<Watching>>,
    is_polling: AtomicBool,
    report: Arc<dyn Fn(Touch) + Send + Sync>,
    /// A watched folder of our own. Events come in order, so one from here marks a moment.
    bell: Option<TempDir>,
    rings: AtomicU64,
    heard: watch::Receiver<u64>,
    doubted_at: Mutex<Instant>,
}

struct Watching {
    watcher: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
}

impl Watch {
    /// Watches nothing yet. `report` is called on the watcher's thread.
    pub fn new(
        root: &Path,
        scratch: &Path,
        report: impl Fn(Touch) + Send + Sync + 'static,
    ) -> Self {
        let report = Arc::new(report);
        let bell = tempfile::Builder::new().prefix("bell-").tempdir_in(scratch).ok();
        let (hear, heard) = watch::channel(0);
        let bell_folder = bell.as_ref().map(|bell| bell.path().to_owned());
        let watching = bell_folder.clone().filter(|_| reports_changes(root)).and_then(|bell| {
            let report = report.clone();
            let handler = move |event| hand_on(event, &bell, &hear, &*report);
            let config = Config::default()
                .with_follow_symlinks(false)
                .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
            let watcher = RecommendedWatcher::new(handler, config).ok()?;
            Some(Watching { watcher, folders: BTreeSet::new() })
        });
        let watch = Self {
            is_polling: AtomicBool::new(watching.is_none()),
            watching: Mutex::new(watching),
            report,
            bell,
            rings: AtomicU64::new(0),
            heard,
            doubted_at: Mutex::new(Instant::now()),
        };
        watch.add(bell_folder.as_slice());
        watch
    }

    pub fn is_polling(&self) -> bool {
        self.is_polling.load(Relaxed)
    }

    /// Blocks. Returns the folders that were not watched before.
    pub fn add(&self, folders: &[PathBuf]) -> Vec<PathBuf> {
        let mut slot = self.watching.lock();
        let Some(Watching { watcher, folders: known }) = &mut *slot else { return Vec::new() };
        let mut steps = Vec::new();
        for folder in folders {
            if WATCHES_TREES && folder.ancestors().any(|above| known.contains(above)) {
                continue;
            }
            if known.insert(folder.clone()) {
                let step = if WATCHES_TREES {
                    PathOp::watch_recursive
                } else {
                    PathOp::watch_non_recursive
                };
                steps.push(step(folder.clone()));
            }
        }
        let added = steps.iter().map(|step| step.as_path().to_owned()).collect();
        while !steps.is_empty()
            && let Err(failure) = watcher.update_paths(steps.split_off(0))
        {
            if !is_about_one_folder(&failure.source) {
                tracing::warn!(error = %failure.source, "polling, since files cannot be watched");
                self.is_polling.store(true, Relaxed);
                *slot = None;
                break;
            }
            failure.origin.map(|step| known.remove(step.as_path()));
            steps = failure.remaining;
        }
        added
    }

    /// Blocks. Stops watching these folders and those in them, since others may have their names now.
    pub fn forget(&self, tops: &[PathBuf], spared: &[PathBuf]) {
        let mut slot = self.watching.lock();
        let Some(Watching { watcher, folders }) = &mut *slot else { return };
        let bell = self.bell.as_ref().map(TempDir::path);
        for top in tops {
            let inside = folders.range(top.clone()..).take_while(|folder| folder.starts_with(top));
            let inside = inside.filter(|folder| Some(folder.as_path()) != bell);
            let inside = inside.filter(|folder| !spared.iter().any(|it| folder.starts_with(it)));
            for folder in inside.cloned().collect::<Vec<_>>() {
                // A folder that is gone has ended its own watch.
                let _ = watcher.unwatch(&folder);
                folders.remove(&folder);
            }
        }
    }

    /// Returns once every change that was made before the call has been reported.
    pub async fn catch_up(&self) {
        if self.is_polling() {
            return (self.report)(Touch::Doubt);
        }
        let mut heard = self.heard.clone();
        let answered = async {
            let ring = self.ring()?;
            heard.wait_for(|heard| *heard >= ring).await.ok().map(drop)
        };
        if !matches!(tokio::time::timeout(BELL_DEADLINE, answered).await, Ok(Some(()))) {
            (self.report)(Touch::Lost);
        }
        let mut doubted_at = self.doubted_at.lock();
        if doubted_at.elapsed() > TRUSTED_FOR {
            *doubted_at = Instant::now();
            (self.report)(Touch::Doubt);
        }
    }

    fn ring(&self) -> Option<u64> {
        let ring = self.rings.fetch_add(1, Relaxed) + 1;
        let file = self.bell.as_ref()?.path().join(ring.to_string());
        fs::File::create(&file).and_then(|_| fs::remove_file(&file)).ok().map(|()| ring)
    }
}

fn hand_on(
    event: notify::Result<Event>,
    bell: &Path,
    hear: &watch::Sender<u64>,
    report: &dyn Fn(Touch),
) {
    let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
        return report(Touch::Lost);
    };
    let is_write =
        matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)) | EventKind::Access(_));
    for path in &event.paths {
        match path.strip_prefix(bell) {
            Ok(name) => {
                let ring = name.to_str().and_then(|name| name.parse().ok()).unwrap_or(0);
                hear.send_modify(|heard| *heard = ring.max(*heard));
            }
            Err(_) if is_write => report(Touch::Written(path)),
            Err(_) => report(Touch::Replaced(path)),
        }
    }
}

/// It is gone already, or closed to us. Its parent's watch tells when that changes.
fn is_about_one_folder(error: &notify::Error) -> bool {
    use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match &error.kind {
        notify::ErrorKind::PathNotFound => true,
        notify::ErrorKind::Io(cause) => {
            matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied)
        }
        _ => false,
    }
}

/// A shared file system accepts a watch, and then says nothing of what other machines write.
#[cfg(target_os = "linux")]
fn reports_changes(root: &Path) -> bool {
    // NFS, 9P, FUSE, CIFS, SMB2, Ceph and VirtualBox.
    const SHARED: [u32; 7] =
        [0x6969, 0x0102_1997, 0x6573_5546, 0xFF53_4D42, 0xFE53_4D42, 0x00C3_6400, 0x786F_4256];
    nix::sys::statfs::statfs(root)
        .is_ok_and(|it| !SHARED.contains(&(it.filesystem_type().0 as u32)))
}

#[cfg(not(target_os = "linux"))]
fn reports_changes(root: &Path) -> bool {
    nix::sys::statfs::statfs(root)
        .is_ok_and(|it| matches!(it.filesystem_type_name(), "apfs" | "hfs"))
}
