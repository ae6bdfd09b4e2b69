//! A comparison at one moment, and everything that can be read from it.

use std::{collections::HashSet, sync::Arc};

use muster_git::{Entry, Oid, RepoPath};
use muster_protocol::{
    Base64, ChangedFile, Error, FileDiff, FileList, ReviewKind, ReviewSnapshot, Side, ViewQuery,
    ViewedMarks,
};

use super::{
    listing::{File, Listing},
    question::Question,
    state::State,
    store::Sides,
};
use crate::{
    live::refs::Ends,
    text::{content::Content, lines::CONTEXT},
};

const PAGE_FILES: usize = 5000;
const FIRST_ROWS: u32 = 1000;
/// A longer file comes with the first screen only in part.
const FIRST_BYTES: usize = 128 << 10;
const FIRST_READ_BYTES: usize = 4 << 20;
const PART_LINES: u32 = 1000;
/// A header, a gap and a note take about this many rows.
const FILE_ROWS: u64 = 2;

#[derive(Clone)]
pub struct Compared {
    pub(crate) question: Question,
    pub(crate) ends: Arc<Ends>,
    pub(crate) state: Arc<State>,
    /// When `state` leaves out what was viewed, the state that does not.
    pub(crate) whole: Option<Arc<State>>,
    /// Absent when nothing has needed the working tree.
    pub(crate) is_dirty: Option<bool>,
    pub(crate) is_polling: bool,
}

/// The state in which a list was begun, and the last path that it gave.
pub(crate) fn parse_cursor(cursor: &str) -> Result<(&str, RepoPath), Error> {
    let parsed = cursor.split_once('.').and_then(|(fingerprint, digits)| {
        Some((fingerprint, RepoPath::from_bytes(&hex::decode(digits).ok()?).ok()?))
    });
    parsed.ok_or_else(|| {
        Error::invalid("That is not a valid cursor.")
            .with_hint("Pass a page's nextCursor as it is.")
    })
}

impl Compared {
    pub fn fingerprint(&self) -> String {
        self.state.fingerprint.clone()
    }

    pub(crate) fn whole(&self) -> &Arc<State> {
        self.whole.as_ref().unwrap_or(&self.state)
    }

    pub(crate) async fn snapshot(&self) -> Result<ReviewSnapshot, Error> {
        Ok(ReviewSnapshot {
            fingerprint: self.fingerprint(),
            kind: ReviewKind::GitRepo,
            scope: self.question.scope,
            base_ref: self.ends.base_name.clone(),
            head_ref: self.ends.head_name.clone(),
            comparison_mode: self.question.mode,
            base_commit: self.ends.from.as_ref().map(Oid::to_string),
            head_commit: self.ends.tip.as_ref().map(Oid::to_string),
            checked_out: self.ends.checked_out,
            dirty: self.is_dirty == Some(true),
            polling: self.is_polling,
            totals: self.state.listing().await?.totals,
            omitted: self.state.omitted,
        })
    }

    pub(crate) async fn files(&self, after: Option<&RepoPath>) -> Result<FileList, Error> {
        let listing = self.state.listing().await?;
        let start = listing.files.partition_point(|file| Some(&file.row.pair.path) <= after);
        let rest = &listing.files[start..];
        let page = &rest[..rest.len().min(PAGE_FILES)];
        let cursor = |last: &File| {
            format!("{}.{}", self.state.fingerprint, hex::encode(last.row.pair.path.as_bytes()))
        };
        Ok(FileList {
            fingerprint: self.fingerprint(),
            files: page.iter().map(|file| file.described.clone()).collect(),
            omitted: self.state.omitted,
            next_cursor: page.last().filter(|_| page.len() < rest.len()).map(cursor),
        })
    }

    pub async fn diff(&self, path: &str) -> Result<FileDiff, Error> {
        let listing = self.state.listing().await?;
        let file = listing.file(path)?;
        Ok(self.describe(file, &self.sides(file).await?, false))
    }

    pub(crate) async fn first_diffs(
        &self,
        query: &ViewQuery,
        marks: &ViewedMarks,
    ) -> Result<Vec<FileDiff>, Error> {
        let listing = self.state.listing().await?;
        let files = first_files(&listing, query, marks);
        let rows: Vec<_> = files.iter().map(|file| &file.row).collect();
        let sides = self.state.store.sides(&rows, FIRST_READ_BYTES).await?;
        let diffs = files.iter().zip(sides).map(|(file, sides)| self.describe(file, &sides, true));
        let is_light = |diff: &FileDiff| {
            diff.old.iter().chain(&diff.new).all(|side| side.text.len() <= 2 * FIRST_BYTES)
        };
        Ok(diffs.take_while(is_light).collect())
    }

    /// One file's change as text that `git apply` accepts.
    pub async fn patch(&self, path: &str) -> Result<Base64, Error> {
        if self.whole.is_some() {
            return Err(Error::invalid("There is no patch from what was viewed.")
                .with_hint("Ask without sinceViewed."));
        }
        let listing = self.state.listing().await?;
        let row = &listing.file(path)?.row;
        if let Some(why) = &row.unread {
            Content::unread(why).bytes(path)?;
        }
        Ok(Base64(self.state.store.patch(&row.pair).await?.to_vec()))
    }

    /// The bytes of one side of a file.
    pub async fn version(&self, path: &str, side: Side) -> Result<Base64, Error> {
        let listing = self.state.listing().await?;
        let (_, content) = self.side(listing.file(path)?, side).await?;
        Ok(Base64(content.bytes(path)?.to_vec()))
    }

    async fn sides(&self, file: &File) -> Result<Sides, Error> {
        Ok(self.state.store.sides(&[&file.row], 0).await?.pop().unwrap_or_default())
    }

    pub(crate) async fn side(
        &self,
        file: &File,
        side: Side,
    ) -> Result<(Entry, Arc<Content>), Error> {
        let [old, new] = self.sides(file).await?;
        let (found, absence) = match side {
            Side::Old => (file.row.pair.old.clone().zip(old), "is new, so it has no old side"),
            Side::New => (file.row.pair.new.clone().zip(new), "was deleted, so it has no new side"),
        };
        found.ok_or_else(|| Error::not_found(format!("{} {absence}.", file.described.path)))
    }

    fn describe(&self, file: &File, [old, new]: &Sides, is_first_screen: bool) -> FileDiff {
        let first = file.summary.edits.first();
        let version = |entry: &Option<Entry>, content: &Option<Arc<Content>>, line: Option<u32>| {
            let (entry, content) = entry.as_ref().zip(content.as_ref())?;
            let start = line.unwrap_or(1).saturating_sub(CONTEXT + 1);
            let is_cut =
                is_first_screen && content.weight() > FIRST_BYTES && content.comparable().is_some();
            Some(content.describe(&entry.mode, is_cut.then_some(start..start + PART_LINES)))
        };
        FileDiff {
            fingerprint: self.fingerprint(),
            file: file.described.clone(),
            old: version(&file.row.pair.old, old, first.map(|edit| edit.old)),
            new: version(&file.row.pair.new, new, first.map(|edit| edit.new)),
            edits: file.summary.edits.clone(),
        }
    }
}

fn first_files<'a>(listing: &'a Listing, query: &ViewQuery, marks: &ViewedMarks) -> Vec<&'a File> {
    let path = query.path.as_deref().and_then(|path| RepoPath::parse(path).ok());
    let start = path.map_or(0, |path| listing.position(&path));
    let viewed: HashSet<_> = marks.viewed.iter().collect();
    let mut rows_left = u64::from(query.rows.unwrap_or(0).min(FIRST_ROWS));
    let mut files = Vec::new();
    for file in &listing.files[start..] {
        let ChangedFile { additions, deletions, context, paired, .. } = file.described;
        if rows_left == 0 {
            break;
        }
        rows_left = rows_left.saturating_sub(FILE_ROWS);
        if !file.described.generated && !viewed.contains(&file.described.path) {
            let rows = additions + deletions + u64::from(context) - u64::from(paired);
            rows_left = rows_left.saturating_sub(rows);
            files.push(file);
        }
    }
    files
}
