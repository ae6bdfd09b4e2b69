//! The Inbox: what needs the caller.

use axum::{Extension, Json, extract::State, http::StatusCode};
use muster_protocol::{Dismissal, Error, Inbox};

use crate::{
    Hub,
    access::{Action, Caller},
    http::{Answer, Body, Routes, routes},
};

const DISMISSED_AT_ONCE: usize = 1000;

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::UseWorkspace, routes!(get_inbox))
        .answered(Action::UseWorkspace, routes!(dismiss_items))
}

/// What needs the caller
#[utoipa::path(get, path = "/inbox", responses((status = 200, body = Inbox)))]
async fn get_inbox(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Inbox>> {
    Ok(Json(Inbox { items: hub.store.inbox(&caller.member).await? }))
}

/// Take items out of the caller's Inbox
#[utoipa::path(post, path = "/inbox/dismissals", request_body = Dismissal, responses((status = 204)))]
async fn dismiss_items(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(Dismissal { ids }): Body<Dismissal>,
) -> Answer<StatusCode> {
    if ids.len() > DISMISSED_AT_ONCE {
        return Err(
            Error::invalid(format!("Dismiss at most {DISMISSED_AT_ONCE} items at once.")).into()
        );
    }
    hub.store.dismiss(&caller.member, &ids).await?;
    Ok(StatusCode::NO_CONTENT)
}
