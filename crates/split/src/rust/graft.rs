//! One side's code with the other side's tests.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use muster_syntax::ItemKind;

use super::{moves::Moved, outline::Outline};
use crate::text::splice;

/// One side of a file.
#[derive(Clone, Copy)]
pub(super) struct Side<'s> {
    pub outline: &'s Outline<'s>,
    pub moved: &'s Moved<'s>,
    /// Declarations of test modules whose files go with the code, because their tests moved.
    pub pinned: &'s HashSet<usize>,
}

impl Side<'_> {
    fn has_moved(&self, owner: usize) -> bool {
        !self.moved.is_empty()
            && self.outline.functions(owner).any(|it| self.moved.contains_key(&it))
    }

    /// The item without the tests that moved, and nothing if those were all.
    fn remains(&self, owner: usize) -> String {
        let outline = self.outline;
        if self.pinned.contains(&owner) {
            return String::new();
        }
        let (gone, kept): (Vec<_>, Vec<_>) =
            outline.functions(owner).partition(|it| self.moved.contains_key(it));
        if kept.is_empty() && !gone.is_empty() {
            return String::new();
        }
        let start = outline.extent(owner).start;
        let relative =
            gone.iter().map(|it| outline.extent(*it)).map(|it| it.start - start..it.end - start);
        ended(splice(outline.text_of(owner), relative.map(|it| (it, String::new())).collect()))
    }
}

fn ended(mut text: String) -> String {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

pub(super) fn graft(host: Side, donor: Option<Side>) -> String {
    let ours = host.outline;
    let mut theirs = HashMap::<&str, Vec<usize>>::new();
    if let Some(Side { outline, .. }) = donor {
        outline.tests().for_each(|it| theirs.entry(&outline.keys[it]).or_default().push(it));
    }
    theirs.values_mut().for_each(|indices| indices.reverse());

    let mut splices = Vec::new();
    for index in ours.tests() {
        let item = &ours.items[index];
        let twin = theirs.get_mut(&*ours.keys[index]).and_then(Vec::pop);
        let twin = donor.zip(twin);
        // A helper in an `impl` knows the type's private fields.
        let is_method = item.parent.is_some_and(|it| ours.items[it].kind == ItemKind::Block);
        let gave_away = twin.is_some_and(|(donor, twin)| donor.has_moved(twin));
        if host.has_moved(index) || (gave_away && item.body.is_some()) {
            splices.extend(retouch(host, index, twin));
        } else if !is_method && !host.pinned.contains(&index) {
            let text = twin.map(|(donor, twin)| donor.remains(twin));
            splices.push((ours.extent(index), text.unwrap_or_default()));
        }
    }

    let Some(donor) = donor else { return splice(ours.text, splices) };
    let mut missing: Vec<_> = theirs.into_values().flatten().collect();
    missing.sort_unstable();
    let places: HashMap<_, _> = ours.keys.iter().map(String::as_str).zip(0..).collect();
    for index in missing {
        let (text, place) = (donor.remains(index), place(ours, &places, donor.outline, index));
        if let Some(at) = place.filter(|_| !text.is_empty()) {
            let gap = if at == 0 || ours.text[..at].ends_with('\n') { "" } else { "\n" };
            splices.push((at..at, format!("{gap}{text}")));
        }
    }
    splice(ours.text, splices)
}

/// After the same item as on its own side, since a macro must come before its uses.
fn place(
    host: &Outline,
    places: &HashMap<&str, usize>,
    donor: &Outline,
    index: usize,
) -> Option<usize> {
    let parent = donor.items[index].parent?;
    let container = *places.get(&*donor.keys[parent])?;
    let body = host.items[container].body.clone().filter(|_| host.owners[container].is_none())?;
    let is_sibling = |it: &usize| donor.items[*it].parent == Some(parent);
    let is_last =
        (index..donor.items.len()).take_while(is_sibling).all(|it| donor.owners[it].is_some());
    let mut children = (1..host.items.len()).filter(|it| host.items[*it].parent == Some(container));
    let earlier = match is_last {
        true => children.next_back(),
        false => (1..index)
            .rev()
            .take_while(is_sibling)
            .find_map(|it| places.get(&*donor.keys[it]).copied()),
    };
    Some(match (earlier, children.next()) {
        (Some(earlier), _) => host.extent(earlier).end,
        (None, Some(first)) => host.extent(first).start,
        (None, None) => body.end,
    })
}

/// Keeps the host's imports and helpers, and takes only the test functions from the other side.
pub(super) fn retouch(
    host: Side,
    owner: usize,
    twin: Option<(Side, usize)>,
) -> Vec<(Range<usize>, String)> {
    let ours = host.outline;
    let mut theirs = HashMap::new();
    if let Some((donor, twin)) = twin {
        let stayed = donor.outline.functions(twin).filter(|it| !donor.moved.contains_key(it));
        theirs.extend(stayed.map(|it| (&*donor.outline.keys[it], (it, donor.outline.text_of(it)))));
    }
    let mut splices = Vec::new();
    for index in ours.functions(owner) {
        let stayed = theirs.remove(&*ours.keys[index]).map(|(_, text)| text);
        let other = host.moved.get(&index).copied().or(stayed);
        if let Some(other) = other.filter(|it| essence(it) != essence(ours.text_of(index))) {
            splices.push((ours.extent(index), ended(other.to_owned())));
        }
    }
    let mut missing: Vec<_> = theirs.into_iter().collect();
    missing.sort_by_key(|(_, (index, _))| *index);
    for (key, (_, text)) in missing {
        let module =
            key.rsplit_once('/').and_then(|(it, _)| ours.keys.iter().position(|key| key == it));
        if let Some(body) = &ours.items[module.unwrap_or(owner)].body {
            splices.push((body.end..body.end, format!("\n{}", ended(text.to_owned()))));
        }
    }
    splices
}

/// A test without its layout, imports and the paths to names, all of which a move may change.
fn essence(test: &str) -> String {
    let lines = test.lines().filter(|line| !line.trim_start().starts_with("use "));
    let parts = lines.flat_map(|line| line.split_inclusive("::"));
    let parts = parts.map(|part| match part.strip_suffix("::") {
        Some(path) => {
            let rest = path.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
            if path[rest.len()..].starts_with(char::is_lowercase) { rest } else { part }
        }
        None => part,
    });
    parts.flat_map(str::split_whitespace).collect()
}
