//! What evidence costs, against the least that checking a change could.

use std::{cell::Cell, env, path::PathBuf, time::Instant};

use muster_testkit::{Muster, TestRepo, test_runners};

use crate::{figure, medians, milliseconds, muster, section};

const ROUNDS: usize = 3;
const CODE_TARGET: f64 = 1.2;
const TESTS_TARGET: f64 = 3.2;

struct Project {
    name: &'static str,
    files: &'static [(&'static str, &'static str)],
    /// Makes what the repository would have committed, such as a lockfile.
    prepare: &'static str,
    check: &'static str,
    /// Starts the runner, which finds no test to run.
    start: &'static str,
    /// A path, and what is added to it for the Nth change; then the same for the test.
    code: (&'static str, &'static str),
    test: (&'static str, &'static str),
}

const PROJECTS: [Project; 3] = [
    Project {
        name: "pytest",
        files: &[
            ("calc.py", "def work(n):\n    return sum(range(n))\n"),
            (
                "test_calc.py",
                "import calc, pytest\n\n@pytest.mark.parametrize('n', range(200))\n\
                 def test_work(n):\n    assert calc.work(300_000 + n) > 0\n",
            ),
        ],
        prepare: ":",
        check: "python3 -m pytest",
        start: "python3 -m pytest -k no_such_test; :",
        code: ("calc.py", "\ndef more_N():\n    return N\n"),
        test: ("test_calc.py", "\ndef test_more_N():\n    assert calc.more_N() == N\n"),
    },
    Project {
        name: "node:test",
        files: &[
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            ("calc.js", "exports.work = (n) => Array.from({ length: n }, (_, i) => i).length;\n"),
            (
                "calc.test.js",
                "const test = require('node:test');\nconst assert = require('node:assert');\n\
                 const calc = require('./calc.js');\nfor (let n = 0; n < 200; n++)\n  \
                 test(`works ${n}`, () => assert.ok(calc.work(100000)));\n",
            ),
        ],
        prepare: ":",
        check: "npm test",
        start: "npm test -- --test-name-pattern no_such_test",
        code: ("calc.js", "exports.moreN = () => N;\n"),
        test: ("calc.test.js", "test('more N', () => assert.equal(calc.moreN(), N));\n"),
    },
    Project {
        name: "cargo test, with serde_json",
        files: &[
            (".gitignore", "target/\n"),
            (
                "Cargo.toml",
                "[package]\nname = \"calc\"\nedition = \"2021\"\n\n[dependencies]\nserde_json = \"1\"\n",
            ),
            (
                "src/lib.rs",
                "pub fn parses(text: &str) -> bool {\n    text.parse::<serde_json::Value>().is_ok()\n}\n",
            ),
            ("tests/calc.rs", "#[test]\nfn parses() {\n    assert!(calc::parses(\"[]\"));\n}\n"),
        ],
        prepare: "cargo generate-lockfile",
        check: "cargo test",
        start: "cargo test no_such_test",
        code: ("src/lib.rs", "\npub fn more_N() -> u32 {\n    N\n}\n"),
        test: (
            "tests/calc.rs",
            "\n#[test]\nfn more_N() {\n    assert_eq!(calc::more_N(), N);\n}\n",
        ),
    },
];

pub fn measure() {
    section(
        "Evidence, with the baseline cached",
        &format!(
            "`muster verify` on a change that it has not seen, against the floor: the check in a\n\
             fresh checkout, and one more start of the runner. Medians of {ROUNDS}."
        ),
    );
    for project in &PROJECTS {
        let (muster, repo) = (with_runners(), TestRepo::with_commit(project.files.iter().copied()));
        shell(&muster, &repo, project.prepare);
        repo.git(&["add", "--all"]);
        repo.git(&["commit", "--quiet", "--amend", "--no-edit"]);
        let verify = ["verify", repo.path().to_str().unwrap(), "--check", project.check, "--json"];
        muster.cli(&[&verify[..], &["--validate"]].concat()).expect_code(0);

        let number = Cell::new(0);
        let verify = |edits: &[(&str, &str)]| {
            let number = (number.replace(number.get() + 1)).to_string();
            for (path, more) in edits {
                repo.write(path, repo.read(path) + &more.replace('N', &number));
            }
            let started = Instant::now();
            muster.cli(&verify).expect_code(0);
            let time = milliseconds(started);
            repo.git(&["restore", "."]);
            time
        };
        let floor = || {
            let Project { check, start, .. } = project;
            let started = Instant::now();
            shell(
                &muster,
                &repo,
                &format!("git worktree add --detach ../fresh && cd ../fresh && {check} && {start}"),
            );
            let time = milliseconds(started);
            repo.git(&["worktree", "remove", "--force", "../fresh"]);
            time
        };
        let [floor, code, both] = medians(
            ROUNDS,
            [&floor, &|| verify(&[project.code]), &|| verify(&[project.code, project.test])],
        );
        figure(&format!("{}: the floor", project.name), floor, "ms", None);
        figure("  No test changed", code / floor, "×", Some(CODE_TARGET));
        figure("  A test changed", both / floor, "×", Some(TESTS_TARGET));
    }
}

/// Cargo takes its packages from the developer's own cache, which building Muster has filled.
fn with_runners() -> Muster {
    let runners = test_runners();
    let usual = || env::home_dir().unwrap().join(".cargo");
    let muster = muster()
        .env("PATH", env::join_paths(&runners.search_path).unwrap())
        .env("CARGO_HOME", env::var_os("CARGO_HOME").map_or_else(usual, PathBuf::from));
    runners.variables.iter().fold(muster, |muster, (name, value)| muster.env(name, value))
}

fn shell(muster: &Muster, repo: &TestRepo, script: &str) {
    let ran = muster.program("sh").args(["-c", script]).current_dir(repo.path()).output().unwrap();
    assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
}
