//! Comments. The hub keeps their words and the machine places them, so they can be read, answered
//! and resolved while it is offline.

use axum::{
    Extension, Json,
    extract::{Path, State},
    http::StatusCode,
};
use muster_protocol::{
    Comment, CommentChange, CommentId, CommentList, Comparison, Error, ErrorBody, ErrorCode,
    NewComment, NewReply, Place, PlaceState, Remark, Spot, is_secret_name,
    limit::{REMARK_BYTES, check_text},
    link::{AnchorComment, PlaceAnchors},
};
use muster_store::{Actor, ReviewRecord};
use serde::Deserialize;

use super::Reader;
use crate::{
    Hub,
    access::{Action, Caller, Standing, require},
    http::{Answer, Body, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::Read, routes!(list_comments))
        .relayed(Action::Comment, routes!(add_comment))
        .answered(Action::Comment, routes!(add_reply))
        .answered(Action::Comment, routes!(change_comment, delete_comment))
}

impl Reader {
    /// Leaves the comments without a place if the machine cannot say, unless the reason is that the
    /// reader's state is no longer kept. A guest gets none that quotes a file named like a secret.
    pub async fn place(&self, mut comments: Vec<Comment>) -> Result<CommentList, Error> {
        comments.retain(|it| !self.is_guest() || !is_secret_name(it.anchor.spot.path.as_ref()));
        if comments.is_empty() {
            return Ok(CommentList { fingerprint: None, comments });
        }
        let anchors = comments.iter().map(|comment| comment.anchor.clone()).collect();
        let fingerprint = match self.ask(|reading| PlaceAnchors { reading, anchors }).await {
            Ok(placed) => {
                for (comment, place) in comments.iter_mut().zip(placed.places) {
                    comment.place = Some(place);
                }
                Some(placed.fingerprint)
            }
            Err(error) if error.code == ErrorCode::Conflict => return Err(error),
            Err(error) => {
                tracing::info!(%error, review = %self.review.id, "could not place comments");
                None
            }
        };
        Ok(CommentList { fingerprint, comments })
    }
}

pub(crate) fn check_remark(text: &str) -> Result<(), Error> {
    if text.len() > REMARK_BYTES {
        let message =
            format!("The comment is longer than the limit of {} KiB.", REMARK_BYTES >> 10);
        return Err(Error::new(ErrorCode::TooLarge, message).with_hint("Put the rest in a reply."));
    }
    check_text("The comment", text)
}

fn spot(new: &NewComment) -> Result<Spot, Error> {
    let (line, end_line) = (new.line, new.end_line.or(new.line));
    let problem = match (line, end_line) {
        (None, Some(_)) => "`endLine` needs `line`.",
        (Some(0), _) => "Lines count from 1.",
        _ if end_line < line => "`endLine` must not come before `line`.",
        _ => {
            let (path, side) = (new.path.clone(), new.side.unwrap_or_default());
            return Ok(Spot { path, side, line, end_line });
        }
    };
    Err(Error::invalid(problem))
}

/// A review's comments, each placed in the comparison
#[utoipa::path(get, path = "/reviews/{reviewId}/comments", params(Comparison),
    responses((status = 200, body = CommentList)))]
async fn list_comments(reader: Reader) -> Answer<Json<CommentList>> {
    let comments = reader.hub.store.comments(&reader.review).await?;
    Ok(Json(reader.place(comments).await?))
}

/// Comment on a file, a line or a range of lines
///
/// Pass the `fingerprint` that was read, so that the lines are the ones that were seen.
#[utoipa::path(post, path = "/reviews/{reviewId}/comments", params(Comparison),
    request_body = NewComment, responses((status = 200, body = Comment)))]
async fn add_comment(
    Extension(caller): Extension<Caller>,
    reader: Reader,
    Body(new): Body<NewComment>,
) -> Answer<Json<Comment>> {
    check_remark(&new.text)?;
    let spot = spot(&new)?;
    let anchor = reader.ask(|reading| AnchorComment { reading, spot: spot.clone() }).await?;
    let Reader { hub, review, .. } = reader;
    let comment = hub.store.add_comment(&review, &caller.member, anchor, new.text).await?;
    Ok(Json(Comment { place: Some(Place { state: PlaceState::Current, spot }), ..comment }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommentPath {
    comment_id: String,
}

impl CommentPath {
    fn id(&self) -> Result<CommentId, Error> {
        self.comment_id.parse()
    }
}

/// Reply to a comment
#[utoipa::path(post, path = "/reviews/{reviewId}/comments/{commentId}/replies",
    request_body = NewReply, responses((status = 200, body = Remark)))]
async fn add_reply(
    State(hub): State<Hub>,
    Extension(author): Extension<Actor>,
    Extension(review): Extension<ReviewRecord>,
    path: Path<CommentPath>,
    Body(new): Body<NewReply>,
) -> Answer<Json<Remark>> {
    check_remark(&new.text)?;
    Ok(Json(hub.store.add_reply(&review, &author, &path.id()?, new.text, None).await?))
}

/// Edit a comment or a reply, or resolve or reopen a comment
#[utoipa::path(patch, path = "/reviews/{reviewId}/comments/{commentId}",
    request_body = CommentChange, responses((status = 204)))]
async fn change_comment(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(review): Extension<ReviewRecord>,
    path: Path<CommentPath>,
    Body(change): Body<CommentChange>,
) -> Answer<StatusCode> {
    let remark = hub.store.remark(&review, &path.id()?).await?;
    if let Some(text) = &change.text {
        if remark.author_id != caller.member.id || remark.is_by_agent {
            return Err(Error::forbidden("Only its author may edit a comment.").into());
        }
        check_remark(text)?;
    }
    if change.resolved.is_some() && remark.is_reply() {
        let hint = format!("Resolve its comment, {}.", remark.comment_id);
        return Err(Error::invalid("A reply cannot be resolved.").with_hint(hint).into());
    }
    hub.store.change_remark(&review, &remark.id, &change).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete a reply, or a comment with its replies
///
/// A maintainer may delete any. Others may delete their own, unless somebody else has replied.
#[utoipa::path(delete, path = "/reviews/{reviewId}/comments/{commentId}", responses((status = 204),
    (status = 409, description = "Somebody else has replied.", body = ErrorBody)))]
async fn delete_comment(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(standing): Extension<Standing>,
    Extension(review): Extension<ReviewRecord>,
    path: Path<CommentPath>,
) -> Answer<StatusCode> {
    let remark = hub.store.remark(&review, &path.id()?).await?;
    let only_by = match require(Action::Maintain, standing, "review") {
        Ok(()) => None,
        Err(_) if remark.author_id == caller.member.id => Some(&remark.author_id),
        Err(refusal) => return Err(refusal.into()),
    };
    hub.store.delete_remark(&review, &remark.id, only_by).await?;
    Ok(StatusCode::NO_CONTENT)
}
