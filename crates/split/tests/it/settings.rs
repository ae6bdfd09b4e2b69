//! Files that code and tests share.

use crate::change::{Change, run};

/// With code and tests each old or new, the file is what `write` makes of them.
fn assert_separates(command: &str, path: &str, write: impl Fn(bool, bool) -> String) {
    let (old, new) = (write(false, false), write(true, true));
    let change = |new: &str| Change::checked_by(command).edit(path, &old, new);
    assert_eq!(change(&new).mixed(path), [write(false, true), write(true, false)]);
    assert_eq!(change(&write(true, false)).role(path), "code");
    assert_eq!(change(&write(false, true)).role(path), "test");
}

fn pick(is_new: bool, old: &'static str, new: &'static str) -> &'static str {
    if is_new { new } else { old }
}

#[test]
fn pytest_settings_in_pyproject_and_setup_cfg() {
    assert_separates("pytest", "pyproject.toml", |code, tests| {
        let tests = pick(tests, "", "\n[tool.pytest.ini_options]\naddopts = \"-k fast\"\n");
        format!(
            "[project]\nname = \"a\" # Ours.\ndescription = \"{}\"\n{tests}",
            pick(code, "a", "b")
        )
    });
    assert_separates("pytest", "setup.cfg", |code, tests| {
        let tests = pick(tests, "", "  -k fast\n");
        format!("[tool:pytest]\naddopts =\n{tests}\n[metadata]\nname = {}\n", pick(code, "a", "b"))
    });
}

#[test]
fn a_byte_order_mark_and_crlf_are_kept() {
    assert_separates("pytest", "pyproject.toml", |code, tests| {
        let (code, tests) = (pick(code, "1", "2"), pick(tests, "1", "2"));
        format!("\u{feff}[tool.a]\r\nb = {code}\r\n[tool.pytest]\r\nc = {tests}\r\n")
    });
}

#[test]
fn package_scripts_that_the_check_reaches_apart_from_the_build() {
    assert_separates("npm test", "package.json", |code, tests| {
        let (build, unit) = (pick(code, "tsc", "tsup"), pick(tests, "jest", "jest -t fast"));
        let hook = pick(tests, "", "\n    \"posttest\": \"true\",");
        let jest = pick(tests, "", ",\n  \"jest\": {\n    \"bail\": true\n  }");
        format!(
            "{{\n  \"scripts\": {{{hook}\n    \"test\": \"npm run build && run-s unit:*\",\n    \
             \"unit:a\": \"{unit}\",\n    \"build\": \"{build}\",\n    \"start\": \"{build}\"\n  }}{jest}\n}}\n"
        )
    });
}

#[test]
fn the_test_block_of_a_vite_config() {
    assert_separates("vitest", "vite.config.ts", |code, tests| {
        let tests = pick(tests, "", "\n  test: { exclude: ['a.test.ts'] },");
        format!(
            "export default defineConfig({{{tests}\n  base: '{}',\n}});\n",
            pick(code, "a", "b")
        )
    });
    let new = "import { skipped } from './s';\nexport default { test: { exclude: skipped } };\n";
    let change = Change::default().edit("vite.config.js", "export default {};\n", new);
    assert_eq!(change.role("vite.config.js"), "test");
}

#[test]
fn make_targets_and_their_variables_apart_from_the_build() {
    let write = |code, tests| {
        let (parts, flags) = (pick(code, "a", "a b"), pick(tests, "all", "few"));
        format!(
            "PARTS = {parts}\nWHICH := {flags}\nFLAGS = $(WHICH)\n\napp:\n\t@echo $(PARTS) > $@\n\
             check: unit\nunit: app\n\t@cat app; \\\n  echo $(FLAGS) {}\nlint:\n\t{}\n",
            pick(tests, "old", "new"),
            pick(code, "a", "b"),
        )
    };
    assert_separates("make -s check", "Makefile", write);
    let change =
        Change::checked_by("make check").edit("Makefile", write(false, false), write(true, true));
    assert_eq!(run(&change.integrity(), "make -s check"), "a b\nall old\n");
}

#[test]
fn cargo_test_targets_and_switches() {
    assert_separates("cargo test", "Cargo.toml", |code, tests| {
        format!(
            "[package]\nname = \"a\"\nedition = \"{}\"\n{}\n[[bin]]\nname = \"a\"\n{}{}",
            pick(code, "2021", "2024"),
            pick(tests, "", "autotests = false\n"),
            pick(tests, "", "test = false\n"),
            pick(tests, "", "\n[[test]]\nname = \"it\"\nharness = false\n"),
        )
    });
}

#[test]
fn settings_that_move_to_a_new_file_are_in_one_place_in_each_tree() {
    let (project, tests) = ("[project]\nname = \"a\"\n", "[tool.pytest]\nstrict = true\n");
    let change = Change::checked_by("pytest")
        .remove("setup.cfg", "[metadata]\nname = a\n[tool:pytest]\nstrict = true\n")
        .add("pyproject.toml", format!("{project}{tests}"));
    assert_eq!(change.mixed("pyproject.toml"), [tests, project]);
    assert_eq!(
        change.mixed("setup.cfg"),
        ["[metadata]\nname = a\n", "[tool:pytest]\nstrict = true\n"]
    );
}
