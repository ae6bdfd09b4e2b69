//! Comment anchors. An anchor names a version and lines in it, so an edit can make a comment
//! outdated but cannot move it to unrelated code.

use std::{ops::Range, sync::Arc};

use muster_git::{Entry, Oid, RepoPath};
use muster_protocol::{Anchor, Error, Place, PlaceState, Side, Spot, clip};

use super::kept::Kept;
use crate::{
    change::{
        compared::Compared,
        listing::{File, Listing},
    },
    tasks::blocking,
    text::{
        content::Content,
        lines::{Followed, edits, follow},
    },
};

const EXCERPT_BYTES: usize = 4 << 10;

/// The lines of a spot, counted from 0.
fn lines_of(spot: &Spot) -> Option<Range<u32>> {
    let first = spot.line?;
    Some(first.saturating_sub(1)..spot.end_line.unwrap_or(first))
}

/// Ties `spot` to `content`, whose id is `version`.
pub(crate) fn anchor(
    kept: &Kept,
    mut spot: Spot,
    version: &Oid,
    content: &Content,
) -> Result<Anchor, Error> {
    let mut excerpt = String::new();
    spot.end_line = spot.line.and(spot.end_line.or(spot.line));
    if let Some(lines) = lines_of(&spot) {
        let count = content.line_count();
        if spot.line == Some(0) || lines.is_empty() || lines.end > count {
            return Err(Error::invalid(format!(
                "{} has no such lines: it has {count}.",
                spot.path
            ))
            .with_hint("Lines count from 1. Leave them out to comment on the whole file."));
        }
        excerpt = clip(&content.excerpt(lines), EXCERPT_BYTES);
        kept.keep(version, content)?;
    }
    Ok(Anchor { spot, version: version.to_string(), excerpt, head_ref: String::new() })
}

pub(crate) fn elsewhere(anchor: &Anchor) -> Place {
    Place { state: PlaceState::Elsewhere, spot: anchor.spot.clone() }
}

/// Where `anchor` is in the file at `path`, whose version on that side is `now`.
pub(crate) async fn place(
    kept: &Kept,
    anchor: &Anchor,
    path: String,
    now: Option<(Oid, Arc<Content>)>,
) -> Result<Place, Error> {
    let at = |state, lines: Option<Range<u32>>| {
        let (line, end_line) = lines.map(|lines| (lines.start + 1, lines.end)).unzip();
        Place { state, spot: Spot { path: path.clone(), side: anchor.spot.side, line, end_line } }
    };
    let Some(lines) = lines_of(&anchor.spot) else { return Ok(at(PlaceState::Current, None)) };
    let Some((id, now)) = now else { return Ok(at(PlaceState::Outdated, None)) };
    if id.as_str() == anchor.version {
        return Ok(at(PlaceState::Current, Some(lines)));
    }
    let (kept, version) = (kept.clone(), anchor.version.parse::<Oid>()?);
    let (range, count) = (lines.start as usize..lines.end as usize, now.line_count());
    let followed = blocking(move || {
        let then = Content::of_bytes(kept.read(&version).ok()?);
        let (then, now) = (then.comparable()?, now.comparable()?);
        Some(follow(then, now, &edits(then, now, false), range))
    });
    Ok(match followed.await? {
        Some(Followed::At(start)) => {
            at(PlaceState::Current, Some(start as u32..start as u32 + lines.len() as u32))
        }
        Some(Followed::Near(start)) if count > 0 => {
            let start = (start as u32).min(count - 1);
            at(PlaceState::Outdated, Some(start..start + 1))
        }
        Some(Followed::Near(_)) | None => at(PlaceState::Outdated, None),
    })
}

impl Compared {
    pub(crate) async fn anchor(&self, spot: Spot) -> Result<Anchor, Error> {
        let listing = self.state.listing().await?;
        let file = listing.file(&spot.path)?;
        let mut spot = Spot { path: file.described.path.clone(), ..spot };
        let head_ref = self.ends.head_name.clone();
        if spot.line.is_none() {
            spot.end_line = None;
            let version =
                file.row.pair.new.as_ref().map(|it| it.id.to_string()).unwrap_or_default();
            return Ok(Anchor { spot, version, excerpt: String::new(), head_ref });
        }
        let (entry, content) = self.side(file, spot.side).await?;
        Ok(Anchor { head_ref, ..anchor(&self.state.store.kept, spot, &entry.id, &content)? })
    }

    pub(crate) async fn places(&self, anchors: &[Anchor]) -> Result<Vec<Place>, Error> {
        let listing = self.state.listing().await?;
        let mut places = Vec::new();
        for anchor in anchors {
            let Some(file) = file_of(&listing, anchor) else {
                places.push(elsewhere(anchor));
                continue;
            };
            let mut now = None;
            if anchor.spot.line.is_some() && entry(file, anchor.spot.side).is_some() {
                let (entry, content) = self.side(file, anchor.spot.side).await?;
                now = Some((entry.id, content));
            }
            places.push(
                place(&self.state.store.kept, anchor, file.described.path.clone(), now).await?,
            );
        }
        Ok(places)
    }
}

fn entry(file: &File, side: Side) -> Option<&Entry> {
    match side {
        Side::Old => file.row.pair.old.as_ref(),
        Side::New => file.row.pair.new.as_ref(),
    }
}

/// The file at the anchor's path, or the one that it has been renamed to.
fn file_of<'a>(listing: &'a Listing, anchor: &Anchor) -> Option<&'a File> {
    let path = RepoPath::parse(&anchor.spot.path).ok()?;
    let renamed = || listing.files.iter().find(|file| *file.row.pair.old_path() == path);
    let has_version = |file: &&File| {
        entry(file, anchor.spot.side).is_some_and(|entry| entry.id.as_str() == anchor.version)
    };
    listing.get(&path).or_else(renamed).or_else(|| listing.files.iter().find(has_version))
}
