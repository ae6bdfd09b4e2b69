//! Issuing, listing and revoking credentials. A secret is shown once, to the member that it is for.

use std::time::Duration;

use axum::{Extension, Json, extract::State};
use muster_protocol::{
    Agent, Error, IssuedToken, NewAgentToken, NewToken, Timestamp, Token, TokenId, TokenKind,
    TokenList, TokenQuery, random_text,
};
use muster_store::{Credential, CredentialKind, Member, NewCredential};

use crate::{
    Hub,
    access::{Action, Audit, Caller, Standing, require},
    http::{Answer, Body, Params, Routes, check_name, routes},
};

/// 200 bits.
const SECRET_CHARACTERS: usize = 40;

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::UseWorkspace, routes!(list_tokens, create_token))
        .answered(Action::ManageAgent, routes!(create_agent_token))
        .answered(Action::RevokeToken, routes!(revoke_token))
}

pub(super) fn secret() -> String {
    format!("mst_{}", random_text(SECRET_CHARACTERS))
}

/// `holder` is the id of the member's agent or machine that it is to stand for.
pub(crate) async fn mint(
    hub: &Hub,
    (member, holder): (&Member, Option<&str>),
    kind: CredentialKind,
    name: &str,
    life: Option<Duration>,
) -> Result<IssuedToken, Error> {
    let (token, expires_at) = (secret(), life.map(|life| Timestamp::now().plus(life)));
    let new =
        NewCredential { member_id: &member.id, kind, holder, name, secret: &token, expires_at };
    Ok(IssuedToken { id: hub.store.add_credential(new).await?, token })
}

pub(crate) async fn issue(hub: &Hub, member: &Member, name: &str) -> Result<IssuedToken, Error> {
    let name = check_name("A token's name", name)?;
    mint(hub, (member, None), CredentialKind::Bearer, name, None).await
}

pub(super) async fn revoke(hub: &Hub, id: &TokenId) -> Result<(), Error> {
    hub.store.revoke_credential(id).await?;
    hub.revocations.send_replace(());
    Ok(())
}

fn describe(credential: Credential, caller: &Caller) -> Token {
    let Credential { id, kind, name, agent_id, machine_id, created_at, expires_at, .. } =
        credential;
    let kind = match (kind, &agent_id, &machine_id) {
        (_, Some(_), _) => TokenKind::Agent,
        (_, _, Some(_)) => TokenKind::Machine,
        (CredentialKind::Bearer, ..) => TokenKind::Api,
        (CredentialKind::Cookie | CredentialKind::SignInCode, ..) => TokenKind::Session,
    };
    let current = caller.credential.as_ref().is_some_and(|(_, used)| *used == id);
    Token { id, kind, name, agent_id, machine_id, created_at, expires_at, current }
}

/// Sessions and tokens, those of agents and machines too
#[utoipa::path(get, path = "/tokens", params(TokenQuery), responses((status = 200, body = TokenList)))]
async fn list_tokens(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(standing): Extension<Standing>,
    Params(query): Params<TokenQuery>,
) -> Answer<Json<TokenList>> {
    let mut whose = caller.member.id.clone();
    if let Some(other) = query.member_id.filter(|id| *id != whose) {
        require(Action::Administer, standing, "member")?;
        whose = hub.store.member(caller.workspace(), &other).await?.id;
    }
    let tokens = hub.store.credentials(&whose).await?.into_iter();
    Ok(Json(TokenList { tokens: tokens.map(|token| describe(token, &caller)).collect() }))
}

/// Issue a bearer token for the caller
#[utoipa::path(post, path = "/tokens", request_body = NewToken,
    responses((status = 200, body = IssuedToken)))]
async fn create_token(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewToken>,
) -> Answer<(Audit, Json<IssuedToken>)> {
    let issued = issue(&hub, &caller.member, &new.name).await?;
    Ok((Audit::new(format!("made the API token {}", new.name.trim())), Json(issued)))
}

/// Issue a token that acts as an agent
#[utoipa::path(post, path = "/agents/{agentId}/tokens", request_body = NewAgentToken,
    responses((status = 200, body = IssuedToken)))]
async fn create_agent_token(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(agent): Extension<Agent>,
    Body(new): Body<NewAgentToken>,
) -> Answer<(Audit, Json<IssuedToken>)> {
    let name = check_name("A token's name", new.name.as_deref().unwrap_or(&agent.name))?;
    let life = new.expires_in_seconds.map(|seconds| Duration::from_secs(seconds.into()));
    let holder = (&caller.member, Some(agent.id.as_str()));
    let issued = mint(&hub, holder, CredentialKind::Bearer, name, life).await?;
    let detail = format!("made a token for the agent {}", agent.name);
    Ok((Audit::on(&agent.machine_id, detail), Json(issued)))
}

/// Revoke a session or a token, and close its sockets
#[utoipa::path(delete, path = "/tokens/{tokenId}", responses((status = 204)))]
async fn revoke_token(
    State(hub): State<Hub>,
    Extension(token): Extension<Credential>,
) -> Answer<Audit> {
    revoke(&hub, &token.id).await?;
    let detail = format!("revoked {}'s credential {}", token.member.name, token.name);
    Ok(match &token.machine_id {
        Some(machine) => Audit::on(machine, detail),
        None => Audit::new(detail),
    })
}
