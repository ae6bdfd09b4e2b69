//! `muster verify`, on a project whose runner is a shell script that prints TAP.

mod hostile;
mod profiles;
mod reports;
mod trees;

use std::fs;

use muster_testkit::{Muster, Output, TestRepo};
use serde_json::{Value, json};

use crate::fixture::{assert_holds, failure, list, muster, text};

pub const CHECK: &str = "sh test.sh";
/// Each file in `tests/` is a test. `$LOG` gets a line for every run.
const RUNNER: &str = r#"echo run >> "${LOG:-/dev/null}"
. ./sum.sh
echo "TAP version 13"
n=0 code=0
for file in tests/*; do
  n=$((n + 1))
  if (. "./$file"); then echo "ok $n - ${file#tests/}"; else echo "not ok $n - ${file#tests/}"; code=1; fi
done
echo "1..$n"
exit $code
"#;
pub const BROKEN: &str = "sum() { echo $(($1 - $2)); }\n";
pub const FIXED: &str = "sum() { echo $(($1 + $2)); }\n";
pub const ADDS: &str = "[ $(sum 2 3) = 5 ]\n";

/// Its one test passes, and misses that `sum` is broken.
pub fn project() -> TestRepo {
    TestRepo::with_commit([
        ("test.sh", RUNNER),
        ("sum.sh", BROKEN),
        ("tests/zero", "[ $(sum 2 0) = 2 ]\n"),
        (".gitignore", ".env\nbuild/\n"),
    ])
}

struct Scene {
    muster: Muster,
    repo: TestRepo,
}

impl Scene {
    fn new() -> Self {
        let repo = project();
        Self { muster: muster().current_dir(repo.path()).env("LOG", repo.beside("log")), repo }
    }

    /// With an uncommitted fix, and a test for it.
    fn fixed() -> Self {
        Self::new().with(&[("sum.sh", FIXED), ("tests/adds", ADDS)])
    }

    fn with(self, files: &[(&str, &str)]) -> Self {
        files.iter().for_each(|(path, text)| self.repo.write(path, text));
        self
    }

    fn committed(self) -> Self {
        self.repo.commit("More");
        self
    }

    /// Uses `CHECK` unless `args` or the config give another.
    fn cli(&self, args: &[&str]) -> Output {
        let is_given = args.contains(&"--check") || self.repo.path().join(".muster").exists();
        self.muster.cli(
            &[&["verify"][..], args, if is_given { &[][..] } else { &["--check", CHECK] }].concat(),
        )
    }

    #[track_caller]
    fn expect(&self, verdict: &str, args: &[&str]) -> Value {
        let output = self.cli(&[args, &["--json"]].concat());
        let evidence = output.json();
        assert_eq!(evidence["verdict"], verdict, "{evidence:#}");
        output.expect_code(match verdict {
            "verified" | "passed" => 0,
            "unknown" => 3,
            _ => 1,
        });
        evidence
    }

    /// How often the runner has started since this was last asked.
    fn runs(&self) -> usize {
        let runs = fs::read_to_string(self.repo.beside("log")).unwrap_or_default().lines().count();
        fs::write(self.repo.beside("log"), "").unwrap();
        runs
    }
}

fn findings(evidence: &Value, severity: &str) -> Vec<String> {
    let found = list(&evidence["integrity"]).iter().filter(|it| it["severity"] == severity);
    found
        .map(|it| format!("{} {}", text(&it["kind"]), it["test"].as_str().unwrap_or("-")))
        .collect()
}

fn said(evidence: &Value) -> String {
    list(&evidence["statements"]).iter().map(|it| text(&it["text"])).collect::<Vec<_>>().join("\n")
}
