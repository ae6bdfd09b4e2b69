//! The one review service. Results, contexts, agents' pages and folders all come down to a
//! [`Reader`], and the machine holds a reader who does not own it to what the review shows.

use axum::{
    Json, RequestPartsExt,
    extract::FromRequestParts,
    http::request::Parts,
    response::{IntoResponse, Response},
};
use muster_protocol::{
    Agent, Comparison, ContextQuery, DiffFormat, DiffQuery, DirectoryListing, EntryQuery, Error,
    ErrorCode, FileList, FileListQuery, MemberId, ReviewId, ReviewKind, ReviewSnapshot,
    link::{
        DaemonRequest, ReadBytes, ReadDiff, ReadFiles, ReadPatch, ReadSnapshot, ReadTree, Reading,
        Request, ReviewTarget,
    },
};
use muster_store::{ChannelRecord, MachineRecord, ReviewRecord};

use crate::{
    Hub,
    access::{Caller, absent},
    http::{Answer, Failure, Params, bug, file_bytes, patch_bytes},
};

/// Somebody at a review that they may read.
pub(crate) struct Reader {
    pub hub: Hub,
    pub member: MemberId,
    pub machine: MachineRecord,
    pub review: ReviewRecord,
    pub comparison: Comparison,
}

/// The guard has allowed the review, the agent or the thread that the path names.
impl FromRequestParts<Hub> for Reader {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, hub: &Hub) -> Answer<Self> {
        let Params::<Comparison>(comparison) = request.extract().await?;
        let caller = request.extensions.get::<Caller>().cloned().ok_or_else(bug)?;
        if let Some(thread) = request.extensions.remove::<ChannelRecord>() {
            let Params(ContextQuery { context_id }) = request.extract().await?;
            let contexts = hub.store.contexts(&thread).await?;
            let context = contexts.iter().find(|context| context.id.as_str() == context_id);
            let context = context.ok_or_else(|| absent("review context in this thread"))?;
            return Ok(Self::of(hub, &caller, &context.id, comparison).await?);
        }
        let found = &mut request.extensions;
        let review = match found.remove::<Agent>() {
            Some(agent) => hub.store.agent_review(caller.workspace(), &agent).await?,
            None => found.remove().ok_or_else(bug)?,
        };
        let machine = found.remove().ok_or_else(bug)?;
        Ok(Self { hub: hub.clone(), member: caller.member.id, machine, review, comparison })
    }
}

impl Reader {
    /// Hides a review of whose audience the caller is not.
    pub async fn of(
        hub: &Hub,
        caller: &Caller,
        id: &ReviewId,
        comparison: Comparison,
    ) -> Result<Self, Error> {
        let review =
            hub.store.review(caller.workspace(), id).await?.ok_or_else(|| absent("review"))?;
        hub.store
            .role_in(&caller.member, &review.audience)
            .await?
            .ok_or_else(|| absent("review"))?;
        Self::for_member(hub, &caller.member.id, review, comparison).await
    }

    /// For a review that has been allowed.
    pub async fn for_member(
        hub: &Hub,
        member: &MemberId,
        review: ReviewRecord,
        comparison: Comparison,
    ) -> Result<Self, Error> {
        let machine = hub.store.machine(&review.workspace_id, &review.machine_id).await?;
        let machine = machine.ok_or_else(|| absent("review"))?;
        Ok(Self { hub: hub.clone(), member: member.clone(), machine, review, comparison })
    }

    pub fn is_guest(&self) -> bool {
        self.machine.owner_id != self.member
    }

    pub fn of_git(self) -> Result<Self, Error> {
        if matches!(&self.review.target, ReviewTarget::Folder(it) if it.kind == ReviewKind::Directory)
        {
            let message = "This output is a directory, which has no git changes.";
            return Err(
                Error::new(ErrorCode::UnsupportedTarget, message).with_hint("Browse its files.")
            );
        }
        Ok(self)
    }

    pub async fn ask<R>(&self, request: impl FnOnce(Reading) -> R) -> Result<R::Reply, Error>
    where
        R: Request<Envelope = DaemonRequest>,
    {
        let reading = Reading {
            review: self.review.id.clone(),
            target: self.review.target.clone(),
            reader: self.member.clone(),
            is_guest: self.is_guest(),
            comparison: self.comparison.clone(),
        };
        self.hub.links.ask(&self.machine, request(reading)).await
    }

    pub async fn snapshot(self) -> Answer<Json<ReviewSnapshot>> {
        Ok(Json(self.ask(|reading| ReadSnapshot { reading }).await?))
    }

    pub async fn files(self, query: FileListQuery) -> Answer<Json<FileList>> {
        Ok(Json(self.ask(|reading| ReadFiles { reading, query }).await?))
    }

    pub async fn diff(self, query: DiffQuery) -> Answer<Response> {
        let path = query.path.clone();
        Ok(match query.format.unwrap_or_default() {
            DiffFormat::Json => {
                Json(self.ask(|reading| ReadDiff { reading, path }).await?).into_response()
            }
            DiffFormat::Patch => {
                patch_bytes(&query.path, self.ask(|reading| ReadPatch { reading, path }).await?)
            }
        })
    }

    pub async fn tree(self, query: EntryQuery) -> Answer<Json<DirectoryListing>> {
        let path = query.path.unwrap_or_default();
        Ok(Json(self.ask(|reading| ReadTree { reading, path }).await?))
    }

    pub async fn bytes(self, query: EntryQuery) -> Answer<Response> {
        let path = query.path.unwrap_or_default();
        let bytes = self.ask(|reading| ReadBytes { reading, path: path.clone() }).await?;
        Ok(file_bytes(&path, bytes))
    }
}
