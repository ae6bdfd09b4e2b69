//! Turns a request's credential into a member. Nothing here writes to the store.

use std::net::SocketAddr;

use axum::{
    extract::ConnectInfo,
    http::{header, request::Parts},
};
use muster_protocol::{Error, ErrorCode, MemberId, ProjectId, TokenId, WorkspaceId};
use muster_store::{CredentialKind, MachineRecord, Member};

use super::Standing;
use crate::{Hub, http::PrivateSocket};

#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub member: Member,
    /// Absent on the private socket.
    pub credential: Option<(CredentialKind, TokenId)>,
    /// The request was made on the hub's own machine.
    is_local: bool,
}

impl Caller {
    pub async fn of(hub: &Hub, request: &Parts) -> Result<Self, Error> {
        if request.extensions.get::<PrivateSocket>().is_some() {
            return Ok(Self { member: hub.owner.clone(), credential: None, is_local: true });
        }
        let (kind, secret) = presented(hub, request)?;
        let found = hub.store.credential_with_secret(kind, secret).await?;
        let found =
            found.ok_or_else(|| unauthenticated("The credential is unknown or has ended."))?;
        let peer = request.extensions.get::<ConnectInfo<SocketAddr>>();
        let is_relayed =
            ["forwarded", "x-forwarded-for"].iter().any(|name| request.headers.contains_key(*name));
        Ok(Self {
            member: found.member,
            credential: Some((kind, found.id)),
            is_local: !is_relayed
                && peer.is_some_and(|peer| peer.ip().to_canonical().is_loopback()),
        })
    }

    pub fn workspace(&self) -> &WorkspaceId {
        &self.member.workspace_id
    }

    /// Whether the caller is the machine's owner, sitting at it. Only they can allow a folder.
    pub fn is_at(&self, hub: &Hub, machine: &MachineRecord) -> bool {
        self.is_local
            && machine.owner_id == self.member.id
            && hub.links.local_machine().is_some_and(|local| local.id == machine.id)
    }

    /// How the caller stands to something of `owner`'s that may lie in a project.
    pub async fn standing(
        &self,
        hub: &Hub,
        owner: Option<&MemberId>,
        project: Option<&ProjectId>,
    ) -> Result<Standing, Error> {
        let project_role = match project {
            Some(project) => hub.store.project_role(&self.member, project).await?,
            None => None,
        };
        let owns = owner == Some(&self.member.id);
        Ok(Standing { workspace_role: self.member.role, project_role, owns })
    }
}

fn presented<'a>(hub: &Hub, request: &'a Parts) -> Result<(CredentialKind, &'a str), Error> {
    if let Some(value) = request.headers.get(header::AUTHORIZATION) {
        return match value.to_str().ok().and_then(|value| value.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok((CredentialKind::Bearer, token.trim()))
            }
            _ => Err(unauthenticated("The Authorization header does not hold a bearer token.")),
        };
    }
    let start = format!("{}=", hub.site.cookie_name(&request.headers));
    // Other local servers' cookies come along, and they may hold any bytes.
    let lines = request.headers.get_all(header::COOKIE).iter();
    let mut cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let secret =
        cookies.find_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(&start));
    let secret = secret.ok_or_else(|| unauthenticated("You are not signed in."))?;
    Ok((CredentialKind::Cookie, secret))
}

fn unauthenticated(message: &str) -> Error {
    Error::new(ErrorCode::Unauthenticated, message).with_hint(
        "Run `muster` to open the browser signed in, or send `Authorization: Bearer TOKEN`.",
    )
}
