#![allow(clippy::unwrap_used, reason = "tests")]

use muster_syntax::{Language, Source, SpanKind};

fn spans<'t>(path: &str, text: &'t str) -> Vec<(SpanKind, &'t str)> {
    let source = Source::parse(Language::of(path).unwrap(), text).unwrap();
    source.spans().into_iter().map(|span| (span.kind, &text[span.range])).collect()
}

#[test]
fn every_language_has_its_strings_numbers_and_comments() {
    for (path, text, comment) in [
        ("a.rs", "fn f() { g(\"// a\", 1); } // b\n", "// b"),
        ("a.py", "g(\"// a\", 1) # b\n", "# b"),
        ("a.mjs", "g(\"// a\", 1) // b\n", "// b"),
        ("a.ts", "let x: number = <T>g(\"// a\", 1) // b\n", "// b"),
        ("a.tsx", "<A b={g(\"// a\", 1)} /> // b\n", "// b"),
        ("a.go", "package a\nvar x = g(\"// a\", 1) // b\n", "// b"),
    ] {
        let expected =
            [(SpanKind::String, "\"// a\""), (SpanKind::Number, "1"), (SpanKind::Comment, comment)];
        assert_eq!(spans(path, text), expected, "{path}");
    }
}

#[test]
fn a_file_with_an_error_is_unknown() {
    assert!(Source::parse(Language::Python, "def f(:\n").is_none());
    assert!(Source::parse(Language::Rust, &"fn ) ".repeat(100_000)).is_none());
}

#[test]
fn a_rust_item_has_its_attributes_and_the_comments_just_above_it() {
    let text =
        "//! File.\n// Apart.\n\n// Near.\n#[cfg( test )]\nmod a { #![b] fn c() {} } // After.\n";
    let items = Source::parse(Language::Rust, text).unwrap().items();
    assert_eq!(
        &text[items[1].range.clone()],
        "// Near.\n#[cfg( test )]\nmod a { #![b] fn c() {} }"
    );
    assert_eq!(items[1].attributes, ["cfg(test)", "b"]);
    assert_eq!((&*items[2].name, items[2].parent), ("c", Some(1)));
}
