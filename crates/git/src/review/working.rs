//! A worktree's files as a tree, made in a private index and object folder. No filter runs that
//! only the repository's own configuration defines, since an agent can write that.

use std::{collections::HashMap, ffi::OsString, fs, os::unix::ffi::OsStrExt};

use muster_protocol::{FileStatus, Scope};

use crate::{
    Oid, RepoPath, Repository, Worktree,
    command::Site,
    error::{At, GitError, Result},
    index::PrivateIndex,
    stage::{Purpose, Rules},
    status::Status,
};

const OBJECTS: &str = "objects";

#[derive(Debug)]
pub(super) struct WorkingState {
    pub(super) head: Oid,
    pub(super) is_dirty: bool,
    /// Absent when nothing uncommitted is shown.
    pub(super) tree: Option<Oid>,
    pub(super) marks: HashMap<RepoPath, FileStatus>,
    index: PrivateIndex,
}

impl WorkingState {
    pub(super) async fn read(
        repository: &Repository,
        worktree: &Worktree,
        leave_out: &[RepoPath],
        scope: Scope,
    ) -> Result<Self> {
        let index = PrivateIndex::copy_of(&worktree.site)?;
        let info = index.folder().join(OBJECTS).join("info");
        fs::create_dir_all(&info).at(&info)?;
        let shared = repository.common_dir.join(OBJECTS);
        fs::write(info.join("alternates"), shared.as_os_str().as_bytes()).at(&info)?;
        let mut lfs_storage = OsString::from("lfs.storage=");
        lfs_storage.push(index.folder().join("lfs"));
        let site = with_objects(&index.site, &index)
            .with_settings(without_own_filters(&worktree.site).await?)
            .with_settings([lfs_storage]);

        let status = Status::read(&site).await?;
        let head = status.head.clone().ok_or(GitError::NoCommits)?;
        let conflicted = status.conflicted().into_iter().map(|path| (path, FileStatus::Conflicted));
        let mut marks: HashMap<_, _> = conflicted.collect();
        let rules = Rules::new(Purpose::Result, leave_out);
        let is_dirty = rules.finds_changes(&status);
        let mut tree = None;
        if is_dirty && scope != Scope::Branch {
            let staged = rules.stage(&site, status, std::slice::from_ref(&head)).await?;
            marks.extend(staged.untracked.into_iter().map(|path| (path, FileStatus::Untracked)));
            tree = staged.tree;
        }
        Ok(Self { head, is_dirty, tree, marks, index })
    }

    /// `site`, able to read this state's objects too.
    pub(super) fn lend_objects(&self, site: &Site) -> Site {
        with_objects(site, &self.index)
    }
}

fn with_objects(site: &Site, index: &PrivateIndex) -> Site {
    site.with_env("GIT_OBJECT_DIRECTORY", index.folder().join(OBJECTS))
}

/// Settings that put each filter back to what the person's own configuration says, or to nothing.
async fn without_own_filters(site: &Site) -> Result<Vec<String>> {
    let read = site.git(&["config", "-z", "--show-scope", "--get-regexp", r"^filter\."]);
    let listing = String::from_utf8_lossy(&read.optional().await?.unwrap_or_default()).into_owned();
    let records: Vec<_> = listing.split('\0').collect();
    let (mut personal, mut settings) = (HashMap::new(), Vec::new());
    for pair in records.chunks_exact(2) {
        let (key, value) = pair[1].split_once('\n').unwrap_or((pair[1], "true"));
        if !matches!(pair[0], "local" | "worktree") {
            personal.insert(key, value);
        } else if key.contains(['=', char::REPLACEMENT_CHARACTER]) {
            // Such a name cannot be overridden on the command line.
            return Err(GitError::invalid("name of a filter", key));
        } else {
            settings.push(format!("{key}={}", personal.get(key).unwrap_or(&"")));
        }
    }
    Ok(settings)
}
