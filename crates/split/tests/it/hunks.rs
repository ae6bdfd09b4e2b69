use muster_split::undone;

use crate::change::Change;

fn places(change: &Change) -> Vec<String> {
    let hunks = change.split().hunks.into_iter();
    hunks.map(|hunk| format!("{}:{}+{}", hunk.path, hunk.line, hunk.lines)).collect()
}

fn undoings(change: &Change) -> Vec<Option<String>> {
    let changed = change.changed();
    let undo = |hunk: muster_split::CodeHunk| {
        let file = changed.iter().find(|file| file.path == hunk.path).unwrap();
        undone(&hunk, file).map(|bytes| String::from_utf8(bytes).unwrap())
    };
    change.split().hunks.into_iter().map(undo).collect()
}

#[test]
fn near_edits_are_joined_and_each_hunk_is_undone_alone() {
    let lines = |text: &str| text.replace(' ', "\r\n");
    let change =
        Change::default().edit("a.py", lines("a b c d e f g h i"), lines("A b C d e f g i"));
    assert_eq!(places(&change), ["a.py:1+3", "a.py:8+0"]);
    assert_eq!(
        undoings(&change),
        ["a b c d e f g i", "A b C d e f g h i"].map(|it| Some(lines(it)))
    );
}

#[test]
fn a_file_that_comes_or_goes_is_one_hunk() {
    let change = Change::default().add("a.py", "a\nb\n").remove("b.py", "c\n").add("c.py", "");
    assert_eq!(places(&change), ["a.py:1+2", "b.py:1+0"]);
    assert_eq!(undoings(&change), [None, Some("c\n".to_owned())]);
}

#[test]
fn tests_prose_dependencies_and_comments_are_no_hunks() {
    let change = Change::default()
        .edit("tests/a.py", "a", "b")
        .edit("README.md", "a", "b")
        .edit("Cargo.lock", "a", "b")
        .edit(".github/workflows/ci.yml", "a", "b")
        .edit("a.py", "\"\"\"\nOne.\n\"\"\"\n", "\"\"\"\nTwo.\n\"\"\"\n")
        .edit(
            "Cargo.toml",
            "[package]\nedition = '2021'\n",
            "[package]\nedition = '2024'\n[dependencies]\na = '1'\n",
        )
        .edit(
            "a.js",
            "a(); // One.\nb();\nc();\nd();\ne();\nf();\n",
            "a(); // Two.\nb();\nc();\nd();\ne();\ng();\n",
        );
    assert_eq!(places(&change), ["Cargo.toml:2+1", "a.js:6+1"]);
}

#[test]
fn undoing_rust_code_leaves_the_new_test_beside_it() {
    let write = |code, test| format!("fn f() {{ {code} }}\n#[test]\nfn a() {{ {test} }}\n");
    let change = Change::default().edit("lib.rs", write(1, 1), write(2, 2));
    assert_eq!(places(&change), ["lib.rs:1+1"]);
    assert_eq!(undoings(&change), [Some(write(1, 2))]);
}
