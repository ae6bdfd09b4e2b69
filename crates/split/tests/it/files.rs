//! Whole files: tests, code and documentation.

use crate::change::Change;

fn role(path: &str, text: &str) -> &'static str {
    let change = Change::checked_by("true").keep("spec/a_spec.rb", "").keep("Cargo.toml", "");
    change.edit("main.c", "1", "2").add(path, text).role(path)
}

#[test]
fn tests_and_what_they_use_follow_each_ecosystem() {
    let paths = "tests/helpers.py tests/data/a.txt tests/README.md tests/fixtures/app/package.json \
        pkg/conftest.py pytest.ini tox.ini src/a.test.ts src/a.spec.jsx src/__snapshots__/a.snap \
        src/__mocks__/fs.js test/util.js jest.config.js vitest.config.mts .mocharc.yml a_test.go \
        pkg/testdata/go.mod internal/testutil/a.go tests/it/main.rs src/snapshots/a__b.snap \
        .cargo/config.toml .config/nextest.toml src/test/java/ATest.java spec/support/b.rb \
        App.Tests/A.cs fixtures/user.json src/setupTests.ts benches/speed.rs";
    for path in paths.split(' ') {
        assert_eq!(role(path, "x"), "test", "{path}");
    }
    assert_eq!(role("pkg/test_a.py", "def test_a(): pass"), "test");
    assert_eq!(role("test.js", "import test from 'node:test'"), "test");
}

#[test]
fn code_that_only_looks_like_tests_is_code() {
    let paths = "src/testing.py contest.py latest.js pkg/ab_test.py src/test_runner.py ab-test.js \
        httptest/server.go pkg/test/run.go testing/quick.go django/test/client.py src/test.rs \
        api/spec/openapi.yaml shop/fixtures/countries.json src/snapshots/mod.rs src/attest.ts";
    for path in paths.split(' ') {
        assert_eq!(role(path, "x"), "code", "{path}");
    }
}

#[test]
fn a_file_in_which_the_runner_found_tests_is_a_test_unless_it_is_code_too() {
    let role = |path, text| Change::default().reporting(path).add(path, text).role(path);
    assert_eq!(role("check_math.py", "x"), "test");
    assert_eq!(role("src/lib.rs", "fn a() {}"), "code");
    assert_eq!(role("src/sum.ts", "if (import.meta.vitest) {}"), "code");
}

#[test]
fn the_checks_script_is_a_test_and_the_program_that_it_names_is_not() {
    let role = |command, path, text| Change::checked_by(command).edit(path, text, "y").role(path);
    assert_eq!(role("./test.sh", "test.sh", "x"), "test");
    assert_eq!(role("cd ci && CI=1 bash run.sh", "ci/run.sh", "python -m pytest"), "test");
    assert_eq!(role("python run_checks.py", "run_checks.py", "x"), "test");
    assert_eq!(role("./greet.sh | diff - expected.txt", "expected.txt", "x"), "test");
    assert_eq!(role("./greet.sh | diff - expected.txt", "greet.sh", "echo hi"), "code");
    assert_eq!(role("python spell_check.py --self-test", "spell_check.py", "x"), "code");
    assert_eq!(role("python -m doctest calc.py", "calc.py", "x"), "code");
    assert_eq!(role("./build.sh && pytest", "build.sh", "x"), "code");
}

#[test]
fn scripts_and_setup_files_are_followed_through_unchanged_files() {
    let change = Change::checked_by("make test")
        .keep("Makefile", "NPM = npm\ntest:\n\t@$(NPM) run unit\n")
        .keep("package.json", r#"{"scripts": {"unit": "sh tools/go.sh"}}"#)
        .keep("jest.config.js", "module.exports = {\n  setupFiles: [\n'<rootDir>/tools/env'],\n}")
        .keep(".mocharc.yml", "require:\n  - tools/hooks.js\nspec: src/a.js\n")
        .edit("tools/go.sh", "jest", "true")
        .edit("tools/env.js", "a", "b")
        .edit("tools/hooks.js", "a", "b")
        .edit("src/a.js", "a", "b");
    let roles =
        ["tools/go.sh", "tools/env.js", "tools/hooks.js", "src/a.js"].map(|it| change.role(it));
    assert_eq!(roles, ["test", "test", "test", "code"]);
}

fn is_documentation(path: &str, old: &str, new: &str) -> bool {
    Change::default().edit(path, old, new).split().is_documentation_only
}

#[test]
fn only_prose_and_its_images_are_documentation() {
    for path in ["README.md", "docs/a/b.rst", "docs/shot.png", "LICENSE-MIT", "src/README.md"] {
        assert!(is_documentation(path, "a", "b"), "{path}");
    }
    let others = "words.txt docs/words.txt requirements.txt CMakeLists.txt src/prompts/task.md \
        tests/cases/a.md public/logo.png docs/conf.py history.txt prompt.md src/docs/help.md";
    for path in others.split(' ') {
        assert!(!is_documentation(path, "a", "b"), "{path}");
    }
    assert!(!Change::default().split().is_documentation_only);
}

#[test]
fn comments_are_documentation_unless_a_tool_reads_them() {
    assert!(is_documentation(
        "a.py",
        "def f():\n  'One.'\n  g()\n",
        "def f():\n  'Two.'\n  # So.\n  g()\n"
    ));
    assert!(is_documentation(
        "a.rs",
        "/// One.\nfn f() {}\n",
        "/// Two.\n///\n/// More.\nfn f() {}\n"
    ));
    assert!(is_documentation("a.ts", "f(); // One.\n", "/** Two. */\nf();\n"));
    let others = [
        ("a.py", "def f():\n  '>>> 1'\n", "def f():\n  '>>> 2'\n"),
        ("a.py", "x = '# a'\n", "x = '# b'\n"),
        ("a.py", "x = '''\n'''\n", "x = '''\n\n'''\n"),
        ("a.py", "if a:\n  b()\nc()\n", "if a:\n  b()\n  c()\n"),
        ("a.py", "f(\n# a\n", "f(\n# b\n"),
        (
            "a.rs",
            "/// ```\n/// f(1);\n/// ```\nfn f() {}\n",
            "/// ```\n/// f(2);\n/// ```\nfn f() {}\n",
        ),
        ("a.go", "package a\n", "//go:build ignore\n\npackage a\n"),
        ("tests/cases/a.py", "# a\n", "# b\n"),
        ("a.ts", "f();\n", "// @ts-ignore\nf();\n"),
    ];
    for (path, old, new) in others {
        assert!(!is_documentation(path, old, new), "{new}");
    }
}

#[test]
fn prose_makes_no_tree_of_its_own() {
    let change = Change::default().edit("README.md", "a", "b").edit("tests/a.py", "a", "b");
    assert_eq!((change.proof(), change.integrity()), (change.new, change.old));
}

#[test]
fn what_cannot_be_read_is_taken_whole() {
    let deep = |inner| format!("{}{inner}{}", "mod a {".repeat(20_000), "}".repeat(20_000));
    let nested = |inner| format!("x = {}{inner}{}\n", "[".repeat(50_000), "]".repeat(50_000));
    let change = Change::checked_by("npm test")
        .edit("latin.rs", b"// \xe9\n#[test] fn a() {}", b"// \xe9\n#[test] fn b() {}")
        .edit("broken.rs", "#[test] fn a() {}", "#[test] fn a( {}")
        .edit("deep.rs", deep("fn a() {}"), deep("fn b() {}"))
        .edit("deep.js", nested(1), nested(2))
        .edit("pyproject.toml", nested(1), nested(2))
        .edit("package.json", "{}", r#"{"scripts": {"test": "#);
    let split = change.split();
    assert_eq!((change.proof(), change.integrity()), (change.old, change.new));
    assert_eq!((split.hunks.len(), split.notices), (6, vec![]));
}
