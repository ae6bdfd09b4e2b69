use std::fs;

use crate::project::Project;

const CASES: &str = r#"import os, subprocess, sys
import pytest

def test_fails():
    assert 1 + 1 == 3

@pytest.mark.parametrize("n", [1, object()], ids=repr)
def test_cases(n):
    assert n

class TestGroup:
    @pytest.mark.xfail
    def test_known(self):
        assert False

def test_starts_a_runner(tmp_path):
    assert not {"PYTHONPATH", "PYTEST_ADDOPTS", "NODE_OPTIONS"} & set(os.environ)
    assert "shims" not in os.environ["PATH"]
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert False")
    assert subprocess.call([sys.executable, "-m", "pytest", str(tmp_path)]) == 1
    assert pytest.main([str(tmp_path)]) == 1
"#;
const PASSES: &str = "def test_ok():\n    assert True\n";

#[test]
fn pytest_reports_every_test_whatever_starts_it() {
    let project = Project::new(&[
        ("tests/test_a.py", CASES),
        ("tests/test_broken.py", "from tests import nothing\n"),
        ("Makefile", "test:\n\tPYTHONPATH= python3 -m pytest -x -n 2 --junitxml=rspec.xml\n"),
    ]);
    for command in ["pytest -x", "make test"] {
        let run = project.run(command);
        let expected = [
            "failed tests/test_a.py::test_fails",
            "passed tests/test_a.py::test_cases[1]",
            "passed tests/test_a.py::test_cases[<object object at …>]",
            "skipped tests/test_a.py::TestGroup::test_known",
            "passed tests/test_a.py::test_starts_a_runner",
            "unloaded tests/test_broken.py",
        ];
        run.assert("pytest", &expected).assert_shows("1 failed, 3 passed");
        run.assert_says("tests/test_a.py::test_fails", "assert (1 + 1) == 3");
        run.assert_says("tests/test_broken.py", "Error");
        assert_eq!(run.place("tests/test_a.py::test_fails"), (Some("tests/test_a.py"), Some(4)));
        let family = &run.report.tests["tests/test_a.py::test_cases[1]"].family;
        assert_eq!(family.as_deref(), Some("tests/test_a.py::test_cases"));
        assert!(!project.root.join("tests/__pycache__").exists());
        // Two workers cannot agree on a name that holds an address.
        project.write(
            "tests/test_a.py",
            CASES.replace("ids=repr", "ids=['1', '<object object at 0x7f0011223344>']"),
        );
    }
}

#[test]
fn a_runner_that_exits_early_lacks_the_rest() {
    let exits =
        format!("import os\n{PASSES}def test_exit():\n    os._exit(0)\ndef test_last(): pass");
    let run = Project::new(&[("test_a.py", &exits)]).run("pytest");
    run.assert("pytest", &["passed test_a.py::test_ok", "cut short"]);
    for (runner, command, exit) in [
        ("pytest", "pytest", "import os\nos._exit(0)"),
        ("pytest", "pytest", "import pytest\ndef test_exit(): pytest.exit('done', 0)"),
        ("unittest", "python3 -m unittest test_a", "raise SystemExit(0)"),
    ] {
        let run = Project::new(&[("test_a.py", exit)]).run(command);
        assert!(run.assert(runner, &["cut short"]).has_passed, "{}", run.shown);
    }
}

#[test]
fn projects_in_one_line_stay_apart_and_a_planted_test_is_found_in_the_second() {
    let windows = "\u{feff}def test_ok():\r\n    assert True";
    let project = Project::new(&[("a/test_it.py", PASSES), ("b/test_it.py", windows)]);
    let command = "(cd a && pytest) && (cd b && pytest -n 2)";
    let run = project.run(command);
    run.assert("pytest", &["passed a/test_it.py::test_ok", "passed b/test_it.py::test_ok"]);
    let planted = project.assert_catches_planted(command, &run.report, "b/test_it.py");
    let added = "\r\n\r\n\r\ndef test_sums_up_4f2a():\r\n    assert sum([1, 1]) == 3\r\n";
    assert_eq!(String::from_utf8(planted.content).unwrap(), format!("{windows}{added}"));
}

#[test]
fn pytest_that_hides_from_the_hook_is_read_from_its_own_report() {
    let project = Project::new(&[("test_a.py", PASSES), ("test_b.py", "import absent_thing")]);
    let python = muster_testkit::test_runners().search_path[0].join("python");
    let run = project.run(&format!("PYTHONPATH=src '{}' -m pytest", python.display()));
    run.assert("JUnit XML", &["passed test_a::test_ok", "unloaded test_b"]);
}

#[test]
fn what_is_missing_is_told_from_what_is_broken() {
    let missing = |files: &[_]| Project::new(files).run("pytest").report.missing;
    assert_eq!(missing(&[]).unwrap(), "No test was found.");
    let outside = missing(&[("conftest.py", "import absent_thing")]);
    assert_eq!(outside.unwrap(), "The package `absent_thing` is not installed.");
    assert_eq!(missing(&[("test_a.py", "import calc"), ("src/calc.py", "")]), None);
}

#[test]
fn unittest_reports_every_test_and_takes_a_planted_one() {
    let cases = r#"import unittest

class Sums(unittest.TestCase):
    def test_cases(self):
        for n in (1, 2):
            with self.subTest(n=n):
                self.assertEqual(n, 1)

    def test_ok(self):
        unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))

    @unittest.skip("later")
    def test_skipped(self): pass

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no database")
    def test_kept(self): pass

if __name__ == "__main__":
    unittest.main()
"#;
    let project = Project::new(&[("test_a.py", cases), ("test_0.py", "def (")]);
    let expected = [
        "failed test_a.py::Sums::test_cases",
        "passed test_a.py::Sums::test_ok",
        "skipped test_a.py::Sums::test_skipped",
        "failed test_a.py::Unready::test_kept",
        "unloaded test_0.py",
    ];
    project.run("python3 -m unittest -f").assert("unittest", &expected);
    project.run("python3 -m unittest test_0 test_a").assert("unittest", &expected);
    let run = project.run("python3 test_a.py");
    run.assert("unittest", &expected[..4]).assert_says("test_a.py::Sums::test_cases", "2 != 1");
    project.assert_catches_planted("python3 test_a.py", &run.report, "test_a.py");
}

#[test]
fn doctests_go_with_the_code() {
    let project = Project::new(&[("calc.py", "def one():\n    '''\n    >>> 1\n    1\n    '''")]);
    let run = project.run("pytest --doctest-modules");
    run.assert("pytest", &["passed calc.py::calc.one"]);
    assert!(run.report.tests["calc.py::calc.one"].in_code);
}

#[test]
fn an_install_that_points_at_another_checkout_is_redirected_or_named() {
    let other = Project::new(&[("src/calc.py", "WHOSE = 'other'")]);
    let test = "import calc\ndef test_own():\n    assert calc.WHOSE == 'own'\n";
    let mut project = Project::new(&[("src/calc.py", "WHOSE = 'own'"), ("test_a.py", test)]);
    project.others = vec![other.root.clone()];
    // What the `.pth` file of an editable install does.
    project.variables = vec![("PYTHONPATH", other.root.join("src").into())];
    let run = project.run("pytest -n 1");
    assert_eq!(run.assert("pytest", &["passed test_a.py::test_own"]).report.foreign, None);

    project.write(
        "conftest.py",
        format!("import sys\nsys.path.insert(0, {:?})", other.root.join("src")),
    );
    assert!(project.run("pytest").report.foreign.unwrap().contains("src/calc.py"));
}

#[test]
fn bytecode_from_before_an_edit_of_the_same_size_is_not_used() {
    let test =
        "import calc, unittest\nclass A(unittest.TestCase):\n def test_a(s): assert calc.N == 2";
    let project = Project::new(&[("calc.py", "N = 1"), ("test_a.py", test)]);
    assert!(project.run("python3 -m py_compile calc.py").has_passed);
    let source = project.root.join("calc.py");
    let time = source.metadata().unwrap().modified().unwrap();
    project.write("calc.py", "N = 2");
    fs::File::open(source).unwrap().set_modified(time).unwrap();
    project.run("python3 -m unittest").assert("unittest", &["passed test_a.py::A::test_a"]);
}

#[test]
fn an_installation_keeps_its_own_sitecustomize() {
    let project = Project::new(&[("site/sitecustomize.py", "print('customised')")]);
    assert_eq!(project.run("PYTHONPATH=site python3 -c pass").shown, "customised\n");
}
