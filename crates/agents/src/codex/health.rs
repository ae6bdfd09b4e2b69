//! What Codex says about its version, sign-in and models.

use std::env;

use muster_protocol::Model;
use serde_json::{Value, json};

use super::{SUBCOMMAND, client_info, initialized};
use crate::{
    Failure, FailureKind,
    json::Lenient,
    probe::{Dialogue, Probe},
};

/// Codex reports no account for a key that it takes from the environment.
const KEY_VARIABLES: [&str; 2] = ["OPENAI_API_KEY", "CODEX_API_KEY"];

pub(crate) async fn check(probe: &Probe<'_>, version: &mut Option<String>) -> Result<(), Failure> {
    let account = async {
        let mut dialogue = probe.start(&[SUBCOMMAND]).await?;
        let account = read_account(&mut dialogue).await;
        dialogue.end(account).await
    };
    let (found, account) = tokio::join!(probe.version(), account);
    *version = found?;
    sign_in(&account?)
}

async fn introduce(dialogue: &mut Dialogue<'_>) -> Result<(), Failure> {
    dialogue.call("initialize", client_info()).await?;
    dialogue.send(&initialized());
    Ok(())
}

async fn read_account(dialogue: &mut Dialogue<'_>) -> Result<Value, Failure> {
    introduce(dialogue).await?;
    dialogue.call("account/read", json!({})).await
}

/// Judges the answer to `account/read`. A custom model provider needs no account.
pub(super) fn sign_in(answer: &Value) -> Result<(), Failure> {
    if !answer["account"].is_null() || answer["requiresOpenaiAuth"] != true {
        return Ok(());
    }
    let is_set = |name: &&str| env::var_os(name).is_some_and(|key| !key.is_empty());
    Err(match KEY_VARIABLES.into_iter().find(is_set) {
        Some(name) => Failure::other(format!("Codex has no account, but may use {name}.")),
        None => Failure::new(FailureKind::SignedOut, "Codex is signed out."),
    })
}

pub(crate) async fn models(probe: &Probe<'_>) -> Result<Vec<Model>, Failure> {
    let mut dialogue = probe.start(&[SUBCOMMAND]).await?;
    let models = list_models(&mut dialogue).await;
    dialogue.end(models).await
}

async fn list_models(dialogue: &mut Dialogue<'_>) -> Result<Vec<Model>, Failure> {
    introduce(dialogue).await?;
    let page = dialogue.call("model/list", json!({"limit": 1000})).await?;
    let mut models: Vec<_> = page["data"].list().iter().filter_map(model).collect();
    // The list marks Codex's own default, whatever the person configured.
    let settings = dialogue.call("config/read", json!({})).await.unwrap_or_default();
    if let Some(configured) = settings["config"]["model"].filled() {
        if models.iter().all(|model| model.id != configured) {
            models.extend(model(&json!({"model": configured})));
        }
        models.iter_mut().for_each(|model| model.is_default = model.id == configured);
    }
    Ok(models)
}

fn model(model: &Value) -> Option<Model> {
    let id = model["model"].filled()?;
    let efforts = model["supportedReasoningEfforts"].list().iter();
    Some(Model {
        id: id.to_owned(),
        name: model["displayName"].filled().unwrap_or(id).to_owned(),
        description: model["description"].filled().map(str::to_owned),
        is_default: model["isDefault"] == true,
        efforts: efforts.filter_map(|e| e["reasoningEffort"].filled()).map(str::to_owned).collect(),
    })
}
