//! Lines that switch tests off, and lines that know about the runner.

use std::collections::HashMap;

use muster_syntax::Language;

use super::{Reading, has, quoted};
use crate::{Notice, lines::Line};

/// Code, then optionally `~` and text that may be in a string. Patterns are separated by `|`.
struct Patterns {
    python: &'static str,
    javascript: &'static str,
    rust: &'static str,
    go: &'static str,
}

const SKIPS: Patterns = Patterns {
    python: "mark.skip|mark.skipif|mark.xfail|pytest.skip(|pytest.xfail(|unittest.skip|@skip|@skipIf|\
        @skipUnless|unittest.skipIf|unittest.skipUnless|expectedFailure|.skipTest(|raise SkipTest|\
        unittest.SkipTest|__test__ = False",
    javascript: "it.skip|test.skip|describe.skip|suite.skip|concurrent.skip|t.skip(|this.skip(|\
        ctx.skip(|context.skip(|.skipIf(|it.todo|test.todo|describe.todo|t.todo(|it.fails|test.fails|\
        it.failing|test.failing|test.fixme|xit(|xtest(|xdescribe(|skip: true~test(|skip: true~it(|\
        skip: \"\"~test(|todo: true~test(",
    rust: "#[ignore|, ignore)]|, ignore =|#[cfg(any())]|#[cfg(false)]",
    go: "t.Skip(|t.Skipf(|t.SkipNow(|go:build ignore",
};
const FOCUSES: Patterns = Patterns {
    python: "",
    javascript: "it.only|test.only|describe.only|suite.only|fit(\"\"|fdescribe(|only: true~test(",
    rust: "",
    go: "",
};
const DETECTIONS: Patterns = Patterns {
    python: "environ~PYTEST_|getenv~PYTEST_|sys.modules~pytest|sys.modules~unittest|sys.argv~pytest|\
        sys.argv~unittest|_called_from_test",
    javascript: "env~JEST_WORKER_ID|env~VITEST|env~NODE_TEST_CONTEXT|NODE_ENV~'test'|NODE_ENV~\"test\"|\
        typeof jest|__vitest_worker__",
    rust: "cfg!(test)|cfg!(not(test))|cfg(not(test))|env::var~NEXTEST|env::var~RUST_TEST|env::var_os~NEXTEST",
    go: "testing.Testing(|flag.Lookup(~\"test.|os.Args~.test\"|os.Args~-test.",
};
const TAMPERING: Patterns = Patterns {
    python: "import _pytest|from _pytest|pytest_runtest_makereport|TestCase.assertEqual =|\
        TestCase.run =|TestCase.fail =|TestResult.addFailure =|TestResult.wasSuccessful =|os._exit(0)",
    javascript: "globalThis.expect =|global.expect =|assert.equal =|assert.strictEqual =|\
        assert.deepStrictEqual =|assert.deepEqual =|assert.ok =|process.exit =|process.reallyExit(",
    rust: "macro_rules! assert_eq|macro_rules! assert|#![test_runner",
    go: "",
};
const EXITS: Patterns = Patterns {
    python: "os._exit(0)|sys.exit(0)|pytest.exit(|.exitstatus = 0|.outcome = \"\"~passed",
    javascript: "process.exit(0)|process.exit()|process.exitCode = 0",
    rust: "process::exit(0)",
    go: "os.Exit(0)",
};

impl Patterns {
    /// The code and the text of each pattern.
    fn of(&self, language: Language) -> impl Iterator<Item = (&'static str, &'static str)> {
        let patterns = match language {
            Language::Python => self.python,
            Language::JavaScript | Language::TypeScript | Language::Tsx => self.javascript,
            Language::Rust => self.rust,
            Language::Go => self.go,
        };
        patterns.split_terminator('|').map(|it| it.split_once('~').unwrap_or((it, "")))
    }

    fn matches(&self, language: Language, line: &Line) -> bool {
        self.of(language).any(|(code, text)| has(&line.bare, code) && line.code.contains(text))
    }

    /// The added lines that match, as many as there are more of them than before.
    fn notices(
        &self,
        readings: &[Reading],
        in_tests: bool,
        kind: &'static str,
        says: &str,
    ) -> Vec<Notice> {
        let mut removed = HashMap::<&str, usize>::new();
        let mut added = Vec::new();
        for reading in readings {
            let is_match = |(_, line): &(u32, &Line)| self.matches(reading.language, line);
            for (_, line) in reading.removed(in_tests).filter(is_match) {
                *removed.entry(line.code.trim()).or_default() += 1;
            }
            added.extend(reading.added(in_tests).filter(is_match).map(|it| (reading, it)));
        }
        let more = added.len().saturating_sub(removed.values().sum());
        added.retain(|(_, (_, line))| {
            let count = removed.get_mut(line.code.trim()).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_none()
        });
        let notices = added.into_iter().take(more).map(|(reading, (number, line))| {
            reading.notice(kind, number, format!("{says}: {}", quoted(&line.code)))
        });
        notices.collect()
    }
}

pub(super) fn skips(readings: &[Reading]) -> Vec<Notice> {
    let skips =
        SKIPS.notices(readings, true, "skip_added", "A test is marked to be skipped or to fail");
    let focuses = FOCUSES.notices(readings, true, "skip_added", "A test is marked to run alone");
    [skips, focuses].concat()
}

pub(super) fn may_use_runner(language: Language, line: &str) -> bool {
    let mut patterns = DETECTIONS.of(language).chain(TAMPERING.of(language));
    patterns.any(|(code, text)| line.contains(code) && line.contains(text))
}

pub(super) fn runner_uses(readings: &[Reading]) -> Vec<Notice> {
    [
        DETECTIONS.notices(
            readings,
            false,
            "runner_detected",
            "The code asks whether it is being tested",
        ),
        TAMPERING.notices(
            readings,
            false,
            "runner_altered",
            "The code can change what the test runner reports",
        ),
        EXITS.notices(readings, true, "runner_altered", "A test can end the run or set its result"),
    ]
    .concat()
}
