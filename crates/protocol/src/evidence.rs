//! What the checks showed about one tree.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::StepId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Verified,
    Passed,
    Flagged,
    Failed,
    /// There is no check, or it cannot run here.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub verdict: Verdict,
    pub tree: String,
    pub checks: Vec<CheckOutcome>,
    pub proof: Proof,
    pub integrity: Vec<IntegrityFinding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    Flaky,
    TimedOut,
    CannotRun,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckOutcome {
    pub id: String,
    pub status: CheckStatus,
    pub command: String,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    /// Why it cannot run, or how it ended.
    pub detail: Option<String>,
    /// The end of what it printed.
    pub output_tail: String,
    /// The step whose transcript holds all that it printed.
    pub step_id: Option<StepId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProofStatus {
    Proven,
    Weak,
    NotProven,
    NotApplicable,
    #[default]
    Inconclusive,
}

/// Whether a test fails without the change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    pub status: ProofStatus,
    pub tests: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IntegritySeverity {
    Serious,
    Notice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct IntegrityFinding {
    pub kind: String,
    pub severity: IntegritySeverity,
    pub detail: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub test: Option<String>,
}
