//! What is not committed, file by file, with its content saved in the reader's own object folder.

use std::{
    collections::{BTreeMap, HashMap},
    ffi::OsString,
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
};

use super::{Reader, VERSION_BYTES};
use crate::{
    Entry, Oid, RepoPath,
    command::Site,
    error::{GitError, Result},
    folder::metadata,
    path::records,
    status::Status,
};

const UNREADABLE: GitError = GitError::Unreadable { what: "a list of files" };
const PATHS_A_CALL: usize = 200;
/// After this many failed batches, a fault is taken to be no single file's.
const FAILED_BATCHES: usize = 200;

#[derive(Debug, Default)]
pub struct WorkingFiles {
    /// Absent on a branch with no commits.
    pub head: Option<Oid>,
    pub files: BTreeMap<RepoPath, WorkingFile>,
    /// Files and folders that an ignore rule names. Such a folder holds no tracked file.
    pub ignored: Vec<RepoPath>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkingFile {
    pub in_head: Option<Entry>,
    /// During a conflict, the same as `in_head`.
    pub in_index: Option<Entry>,
    pub on_disk: Option<Entry>,
    pub untracked: bool,
    pub conflicted: bool,
    /// The id of `on_disk` then stands for the file's size and times, and names no object.
    pub unread: Option<Unread>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unread {
    TooLarge(u64),
    /// Holds what git said.
    Failed(String),
}

impl Reader {
    /// The uncommitted files at or under `within`, or everywhere if that is empty. Anything under
    /// `closed` counts as ignored.
    pub async fn working_files(
        &self,
        within: &[RepoPath],
        closed: Option<&RepoPath>,
    ) -> Result<WorkingFiles> {
        let site = self.without_own_filters().await?;
        let status = Status::read_within(&site, &["--ignored=matching"], within).await?;
        let (mut files, mut to_read) = (BTreeMap::<_, WorkingFile>::new(), Vec::new());
        let mut ask_head = Vec::new();
        let is_empty = |entry: &Entry| entry.id.as_str() == site.format.empty_blob();
        for mut file in status.tracked {
            let differs = file.unstaged || file.conflicted;
            to_read.extend((differs && file.on_disk).then(|| file.path.clone()));
            // A status does not say what HEAD holds for a conflicted file. For one that was deleted
            // after `git add -N`, it says that HEAD holds an empty file.
            if file.conflicted
                || !file.on_disk && !file.staged && file.in_head.as_ref().is_some_and(is_empty)
            {
                (file.in_head, file.in_index) = (None, None);
                ask_head.push(file.path.clone());
            }
            let state = WorkingFile {
                on_disk: file.in_index.clone().filter(|_| !differs),
                in_head: file.in_head,
                in_index: file.in_index,
                conflicted: file.conflicted,
                ..WorkingFile::default()
            };
            files.insert(file.path, state);
        }
        for path in status.untracked.into_iter().chain(status.repositories) {
            if !closed.is_some_and(|closed| path.is_within(closed)) {
                files.entry(path.clone()).or_default().untracked = true;
                to_read.push(path);
            }
        }
        if let Some(head) = &status.head {
            for (path, entry) in self.entries(head, &Vec::from_iter(&ask_head)).await? {
                let file = files.entry(path).or_default();
                (file.in_head, file.in_index) = (Some(entry.clone()), Some(entry));
            }
        }
        self.read_from_disk(&site, to_read, &mut files).await?;
        for said in status.blind_spots {
            let quoted = said.split_once('\'').and_then(|(_, rest)| rest.rsplit_once('\''));
            if let Some(folder) = quoted.and_then(|(name, _)| RepoPath::parse(name).ok()) {
                files.entry(folder.clone()).or_default().untracked = true;
                leave_unread(
                    &site,
                    &mut files,
                    &folder,
                    Unread::Failed(said.replace("warning: ", "")),
                );
            }
        }
        files.retain(|_, it| {
            it.conflicted || it.in_head != it.in_index || it.in_index != it.on_disk
        });
        let ignored = status.ignored.into_iter().chain(closed.cloned()).collect();
        Ok(WorkingFiles { head: status.head, files, ignored })
    }

    /// What `commit` holds at each of `paths` that is a file there.
    pub async fn entries(
        &self,
        commit: &Oid,
        paths: &[&RepoPath],
    ) -> Result<HashMap<RepoPath, Entry>> {
        let mut entries = HashMap::new();
        for some in paths.chunks(PATHS_A_CALL) {
            let list = self.site().git(&["ls-tree", "-r", "-z", commit.as_str(), "--"]);
            let listing = list.args(some.iter().map(|path| path.as_path())).run().await?;
            entries.extend(
                parse_entries(&listing, 2)?.into_iter().filter(|(path, _)| some.contains(&path)),
            );
        }
        Ok(entries)
    }

    async fn read_from_disk(
        &self,
        site: &Site,
        paths: Vec<RepoPath>,
        files: &mut BTreeMap<RepoPath, WorkingFile>,
    ) -> Result<()> {
        let (mut plain, mut with_returns, mut bytes) = (Vec::new(), Vec::new(), 0);
        for path in paths {
            let file = site.folder.join(&path);
            let size = metadata(&file).ok().flatten().filter(Metadata::is_file).map(|it| it.len());
            if let Some(size) = size.filter(|size| *size > VERSION_BYTES) {
                leave_unread(site, files, &path, Unread::TooLarge(size));
                continue;
            }
            bytes += size.unwrap_or(0);
            // Whether git converts line endings depends on those of the version in the index.
            let is_tracked = files.get(&path).is_some_and(|it| it.in_index.is_some());
            let has_returns =
                is_tracked && size.is_some() && fs::read(file).is_ok_and(|it| it.contains(&b'\r'));
            if has_returns { &mut with_returns } else { &mut plain }.push(path);
        }
        {
            let (all, largest) = &mut *self.copied.lock();
            (*all, *largest) = (*all + bytes, bytes.max(*largest));
        }
        self.hash_each(&self.apart(site), &plain, files).await?;
        self.hash_each(site, &with_returns, files).await
    }

    /// Git refuses a whole batch for one bad file, so a failed batch is halved until that is alone.
    async fn hash_each(
        &self,
        site: &Site,
        paths: &[RepoPath],
        files: &mut BTreeMap<RepoPath, WorkingFile>,
    ) -> Result<()> {
        let (mut batches, mut failures) = (vec![paths], 0);
        while let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) {
            match (self.hash(site, batch, files).await, batch) {
                (Ok(mut entries), _) => batch.iter().for_each(|path| {
                    files.entry(path.clone()).or_default().on_disk = entries.remove(path);
                }),
                (Err(GitError::Failed { detail, .. }), [path]) => {
                    leave_unread(site, files, path, Unread::Failed(detail));
                }
                (Err(GitError::Failed { .. }), _) if failures < FAILED_BATCHES => {
                    failures += 1;
                    batches.extend(batch.chunks(batch.len().div_ceil(2)));
                }
                (Err(error), _) => return Err(error),
            }
        }
        Ok(())
    }

    /// What `git add` would record. It goes by a file's present entry for modes and line endings.
    async fn hash(
        &self,
        site: &Site,
        paths: &[RepoPath],
        files: &BTreeMap<RepoPath, WorkingFile>,
    ) -> Result<HashMap<RepoPath, Entry>> {
        let (site, _index) = self.with_empty_index(site)?;
        // With a file's entry, git would take a repository in its place for a mere deletion.
        let is_folder =
            |path| site.folder.join(path).symlink_metadata().is_ok_and(|it| it.is_dir());
        let known = |path: &RepoPath| {
            let entry = files.get(path)?.in_index.clone()?;
            let fits = entry.is_submodule() || !is_folder(path.clone());
            fits.then(|| (path.clone(), Some(entry)))
        };
        site.edit_index(&paths.iter().filter_map(known).collect::<Vec<_>>()).await?;
        site.take_from_disk(paths, &[]).await?;
        parse_entries(&site.git(&["ls-files", "-z", "--stage"]).run().await?, 1)
    }

    /// Puts each filter back to what the person's own configuration says, or to nothing.
    async fn without_own_filters(&self) -> Result<Site> {
        let read = self.site().git(&["config", "-z", "--show-scope", "--get-regexp", r"^filter\."]);
        let listing = read.optional().await?.unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let records: Vec<_> = listing.split('\0').collect();
        let (mut personal, mut settings) = (HashMap::new(), Vec::new());
        for [scope, setting] in records.as_chunks().0 {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            if !matches!(*scope, "local" | "worktree") {
                personal.insert(key, value);
            } else if key.contains(['=', char::REPLACEMENT_CHARACTER]) {
                // Such a name cannot be overridden on the command line.
                return Err(GitError::invalid("name of a filter", key));
            } else {
                settings.push(format!("{key}={}", personal.get(key).unwrap_or(&"")));
            }
        }
        let mut lfs_storage = OsString::from("lfs.storage=");
        lfs_storage.push(self.scratch.path().join("lfs"));
        Ok(self.site().with_settings(settings).with_settings([lfs_storage]))
    }
}

/// Records that hold a mode first, an id in the field `id_field`, and a path after a tab.
fn parse_entries(listing: &[u8], id_field: usize) -> Result<HashMap<RepoPath, Entry>> {
    let parse = |record: &[u8]| {
        let tab = record.iter().position(|byte| *byte == b'\t').ok_or(UNREADABLE)?;
        let fields: Vec<_> = record[..tab].split(|byte| *byte == b' ').collect();
        let entry = Entry::read(fields[0], fields.get(id_field).ok_or(UNREADABLE)?)?;
        Ok((RepoPath::from_bytes(&record[tab + 1..])?, entry.ok_or(UNREADABLE)?))
    };
    records(listing).map(parse).collect()
}

fn leave_unread(
    site: &Site,
    files: &mut BTreeMap<RepoPath, WorkingFile>,
    path: &RepoPath,
    why: Unread,
) {
    let stamp = |it: Metadata| (it.len(), it.ino(), it.ctime(), it.ctime_nsec());
    let stamp = (path, metadata(&site.folder.join(path)).ok().flatten().map(stamp));
    let file = files.entry(path.clone()).or_default();
    let mode = file.in_index.as_ref().map_or(Entry::FILE, |entry| &entry.mode).to_owned();
    file.on_disk = Some(Entry { mode, id: Oid::digest(format!("{stamp:?}").as_bytes()) });
    file.unread = Some(why);
}
