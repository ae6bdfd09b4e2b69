//! Reviews: what one compares, and which files differ.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, ChannelId, FileDiff, MachineId, ProjectRole, ReviewId, RunId, Side, Timestamp,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewKind {
    GitRepo,
    Directory,
}

/// What a review compares unless its reader asks for something else.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewDefaults {
    pub base_ref: Option<String>,
    pub head_ref: Option<String>,
    pub comparison_mode: Option<ComparisonMode>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewReview {
    /// An absolute path. A folder in a repository stands for the whole repository.
    pub path: String,
    pub machine_id: Option<MachineId>,
    /// `directory` shows a folder as plain files even if it lies in a repository.
    pub kind: Option<ReviewKind>,
    pub base_ref: Option<String>,
    pub head_ref: Option<String>,
    pub comparison_mode: Option<ComparisonMode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub id: ReviewId,
    pub kind: ReviewKind,
    /// The folder's name, or the result's.
    pub name: String,
    pub machine_id: MachineId,
    /// Where a reviewed folder is. Only for the machine's owner.
    pub path: Option<String>,
    /// The run whose result this is.
    pub run_id: Option<RunId>,
    /// The agent whose work this is, for a review context or an agent's page.
    pub agent_id: Option<AgentId>,
    /// The thread, DM or task discussion that it belongs to.
    pub channel_id: Option<ChannelId>,
    pub defaults: ReviewDefaults,
    /// The caller owns the machine, and so may compare anything in the repository.
    pub owned: bool,
    /// The caller's: commenting takes `reviewer`.
    pub role: ProjectRole,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReviewList {
    /// Most recently opened first.
    pub reviews: Vec<Review>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Commits only.
    Branch,
    /// From `HEAD` to the working tree.
    Working,
    /// From the merge base to the working tree.
    All,
    /// From `HEAD` to the index.
    Staged,
    /// From the index to the working tree.
    Unstaged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ComparisonMode {
    #[default]
    CommonBase,
    Direct,
}

/// What is left out comes from the review's own defaults, and then from the repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Comparison {
    /// By default `branch` for a result or a named head, and otherwise `all`.
    pub scope: Option<Scope>,
    pub base_ref: Option<String>,
    pub head_ref: Option<String>,
    pub comparison_mode: Option<ComparisonMode>,
    /// One commit against its first parent, in place of the four above.
    pub commit: Option<String>,
    /// Leaves out what the reader has marked as viewed, and what a rebase brought in since.
    pub since_viewed: Option<bool>,
    pub ignore_whitespace: Option<bool>,
    /// Reads the state that had this fingerprint. 409 `conflict` when it is no longer kept.
    pub fingerprint: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChangeTotals {
    pub files: u64,
    pub additions: u64,
    pub deletions: u64,
}

/// A directory has empty refs, and counts its files in `totals`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewSnapshot {
    pub fingerprint: String,
    pub kind: ReviewKind,
    pub scope: Scope,
    pub base_ref: String,
    /// By default the branch that is checked out, or `HEAD` when none is.
    pub head_ref: String,
    pub comparison_mode: ComparisonMode,
    /// Where the change is measured from: with `common_base`, the merge base.
    pub base_commit: Option<String>,
    pub head_commit: Option<String>,
    /// The head is checked out, so that `all` takes in the working tree.
    pub checked_out: bool,
    /// The working tree has changes that are not committed.
    pub dirty: bool,
    /// Files cannot be watched here, so a change shows after a few seconds.
    pub polling: bool,
    pub totals: ChangeTotals,
    /// Files named like secrets, which only the machine's owner sees.
    #[serde(default)]
    pub omitted: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewFingerprint {
    pub fingerprint: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
    Copied,
    TypeChanged,
    Untracked,
    Conflicted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangedFile {
    /// A byte that is not UTF-8 is written as U+FFFD and two hex digits.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    pub status: FileStatus,
    pub additions: u64,
    pub deletions: u64,
    pub binary: bool,
    /// The same for the same two versions, in any state of the review.
    pub content_id: String,
    /// With three unchanged lines around each edit, the diff has this many hunks.
    pub hunks: u32,
    /// Its unchanged lines in those hunks.
    pub context: u32,
    /// Its removed lines that have an added line beside them in a split layout.
    pub paired: u32,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub staged: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unstaged: bool,
    /// A lockfile, or a file that a program wrote.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub generated: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    /// Why the file cannot be shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// Changed lines that stand, apart from their indentation, on the other side somewhere else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Move {
    /// `old` for lines that left, and `new` for lines that arrived.
    pub side: Side,
    pub line: u32,
    pub lines: u32,
    pub other_path: String,
    pub other_line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct FileListQuery {
    pub cursor: Option<String>,
}

/// Up to 5,000 files, ordered by path. A cursor goes on in the state of its first page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileList {
    pub fingerprint: String,
    pub files: Vec<ChangedFile>,
    /// Files named like secrets, which only the machine's owner sees.
    #[serde(default)]
    pub omitted: u64,
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ViewQuery {
    /// The file where the reader starts; the first by default.
    pub path: Option<String>,
    /// Adds the diffs that fill this many rows from there, up to 1,000.
    pub rows: Option<u32>,
}

/// All that a first screen needs, from one state. A directory has only its snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewView {
    pub snapshot: ReviewSnapshot,
    pub files: Vec<ChangedFile>,
    pub next_cursor: Option<String>,
    pub marks: ViewedMarks,
    /// Skips generated and viewed files. The text of a long file is partial.
    pub diffs: Vec<FileDiff>,
}

/// The reader's own marks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ViewedMarks {
    /// Files whose change is the one that was viewed.
    pub viewed: Vec<String>,
    /// Files that were viewed, and have been edited since.
    pub changed: Vec<String>,
    /// How many files the comparison has, whatever `sinceViewed` leaves out.
    pub files: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewMarks {
    pub paths: Vec<String>,
    pub viewed: bool,
}

/// What else a review can compare.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewChoices {
    /// Most recently changed first, as are the two below; up to 1,000 of each.
    pub branches: Vec<String>,
    pub remote_branches: Vec<String>,
    pub tags: Vec<String>,
    /// Newest first, up to 200: those of the change, or the latest ones if it has none.
    pub commits: Vec<CommitSummary>,
    /// The turns that made a result, oldest first. Compare their commits with `direct`.
    pub turns: Vec<TurnChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommitSummary {
    pub id: String,
    pub subject: String,
    pub author: String,
    pub committed_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnChange {
    /// Counts the run's turns from 1.
    pub number: u32,
    pub title: String,
    pub base_commit: String,
    pub head_commit: String,
}
