//! What a person asks of a run.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use std::collections::BTreeMap;

use crate::{Base64, ChannelId, CheckSandbox, Error, MachineId, ProjectId, TaskId};

/// What an agent may do without asking, from least to most.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    Safe,
    #[default]
    Standard,
    Trusted,
    Full,
}

impl Trust {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Standard => "standard",
            Self::Trusted => "trusted",
            Self::Full => "full",
        }
    }
}

/// When a person is asked to approve an action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// What the trust level does not allow is declined.
    Never,
    #[default]
    BeyondTrust,
    /// Whenever the agent's CLI asks, even at full trust.
    Always,
}

/// The allowance of one attempt. Resume and each reply get it afresh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    /// Agent turns, retries included.
    pub max_steps: Option<u32>,
    pub max_minutes: Option<f64>,
    pub max_tokens: Option<u64>,
    pub max_cost_usd: Option<f64>,
}

impl Limits {
    pub fn validate(&self) -> Result<(), Error> {
        let is_positive = |value: f64| value.is_finite() && value > 0.0;
        let limits = [
            ("maxSteps", self.max_steps != Some(0)),
            ("maxMinutes", self.max_minutes.is_none_or(is_positive)),
            ("maxTokens", self.max_tokens != Some(0)),
            ("maxCostUsd", self.max_cost_usd.is_none_or(is_positive)),
        ];
        match limits.iter().find(|(_, valid)| !valid) {
            Some((name, _)) => Err(Error::invalid(format!("The limit {name} must be above zero."))),
            None => Ok(()),
        }
    }

    /// These limits, with `fallback` filling the gaps.
    #[must_use]
    pub fn or(&self, fallback: &Self) -> Self {
        Self {
            max_steps: self.max_steps.or(fallback.max_steps),
            max_minutes: self.max_minutes.or(fallback.max_minutes),
            max_tokens: self.max_tokens.or(fallback.max_tokens),
            max_cost_usd: self.max_cost_usd.or(fallback.max_cost_usd),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Attachment {
    pub name: String,
    pub content: Base64,
}

/// One agent's name, or several.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum RoleAgents {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewRun {
    pub task: String,
    /// An absolute path on the machine.
    pub repo: String,
    pub machine_id: Option<MachineId>,
    pub project_id: Option<ProjectId>,
    /// The board task that it works on, which also settles the project.
    pub task_id: Option<TaskId>,
    /// `single` by default.
    pub workflow: Option<String>,
    /// An agent's name or id. By default, the first that can work at this trust.
    pub agent: Option<String>,
    pub roles: Option<BTreeMap<String, RoleAgents>>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The checked-out commit by default.
    pub base: Option<String>,
    /// Start from the checkout's uncommitted changes too.
    pub uncommitted: Option<bool>,
    /// The result's branch. Made from the task by default.
    pub branch: Option<String>,
    /// An empty command turns the check off.
    pub check: Option<String>,
    /// An empty command turns the setup off.
    pub setup: Option<String>,
    /// `light`, `standard`, `thorough`, or one that the config defines.
    pub profile: Option<String>,
    pub sandbox: Option<CheckSandbox>,
    pub trust: Option<Trust>,
    pub ask: Option<Ask>,
    pub limits: Option<Limits>,
    /// Files or folders of the repository to point the agent at, relative to its root.
    pub context: Option<Vec<String>>,
    pub attachments: Option<Vec<Attachment>>,
    /// Labels the run as a scripted demonstration.
    pub demo: Option<bool>,
}

/// Steered into a running turn, queued behind it, or the start of a new one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewMessage {
    pub text: String,
    pub attachments: Option<Vec<Attachment>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ResumeOptions {
    /// Replaces the limits that it names.
    pub limits: Option<Limits>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ApprovalAnswer {
    pub allow: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct RunQuery {
    /// Words that the task holds. The last may be the start of a word.
    pub query: Option<String>,
    pub project_id: Option<ProjectId>,
    /// Only the runs that were called for in a channel or a DM.
    pub without_project: Option<bool>,
    /// Only the runs of this thread, DM or task discussion.
    pub thread_id: Option<ChannelId>,
    /// Only archived runs, or only the others. Both by default.
    pub archived: Option<bool>,
    /// Only runs that are queued, running or waiting.
    pub active: Option<bool>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}
