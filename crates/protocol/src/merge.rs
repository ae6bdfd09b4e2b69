//! Landing a result on a local branch.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Run, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct MergeQuery {
    /// A local branch. By default the run's base, or else the checked-out branch.
    pub into: Option<String>,
}

/// What a merge would do. Asking changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MergePreview {
    pub into: String,
    /// The result's commit; send it back as `expectedCommit`.
    pub commit: String,
    pub branches: Vec<String>,
    pub already_merged: bool,
    pub conflicts: Vec<String>,
    /// Files with uncommitted edits in the checkout that the merge would overwrite.
    pub overlaps: Vec<String>,
    pub merge_message: String,
    pub squash_message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct NewMerge {
    pub into: Option<String>,
    pub squash: Option<bool>,
    pub message: Option<String>,
    /// Refuse unless the result is still at the commit that was reviewed.
    pub expected_commit: Option<String>,
    /// Archive the run once it has landed.
    pub archive: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MergeStatus {
    Merged,
    /// Muster ended during the merge and cannot tell; look at the branch.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Merge {
    pub status: MergeStatus,
    pub into: String,
    /// The result's commit that was merged.
    pub source: String,
    /// Where the branch stood afterwards.
    pub commit: Option<String>,
    pub squash: bool,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MergeOutcome {
    pub into: String,
    pub commit: String,
    /// The branch held the result already, so nothing changed.
    pub already_merged: bool,
    /// Such as a post-merge hook that failed.
    pub warnings: Vec<String>,
    pub run: Run,
}

/// Has the agent merge `into` into its result and resolve the conflicts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct NewResolution {
    pub into: Option<String>,
}
