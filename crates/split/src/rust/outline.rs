//! Which items of one Rust file are tests.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use muster_syntax::{Item, ItemKind};

use crate::text::{Text, is_among, words};

const TEST_ATTRIBUTES: &str =
    "test bench rstest test_case quickcheck proptest wasm_bindgen_test async_test";

pub(super) struct Outline<'t> {
    pub text: &'t str,
    pub items: &'t [Item],
    /// The item's kind and name, after those of the items around it.
    pub keys: Vec<String>,
    /// The outermost item that is only for tests, of those around this one and itself.
    pub owners: Vec<Option<usize>>,
}

impl<'t> Outline<'t> {
    pub fn new(text: &'t Text, is_test_file: bool) -> Option<Self> {
        let items = text.items()?;
        let mut keys: Vec<String> = Vec::new();
        for item in items {
            let above = item.parent.map_or("", |parent| &keys[parent]);
            // `#[cfg(test)] impl X` is not another version of `impl X`.
            let apart = if item.kind == ItemKind::Block && is_gated(item) { "?" } else { "" };
            keys.push(format!("{above}/{:?} {}{apart}", item.kind, item.name));
        }
        let mut outline = Self { text: &text.text, items, keys, owners: Vec::new() };
        let mut marks: Vec<_> = items.iter().map(|item| outline.is_marked(item)).collect();
        marks[0] |= is_test_file;
        outline.own(&marks);

        // What the code itself names, such as a stand-in for a clock, has to stay with the code.
        let is_support = |index: &usize| {
            let item = &items[*index];
            !matches!(item.kind, ItemKind::Module | ItemKind::Block) && !outline.is_test(item)
        };
        let support: Vec<_> = outline.tests().filter(is_support).collect();
        if !support.is_empty() {
            let lines = text.lines()?.iter().zip(outline.test_lines());
            let code = lines.filter(|(_, is_test)| !is_test);
            let named: HashSet<_> = code.flat_map(|(line, _)| words(&line.bare)).collect();
            for index in support {
                marks[index] =
                    !words(&items[index].name).last().is_some_and(|it| named.contains(it));
            }
            outline.own(&marks);
        }
        Some(outline)
    }

    fn own(&mut self, marks: &[bool]) {
        self.owners.clear();
        for (index, item) in self.items.iter().enumerate() {
            let above = item.parent.and_then(|parent| self.owners[parent]);
            self.owners.push(above.or(marks[index].then_some(index)));
        }
    }

    /// Makes an item a test on both sides or on neither. One that holds tests remains a test when
    /// its attribute is taken off, but code stays code when it gains one, and so does a helper that
    /// the code has taken over.
    pub fn agree(old: &mut Self, new: &mut Self) {
        let code_keys = |it: &Self| -> HashSet<String> {
            it.keys
                .iter()
                .zip(&it.owners)
                .filter(|it| it.1.is_none())
                .map(|it| it.0.clone())
                .collect()
        };
        let code = [code_keys(&*old), code_keys(&*new)];
        let mut disputed = HashMap::new();
        for (side, other, is_old) in [(&*old, &code[1], true), (&*new, &code[0], false)] {
            for index in side.tests().filter(|index| other.contains(&side.keys[*index])) {
                let item = &side.items[index];
                let holds_tests = side.is_test(item)
                    || (is_old && side.functions(index).next().is_some())
                    || (item.kind == ItemKind::Module && is_among(&item.name, "test tests"));
                disputed.insert(side.keys[index].clone(), holds_tests);
            }
        }
        for side in [old, new] {
            let mark = |(index, key): (usize, &String)| match disputed.get(key) {
                Some(holds_tests) => *holds_tests,
                None => side.owners[index]
                    .is_some_and(|it| it == index || side.is_marked(&side.items[index])),
            };
            let marks: Vec<_> = side.keys.iter().enumerate().map(mark).collect();
            side.own(&marks);
        }
    }

    fn is_marked(&self, item: &Item) -> bool {
        is_gated(item)
            || self.is_test(item)
            || (item.kind == ItemKind::Module && item.name == "tests")
    }

    fn is_test(&self, item: &Item) -> bool {
        let is_attribute = |attribute: &String| {
            let path = attribute.split('(').next().unwrap_or_default();
            is_among(path.rsplit(':').next().unwrap_or_default(), TEST_ATTRIBUTES)
        };
        match item.kind {
            ItemKind::Function => item.attributes.iter().any(is_attribute),
            ItemKind::MacroCall => self.text[item.range.clone()].contains("#[test]"),
            ItemKind::Module | ItemKind::Block | ItemKind::Use | ItemKind::Other => false,
        }
    }

    /// The outermost items that are only for tests.
    pub fn tests(&self) -> impl Iterator<Item = usize> {
        (0..self.items.len()).filter(|index| self.owners[*index] == Some(*index))
    }

    /// The test functions of an outermost item.
    pub fn functions(&self, owner: usize) -> impl Iterator<Item = usize> {
        let end = if self.items[owner].body.is_some() { self.items.len() } else { owner + 1 };
        (owner..end).filter(move |index| {
            let item = &self.items[*index];
            self.owners[*index] == Some(owner)
                && item.kind == ItemKind::Function
                && self.is_test(item)
        })
    }

    /// The item with the blank lines before it and the end of its last line, if it has them to itself.
    pub fn extent(&self, index: usize) -> Range<usize> {
        let range = self.items[index].range.clone();
        let before = self.text[..range.start].trim_end().len();
        let start = match self.text[before..range.start].find('\n') {
            Some(at) => before + at + 1,
            None if before == 0 => 0,
            None => range.start,
        };
        let rest = self.text[range.end..].split_inclusive('\n').next().unwrap_or_default();
        let is_spare = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        start..range.end + if is_spare { rest.len() } else { 0 }
    }

    pub fn text_of(&self, index: usize) -> &'t str {
        &self.text[self.extent(index)]
    }

    /// For each line, whether a test has all of it.
    pub fn test_lines(&self) -> Vec<bool> {
        let mut extents: Vec<_> = self.tests().map(|index| self.extent(index)).collect();
        extents.sort_by_key(|extent| extent.start);
        let mut offset = 0;
        let is_test = |line: &str| {
            let range = offset..offset + line.len();
            offset = range.end + 1;
            let earlier = &extents[..extents.partition_point(|it| it.start <= range.start)];
            earlier.last().is_some_and(|it| range.end <= it.end && range.start < it.end)
        };
        self.text.split('\n').map(is_test).collect()
    }
}

/// It is compiled only for tests.
fn is_gated(item: &Item) -> bool {
    item.attributes.iter().any(|attribute| {
        let Some(conditions) = attribute.strip_prefix("cfg(all(") else {
            return attribute == "cfg(test)";
        };
        let mut depth = 0;
        let mut outermost = conditions.split(|it| {
            depth += i32::from(it == '(') - i32::from(it == ')');
            (it == ',' && depth == 0) || depth < 0
        });
        outermost.any(|condition| condition == "test")
    })
}
