//! Tests that moved along with their code. They use its private names, so in a mixed tree they
//! must be where that tree has the code.

use std::collections::{BTreeMap, HashMap, HashSet};

use muster_syntax::ItemKind;

use super::{Sides, outline::Outline};

/// For one side of one file: its moved test functions, each with its text on the other side.
pub(super) type Moved<'t> = HashMap<usize, &'t str>;

struct Test<'t> {
    file: usize,
    item: usize,
    /// The file and inline module of the code that it is beside.
    home: (&'t str, &'t str),
    text: &'t str,
}

/// By file and side, with the functions' names.
pub(super) fn find<'t>(files: &'t [Sides<'t>]) -> (Vec<[Moved<'t>; 2]>, Vec<String>) {
    let mut by_name = BTreeMap::<&str, [Vec<Test>; 2]>::new();
    let mut code: [HashMap<(&str, &str), HashSet<&str>>; 2] = Default::default();
    for (file, sides) in files.iter().enumerate() {
        for (side, outline) in sides.outlines.iter().enumerate() {
            let Some(outline) = outline else { continue };
            let home = |index: usize| match sides.parent {
                Some(parent) => (parent, &*outline.keys[0]),
                None => (sides.path, &*outline.keys[outline.items[index].parent.unwrap_or(0)]),
            };
            for owner in outline.tests() {
                for item in outline.functions(owner) {
                    let test = Test { file, item, home: home(owner), text: outline.text_of(item) };
                    by_name.entry(&outline.items[item].name).or_default()[side].push(test);
                }
            }
            for index in definitions(outline) {
                code[side].entry(home(index)).or_default().insert(&outline.items[index].name);
            }
        }
    }
    let has = |side: usize, home, name| code[side].get(&home).is_some_and(|it| it.contains(name));
    let took_code = |from, to| {
        let mut names = code[0].get(&from).into_iter().flatten();
        let is_only_on = |side: usize, home| {
            code[side].contains_key(&home) && !code[1 - side].contains_key(&home)
        };
        (is_only_on(0, from) && is_only_on(1, to))
            || names.any(|name| has(1, to, name) && !has(0, to, name))
    };

    let mut moved = vec![<[Moved; 2]>::default(); files.len()];
    let mut names = Vec::new();
    for (name, [old, new]) in &by_name {
        let homes = |tests: &[Test<'t>]| tests.iter().map(|it| it.home).collect::<HashSet<_>>();
        let (old_homes, new_homes) = (homes(old), homes(new));
        let mut arrived: Vec<_> = new.iter().filter(|it| !old_homes.contains(&it.home)).collect();
        for left in old.iter().filter(|it| !new_homes.contains(&it.home)) {
            let candidates =
                (0..arrived.len()).filter(|it| took_code(left.home, arrived[*it].home));
            let Some(best) = candidates.min_by_key(|it| arrived[*it].text != left.text) else {
                continue;
            };
            let came = arrived.remove(best);
            moved[left.file][0].insert(left.item, came.text);
            moved[came.file][1].insert(came.item, left.text);
            names.push((*name).to_owned());
        }
    }
    names.dedup();
    (moved, names)
}

fn definitions(outline: &Outline) -> impl Iterator<Item = usize> {
    (1..outline.items.len()).filter(|index| {
        let kind = outline.items[*index].kind;
        outline.owners[*index].is_none() && !matches!(kind, ItemKind::Use | ItemKind::MacroCall)
    })
}
