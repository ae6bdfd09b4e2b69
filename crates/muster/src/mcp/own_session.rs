//! A session that Muster did not start, and that has no token. It acts as an agent of the person's,
//! with a token that is issued at its first call and revoked at its end.

use std::time::Duration;

use muster_protocol::{
    Agent, AgentList, Error, ErrorCode, IssuedToken, NewAgent, NewAgentToken, TokenId, Tool,
};
use serde_json::Value;
use tokio::{sync::Mutex, time::timeout};

use super::caller::{AGENT_TOKEN_VARIABLE, call_as};
use crate::{
    client::Client,
    connection::{Connection, Credential},
    home::Home,
    session::named_hub,
    socket_path::SocketPath,
};

/// Bounds the life of a token whose session was killed. A session that lasts longer gets another.
const TOKEN_SECONDS: u32 = 60 * 60;
const LEAVING_DEADLINE: Duration = Duration::from_secs(2);
const CLIENT_WORD_CHARACTERS: usize = 20;

pub struct OwnSession {
    /// By default it is named after the client.
    agent: Option<String>,
    pass: Mutex<Option<Pass>>,
}

#[derive(Clone)]
struct Pass {
    agent: String,
    id: TokenId,
    credential: Credential,
}

impl OwnSession {
    pub fn new(agent: Option<String>) -> Self {
        Self { agent, pass: Mutex::default() }
    }

    pub async fn call(&self, tool: &Tool, client: &str) -> Result<Value, Error> {
        let mut pass = self.pass(client, None).await?;
        let mut answer = call_as(&pass.credential, tool).await;
        if answer.as_ref().is_err_and(|error| error.code == ErrorCode::Unauthenticated) {
            pass = self.pass(client, Some(&pass.id)).await?;
            answer = call_as(&pass.credential, tool).await;
        }
        answer.map_err(|error| match error.code {
            ErrorCode::NotFound | ErrorCode::Forbidden => {
                let hint = format!(
                    "{} You are @{} here.",
                    error.hint.as_deref().unwrap_or_default(),
                    pass.agent
                );
                error.with_hint(hint.trim_start())
            }
            _ => error,
        })
    }

    pub async fn leave(&self) {
        let revoke = async {
            let pass = self.pass.lock().await.take()?;
            as_person().await.ok()?.delete(&format!("W/tokens/{}", pass.id)).await.ok()
        };
        let _ = timeout(LEAVING_DEADLINE, revoke).await;
    }

    async fn pass(&self, client: &str, spent: Option<&TokenId>) -> Result<Pass, Error> {
        let mut held = self.pass.lock().await;
        if let Some(pass) = held.as_ref().filter(|pass| Some(&pass.id) != spent) {
            return Ok(pass.clone());
        }
        let hub = as_person().await?;
        let agent = self.agent(&hub, client).await?;
        let new = NewAgentToken {
            name: Some("MCP session".to_owned()),
            expires_in_seconds: Some(TOKEN_SECONDS),
        };
        let IssuedToken { id, token } =
            hub.post(&format!("W/agents/{}/tokens", agent.id), &new).await?;
        let credential = Credential { variable: AGENT_TOKEN_VARIABLE, token };
        Ok(held.insert(Pass { agent: agent.name, id, credential }).clone())
    }

    async fn agent(&self, hub: &Client, client: &str) -> Result<Agent, Error> {
        let names =
            self.agent.clone().map_or_else(|| usual_names(client, &hub.me.name), |name| vec![name]);
        let AgentList { agents } = hub.get("W/agents").await?;
        let named =
            |name: &String| agents.iter().find(|agent| agent.name.eq_ignore_ascii_case(name));
        if let Some(own) =
            names.iter().filter_map(named).find(|agent| agent.owner_id == hub.me.member_id)
        {
            return Ok(own.clone());
        }
        let name = names.iter().find(|name| named(name).is_none()).cloned().ok_or_else(|| {
            Error::conflict(format!("The agent {} is somebody else's.", names[0]))
                .with_hint("Start this server as `muster mcp --agent NAME`, with another name.")
        })?;
        let machine_id = Some(hub.machine().await?);
        let (provider, command, folders, model, effort) = Default::default();
        hub.post(
            "W/agents",
            &NewAgent { name, machine_id, provider, command, folders, model, effort },
        )
        .await
    }
}

/// Such as `claude-session`, and `claude-session-ada` for when a teammate has that.
fn usual_names(client: &str, person: &str) -> Vec<String> {
    let word = client.chars().take_while(char::is_ascii_alphanumeric).take(CLIENT_WORD_CHARACTERS);
    let word = Some(word.collect::<String>().to_ascii_lowercase()).filter(|word| !word.is_empty());
    let name = format!("{}-session", word.as_deref().unwrap_or("mcp"));
    vec![name.clone(), format!("{name}-{person}")]
}

/// Never starts a hub, which would hold the home's lock for as long as an editor is open.
async fn as_person() -> Result<Client, Error> {
    let connection = match named_hub()? {
        Some(connection) => connection,
        None => Connection::local(SocketPath::of(&Home::open()?)?, None)?,
    };
    Client::new(connection).await
}
