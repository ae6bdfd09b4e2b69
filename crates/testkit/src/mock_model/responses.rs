//! A step in the wire format of OpenAI's Responses API.

use serde_json::{Value, json};

use super::step::ToolCall;
use super::{INPUT_TOKENS, OUTPUT_TOKENS, Step, halves, new_id};

pub(super) fn events(step: &Step, request: &Value) -> Vec<Value> {
    let mut response = json!({"id": new_id("resp"), "model": request["model"]});
    let mut events = vec![json!({"type": "response.created", "response": response})];
    let items = items(step, request);
    for (index, item) in items.iter().enumerate() {
        let boundary =
            |kind: &str, item| json!({"type": kind, "output_index": index, "item": item});
        let text = item["content"][0]["text"].as_str();
        let mut opening = item.clone();
        if text.is_some() {
            opening["content"] = json!([]);
        }
        events.push(boundary("response.output_item.added", opening));
        for half in text.into_iter().flat_map(halves) {
            events.push(json!({
                "type": "response.output_text.delta",
                "item_id": item["id"],
                "output_index": index,
                "content_index": 0,
                "delta": half,
            }));
        }
        events.push(boundary("response.output_item.done", item.clone()));
    }
    response["output"] = items.into();
    response["usage"] = json!({
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    });
    events.push(json!({"type": "response.completed", "response": response}));
    events
}

fn items(step: &Step, request: &Value) -> Vec<Value> {
    let reasoning = step.thinking.as_ref().map(|text| {
        let summary = json!([{"type": "summary_text", "text": text}]);
        json!({"type": "reasoning", "id": new_id("rs"), "summary": summary})
    });
    let message = step.text.as_ref().map(|text| {
        let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
        json!({"type": "message", "id": new_id("msg"), "role": "assistant", "content": content})
    });
    [reasoning, message, step.tool_call(request).map(call_item)].into_iter().flatten().collect()
}

fn call_item(call: ToolCall) -> Value {
    let mut item = match call.input {
        Value::String(input) => json!({"type": "custom_tool_call", "input": input}),
        input => json!({"type": "function_call", "arguments": input.to_string()}),
    };
    item["id"] = new_id("fc").into();
    item["call_id"] = new_id("call").into();
    item["name"] = call.name.into();
    if let Some(namespace) = call.namespace {
        item["namespace"] = namespace.into();
    }
    item
}
