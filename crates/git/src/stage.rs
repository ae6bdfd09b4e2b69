//! Turns the files of a checkout into a tree. What must stay out stays out even when it was
//! staged, and no file on disk is touched.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{
    Oid, RepoPath,
    change::{Change, Entry},
    command::Site,
    error::{GitError, Result},
    index::Edit,
    is_secret_name,
    status::Status,
};

/// Git looks into a nested repository's folder once the index has any entry in it.
const PLACEHOLDER: &str = ".muster-placeholder";
/// Each round opens one more level of repositories inside repositories.
const ROUNDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A person's own checkout, where a nested repository is another project and stays out.
    Checkout,
    /// An agent's work, which includes the files of a repository that it made.
    Result,
    /// The last copy of an agent's work, which includes files named like secrets too.
    Archive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exclusion {
    LeftOut,
    Secret,
    /// A bare pointer to a nested repository, which nobody else could check out.
    Pointer,
}

pub(crate) struct Rules<'a> {
    purpose: Purpose,
    leave_out: HashSet<&'a RepoPath>,
}

/// Tells which uncommitted files the commit of an agent's work would leave out.
pub struct LeftOut<'a>(Rules<'a>);

impl<'a> LeftOut<'a> {
    pub fn new(leave_out: &'a [RepoPath]) -> Self {
        Self(Rules::new(Purpose::Result, leave_out))
    }

    pub fn has(&self, path: &RepoPath, is_new: bool) -> bool {
        self.0.by_name(path, is_new).is_some()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Staged {
    /// Absent when the checkout is known to equal its HEAD.
    pub(crate) tree: Option<Oid>,
    pub(crate) secrets: BTreeSet<RepoPath>,
    /// Nested repositories that were taken as plain files.
    pub(crate) repositories: Vec<RepoPath>,
}

impl<'a> Rules<'a> {
    pub(crate) fn new(purpose: Purpose, leave_out: &'a [RepoPath]) -> Self {
        Self { purpose, leave_out: leave_out.iter().collect() }
    }

    fn by_name(&self, path: &RepoPath, is_new: bool) -> Option<Exclusion> {
        if self.leave_out.contains(path) || path.folders().any(|f| self.leave_out.contains(&f)) {
            Some(Exclusion::LeftOut)
        } else {
            let is_secret = is_new && is_secret_name(path.as_path());
            (is_secret && self.purpose != Purpose::Archive).then_some(Exclusion::Secret)
        }
    }

    /// Why a change to `path` may not be committed, if it may not.
    pub(crate) async fn exclusion(
        &self,
        site: &Site,
        path: &RepoPath,
        is_new: bool,
        entry: Option<&Entry>,
    ) -> Result<Option<Exclusion>> {
        let by_name = self.by_name(path, is_new);
        let is_pointer = is_new && entry.is_some_and(Entry::is_submodule);
        if by_name.is_some() || !is_pointer || self.purpose == Purpose::Checkout {
            return Ok(by_name);
        }
        let is_declared = site.submodules().await?.iter().any(|module| module.path == *path);
        Ok((!is_declared).then_some(Exclusion::Pointer))
    }

    /// Brings the index of `site` up to its files, for a commit with these `parents`.
    pub(crate) async fn stage(
        &self,
        site: &Site,
        mut status: Status,
        parents: &[Oid],
    ) -> Result<Staged> {
        let mut staged = Staged::default();
        for _ in 0..ROUNDS {
            let mut edits = self.withdrawals(site, &status, parents, &mut staged).await?;
            edits.extend(self.openings(site, &status, &mut staged)?);
            if edits.is_empty() {
                return self.take_files(site, status, parents, staged).await;
            }
            site.edit_index(&edits).await?;
            status = Status::read(site).await?;
        }
        Err(GitError::Unreadable { what: "a status that keeps changing" })
    }

    /// Puts what was staged against the rules back to the first parent's version.
    async fn withdrawals(
        &self,
        site: &Site,
        status: &Status,
        parents: &[Oid],
        staged: &mut Staged,
    ) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for Novelty { path, is_new, old, new } in novelties(site, status, parents).await? {
            if let Some(exclusion) = self.exclusion(site, &path, is_new, new.as_ref()).await? {
                staged.secrets.extend((exclusion == Exclusion::Secret).then(|| path.clone()));
                edits.push((path, old));
            }
        }
        Ok(edits)
    }

    fn openings(&self, site: &Site, status: &Status, staged: &mut Staged) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for folder in status.repositories.iter().filter(|_| self.purpose != Purpose::Checkout) {
            let placeholder = folder.join(PLACEHOLDER)?;
            match self.by_name(&placeholder, true) {
                Some(Exclusion::Secret) => drop(staged.secrets.insert(folder.clone())),
                Some(Exclusion::LeftOut | Exclusion::Pointer) => {}
                None => {
                    let entry =
                        Entry { mode: Entry::FILE.to_owned(), id: site.format.empty_tree() };
                    edits.push((placeholder, Some(entry)));
                    staged.repositories.push(folder.clone());
                }
            }
        }
        Ok(edits)
    }

    async fn take_files(
        &self,
        site: &Site,
        status: Status,
        parents: &[Oid],
        mut staged: Staged,
    ) -> Result<Staged> {
        let mut differs = parents != status.head.as_slice();
        let (mut present, mut absent) = (Vec::new(), Vec::new());
        for file in status.tracked {
            differs |= file.staged;
            if file.conflicted || file.unstaged && self.by_name(&file.path, false).is_none() {
                if file.on_disk { &mut present } else { &mut absent }.push(file.path);
            }
        }
        for path in status.untracked {
            match self.by_name(&path, true) {
                Some(Exclusion::Secret) => drop(staged.secrets.insert(path)),
                Some(Exclusion::LeftOut | Exclusion::Pointer) => {}
                None => present.push(path),
            }
        }
        if differs || !present.is_empty() || !absent.is_empty() {
            site.take_from_disk(&present, &absent).await?;
            staged.tree = Some(site.write_tree().await?);
        }
        Ok(staged)
    }
}

/// An entry of the index that none of the parents has.
struct Novelty {
    path: RepoPath,
    /// No parent has any file at this path.
    is_new: bool,
    /// The first parent's entry.
    old: Option<Entry>,
    new: Option<Entry>,
}

async fn novelties(site: &Site, status: &Status, parents: &[Oid]) -> Result<Vec<Novelty>> {
    let novelty = |path, old: Option<Entry>, new| Novelty { path, is_new: old.is_none(), old, new };
    let mut found = Vec::new();
    let Some((first, others)) = parents.split_first().filter(|_| parents != status.head.as_slice())
    else {
        for file in status.tracked.iter().filter(|file| file.staged && !file.conflicted) {
            found.push(novelty(file.path.clone(), file.in_head.clone(), file.in_index.clone()));
        }
        return Ok(found);
    };
    for Change { letter, path, old, new, .. } in site.staged_changes(first).await? {
        found.extend((letter != b'U').then(|| novelty(path, old, new)));
    }
    for parent in others {
        let changes = site.staged_changes(parent).await?.into_iter();
        let lacks: HashMap<_, _> =
            changes.map(|change| (change.path, change.old.is_none())).collect();
        found.retain_mut(|novelty| {
            lacks.get(&novelty.path).map(|lacks| novelty.is_new &= lacks).is_some()
        });
    }
    Ok(found)
}
