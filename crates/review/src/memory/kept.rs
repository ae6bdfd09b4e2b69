//! Versions of files, each in a file named by its id.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use muster_git::{Oid, replace_file};
use muster_protocol::Error;

use crate::text::content::Content;

const KEPT_FOR: Duration = Duration::from_secs(180 * 24 * 60 * 60);

#[derive(Clone, Debug)]
pub(crate) struct Kept(Arc<Path>);

impl Kept {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder.into())
    }

    pub fn has(&self, id: &Oid) -> bool {
        self.path(id).exists()
    }

    pub fn read(&self, id: &Oid) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(self.path(id))?, Vec::new());
        file.read_to_end(&mut bytes)?;
        let _ = file.set_modified(SystemTime::now());
        Ok(bytes)
    }

    /// Content that could not be read is not kept.
    pub fn keep(&self, id: &Oid, content: &Content) -> Result<(), Error> {
        let Ok(bytes) = content.bytes("") else { return Ok(()) };
        let path = self.path(id);
        let renewed = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        let kept = renewed.or_else(|_| replace_file(&path, bytes));
        kept.map_err(|cause| Error::io("keep a copy of the file", &cause))
    }

    /// Blocks. Removes what has not been used for half a year.
    pub fn sweep(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|metadata| metadata.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|idle| idle > KEPT_FOR)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn path(&self, id: &Oid) -> PathBuf {
        self.0.join(id.as_str())
    }
}
