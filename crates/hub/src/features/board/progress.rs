//! Moving a task on: building it, deciding things, and reviewing it. A review is of one commit, and
//! counts only while that is the head.

use std::collections::HashMap;

use axum::{Extension, Json, extract::State};
use futures_util::future::join_all;
use muster_protocol::{
    Comparison, Currency, Error, ErrorCode, NewBuild, NewDecision, NewReviewRequest, NewTaskReview,
    Post, PostKind, ReviewContext, Scope, Task, TaskRecord, TaskReview, link::ReadSnapshot,
};
use muster_store::{Actor, Call, ChannelRecord, Draft};

use crate::{
    Hub,
    access::{Action, Caller, absent},
    features::{conversations::check_post, reviews::Reader},
    http::{Answer, Body, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::Contribute, routes!(build_task))
        .answered(Action::Contribute, routes!(add_decision))
        .answered(Action::Contribute, routes!(request_review))
        .relayed(Action::Comment, routes!(review_task))
        .answered(Action::Read, routes!(get_task_record))
}

fn check_note(note: Option<&str>) -> Result<&str, Error> {
    let note = note.unwrap_or_default().trim();
    if note.is_empty() { Ok(note) } else { check_post(note).map(|()| note) }
}

/// A result's head is known without its machine.
async fn head_of(
    hub: &Hub,
    caller: &Caller,
    context: &ReviewContext,
) -> Result<Option<String>, Error> {
    if let Some(run) = &context.run_id {
        let results =
            hub.store.run(caller.workspace(), run).await?.into_iter().flat_map(|it| it.results);
        return Ok(results.into_iter().find(|it| it.review_id == context.id).map(|it| it.commit));
    }
    let comparison = Comparison { scope: Some(Scope::Branch), ..Comparison::default() };
    let reader = Reader::of(hub, caller, &context.id, comparison).await?;
    Ok(reader.ask(|reading| ReadSnapshot { reading }).await?.head_commit)
}

/// Call an agent to build a task
///
/// The message holds all that the agent is asked. It waits for the agent's owner, as a mention does.
#[utoipa::path(post, path = "/tasks/{taskId}/build", request_body = NewBuild,
    responses((status = 200, body = Post)))]
async fn build_task(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(task): Extension<Task>,
    Body(new): Body<NewBuild>,
) -> Answer<Json<Post>> {
    let (store, note) = (&hub.store, check_note(new.note.as_deref())?);
    let agent =
        store.agent(caller.workspace(), &new.agent_id).await?.ok_or_else(|| absent("agent"))?;
    let repository = match &new.repository_id {
        Some(id) => store.repository(caller.workspace(), id).await?,
        None => store.first_repository(&task.project_id, &agent.machine_id).await?,
    };
    let repository = repository
        .filter(|it| it.project_id == task.project_id && it.machine_id == agent.machine_id);
    if repository.is_none()
        && (new.repository_id.is_some() || agent.repo.is_none())
        && agent.provider.is_some()
    {
        let message = format!("The project has no such repository on {}'s machine.", agent.name);
        return Err(Error::new(ErrorCode::AgentUnavailable, message)
            .with_hint("The machine's owner can add their clone to the project.")
            .into());
    }
    let repo = repository.as_ref().map(|repository| repository.path.as_str());
    Ok(Json(store.build_task(&caller.member, &task.id, (&agent, repo), note).await?))
}

/// Record a decision, which the task's agents are told
#[utoipa::path(post, path = "/tasks/{taskId}/decisions", request_body = NewDecision,
    responses((status = 200, body = Post)))]
async fn add_decision(
    State(hub): State<Hub>,
    Extension(author): Extension<Actor>,
    Extension(discussion): Extension<ChannelRecord>,
    Body(new): Body<NewDecision>,
) -> Answer<Json<Post>> {
    check_post(&new.text)?;
    let draft =
        Draft { kind: PostKind::Decision, call: Call::Nobody, ..Draft::new(&author, &new.text) };
    Ok(Json(hub.store.post(&discussion, draft).await?))
}

/// Ask somebody to review a task
#[utoipa::path(post, path = "/tasks/{taskId}/review-requests", request_body = NewReviewRequest,
    responses((status = 200, body = Post)))]
async fn request_review(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(task): Extension<Task>,
    Body(new): Body<NewReviewRequest>,
) -> Answer<Json<Post>> {
    let text = check_note(new.text.as_deref())?;
    Ok(Json(hub.store.request_review(&caller.member, &task.id, &new.reviewer_id, text).await?))
}

/// Approve a commit of a task's work, or ask for changes to it
#[utoipa::path(post, path = "/tasks/{taskId}/reviews", request_body = NewTaskReview,
    responses((status = 200, body = Post)))]
async fn review_task(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(task): Extension<Task>,
    Extension(discussion): Extension<ChannelRecord>,
    Body(new): Body<NewTaskReview>,
) -> Answer<Json<Post>> {
    check_note(new.text.as_deref())?;
    let contexts = hub.store.contexts(&discussion).await?;
    let context =
        contexts.iter().find(|it| it.id == new.review_id).ok_or_else(|| absent("review"))?;
    match head_of(&hub, &caller, context).await? {
        Some(head) if head == new.commit => {}
        Some(head) => {
            let error = Error::conflict(format!("The work has moved on to the commit {head:.12}."));
            return Err(error.with_hint("Read what is new, and then review that.").into());
        }
        None => {
            let message = "A review is bound to a commit, and this work has none.";
            let error = Error::new(ErrorCode::UnsupportedTarget, message);
            return Err(error.with_hint("Say what you think in the discussion instead.").into());
        }
    }
    Ok(Json(hub.store.review_task(&caller.member, &task.id, &new).await?))
}

/// A task's decisions, and its reviews with whether each still holds
#[utoipa::path(get, path = "/tasks/{taskId}/record", responses((status = 200, body = TaskRecord)))]
async fn get_task_record(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(discussion): Extension<ChannelRecord>,
) -> Answer<Json<TaskRecord>> {
    let settled = hub.store.settled_in(&discussion.id, caller.member.id.as_str()).await?;
    let (decisions, reviews): (Vec<_>, Vec<_>) =
        settled.into_iter().partition(|message| message.kind == PostKind::Decision);
    let mut contexts = hub.store.contexts(&discussion).await?;
    contexts.retain(|context| reviews.iter().any(|it| it.review_id.as_ref() == Some(&context.id)));
    let heads = join_all(contexts.iter().map(|context| head_of(&hub, &caller, context))).await;
    let heads: HashMap<_, _> =
        contexts.iter().map(|context| Some(context.id.clone())).zip(heads).collect();
    let reviews = reviews.into_iter().map(|message| {
        let currency = match heads.get(&message.review_id) {
            Some(Ok(head)) if *head == message.commit => Currency::Current,
            Some(Ok(_)) | None => Currency::Outdated,
            Some(Err(_)) => Currency::Unknown,
        };
        TaskReview { message, currency }
    });
    Ok(Json(TaskRecord { decisions, reviews: reviews.collect() }))
}
