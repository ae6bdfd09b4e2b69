//! The messages between a hub and a daemon, the same in one process as over a network.
//!
//! Each request is a struct that names its reply and its deadline. [`DaemonRequest`] and
//! [`HubRequest`] gather them for the side that answers.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::*;

/// Raised only for a change that an older peer would misread.
pub const LINK_VERSION: u32 = 1;

pub trait Request: Into<Self::Envelope> + Send {
    type Envelope: Serialize + Send;
    type Reply: Serialize + DeserializeOwned + Send;
    const DEADLINE: Duration;
}

macro_rules! requests {
    ($(#[$doc:meta])* $envelope:ident { $(
        $(#[$request_doc:meta])*
        $name:ident { $($field:ident: $type:ty),* } -> $reply:ty, $deadline:ident;
    )* }) => {
        $(#[$doc])*
        #[derive(Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $envelope {
            $($name(Box<$name>),)*
        }

        $(
            $(#[$request_doc])*
            #[derive(Clone, Debug, Serialize, Deserialize)]
            #[serde(rename_all = "camelCase")]
            pub struct $name {
                $(pub $field: $type,)*
            }

            impl Request for $name {
                type Envelope = $envelope;
                type Reply = $reply;
                const DEADLINE: Duration = $deadline;
            }

            impl From<$name> for $envelope {
                fn from(request: $name) -> Self {
                    Self::$name(Box::new(request))
                }
            }
        )*
    };
}

const READ: Duration = Duration::from_secs(15);
/// Starts an agent's CLI or reads a whole checkout.
const SLOW: Duration = Duration::from_secs(120);
/// Runs the person's hooks or commands, which may install packages.
const HOOKS: Duration = Duration::from_secs(35 * 60);

requests! {
    /// What a hub asks of a daemon.
    DaemonRequest {
        /// Finds the repository that holds `path`. `allow` is set only when the machine's owner
        /// picked the folder on the machine itself.
        OpenRepository { path: String, allow: bool } -> OpenedRepository, READ;
        InspectRepository { path: String, query: DetailsQuery } -> RepositoryDetails, READ;
        RelinkRepository { from: String, to: String, allow: bool } -> OpenedRepository, SLOW;
        FindPaths { path: String, query: PathQuery } -> PathList, READ;
        ListFolders { query: FolderQuery } -> FolderListing, READ;

        ListProviders { probe: ProbeDepth } -> ProviderList, SLOW;
        ListModels { provider: String } -> ModelList, SLOW;
        /// Defines the provider `acp:NAME`, or replaces its command.
        SaveProvider { name: String, command: Vec<String>, folders: Vec<String> } -> ProviderStatus, READ;
        RemoveProvider { provider: String } -> (), READ;
        GetSettings {} -> MachineSettings, READ;
        PutSettings { settings: MachineSettings } -> MachineSettings, READ;
        Diagnose {} -> Diagnosis, SLOW;

        /// `agents` are those that the person named. When none was named, `candidates` holds the
        /// caller's agents on this machine, and the daemon picks the first that can work.
        StartRun {
            id: RunId, project_id: ProjectId, thread_id: ChannelId, request: NewRun,
            agents: Vec<RunAgent>, candidates: Vec<RunAgent>
        } -> Run, SLOW;
        /// Answers at once; the run reports itself stopped when its programs have ended.
        StopRun { run: RunId } -> (), READ;
        ResumeRun { run: RunId, options: ResumeOptions } -> Run, SLOW;
        SendMessage { run: RunId, message: NewMessage } -> Run, SLOW;
        AnswerApproval { run: RunId, approval: ApprovalId, allow: bool } -> Run, READ;
        ReadTranscript { run: RunId, query: TranscriptQuery } -> TranscriptPage, READ;
        PreviewMerge { run: RunId, query: MergeQuery } -> MergePreview, SLOW;
        MergeResult { run: RunId, merge: NewMerge } -> MergeOutcome, HOOKS;
        ResolveConflicts { run: RunId, resolution: NewResolution } -> Run, SLOW;
        RecheckResult { run: RunId, how: Recheck } -> Run, SLOW;
        AcceptResult { run: RunId, tree: String, acceptance: Acceptance } -> Run, SLOW;
        ValidateCommands { path: String, choice: CheckChoice } -> Validation, HOOKS;
        SetKnownFailures { path: String, known: KnownFailures } -> KnownFailures, READ;
        SetArchived { run: RunId, archived: bool } -> Run, HOOKS;

        /// Finds what a review of `path` would show, checks its refs, and starts to read it.
        OpenReview {
            path: String, allow: bool, kind: Option<ReviewKind>, defaults: ReviewDefaults
        } -> ReviewedFolder, SLOW;
        ReadSnapshot { reading: Reading } -> ReviewSnapshot, READ;
        ReadFingerprint { reading: Reading } -> ReviewFingerprint, READ;
        ReadView { reading: Reading, query: ViewQuery } -> ReviewView, READ;
        ReadFiles { reading: Reading, query: FileListQuery } -> FileList, READ;
        ReadDiff { reading: Reading, path: String } -> FileDiff, READ;
        ReadPatch { reading: Reading, path: String } -> Base64, READ;
        /// The bytes of one side of a changed file.
        ReadVersion { reading: Reading, path: String, side: Side } -> Base64, READ;
        FindLines { reading: Reading, text: String } -> FoundLines, READ;
        ReadChoices { reading: Reading } -> ReviewChoices, READ;
        ReadMarks { reading: Reading } -> ViewedMarks, READ;
        MarkViewed { reading: Reading, marks: NewMarks } -> ViewedMarks, READ;
        /// Keeps the content at `spot`, so that a comment can follow it.
        AnchorComment { reading: Reading, spot: Spot } -> Anchor, READ;
        PlaceAnchors { reading: Reading, anchors: Vec<Anchor> } -> Places, READ;
        ReadTree { reading: Reading, path: String } -> DirectoryListing, READ;
        ReadBytes { reading: Reading, path: String } -> Base64, READ;
        ReadFile { reading: Reading, path: String } -> FileVersion, READ;
    }
}

requests! {
    /// What a daemon asks of its hub.
    HubRequest {
        /// The first request on a link.
        Hello { link_version: u32, machine_id: MachineId, name: String } -> Welcome, READ;
        /// Runs that changed, by rising revision. Sending one twice is harmless.
        ReportRuns { runs: Vec<Run> } -> (), READ;
        TranscriptGrew { run: RunId, seq: u64 } -> (), READ;
        /// Files or refs moved under a review that has been read since it was last touched.
        ReviewTouched { review: ReviewId } -> (), READ;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Welcome {
    /// The last revision that the hub has stored from this machine's reports.
    pub last_revision: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenedRepository {
    /// Its root, with links resolved.
    pub path: String,
    pub name: String,
}

/// What a review id stands for on its machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewTarget {
    Result { run: RunId, name: String },
    Folder(ReviewedFolder),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewedFolder {
    /// With links resolved.
    pub path: String,
    pub name: String,
    pub kind: ReviewKind,
    pub defaults: ReviewDefaults,
}

/// Who reads which review, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub review: ReviewId,
    pub target: ReviewTarget,
    pub reader: MemberId,
    pub comparison: Comparison,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Places {
    pub fingerprint: String,
    /// One for each anchor.
    pub places: Vec<Place>,
}
