//! Reading a folder that is reviewed as plain files.

use axum::{Json, response::Response};
use muster_protocol::{DirectoryListing, EntryQuery, FileVersion, link::ReadFile};

use super::Reader;
use crate::{
    access::Action,
    http::{Answer, Params, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::Read, routes!(list_review_entries))
        .relayed(Action::Read, routes!(read_review_bytes))
        .relayed(Action::Read, routes!(get_review_file))
}

/// The entries of a folder in a directory
#[utoipa::path(get, path = "/reviews/{reviewId}/tree", params(EntryQuery),
    responses((status = 200, body = DirectoryListing)))]
async fn list_review_entries(
    reader: Reader,
    Params(query): Params<EntryQuery>,
) -> Answer<Json<DirectoryListing>> {
    reader.tree(query).await
}

/// The bytes of a file in a directory
#[utoipa::path(get, path = "/reviews/{reviewId}/read", params(EntryQuery),
    responses((status = 200, content(("application/octet-stream"), ("image/*")))))]
async fn read_review_bytes(reader: Reader, Params(query): Params<EntryQuery>) -> Answer<Response> {
    reader.bytes(query).await
}

/// A file in a directory, decoded for reading
#[utoipa::path(get, path = "/reviews/{reviewId}/file", params(EntryQuery),
    responses((status = 200, body = FileVersion)))]
async fn get_review_file(
    reader: Reader,
    Params(query): Params<EntryQuery>,
) -> Answer<Json<FileVersion>> {
    let path = query.path.unwrap_or_default();
    Ok(Json(reader.ask(|reading| ReadFile { reading, path }).await?))
}
