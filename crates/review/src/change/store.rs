//! The contents of a repository and what has been worked out from them. All of it is keyed by
//! content, so none of it is ever stale.

use std::sync::Arc;

use muster_git::{Blob, Blobs, Entry, Oid, Pair, Reader, RepoPath};
use muster_protocol::{ContentKind, Error};
use tokio::{sync::Mutex, task::JoinHandle};

use super::rows::Row;
use crate::{
    cache::Cache,
    digest::digest,
    memory::kept::Kept,
    tasks::joined,
    text::{content::Content, summary::Summary},
};

const CONTENT_BYTES: usize = 12 << 20;
const SUMMARY_BYTES: usize = 16 << 20;
const RENAME_BYTES: usize = 1 << 20;
const PATCH_BYTES: usize = 2 << 20;
const REBASE_BYTES: usize = 2 << 20;
/// More rows than this are read by two gits, since unpacking them is the slowest part.
const LANE_ROWS: usize = 400;
/// So much is compared on another thread while git goes on reading.
const BATCH_BYTES: usize = 512 << 10;

/// The old side, then the new.
pub(crate) type Sides = [Option<Arc<Content>>; 2];

pub(crate) struct Store {
    pub reader: Reader,
    pub kept: Kept,
    /// By a digest of the added and deleted files.
    pub renames: Cache<String, Arc<[(RepoPath, RepoPath)]>>,
    /// By the same digest, two commits between which just those files are added and deleted.
    pub rename_commits: Cache<String, [Oid; 2]>,
    /// From what was seen, its base, the new base and the present version, to what was seen as it
    /// would be on the new base.
    pub rebases: Cache<([Entry; 3], Option<Entry>), Entry>,
    contents: Cache<Entry, Arc<Content>>,
    summaries: Cache<String, Arc<Summary>>,
    patches: Cache<Pair, Arc<[u8]>>,
    /// Held while git reads what a person looks at, so that the next reader finds it cached.
    fetching: Mutex<()>,
    /// Held while a list is made. Whoever waits then finds what both lists need.
    pub listing: Mutex<()>,
}

/// The sides of many rows, one row at a time.
pub(crate) struct SideStream<'a> {
    /// For each side, where it comes from.
    rows: std::vec::IntoIter<[Option<Origin<'a>>; 2]>,
    blobs: Blobs,
    kept: &'a Kept,
}

enum Origin<'a> {
    Known(Arc<Content>),
    Kept(&'a Entry),
    Git(&'a Entry),
}

pub(crate) fn content_id(row: &Row, ignore_whitespace: bool) -> String {
    digest(&(&row.pair.old, &row.pair.new, ignore_whitespace))
}

impl Store {
    pub fn new(reader: Reader, kept: Kept) -> Self {
        Self {
            reader,
            kept,
            renames: Cache::new(RENAME_BYTES),
            rename_commits: Cache::new(RENAME_BYTES),
            rebases: Cache::new(REBASE_BYTES),
            contents: Cache::new(CONTENT_BYTES),
            summaries: Cache::new(SUMMARY_BYTES),
            patches: Cache::new(PATCH_BYTES),
            fetching: Mutex::default(),
            listing: Mutex::default(),
        }
    }

    pub fn stream<'a>(&'a self, rows: impl IntoIterator<Item = &'a Row>) -> SideStream<'a> {
        let origin = |entry: &'a Entry| match self.contents.get(entry) {
            Some(known) => Origin::Known(known),
            None if entry.is_submodule() => Origin::Known(Arc::new(Content::of_submodule(entry))),
            None if self.kept.has(&entry.id) => Origin::Kept(entry),
            None => Origin::Git(entry),
        };
        let sides = |row: &'a Row| {
            let unread =
                row.unread.as_ref().map(|why| Origin::Known(Arc::new(Content::unread(why))));
            [
                row.pair.old.as_ref().map(origin),
                unread.or_else(|| row.pair.new.as_ref().map(origin)),
            ]
        };
        let rows: Vec<_> = rows.into_iter().map(sides).collect();
        let ids = rows.iter().flatten().flatten().filter_map(|origin| match origin {
            Origin::Git(entry) => Some(entry.id.clone()),
            Origin::Known(_) | Origin::Kept(_) => None,
        });
        SideStream { blobs: self.reader.blobs(ids), rows: rows.into_iter(), kept: &self.kept }
    }

    pub async fn patch(&self, pair: &Pair) -> Result<Arc<[u8]>, Error> {
        let _turn = self.fetching.lock().await;
        if let Some(known) = self.patches.get(pair) {
            return Ok(known);
        }
        let patch: Arc<[u8]> = self.reader.patch(pair).await?.into();
        self.patches.put(pair.clone(), patch.clone(), patch.len());
        Ok(patch)
    }

    /// The sides of a few rows that a person is about to look at. It stops early once it has
    /// read `most_bytes`.
    pub async fn sides(&self, rows: &[&Row], most_bytes: usize) -> Result<Vec<Sides>, Error> {
        let _turn = self.fetching.lock().await;
        let mut stream = self.stream(rows.iter().copied());
        let (mut all, mut bytes) = (Vec::new(), 0);
        for row in rows {
            if bytes > most_bytes {
                break;
            }
            let sides = stream.next().await?;
            bytes += sides.iter().flatten().map(|side| side.weight()).sum::<usize>();
            for (entry, content) in [&row.pair.old, &row.pair.new].into_iter().zip(&sides) {
                if let (Some(entry), Some(content)) = (entry, content)
                    && content.kind != ContentKind::Unreadable
                {
                    self.contents.put(entry.clone(), content.clone(), content.weight());
                }
            }
            all.push(sides);
        }
        Ok(all)
    }

    /// One for each row, which comes with its content id.
    pub async fn summaries(
        &self,
        rows: &[(&Row, &String)],
        ignore_whitespace: bool,
    ) -> Result<Vec<Arc<Summary>>, Error> {
        let known: Vec<_> = rows.iter().map(|(_, id)| self.summaries.get(id)).collect();
        let unknown = rows.iter().zip(&known).filter(|(_, known)| known.is_none());
        let unknown: Vec<_> = unknown.map(|((row, _), _)| *row).collect();
        let (first, second) = unknown.split_at(LANE_ROWS.max(unknown.len() / 2).min(unknown.len()));
        let lane = |rows| self.summarize(rows, ignore_whitespace);
        let (first, second) = tokio::try_join!(lane(first), lane(second))?;
        let mut made = first.into_iter().chain(second);
        let summaries = rows.iter().zip(known).filter_map(|((_, id), known)| {
            known.or_else(|| {
                let summary = Arc::new(made.next()?);
                if !summary.is_unreadable {
                    self.summaries.put((*id).clone(), summary.clone(), summary.weight());
                }
                Some(summary)
            })
        });
        Ok(summaries.collect())
    }

    async fn summarize(
        &self,
        rows: &[&Row],
        ignore_whitespace: bool,
    ) -> Result<Vec<Summary>, Error> {
        let mut stream = self.stream(rows.iter().copied());
        let (mut summaries, mut working) = (Vec::new(), None::<JoinHandle<Vec<Summary>>>);
        while !stream.is_done() || working.is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while !stream.is_done() && bytes < BATCH_BYTES {
                let sides = stream.next().await?;
                bytes += sides.iter().flatten().map(|side| side.weight()).sum::<usize>();
                batch.push(sides);
            }
            if let Some(task) = working.take() {
                summaries.extend(joined(task).await?);
            }
            let summary = move |sides: Sides| {
                Summary::of(sides.each_ref().map(Option::as_deref), ignore_whitespace)
            };
            working = (!batch.is_empty()).then(|| {
                tokio::task::spawn_blocking(move || batch.into_iter().map(summary).collect())
            });
        }
        Ok(summaries)
    }
}

impl SideStream<'_> {
    pub fn is_done(&self) -> bool {
        self.rows.len() == 0
    }

    pub async fn next(&mut self) -> Result<Sides, Error> {
        let [old, new] = self.rows.next().unwrap_or_default();
        Ok([self.read(old).await?, self.read(new).await?])
    }

    async fn read(&mut self, origin: Option<Origin<'_>>) -> Result<Option<Arc<Content>>, Error> {
        let (entry, blob) = match origin {
            None => return Ok(None),
            Some(Origin::Known(content)) => return Ok(Some(content)),
            Some(Origin::Kept(entry)) => {
                let read = self.kept.read(&entry.id);
                (entry, read.map_or_else(|cause| Blob::Unavailable(cause.to_string()), Blob::Bytes))
            }
            Some(Origin::Git(entry)) => (entry, self.blobs.next().await?),
        };
        Ok(Some(Arc::new(Content::of_blob(entry, blob))))
    }
}
