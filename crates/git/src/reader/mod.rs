//! Reading a checkout for review. Nothing is written into the repository or fetched into it, and no
//! program runs that only the repository's own configuration names, since an agent can write that.

mod blobs;
mod history;
mod pairs;
mod working;

use std::{
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use tempfile::TempDir;

pub use self::{
    blobs::{Blob, Blobs},
    pairs::Pair,
    working::{Unread, WorkingFile, WorkingFiles},
};
use crate::{
    Repository, Worktree,
    command::Site,
    error::{At, Result},
    folder::temporary_folder_in,
};

/// A larger version of a file is listed, and not read.
pub const VERSION_BYTES: u64 = 16 << 20;

const APART: &str = "apart";
const SETTINGS: [&str; 3] = ["core.fsync=none", "core.looseCompression=0", "protocol.allow=never"];

#[derive(Debug)]
pub struct Reader {
    /// Sees the checkout, and writes objects into `scratch`.
    checkout: Repository,
    /// The person's own checkout, whose attributes a worktree's change cannot rewrite.
    own: Site,
    scratch: TempDir,
    /// The bytes of all reads of the working tree, and of the largest.
    copied: Mutex<(u64, u64)>,
}

impl Repository {
    /// Reads this checkout, or one of its worktrees. Uncommitted content is kept in a folder under
    /// `scratch` for as long as the reader lives.
    pub fn reader(&self, worktree: Option<&Worktree>, scratch: &Path) -> Result<Reader> {
        worktree.map(Worktree::require_folder).transpose()?;
        let scratch = temporary_folder_in(scratch, "reader-")?;
        let objects = scratch.path().join("objects");
        let info = objects.join("info");
        fs::create_dir_all(&info).at(&info)?;
        let shared = self.common_dir.join("objects");
        let apart = scratch.path().join(APART);
        let alternates = [&apart, &shared].map(|folder| folder.as_os_str().as_bytes()).join(&b'\n');
        fs::create_dir(&apart)
            .and_then(|()| fs::write(info.join("alternates"), alternates))
            .at(&info)?;
        let private = |site: &Site| {
            site.with_env("GIT_OBJECT_DIRECTORY", &objects)
                .with_env("GIT_NO_LAZY_FETCH", "1")
                .with_env("GIT_ALLOW_PROTOCOL", "none")
                .with_settings(SETTINGS)
        };
        let site = private(worktree.map_or(&self.site, |worktree| &worktree.site));
        Ok(Reader {
            checkout: Self { site, ..self.clone() },
            own: private(&self.site),
            copied: Mutex::default(),
            scratch,
        })
    }
}

impl Reader {
    /// For questions about refs and history.
    pub fn repository(&self) -> &Repository {
        &self.checkout
    }

    /// The checkout's own git folder, then the one that all worktrees share. They may be the same.
    pub fn git_folders(&self) -> [PathBuf; 2] {
        self.checkout.git_folders()
    }

    /// At most this much of the scratch folder holds versions that are no longer on disk.
    pub fn superseded_bytes(&self) -> u64 {
        let (all, largest) = *self.copied.lock();
        all - largest
    }

    /// `site` without the repository's objects. Where git finds one that it was about to write, it
    /// renews that file's time instead, and leaves us to depend on it.
    fn apart(&self, site: &Site) -> Site {
        site.with_env("GIT_OBJECT_DIRECTORY", self.scratch.path().join(APART))
    }

    fn site(&self) -> &Site {
        &self.checkout.site
    }

    /// `site` with an empty index of its own, which lasts as long as the folder.
    fn with_empty_index(&self, site: &Site) -> Result<(Site, TempDir)> {
        let folder = temporary_folder_in(self.scratch.path(), "index-")?;
        let site = site.with_settings(["core.sparseCheckout=false", "index.sparse=false"]);
        Ok((site.with_env("GIT_INDEX_FILE", folder.path().join("index")), folder))
    }
}
