//! Handing comments to an agent: as a prompt to copy, or as a message to a result's run.

use axum::Json;
use muster_protocol::{
    Comment, CommentChoice, CommentId, CommentPrompt, Comparison, Error, ErrorCode, NewMessage,
    Run,
    limit::TEXT_BYTES,
    link::{ReviewTarget, SendMessage},
};
use utoipa_axum::routes;

use super::{Reader, comments::place, prompt};
use crate::{
    access::Action,
    features::runs::change,
    http::{Answer, Body, Routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::ReadProject, routes!(write_comment_prompt))
        .relayed(Action::Work, routes!(send_comments))
}

fn choose(mut comments: Vec<Comment>, ids: Option<&[CommentId]>) -> Result<Vec<Comment>, Error> {
    let is_news = |comment: &Comment| {
        !comment.resolved && comment.remarks.iter().any(|remark| remark.sent_at.is_none())
    };
    comments
        .retain(|comment| ids.map_or_else(|| is_news(comment), |ids| ids.contains(&comment.id)));
    match ids.into_iter().flatten().find(|id| comments.iter().all(|comment| comment.id != **id)) {
        Some(id) => Err(Error::not_found(format!("There is no comment {id} in this review."))),
        None => Ok(comments),
    }
}

/// The chosen comments, and the prompt made of them.
async fn compose(
    reader: &mut Reader,
    choice: CommentChoice,
) -> Result<(Vec<Comment>, String), Error> {
    // An agent needs to know where the lines are now, whatever the reader has paused or hidden.
    reader.comparison.fingerprint = None;
    reader.comparison.since_viewed = None;
    let all = reader.hub.store.comments(&reader.review).await?;
    let comments = place(reader, choose(all, choice.comment_ids.as_deref())?).await?.comments;
    let text = prompt::write(&reader.caller.member.id, choice.note.as_deref(), &comments);
    Ok((comments, text))
}

/// Write comments as a prompt for an agent
#[utoipa::path(post, path = "/reviews/{reviewId}/prompt", params(Comparison),
    request_body = CommentChoice, responses((status = 200, body = CommentPrompt)))]
async fn write_comment_prompt(
    mut reader: Reader,
    Body(choice): Body<CommentChoice>,
) -> Answer<Json<CommentPrompt>> {
    let (comments, text) = compose(&mut reader, choice).await?;
    Ok(Json(CommentPrompt { text, comments: comments.len() as u32 }))
}

/// Send comments to the agent that made a result
///
/// They go as one message to its run, which continues the agent's session.
#[utoipa::path(post, path = "/reviews/{reviewId}/send", params(Comparison),
    request_body = CommentChoice, responses((status = 200, body = Run)))]
async fn send_comments(mut reader: Reader, Body(choice): Body<CommentChoice>) -> Answer<Json<Run>> {
    let ReviewTarget::Result { run, .. } = reader.review.target.clone() else {
        let error =
            Error::new(ErrorCode::UnsupportedTarget, "This folder has no agent to send to.");
        return Err(error.with_hint("Copy the comments as a prompt instead.").into());
    };
    let (comments, text) = compose(&mut reader, choice).await?;
    if comments.is_empty() {
        let error = Error::conflict("There are no comments to send.");
        return Err(error
            .with_hint("Those that are resolved or were sent before are left out.")
            .into());
    }
    if text.len() > TEXT_BYTES {
        let message = format!("The comments make a message of more than {} KiB.", TEXT_BYTES >> 10);
        return Err(Error::new(ErrorCode::TooLarge, message)
            .with_hint("Send fewer at a time.")
            .into());
    }
    let Reader { hub, machine, review, .. } = reader;
    let message = NewMessage { text, attachments: None };
    let run = change(&hub, &machine, SendMessage { run, message }).await?;
    // The agent has them, and a failure here would have the caller send them again.
    if let Err(error) = hub.store.mark_sent(&review, &comments).await {
        tracing::warn!(%error, review = %review.id, "could not note that comments were sent");
    }
    Ok(run)
}
