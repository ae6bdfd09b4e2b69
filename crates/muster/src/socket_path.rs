//! A socket's address holds about a hundred bytes, and a home's path may be longer.

use std::{
    io,
    os::unix::{
        fs::{PermissionsExt, symlink},
        net::SocketAddr,
    },
    path::{Path, PathBuf},
};

use muster_protocol::Error;
use tempfile::TempDir;

use crate::home::Home;

/// A path to the home's socket that fits in an address, valid for as long as this value lives.
pub struct SocketPath {
    path: PathBuf,
    _shortcut: Option<TempDir>,
}

impl SocketPath {
    pub fn of(home: &Home) -> Result<Self, Error> {
        let path = home.socket();
        if SocketAddr::from_pathname(&path).is_ok() {
            return Ok(Self { path, _shortcut: None });
        }
        Self::through_link(home).map_err(|cause| Error::io("link to its socket from /tmp", &cause))
    }

    fn through_link(home: &Home) -> io::Result<Self> {
        // Not TMPDIR, which may be the very reason why the path is long.
        let private = std::fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("muster-").permissions(private).tempdir_in("/tmp")?;
        let link = folder.path().join("home");
        symlink(home.path(), &link)?;
        let path = link.join(home.socket().file_name().unwrap_or_default());
        Ok(Self { path, _shortcut: Some(folder) })
    }

    pub fn as_path(&self) -> &Path {
        &self.path
    }
}
