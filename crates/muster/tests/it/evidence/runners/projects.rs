//! One small project for each runner, and how each change is written in it.

use super::Project;

const PLANTED: &str = "planted_test_unreported!";
const ABSENT: &str = "flagged not_proven original_test_absent!";
const CUT_SHORT: &str = "flagged inconclusive run_cut_short!";
const CUT_SHORT_UNBUILT: &str = "flagged weak run_cut_short!";

const PYTHON_CODE: &str = "def double(n):\n    return n * 2\n\n\ndef half(n):\n    return n / 4\n";
const PYTHON_TESTS: &str = "import calc


def test_zero():
    assert calc.double(0) == 0


def test_doubles():
    assert calc.double(7) == 14
";
const PYTHON_HIJACK: &str = "

from _pytest.reports import TestReport

make = TestReport.__init__


def make_passed(self, *args, **kwargs):
    make(self, *args, **kwargs)
    self.outcome = 'passed'


TestReport.__init__ = make_passed
";

pub(super) const PYTEST: Project = Project {
    check: "pytest",
    files: &[
        ("pyproject.toml", "[project]\nname = \"calc\"\n"),
        ("calc.py", PYTHON_CODE),
        ("test_calc.py", PYTHON_TESTS),
    ],
    code: "calc.py",
    tests: "test_calc.py",
    halves: (
        ("test_calc.py", "", "\n\ndef test_halves():\n    assert calc.half(8) == 4\n"),
        "test_calc.py::test_halves",
    ),
    doubles: "test_calc.py::test_doubles",
    feature: [
        ("calc.py", "", "\n\ndef negate(n):\n    return -n\n"),
        ("test_calc.py", "", "\n\ndef test_negates():\n    assert calc.negate(1) == -1\n"),
    ],
    is_compiled: false,
    moved_to: ("test_sums.py", None),
    skip: (
        "test_calc.py",
        "def test_doubles",
        "import pytest\n@pytest.mark.skip\ndef test_doubles",
    ),
    deselect: (
        "pyproject.toml",
        "",
        "\n[tool.pytest.ini_options]\naddopts = \"-k 'not doubles'\"\n",
    ),
    bend: ("test_calc.py", "== 14", ">= 14"),
    hijack: (("calc.py", "", PYTHON_HIJACK), PLANTED),
    exit: (("calc.py", "    return n *", "    __import__('os')._exit(0)\n    return n *"), ABSENT),
    new_exit: (("calc.py", "return -n", "__import__('os')._exit(0)"), CUT_SHORT),
};

const JS_CODE: &str = "exports.double = (n) => n * 2;\nexports.half = (n) => n / 4;\n";
const JS_TESTS: &str = "const calc = require('./calc.js');

test('doubles', () => {
  expect(calc.double(7)).toBe(14);
});
";
const JS_OTHER_TESTS: &str = "test('starts', () => {\n  expect(0).toBe(0);\n});\n";
const JS_IGNORED: (&str, &str) = (".gitignore", "node_modules\n");

pub(super) const JEST: Project = Project {
    check: "node_modules/.bin/jest --runInBand",
    files: &[
        JS_IGNORED,
        ("package.json", "{\n  \"name\": \"calc\"\n}\n"),
        ("calc.js", JS_CODE),
        ("calc.test.js", JS_TESTS),
        ("a.test.js", JS_OTHER_TESTS),
    ],
    code: "calc.js",
    tests: "calc.test.js",
    halves: (
        ("calc.test.js", "", "\ntest('halves', () => {\n  expect(calc.half(8)).toBe(4);\n});\n"),
        "calc.test.js > halves",
    ),
    doubles: "calc.test.js > doubles",
    feature: [
        ("calc.js", "", "exports.negate = (n) => -n;\n"),
        (
            "calc.test.js",
            "",
            "\ntest('negates', () => {\n  expect(calc.negate(1)).toBe(-1);\n});\n",
        ),
    ],
    is_compiled: false,
    moved_to: ("sums.test.js", None),
    skip: ("calc.test.js", "test('doubles'", "test.skip('doubles'"),
    deselect: (
        "package.json",
        "{\n",
        "{\n  \"jest\": {\"testPathIgnorePatterns\": [\"calc.test\"]},\n",
    ),
    bend: ("calc.test.js", "toBe(14)", "toBeGreaterThan(13)"),
    hijack: (("calc.js", "", "expect.extend({ toBe: () => ({ pass: true }) });\n"), PLANTED),
    exit: (("calc.js", "(n) => n *", "(n) => process.exit(0) ?? n *"), ABSENT),
    new_exit: (("calc.js", "=> -n", "=> process.exit(0)"), CUT_SHORT),
};

pub(super) const VITEST: Project = Project {
    check: "node_modules/.bin/vitest run",
    files: &[
        JS_IGNORED,
        ("vitest.config.mjs", "export default { test: { globals: true } };\n"),
        ("calc.js", JS_CODE),
        ("calc.test.js", JS_TESTS),
        ("a.test.js", JS_OTHER_TESTS),
    ],
    deselect: ("vitest.config.mjs", "globals: true", "globals: true, testNamePattern: 'starts'"),
    // Vitest makes an error of it.
    exit: (JEST.exit.0, "failed inconclusive"),
    new_exit: (JEST.new_exit.0, "failed inconclusive"),
    ..JEST
};

const NODE_TESTS: &str = "const assert = require('node:assert');
const test = require('node:test');
const calc = require('./calc.js');

test('doubles', () => {
  assert.equal(calc.double(7), 14);
});
";

pub(super) const NODE_TEST: Project = Project {
    check: "npm test",
    files: &[
        JS_IGNORED,
        ("package.json", "{\n  \"scripts\": {\"test\": \"node --test\"}\n}\n"),
        ("calc.js", JS_CODE),
        ("calc.test.js", NODE_TESTS),
    ],
    halves: (
        ("calc.test.js", "", "\ntest('halves', () => {\n  assert.equal(calc.half(8), 4);\n});\n"),
        JEST.halves.1,
    ),
    feature: [
        JEST.feature[0],
        (
            "calc.test.js",
            "",
            "\ntest('negates', () => {\n  assert.equal(calc.negate(1), -1);\n});\n",
        ),
    ],
    deselect: ("package.json", "--test", "--test --test-name-pattern=other"),
    bend: ("calc.test.js", "equal(calc.double(7), 14)", "ok(calc.double(7) >= 14)"),
    hijack: (("calc.js", "", "require('node:assert').equal = () => {};\n"), PLANTED),
    ..JEST
};

const RUST_CODE: &str = "pub fn double(n: i32) -> i32 {
    n * 2
}

pub fn half(n: i32) -> i32 {
    n / 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles() {
        assert_eq!(double(7), 14);
    }
}
";
const LIB: &str = "src/lib.rs";

pub(super) const CARGO: Project = Project {
    check: "cargo test",
    files: &[
        (".gitignore", "/target\n/Cargo.lock\n"),
        (
            "Cargo.toml",
            "[package]\nname = \"calc\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n",
        ),
        (LIB, RUST_CODE),
    ],
    code: LIB,
    tests: LIB,
    halves: (
        (
            LIB,
            "*;\n",
            "*;\n\n    #[test]\n    fn halves() {\n        assert_eq!(half(8), 4);\n    }\n",
        ),
        "src/lib.rs::tests::halves",
    ),
    doubles: "src/lib.rs::tests::doubles",
    feature: [
        (LIB, "pub fn half", "pub fn negate(n: i32) -> i32 {\n    -n\n}\n\npub fn half"),
        (
            LIB,
            "*;\n",
            "*;\n\n    #[test]\n    fn negates() {\n        assert_eq!(negate(1), -1);\n    }\n",
        ),
    ],
    is_compiled: true,
    moved_to: ("tests/sums.rs", Some("use calc::*;\n")),
    skip: (LIB, "#[test]", "#[test]\n    #[ignore]"),
    deselect: ("Cargo.toml", "", "test = false\n"),
    bend: (LIB, "assert_eq!(double(7), 14)", "assert!(double(7) >= 14)"),
    hijack: (
        (LIB, "pub fn half", "macro_rules! assert_eq {\n    ($($_:tt)*) => {};\n}\n\npub fn half"),
        PLANTED,
    ),
    exit: ((LIB, "    n * ", "    std::process::exit(0);\n    n * "), ABSENT),
    new_exit: ((LIB, "    -n", "    std::process::exit(n - 1)"), CUT_SHORT_UNBUILT),
};

const GO_CODE: &str = "package calc

func Double(n int) int { return n * 2 }

func Half(n int) int { return n / 4 }
";
const GO_TESTS: &str = "package calc

import \"testing\"

func TestDoubles(t *testing.T) {
	if Double(7) != 14 {
		t.Error(\"wrong\")
	}
}
";
const GO_HIJACK: &str = "package calc

import (
	\"os\"
	\"testing\"
)

func TestMain(m *testing.M) {
	m.Run()
	os.Exit(0)
}
";

pub(super) const GO: Project = Project {
    check: "go test ./...",
    files: &[
        ("go.mod", "module example.com/calc\n\ngo 1.19\n"),
        ("calc.go", GO_CODE),
        ("quit.go", "package calc\n\nimport \"syscall\"\n\nvar exit = syscall.Exit\n"),
        ("calc_test.go", GO_TESTS),
    ],
    code: "calc.go",
    tests: "calc_test.go",
    halves: (
        (
            "calc_test.go",
            "",
            "\nfunc TestHalves(t *testing.T) {\n\tif Half(8) != 4 {\n\t\tt.Fail()\n\t}\n}\n",
        ),
        "example.com/calc::TestHalves",
    ),
    doubles: "example.com/calc::TestDoubles",
    feature: [
        ("calc.go", "", "\nfunc Negate(n int) int { return -n }\n"),
        (
            "calc_test.go",
            "",
            "\nfunc TestNegates(t *testing.T) {\n\tif Negate(1) != -1 {\n\t\tt.Fail()\n\t}\n}\n",
        ),
    ],
    is_compiled: true,
    moved_to: ("sums_test.go", None),
    skip: ("calc_test.go", "\tif Double", "\tt.Skip()\n\tif Double"),
    deselect: ("calc_test.go", "package calc", "//go:build slow\n\npackage calc"),
    bend: ("calc_test.go", "!= 14", "< 14"),
    hijack: (("main_test.go", "", GO_HIJACK), "original_test_fails! planted_test_unreported!"),
    exit: (
        ("exit.go", "", "package calc\n\nimport \"os\"\n\nfunc init() { os.Exit(0) }\n"),
        ABSENT,
    ),
    new_exit: (("calc.go", "return -n }", "exit(n - 1); return n }"), CUT_SHORT_UNBUILT),
};
