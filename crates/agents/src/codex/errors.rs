//! The kind of a failed turn, from its `codexErrorInfo`.

use serde_json::Value;

use crate::{Failure, FailureKind, json::Lenient};

/// `resets_at` is what [`spent_until`] last gave.
pub(super) fn failure(error: &Value, resets_at: Option<i64>) -> Failure {
    let message = error["message"].filled().unwrap_or("Codex failed without saying why.");
    let info = &error["codexErrorInfo"];
    let transport = info.as_object().and_then(|variants| variants.values().next());
    let status = transport.and_then(|details| details.get("httpStatusCode"));
    let kind = match info.text() {
        "usageLimitExceeded" => FailureKind::usage_limit(resets_at, message),
        code if code.ends_with("SpendLimitExceeded") => FailureKind::usage_limit(None, message),
        "unauthorized" => FailureKind::SignedOut,
        "rateLimitExceeded" | "serverOverloaded" | "internalServerError" => FailureKind::Transient,
        // The connection failed before there was a status.
        _ if status.is_some_and(Value::is_null) => FailureKind::Transient,
        _ => FailureKind::of_error(status.and_then(Value::as_i64), message),
    };
    Failure::new(kind, message)
}

/// When the last of the windows that are used up resets, in Unix seconds.
pub(super) fn spent_until(limits: &Value) -> Option<i64> {
    let windows = [&limits["primary"], &limits["secondary"]].into_iter();
    let spent = windows.filter(|window| window["usedPercent"].as_f64() >= Some(100.0));
    spent.filter_map(|window| window["resetsAt"].as_i64()).max()
}
