//! Opening a folder for review, and the list of those that were. Such a review is in no project:
//! only the machine's owner knows of it.

use axum::{Extension, Json, extract::State, http::StatusCode};
use muster_protocol::{
    Error, ErrorBody, ErrorCode, NewReview, Review, ReviewDefaults, ReviewKind, ReviewList,
    link::{OpenReview, ReviewTarget},
};
use muster_store::ReviewRecord;
use utoipa_axum::routes;

use crate::{
    Hub,
    access::{Action, Caller},
    features::machines::own_machine,
    http::{Answer, Body, Routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::UseWorkspace, routes!(open_review))
        .answered(Action::UseWorkspace, routes!(list_reviews))
        .answered(Action::ReadProject, routes!(get_review))
        .answered(Action::ReadProject, routes!(remove_review))
}

fn describe(ReviewRecord { id, machine_id, target, .. }: ReviewRecord) -> Review {
    let (kind, name, path, run_id, defaults) = match target {
        ReviewTarget::Result { run, name } => {
            (ReviewKind::GitRepo, name, None, Some(run), ReviewDefaults::default())
        }
        ReviewTarget::Folder(it) => (it.kind, it.name, Some(it.path), None, it.defaults),
    };
    Review { id, kind, name, machine_id, path, run_id, defaults }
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
) -> Answer<Json<Review>> {
    let NewReview { path, machine_id, kind, base_ref, head_ref, comparison_mode } = new;
    let machine = own_machine(&hub, &caller, machine_id.as_ref()).await?;
    let defaults = ReviewDefaults { base_ref, head_ref, comparison_mode };
    let open = OpenReview { path, allow: caller.is_at(&hub, &machine), kind, defaults };
    let folder = hub.links.ask(&machine, open).await?;
    Ok(Json(describe(hub.store.open_folder(&machine, folder).await?)))
}

/// The last 200 folders that the caller reviewed
#[utoipa::path(get, path = "/reviews", responses((status = 200, body = ReviewList)))]
async fn list_reviews(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<ReviewList>> {
    let reviews = hub.store.listed_folders(&caller.member).await?;
    Ok(Json(ReviewList { reviews: reviews.into_iter().map(describe).collect() }))
}

/// What a review is of
#[utoipa::path(get, path = "/reviews/{reviewId}", responses((status = 200, body = Review)))]
async fn get_review(Extension(review): Extension<ReviewRecord>) -> Json<Review> {
    Json(describe(review))
}

/// Take a folder off the list
///
/// Its id, its comments and its viewed marks stay.
#[utoipa::path(delete, path = "/reviews/{reviewId}", responses((status = 204),
    (status = 422, description = "It is a result's review.", body = ErrorBody)))]
async fn remove_review(
    State(hub): State<Hub>,
    Extension(review): Extension<ReviewRecord>,
) -> Answer<StatusCode> {
    if matches!(review.target, ReviewTarget::Result { .. }) {
        let error =
            Error::new(ErrorCode::UnsupportedTarget, "A result's review stays with its run.");
        return Err(error.with_hint("Archive the run instead.").into());
    }
    hub.store.unlist_folder(&review).await?;
    Ok(StatusCode::NO_CONTENT)
}
