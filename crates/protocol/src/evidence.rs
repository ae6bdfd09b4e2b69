//! What running the checks showed about one tree.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CheckSandbox, MemberId, SandboxLevel, StepId, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The checks pass, nothing is serious, and a test fails without the change, or only
    /// documentation changed.
    Verified,
    /// The checks pass and nothing is serious, but no test shows the change.
    Passed,
    /// The checks pass, and a serious finding needs a person.
    Flagged,
    /// A required check fails, times out or is flaky.
    Failed,
    /// There is no check, or it cannot run here.
    #[default]
    Unknown,
}

impl Verdict {
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Verified | Self::Passed)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub verdict: Verdict,
    pub tree: String,
    /// The commit that the tree was compared with.
    pub base_commit: String,
    pub profile: String,
    /// All of the rest in sentences, most important first. Notices are only in `integrity`.
    pub statements: Vec<Statement>,
    pub checks: Vec<CheckOutcome>,
    pub proof: Proof,
    pub integrity: Vec<IntegrityFinding>,
    pub criteria: Vec<Criterion>,
    /// Present once they have been asked for. Each is `untested` until its turn has come.
    pub hunks: Option<Vec<HunkMark>>,
    /// With it, the serious findings no longer hold the verdict at `flagged`.
    pub acceptance: Option<Acceptance>,
    pub sandbox: SandboxLevel,
    /// The step whose transcript holds all that was printed.
    pub step_id: Option<StepId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bearing {
    Good,
    Neutral,
    Warning,
    Bad,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Statement {
    pub bearing: Bearing,
    /// Plain text, with code between backticks.
    pub text: String,
    /// The first 50 of the tests that it is about, unless the text names the only one.
    pub tests: Vec<String>,
    /// The telling part of the output behind it.
    pub output: Option<String>,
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
    pub required: bool,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    /// This tree had passed before, so it was not run again.
    pub cached: bool,
    /// Absent when Muster cannot read the runner.
    pub tests: Option<TestCounts>,
    pub runners: Vec<String>,
    /// The first 50.
    pub failures: Vec<FailedTest>,
    /// Why it cannot run, or how it ended.
    pub detail: Option<String>,
    /// The failing parts of what it printed, or else the end.
    pub output: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FailedTest {
    /// A test, or a file or package that could not load.
    pub name: String,
    pub kind: TestFailure,
    pub message: String,
    pub path: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestFailure {
    New,
    CannotLoad,
    /// It passed in another run of the same tree.
    Flaky,
    /// It fails on the base too.
    Old,
    /// It fails on the base too, and a person has marked it, so it does not fail the check.
    Known,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProofStatus {
    Proven,
    /// Tests fail without the change only because they cannot load.
    Weak,
    NotProven,
    /// No code changed.
    NotApplicable,
    #[default]
    Inconclusive,
}

/// Whether a test fails without the change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    pub status: ProofStatus,
    /// The first 50.
    pub tests: Vec<String>,
    /// Such a change needs no proof to be verified.
    pub only_documentation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IntegritySeverity {
    /// Something that was run showed it.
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
    /// In the new version of the file.
    pub line: Option<u32>,
    pub test: Option<String>,
}

/// Something that the work must do, and the checks that a person says show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Criterion {
    pub text: String,
    #[serde(default)]
    pub checks: Vec<String>,
    /// It has checks, and all of them pass.
    #[serde(default)]
    pub met: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HunkStatus {
    /// A test fails when it is undone.
    Needed,
    NotNeeded,
    /// Without it, code does not build or load.
    BreaksBuild,
    Untested,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HunkMark {
    pub path: String,
    /// In the new version. For lines that were only removed, the line after them.
    pub line: u32,
    /// 0 for lines that were only removed.
    pub lines: u32,
    pub status: HunkStatus,
    /// The first five tests that need it.
    pub tests: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Acceptance {
    /// The person's name.
    pub by: String,
    /// Absent for `muster verify`, which has no hub.
    pub member_id: Option<MemberId>,
    pub at: Timestamp,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewAcceptance {
    /// The tree of the evidence that the person read.
    pub tree: String,
    pub note: Option<String>,
}

/// Checks a result again, without an agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Recheck {
    /// Runs every tree anew, whatever has been cached.
    pub fresh: bool,
    /// Also finds out which hunks a test needs.
    pub hunks: bool,
    /// Tests to add to the repository's known failures first.
    pub known_failures: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownFailures {
    pub tests: Vec<String>,
}

/// How a person wants work checked. What is absent comes from the base's config, then from
/// detection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CheckChoice {
    pub base: Option<String>,
    /// An empty command turns the check off.
    pub check: Option<String>,
    /// An empty command turns the setup off.
    pub setup: Option<String>,
    /// `light`, `standard`, `thorough`, or one that the config defines.
    pub profile: Option<String>,
    pub sandbox: Option<CheckSandbox>,
}

/// What the setup and the checks do on a base, before any change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Validation {
    /// Every required check ran to its end, though it may have failed.
    pub runs: bool,
    pub statements: Vec<Statement>,
    pub checks: Vec<CheckOutcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProfileSummary {
    pub name: String,
    /// What it does, in a sentence.
    pub description: String,
    pub commands: Vec<String>,
}
