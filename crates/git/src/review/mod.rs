//! Reading a change for review. A comparison is between two fixed trees, so its list and its
//! diffs agree however the files move on, and reading writes nothing into the repository.

mod patch;
mod working;

use std::collections::HashMap;

use muster_protocol::{
    ChangedFile, Comparison, ComparisonMode, FileDiff, FileList, FileStatus, ReviewKind,
    ReviewSnapshot, Scope,
};
use sha2::{Digest, Sha256};

use self::working::WorkingState;
use crate::{
    Oid, RepoPath, Repository, Worktree,
    change::{self, Change},
    command::{Call, Site},
    error::{GitError, Result},
};

const PAGE_FILES: usize = 1000;
const CURSOR_PREFIX: &str = "after-";
/// More than this is cut from a diff that is shown.
const SHOWN_BYTES: usize = 16 << 20;
/// A patch is whole or refused.
const PATCH_BYTES: usize = 32 << 20;

/// What a review shows unless its reader asks for other refs.
#[derive(Clone, Debug)]
pub struct ReviewSource {
    /// Where `head` is checked out, if anywhere.
    pub worktree: Option<Worktree>,
    pub base: String,
    pub head: String,
    /// Uncommitted files and folders that are not shown.
    pub leave_out: Vec<RepoPath>,
}

#[derive(Debug)]
pub struct Compared {
    site: Site,
    from: Oid,
    to: Oid,
    /// Sorted by path.
    changes: Vec<Change>,
    /// What the index says about a file, where that tells more than the trees do.
    marks: HashMap<RepoPath, FileStatus>,
    snapshot: ReviewSnapshot,
    /// Owns the objects of uncommitted files.
    _working: Option<WorkingState>,
}

impl Repository {
    pub async fn compare(&self, source: &ReviewSource, asked: &Comparison) -> Result<Compared> {
        let base_ref = asked.base_ref.clone().unwrap_or_else(|| source.base.clone());
        let head_ref = asked.head_ref.clone().unwrap_or_else(|| source.head.clone());
        let (scope, mode) =
            (asked.scope.unwrap_or_default(), asked.comparison_mode.unwrap_or_default());
        // In a worktree, HEAD means that worktree's.
        let names = source.worktree.as_ref().map_or(&self.site, |worktree| &worktree.site);
        source.worktree.as_ref().map(Worktree::require_folder).transpose()?;
        let (base, head) = tokio::try_join!(names.resolve(&base_ref), names.resolve(&head_ref))?;
        let mut working = match &source.worktree {
            Some(worktree) => {
                Some(WorkingState::read(self, worktree, &source.leave_out, scope).await?)
            }
            None => None,
        };
        working.take_if(|working| head_ref != source.head && working.head != head.id);

        let shown = working.as_ref().filter(|_| scope != Scope::Branch);
        let tip = shown.map_or(&head.id, |working| &working.head);
        let from = match (scope, mode) {
            (Scope::Working, _) => tip.clone(),
            (Scope::Branch | Scope::All, ComparisonMode::Direct) => base.id,
            (Scope::Branch | Scope::All, ComparisonMode::CommonBase) => {
                let common =
                    self.site.git(&["merge-base"]).args([&base.id, tip]).optional().await?;
                let apart =
                    || GitError::NoMergeBase { one: base_ref.clone(), other: head_ref.clone() };
                Oid::read(&common.ok_or_else(apart)?)?
            }
        };
        let to = shown.and_then(|working| working.tree.as_ref()).unwrap_or(tip).clone();
        // Attributes come from the person's checkout, so that a change cannot hide its own diff.
        let site =
            shown.map_or_else(|| self.site.clone(), |working| working.lend_objects(&self.site));
        let mut changes = site.counted_changes(&from, &to).await?;
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        let marks = shown.map(|working| working.marks.clone()).unwrap_or_default();
        let snapshot = ReviewSnapshot {
            fingerprint: fingerprint(&changes, &marks),
            kind: ReviewKind::GitRepo,
            base_ref,
            head_ref,
            comparison_mode: mode,
            base_commit: Some(from.to_string()),
            head_commit: Some(tip.to_string()),
            dirty: working.as_ref().is_some_and(|working| working.is_dirty),
            totals: change::totals(&changes),
        };
        Ok(Compared { site, from, to, changes, marks, snapshot, _working: working })
    }
}

impl Compared {
    pub fn snapshot(&self) -> ReviewSnapshot {
        self.snapshot.clone()
    }

    /// Changes when, and only when, the files or their diffs do.
    pub fn fingerprint(&self) -> String {
        self.snapshot.fingerprint.clone()
    }

    /// One page of files. A cursor names the last path seen, so it outlives a change to the list.
    pub fn files(&self, cursor: Option<&str>) -> Result<FileList> {
        let after = cursor.map(parse_cursor).transpose()?;
        let start = self.changes.partition_point(|change| Some(&change.path) <= after.as_ref());
        let rest = &self.changes[start..];
        let page = &rest[..rest.len().min(PAGE_FILES)];
        let last = page.last().filter(|_| page.len() < rest.len());
        Ok(FileList {
            fingerprint: self.fingerprint(),
            files: page.iter().map(|change| describe(change, &self.marks)).collect(),
            next_cursor: last.map(|c| format!("{CURSOR_PREFIX}{}", hex::encode(c.path.as_bytes()))),
        })
    }

    pub async fn diff(&self, path: &str) -> Result<FileDiff> {
        let change = self.change(path)?;
        let call = self.patch_call(change, &[]).limit(SHOWN_BYTES);
        let output = call.output().await?;
        let is_cut = output.truncated;
        let text = if is_cut { output.stdout } else { call.accept(output)? };
        let (hunks, has_more) = patch::parse_hunks(&text);
        Ok(FileDiff {
            fingerprint: self.fingerprint(),
            file: describe(change, &self.marks),
            old_mode: change.old.as_ref().map(|entry| entry.mode.clone()),
            new_mode: change.new.as_ref().map(|entry| entry.mode.clone()),
            hunks,
            truncated: is_cut || has_more,
        })
    }

    /// One file's change as text that `git apply` accepts.
    pub async fn patch(&self, path: &str) -> Result<Vec<u8>> {
        self.patch_call(self.change(path)?, &["--binary"]).limit(PATCH_BYTES).run().await
    }

    fn change(&self, path: &str) -> Result<&Change> {
        let wanted = RepoPath::parse(path)?;
        let found = self.changes.binary_search_by(|change| change.path.cmp(&wanted));
        found
            .map(|at| &self.changes[at])
            .map_err(|_| GitError::NotChanged { path: path.to_owned() })
    }

    fn patch_call(&self, change: &Change, options: &[&str]) -> Call {
        // A path also matches a folder that took its place; the filter drops that folder's files.
        let only = format!("--diff-filter={}", char::from(change.letter));
        let renames = change.renamed_from.is_none().then_some("--no-renames");
        let paths = change.renamed_from.iter().chain([&change.path]).map(RepoPath::as_path);
        let diff = self.site.diff().args(["--patch", "--unified=3", &only]).args(renames);
        diff.args(options).args([&self.from, &self.to]).arg("--").args(paths)
    }
}

fn parse_cursor(cursor: &str) -> Result<RepoPath> {
    let bytes = cursor.strip_prefix(CURSOR_PREFIX).and_then(|digits| hex::decode(digits).ok());
    let path = bytes.and_then(|bytes| RepoPath::from_bytes(&bytes).ok());
    path.ok_or_else(|| GitError::invalid("cursor", cursor))
}

fn describe(change: &Change, marks: &HashMap<RepoPath, FileStatus>) -> ChangedFile {
    let status = match (marks.get(&change.path), change.letter) {
        (Some(FileStatus::Conflicted), _) => FileStatus::Conflicted,
        (Some(mark), b'A') => *mark,
        (None, b'A') => FileStatus::Added,
        (_, b'D') => FileStatus::Deleted,
        (_, b'R') => FileStatus::Renamed,
        (_, b'T') => FileStatus::TypeChanged,
        _ => FileStatus::Modified,
    };
    let (additions, deletions) = change.lines.unwrap_or_default();
    ChangedFile {
        path: change.path.to_string(),
        old_path: change.renamed_from.as_ref().map(RepoPath::to_string),
        status,
        additions,
        deletions,
        binary: change.lines.is_none(),
    }
}

fn fingerprint(changes: &[Change], marks: &HashMap<RepoPath, FileStatus>) -> String {
    let mut hash = Sha256::new();
    for change in changes {
        let file = describe(change, marks);
        hash.update([file.status as u8, u8::from(file.binary)]);
        hash.update(format!("{}\0{}\0", file.path, file.old_path.unwrap_or_default()));
        for side in [&change.old, &change.new] {
            hash.update(side.as_ref().map_or("\0".into(), |e| format!("{} {}\0", e.mode, e.id)));
        }
    }
    hex::encode(&hash.finalize()[..16])
}
