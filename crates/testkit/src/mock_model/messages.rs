//! A step in the wire format of Anthropic's Messages API.

use serde_json::{Value, json};

use super::step::ToolCall;
use super::{INPUT_TOKENS, OUTPUT_TOKENS, Step, halves, new_id};

const SIGNATURE: &str = "bW9jaw==";

pub(super) fn message(step: &Step, request: &Value) -> Value {
    let call = step.tool_call(request);
    let stop_reason = if call.is_some() { "tool_use" } else { "end_turn" };
    let thinking = step.thinking.as_ref();
    let blocks = [
        thinking.map(|text| json!({"type": "thinking", "thinking": text, "signature": SIGNATURE})),
        step.text.as_ref().map(|text| json!({"type": "text", "text": text})),
        call.map(|ToolCall { name, input, .. }| {
            json!({"type": "tool_use", "id": new_id("toolu"), "name": name, "input": input})
        }),
    ];
    json!({
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": blocks.into_iter().flatten().collect::<Vec<_>>(),
        "stop_reason": stop_reason,
        "stop_sequence": null,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    })
}

pub(super) fn events(step: &Step, request: &Value) -> Vec<Value> {
    let mut opening = message(step, request);
    let blocks = std::mem::replace(&mut opening["content"], json!([]));
    let ending = json!({"stop_reason": opening["stop_reason"].take(), "stop_sequence": null});
    opening["usage"]["output_tokens"] = 1.into();

    let mut events = vec![json!({"type": "message_start", "message": opening})];
    for (index, block) in blocks.as_array().into_iter().flatten().enumerate() {
        let (empty, deltas) = in_pieces(block.clone());
        events.push(json!({"type": "content_block_start", "index": index, "content_block": empty}));
        for delta in deltas {
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        }
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let usage = json!({"output_tokens": OUTPUT_TOKENS});
    events.push(json!({"type": "message_delta", "delta": ending, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}

/// The block as it opens, and the deltas that fill it.
fn in_pieces(mut block: Value) -> (Value, Vec<Value>) {
    if let Some(text) = block["text"].as_str() {
        let deltas = halves(text).map(|half| json!({"type": "text_delta", "text": half}));
        (json!({"type": "text", "text": ""}), deltas.into())
    } else if let Some(thinking) = block["thinking"].as_str() {
        let deltas = vec![
            json!({"type": "thinking_delta", "thinking": thinking}),
            json!({"type": "signature_delta", "signature": SIGNATURE}),
        ];
        (json!({"type": "thinking", "thinking": "", "signature": ""}), deltas)
    } else {
        let input = std::mem::replace(&mut block["input"], json!({}));
        (block, vec![json!({"type": "input_json_delta", "partial_json": input.to_string()})])
    }
}
