//! One turn of an ACP agent. Only what it sends between the prompt and its response is the turn's
//! output; before that, it replays history.

use std::{mem, time::Duration};

use muster_protocol::Usage;
use serde_json::{Value, json};

use super::{
    check_protocol,
    choices::{Change, Choices, Setting},
    client_info, session_params, tools,
};
use crate::{
    Failure, FailureKind, TurnRequest,
    adapter::Adapter,
    json::Lenient,
    progress::Progress,
    rpc::{self, Incoming, Peer},
    totals::cost_since,
};

/// Updates that add nothing to a transcript.
const NOISE: &str = "user_message_chunk available_commands_update current_mode_update \
    config_option_update session_info_update";

enum Call {
    Initialize,
    NewSession,
    ResumeSession,
    Configure,
    Prompt,
}

pub(crate) struct Turn {
    request: TurnRequest,
    peer: Peer<Call>,
    session_id: Value,
    choices: Choices,
    /// Still to be set, last first. The model decides which efforts there are.
    settings: Vec<(Setting, String)>,
    prompting: bool,
    /// Chunks are one item until their kind or `messageId` changes, or a tool call intervenes.
    item: u64,
    last_chunk: (String, Value),
    /// The session's running total, and what this turn has added to it.
    session_cost: f64,
    cost_usd: Option<f64>,
}

impl Turn {
    pub fn new(request: &TurnRequest) -> Self {
        let settings = [(Setting::Effort, &request.effort), (Setting::Model, &request.model)];
        Self {
            request: request.clone(),
            peer: Peer::default(),
            session_id: Value::Null,
            choices: Choices::default(),
            settings: settings.iter().filter_map(|&(s, value)| Some((s, value.clone()?))).collect(),
            prompting: false,
            item: 0,
            last_chunk: Default::default(),
            session_cost: request.session.as_ref().map_or(0.0, |session| session.cost_usd),
            cost_usd: None,
        }
    }

    fn on_response(
        &mut self,
        call: Call,
        result: Result<&Value, Failure>,
        progress: &mut Progress,
    ) -> Result<(), Failure> {
        match call {
            Call::Initialize => return self.open_session(result?, progress),
            Call::NewSession => {
                let session = result?;
                self.session_id = session["sessionId"].clone();
                self.choices = Choices::of(session);
            }
            Call::ResumeSession => {
                let session = result.map_err(|failure| match failure.kind {
                    FailureKind::Incompatible => cannot_resume(),
                    _ => failure.or_lost_session(),
                })?;
                self.choices = Choices::of(session);
            }
            Call::Configure => {
                let answer = result?;
                if answer["configOptions"].is_array() {
                    self.choices = Choices::of(answer);
                }
            }
            Call::Prompt => {
                self.prompting = false;
                let answer = result?;
                progress.usage(tokens(&answer["usage"]));
                progress.finish(judge(answer["stopReason"].text()));
                return Ok(());
            }
        }
        self.configure_or_prompt(progress)
    }

    fn open_session(&mut self, agent: &Value, progress: &mut Progress) -> Result<(), Failure> {
        check_protocol(agent)?;
        let mut params = session_params(&self.request.cwd, self.request.tools.as_ref());
        let Some(session) = &self.request.session else {
            progress.send(self.peer.request(Call::NewSession, "session/new", params));
            return Ok(());
        };
        let capabilities = &agent["agentCapabilities"];
        let method = if capabilities["loadSession"] == true {
            "session/load"
        } else if capabilities["sessionCapabilities"]["resume"].is_object() {
            "session/resume"
        } else {
            return Err(cannot_resume());
        };
        self.session_id = session.id.clone().into();
        params["sessionId"] = self.session_id.clone();
        progress.send(self.peer.request(Call::ResumeSession, method, params));
        Ok(())
    }

    fn configure_or_prompt(&mut self, progress: &mut Progress) -> Result<(), Failure> {
        while let Some((setting, value)) = self.settings.pop() {
            match self.choices.change(setting, &value)? {
                Change::None => {}
                Change::NotOffered => progress.notice(&format!(
                    "The agent offers no choice of {}, so `{value}` is not used.",
                    setting.name()
                )),
                Change::Call(method, mut params) => {
                    params["sessionId"] = self.session_id.clone();
                    progress.send(self.peer.request(Call::Configure, method, params));
                    return Ok(());
                }
            }
        }
        let prompt = json!([{"type": "text", "text": self.request.prompt}]);
        let params = json!({"sessionId": self.session_id, "prompt": prompt});
        progress.send(self.peer.request(Call::Prompt, "session/prompt", params));
        progress.session(self.session_id.text(), self.session_cost);
        self.prompting = true;
        Ok(())
    }

    /// False when the update is unknown.
    fn on_update(&mut self, update: &Value, progress: &mut Progress) -> bool {
        match update["sessionUpdate"].text() {
            "agent_message_chunk" => {
                progress.text(&self.item_of(update), &update["content"].block_text())
            }
            "agent_thought_chunk" => {
                progress.thinking(&self.item_of(update), &update["content"].block_text());
            }
            "tool_call" => {
                self.item += 1;
                tools::report(update, progress);
            }
            "tool_call_update" => tools::report(update, progress),
            "plan" => {
                self.item += 1;
                progress.thinking(&format!("plan-{}", self.item), &checklist(&update["entries"]));
            }
            "usage_update" => self.on_cost(&update["cost"], progress),
            kind => return NOISE.split(' ').any(|noise| noise == kind),
        }
        true
    }

    fn item_of(&mut self, chunk: &Value) -> String {
        let origin = (chunk["sessionUpdate"].text().to_owned(), chunk["messageId"].clone());
        if mem::replace(&mut self.last_chunk, origin) != self.last_chunk {
            self.item += 1;
        }
        format!("message-{}", self.item)
    }

    fn on_cost(&mut self, cost: &Value, progress: &mut Progress) {
        let in_dollars = cost["currency"].as_str().is_none_or(|currency| currency == "USD");
        if let Some(total) = cost["amount"].as_f64().filter(|_| in_dollars) {
            let added = cost_since(mem::replace(&mut self.session_cost, total), total);
            *self.cost_usd.get_or_insert(0.0) += added;
            progress.usage(Usage { cost_usd: self.cost_usd, ..Usage::default() });
            progress.session(self.session_id.text(), total);
        }
    }
}

impl Adapter for Turn {
    fn args(&self) -> Vec<String> {
        Vec::new()
    }

    fn open(&mut self, progress: &mut Progress) {
        progress.send(self.peer.request(Call::Initialize, "initialize", client_info()));
    }

    fn receive(&mut self, message: &Value, progress: &mut Progress) {
        match self.peer.receive(message) {
            Incoming::Response(call, result) => {
                if let Err(failure) = self.on_response(call, result, progress) {
                    progress.finish(Err(failure));
                }
            }
            Incoming::Notification { method: "session/update", params } => {
                if self.prompting && !self.on_update(&params["update"], progress) {
                    progress.unrecognised(message);
                }
            }
            Incoming::Request { id, method: "session/request_permission", params } => {
                tools::ask(id, params, &self.request, progress);
            }
            Incoming::Request { id, .. } => progress.send(rpc::unsupported(id)),
            // The protocol lets a client ignore extensions.
            Incoming::Notification { method, .. } if method.starts_with('_') => {}
            Incoming::Notification { .. } | Incoming::Unknown => progress.unrecognised(message),
        }
    }

    fn interrupt(&mut self, progress: &mut Progress) -> bool {
        if self.prompting {
            progress
                .send(rpc::notification("session/cancel", json!({"sessionId": self.session_id})));
        }
        self.prompting
    }

    /// Some agents never exit by themselves, so the wait must be small beside the turn.
    fn time_to_exit(&self, worked: Duration) -> Duration {
        (worked / 20).min(Duration::from_secs(2))
    }
}

fn cannot_resume() -> Failure {
    Failure::new(FailureKind::LostSession, "The agent cannot resume a session.")
}

fn judge(stop_reason: &str) -> Result<(), Failure> {
    Err(Failure::other(match stop_reason {
        "refusal" => "The agent refused to go on.",
        "max_tokens" => "The agent stopped at its model's limit on tokens.",
        "max_turn_requests" => "The agent stopped at its limit on requests in one turn.",
        "cancelled" => "The agent cancelled its own turn.",
        _ => return Ok(()),
    }))
}

fn tokens(usage: &Value) -> Usage {
    Usage {
        input_tokens: usage["inputTokens"]
            .count()
            .saturating_add(usage["cachedWriteTokens"].count()),
        cached_tokens: usage["cachedReadTokens"].count(),
        output_tokens: usage["outputTokens"].count().saturating_add(usage["thoughtTokens"].count()),
        cost_usd: None,
    }
}

fn checklist(entries: &Value) -> String {
    let line = |entry: &Value| {
        let mark = if entry["status"] == "completed" { 'x' } else { ' ' };
        format!("- [{mark}] {}\n", entry["content"].text())
    };
    entries.list().iter().map(line).collect()
}
