//! What a reader has seen of a change. A viewed version is carried onto the present base, as a
//! rebase would carry it. The file is viewed if that gives the present version, and otherwise the
//! difference is what is new to the reader.

use std::{collections::HashMap, sync::Arc};

use muster_git::{Entry, Oid, Pair, RepoPath};
use muster_protocol::{Error, NewMarks, ViewedMarks};

use super::marks::{Mark, Marks};
use crate::{
    change::{compared::Compared, listing::Listing, rows::Row, store::Store},
    tasks::blocking,
    text::{content::Content, lines::rebased},
};

enum Seen {
    Nothing,
    All,
    /// The file was edited since it looked like this.
    Version(Option<Entry>),
}

impl Compared {
    pub(crate) async fn viewed(&self, marks: &Marks) -> Result<ViewedMarks, Error> {
        let listing = self.whole().listing().await?;
        let mut viewed = ViewedMarks { files: listing.totals.files, ..ViewedMarks::default() };
        let pairs: Vec<_> = listing.files.iter().map(|file| &file.row.pair).collect();
        for (file, seen) in listing.files.iter().zip(self.seen(&pairs, marks).await?) {
            match seen {
                Seen::Nothing => {}
                Seen::All => viewed.viewed.push(file.described.path.clone()),
                Seen::Version(_) => viewed.changed.push(file.described.path.clone()),
            }
        }
        Ok(viewed)
    }

    /// This comparison without what has been viewed.
    pub(crate) async fn since(self, marks: &Marks) -> Result<Self, Error> {
        let listing = self.state.listing().await?;
        let undone = self.undone(&listing, marks).await?;
        let all: Vec<_> = listing.files.iter().map(|file| &file.row).chain(&undone).collect();
        let seen = self.seen(&all.iter().map(|row| &row.pair).collect::<Vec<_>>(), marks).await?;
        let mut rows = Vec::new();
        for (row, seen) in all.into_iter().zip(seen) {
            match seen {
                Seen::Nothing if listing.get(&row.pair.path).is_some() => rows.push(row.clone()),
                Seen::Nothing | Seen::All => {}
                Seen::Version(old) => {
                    let pair = Pair { old, renamed_from: None, ..row.pair.clone() };
                    rows.push(Row { pair, ..row.clone() });
                }
            }
        }
        let state = Arc::new(self.state.part(rows));
        Ok(Self { state, whole: Some(self.state), ..self })
    }

    pub(crate) async fn mark(&self, marks: &mut Marks, new: &NewMarks) -> Result<(), Error> {
        let (shown, whole) = (self.state.listing().await?, self.whole().listing().await?);
        let mut rows = Vec::new();
        for text in &new.paths {
            let path = RepoPath::parse(text)?;
            match whole.get(&path).filter(|_| new.viewed) {
                Some(file) => rows.push(&file.row),
                // Seeing that a change was undone leaves nothing to remember.
                None if new.viewed => shown.file(text).map(|_| marks.clear(&path))?,
                None => marks.clear(&path),
            }
        }
        let store = &self.state.store;
        let mut stream = store.stream(rows.clone());
        for row in rows {
            let sides = [&row.pair.old, &row.pair.new].into_iter().zip(stream.next().await?);
            for (entry, content) in sides {
                if let (Some(entry), Some(content)) = (entry, content) {
                    store.kept.keep(&entry.id, &content)?;
                }
            }
            marks.set(&row.pair, &self.ends.head_name);
        }
        Ok(())
    }

    /// Files that were viewed on this branch and are no longer changed, each as it is now.
    async fn undone(&self, listing: &Listing, marks: &Marks) -> Result<Vec<Row>, Error> {
        let is_whole_branch = !self.question.starts_at_head() && !self.question.is_one_commit;
        let renamed =
            |path: &RepoPath| listing.files.iter().any(|it| it.row.pair.old_path() == path);
        let gone = marks.newest().filter(|(path, mark)| {
            is_whole_branch
                && mark.head == self.ends.head_name
                && listing.get(path).is_none()
                && !renamed(path)
        });
        let gone: Vec<_> = gone.collect();
        let (Some(base), false) = (&self.ends.from, gone.is_empty()) else { return Ok(Vec::new()) };
        let paths: Vec<_> = gone.iter().map(|(path, _)| *path).collect();
        let mut entries: HashMap<_, _> = self.state.store.reader.entries(base, &paths).await?;
        let rows = gone.into_iter().filter_map(|(path, mark)| {
            // Where the base has moved on, the change more likely landed there.
            let now = Some(entries.remove(path)).filter(|now| *now == mark.old)?;
            Some(Pair { path: path.clone(), renamed_from: None, old: now.clone(), new: now }.into())
        });
        Ok(rows.collect())
    }

    async fn seen(&self, pairs: &[&Pair], marks: &Marks) -> Result<Vec<Seen>, Error> {
        let store = &self.state.store;
        let mut all = Vec::new();
        for pair in pairs {
            let Some(mark) = marks.best(pair) else {
                all.push(Seen::Nothing);
                continue;
            };
            let version = carried(store, &mark, pair).await?;
            let is_kept = version.as_ref().is_none_or(|it| store.kept.has(&it.id));
            // Where a file only moved, its old side is its new one, and says nothing of a mark.
            let is_carried = version != pair.old || mark.old == mark.new || mark.old == pair.old;
            all.push(if version == pair.new && is_carried {
                Seen::All
            } else if version == pair.old || !is_kept {
                Seen::Nothing
            } else {
                Seen::Version(version)
            });
        }
        Ok(all)
    }
}

/// The viewed version, carried onto the old side of `pair`. What cannot be carried counts as unseen.
async fn carried(store: &Store, mark: &Mark, pair: &Pair) -> Result<Option<Entry>, Error> {
    let versions = match (&mark.new, &mark.old, &pair.old) {
        (seen, base, new_base) if base == new_base || seen == new_base => return Ok(seen.clone()),
        (Some(seen), Some(base), Some(new_base)) => [seen, base, new_base].map(Entry::clone),
        _ => return Ok(pair.old.clone()),
    };
    let key = (versions.clone(), pair.new.clone());
    if let Some(known) = store.rebases.get(&key) {
        return Ok(Some(known));
    }
    let [seen, base, new_base] = versions;
    let viewed = Pair { old: mark.old.clone(), new: mark.new.clone(), ..pair.clone() };
    let sides = store.sides(&[&viewed.into(), &pair.clone().into()], usize::MAX).await?.concat();
    let Ok([Some(base_text), Some(seen_text), Some(new_base_text), now]) =
        <[_; 4]>::try_from(sides)
    else {
        return Ok(Some(new_base));
    };
    let merged = blocking(move || {
        let [seen, base, new_base] =
            [&seen_text, &base_text, &new_base_text].map(|it| it.comparable());
        Some(rebased(seen?, base?, new_base?))
    });
    let Some(merged) = merged.await? else { return Ok(Some(new_base)) };
    let is_now = now.is_some_and(|now| now.comparable() == Some(&merged));
    let id = match pair.new.as_ref().filter(|_| is_now) {
        Some(now) => now.id.clone(),
        None => Oid::digest(&merged),
    };
    if !is_now {
        store.kept.keep(&id, &Content::of_bytes(merged))?;
    }
    let entry = Entry { id, mode: if seen.mode == base.mode { new_base.mode } else { seen.mode } };
    store.rebases.put(key, entry.clone(), 400);
    Ok(Some(entry))
}
