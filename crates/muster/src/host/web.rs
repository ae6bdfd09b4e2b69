//! The web app. A release binary holds its files; a debug binary reads them from disk.

use axum::{
    Router,
    http::{
        StatusCode, Uri,
        header::{CACHE_CONTROL, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
    routing::get,
};
use rust_embed::Embed;

/// Files under here have a hash of their content in their name.
const HASHED: &str = "assets/";

#[derive(Embed)]
#[folder = "$MUSTER_WEB_BUNDLE"]
struct Bundle;

pub fn router() -> Router {
    Router::new().fallback(get(serve))
}

async fn serve(uri: Uri) -> Response {
    let path = uri.path().trim_start_matches('/');
    // The app routes its own pages, but a page in place of a missing script would hide the fault.
    let is_page = !path.starts_with(HASHED) && !path.contains('.');
    let Some(file) = Bundle::get(if is_page { "index.html" } else { path }) else {
        return (StatusCode::NOT_FOUND, "There is no such file.").into_response();
    };
    let content_type = match file.metadata.mimetype() {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.to_owned(),
    };
    let caching =
        if path.starts_with(HASHED) { "public, max-age=31536000, immutable" } else { "no-cache" };
    ([(CONTENT_TYPE, content_type.as_str()), (CACHE_CONTROL, caching)], file.data).into_response()
}
