//! One answer of the mock model. `write` and `sh` become a call of the asking CLI's own tool.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Step {
    pub thinking: Option<String>,
    pub text: Option<String>,
    tool: Option<ToolCall>,
    write: Option<NewFile>,
    sh: Option<String>,
    pub wait_for: Option<PathBuf>,
    pub hang: bool,
    pub status: Option<u16>,
    pub error: Map<String, Value>,
    pub headers: HashMap<String, String>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct ToolCall {
    pub name: String,
    pub input: Value,
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
struct NewFile {
    path: String,
    text: String,
}

enum Caller {
    ClaudeCode,
    Codex,
    OpenCode,
}

impl Caller {
    fn of(request: &Value) -> Self {
        let mut tools = request["tools"].as_array().into_iter().flatten();
        if request.get("input").is_some() {
            Self::Codex
        } else if tools.any(|tool| tool["name"] == "bash") {
            Self::OpenCode
        } else {
            Self::ClaudeCode
        }
    }

    fn write(&self, NewFile { path, text }: &NewFile) -> (&'static str, Value) {
        match self {
            Self::ClaudeCode => ("Write", json!({"file_path": path, "content": text})),
            Self::OpenCode => ("write", json!({"filePath": path, "content": text})),
            Self::Codex => {
                let added: String = text.lines().map(|line| format!("+{line}\n")).collect();
                let patch =
                    format!("*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n");
                ("apply_patch", patch.into())
            }
        }
    }

    fn shell(&self, command: &str) -> (&'static str, Value) {
        match self {
            Self::ClaudeCode => ("Bash", json!({"command": command})),
            Self::OpenCode => ("bash", json!({"command": command, "description": "Run it"})),
            Self::Codex => ("exec_command", json!({"cmd": command, "yield_time_ms": 30_000})),
        }
    }
}

impl Step {
    pub(super) fn saying(text: &str) -> Self {
        Self { text: Some(text.to_owned()), ..Self::default() }
    }

    pub(super) fn tool_call(&self, request: &Value) -> Option<ToolCall> {
        let caller = Caller::of(request);
        let (name, input) = match (&self.write, &self.sh) {
            (Some(file), _) => caller.write(file),
            (None, Some(command)) => caller.shell(command),
            (None, None) => return self.tool.clone(),
        };
        Some(ToolCall { name: name.to_owned(), input, namespace: None })
    }
}
