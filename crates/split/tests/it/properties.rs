use muster_split::{Changed, undone};
use muster_syntax::{Language, Source};
use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::change::Change;

/// Each slot is an item that is absent or has a value. Even slots are code, odd ones tests.
type Slots = Vec<Option<u8>>;

fn slots() -> impl Strategy<Value = Slots> {
    vec(option::of(0..2u8), 8)
}

fn crossed(code: &Slots, tests: &Slots) -> Slots {
    (0..code.len()).map(|slot| if slot % 2 == 0 { code[slot] } else { tests[slot] }).collect()
}

fn rust(slots: &Slots) -> String {
    let item = |slot: usize| match (slot % 4, slots[slot]) {
        (_, None) => String::new(),
        (1, Some(value)) => format!("\n#[test]\nfn t{slot}() {{ {value}; }}\n"),
        (3, Some(value)) => {
            format!("// Tests.\n#[cfg(test)]\nmod m{slot} {{\n#[test] fn a() {{ {value}; }}\n}}\n")
        }
        (_, Some(value)) => format!("\nfn f{slot}() {{\n{value};\n}}\n"),
    };
    let items = |slots: std::ops::Range<usize>| slots.map(item).collect::<String>();
    format!("{}mod inner {{\n{}}}\n", items(0..4), items(4..8))
}

fn manifest(slots: &Slots) -> Value {
    let mut manifest = json!({ "name": "a" });
    for (slot, value) in slots.iter().enumerate().filter(|(_, value)| value.is_some()) {
        manifest[["exports", "jest", "bin", "mocha"][slot % 4]][format!("k{slot}")] = json!(value);
    }
    manifest
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
    lines.sort_unstable();
    lines
}

/// From the last hunk to the first, so that each is still where it was.
fn all_undone(change: &Change) -> Vec<u8> {
    let file = change.changed().remove(0);
    let hunks = change.split().hunks;
    hunks
        .iter()
        .rfold(file.new.clone(), |new, hunk| undone(hunk, &Changed { new, ..file.clone() }))
        .unwrap()
}

const PATHS: &str = "src/lib.rs package.json package-lock.json Cargo.toml Cargo.lock pyproject.toml \
    uv.lock Makefile setup.cfg vite.config.js tests/test_a.py a.py go.mod test.sh .mocharc.yml";
const FRAGMENTS: &str = "\n|\r\n|\t| |é|\u{feff}|{|}|[|]|\"|:|=|,|$|$(|)|#|\\|test|test:|\"jest\":{\"a\":1}|\
    #[test] fn a() {}|#[cfg(test)] mod a;|mod a {|fn a() {}|[tool.pytest]\n|a = 1\n|[dependencies]\n|\
    export default {|test: {}|assert a\n|setupFiles:|define |// a|/* a */";

fn noise() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS.split('|').collect::<Vec<_>>()), 0..8).prop_map(|parts| parts.concat())
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn mixed_rust_parses_and_has_one_sides_code_and_the_others_tests(old in slots(), new in slots()) {
        prop_assume!(old != new);
        let change = Change::default().edit("lib.rs", rust(&old), rust(&new));
        let expected = [crossed(&old, &new), crossed(&new, &old)];
        for (mixed, expected) in change.mixed("lib.rs").iter().zip(expected) {
            prop_assert!(Source::parse(Language::Rust, mixed).is_some());
            let expected = rust(&expected);
            prop_assert_eq!(sorted_lines(mixed), sorted_lines(&expected));
        }
    }

    #[test]
    fn undoing_every_hunk_and_then_the_tests_gives_the_base(old in slots(), new in slots()) {
        prop_assume!(old != new);
        let change = Change::default().edit("lib.rs", rust(&old), rust(&new));
        let rest = Change::default().edit("lib.rs", rust(&old), all_undone(&change));
        let [_, base] = rest.mixed("lib.rs");
        let old = rust(&old);
        prop_assert_eq!(sorted_lines(&base), sorted_lines(&old));
    }

    #[test]
    fn undoing_every_hunk_of_any_bytes_gives_the_base(
        old in vec(select(&b"ab\n\n\r\xff"[..]), 1..60),
        new in vec(select(&b"ab\n\n"[..]), 1..60),
    ) {
        prop_assume!(old != new);
        prop_assert_eq!(all_undone(&Change::default().edit("a.c", &old, new)), old);
    }

    #[test]
    fn a_mixed_package_has_one_sides_code_and_the_others_tests(
        old in slots(),
        new in slots(),
        is_pretty: bool,
    ) {
        let write = |slots| match is_pretty {
            true => format!("{:#}\n", manifest(slots)),
            false => manifest(slots).to_string(),
        };
        let change = Change::default().edit("package.json", write(&old), write(&new));
        let mixed = change.mixed("package.json").map(|text| text.parse::<Value>().unwrap());
        prop_assert_eq!(mixed, [manifest(&crossed(&old, &new)), manifest(&crossed(&new, &old))]);
    }

    #[test]
    fn any_text_is_split_and_its_hunks_can_be_undone(texts in vec((noise(), noise()), 15)) {
        let files = PATHS.split(' ').zip(texts);
        let change = Change::checked_by("make test && npm test && ./test.sh");
        let change = files.fold(change, |change, (path, (old, new))| change.edit(path, old, new));
        let changed = change.changed();
        prop_assert_eq!((change.proof().len(), change.integrity().len()), (15, 15));
        for hunk in change.split().hunks {
            let file = changed.iter().find(|file| file.path == hunk.path).unwrap();
            prop_assert_ne!(&undone(&hunk, file), &file.new);
        }
    }
}
