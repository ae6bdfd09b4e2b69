//! The contexts of a thread, a DM or a task, as the people who read it see them.

use axum::{Extension, Json, extract::State, response::Response};
use muster_protocol::{
    Comparison, ContextQuery, DiffQuery, Error, FileDiff, FileList, FileListQuery,
    ReviewContextList, ReviewSnapshot,
};
use muster_store::ChannelRecord;

use crate::{
    Hub,
    access::{Action, Caller},
    features::reviews::Reader,
    http::{Answer, Params, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::Read, routes!(list_task_contexts))
        .in_workspace()
        .answered(Action::Read, routes!(list_thread_contexts))
        .relayed(Action::Read, routes!(get_thread_summary))
        .relayed(Action::Read, routes!(list_thread_files))
        .relayed(Action::Read, routes!(get_thread_diff))
}

async fn listed(
    hub: &Hub,
    caller: &Caller,
    subject: &ChannelRecord,
) -> Result<ReviewContextList, Error> {
    let mut contexts = hub.store.contexts(subject).await?;
    // An agent's owner owns its machine.
    for context in contexts.iter_mut().filter(|it| it.updated_by_member_id != caller.member.id) {
        context.root_path = None;
    }
    Ok(ReviewContextList { contexts, has_more: false, next_cursor: None })
}

/// A task's review contexts
#[utoipa::path(get, path = "/tasks/{taskId}/review-contexts",
    responses((status = 200, body = ReviewContextList)))]
async fn list_task_contexts(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(discussion): Extension<ChannelRecord>,
) -> Answer<Json<ReviewContextList>> {
    Ok(Json(listed(&hub, &caller, &discussion).await?))
}

/// A thread's or a DM's review contexts
#[utoipa::path(get, path = "/api/threads/{threadChannelId}/review-contexts",
    responses((status = 200, body = ReviewContextList)))]
async fn list_thread_contexts(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(thread): Extension<ChannelRecord>,
) -> Answer<Json<ReviewContextList>> {
    Ok(Json(listed(&hub, &caller, &thread).await?))
}

/// What one of a thread's contexts compares, and its totals
#[utoipa::path(get, path = "/api/threads/{threadChannelId}/review/summary",
    params(ContextQuery, Comparison), responses((status = 200, body = ReviewSnapshot)))]
async fn get_thread_summary(reader: Reader) -> Answer<Json<ReviewSnapshot>> {
    reader.of_git()?.snapshot().await
}

/// A page of the changed files of one of a thread's contexts
#[utoipa::path(get, path = "/api/threads/{threadChannelId}/review/files",
    params(ContextQuery, Comparison, FileListQuery), responses((status = 200, body = FileList)))]
async fn list_thread_files(
    reader: Reader,
    Params(query): Params<FileListQuery>,
) -> Answer<Json<FileList>> {
    reader.of_git()?.files(query).await
}

/// One file's diff in one of a thread's contexts
#[utoipa::path(get, path = "/api/threads/{threadChannelId}/review/diff",
    params(ContextQuery, Comparison, DiffQuery),
    responses((status = 200, content((FileDiff = "application/json"), ("text/plain")))))]
async fn get_thread_diff(reader: Reader, Params(query): Params<DiffQuery>) -> Answer<Response> {
    reader.of_git()?.diff(query).await
}
