//! An agent's turn: its prompt, its retries, its session, and the commit that follows it.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use muster_agents::{FailureKind, TurnOutcome, TurnRequest};
use muster_git::Commit;
use muster_process::Confinement;
use muster_protocol::{
    Cause, Delivery, Entry, Error, Message, RunAgent, SandboxLevel, StepKind, StepStatus, clip,
    limit,
};
use serde::Serialize;

use super::{
    Runner, Worktree,
    step::{Intent, Key, OpenStep},
};
use crate::{
    Halt, context, prompt,
    state::{Conversation, RunState},
    tools::Caller,
};

/// Only a backstop: the run's own limits end a turn, and a person may take days to approve.
const TURN_DEADLINE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// How much of a lost conversation is retold.
const RETOLD_TURNS: usize = 8;
const RETOLD_BYTES: usize = 4 * 1024;

/// What a workflow has to say to an agent. People's unanswered messages are added to it.
#[derive(Debug)]
pub struct Brief {
    /// All that a new session must know. A session that holds it is not told again.
    pub briefing: String,
    /// What this turn is for, beyond that.
    pub instruction: String,
}

#[derive(Serialize)]
struct PromptValues<'a> {
    briefing: &'a str,
    history: Vec<Exchange>,
    messages: Vec<String>,
    instruction: &'a str,
    cut_short: bool,
}

#[derive(Serialize)]
struct Exchange {
    messages: Vec<String>,
    answer: String,
}

struct Turn<'a> {
    worktree: &'a Worktree,
    agent: &'a RunAgent,
    brief: &'a Brief,
}

impl Runner {
    /// Has `agent` work in `worktree`, and commits what it made.
    pub async fn turn(
        &self,
        key: &str,
        worktree: &Worktree,
        agent: &RunAgent,
        brief: &Brief,
    ) -> Result<Commit, Halt> {
        let turn = Turn { worktree, agent, brief };
        let mut waits = self.engine.settings().machine.retry_seconds.clone().into_iter();
        let turn_key = Key::new("turn", key);
        while self.recorded::<String>(&turn_key).await?.is_none() {
            if let Some(halt) = self.spent().bars_turn(&self.handle.state().run.limits) {
                return Err(halt);
            }
            // People can watch the work from its first edit.
            self.publish(worktree, &self.worktree_state(worktree)?.head).await?;
            let next_wait = waits.next();
            let intent = Intent::new(StepKind::Turn, &agent.name)
                .by(&agent.role)
                .needing(&self.engine.0.agent_slots);
            match (
                self.journaled(&turn_key, intent, |step| self.take_turn(&turn, next_wait, step))
                    .await,
                next_wait,
            ) {
                (Ok(_), _) => break,
                (Err(halt), Some(seconds)) if halt.cause == Cause::Transient => {
                    self.keep_work().await;
                    if self.spent().bars_turn(&self.handle.state().run.limits).is_none() {
                        self.stopper
                            .unless_stopped(tokio::time::sleep(Duration::from_secs(seconds.into())))
                            .await?;
                    }
                }
                (Err(halt), _) => return Err(halt),
            }
        }
        self.commit(key, worktree).await
    }

    /// Returns the agent's answer.
    async fn take_turn(
        &self,
        turn: &Turn<'_>,
        next_wait: Option<u32>,
        step: OpenStep,
    ) -> Result<String, Halt> {
        let role = turn.agent.role.clone();
        let mut conversation =
            self.handle.state().private.conversations.get(&role).cloned().unwrap_or_default();
        let mut outcome = self.prompt_agent(turn, &conversation, &step).await?;
        if conversation.session.is_some()
            && outcome.failure.as_ref().is_some_and(|f| f.kind == FailureKind::LostSession)
        {
            let text = "The agent's session could not be resumed, so a new one began with a summary of this run.";
            step.notice(text.to_owned());
            conversation =
                Conversation { cut_short: conversation.cut_short, ..Conversation::default() };
            outcome = self.prompt_agent(turn, &conversation, &step).await?;
        }

        let TurnOutcome { answer, usage, failure } = outcome;
        let shown = (!answer.trim().is_empty()).then(|| clip(&answer, limit::EVENT_TEXT_BYTES));
        step.describe(move |step| (step.answer, step.usage) = (shown, Some(usage)));
        if let Some(failure) = failure {
            self.stopper.check()?;
            if let Some(seconds) = next_wait.filter(|_| failure.kind == FailureKind::Transient) {
                step.notice(format!(
                    "This kind of failure often passes. The next try is in {seconds} s."
                ));
            }
            return Err(failure.into());
        }

        let blocked = prompt::blocked_reason(&answer);
        let has_answered = blocked.is_none();
        step.at_end(move |state| {
            let conversation = state.conversation(&role);
            (conversation.briefed, conversation.cut_short) =
                (conversation.session.is_some(), false);
            if has_answered {
                state.private.unanswered =
                    state.queued_messages().map(|message| message.id.clone()).collect();
            }
        });
        // Left unrecorded, so that Resume gives the agent another turn.
        if let Some(reason) = blocked {
            step.describe(|step| (step.status, step.detail) = (StepStatus::Done, None));
            let reason = if reason.is_empty() {
                "The agent could not do this, and gave no reason."
            } else {
                reason
            };
            return Err(Halt::new(Cause::Blocked, clip(reason, 2000))
                .with_hint("Reply with what the agent needs."));
        }
        Ok(answer)
    }

    async fn prompt_agent(
        &self,
        turn: &Turn<'_>,
        conversation: &Conversation,
        step: &OpenStep,
    ) -> Result<TurnOutcome, Halt> {
        let (state, settings) = (self.handle.state(), self.engine.settings());
        let provider = settings.provider_for(turn.agent, state.run.trust)?;
        let sandbox = provider.sandbox(&self.engine.0.programs, state.run.trust).await?;
        let prompt = write_prompt(&state, turn, conversation)?;
        let opening = Conversation { cut_short: true, ..conversation.clone() };
        self.handle
            .update(|next| {
                next.deliver(&state.private.unanswered, &step.id, Delivery::Delivered);
                next.edit_worktree(&turn.worktree.name, |kept| kept.uncommitted = true);
                *next.conversation(&turn.agent.role) = opening;
                if let Some(step) = next.step(&step.id) {
                    step.sandbox = Some(sandbox).filter(|level| *level != SandboxLevel::None);
                }
            })
            .await?;
        self.lay_out_context(turn.worktree).await?;
        step.write(Entry::Prompt { text: clip(&prompt, limit::EVENT_TEXT_BYTES) }).await;

        let (run, agent) = (self.handle.id.clone(), turn.agent.id.clone());
        self.engine.0.database.note_workdir(&agent, &run, &turn.worktree.name).await?;
        let mut pass =
            self.engine.0.desk.admit(Caller { run, step: step.id.clone(), agent }).await?;
        let request = TurnRequest {
            cwd: turn.worktree.git.path().to_owned(),
            prompt,
            session: conversation.session.clone(),
            model: turn.agent.model.clone(),
            effort: turn.agent.effort.clone(),
            trust: state.run.trust,
            ask: state.run.ask,
            confinement: self.confinement(turn.worktree),
            tools: Some(pass.tools.clone()),
            max_cost_usd: self.spent().cost_left(&state.run.limits),
            stall: Duration::from_secs(settings.machine.stall_seconds.into()),
            deadline: TURN_DEADLINE,
        };
        let ended = self.stopper.token.child_token();
        let working = async {
            let _end = ended.drop_guard_ref();
            self.attend(provider, request, &turn.agent.role, turn.worktree, step).await
        };
        let verifying = self.serve_verifications(&mut pass.verifications, turn.worktree, &ended);
        Ok(tokio::join!(working, verifying).0)
    }

    /// The caches are this repository's agents' alone, so that none can reach a check through them.
    fn confinement(&self, worktree: &Worktree) -> Confinement {
        let (home, git_folder) = (&self.engine.0.home, worktree.git.git_folder());
        let mut repository = DefaultHasher::new();
        git_folder.hash(&mut repository);
        Confinement {
            writable: vec![worktree.git.path().to_owned()],
            readable: vec![git_folder.to_owned()],
            hidden: vec![home.clone()],
            caches: Some(home.join(format!("caches/agents/{:016x}", repository.finish()))),
            ..Confinement::default()
        }
    }

    pub(super) async fn lay_out_context(&self, worktree: &Worktree) -> Result<(), Error> {
        context::lay_out(
            self.engine.context_folder(&self.handle.id),
            worktree.git.path().to_owned(),
        )
        .await
    }
}

fn write_prompt(
    state: &RunState,
    turn: &Turn<'_>,
    conversation: &Conversation,
) -> Result<String, Error> {
    let unanswered =
        state.run.messages.iter().filter(|message| state.private.unanswered.contains(&message.id));
    let messages: Vec<_> = unanswered.map(as_prompt).collect();
    let has_news = !messages.is_empty() || !turn.brief.instruction.is_empty();
    let values = PromptValues {
        briefing: if conversation.briefed && has_news { "" } else { &turn.brief.briefing },
        history: if conversation.briefed { Vec::new() } else { history(state, &turn.agent.role) },
        messages,
        instruction: &turn.brief.instruction,
        cut_short: conversation.cut_short,
    };
    prompt::render(include_str!("../../prompts/turn.md"), &values)
}

pub(super) fn as_prompt(message: &Message) -> String {
    let attached = message.attachments.iter().map(|path| format!("\n\nAttached: {path}"));
    std::iter::once(message.text.clone()).chain(attached).collect()
}

/// The role's last finished turns, each with the messages that it answered.
fn history(state: &RunState, role: &str) -> Vec<Exchange> {
    let steps = state.run.steps.iter();
    let turns: Vec<_> = steps
        .filter(|step| step.role.as_deref() == Some(role) && step.status == StepStatus::Done)
        .collect();
    let retell = |text: &str| clip(text, RETOLD_BYTES);
    turns[turns.len().saturating_sub(RETOLD_TURNS)..]
        .iter()
        .map(|step| {
            let messages = state
                .run
                .messages
                .iter()
                .filter(|message| message.step_id.as_ref() == Some(&step.id));
            let messages = messages.map(|message| retell(&as_prompt(message))).collect();
            Exchange { messages, answer: retell(step.answer.as_deref().unwrap_or_default()) }
        })
        .collect()
}
