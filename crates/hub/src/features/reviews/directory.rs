//! Reading a folder that is reviewed as plain files.

use axum::{Json, response::Response};
use muster_protocol::{
    DirectoryListing, EntryQuery, FileVersion,
    link::{ReadBytes, ReadFile, ReadTree},
};
use utoipa_axum::routes;

use super::Reader;
use crate::{
    access::Action,
    http::{Answer, Params, Routes, file_bytes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::ReadProject, routes!(list_review_entries))
        .relayed(Action::ReadProject, routes!(read_review_bytes))
        .relayed(Action::ReadProject, routes!(get_review_file))
}

/// The entries of a folder in a directory
#[utoipa::path(get, path = "/reviews/{reviewId}/tree", params(EntryQuery),
    responses((status = 200, body = DirectoryListing)))]
async fn list_review_entries(
    reader: Reader,
    Params(query): Params<EntryQuery>,
) -> Answer<Json<DirectoryListing>> {
    let path = query.path.unwrap_or_default();
    Ok(Json(reader.ask(|reading| ReadTree { reading, path }).await?))
}

/// The bytes of a file in a directory
#[utoipa::path(get, path = "/reviews/{reviewId}/read", params(EntryQuery),
    responses((status = 200, content(("application/octet-stream"), ("image/*")))))]
async fn read_review_bytes(reader: Reader, Params(query): Params<EntryQuery>) -> Answer<Response> {
    let path = query.path.unwrap_or_default();
    let bytes = reader.ask(|reading| ReadBytes { reading, path: path.clone() }).await?;
    Ok(file_bytes(&path, bytes))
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
