//! Judges a `result` event. Its subtype is `success` for most failures, so the events before it
//! decide.

use serde_json::Value;

use crate::{
    Failure, FailureKind,
    failure::is_limit_notice,
    json::{Lenient, lines},
};

/// What went wrong since the last answer from the model.
#[derive(Debug, Default)]
pub(super) struct Trouble {
    /// The code and text of a message that Claude Code made up in place of the model's.
    pub error: Option<(String, String)>,
    /// The `rate_limit_info` of a plan limit that refused a request.
    pub limit: Option<Value>,
}

impl Trouble {
    pub fn judge(self, result: &Value) -> Result<(), Failure> {
        let said = result["result"].text();
        let failed = result["is_error"] == true || result["subtype"].text().starts_with("error");
        if !failed && self.error.is_none() && !is_limit_notice(said) {
            return Ok(());
        }
        let (code, text) = self.error.unwrap_or_default();
        let errors = lines(result["errors"].list().iter().map(Value::text));
        let subtype = format!("Claude Code ended with `{}`.", result["subtype"].text());
        let message = [said, &text, &errors].into_iter().find(|text| !text.is_empty());
        let message = message.unwrap_or(&subtype);

        let at_limit = result["api_error"] == "usage_limit_reached" || is_limit_notice(message);
        let resets_at = self.limit.as_ref().and_then(|limit| limit["resetsAt"].as_i64());
        let kind = match code.as_str() {
            _ if result["subtype"] == "error_max_budget_usd" => FailureKind::CostLimit,
            _ if at_limit => FailureKind::usage_limit(resets_at, message),
            "rate_limit" if self.limit.is_some() => FailureKind::usage_limit(resets_at, message),
            "billing_error" => FailureKind::usage_limit(None, message),
            "authentication_failed" => FailureKind::SignedOut,
            "rate_limit" | "server_error" | "overloaded" => FailureKind::Transient,
            _ if cannot_resume(result, message) => FailureKind::LostSession,
            _ => FailureKind::of_error(result["api_error_status"].as_i64(), message),
        };
        Err(Failure::new(kind, message))
    }
}

fn cannot_resume(result: &Value, message: &str) -> bool {
    result["startup_failure_reason"].text().starts_with("resume")
        || ["No conversation found", "--resume requires"].iter().any(|text| message.contains(text))
}
