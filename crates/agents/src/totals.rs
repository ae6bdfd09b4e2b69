//! CLIs report running totals, and a turn is charged only for what they grew by.

use muster_protocol::Usage;

/// A total that fell was started afresh.
pub(crate) fn cost_since(before: f64, total: f64) -> f64 {
    if total >= before { total - before } else { total }
}

pub(crate) fn tokens_since(before: Usage, total: Usage) -> Usage {
    Usage {
        input_tokens: total.input_tokens.saturating_sub(before.input_tokens),
        cached_tokens: total.cached_tokens.saturating_sub(before.cached_tokens),
        output_tokens: total.output_tokens.saturating_sub(before.output_tokens),
        cost_usd: None,
    }
}
