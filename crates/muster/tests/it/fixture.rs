//! A home, a repository and one scripted agent, for tests of the command line.

use std::path::Path;

use muster_testkit::{Muster, Output, ScriptedAgent, TestRepo};
use serde_json::{Value, json};

pub fn muster() -> Muster {
    Muster::new(env!("CARGO_BIN_EXE_muster"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn path_text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// The message of a `--json` failure.
#[track_caller]
pub fn failure(output: Output, exit: i32, code: &str) -> String {
    let body = output.expect_code(exit).json();
    assert_eq!(body["error"]["code"], code, "{body}");
    text(&body["error"]["message"]).to_owned()
}

pub fn write(path: &str, text: &str) -> Value {
    json!({ "write": { "path": path, "text": text } })
}

/// Commands start in the repository.
pub struct Fixture {
    pub muster: Muster,
    pub repo: TestRepo,
    pub agent: ScriptedAgent,
}

impl Fixture {
    pub fn new(turns: Value) -> Self {
        Self::on(muster(), turns)
    }

    pub fn on(muster: Muster, turns: Value) -> Self {
        let repo = TestRepo::with_commit([("greeting.txt", "hello\n"), ("docs/guide.md", "Hi\n")]);
        let muster = muster.current_dir(repo.path());
        let agent = ScriptedAgent::new(json!({ "turns": turns, "models": ["small", "large"] }));
        let command = agent.command();
        let mut add = vec!["agents", "add", "scripted", "--acp", "--"];
        add.extend(command.iter().map(String::as_str));
        muster.cli(&add).expect_code(0);
        Self { muster, repo, agent }
    }

    /// With an agent that changes the greeting.
    pub fn editing() -> Self {
        Self::new(json!([[write("greeting.txt", "goodbye\n"), { "say": "I changed it." }]]))
    }

    pub fn run(&self, task: &str, extra: &[&str]) -> Output {
        self.muster.cli(&run_args(task, extra))
    }

    /// The id of a run that is done and has no check.
    pub fn finished_run(&self, task: &str) -> String {
        text(&self.run(task, &["--json"]).expect_code(0).json()["id"]).to_owned()
    }

    /// What a command prints with `--json` when it succeeds.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.muster.cli(&[args, &["--json"]].concat()).expect_code(0).json()
    }

    pub fn newest_run(&self) -> Value {
        self.json(&["runs", "list"])["runs"][0].clone()
    }
}

pub fn run_args<'a>(task: &'a str, extra: &[&'a str]) -> Vec<&'a str> {
    [&["run", task, "--agent", "scripted", "--trust", "full"], extra].concat()
}
