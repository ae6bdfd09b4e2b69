//! Signing a browser in. A short-lived code in a link is traded for a cookie that scripts cannot
//! read, and the redirect takes the code out of the address bar.

use std::time::Duration;

use axum::{
    Extension, Json,
    extract::State,
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use muster_protocol::{Error, NewSignInLink, SignInLink, Timestamp};
use muster_store::{CredentialKind, Member};
use serde::Deserialize;
use url::form_urlencoded;
use utoipa::IntoParams;

use super::tokens::{mint, revoke};
use crate::{
    Hub,
    access::{Action, Caller},
    http::{Answer, Body, Params, Routes, routes},
};

const LINK_LIFETIME: Duration = Duration::from_secs(10 * 60);
const COOKIE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const NEXT_BYTES: usize = 2048;

pub(super) fn routes() -> Routes {
    Routes::default()
        .open(routes!(sign_in))
        .answered(Action::UseWorkspace, routes!(create_sign_in_link))
        .answered(Action::UseWorkspace, routes!(sign_out))
}

pub(crate) async fn link(
    hub: &Hub,
    member: &Member,
    next: Option<&str>,
) -> Result<SignInLink, Error> {
    let page = hub.site.page(next.unwrap_or("/")).filter(|page| page.len() <= NEXT_BYTES);
    let page = page.ok_or_else(|| {
        Error::invalid(format!("`next` must be a path on this hub, of at most {NEXT_BYTES} bytes."))
            .with_hint("Pass a path such as /settings.")
    })?;
    let expires_at = Timestamp::now().plus(LINK_LIFETIME);
    let kind = CredentialKind::SignInCode;
    let code = mint(hub, (member, None), kind, "Sign-in link", Some(LINK_LIFETIME)).await?;
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.append_pair("code", &code.token);
    if page != "/" {
        query.append_pair("next", &page);
    }
    Ok(SignInLink { url: format!("{}/sign-in?{}", hub.url(), query.finish()), expires_at })
}

/// The header that signs a browser in.
pub(super) async fn open_session(
    hub: &Hub,
    headers: &HeaderMap,
    member: &Member,
) -> Result<[(HeaderName, String); 1], Error> {
    let (kind, name) = (CredentialKind::Cookie, browser_name(headers));
    let secret = mint(hub, (member, None), kind, &name, Some(COOKIE_LIFETIME)).await?;
    Ok(set_cookie(hub, headers, &secret.token, COOKIE_LIFETIME))
}

/// Enough for a person to tell their sessions apart. Browsers name each other, so order matters.
fn browser_name(headers: &HeaderMap) -> String {
    let agent = headers.get(header::USER_AGENT).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let browsers =
        [("Edg", "Edge"), ("Firefox", "Firefox"), ("Chrome", "Chrome"), ("Safari", "Safari")];
    let browser =
        browsers.iter().find(|(mark, _)| agent.contains(mark)).map_or("Browser", |it| it.1);
    let system = ["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"]
        .into_iter()
        .find(|it| agent.contains(it));
    system.map_or_else(|| browser.to_owned(), |system| format!("{browser} on {system}"))
}

fn set_cookie(
    hub: &Hub,
    headers: &HeaderMap,
    secret: &str,
    life: Duration,
) -> [(HeaderName, String); 1] {
    let (name, seconds) = (hub.site.cookie_name(headers), life.as_secs());
    let secure = if hub.site.is_secure() { "; Secure" } else { "" };
    let cookie =
        format!("{name}={secret}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    [(header::SET_COOKIE, cookie)]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SignInQuery {
    code: Option<String>,
    /// The page to open, as a path.
    next: Option<String>,
}

/// Follow a sign-in link
#[utoipa::path(get, path = "/sign-in", params(SignInQuery), responses(
    (status = 303, description = "To `next` with a cookie, or to `/?signIn=expired` without."),
))]
async fn sign_in(
    State(hub): State<Hub>,
    headers: HeaderMap,
    Params(query): Params<SignInQuery>,
) -> Answer<Response> {
    let code = query.code.unwrap_or_default();
    let Some(code) = hub.store.credential_with_secret(CredentialKind::SignInCode, &code).await?
    else {
        return Ok(Redirect::to("/?signIn=expired").into_response());
    };
    let page = query.next.and_then(|next| hub.site.page(&next));
    let cookie = open_session(&hub, &headers, &code.member).await?;
    Ok((cookie, Redirect::to(page.as_deref().unwrap_or("/"))).into_response())
}

/// Make a link that signs the caller in for the next ten minutes
#[utoipa::path(post, path = "/api/v1/sign-in-links", request_body = NewSignInLink,
    responses((status = 200, body = SignInLink)))]
async fn create_sign_in_link(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewSignInLink>,
) -> Answer<Json<SignInLink>> {
    Ok(Json(link(&hub, &caller.member, new.next.as_deref()).await?))
}

/// End the browser's cookie
///
/// A bearer token is not ended by this; revoke it instead.
#[utoipa::path(post, path = "/api/v1/sign-out", responses((status = 204)))]
async fn sign_out(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Answer<impl IntoResponse> {
    if let Some((CredentialKind::Cookie, id)) = &caller.credential {
        revoke(&hub, id).await?;
    }
    Ok((StatusCode::NO_CONTENT, set_cookie(&hub, &headers, "", Duration::ZERO)))
}
