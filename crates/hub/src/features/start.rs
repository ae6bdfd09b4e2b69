//! Starting a run. The hub settles its project and its agents; the run and its thread are stored
//! only once the daemon has taken it on. Starting a run never allows a folder.

use axum::{Extension, Json, extract::State};
use muster_protocol::{
    Agent, ChannelId, Error, ErrorCode, ModelChoice, NewRun, ProjectId, RoleAgents, Run, RunAgent,
    RunId,
    limit::{MESSAGE_BYTES, check_text},
    link::{OpenRepository, RunPlace, StartRun},
};
use muster_store::MachineRecord;

use super::{
    agents::check_choice, conversations::briefing, machines::own_machine,
    repositories::require_work, roster::Roster, runs::change,
};
use crate::{
    Hub,
    access::{Action, Audit, Caller, absent, require},
    http::{Answer, Body, Routes, routes},
};

/// The role of the one agent of a run that has no others.
const SOLE_ROLE: &str = "agent";
const MAX_AGENTS: usize = 64;

pub(super) fn routes() -> Routes {
    Routes::default().relayed(Action::UseWorkspace, routes!(start_run))
}

/// Start a run
///
/// Answers as soon as the run exists. Follow it on the events socket.
#[utoipa::path(post, path = "/runs", request_body = NewRun, responses((status = 200, body = Run)))]
async fn start_run(
    State(hub): State<Hub>,
    Extension(caller): Extension<Caller>,
    Body(mut request): Body<NewRun, MESSAGE_BYTES>,
) -> Answer<(Audit, Json<Run>)> {
    check_text("The task", &request.task)?;
    let choice = check_choice(request.model.clone(), request.effort.clone())?;
    let machine = own_machine(&hub, &caller, request.machine_id.as_ref()).await?;
    let (thread_id, place) = place_for(&hub, &caller, &mut request).await?;
    if let Some(project) = &request.project_id {
        require_work(&hub, &caller, &machine, project).await?;
    }

    let named = named_agents(&request)?;
    let (mut agents, mut candidates) = (Vec::new(), Vec::new());
    if named.is_empty() {
        let roster = Roster::synced(&hub, &machine).await?;
        candidates.extend(roster.agents.iter().filter_map(|agent| cast(agent, SOLE_ROLE, &choice)));
    } else {
        agents = resolve(&hub, &machine, &named, &choice).await?;
    }
    let project_id = Some(project_for(&hub, &caller, &machine, &request).await?);

    let (id, asker) = (RunId::generate(), caller.member.id);
    let audit = Audit::on(&machine.id, format!("started the run {id}"));
    let start = StartRun { id, project_id, thread_id, request, agents, candidates, asker, place };
    Ok((audit, change(&hub, &machine, start).await?))
}

/// A task's discussion, which also settles the project, or else a thread that is yet to be made.
async fn place_for(
    hub: &Hub,
    caller: &Caller,
    request: &mut NewRun,
) -> Result<(ChannelId, RunPlace), Error> {
    let Some(id) = &request.task_id else {
        return Ok((ChannelId::generate(), RunPlace::default()));
    };
    let task = hub.store.task(caller.workspace(), id).await?;
    require(
        Action::Contribute,
        caller.standing(hub, None, &(&task.project_id).into()).await?,
        "task",
    )?;
    if *request.project_id.get_or_insert_with(|| task.project_id.clone()) != task.project_id {
        return Err(
            Error::invalid("The task is in another project.").with_hint("Leave out `projectId`.")
        );
    }
    let discussion = hub.store.channel(caller.workspace(), &task.channel_id).await?;
    let background = briefing(hub, &discussion.ok_or_else(|| absent("task"))?, None).await?;
    Ok((task.channel_id, RunPlace { summoned: false, background }))
}

/// As the one agent of a run, with its own model.
pub(super) fn sole_agent(agent: &Agent) -> Option<RunAgent> {
    cast(agent, SOLE_ROLE, &ModelChoice::default())
}

/// Each role with the name or id given for it.
fn named_agents(request: &NewRun) -> Result<Vec<(&str, &str)>, Error> {
    let mut named = Vec::from_iter(request.agent.as_deref().map(|name| (SOLE_ROLE, name)));
    for (role, agents) in request.roles.iter().flatten() {
        let names = match agents {
            RoleAgents::One(name) => std::slice::from_ref(name),
            RoleAgents::Many(names) => names,
        };
        named.extend(names.iter().map(|name| (role.as_str(), name.as_str())));
    }
    if named.len() > MAX_AGENTS {
        return Err(Error::invalid(format!("A run may have at most {MAX_AGENTS} agents.")));
    }
    Ok(named)
}

async fn resolve(
    hub: &Hub,
    machine: &MachineRecord,
    named: &[(&str, &str)],
    choice: &ModelChoice,
) -> Result<Vec<RunAgent>, Error> {
    let mut roster = Roster::stored(hub, machine).await?;
    if named.iter().any(|(_, name)| roster.find(name, machine).is_none()) {
        roster = Roster::synced(hub, machine).await?;
    }
    let resolve_one = |&(role, name): &(&str, &str)| {
        let agent = roster.find(name, machine).ok_or_else(|| roster.explain_missing(name))?;
        cast(agent, role, choice).ok_or_else(|| {
            let message = format!("The agent {} has no provider, so it cannot work.", agent.name);
            Error::new(ErrorCode::AgentUnavailable, message).with_hint("Choose another agent.")
        })
    };
    named.iter().map(resolve_one).collect()
}

/// None for an agent without a provider.
fn cast(agent: &Agent, role: &str, choice: &ModelChoice) -> Option<RunAgent> {
    Some(RunAgent {
        role: role.to_owned(),
        id: agent.id.clone(),
        name: agent.name.clone(),
        provider: agent.provider.clone()?,
        model: choice.model.clone().or_else(|| agent.model.clone()),
        effort: choice.effort.clone().or_else(|| agent.effort.clone()),
    })
}

async fn project_for(
    hub: &Hub,
    caller: &Caller,
    machine: &MachineRecord,
    request: &NewRun,
) -> Result<ProjectId, Error> {
    let wanted = request.project_id.as_ref();
    for held in hub.store.repositories_at(&machine.id, &request.repo).await? {
        if wanted.is_none_or(|wanted| *wanted == held.project_id)
            && require_work(hub, caller, machine, &held.project_id).await.is_ok()
        {
            return Ok(held.project_id);
        }
    }
    let open = OpenRepository { path: request.repo.clone(), allow: false };
    let folder = hub.links.ask(machine, open).await?;
    Ok(hub.store.add_repository(&caller.member, &machine.id, &folder, wanted).await?.project_id)
}
