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
        let now = self.read_again(Working::clone(&before), stale, head).await?;
        Ok(known.insert(if now == *before { before } else { Arc::new(now) }).clone())
    }

    async fn read_again(
        self: &Arc<Self>,
        mut working: Working,
        stale: StaleFiles,
        head: Option<&Oid>,
    ) -> Result<Working, Error> {
        let paths = outermost(stale.paths);
        let mut unwalked: Vec<_> = paths.iter().cloned().map(Some).collect();
        if stale.lost {
            self.watch_tracked(head).await?;
            unwalked = vec![None];
        }
        let mut replaced = if stale.lost { Vec::new() } else { paths.clone() };
        let mut within = if stale.all { Vec::new() } else { paths };
        for round in 0..ROUNDS {
            let freed = self.read_status(&mut working, &within).await?;
            unwalked.extend(freed.iter().cloned().map(Some));
            replaced.extend(freed);
            let untracked = working.files.iter().filter(|(_, file)| file.untracked);
            let untracked = untracked.map(|(path, _)| path.clone()).collect();
            let (checkout, tops, old) =
                (self.clone(), mem::take(&mut unwalked), mem::take(&mut replaced));
            // A file that was written before its folder was watched is found by one more look.
            within = blocking(move || checkout.watch_under(tops, &old, &untracked)).await?;
            if within.is_empty() {
                break;
            }
            self.stale.lock().files.all |= round + 1 == ROUNDS;
        }
        Ok(working)
    }

    /// Starts afresh with the folders of `head`. That spares all of them the second look.
    async fn watch_tracked(self: &Arc<Self>, head: Option<&Oid>) -> Result<(), Error> {
        let folders = match head.filter(|_| !self.watch.is_polling()) {
            Some(head) => self.store.reader.folders(head).await?,
            None => Vec::new(),
        };
        let checkout = self.clone();
        blocking(move || {
            let root = [checkout.root().to_owned()];
            checkout.watch.forget(&root, &checkout.store.reader.git_folders());
            let inside = folders.iter().map(|folder| checkout.root().join(folder));
            checkout.watch.add(&root.into_iter().chain(inside).collect::<Vec<_>>());
        })
        .await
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

    /// Blocks. `None` is the root. Returns the outermost folders that were not watched before.
    fn watch_under(
        &self,
        tops: Vec<Option<RepoPath>>,
        replaced: &[RepoPath],
        untracked: &HashSet<RepoPath>,
    ) -> Vec<RepoPath> {
        self.watch
            .forget(&replaced.iter().map(|path| self.root().join(path)).collect::<Vec<_>>(), &[]);
        let is_real_folder = |folder: PathBuf| {
            folder.canonicalize().is_ok_and(|real| real == folder && real.is_dir())
        };
        let mut level: Vec<_> =
            tops.into_iter().filter(|top| is_real_folder(self.locate(top))).collect();
        let mut new = BTreeSet::new();
        // Level by level: a folder is watched before it is listed, so none made meanwhile is missed.
        while !level.is_empty() && !self.watch.is_polling() {
            {
                let ignored = &self.stale.lock().ignored;
                level.retain(|folder| !folder.as_ref().is_some_and(|it| ignored.contains(it)));
            }
            let added = self.watch.add(&level.iter().map(|it| self.locate(it)).collect::<Vec<_>>());
            new.extend(added.iter().filter_map(|folder| RepoPath::within(self.root(), folder)));
            level = level.iter().flat_map(|it| self.folders_in(it, untracked)).map(Some).collect();
        }
        outermost(new)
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
