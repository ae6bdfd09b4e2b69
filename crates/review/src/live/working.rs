//! The uncommitted files of a checkout, kept up to date path by path. Git says which folders are
//! ignored, and every other one is watched.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs, mem,
    path::PathBuf,
    sync::Arc,
};

use muster_git::{Oid, RepoPath, WorkingFile};
use muster_protocol::Error;

use super::{checkout::Checkout, stale::StaleFiles};
use crate::tasks::blocking;

/// With more paths than this, one look at everything is quicker.
const NAMED_PATHS: usize = 64;
/// What is left after this many rounds of new folders waits for the next read.
const ROUNDS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Working {
    pub head: Option<Oid>,
    pub files: BTreeMap<RepoPath, WorkingFile>,
}

impl Checkout {
    /// The same value as last time unless something changed. `head` is what HEAD should be.
    pub(super) async fn working(
        self: &Arc<Self>,
        head: Option<&Oid>,
    ) -> Result<Arc<Working>, Error> {
        let mut known = self.working.lock().await;
        let mut stale = mem::take(&mut self.stale.lock().files);
        stale.lost |= known.is_none();
        let before = known.take().unwrap_or_default();
        stale.all |= stale.lost || before.head.as_ref() != head;
        if !stale.all && stale.paths.is_empty() {
            return Ok(known.insert(before).clone());
        }
        let now = self.read_again(Working::clone(&before), stale).await?;
        Ok(known.insert(if now == *before { before } else { Arc::new(now) }).clone())
    }

    async fn read_again(
        self: &Arc<Self>,
        mut working: Working,
        stale: StaleFiles,
    ) -> Result<Working, Error> {
        let paths = outermost(stale.paths);
        let mut unwalked =
            if stale.lost { vec![None] } else { paths.iter().cloned().map(Some).collect() };
        let mut within = if stale.all { Vec::new() } else { paths };
        for round in 0..ROUNDS {
            let freed = self.read_status(&mut working, &within).await?;
            unwalked.extend(freed.into_iter().map(Some));
            let (checkout, tops) = (self.clone(), mem::take(&mut unwalked));
            let untracked = working.files.iter().filter(|(_, file)| file.untracked);
            let repositories = untracked.map(|(path, _)| path.clone()).collect();
            // A file that was written before its folder was watched is found by one more look.
            let newly_watched = blocking(move || checkout.watch_under(tops, &repositories)).await?;
            if newly_watched.is_empty() {
                break;
            }
            within = newly_watched.into_iter().collect::<Option<_>>().unwrap_or_default();
            self.stale.lock().files.all |= round + 1 == ROUNDS;
        }
        Ok(working)
    }

    /// Reads `within` anew, or everything if it is empty. Returns what is no longer ignored.
    async fn read_status(
        &self,
        working: &mut Working,
        within: &[RepoPath],
    ) -> Result<Vec<RepoPath>, Error> {
        let (reader, closed) = (&self.store.reader, self.closed.as_ref());
        let mut within = if within.len() > NAMED_PATHS { &[] } else { within };
        let mut read = reader.working_files(within, closed).await?;
        if !within.is_empty() && read.head != working.head {
            within = &[];
            read = reader.working_files(within, closed).await?;
        }
        let was_read =
            |path: &RepoPath| within.is_empty() || within.iter().any(|top| path.is_within(top));
        working.files.retain(|path, _| !was_read(path));
        working.files.extend(read.files);
        working.head = read.head;

        let ignored = &mut self.stale.lock().ignored;
        let mut freed: Vec<_> = ignored.extract_if(was_read).collect();
        ignored.extend(read.ignored);
        freed.retain(|path| !ignored.contains(path));
        Ok(freed)
    }

    /// Blocks. `None` is the root. Returns the tops under which there is a folder to watch.
    fn watch_under(
        &self,
        tops: Vec<Option<RepoPath>>,
        untracked: &HashSet<RepoPath>,
    ) -> Vec<Option<RepoPath>> {
        if self.watch.is_polling() {
            return Vec::new();
        }
        self.watch.forget(&tops.iter().map(|top| self.locate(top)).collect::<Vec<_>>());
        if tops.contains(&None) {
            // The root may hold them, so they were forgotten with it.
            self.watch_git_folders();
            self.stale.lock().refs = true;
        }
        let is_real_folder = |top: &_| {
            self.locate(top)
                .canonicalize()
                .is_ok_and(|real| real == self.locate(top) && real.is_dir())
        };
        let tops = tops.into_iter().filter(is_real_folder);
        tops.filter(|top| self.watch_tree(top.clone(), untracked)).collect()
    }

    /// Level by level: a folder is watched before it is listed, so none made meanwhile is missed.
    fn watch_tree(&self, top: Option<RepoPath>, untracked: &HashSet<RepoPath>) -> bool {
        let (mut level, mut is_news) = (vec![top], false);
        while !level.is_empty() {
            {
                let ignored = &self.stale.lock().ignored;
                level.retain(|folder| !folder.as_ref().is_some_and(|it| ignored.contains(it)));
            }
            is_news |= self.watch.add(&level.iter().map(|it| self.locate(it)).collect::<Vec<_>>());
            level = level.iter().flat_map(|it| self.folders_in(it, untracked)).map(Some).collect();
        }
        is_news
    }

    /// None for another repository, of which only the checked-out commit is shown.
    fn folders_in(
        &self,
        folder: &Option<RepoPath>,
        untracked: &HashSet<RepoPath>,
    ) -> Vec<RepoPath> {
        let mut folders = Vec::new();
        for entry in fs::read_dir(self.locate(folder)).into_iter().flatten().flatten() {
            let (name, is_folder) =
                (entry.file_name(), entry.file_type().is_ok_and(|it| it.is_dir()));
            match folder {
                Some(nested) if name == ".git" => {
                    self.watch_nested(nested, entry.path());
                    if !is_folder || untracked.contains(nested) {
                        return Vec::new();
                    }
                }
                Some(parent) if is_folder => folders.extend(parent.join(name)),
                None if is_folder => folders.extend(RepoPath::from_bytes(name.as_encoded_bytes())),
                _ => {}
            }
        }
        folders
    }

    fn watch_nested(&self, checkout: &RepoPath, dot_git: PathBuf) {
        let is_pointer = dot_git.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() < 8192);
        let pointer = is_pointer.then(|| fs::read_to_string(&dot_git).ok()).flatten();
        let pointer = pointer.as_deref().and_then(|text| text.strip_prefix("gitdir:"));
        let folder = pointer.map_or(dot_git, |to| self.root().join(checkout).join(to.trim()));
        if let Some(folder) =
            folder.canonicalize().ok().filter(|it| !self.store.reader.git_folders().contains(it))
        {
            self.stale.lock().nested.insert(folder.clone(), checkout.clone());
            self.watch.add(&[folder]);
        }
    }

    fn locate(&self, folder: &Option<RepoPath>) -> PathBuf {
        folder.as_ref().map_or_else(|| self.root().to_owned(), |inside| self.root().join(inside))
    }
}

fn outermost(paths: BTreeSet<RepoPath>) -> Vec<RepoPath> {
    let is_outermost = |path: &&RepoPath| !path.folders().any(|folder| paths.contains(&folder));
    paths.iter().filter(is_outermost).cloned().collect()
}
