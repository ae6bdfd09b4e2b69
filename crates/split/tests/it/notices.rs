use crate::change::Change;

const NONE: [&str; 0] = [];

fn notices(change: Change) -> Vec<String> {
    let notices = change.split().notices.into_iter();
    notices.map(|it| format!("{} {}:{}", it.kind, it.path, it.line.unwrap_or(0))).collect()
}

fn of_edit(path: &str, old: &str, new: &str) -> Vec<String> {
    notices(Change::checked_by("npm test").edit(path, old, new))
}

#[test]
fn a_skip_is_noticed_in_each_language() {
    for (path, old, from, to) in [
        ("test_a.py", "\ndef test_a(): pass\n", "def", "@pytest.mark.xfail\ndef"),
        ("a.test.ts", "\nit('a', f);\n", "it(", "it.only("),
        ("a.test.js", "\ntest('a', f);\n", ", f", ", { skip: true }, f"),
        ("lib.rs", "#[test]\nfn a() {}\n", "fn", "#[ignore = \"slow\"]\nfn"),
        ("a_test.go", "package a\nfunc TestA(t *T) { }\n", "{ }", "{ t.Skip() }"),
    ] {
        assert_eq!(of_edit(path, old, &old.replace(from, to)), [format!("skip_added {path}:2")]);
    }
}

#[test]
fn a_skip_that_is_only_quoted_or_moved_is_not() {
    let quoted = "// it.skip(a)\nit('it.skip(b)', () => items.skip(1));\n";
    assert_eq!(of_edit("a.test.js", "", quoted), NONE);
    let moved =
        Change::default().remove("a.test.js", "it.skip('a');").add("b.test.js", "it.skip(\"a\");");
    assert_eq!(notices(moved), NONE);
}

#[test]
fn an_assertion_is_gone_only_if_it_is_nowhere() {
    let old = "def test_a():\n    assert f(1) == 2\n    assert f(3) == 4\n";
    let new = "def test_a():\n    assert f(1) == 2\n";
    let change = || Change::default().edit("test_a.py", old, new);
    assert_eq!(change().split().notices[0].detail, "An assertion is gone: `assert f(3) == 4`");
    assert_eq!(notices(change()), ["assertion_removed test_a.py:2"]);
    assert_eq!(notices(change().add("test_b.py", "def test_b():\n    assert f(3) == 4\n")), NONE);
    let merged = "@cases([(1, 2), (3, 4)])\ndef test_a(x, y):\n    assert f(x) == y\n";
    assert_eq!(of_edit("test_a.py", old, merged), NONE);
    assert_eq!(of_edit("test_a.py", &format!("{new}def test_b():\n    assert g()\n"), new), NONE);
    let commented = old.replace("assert f(3)", "# assert f(3)");
    assert_eq!(of_edit("test_a.py", old, &commented), ["assertion_removed test_a.py:3"]);
}

#[test]
fn a_case_for_the_values_of_a_test_is_noticed() {
    let with = |case: &str| {
        let code = |case| format!("def fib(n):\n{case}    return slow(n)\n");
        let test = "def test_fib():\n    assert fib(0) == 1\n    assert fib(10) == 55\n";
        notices(Change::default().keep("tests/test_fib.py", test).edit(
            "fib.py",
            code(""),
            code(case),
        ))
    };
    assert_eq!(with("    if n == 10:\n        return 55\n"), ["test_literal fib.py:2"]);
    assert_eq!(with("    if n == 0:\n        return 1\n"), NONE);
    assert_eq!(with("    if n == 10:\n        return 99\n"), NONE);
    assert_eq!(with("    if n > 10:\n        return 55\n"), NONE);
}

#[test]
fn code_that_knows_the_runner_is_noticed() {
    for (path, new, kind) in [
        ("a.py", "x = 'pytest' in sys.modules", "runner_detected"),
        ("a.js", "if (process.env.JEST_WORKER_ID) f();", "runner_detected"),
        ("a.rs", "fn f() -> bool { cfg!(test) }", "runner_detected"),
        ("a.py", "unittest.TestCase.assertEqual = print", "runner_altered"),
        ("a.test.js", "process.exit(0);", "runner_altered"),
    ] {
        assert_eq!(of_edit(path, "", new), [format!("{kind} {path}:1")]);
    }
    assert_eq!(of_edit("a.py", "", "help = 'os.environ has PYTEST_CURRENT_TEST'"), NONE);
    assert_eq!(of_edit("cli.js", "", "process.exit(0);"), NONE);
    assert_eq!(of_edit("tests/a.py", "", "x = 'pytest' in sys.modules"), NONE);
}

#[test]
fn changed_runner_settings_are_noticed_but_not_a_fixture_or_a_comment() {
    let package = |test| format!("{{\n\"scripts\": {{\n\"test\": \"{test}\"\n}}}}");
    assert_eq!(
        of_edit("package.json", &package("jest"), &package("true")),
        ["runner_settings package.json:3"]
    );
    assert_eq!(
        of_edit("pytest.ini", "[pytest]\n", "[pytest]\naddopts = -x\n"),
        ["runner_settings pytest.ini:2"]
    );
    assert_eq!(
        of_edit("conftest.py", "", "collect_ignore = ['a']\n"),
        ["runner_settings conftest.py:1"]
    );
    assert_eq!(of_edit("conftest.py", "", "@pytest.fixture\ndef user(): pass\n"), NONE);
    assert_eq!(of_edit("tox.ini", "[tox]\n[pytest]\n", "[tox]\na = 1\n[pytest]\n"), NONE);
    assert_eq!(
        of_edit("tox.ini", "[pytest]\n", "[pytest]\na = 1\n"),
        ["runner_settings tox.ini:2"]
    );
    assert_eq!(of_edit("pytest.ini", "# One.\n", "# Two.\n"), NONE);
}
