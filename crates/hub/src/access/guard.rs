//! Stands before each handler. It loads what the path names from the caller's own workspace,
//! applies the route's rule, and hands on the caller, their standing, the thing and its machine as
//! extensions.

use axum::{
    RequestPartsExt,
    extract::{RawPathParams, Request, State},
    http::{Extensions, request::Parts},
    middleware::Next,
    response::Response,
};
use muster_protocol::{Error, ErrorCode, MachineId, MemberId, ProjectId};
use muster_store::{Audience, ProjectRole};
use tracing::Instrument;

use super::{
    Action, Caller, Standing,
    rules::{Decision, decide},
};
use crate::{
    Hub,
    http::{Answer, bug},
};

/// Applies the rule for `action`. `noun` names the thing, should it have to be hidden.
pub(crate) fn require(action: Action, standing: Standing, noun: &str) -> Result<(), Error> {
    match decide(action, standing) {
        Decision::Allow => Ok(()),
        Decision::Hide => Err(absent(noun)),
        Decision::Forbid(reason) => Err(Error::new(ErrorCode::Forbidden, reason)),
    }
}

fn absent(noun: &str) -> Error {
    Error::not_found(format!("There is no such {noun}."))
}

pub(crate) async fn guard(
    State(action): State<Action>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let (mut parts, body) = request.into_parts();
    admit(action, &mut parts).await?;
    let request = Request::from_parts(parts, body);
    // Validating commands changes nothing, and hanging up is how it is cancelled.
    if request.method().is_safe() || request.uri().path().ends_with("/validation") {
        return Ok(next.run(request).await);
    }
    // A change runs to its end even if the caller hangs up: closing a tab must not cut a merge.
    Ok(tokio::spawn(next.run(request).in_current_span()).await.map_err(|_| bug())?)
}

async fn admit(action: Action, request: &mut Parts) -> Result<(), Error> {
    let hub = request.extensions.get::<Hub>().cloned().ok_or_else(bug)?;
    let caller = Caller::of(&hub, request).await?;
    tracing::Span::current().record("member", caller.member.id.as_str());

    let params = request.extract::<RawPathParams>().await.map_err(|_| absent("path"))?;
    let mut subject = Subject::new("workspace");
    for (name, id) in &params {
        if let Some(named) = load(&hub, &caller, name, id, &mut request.extensions).await? {
            subject = named;
        }
    }
    if let Some(id) = &subject.machine {
        let machine = hub.store.machine(caller.workspace(), id).await?;
        let machine = machine.ok_or_else(|| absent(subject.noun))?;
        subject.owner.get_or_insert_with(|| machine.owner_id.clone());
        request.extensions.insert(machine);
    }
    let mut standing =
        caller.standing(&hub, subject.owner.as_ref(), subject.project.as_ref()).await?;
    if subject.is_private && standing.owns {
        standing.project_role = Some(ProjectRole::Maintainer);
    }
    require(action, standing, subject.noun)?;
    request.extensions.insert(standing);
    request.extensions.insert(caller);
    Ok(())
}

/// What the rules need to know of the thing that a path names.
struct Subject {
    noun: &'static str,
    /// The machine's owner, unless the thing has its own.
    owner: Option<MemberId>,
    machine: Option<MachineId>,
    project: Option<ProjectId>,
    /// It is as if in a project of its own, which only its owner is in.
    is_private: bool,
}

impl Subject {
    fn new(noun: &'static str) -> Self {
        Self { noun, owner: None, machine: None, project: None, is_private: false }
    }

    fn in_project(noun: &'static str, project: &ProjectId, machine: &MachineId) -> Self {
        Self { machine: Some(machine.clone()), project: Some(project.clone()), ..Self::new(noun) }
    }
}

/// None for a parameter that only picks a part of the thing named before it.
async fn load(
    hub: &Hub,
    caller: &Caller,
    parameter: &str,
    id: &str,
    found: &mut Extensions,
) -> Result<Option<Subject>, Error> {
    let (store, workspace) = (&hub.store, caller.workspace());
    Ok(Some(match parameter {
        "workspaceId" if id == workspace.as_str() => Subject::new("workspace"),
        "workspaceId" => return Err(absent("workspace")),
        "machineId" => Subject { machine: Some(id.parse()?), ..Subject::new("machine") },
        "tokenId" => {
            let token = store.credential(&id.parse()?).await?;
            let token = token.filter(|token| token.member.workspace_id == *workspace);
            let token = token.ok_or_else(|| absent("token"))?;
            let owner = Some(token.member.id.clone());
            found.insert(token);
            Subject { owner, ..Subject::new("token") }
        }
        "agentId" => {
            let agent =
                store.agent(workspace, &id.parse()?).await?.ok_or_else(|| absent("agent"))?;
            let (owner, machine) = (Some(agent.owner_id.clone()), Some(agent.machine_id.clone()));
            found.insert(agent);
            Subject { owner, machine, ..Subject::new("agent") }
        }
        "repositoryId" => {
            let held = store.repository(workspace, &id.parse()?).await?;
            let held = held.ok_or_else(|| absent("repository"))?;
            let subject = Subject::in_project("repository", &held.project_id, &held.machine_id);
            found.insert(held);
            subject
        }
        "runId" => {
            let run = store.run(workspace, &id.parse()?).await?.ok_or_else(|| absent("run"))?;
            let subject = Subject::in_project("run", &run.project_id, &run.machine_id);
            found.insert(run);
            subject
        }
        "reviewId" => {
            let review = store.review(workspace, &id.parse()?).await?;
            let review = review.ok_or_else(|| absent("review"))?;
            let machine = &review.machine_id;
            let subject = match &review.audience {
                Audience::Project(project) => Subject::in_project("review", project, machine),
                Audience::Member(_) | Audience::Workspace => Subject {
                    machine: Some(machine.clone()),
                    is_private: true,
                    ..Subject::new("review")
                },
            };
            found.insert(review);
            subject
        }
        "approvalId" | "commentId" | "provider" => return Ok(None),
        _ => return Err(Error::internal(format!("No rule covers the parameter {parameter}."))),
    }))
}
