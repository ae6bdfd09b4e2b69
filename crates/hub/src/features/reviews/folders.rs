//! Opening a folder for review, and the list of those that were. Such a review is in no project:
//! only the machine's owner knows of it.

use axum::{Extension, Json, extract::State, http::StatusCode};
use muster_protocol::{
    Error, ErrorCode, NewReview, ProjectRole, Review, ReviewDefaults, ReviewKind, ReviewList,
    link::{OpenReview, ReviewTarget},
};
use muster_store::{Audience, ReviewRecord};

use crate::{
    Hub,
    access::{Action, Audit, Caller, Standing},
    features::machines::own_machine,
    http::{Answer, Body, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::UseWorkspace, routes!(open_review))
        .answered(Action::UseWorkspace, routes!(list_reviews))
        .answered(Action::Read, routes!(get_review))
        .answered(Action::Read, routes!(remove_review))
}

/// `standing` is absent for the caller's own folder.
fn describe(review: ReviewRecord, standing: Option<Standing>) -> Review {
    let ReviewRecord { id, machine_id, agent_id, audience, target, .. } = review;
    let owned = standing.is_none_or(|it| it.owns);
    let role = standing.and_then(|it| it.role).unwrap_or(ProjectRole::Maintainer);
    let (git, none) = (ReviewKind::GitRepo, ReviewDefaults::default());
    let (kind, name, path, run_id, defaults) = match target {
        ReviewTarget::Result { run, name } => (git, name, None, Some(run), none),
        ReviewTarget::Workdir { .. } => (git, "Working folder".to_owned(), None, None, none),
        ReviewTarget::Folder(it) => (it.kind, it.name, owned.then_some(it.path), None, it.defaults),
    };
    let channel_id = if let Audience::Channel(id) = audience { Some(id) } else { None };
    Review { id, kind, name, machine_id, path, run_id, agent_id, channel_id, defaults, owned, role }
}

/// Review a repository or a folder
///
/// Opening it again answers with the same review, and replaces its defaults.
#[utoipa::path(post, path = "/reviews", request_body = NewReview,
    responses((status = 200, body = Review)))]
async fn open_review(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewReview>,
) -> Answer<(Audit, Json<Review>)> {
    let NewReview { path, machine_id, kind, base_ref, head_ref, comparison_mode } = new;
    let machine = own_machine(&hub, &caller, machine_id.as_ref()).await?;
    let defaults = ReviewDefaults { base_ref, head_ref, comparison_mode };
    let open = OpenReview { path, allow: caller.is_at(&hub, &machine), kind, defaults };
    let folder = hub.links.ask(&machine, open).await?;
    let review = describe(hub.store.open_folder(&machine, folder).await?, None);
    Ok((Audit::on(&machine.id, format!("opened a folder for review: {}", review.id)), Json(review)))
}

/// The last 200 folders that the caller reviewed
#[utoipa::path(get, path = "/reviews", responses((status = 200, body = ReviewList)))]
async fn list_reviews(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<ReviewList>> {
    let reviews = hub.store.listed_folders(&caller.member.id).await?;
    Ok(Json(ReviewList { reviews: reviews.into_iter().map(|it| describe(it, None)).collect() }))
}

/// What a review is of
#[utoipa::path(get, path = "/reviews/{reviewId}", responses((status = 200, body = Review)))]
async fn get_review(
    State(hub): State<Hub>,
    Extension(standing): Extension<Standing>,
    Extension(record): Extension<ReviewRecord>,
) -> Answer<Json<Review>> {
    let workspace = record.workspace_id.clone();
    let mut review = describe(record, Some(standing));
    if let Some(run) = &review.run_id {
        review.channel_id = hub.store.run(&workspace, run).await?.map(|run| run.thread_id);
    }
    Ok(Json(review))
}

/// Take a folder off the list
///
/// Its id, its comments and its viewed marks stay.
#[utoipa::path(delete, path = "/reviews/{reviewId}", responses((status = 204)))]
async fn remove_review(
    State(hub): State<Hub>,
    Extension(review): Extension<ReviewRecord>,
) -> Answer<StatusCode> {
    if !matches!(review.audience, Audience::Member(_)) {
        let error = Error::new(ErrorCode::UnsupportedTarget, "This review is not on your list.");
        return Err(error.with_hint("Archive its run, or have its agent clear it.").into());
    }
    hub.store.unlist_folder(&review).await?;
    Ok(StatusCode::NO_CONTENT)
}
