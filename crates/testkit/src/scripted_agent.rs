//! An ACP agent that follows a script. `assets/scripted-agent.mjs` documents the format.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tempfile::TempDir;

use crate::find_program;

/// A script in a temporary folder, with the state that the agent keeps beside it.
#[derive(Debug)]
pub struct ScriptedAgent {
    folder: TempDir,
}

/// A prompt that the agent received.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReceivedPrompt {
    pub session_id: String,
    pub cwd: PathBuf,
    pub text: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The agent's process.
    pub pid: u32,
}

impl ScriptedAgent {
    pub fn new(script: Value) -> Self {
        let agent = Self { folder: TempDir::new().expect("make a temporary folder") };
        agent.set_script(script);
        agent
    }

    /// Replaces the script for later prompts. The turn counter goes on.
    pub fn set_script(&self, script: Value) {
        let draft = self.folder.path().join("draft.json");
        fs::write(&draft, script.to_string()).expect("write the script");
        fs::rename(draft, self.script()).expect("put the script in place");
    }

    /// The program and its arguments. All are absolute, so it needs nothing on `PATH`.
    pub fn command(&self) -> Vec<String> {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/scripted-agent.mjs");
        [find_program("node"), source, self.script()].map(|path| path.display().to_string()).into()
    }

    /// Where it keeps its state, which a sandbox must let it write.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Every prompt so far, oldest first, across restarts.
    pub fn prompts(&self) -> Vec<ReceivedPrompt> {
        self.log("prompts")
    }

    /// What each `mcp` action was answered, as `{tool, text, isError}`, oldest first.
    pub fn tool_results(&self) -> Vec<Value> {
        self.log("tools")
    }

    fn log<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        let log = self.folder.path().join(format!("script.json.{name}.jsonl"));
        let text = fs::read_to_string(log).unwrap_or_default();
        let whole_lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole_lines.map(|line| serde_json::from_str(line).expect("read a record")).collect()
    }

    fn script(&self) -> PathBuf {
        self.folder.path().join("script.json")
    }
}
