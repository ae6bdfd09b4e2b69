//! What an ACP agent says about itself. The protocol has no question for the sign-in: an agent
//! shows that it is signed out by refusing a session.

use muster_protocol::{Model, clip, limit::NAME_BYTES};
use serde_json::Value;

use super::{check_protocol, choices::Choices, client_info, session_params};
use crate::{
    Failure,
    json::Lenient,
    probe::{Dialogue, Probe},
};

pub(crate) async fn check(probe: &Probe<'_>, version: &mut Option<String>) -> Result<(), Failure> {
    let mut dialogue = probe.start(&[]).await?;
    let session = open_session(probe, &mut dialogue, version).await;
    dialogue.end(session.map(drop)).await
}

pub(crate) async fn models(probe: &Probe<'_>) -> Result<Vec<Model>, Failure> {
    let mut dialogue = probe.start(&[]).await?;
    let session = open_session(probe, &mut dialogue, &mut None).await;
    dialogue.end(session.map(|session| Choices::of(&session).models())).await
}

async fn open_session(
    probe: &Probe<'_>,
    dialogue: &mut Dialogue<'_>,
    version: &mut Option<String>,
) -> Result<Value, Failure> {
    let agent = dialogue.call("initialize", client_info()).await?;
    *version = agent["agentInfo"]["version"].filled().map(|version| clip(version, NAME_BYTES));
    check_protocol(&agent)?;
    dialogue.call("session/new", session_params(probe.folder.path(), None)).await
}
