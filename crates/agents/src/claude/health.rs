//! What Claude Code says about its version, sign-in and models.

use muster_protocol::Model;
use serde_json::Value;

use super::{STREAM_ARGS, control_request};
use crate::{
    Failure, FailureKind,
    json::Lenient,
    probe::{Dialogue, Probe},
};

/// What `--help` must list. A version without `auth` would take `auth status` for a prompt.
const NEEDED: [&str; 8] = [
    "--input-format",
    "--include-partial-messages",
    "--replay-user-messages",
    "--permission-mode",
    "--allowedTools",
    "--resume",
    "--effort",
    "auth",
];

pub(crate) async fn check(probe: &Probe<'_>, version: &mut Option<String>) -> Result<(), Failure> {
    let (found, help) = tokio::join!(probe.version(), probe.output(&["--help"]));
    *version = found?;
    let help = help?;
    let listed = |name: &&str| help.split([' ', ',', '\n']).any(|word| word == *name);
    if let Some(missing) = NEEDED.iter().find(|name| !listed(name)) {
        let message = format!("This version of Claude Code has no `{missing}`.");
        return Err(Failure::new(FailureKind::Incompatible, message));
    }
    // An API key and a cloud provider both count as signed in here.
    let status = probe.output(&["auth", "status"]).await?;
    match serde_json::from_str::<Value>(&status).unwrap_or_default()["loggedIn"].as_bool() {
        Some(true) => Ok(()),
        Some(false) => Err(Failure::new(FailureKind::SignedOut, "Claude Code is signed out.")),
        None => Err(Failure::other("Claude Code did not say whether it is signed in.")),
    }
}

pub(crate) async fn models(probe: &Probe<'_>) -> Result<Vec<Model>, Failure> {
    let mut dialogue = probe.start(&STREAM_ARGS).await?;
    let models = list_models(&mut dialogue).await;
    dialogue.end(models).await
}

async fn list_models(dialogue: &mut Dialogue<'_>) -> Result<Vec<Model>, Failure> {
    dialogue.send(&control_request("initialize"));
    loop {
        let message = dialogue.next().await?;
        let response = &message["response"];
        if let Some(error) = response["error"].filled() {
            return Err(Failure::new(FailureKind::of_refusal(error), error));
        }
        if message["type"] == "control_response" {
            return Ok(response["response"]["models"].list().iter().filter_map(model).collect());
        }
    }
}

fn model(model: &Value) -> Option<Model> {
    let id = model["value"].filled()?;
    let efforts = model["supportedEffortLevels"].list().iter().filter_map(Value::filled);
    Some(Model {
        id: id.to_owned(),
        name: model["displayName"].filled().unwrap_or(id).to_owned(),
        description: model["description"].filled().map(str::to_owned),
        is_default: id == "default",
        efforts: efforts.map(str::to_owned).collect(),
    })
}
