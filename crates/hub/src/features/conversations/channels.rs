//! Channels and DMs, and who is in them.

use axum::{
    Extension, Json,
    extract::{Path, State},
    http::StatusCode,
};
use muster_protocol::{
    AgentId, Channel, ChannelKind, ChannelList, Error, MemberId, NewChannel, NewDm, Participants,
    ProjectRole, ReadMark,
};
use muster_store::{Actor, Audience, ChannelRecord};
use serde::Deserialize;

use crate::{
    Hub,
    access::{Action, Audit, Caller, Standing, absent, require},
    http::{Answer, Body, Routes, check_word, routes},
};

const ADDED_AT_ONCE: usize = 500;

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::UseWorkspace, routes!(list_channels, create_channel))
        .answered(Action::UseWorkspace, routes!(open_dm))
        .answered(Action::ReadConversation, routes!(get_channel))
        .answered(Action::Contribute, routes!(add_participants))
        .answered(Action::Read, routes!(remove_participant))
        .answered(Action::Read, routes!(mark_read))
}

pub(super) async fn describe(
    hub: &Hub,
    caller: &Caller,
    channel: ChannelRecord,
) -> Result<Channel, Error> {
    let role = hub.store.role_in(&caller.member, &Audience::from(&channel.id)).await?;
    let role = role.ok_or_else(|| absent("channel"))?;
    hub.store.describe_channel(channel, caller.member.id.as_str(), role).await
}

async fn actors(
    hub: &Hub,
    caller: &Caller,
    members: Option<Vec<MemberId>>,
    agents: Option<Vec<AgentId>>,
) -> Result<Vec<Actor>, Error> {
    let (members, agents) = (members.unwrap_or_default(), agents.unwrap_or_default());
    if members.len() + agents.len() > ADDED_AT_ONCE {
        return Err(Error::invalid(format!(
            "Add at most {ADDED_AT_ONCE} people and agents at once."
        )));
    }
    let mut actors = Vec::new();
    for id in &members {
        actors.push(Actor::Member(hub.store.member(caller.workspace(), id).await?));
    }
    for id in &agents {
        let agent = hub.store.agent(caller.workspace(), id).await?;
        actors.push(Actor::Agent(agent.ok_or_else(|| absent("agent"))?));
    }
    Ok(actors)
}

fn check_is_not_dm(channel: &ChannelRecord) -> Result<(), Error> {
    if channel.kind == ChannelKind::Dm {
        return Err(
            Error::invalid("A DM keeps its two sides.").with_hint("Make a private channel.")
        );
    }
    Ok(())
}

/// The channels, boards and DMs that the caller may read
#[utoipa::path(get, path = "/channels", responses((status = 200, body = ChannelList)))]
async fn list_channels(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<ChannelList>> {
    Ok(Json(ChannelList { channels: hub.store.channels(&caller.member).await? }))
}

/// Make a channel
#[utoipa::path(post, path = "/channels", request_body = NewChannel,
    responses((status = 200, body = Channel)))]
async fn create_channel(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewChannel>,
) -> Answer<Json<Channel>> {
    let name = check_word("A channel's name", new.name.trim().trim_start_matches('#'))?;
    let kind = if new.private == Some(true) { ChannelKind::Private } else { ChannelKind::Public };
    let others = actors(&hub, &caller, new.member_ids, new.agent_ids).await?;
    let channel = hub.store.create_channel(&caller.member, name, kind, &others).await?;
    Ok(Json(describe(&hub, &caller, channel).await?))
}

/// Open the caller's DM with a person or an agent
#[utoipa::path(post, path = "/dms", request_body = NewDm, responses((status = 200, body = Channel)))]
async fn open_dm(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewDm>,
) -> Answer<Json<Channel>> {
    let (member, agent) = (new.member_id.map(|id| vec![id]), new.agent_id.map(|id| vec![id]));
    let sides = actors(&hub, &caller, member, agent).await?;
    let [other] =
        Vec::from_iter(sides.iter().filter(|it| it.id() != caller.member.id.as_str()))[..]
    else {
        return Err(Error::invalid("A DM is with one other person, or with one agent.")
            .with_hint("Give `memberId` or `agentId`.")
            .into());
    };
    let channel = hub.store.open_dm(&caller.member, other).await?;
    Ok(Json(describe(&hub, &caller, channel).await?))
}

/// A channel, a DM, a thread or a task's discussion
#[utoipa::path(get, path = "/channels/{channelId}", responses((status = 200, body = Channel)))]
async fn get_channel(
    State(hub): State<Hub>,
    Extension(reader): Extension<Actor>,
    Extension(role): Extension<ProjectRole>,
    Extension(channel): Extension<ChannelRecord>,
) -> Answer<Json<Channel>> {
    Ok(Json(hub.store.describe_channel(channel, reader.id(), role).await?))
}

/// Bring people and agents in
///
/// This lets a person into a private channel. A board's readers are set by their roles.
#[utoipa::path(post, path = "/channels/{channelId}/participants", request_body = Participants,
    responses((status = 200, body = Channel)))]
async fn add_participants(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(channel): Extension<ChannelRecord>,
    Body(new): Body<Participants>,
) -> Answer<(Audit, Json<Channel>)> {
    check_is_not_dm(&channel)?;
    let added = actors(&hub, &caller, new.member_ids, new.agent_ids).await?;
    for actor in added.iter().filter(|_| channel.kind != ChannelKind::Private) {
        if let Actor::Member(member) = actor
            && hub.store.role_in(member, &Audience::from(&channel.id)).await?.is_none()
        {
            let error =
                Error::invalid(format!("{} cannot read what this is part of.", member.name));
            return Err(error.with_hint("Add them to its project or its channel first.").into());
        }
    }
    hub.store.add_participants(&channel, &added).await?;
    // Admins read the log, and may not know a private channel's name or people.
    let audit = Audit::new(format!("brought people or agents into {}", channel.id));
    Ok((audit, Json(describe(&hub, &caller, channel).await?)))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ParticipantPath {
    participant_id: String,
}

/// Take a person or an agent out
///
/// Anybody may take out themselves and their own agents, and a maintainer anybody.
#[utoipa::path(delete, path = "/channels/{channelId}/participants/{participantId}",
    responses((status = 204)))]
async fn remove_participant(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(standing): Extension<Standing>,
    Extension(channel): Extension<ChannelRecord>,
    path: Path<ParticipantPath>,
) -> Answer<Audit> {
    check_is_not_dm(&channel)?;
    let id = &path.participant_id;
    let (member, agent) = (id.parse().ok().map(|id| vec![id]), id.parse().ok().map(|id| vec![id]));
    let actor =
        actors(&hub, &caller, member, agent).await?.pop().ok_or_else(|| absent("member"))?;
    if *actor.answerable() != caller.member.id {
        require(Action::Maintain, standing, "channel")?;
    }
    hub.store.remove_participant(&channel, id).await?;
    Ok(Audit::new(format!("took a person or an agent out of {}", channel.id)))
}

/// Mark a conversation as read up to a message
#[utoipa::path(put, path = "/channels/{channelId}/read", request_body = ReadMark,
    responses((status = 204)))]
async fn mark_read(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(channel): Extension<ChannelRecord>,
    Body(mark): Body<ReadMark>,
) -> Answer<StatusCode> {
    hub.store.mark_read(&caller.member, &channel, mark.seq).await?;
    Ok(StatusCode::NO_CONTENT)
}
