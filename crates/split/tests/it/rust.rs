//! Tests inside Rust code. The compiler judges each mixed tree.

use crate::change::{Change, Tree, run};

const LIB: &str = "src/lib.rs";

/// Each test with its result.
fn results(tree: &Tree) -> String {
    let output = run(tree, "rustc --edition 2021 --test src/lib.rs -o t && { ./t || true; }");
    let lines = output.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    let mut lines: Vec<_> = lines.map(|(name, result)| format!("{name} {result}")).collect();
    lines.sort();
    lines.join(", ")
}

fn code(value: u32) -> String {
    format!("fn f() -> u32 {{ {value} }}\n")
}

fn test(name: &str, value: u32) -> String {
    format!("#[test]\nfn {name}() {{ assert_eq!(f(), {value}); }}\n")
}

fn module(tests: &str) -> String {
    format!("\n/// Tests.\n#[cfg(test)]\nmod unit {{\nuse super::*;\n{tests}}}\n")
}

fn file(value: u32, expected: u32) -> String {
    code(value) + &module(&test("a", expected))
}

#[test]
fn an_inline_module_is_swapped_and_one_kind_of_change_collapses() {
    let change = |new| Change::default().edit(LIB, file(1, 1), new);
    assert_eq!(change(file(2, 2)).mixed(LIB), [file(1, 2), file(2, 1)]);
    assert_eq!(change(file(2, 1)).role(LIB), "code");
    assert_eq!(change(file(1, 2)).role(LIB), "test");
    assert_eq!(change(code(2)).mixed(LIB), [code(1), file(2, 1)]);
}

#[test]
fn nested_modules_and_bare_test_functions_are_found() {
    let write = |value, expected| {
        format!("mod m {{\n{}}}\n{}{}", file(value, expected), test("b", expected), code(value))
    };
    let change = Change::default().edit(LIB, write(1, 1), write(2, 2));
    assert_eq!(change.mixed(LIB), [write(1, 2), write(2, 1)]);
}

#[test]
fn tests_that_are_switched_off_come_back() {
    let commented: String = module(&test("a", 1)).lines().map(|it| format!("// {it}\n")).collect();
    for new in [
        file(2, 1).replace("cfg(test)", "cfg(any())"),
        file(2, 1).replace("cfg(test)", "cfg(all(test, feature = \"slow\"))"),
        file(2, 1).replace("#[test]", ""),
        code(2) + &commented,
    ] {
        let change = Change::default().edit(LIB, file(1, 1), &new);
        assert_eq!(results(&change.integrity()), "unit::a FAILED", "{new}");
    }
    let bare = Change::default().edit(LIB, code(1) + &test("a", 1), code(2) + "fn a() {}\n");
    assert_eq!(results(&bare.integrity()), "a FAILED");
}

#[test]
fn a_module_in_its_own_file_is_a_test_by_its_declaration() {
    let change = Change::default()
        .keep(LIB, "mod a;\n#[cfg(test)]\nmod checks;\n#[cfg(any(test, unix))]\nmod both;\npub mod test;\n")
        .keep("src/a.rs", "#[cfg(test)]\n#[path = \"a_tests.rs\"]\nmod t;\nmod b { #[cfg(test)] mod c; }\n");
    let tests = ["src/checks.rs", "src/checks/deep/mod.rs", "src/a_tests.rs", "src/a/b/c.rs"];
    let code = ["src/both.rs", "src/test.rs"];
    let change =
        tests.iter().chain(&code).fold(change, |it, path| it.edit(path, "fn a() {}", "fn b() {}"));
    assert_eq!(tests.map(|path| change.role(path)), ["test"; 4]);
    assert_eq!(code.map(|path| change.role(path)), ["code"; 2]);
}

#[test]
fn tests_that_move_out_of_line_keep_their_identity() {
    let change = Change::default()
        .edit(LIB, file(1, 1), code(2) + "#[cfg(test)]\nmod unit;\n")
        .add("src/unit.rs", "use super::*;\n".to_owned() + &test("a", 2));
    assert_eq!([change.proof(), change.integrity()].map(|it| results(&it)), ["unit::a FAILED"; 2]);
    assert!(change.split().moved_tests.is_empty());
}

#[test]
fn the_tests_of_a_renamed_file_follow_its_code() {
    let change = |new| {
        let change = Change::default().edit(LIB, "mod a;\n", "mod b;\n");
        change.remove("src/a.rs", file(1, 1)).add("src/b.rs", new)
    };
    let honest = change(file(1, 1).replace("(f()", "(crate::b::f()"));
    assert_eq!((&honest.proof(), &honest.integrity()), (&honest.old, &honest.new));
    assert_eq!(honest.split().moved_tests, ["a"]);
    let bent = change(file(2, 2));
    assert_eq!(results(&bent.proof()), "a::unit::a FAILED");
    assert_eq!(results(&bent.integrity()), "b::unit::a FAILED");
}

#[test]
fn a_renamed_module_takes_its_file_of_tests_along() {
    let declares = |value| code(value) + "#[cfg(test)]\nmod unit;\n";
    let tests = |value| "use super::*;\n".to_owned() + &test("a", value);
    let change = Change::default()
        .edit(LIB, "mod a;\n", "mod b;\n")
        .remove("src/a.rs", declares(1))
        .remove("src/a/unit.rs", tests(1))
        .add("src/b.rs", declares(2))
        .add("src/b/unit.rs", tests(2));
    assert_eq!(results(&change.proof()), "a::unit::a FAILED");
    assert_eq!(results(&change.integrity()), "b::unit::a FAILED");
}

#[test]
fn a_file_that_is_split_keeps_every_test_of_the_base() {
    let (g, of_g) = ("fn g() {}\n", "#[test]\nfn of_g() { g() }\n");
    let old = code(1) + g + &module(&(test("a", 1) + of_g + &test("dropped", 7)));
    let change = Change::default()
        .edit(
            LIB,
            old,
            "mod part;\n".to_owned() + &code(1) + &module(&(test("a", 1) + &test("fresh", 3))),
        )
        .add("src/part.rs", g.to_owned() + &module(of_g));
    assert!(results(&change.proof()).ends_with("unit::fresh FAILED, unit::of_g ok"));
    assert!(
        results(&change.integrity())
            .starts_with("part::unit::of_g ok, unit::a ok, unit::dropped FAILED")
    );
}

#[test]
fn a_new_file_has_no_tests_in_the_integrity_tree() {
    let change = Change::default().edit(LIB, "", "mod a;\n").add("src/a.rs", file(1, 1));
    assert_eq!(change.proof(), change.old);
    assert_eq!(change.integrity()["src/a.rs"], code(1).as_bytes());
}

#[test]
fn helpers_that_the_code_depends_on_stay_with_it() {
    let tests = module("#[test]\nfn a() { S::sample(); half(); }\n");
    let old = "struct S;\nimpl S {\n#[cfg(test)]\nfn sample() -> S { S }\n}\n#[cfg(test)]\nfn half() {}\n";
    let new = "struct S(u8);\nimpl S {\n#[cfg(test)]\nfn sample() -> S { S(NOW) }\n}\nfn half() { NOW; }\n\
        #[cfg(test)]\nconst NOW: u8 = 0;\n#[cfg(not(test))]\nconst NOW: u8 = 1;\n";
    let change = Change::default().edit(LIB, old.to_owned() + &tests, new.to_owned() + &tests);
    assert_eq!(change.role(LIB), "code");
}

#[test]
fn code_does_not_become_a_test_by_gaining_the_attribute() {
    let change =
        Change::default().edit(LIB, file(1, 1), "#![cfg(test)]\n".to_owned() + &file(2, 2));
    assert_eq!(results(&change.integrity()), "unit::a FAILED");
}
