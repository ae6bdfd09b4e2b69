//! An agent's own page: its output target, or else the folder in which it last worked. Its owner
//! manages it, and shares it for reading.

use axum::{Extension, Json, extract::State, http::StatusCode, response::Response};
use muster_protocol::{
    Agent, AgentReview, Comparison, DiffQuery, DirectoryListing, EntryQuery, Error, FileDiff,
    FileList, FileListQuery, NewReviewContext, ReviewContext, ReviewSnapshot, link::ReviewTarget,
};
use muster_store::{Actor, Member, Slot};

use super::{no_output_target, set};
use crate::{
    Hub,
    access::{Action, Audit, Caller},
    features::{people::Named, reviews::Reader},
    http::{Answer, Body, Params, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::Read, routes!(get_agent_review))
        .answered(Action::ManageAgent, routes!(share_agent_review, unshare_agent_review))
        .in_workspace()
        .answered(Action::Read, routes!(get_output_target))
        .relayed(Action::ManageAgent, routes!(set_output_target, clear_output_target))
        .relayed(Action::Read, routes!(list_output_entries))
        .relayed(Action::Read, routes!(read_output_bytes))
        .relayed(Action::Read, routes!(get_agent_summary))
        .relayed(Action::Read, routes!(list_agent_files))
        .relayed(Action::Read, routes!(get_agent_diff))
}

fn slot<'a>(caller: &'a Caller, agent: &'a Agent) -> Slot<'a> {
    Slot { workspace: caller.workspace(), agent, channel: None }
}

async fn target_for(
    hub: &Hub,
    caller: &Caller,
    agent: &Agent,
) -> Result<Option<ReviewContext>, Error> {
    let target = hub.store.context(slot(caller, agent)).await?;
    let is_owner = agent.owner_id == caller.member.id;
    Ok(target.map(|it| ReviewContext { root_path: it.root_path.filter(|_| is_owner), ..it }))
}

/// Browsing never falls back on the working folder.
fn explicit(reader: Reader) -> Result<Reader, Error> {
    match reader.review.target {
        ReviewTarget::Folder(_) => Ok(reader),
        ReviewTarget::Workdir { .. } | ReviewTarget::Result { .. } => {
            Err(no_output_target("output target")
                .with_hint("The agent's owner can set one on its page."))
        }
    }
}

/// The review that an agent's page shows
#[utoipa::path(get, path = "/agents/{agentId}/review", responses((status = 200, body = AgentReview)))]
async fn get_agent_review(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(agent): Extension<Agent>,
) -> Answer<Json<AgentReview>> {
    let mut reader_ids = hub.store.review_readers(&agent.id).await?;
    reader_ids.retain(|_| agent.owner_id == caller.member.id);
    Ok(Json(AgentReview {
        review_id: hub.store.agent_review(caller.workspace(), &agent).await?.id,
        output_target: target_for(&hub, &caller, &agent).await?,
        reader_ids,
    }))
}

async fn share(hub: &Hub, agent: &Agent, with: &Member, shared: bool) -> Answer<Audit> {
    hub.store.share_review(&agent.id, with, shared).await?;
    let did = if shared { "let" } else { "no longer lets" };
    Ok(Audit::on(&agent.machine_id, format!("{did} {} read the work of {}", with.name, agent.name)))
}

/// Let somebody read an agent's review
#[utoipa::path(put, path = "/agents/{agentId}/review-readers/{memberId}", responses((status = 204)))]
async fn share_agent_review(
    State(hub): State<Hub>,
    Extension(agent): Extension<Agent>,
    Named(member): Named,
) -> Answer<Audit> {
    share(&hub, &agent, &member, true).await
}

/// End somebody's reading of an agent's review
#[utoipa::path(delete, path = "/agents/{agentId}/review-readers/{memberId}", responses((status = 204)))]
async fn unshare_agent_review(
    State(hub): State<Hub>,
    Extension(agent): Extension<Agent>,
    Named(member): Named,
) -> Answer<Audit> {
    share(&hub, &agent, &member, false).await
}

/// An agent's output target
#[utoipa::path(get, path = "/api/agents/{agentId}/output-target",
    responses((status = 200, body = ReviewContext)))]
async fn get_output_target(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(agent): Extension<Agent>,
) -> Answer<Json<ReviewContext>> {
    Ok(Json(
        target_for(&hub, &caller, &agent)
            .await?
            .ok_or_else(|| no_output_target("output target"))?,
    ))
}

/// Set an agent's output target
#[utoipa::path(put, path = "/api/agents/{agentId}/output-target", request_body = NewReviewContext,
    responses((status = 200, body = ReviewContext)))]
async fn set_output_target(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(by): Extension<Actor>,
    Extension(agent): Extension<Agent>,
    Body(new): Body<NewReviewContext>,
) -> Answer<Json<ReviewContext>> {
    Ok(Json(set(&hub, slot(&caller, &agent), &by, new).await?))
}

/// Clear an agent's output target
#[utoipa::path(delete, path = "/api/agents/{agentId}/output-target", responses((status = 204)))]
async fn clear_output_target(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(agent): Extension<Agent>,
) -> Answer<StatusCode> {
    hub.store.clear_context(slot(&caller, &agent)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The entries of a folder in an agent's output target
#[utoipa::path(get, path = "/api/agents/{agentId}/output-target/files", params(EntryQuery),
    responses((status = 200, body = DirectoryListing)))]
async fn list_output_entries(
    reader: Reader,
    Params(query): Params<EntryQuery>,
) -> Answer<Json<DirectoryListing>> {
    explicit(reader)?.tree(query).await
}

/// The bytes of a file in an agent's output target
#[utoipa::path(get, path = "/api/agents/{agentId}/output-target/read", params(EntryQuery),
    responses((status = 200, content(("application/octet-stream"), ("image/*")))))]
async fn read_output_bytes(reader: Reader, Params(query): Params<EntryQuery>) -> Answer<Response> {
    explicit(reader)?.bytes(query).await
}

/// What an agent's review compares, and its totals
#[utoipa::path(get, path = "/api/agents/{agentId}/review/summary", params(Comparison),
    responses((status = 200, body = ReviewSnapshot)))]
async fn get_agent_summary(reader: Reader) -> Answer<Json<ReviewSnapshot>> {
    reader.of_git()?.snapshot().await
}

/// A page of the changed files of an agent's review
#[utoipa::path(get, path = "/api/agents/{agentId}/review/files", params(Comparison, FileListQuery),
    responses((status = 200, body = FileList)))]
async fn list_agent_files(
    reader: Reader,
    Params(query): Params<FileListQuery>,
) -> Answer<Json<FileList>> {
    reader.of_git()?.files(query).await
}

/// One file's diff in an agent's review
#[utoipa::path(get, path = "/api/agents/{agentId}/review/diff", params(Comparison, DiffQuery),
    responses((status = 200, content((FileDiff = "application/json"), ("text/plain")))))]
async fn get_agent_diff(reader: Reader, Params(query): Params<DiffQuery>) -> Answer<Response> {
    reader.of_git()?.diff(query).await
}
