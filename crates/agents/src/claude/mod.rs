//! Claude Code, over its stream-json protocol.

mod health;
mod meter;
mod result;
mod tools;
mod turn;

use serde_json::{Value, json};

pub(crate) use self::{
    health::{check, models},
    turn::Turn,
};

const STREAM_ARGS: [&str; 6] =
    ["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"];

fn control_request(subtype: &str) -> Value {
    json!({"type": "control_request", "request_id": subtype, "request": {"subtype": subtype}})
}

fn control_response(id: &Value, response: Value) -> Value {
    let response = json!({"subtype": "success", "request_id": id, "response": response});
    json!({"type": "control_response", "response": response})
}
