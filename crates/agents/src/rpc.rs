//! One side of JSON-RPC, without I/O, for Codex and ACP. A request carries a tag, which comes
//! back with its response.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::{Failure, FailureKind, json::Lenient};

const METHOD_NOT_FOUND: i64 = -32601;
/// ACP's code. Hand-written agents also use it for any error, as it opens the free range.
const AUTHENTICATION_REQUIRED: i64 = -32000;

#[derive(Debug)]
pub(crate) struct Peer<Tag> {
    last_id: u64,
    awaited: HashMap<u64, Tag>,
}

pub(crate) enum Incoming<'a, Tag> {
    Response(Tag, Result<&'a Value, Failure>),
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
    Unknown,
}

impl<Tag> Default for Peer<Tag> {
    fn default() -> Self {
        Self { last_id: 0, awaited: HashMap::new() }
    }
}

impl<Tag> Peer<Tag> {
    pub fn request(&mut self, tag: Tag, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.awaited.insert(self.last_id, tag);
        json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
    }

    pub fn receive<'a>(&mut self, message: &'a Value) -> Incoming<'a, Tag> {
        let (id, params, error) = (&message["id"], &message["params"], &message["error"]);
        match message["method"].as_str() {
            Some(method) if id.is_null() => Incoming::Notification { method, params },
            Some(method) => Incoming::Request { id, method, params },
            None => {
                let id = id.as_u64().or_else(|| id.text().parse().ok());
                match id.and_then(|id| self.awaited.remove(&id)) {
                    Some(tag) if error.is_null() => Incoming::Response(tag, Ok(&message["result"])),
                    Some(tag) => Incoming::Response(tag, Err(failure(error))),
                    None => Incoming::Unknown,
                }
            }
        }
    }
}

pub(crate) fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub(crate) fn response(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

/// The answer to a request that Muster does not serve. Without one, the CLI would wait for ever.
pub(crate) fn unsupported(id: &Value) -> Value {
    let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

fn failure(error: &Value) -> Failure {
    let (code, data) = (error["code"].as_i64(), &error["data"]);
    let summary = error["message"].filled().or(error.filled()).unwrap_or("The agent failed.");
    let details = [data, &data["details"], &data["message"]].into_iter().find_map(Value::filled);
    let message = details.map_or(summary.to_owned(), |details| format!("{summary}: {details}"));
    let about_sign_in = || {
        let lower = message.to_lowercase();
        ["auth", "login", "log in", "sign", "key", "credential"].iter().any(|w| lower.contains(w))
    };
    let kind = match FailureKind::of_error(code, &message) {
        _ if code == Some(METHOD_NOT_FOUND) => FailureKind::Incompatible,
        _ if data["errorName"] == "ProviderAuthError" => FailureKind::SignedOut,
        FailureKind::Other if code == Some(AUTHENTICATION_REQUIRED) && about_sign_in() => {
            FailureKind::SignedOut
        }
        FailureKind::Other => FailureKind::of_refusal(&message),
        kind => kind,
    };
    // Gemini CLI's message is the body that the model's API sent.
    let body = serde_json::from_str::<Value>(&message).unwrap_or_default();
    Failure::new(kind, body["error"]["message"].filled().unwrap_or(&message))
}
