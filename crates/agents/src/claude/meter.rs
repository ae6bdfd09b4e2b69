//! A turn's usage. Messages give a running estimate of tokens; each result replaces it, and adds
//! the cost.

use muster_protocol::Usage;
use serde_json::Value;

use crate::{
    json::Lenient,
    recent::Recent,
    totals::{cost_since, tokens_since},
};

#[derive(Debug, Default)]
pub(super) struct Meter {
    /// The session's running total.
    pub session_cost: f64,
    /// The sum of this turn's results.
    settled: Usage,
    /// The sum of the messages since.
    pending: Usage,
    /// A message's usage is repeated with each of its blocks.
    counted: Recent<Usage>,
}

impl Meter {
    pub fn new(session_cost: f64) -> Self {
        Self { session_cost, ..Self::default() }
    }

    pub fn message(&mut self, id: &str, usage: &Value) -> Usage {
        let counted = self.counted.entry(id);
        let added = tokens_since(*counted, tokens(usage));
        *counted += added;
        self.pending += added;
        let mut total = self.settled;
        total += self.pending;
        total
    }

    pub fn result(&mut self, result: &Value) -> Usage {
        let total_cost = result["total_cost_usd"].as_f64();
        // This counts subagents, and holds even when a crash lost the session's total.
        match result["model_usage_since_last_result"].as_object() {
            Some(models) => models.values().for_each(|model| self.settled += model_usage(model)),
            None => {
                let cost_usd = total_cost.map(|total| cost_since(self.session_cost, total));
                self.settled += Usage { cost_usd, ..tokens(&result["usage"]) };
            }
        }
        self.session_cost = total_cost.unwrap_or(self.session_cost);
        self.pending = Usage::default();
        self.settled
    }
}

fn tokens(usage: &Value) -> Usage {
    let written = usage["cache_creation_input_tokens"].count();
    Usage {
        input_tokens: usage["input_tokens"].count().saturating_add(written),
        cached_tokens: usage["cache_read_input_tokens"].count(),
        output_tokens: usage["output_tokens"].count(),
        cost_usd: None,
    }
}

fn model_usage(usage: &Value) -> Usage {
    let written = usage["cacheCreationInputTokens"].count();
    Usage {
        input_tokens: usage["inputTokens"].count().saturating_add(written),
        cached_tokens: usage["cacheReadInputTokens"].count(),
        output_tokens: usage["outputTokens"].count(),
        cost_usd: usage["costUSD"].as_f64(),
    }
}
