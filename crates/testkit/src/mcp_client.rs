//! The client's side of MCP on a command's standard streams, as an agent's CLI speaks it.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Output, Running};

pub struct McpClient {
    /// The answer to `initialize`.
    pub server: Value,
    process: Running,
    requests: u64,
}

impl McpClient {
    /// Starts `command`, and greets it as the client `name`.
    pub fn start(command: Command, name: &str) -> Self {
        let mut client =
            Self { server: Value::Null, process: Running::start(command), requests: 0 };
        let greeting = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": name, "version": "1"},
        });
        client.server = client.request("initialize", greeting)["result"].take();
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    /// The whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let read = |line: &str| serde_json::from_str::<Value>(line).expect("only JSON is printed");
        read(&self.process.wait_for_line(|line| read(line)["id"] == id))
    }

    /// The text that a tool answers with, as an error if it says that it failed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let Some(text) = response["result"]["content"][0]["text"].as_str() else {
            panic!("{tool} gave no result: {response}");
        };
        if response["result"]["isError"] == true {
            Err(text.to_owned())
        } else {
            Ok(text.to_owned())
        }
    }

    /// The answer of a tool that must succeed with JSON.
    #[track_caller]
    pub fn json(&mut self, tool: &str, arguments: Value) -> Value {
        let text = self.call(tool, arguments).expect("the tool succeeds");
        serde_json::from_str(&text).expect("the tool answers with JSON")
    }

    /// Closes its input, as a client that leaves does.
    #[track_caller]
    pub fn finish(self) -> Output {
        self.process.finish()
    }

    fn send(&mut self, message: &Value) {
        self.process.send(format!("{message}\n"));
    }
}
