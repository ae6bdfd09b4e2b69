//! Reading a change, and marking what has been read. The machine answers all of it.

use axum::{Json, response::Response};
use muster_protocol::{
    Change, Comparison, DiffQuery, Error, ErrorCode, FileDiff, FileList, FileListQuery, FindQuery,
    FoundLines, NewMarks, ReviewChoices, ReviewFingerprint, ReviewSnapshot, ReviewView,
    VersionQuery, ViewQuery, ViewedMarks,
    limit::MARKED_PATHS,
    link::{FindLines, MarkViewed, ReadChoices, ReadFingerprint, ReadMarks, ReadVersion, ReadView},
};
use muster_store::Audience;

use super::Reader;
use crate::{
    access::Action,
    http::{Answer, Body, Params, Routes, file_bytes, routes},
};

/// Room for the most paths that one request may mark.
const MARKS_BYTES: usize = 4 << 20;

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::Read, routes!(get_review_snapshot))
        .relayed(Action::Read, routes!(get_review_fingerprint))
        .relayed(Action::Read, routes!(get_review_view))
        .relayed(Action::Read, routes!(list_review_files))
        .relayed(Action::Read, routes!(get_review_diff))
        .relayed(Action::Read, routes!(get_review_version))
        .relayed(Action::Read, routes!(find_review_lines))
        .relayed(Action::Read, routes!(get_review_choices))
        .relayed(Action::Read, routes!(get_viewed_marks, mark_viewed))
}

/// What a review compares, and its totals
#[utoipa::path(get, path = "/reviews/{reviewId}/snapshot", params(Comparison),
    responses((status = 200, body = ReviewSnapshot)))]
async fn get_review_snapshot(reader: Reader) -> Answer<Json<ReviewSnapshot>> {
    reader.snapshot().await
}

/// A value that changes when what the review shows changes
#[utoipa::path(get, path = "/reviews/{reviewId}/fingerprint", params(Comparison),
    responses((status = 200, body = ReviewFingerprint)))]
async fn get_review_fingerprint(reader: Reader) -> Answer<Json<ReviewFingerprint>> {
    Ok(Json(reader.ask(|reading| ReadFingerprint { reading }).await?))
}

/// All that a first screen needs, from one state
#[utoipa::path(get, path = "/reviews/{reviewId}/view", params(Comparison, ViewQuery),
    responses((status = 200, body = ReviewView)))]
async fn get_review_view(
    reader: Reader,
    Params(query): Params<ViewQuery>,
) -> Answer<Json<ReviewView>> {
    Ok(Json(reader.ask(|reading| ReadView { reading, query }).await?))
}

/// A page of the changed files
#[utoipa::path(get, path = "/reviews/{reviewId}/files", params(Comparison, FileListQuery),
    responses((status = 200, body = FileList)))]
async fn list_review_files(
    reader: Reader,
    Params(query): Params<FileListQuery>,
) -> Answer<Json<FileList>> {
    reader.files(query).await
}

/// One file's diff
///
/// With `format=patch`, the answer is text that `git apply` accepts.
#[utoipa::path(get, path = "/reviews/{reviewId}/diff", params(Comparison, DiffQuery),
    responses((status = 200, content((FileDiff = "application/json"), ("text/plain")))))]
async fn get_review_diff(reader: Reader, Params(query): Params<DiffQuery>) -> Answer<Response> {
    reader.diff(query).await
}

/// The bytes of one side of a changed file
#[utoipa::path(get, path = "/reviews/{reviewId}/version", params(Comparison, VersionQuery),
    responses((status = 200, content(("application/octet-stream"), ("image/*")))))]
async fn get_review_version(
    reader: Reader,
    Params(query): Params<VersionQuery>,
) -> Answer<Response> {
    let (path, side) = (query.path.clone(), query.side.unwrap_or_default());
    Ok(file_bytes(&query.path, reader.ask(|reading| ReadVersion { reading, path, side }).await?))
}

/// Find a text in the whole change
#[utoipa::path(get, path = "/reviews/{reviewId}/find", params(Comparison, FindQuery),
    responses((status = 200, body = FoundLines)))]
async fn find_review_lines(
    reader: Reader,
    Params(query): Params<FindQuery>,
) -> Answer<Json<FoundLines>> {
    Ok(Json(reader.ask(|reading| FindLines { reading, text: query.text }).await?))
}

/// The refs, commits and turns that can be compared
///
/// For anybody but the machine's owner, only what the review's own base and head reach.
#[utoipa::path(get, path = "/reviews/{reviewId}/choices", params(Comparison),
    responses((status = 200, body = ReviewChoices)))]
async fn get_review_choices(reader: Reader) -> Answer<Json<ReviewChoices>> {
    Ok(Json(reader.ask(|reading| ReadChoices { reading }).await?))
}

/// The files that the caller has marked as viewed
#[utoipa::path(get, path = "/reviews/{reviewId}/viewed", params(Comparison),
    responses((status = 200, body = ViewedMarks)))]
async fn get_viewed_marks(reader: Reader) -> Answer<Json<ViewedMarks>> {
    Ok(Json(reader.ask(|reading| ReadMarks { reading }).await?))
}

/// Mark files as viewed, or take the mark off
///
/// Pass the `fingerprint` that was read, so that a later edit does not count as viewed.
#[utoipa::path(post, path = "/reviews/{reviewId}/viewed", params(Comparison),
    request_body = NewMarks, responses((status = 200, body = ViewedMarks)))]
async fn mark_viewed(
    reader: Reader,
    Body(marks): Body<NewMarks, MARKS_BYTES>,
) -> Answer<Json<ViewedMarks>> {
    if marks.paths.len() > MARKED_PATHS {
        let message = format!("One request marks at most {MARKED_PATHS} files.");
        return Err(Error::new(ErrorCode::TooLarge, message)
            .with_hint("Send them in parts.")
            .into());
    }
    let marked = reader.ask(|reading| MarkViewed { reading, marks }).await?;
    let Reader { hub, member, review, .. } = reader;
    let change = Change::Viewed { review_id: review.id };
    hub.store.announce(&review.workspace_id, Audience::Member(member), change);
    Ok(Json(marked))
}
