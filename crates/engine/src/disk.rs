//! Room to say that the disk is full. A reserve file holds a little space back while runs work,
//! and is given up when a write fails, so that the run's ending can still be saved and shown.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use muster_protocol::Error;

const RESERVE_BYTES: usize = 2 << 20;
/// With less than this free, a command that failed most likely failed for want of space.
const NEARLY_FULL_BYTES: u64 = 256 * 1024;

#[derive(Debug)]
pub(crate) struct Disk {
    home: PathBuf,
    reserve: PathBuf,
}

impl Disk {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), reserve: home.join("reserve") }
    }

    /// Refuses new work when the reserve cannot be had.
    pub async fn hold_reserve(&self) -> Result<(), Error> {
        let held = self.reserve.metadata().is_ok_and(|file| file.len() == RESERVE_BYTES as u64);
        let written = if held {
            Ok(())
        } else {
            tokio::fs::write(&self.reserve, vec![1; RESERVE_BYTES]).await
        };
        let refusal = match written {
            Err(cause) => Error::io("start work", &cause),
            Ok(()) if self.is_nearly_full() => Error::storage_full("start work"),
            Ok(()) => return Ok(()),
        };
        self.release_reserve();
        Err(refusal)
    }

    pub fn release_reserve(&self) {
        // It may have been released already.
        let _ = fs::remove_file(&self.reserve);
    }

    pub fn is_nearly_full(&self) -> bool {
        free_bytes(&self.home).is_ok_and(|bytes| bytes < NEARLY_FULL_BYTES)
    }
}

pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let disk = nix::sys::statvfs::statvfs(folder)?;
    // The widths of these two differ between systems.
    let bytes = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
    Ok(u64::try_from(bytes).unwrap_or(u64::MAX))
}
