//! Evidence: asking for it again, accepting what it flagged, and trying a repository's commands.

use axum::{Extension, Json, extract::State};
use muster_protocol::{
    Acceptance, CheckChoice, KnownFailures, NewAcceptance, Recheck, Repository, Run, Timestamp,
    Validation,
    link::{AcceptResult, RecheckResult, SetKnownFailures, ValidateCommands},
};
use muster_store::MachineRecord;

use super::runs::change;
use crate::{
    Hub,
    access::{Action, Caller},
    http::{Answer, Body, Routes, routes},
};

pub(super) fn routes() -> Routes {
    Routes::default()
        .relayed(Action::Work, routes!(recheck_run))
        .relayed(Action::Work, routes!(accept_run))
        .cancellable(Action::Work, routes!(validate_commands))
        .relayed(Action::Work, routes!(set_known_failures))
}

/// Check a finished run's result again, without an agent
///
/// Answers at once. The run is active until the new evidence is there.
#[utoipa::path(post, path = "/runs/{runId}/check", request_body = Recheck,
    responses((status = 200, body = Run)))]
async fn recheck_run(
    State(hub): State<Hub>,
    Extension(machine): Extension<MachineRecord>,
    Extension(run): Extension<Run>,
    Body(how): Body<Recheck>,
) -> Answer<Json<Run>> {
    change(&hub, &machine, RecheckResult { run: run.id, how }).await
}

/// Accept a flagged result, for its present tree
#[utoipa::path(post, path = "/runs/{runId}/acceptance", request_body = NewAcceptance,
    responses((status = 200, body = Run)))]
async fn accept_run(
    State(hub): State<Hub>,
    Extension(Caller { member, .. }): Extension<Caller>,
    Extension(machine): Extension<MachineRecord>,
    Extension(run): Extension<Run>,
    Body(NewAcceptance { tree, note }): Body<NewAcceptance>,
) -> Answer<Json<Run>> {
    let acceptance =
        Acceptance { by: member.name, member_id: Some(member.id), at: Timestamp::now(), note };
    change(&hub, &machine, AcceptResult { run: run.id, tree, acceptance }).await
}

/// Try the setup and the checks on a base, before any agent works
///
/// Answers when they have ended, or with `machine_timeout` after 35 minutes.
#[utoipa::path(post, path = "/repositories/{repositoryId}/validation", request_body = CheckChoice,
    responses((status = 200, body = Validation)))]
async fn validate_commands(
    State(hub): State<Hub>,
    Extension(machine): Extension<MachineRecord>,
    Extension(repository): Extension<Repository>,
    Body(choice): Body<CheckChoice>,
) -> Answer<Json<Validation>> {
    Ok(Json(hub.links.ask(&machine, ValidateCommands { path: repository.path, choice }).await?))
}

/// Replace the tests that may fail here, as long as they fail on the base too
#[utoipa::path(put, path = "/repositories/{repositoryId}/known-failures", request_body = KnownFailures,
    responses((status = 200, body = KnownFailures)))]
async fn set_known_failures(
    State(hub): State<Hub>,
    Extension(machine): Extension<MachineRecord>,
    Extension(repository): Extension<Repository>,
    Body(known): Body<KnownFailures>,
) -> Answer<Json<KnownFailures>> {
    Ok(Json(hub.links.ask(&machine, SetKnownFailures { path: repository.path, known }).await?))
}
