//! Finding text in the lines that the diffs of a change show.

use muster_protocol::{Edit, Error, FoundLine, FoundLines, Side};

use super::{compared::Compared, store::Sides};
use crate::text::lines::{added, removed, stretches};

const FOUND_LINES: usize = 5000;
const TEXT_BYTES: usize = 1024;

impl Compared {
    pub async fn find(&self, text: &str) -> Result<FoundLines, Error> {
        if text.is_empty() || text.len() > TEXT_BYTES {
            return Err(Error::invalid(format!("The text to find takes 1 to {TEXT_BYTES} bytes.")));
        }
        let listing = self.state.listing().await?;
        let files = || listing.files.iter().filter(|file| !file.summary.edits.is_empty());
        let mut stream = self.state.store.stream(files().map(|file| &file.row).collect::<Vec<_>>());
        let mut lines = Vec::new();
        for file in files().collect::<Vec<_>>() {
            let found = lines_with(text, &stream.next().await?, &file.summary.edits).into_iter();
            let path = &file.described.path;
            lines.extend(found.map(|(side, line)| FoundLine { path: path.clone(), side, line }));
            if lines.len() > FOUND_LINES {
                break;
            }
        }
        let truncated = lines.len() > FOUND_LINES;
        lines.truncate(FOUND_LINES);
        Ok(FoundLines { fingerprint: self.fingerprint(), lines, truncated })
    }
}

fn lines_with(wanted: &str, sides: &Sides, edits: &[Edit]) -> Vec<(Side, u32)> {
    let ignores_case = wanted == wanted.to_lowercase();
    let texts = sides.each_ref().map(|side| {
        let text = side.as_ref().map(|side| side.text()).unwrap_or_default();
        if ignores_case { text.to_lowercase().into() } else { text }
    });
    if !texts.iter().any(|text| text.contains(wanted)) {
        return Vec::new();
    }
    let [old, new] = texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut shown = Vec::new();
    for (at, (stretch, hidden)) in stretches(edits, new.len() as u32).into_iter().enumerate() {
        shown.push((Side::New, &new, stretch.start..hidden.start));
        shown.push((Side::New, &new, hidden.end..stretch.end));
        if let Some(edit) = edits.get(at) {
            shown.extend([(Side::Old, &old, removed(edit)), (Side::New, &new, added(edit))]);
        }
    }
    let found = shown.into_iter().flat_map(|(side, lines, range)| {
        let has_it = move |at: &usize| lines.get(*at).is_some_and(|line| line.contains(wanted));
        range.filter(has_it).map(move |at| (side, at as u32 + 1))
    });
    found.collect()
}
