//! Review contexts: an agent's pointer, on a thread or a task, to where its work can be reviewed.
//! Its output target is the same pointer on its own page.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, ChannelId, ComparisonMode, MachineId, MemberId, ReviewId, ReviewKind, RunId, Timestamp,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SubjectType {
    /// A reply thread or a DM.
    Thread,
    Task,
    /// The agent's own page.
    Agent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewContext {
    /// Also its review's id. Another machine, root or kind makes another.
    pub id: ReviewId,
    /// The same as `id`.
    pub context_id: ReviewId,
    pub subject_type: SubjectType,
    /// The thread's or the DM's id, the task's scope id, or the agent's id.
    pub subject_id: String,
    pub source_agent_id: AgentId,
    pub source_agent: String,
    pub machine_id: MachineId,
    pub kind: ReviewKind,
    /// Only for the machine's owner and the agent itself.
    pub root_path: Option<String>,
    pub display_name: Option<String>,
    /// `displayName`, or else the head's or the folder's name.
    pub label: String,
    pub base_ref: Option<String>,
    pub head_ref: Option<String>,
    pub comparison_mode: Option<ComparisonMode>,
    pub pr_url: Option<String>,
    /// Present for a run's result, which stands in until its agent sets a context of its own.
    pub run_id: Option<RunId>,
    /// For what an agent wrote, its owner.
    pub created_by_member_id: MemberId,
    pub created_by_agent_id: Option<AgentId>,
    pub updated_by_member_id: MemberId,
    pub updated_by_agent_id: Option<AgentId>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewReviewContext {
    pub kind: ReviewKind,
    /// An absolute path in a folder that the machine's owner has allowed.
    pub root_path: String,
    pub display_name: Option<String>,
    pub base_ref: Option<String>,
    pub head_ref: Option<String>,
    pub comparison_mode: Option<ComparisonMode>,
    /// An http or https address.
    pub pr_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewContextList {
    /// Most recently updated first.
    pub contexts: Vec<ReviewContext>,
    pub has_more: bool,
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ContextQuery {
    /// One of the thread's review contexts.
    pub context_id: String,
}

/// What an agent's page shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentReview {
    pub review_id: ReviewId,
    /// Without one, the review is of the folder in which the agent last worked.
    pub output_target: Option<ReviewContext>,
    /// Those with whom its owner shares it. Empty for anybody else.
    pub reader_ids: Vec<MemberId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Takes only a DM, a thread or a task to which the agent may attach a review context.
    ReviewContext,
    Message,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetQuestion {
    /// Such as `#all:0000012e`, `dm:@ada` or `dm:@ada:0000012e`.
    #[serde(alias = "channel")]
    pub target: String,
    pub purpose: Purpose,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedTarget {
    pub channel_id: ChannelId,
    /// The same, for a thread or a DM.
    pub thread_channel_id: Option<ChannelId>,
    /// Absent for a plain channel, as is `subjectId`.
    pub subject_type: Option<SubjectType>,
    pub subject_id: Option<String>,
}
