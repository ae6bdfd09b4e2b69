//! Issuing and revoking credentials. A secret is shown once, to the member that it is for.

use axum::{Extension, Json, extract::State, http::StatusCode};
use muster_protocol::{Error, IssuedToken, NewToken, Timestamp, TokenId, random_text};
use muster_store::{Credential, CredentialKind, Member, NewCredential};
use utoipa_axum::routes;

use crate::{
    Hub,
    access::{Action, Caller},
    http::{Answer, Body, Routes, check_name},
};

/// 200 bits.
const SECRET_CHARACTERS: usize = 40;

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::UseWorkspace, routes!(create_token))
        .answered(Action::RevokeToken, routes!(revoke_token))
}

pub(super) async fn mint(
    hub: &Hub,
    member: &Member,
    kind: CredentialKind,
    name: &str,
    expires_at: Option<Timestamp>,
) -> Result<IssuedToken, Error> {
    let token = format!("mst_{}", random_text(SECRET_CHARACTERS));
    let new = NewCredential { member_id: &member.id, kind, name, secret: &token, expires_at };
    Ok(IssuedToken { id: hub.store.add_credential(new).await?, token })
}

pub(crate) async fn issue(hub: &Hub, member: &Member, name: &str) -> Result<IssuedToken, Error> {
    mint(hub, member, CredentialKind::Bearer, check_name("A token's name", name)?, None).await
}

pub(super) async fn revoke(hub: &Hub, id: &TokenId) -> Result<(), Error> {
    hub.store.revoke_credential(id).await?;
    hub.revocations.send_replace(());
    Ok(())
}

/// Issue a bearer token for the caller
#[utoipa::path(post, path = "/tokens", request_body = NewToken,
    responses((status = 200, body = IssuedToken)))]
async fn create_token(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewToken>,
) -> Answer<Json<IssuedToken>> {
    Ok(Json(issue(&hub, &caller.member, &new.name).await?))
}

/// Revoke a token and close its sockets
#[utoipa::path(delete, path = "/tokens/{tokenId}", responses((status = 204)))]
async fn revoke_token(
    State(hub): State<Hub>,
    Extension(token): Extension<Credential>,
) -> Answer<StatusCode> {
    revoke(&hub, &token.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
