//! Which files differ: the committed changes, with the uncommitted ones laid over them.

use std::collections::BTreeMap;

use muster_git::{Entry, LeftOut, Pair, RepoPath, Unread, WorkingFile};
use muster_protocol::{FileStatus, Scope};

use super::question::Question;
use crate::live::working::Working;

/// About what a row takes in memory.
pub(crate) const ROW_BYTES: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub pair: Pair,
    pub staged: bool,
    pub unstaged: bool,
    pub untracked: bool,
    pub conflicted: bool,
    /// Why the new side has no content.
    pub unread: Option<Unread>,
}

impl From<Pair> for Row {
    fn from(pair: Pair) -> Self {
        let no = false;
        Self { pair, staged: no, unstaged: no, untracked: no, conflicted: no, unread: None }
    }
}

impl Row {
    pub fn status(&self) -> FileStatus {
        let kind = |entry: &Entry| (entry.is_link(), entry.is_submodule());
        match (&self.pair.old, &self.pair.new) {
            _ if self.conflicted => FileStatus::Conflicted,
            _ if self.pair.renamed_from.is_some() => FileStatus::Renamed,
            (None, _) if self.untracked => FileStatus::Untracked,
            (None, _) => FileStatus::Added,
            (_, None) => FileStatus::Deleted,
            (Some(old), Some(new)) if kind(old) != kind(new) => FileStatus::TypeChanged,
            (Some(_), Some(_)) => FileStatus::Modified,
        }
    }
}

/// Ordered by path, with a rename still as a deletion and an addition.
pub(crate) fn compose(
    committed: &[Pair],
    working: Option<&Working>,
    question: &Question,
) -> Vec<Row> {
    let mut rows: BTreeMap<_, Row> =
        committed.iter().map(|pair| (&pair.path, pair.clone().into())).collect();
    for (path, file) in working.into_iter().flat_map(|working| shown(working, question)) {
        let (old, new) = match question.scope {
            Scope::Staged => (&file.in_head, &file.in_index),
            Scope::Unstaged => (&file.in_index, &file.on_disk),
            Scope::Branch | Scope::Working | Scope::All => (&file.in_head, &file.on_disk),
        };
        let old = rows.remove(path).map_or_else(|| old.clone(), |committed| committed.pair.old);
        let reaches_disk = question.scope != Scope::Staged;
        let row = Row {
            staged: file.in_head != file.in_index,
            unstaged: file.in_index != file.on_disk && !file.untracked && !file.conflicted,
            untracked: file.untracked && reaches_disk,
            conflicted: file.conflicted && reaches_disk,
            unread: file.unread.clone().filter(|_| reaches_disk),
            pair: Pair { path: path.clone(), renamed_from: None, old, new: new.clone() },
        };
        if row.pair.old != row.pair.new || row.conflicted {
            rows.insert(path, row);
        }
    }
    rows.into_values().collect()
}

pub(crate) fn is_dirty(working: &Working, question: &Question) -> bool {
    shown(working, question).next().is_some()
}

fn shown<'a>(
    working: &'a Working,
    question: &'a Question,
) -> impl Iterator<Item = (&'a RepoPath, &'a WorkingFile)> {
    let left_out = question.leave_out.as_deref().map(LeftOut::new);
    working.files.iter().filter(move |(path, file)| {
        !left_out.as_ref().is_some_and(|left_out| left_out.has(path, file.in_head.is_none()))
    })
}
