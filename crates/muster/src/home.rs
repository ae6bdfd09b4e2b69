//! The folder that holds all state. One hub uses it at a time, by a lock that the system releases
//! when its holder ends, however that happens.

use std::{
    env,
    fs::{self, DirBuilder, File, Permissions, TryLockError},
    io,
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};

use directories::BaseDirs;
use muster_protocol::{Error, ErrorCode};

const PRIVATE: u32 = 0o700;

#[derive(Clone)]
pub struct Home(PathBuf);

pub struct HomeLock {
    _file: File,
}

impl Home {
    /// Makes the folder when it is missing.
    pub fn open() -> Result<Self, Error> {
        let named = env::var_os("MUSTER_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
        let path = named.or_else(|| Some(BaseDirs::new()?.data_dir().join("muster")));
        let path = path.ok_or_else(|| {
            Error::invalid("This account has no home folder.")
                .with_hint("Set MUSTER_HOME to a folder for Muster's state.")
        })?;
        prepare(&path).map(Self).map_err(|cause| unusable(&path, &cause))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("hub.db")
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("hub.sock")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub fn demos(&self) -> PathBuf {
        self.0.join("demo")
    }

    /// The state of `muster daemon`, which shares no run or setting with this home's own hub.
    pub fn daemon(&self) -> PathBuf {
        self.0.join("daemon")
    }

    /// `None` while another process holds the hub's lock.
    pub fn try_lock(&self) -> Result<Option<HomeLock>, Error> {
        self.lock(&self.0.join("hub.lock"))
    }

    /// The same for `muster daemon`.
    pub fn try_lock_daemon(&self) -> Result<Option<HomeLock>, Error> {
        prepare(&self.daemon()).map_err(|cause| unusable(&self.0, &cause))?;
        self.lock(&self.daemon().join("daemon.lock"))
    }

    fn lock(&self, path: &Path) -> Result<Option<HomeLock>, Error> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.map_err(|cause| unusable(&self.0, &cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(HomeLock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(unusable(&self.0, &cause)),
        }
    }
}

fn prepare(path: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(PRIVATE).create(path)?;
    // A folder that holds files already may be more than Muster's, so it keeps its mode. One that
    // belongs to somebody else, as a container's volume may, cannot be changed but can be used.
    if fs::read_dir(path)?.next().is_none() {
        let _ = fs::set_permissions(path, Permissions::from_mode(PRIVATE));
    }
    path.canonicalize()
}

fn unusable(path: &Path, cause: &io::Error) -> Error {
    let error = Error::io(&format!("use {} as its home", path.display()), cause);
    if error.code == ErrorCode::StorageFull {
        return error;
    }
    Error::invalid(error.message).with_hint("Set MUSTER_HOME to a folder that you can write to.")
}
