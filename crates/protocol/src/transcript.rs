//! Transcripts only grow. Text arrives in pieces, which a reader joins by their `item`.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{StepId, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Read,
    Edit,
    Execute,
    Search,
    Fetch,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Done,
    Failed,
    Declined,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    /// What Muster sent to open a turn.
    Prompt {
        text: String,
    },
    /// A piece of one of the agent's messages, in Markdown.
    Text {
        item: String,
        text: String,
    },
    Thinking {
        item: String,
        text: String,
    },
    /// A later entry with the same `item` replaces this one.
    ToolCall {
        item: String,
        kind: ToolKind,
        title: String,
        input: String,
    },
    ToolResult {
        item: String,
        status: ToolStatus,
        output: String,
    },
    /// A person's message that joined the turn.
    Steered {
        text: String,
    },
    Approval {
        title: String,
        allowed: bool,
    },
    /// A piece of what a check or a setup command printed.
    Output {
        text: String,
    },
    /// Which tree the output that follows comes from.
    Stage {
        text: String,
    },
    /// A retry, a warning, or a line that could not be read.
    Notice {
        text: String,
    },
    /// An event that this version does not know, kept as it came.
    Unrecognised {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TranscriptEvent {
    /// Counts from 1 within the run.
    pub seq: u64,
    pub step_id: StepId,
    pub at: Timestamp,
    pub entry: Entry,
}

/// With neither `after` nor `before`, the last page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct TranscriptQuery {
    pub step_id: Option<StepId>,
    pub after: Option<u64>,
    pub before: Option<u64>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TranscriptPage {
    /// Oldest first.
    pub events: Vec<TranscriptEvent>,
    /// There are more in the direction of reading: later with `after`, else earlier.
    pub has_more: bool,
}
