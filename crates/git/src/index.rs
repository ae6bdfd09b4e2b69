//! Changing an index, and private copies that leave a checkout's own index alone.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    Oid, RepoPath,
    change::Entry,
    command::Site,
    error::{At, Result},
    folder::{if_present, temporary_folder},
};

/// A path and what it should hold; `None` removes it.
pub(crate) type Edit = (RepoPath, Option<Entry>);

#[derive(Debug)]
pub(crate) struct PrivateIndex {
    /// Runs git on this index.
    pub(crate) site: Site,
    folder: TempDir,
}

impl PrivateIndex {
    pub(crate) fn copy_of(site: &Site) -> Result<Self> {
        Self::copy_into(site, temporary_folder()?)
    }

    pub(crate) fn copy_into(site: &Site, folder: TempDir) -> Result<Self> {
        let (source, copy) = (site.index_file(), folder.path().join("index"));
        if let Some(original) = if_present(File::open(&source)).at(&source)? {
            copy_with_time(original, &copy).at(&copy)?;
        }
        Ok(Self { site: site.with_env("GIT_INDEX_FILE", copy), folder })
    }

    /// A folder for other files that should go when the index does.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }
}

/// Git trusts a file's size and time only if they are older than the index, so a copy with a
/// later time would hide an edit made just after the index was written.
fn copy_with_time(mut original: File, to: &Path) -> io::Result<()> {
    let mut copy = File::create(to)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}

impl Site {
    pub(crate) fn index_file(&self) -> PathBuf {
        let private = self.env.iter().rfind(|(name, _)| *name == "GIT_INDEX_FILE");
        private.map_or_else(|| self.git_dir.join("index"), |(_, path)| path.into())
    }

    pub(crate) async fn edit_index(&self, edits: &[Edit]) -> Result<()> {
        let mut input = Vec::new();
        for (path, entry) in edits {
            let entry = match entry {
                Some(entry) => format!("{} {}\t", entry.mode, entry.id),
                None => format!("0 {}\t", self.format.empty_tree()),
            };
            input.extend([entry.as_bytes(), path.as_bytes(), b"\0"].concat());
        }
        if !input.is_empty() {
            self.git(&["update-index", "-z", "--index-info"]).input(input).run().await?;
        }
        Ok(())
    }

    /// Runs `update-index` with `options` on each path.
    pub(crate) async fn update_index(&self, options: &[&str], paths: &[RepoPath]) -> Result<()> {
        let input: Vec<u8> =
            paths.iter().flat_map(|path| [path.as_bytes(), b"\0"].concat()).collect();
        if !input.is_empty() {
            let update = self.git(&["update-index"]).args(options).args(["-z", "--stdin"]);
            update.input(input).run().await?;
        }
        Ok(())
    }

    /// Makes the index hold `present` as they are on disk, and drop `absent`.
    pub(crate) async fn take_from_disk(
        &self,
        present: &[RepoPath],
        absent: &[RepoPath],
    ) -> Result<()> {
        self.update_index(&["--force-remove"], absent).await?;
        self.update_index(&["--add", "--remove", "--replace"], present).await
    }

    pub(crate) async fn write_tree(&self) -> Result<Oid> {
        self.git(&["write-tree"]).oid().await
    }
}
