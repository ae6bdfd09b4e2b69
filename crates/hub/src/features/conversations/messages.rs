//! Reading, posting and searching messages, and answering the summonses that they make.

use axum::{Extension, Json, extract::State};
use muster_protocol::{
    Channel, Error, ErrorCode, FoundPosts, NewPost, Post, PostPage, PostQuery, PostSearch, Summons,
    SummonsAnswer,
    limit::{NAME_BYTES, POST_BYTES, check_text},
};
use muster_store::{Actor, ChannelRecord, Draft, SummonsRecord};

use super::channels::describe;
use crate::{
    Hub,
    access::{Action, Audit, Caller, absent},
    http::{Answer, Body, Params, Routes, routes},
};

/// Room for the longest message with every character escaped.
const POST_BODY_BYTES: usize = 8 * POST_BYTES;

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::ReadConversation, routes!(list_messages))
        .answered(Action::Post, routes!(post_message))
        .answered(Action::UseWorkspace, routes!(search_messages))
        .answered(Action::Read, routes!(get_message))
        .answered(Action::OpenThread, routes!(open_thread))
        .answered(Action::AnswerSummons, routes!(answer_summons))
}

pub(crate) fn check_post(text: &str) -> Result<(), Error> {
    if text.len() > POST_BYTES {
        let message = format!("The message is longer than the limit of {} KiB.", POST_BYTES >> 10);
        return Err(Error::new(ErrorCode::TooLarge, message).with_hint("Send it in parts."));
    }
    check_text("The message", text)
}

pub(crate) fn check_key(key: Option<&str>) -> Result<Option<&str>, Error> {
    if key.is_some_and(|key| key.is_empty() || key.len() > NAME_BYTES) {
        return Err(Error::invalid(format!("A key has 1 to {NAME_BYTES} bytes.")));
    }
    Ok(key)
}

/// A page of a conversation
#[utoipa::path(get, path = "/channels/{channelId}/messages", params(PostQuery),
    responses((status = 200, body = PostPage)))]
async fn list_messages(
    State(hub): State<Hub>,
    Extension(reader): Extension<Actor>,
    Extension(channel): Extension<ChannelRecord>,
    Params(query): Params<PostQuery>,
) -> Answer<Json<PostPage>> {
    Ok(Json(hub.store.messages(&channel.id, &query, reader.id()).await?))
}

/// Post a message
///
/// `@name` notifies a person, or brings an agent in and calls it to work.
#[utoipa::path(post, path = "/channels/{channelId}/messages", request_body = NewPost,
    responses((status = 200, body = Post)))]
async fn post_message(
    State(hub): State<Hub>,
    Extension(author): Extension<Actor>,
    Extension(channel): Extension<ChannelRecord>,
    Body(new): Body<NewPost, POST_BODY_BYTES>,
) -> Answer<Json<Post>> {
    check_post(&new.text)?;
    let draft = Draft { key: check_key(new.key.as_deref())?, ..Draft::new(&author, &new.text) };
    Ok(Json(hub.store.post(&channel, draft).await?))
}

/// Search the messages that the caller may read
#[utoipa::path(get, path = "/messages", params(PostSearch),
    responses((status = 200, body = FoundPosts)))]
async fn search_messages(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Params(search): Params<PostSearch>,
) -> Answer<Json<FoundPosts>> {
    Ok(Json(hub.store.search_messages(&caller.member, &search).await?))
}

/// One message
#[utoipa::path(get, path = "/messages/{messageId}", responses((status = 200, body = Post)))]
async fn get_message(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(message): Extension<Post>,
) -> Answer<Json<Post>> {
    // Read again, now with the caller's own unread count.
    let found =
        hub.store.message(caller.workspace(), &message.id, caller.member.id.as_str()).await?;
    Ok(Json(found.unwrap_or(message)))
}

/// Open a message's thread
///
/// Asking again answers with the same thread.
#[utoipa::path(post, path = "/messages/{messageId}/thread", responses((status = 200, body = Channel)))]
async fn open_thread(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(message): Extension<Post>,
) -> Answer<Json<Channel>> {
    let under = hub.store.channel(caller.workspace(), &message.channel_id).await?;
    let thread =
        hub.store.open_thread(&under.ok_or_else(|| absent("message"))?, &message.id).await?;
    Ok(Json(describe(&hub, &caller, thread).await?))
}

/// Allow or decline a call on one of the caller's agents
///
/// Allowing one that failed tries it again.
#[utoipa::path(post, path = "/summonses/{summonsId}/answer", request_body = SummonsAnswer,
    responses((status = 200, body = Summons)))]
async fn answer_summons(
    State(hub): State<Hub>,
    Extension(record): Extension<SummonsRecord>,
    Body(SummonsAnswer { allow }): Body<SummonsAnswer>,
) -> Answer<(Audit, Json<Summons>)> {
    let summons = hub.store.answer_summons(&record, allow).await?;
    let did = if allow { "allowed" } else { "declined" };
    let detail = format!("{did} a call on the agent {}: {}", summons.agent, summons.id);
    Ok((Audit::on(&record.machine_id, detail), Json(summons)))
}
