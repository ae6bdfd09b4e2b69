//! All that a list needs to know about two versions of a file, so that they are read only once.

use muster_protocol::{ContentKind, Edit};

use super::{
    content::Content,
    generated::has_generated_header,
    lines::{added, edits, lines, removed, stretches},
    moves::LinePrint,
};

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub edits: Vec<Edit>,
    /// One for each removed line, in order, as `added` is for added lines.
    pub removed: Vec<LinePrint>,
    pub added: Vec<LinePrint>,
    pub hunks: u32,
    pub context: u32,
    pub binary: bool,
    /// Every version says so at its top, so a change cannot fold a file by adding the words.
    pub generated: bool,
    pub problem: Option<String>,
    /// Another try might do better.
    pub is_unreadable: bool,
}

impl Summary {
    pub fn of(sides: [Option<&Content>; 2], ignore_whitespace: bool) -> Self {
        let present = || sides.iter().flatten();
        let [Some(old), Some(new)] =
            sides.map(|side| side.map_or(Some(&[][..]), Content::comparable))
        else {
            let problem = present().find_map(|side| side.problem.clone());
            let is_unreadable = present().any(|side| side.kind == ContentKind::Unreadable);
            return Self { binary: true, problem, is_unreadable, ..Self::default() };
        };
        let edits = edits(old, new, ignore_whitespace);
        let [old, new] = [old, new].map(|bytes| lines(bytes).collect::<Vec<_>>());
        let stretches = stretches(&edits, new.len() as u32);
        let between = stretches.get(1..edits.len()).unwrap_or_default();
        let breaks = between.iter().filter(|(_, hidden)| !hidden.is_empty()).count();
        let print = |line: &&[u8]| LinePrint::of(line);
        Self {
            removed: edits.iter().flat_map(|edit| &old[removed(edit)]).map(print).collect(),
            added: edits.iter().flat_map(|edit| &new[added(edit)]).map(print).collect(),
            hunks: (breaks + edits.len().min(1)) as u32,
            context: stretches.iter().map(|(all, hidden)| (all.len() - hidden.len()) as u32).sum(),
            generated: present().all(|side| side.comparable().is_some_and(has_generated_header)),
            edits,
            ..Self::default()
        }
    }

    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.edits[..])
            + size_of_val(&self.removed[..])
            + size_of_val(&self.added[..])
    }
}
