//! Projects. A member sees those in which they have a role, and maintains those that they make.

use axum::{Extension, Json, extract::State};
use muster_protocol::{NewProject, Project, ProjectList};

use crate::{
    Hub,
    access::{Action, Caller},
    http::{Answer, Body, Routes, check_name, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default().answered(Action::UseWorkspace, routes!(list_projects, create_project))
}

/// The caller's projects, with their repositories
#[utoipa::path(get, path = "/projects", responses((status = 200, body = ProjectList)))]
async fn list_projects(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<ProjectList>> {
    Ok(Json(ProjectList { projects: hub.store.projects(&caller.member).await? }))
}

/// Make a project
#[utoipa::path(post, path = "/projects", request_body = NewProject,
    responses((status = 200, body = Project)))]
async fn create_project(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(new): Body<NewProject>,
) -> Answer<Json<Project>> {
    let name = check_name("A project's name", &new.name)?;
    Ok(Json(hub.store.create_project(&caller.member, name).await?))
}
