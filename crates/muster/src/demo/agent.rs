//! The demo's agent: a script that speaks the Agent Client Protocol on its standard streams.
//!
//! It really reads, edits and tests, and it never claims to be more than a script. It changes
//! nothing but the sample's own file.

use std::{fs, path::PathBuf, time::Duration};

use muster_protocol::{Error, random_text};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines, Stdin},
    time::sleep,
};

use super::sample::{SCRIPT, SCRIPT_NAME, TESTS, TESTS_NAME};
use crate::{exit::Exit, output::write_stdout};

/// Slow enough to watch.
const WORD_TIME: Duration = Duration::from_millis(30);
const TOOL_TIME: Duration = Duration::from_millis(450);
const METHOD_NOT_FOUND: i32 = -32601;

const FAULT: &str = "  tr ' ' '-'\n";
const FIX: &str = "  tr -cs '[:alnum:]\\n' '-' |\n  sed 's/^-//; s/-$//'\n";

type Input = Lines<BufReader<Stdin>>;

pub async fn serve() -> Result<Exit, Error> {
    let mut input = BufReader::new(tokio::io::stdin()).lines();
    let mut folder = PathBuf::new();
    while let Some(request) = next_message(&mut input).await {
        let (id, params) = (&request["id"], &request["params"]);
        let result = match request["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": 1,
                "agentCapabilities": { "loadSession": true },
                "agentInfo": { "name": "Muster's demo script", "version": muster_protocol::VERSION },
            }),
            Some("session/new" | "session/load") => {
                folder = params["cwd"].as_str().unwrap_or_default().into();
                json!({ "sessionId": params["sessionId"].as_str().unwrap_or(&random_text(12)) })
            }
            Some("session/prompt") => {
                let turn = Turn { session: &params["sessionId"], folder: &folder };
                tokio::select! {
                    () = turn.play() => json!({ "stopReason": "end_turn" }),
                    () = cancelled(&mut input) => json!({ "stopReason": "cancelled" }),
                }
            }
            Some(_) if !id.is_null() => {
                let error = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
                send(json!({ "id": id, "error": error }));
                continue;
            }
            _ => continue,
        };
        send(json!({ "id": id, "result": result }));
    }
    Ok(Exit::Success)
}

async fn next_message(input: &mut Input) -> Option<Value> {
    Some(serde_json::from_str(&input.next_line().await.ok()??).unwrap_or_default())
}

async fn cancelled(input: &mut Input) {
    while next_message(input).await.is_some_and(|it| it["method"] != "session/cancel") {}
}

fn send(mut message: Value) {
    message["jsonrpc"] = "2.0".into();
    write_stdout(format!("{message}\n").as_bytes());
}

struct Turn<'a> {
    session: &'a Value,
    folder: &'a std::path::Path,
}

impl Turn<'_> {
    async fn play(&self) {
        let read = |name| fs::read_to_string(self.folder.join(name)).unwrap_or_default();
        let script = read(SCRIPT_NAME).replace("\r\n", "\n");
        if read(TESTS_NAME).replace("\r\n", "\n") != TESTS {
            self.say("I am the demo's script, and know only its sample repository.\n\n").await;
            self.say("BLOCKED: this task needs a real agent; `muster doctor` lists them.").await;
        } else if script == SCRIPT {
            self.fix().await;
        } else {
            self.say(
                "I am a script, not a model, so I cannot act on a message and have changed \
                 nothing. A real agent would go on from here, in the same session and worktree. \
                 `muster doctor` shows how to set one up.",
            )
            .await;
        }
    }

    async fn fix(&self) {
        self.think("I should see which tests fail before I change anything.").await;
        self.say("I'll start by running the tests.").await;
        self.run_tests().await;
        let file = json!({ "path": SCRIPT_NAME });
        self.tool("read", "Read slug.sh", file, async { (true, SCRIPT.to_owned()) }).await;
        self.think(
            "Only spaces are replaced, one hyphen for each. Punctuation stays, and repeated \
             spaces become repeated hyphens. `tr -cs` can squeeze every run of other characters.",
        )
        .await;
        self.say("Two tests fail because `slug.sh` replaces only spaces. I'll fix that.").await;
        let change = json!({ "path": SCRIPT_NAME, "old": FAULT, "new": FIX });
        self.tool("edit", "Edit slug.sh", change, async {
            match fs::write(self.folder.join(SCRIPT_NAME), SCRIPT.replace(FAULT, FIX)) {
                Ok(()) => (true, "Replaced one line with two.".to_owned()),
                Err(cause) => (false, cause.to_string()),
            }
        })
        .await;
        self.say(if self.run_tests().await {
            "All four tests pass now. In `slug.sh`:\n\n\
             - Each run of characters other than letters and digits becomes one hyphen.\n\
             - A hyphen at either end is dropped."
        } else {
            "The tests still fail.\n\nBLOCKED: a script knows only this one fix."
        })
        .await;
    }

    async fn run_tests(&self) -> bool {
        #[expect(clippy::disallowed_methods, reason = "Muster bounds and reaps this whole agent")]
        let mut shell = tokio::process::Command::new("/bin/sh");
        shell.arg(TESTS_NAME).current_dir(self.folder).stdin(std::process::Stdio::null());
        self.tool("execute", "sh test.sh", json!({ "command": "sh test.sh" }), async {
            match shell.output().await {
                Ok(ran) => (ran.status.success(), String::from_utf8_lossy(&ran.stdout).into()),
                Err(cause) => (false, cause.to_string()),
            }
        })
        .await
    }

    /// `action` gives whether it worked, and its output.
    async fn tool(
        &self,
        kind: &str,
        title: &str,
        input: Value,
        action: impl Future<Output = (bool, String)>,
    ) -> bool {
        let id = random_text(8);
        self.update(json!({
            "sessionUpdate": "tool_call", "toolCallId": id, "status": "in_progress",
            "kind": kind, "title": title, "rawInput": input,
        }));
        sleep(TOOL_TIME).await;
        let (worked, output) = action.await;
        self.update(json!({
            "sessionUpdate": "tool_call_update", "toolCallId": id,
            "status": if worked { "completed" } else { "failed" },
            "content": [{ "type": "content", "content": { "type": "text", "text": output } }],
        }));
        worked
    }

    async fn think(&self, text: &str) {
        self.stream("agent_thought_chunk", text).await;
    }

    async fn say(&self, text: &str) {
        self.stream("agent_message_chunk", text).await;
    }

    async fn stream(&self, kind: &str, text: &str) {
        for word in text.split_inclusive(' ') {
            self.update(
                json!({ "sessionUpdate": kind, "content": { "type": "text", "text": word } }),
            );
            sleep(WORD_TIME).await;
        }
    }

    fn update(&self, update: Value) {
        let params = json!({ "sessionId": self.session, "update": update });
        send(json!({ "method": "session/update", "params": params }));
    }
}
