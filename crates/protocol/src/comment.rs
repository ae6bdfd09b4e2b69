//! Comments on a review. Each is tied to the content that it was written on, and is placed anew
//! in whatever the reader compares.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, CommentId, MemberId, Post, Run, Side, Timestamp};

/// A file, a line of it, or a range of lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Spot {
    pub path: String,
    pub side: Side,
    /// Absent for the whole file.
    pub line: Option<u32>,
    /// The same as `line` for one line.
    pub end_line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewComment {
    pub path: String,
    /// `new` by default.
    pub side: Option<Side>,
    /// Absent for the whole file.
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub text: String,
}

/// Where a comment was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Anchor {
    pub spot: Spot,
    /// Names that version of the file on its machine.
    pub version: String,
    /// The lines as they were, up to 4 KiB.
    pub excerpt: String,
    /// The branch that was being reviewed; empty in a directory.
    pub head_ref: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlaceState {
    /// Its lines are unchanged, and are now at the spot.
    Current,
    /// Its lines have changed. The spot is the nearest line, or the file.
    Outdated,
    /// Its file is not in this comparison.
    Elsewhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Place {
    pub state: PlaceState,
    pub spot: Spot,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub id: CommentId,
    /// For an agent's reply, its owner.
    pub author_id: MemberId,
    pub agent_id: Option<AgentId>,
    pub author: String,
    pub text: String,
    pub created_at: Timestamp,
    pub edited_at: Option<Timestamp>,
    /// When it last went to the agent. Editing it clears this.
    pub sent_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub id: CommentId,
    pub anchor: Anchor,
    /// Absent when the machine could not be asked.
    pub place: Option<Place>,
    pub resolved: bool,
    /// The comment itself, under the same id, and then its replies.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommentList {
    /// The state in which the comments were placed.
    pub fingerprint: Option<String>,
    /// Oldest first.
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewReply {
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CommentChange {
    /// Only for its author.
    pub text: Option<String>,
    /// Not for a reply.
    pub resolved: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CommentChoice {
    /// By default the open comments, less those that the agent already has.
    pub comment_ids: Option<Vec<CommentId>>,
    /// Goes before the comments.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CommentPrompt {
    pub text: String,
    pub comments: u32,
}

/// Where the comments went: one of the two is present.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SentComments {
    /// The sender's own run, which took them as a reply.
    pub run: Option<Run>,
    /// The message that calls the agent to them, in the review's conversation.
    pub message: Option<Post>,
}
