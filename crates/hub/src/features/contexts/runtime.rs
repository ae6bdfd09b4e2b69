//! An agent's own routes for its contexts. It reads a subject that it may enter, and writes only
//! its own slot, in a subject that it takes part in.

use axum::{
    Extension, Json,
    extract::{Path, State},
    http::StatusCode,
};
use muster_protocol::{
    ChannelKind, Error, NewReviewContext, PageQuery, Purpose, ResolvedTarget, ReviewContext,
    ReviewContextList, TargetQuestion,
};
use muster_store::{ChannelRecord, Target};
use serde::Deserialize;

use super::{no_output_target, page_for_agent, set};
use crate::{
    Hub,
    access::{Acting, Action, absent},
    http::{Answer, Body, Params, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::Runtime, routes!(resolve_channel))
        .answered(Action::Runtime, routes!(clear_own_context))
        .relayed(
            Action::Runtime,
            routes!(get_own_thread_context, set_own_thread_context, clear_own_thread_context),
        )
        .answered(Action::Runtime, routes!(page_thread_contexts))
        .relayed(Action::Runtime, routes!(set_own_task_context))
        .answered(Action::Runtime, routes!(page_task_contexts))
        .relayed(
            Action::Runtime,
            routes!(get_own_output_target, set_own_output_target, clear_own_output_target),
        )
}

/// The last part of a path that names something.
#[derive(Deserialize)]
struct Named {
    #[serde(alias = "threadChannelId", alias = "taskScopeId", alias = "contextId")]
    id: String,
}

async fn task(hub: &Hub, acting: &Acting, scope: &str) -> Result<ChannelRecord, Error> {
    acting.resolve(hub, &Target::Task(scope.parse()?), Purpose::ReviewContext).await
}

/// Find the conversation that a target names
#[utoipa::path(post, path = "/agents/{agentId}/runtime/resolve-channel",
    request_body = TargetQuestion, responses((status = 200, body = ResolvedTarget)))]
async fn resolve_channel(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    Body(question): Body<TargetQuestion>,
) -> Answer<Json<ResolvedTarget>> {
    let channel = acting.resolve(&hub, &question.target.parse()?, question.purpose).await?;
    let is_thread = matches!(channel.kind, ChannelKind::Thread | ChannelKind::Dm);
    let (subject_type, subject_id) =
        (is_thread || channel.task_id.is_some()).then(|| channel.subject()).unzip();
    let thread_channel_id = is_thread.then(|| channel.id.clone());
    Ok(Json(ResolvedTarget { channel_id: channel.id, thread_channel_id, subject_type, subject_id }))
}

/// Clear one of the agent's own contexts
#[utoipa::path(delete, path = "/agents/{agentId}/runtime/review-contexts/{contextId}",
    responses((status = 204)))]
async fn clear_own_context(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    path: Path<Named>,
) -> Answer<StatusCode> {
    if !hub
        .store
        .clear_context_by_id(&acting.workspace, &acting.agent.id, &path.id.parse()?)
        .await?
    {
        return Err(absent("review context of yours").into());
    }
    Ok(StatusCode::NO_CONTENT)
}

/// The agent's own context in a thread or a DM
#[utoipa::path(get, path = "/agents/{agentId}/runtime/threads/{threadChannelId}/review-context",
    responses((status = 200, body = ReviewContext)))]
async fn get_own_thread_context(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    path: Path<Named>,
) -> Answer<Json<ReviewContext>> {
    let thread = acting.enter_thread(&hub, &path.id, Purpose::Message).await?;
    let context = hub.store.context(acting.slot(Some(&thread))).await?;
    Ok(Json(context.ok_or_else(|| no_output_target("review context of yours"))?))
}

/// Set the agent's own context in a thread or a DM
#[utoipa::path(put, path = "/agents/{agentId}/runtime/threads/{threadChannelId}/review-context",
    request_body = NewReviewContext, responses((status = 200, body = ReviewContext)))]
async fn set_own_thread_context(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    path: Path<Named>,
    Body(new): Body<NewReviewContext>,
) -> Answer<Json<ReviewContext>> {
    let thread = acting.enter_thread(&hub, &path.id, Purpose::ReviewContext).await?;
    Ok(Json(set(&hub, acting.slot(Some(&thread)), &acting.actor(), new).await?))
}

/// Clear the agent's own context in a thread or a DM, if it has one
#[utoipa::path(delete, path = "/agents/{agentId}/runtime/threads/{threadChannelId}/review-context",
    responses((status = 204)))]
async fn clear_own_thread_context(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    path: Path<Named>,
) -> Answer<StatusCode> {
    let thread = acting.enter_thread(&hub, &path.id, Purpose::ReviewContext).await?;
    hub.store.clear_context(acting.slot(Some(&thread))).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A page of a thread's or a DM's contexts, 20 by default
#[utoipa::path(get, path = "/agents/{agentId}/runtime/threads/{threadChannelId}/review-contexts",
    params(PageQuery), responses((status = 200, body = ReviewContextList)))]
async fn page_thread_contexts(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    path: Path<Named>,
    Params(query): Params<PageQuery>,
) -> Answer<Json<ReviewContextList>> {
    let thread = acting.enter_thread(&hub, &path.id, Purpose::Message).await?;
    Ok(Json(page_for_agent(&hub, &acting, &thread, &query).await?))
}

/// Set the agent's own context on a task
#[utoipa::path(put, path = "/agents/{agentId}/runtime/tasks/{taskScopeId}/review-context",
    request_body = NewReviewContext, responses((status = 200, body = ReviewContext)))]
async fn set_own_task_context(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    path: Path<Named>,
    Body(new): Body<NewReviewContext>,
) -> Answer<Json<ReviewContext>> {
    let task = task(&hub, &acting, &path.id).await?;
    Ok(Json(set(&hub, acting.slot(Some(&task)), &acting.actor(), new).await?))
}

/// A page of a task's contexts, 20 by default
#[utoipa::path(get, path = "/agents/{agentId}/runtime/tasks/{taskScopeId}/review-contexts",
    params(PageQuery), responses((status = 200, body = ReviewContextList)))]
async fn page_task_contexts(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    path: Path<Named>,
    Params(query): Params<PageQuery>,
) -> Answer<Json<ReviewContextList>> {
    let task = task(&hub, &acting, &path.id).await?;
    Ok(Json(page_for_agent(&hub, &acting, &task, &query).await?))
}

/// The agent's own output target
#[utoipa::path(get, path = "/agents/{agentId}/runtime/output-target",
    responses((status = 200, body = ReviewContext)))]
async fn get_own_output_target(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
) -> Answer<Json<ReviewContext>> {
    Ok(Json(
        hub.store
            .context(acting.slot(None))
            .await?
            .ok_or_else(|| no_output_target("output target"))?,
    ))
}

/// Set the agent's own output target
#[utoipa::path(put, path = "/agents/{agentId}/runtime/output-target",
    request_body = NewReviewContext, responses((status = 200, body = ReviewContext)))]
async fn set_own_output_target(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
    Body(new): Body<NewReviewContext>,
) -> Answer<Json<ReviewContext>> {
    Ok(Json(set(&hub, acting.slot(None), &acting.actor(), new).await?))
}

/// Clear the agent's own output target
#[utoipa::path(delete, path = "/agents/{agentId}/runtime/output-target", responses((status = 204)))]
async fn clear_own_output_target(
    State(hub): State<Hub>,
    Extension(acting): Extension<Acting>,
) -> Answer<StatusCode> {
    hub.store.clear_context(acting.slot(None)).await?;
    Ok(StatusCode::NO_CONTENT)
}
