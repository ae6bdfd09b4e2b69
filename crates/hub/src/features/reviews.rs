//! Reviews. An id resolves to a machine and a target there; no path or repository ever comes from
//! the reader, and only the machine's owner may look beyond the review's own commits.

use axum::{
    Json, RequestPartsExt,
    extract::FromRequestParts,
    http::{header, request::Parts},
    response::{IntoResponse, Response},
};
use muster_protocol::{
    Comparison, DiffFormat, DiffQuery, FileDiff, FileList, FileListQuery, ReviewFingerprint,
    ReviewSnapshot, Scope,
    link::{ReadDiff, ReadFiles, ReadFingerprint, ReadPatch, ReadSnapshot, ReviewTarget},
};
use muster_store::{MachineRecord, Review};
use utoipa_axum::routes;

use crate::{
    Hub,
    access::{Action, Caller, require},
    http::{Answer, Failure, Params, Routes, bug},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::ReadProject, routes!(get_review_snapshot))
        .relayed(Action::ReadProject, routes!(get_review_fingerprint))
        .relayed(Action::ReadProject, routes!(list_review_files))
        .relayed(Action::ReadProject, routes!(get_review_diff))
}

/// A review, with a comparison that its reader may make.
struct Reading {
    hub: Hub,
    machine: MachineRecord,
    target: ReviewTarget,
    comparison: Comparison,
}

impl FromRequestParts<Hub> for Reading {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, hub: &Hub) -> Answer<Self> {
        let Params::<Comparison>(comparison) = request.extract().await?;
        let caller: Caller = request.extensions.remove().ok_or_else(bug)?;
        let machine: MachineRecord = request.extensions.remove().ok_or_else(bug)?;
        let Review { target, .. } = request.extensions.remove().ok_or_else(bug)?;
        let Comparison { scope, base_ref, head_ref, .. } = &comparison;
        if base_ref.is_some()
            || head_ref.is_some()
            || scope.is_some_and(|scope| scope != Scope::Branch)
        {
            let standing = caller.standing(hub, Some(&machine.owner_id), None).await?;
            require(Action::UseMachine, standing, "review")?;
        }
        Ok(Self { hub: hub.clone(), machine, target, comparison })
    }
}

/// What a review compares, and its totals
#[utoipa::path(get, path = "/reviews/{reviewId}/snapshot", params(Comparison),
    responses((status = 200, body = ReviewSnapshot)))]
async fn get_review_snapshot(reading: Reading) -> Answer<Json<ReviewSnapshot>> {
    let Reading { hub, machine, target, comparison } = reading;
    Ok(Json(hub.links.ask(&machine, ReadSnapshot { target, comparison }).await?))
}

/// A value that changes when what the review shows changes
#[utoipa::path(get, path = "/reviews/{reviewId}/fingerprint", params(Comparison),
    responses((status = 200, body = ReviewFingerprint)))]
async fn get_review_fingerprint(reading: Reading) -> Answer<Json<ReviewFingerprint>> {
    let Reading { hub, machine, target, comparison } = reading;
    Ok(Json(hub.links.ask(&machine, ReadFingerprint { target, comparison }).await?))
}

/// A page of the changed files
#[utoipa::path(get, path = "/reviews/{reviewId}/files", params(Comparison, FileListQuery),
    responses((status = 200, body = FileList)))]
async fn list_review_files(
    reading: Reading,
    Params(query): Params<FileListQuery>,
) -> Answer<Json<FileList>> {
    let Reading { hub, machine, target, comparison } = reading;
    Ok(Json(hub.links.ask(&machine, ReadFiles { target, comparison, query }).await?))
}

/// One file's diff
///
/// With `format=patch`, the answer is text that `git apply` accepts.
#[utoipa::path(get, path = "/reviews/{reviewId}/diff", params(Comparison, DiffQuery),
    responses((status = 200, content((FileDiff = "application/json"), ("text/plain")))))]
async fn get_review_diff(reading: Reading, Params(query): Params<DiffQuery>) -> Answer<Response> {
    let Reading { hub, machine, target, comparison } = reading;
    let DiffQuery { path, format } = query;
    Ok(match format.unwrap_or_default() {
        DiffFormat::Json => {
            Json(hub.links.ask(&machine, ReadDiff { target, comparison, path }).await?)
                .into_response()
        }
        DiffFormat::Patch => {
            let patch = hub.links.ask(&machine, ReadPatch { target, comparison, path }).await?;
            ([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], patch.0).into_response()
        }
    })
}
