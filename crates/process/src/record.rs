//! One empty file per running program, named `MARK` before it starts and `MARK-PID-TIME` after.
//! Names take no data blocks, so a record can usually be made even on a full disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    family::{self, Family},
    sandbox::private_folder,
};

/// A start time is derived from the boot time, which moves when the clock is adjusted.
const CLOCK_SLACK_SECONDS: u64 = 2;

#[derive(Debug)]
pub(crate) struct Record {
    path: PathBuf,
    mark: String,
}

impl Record {
    pub(crate) fn create(folder: &Path, mark: String) -> io::Result<Self> {
        let path = folder.join(&mark);
        fs::File::create(&path)?;
        Ok(Self { path, mark })
    }

    pub(crate) fn mark(&self) -> &str {
        &self.mark
    }

    pub(crate) fn note_pid(&mut self, pid: u32) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let path = self.path.with_file_name(format!("{}-{pid}-{now}", self.mark));
        // Without the pid, the mark alone still finds the program.
        if fs::rename(&self.path, &path).is_ok() {
            self.path = path;
        }
    }

    pub(crate) fn all(folder: &Path) -> Vec<Self> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| {
                let name = entry.file_name().into_string().ok()?;
                let mark = name
                    .split('-')
                    .next()
                    .filter(|mark| mark.len() == crate::programs::MARK_CHARACTERS)?;
                Some(Self { mark: mark.to_owned(), path: entry.path() })
            })
            .collect()
    }

    /// The recorded process, unless its id has since gone to another program.
    pub(crate) fn leader(&self) -> Option<u32> {
        let mut parts = self.path.file_name()?.to_str()?.split('-').skip(1);
        let pid = parts.next()?.parse().ok()?;
        let recorded: u64 = parts.next()?.parse().ok()?;
        (family::started_at(pid)?.abs_diff(recorded) <= CLOCK_SLACK_SECONDS).then_some(pid)
    }

    /// Ends the program's family, then forgets it. Blocks, and returns how many it ended.
    pub(crate) fn reap(self, leader: Option<u32>) -> usize {
        let ended = Family::new(self.mark.clone(), leader).end();
        self.forget();
        ended
    }

    pub(crate) fn forget(self) {
        private_folder::remove(&self.mark);
        if let Err(error) = fs::remove_file(&self.path) {
            tracing::warn!(%error, path = %self.path.display(), "could not remove a program's record");
        }
    }
}
