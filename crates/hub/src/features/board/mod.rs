//! A project's board of tasks.

mod progress;

use axum::{Extension, Json, extract::State, http::StatusCode};
use muster_protocol::{NewTask, Task, TaskChange, TaskList, TaskQuery, limit::POST_BYTES};
use muster_store::Audience;

use crate::{
    Hub,
    access::{Action, Caller, require},
    http::{Answer, Body, Params, Routes, routes},
};

/// Room for the longest task with every character escaped.
const TASK_BODY_BYTES: usize = 16 * POST_BYTES;

pub(super) fn routes() -> Routes {
    Routes::default()
        .answered(Action::UseWorkspace, routes!(list_tasks, create_task))
        .answered(Action::Read, routes!(get_task))
        .answered(Action::Contribute, routes!(change_task))
        .answered(Action::Maintain, routes!(remove_task))
        .merge(progress::routes())
}

/// The tasks of a project, or of all the caller's
#[utoipa::path(get, path = "/tasks", params(TaskQuery), responses((status = 200, body = TaskList)))]
async fn list_tasks(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Params(query): Params<TaskQuery>,
) -> Answer<Json<TaskList>> {
    let projects = match query.project_id {
        Some(project) => {
            require(
                Action::Read,
                caller.standing(&hub, None, &(&project).into()).await?,
                "project",
            )?;
            vec![project]
        }
        None => hub.store.projects(&caller.member).await?.into_iter().map(|it| it.id).collect(),
    };
    let mut tasks = Vec::new();
    for project in &projects {
        tasks.extend(hub.store.tasks(project).await?);
    }
    Ok(Json(TaskList { tasks }))
}

/// Put a task on a project's board
#[utoipa::path(post, path = "/tasks", request_body = NewTask, responses((status = 200, body = Task)))]
async fn create_task(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewTask, TASK_BODY_BYTES>,
) -> Answer<Json<Task>> {
    let standing = caller.standing(&hub, None, &Audience::from(&new.project_id)).await?;
    require(Action::Contribute, standing, "project")?;
    Ok(Json(hub.store.create_task(&caller.member, new).await?))
}

/// One task
#[utoipa::path(get, path = "/tasks/{taskId}", responses((status = 200, body = Task)))]
async fn get_task(Extension(task): Extension<Task>) -> Json<Task> {
    Json(task)
}

/// Edit or move a task
#[utoipa::path(patch, path = "/tasks/{taskId}", request_body = TaskChange,
    responses((status = 200, body = Task)))]
async fn change_task(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(task): Extension<Task>,
    Body(change): Body<TaskChange, TASK_BODY_BYTES>,
) -> Answer<Json<Task>> {
    Ok(Json(hub.store.change_task(&caller.member, &task.id, change).await?))
}

/// Delete a task, with its discussion and its review contexts
///
/// Its runs stay with the owners of their machines.
#[utoipa::path(delete, path = "/tasks/{taskId}", responses((status = 204)))]
async fn remove_task(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Extension(task): Extension<Task>,
) -> Answer<StatusCode> {
    hub.store.remove_task(&caller.member, &task).await?;
    Ok(StatusCode::NO_CONTENT)
}
