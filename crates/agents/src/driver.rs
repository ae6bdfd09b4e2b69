//! Runs one turn of any adapter. Stop and the deadline win over everything, including a caller
//! that has stopped reading events, and no process outlives the turn.

use std::{future, time::Duration};

use muster_process::Programs;
use serde_json::Value;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep, timeout},
};

use crate::{
    AgentEvent, Failure, FailureKind, Provider, Steer, TurnChannels, TurnOutcome, TurnRequest,
    adapter::{Adapter, Steering},
    connection::{Connection, Received},
    progress::Progress,
};

/// How long a stopped CLI has to report its usage, and a caller to take the last events.
const LAST_WORD: Duration = Duration::from_millis(250);

struct Driver<'a> {
    name: &'a str,
    adapter: Box<dyn Adapter>,
    connection: Connection,
    progress: Progress,
    events: mpsc::Sender<AgentEvent>,
    steering: Option<mpsc::Receiver<Steer>>,
    /// The id of the question that a person is looking at, and their answer.
    approval: Option<(Value, oneshot::Receiver<bool>)>,
    open_calls: watch::Receiver<usize>,
    stall: Duration,
    began: Instant,
}

pub(crate) async fn run(
    provider: &Provider,
    programs: &Programs,
    adapter: Box<dyn Adapter>,
    request: &TurnRequest,
    TurnChannels { events, steering, cancel }: TurnChannels,
) -> TurnOutcome {
    let steering = (adapter.steering() != Steering::Never).then_some(steering);
    // The program's own deadline is only a backstop for the one below.
    let backstop = request.deadline.saturating_add(Duration::from_secs(10));
    let program = provider.turn_program(request, backstop).args(adapter.args());
    let connection = match cancel.run_until_cancelled(Connection::open(programs, program)).await {
        Some(Ok(connection)) => connection,
        Some(Err(failure)) => return failure.into(),
        None => return Failure::cancelled().into(),
    };
    let mut driver = Driver {
        name: &provider.name,
        adapter,
        connection,
        progress: Progress::new(request),
        events,
        steering,
        approval: None,
        open_calls: request
            .tools
            .as_ref()
            .map_or_else(|| watch::channel(0).1, |tools| tools.open_calls.clone()),
        stall: request.stall,
        began: Instant::now(),
    };
    driver.adapter.open(&mut driver.progress);

    let cut_short = tokio::select! {
        biased;
        () = cancel.cancelled() => Some(Failure::cancelled()),
        () = sleep(request.deadline) => {
            let limit = in_words(request.deadline);
            Some(Failure::other(format!("{} did not finish within {limit}.", provider.name)))
        }
        () = driver.converse() => None,
    };
    (driver.steering, driver.approval) = (None, None);
    if let Some(failure) = cut_short {
        driver.interrupt(failure).await;
    }
    driver.connection.end().await;
    let _ = timeout(LAST_WORD, driver.report()).await;
    driver.progress.into_outcome()
}

impl Driver<'_> {
    /// Returns when the turn has ended and the CLI has exited or had its time to. Safe to cancel.
    async fn converse(&mut self) {
        let mut exit_by = None;
        loop {
            for message in self.progress.messages.drain(..) {
                self.connection.send(&message);
            }
            if self.progress.end.is_some() {
                self.progress.questions.clear();
                self.steering = None;
                self.connection.close_input();
                let time_to_exit = self.adapter.time_to_exit(self.began.elapsed());
                exit_by.get_or_insert(Instant::now() + time_to_exit);
            } else {
                exit_by = None;
            }
            self.raise_first_question();
            self.report().await;

            let patience = exit_by.map_or(self.stall, |by| by.duration_since(Instant::now()));
            let may_steer = self.adapter.steering() == Steering::Open;
            let awaits_tool = *self.open_calls.borrow_and_update() > 0 && exit_by.is_none();
            if patience.is_zero() && exit_by.is_some() {
                return;
            }
            tokio::select! {
                received = self.connection.next() => match received {
                    Received::Message(message) => {
                        self.adapter.receive(&message, &mut self.progress);
                    }
                    Received::Unreadable(what) => self.progress.unreadable(&what),
                    Received::Closed => return self.closed().await,
                },
                steer = next_steer(&mut self.steering), if may_steer => {
                    self.adapter.steer(steer, &mut self.progress);
                }
                allowed = decision(&mut self.approval) => {
                    self.approval = None;
                    if let Some(question) = self.progress.questions.pop_front() {
                        self.progress.answer(question, allowed);
                    }
                }
                Ok(()) = self.open_calls.changed() => {}
                () = sleep(patience), if self.approval.is_none() && !awaits_tool => {
                    return self.silent();
                }
            }
        }
    }

    /// Keeps the open approval in step with the oldest question, which the CLI may withdraw.
    fn raise_first_question(&mut self) {
        let first = self.progress.questions.front();
        if first.map(|question| &question.id) == self.approval.as_ref().map(|(id, _)| id) {
            return;
        }
        self.approval = first.map(|question| {
            let (answer, decision) = oneshot::channel();
            let (title, detail) = (question.title.clone(), question.detail.clone());
            self.progress.events.push_back(AgentEvent::Approval { title, detail, answer });
            (question.id.clone(), decision)
        });
    }

    /// Safe to cancel: an event leaves the queue only once there is room for it.
    async fn report(&mut self) {
        while !self.progress.events.is_empty() {
            let room = self.events.reserve().await;
            if let (Ok(room), Some(event)) = (room, self.progress.events.pop_front()) {
                room.send(event);
            }
        }
    }

    async fn closed(&mut self) {
        if self.progress.end.is_none() {
            let failure = self.connection.early_exit(self.name).await;
            self.progress.finish(Err(failure));
        }
    }

    fn silent(&mut self) {
        let message = format!("{} said nothing for {}.", self.name, in_words(self.stall));
        self.progress.finish(Err(Failure::new(FailureKind::Stalled, message)));
    }

    /// Ends the turn with `failure`, unless the agent had already finished.
    async fn interrupt(&mut self, failure: Failure) {
        if self.progress.end.is_some() {
            return;
        }
        self.progress.stop_allowing();
        if self.adapter.interrupt(&mut self.progress) {
            let _ = timeout(LAST_WORD, self.converse()).await;
        }
        self.progress.end = Some(Err(failure));
    }
}

async fn next_steer(steering: &mut Option<mpsc::Receiver<Steer>>) -> Steer {
    if let Some(steering) = steering
        && let Some(steer) = steering.recv().await
    {
        return steer;
    }
    future::pending().await
}

async fn decision(approval: &mut Option<(Value, oneshot::Receiver<bool>)>) -> bool {
    match approval {
        Some((_, answer)) => answer.await.unwrap_or(false),
        None => future::pending().await,
    }
}

fn in_words(duration: Duration) -> String {
    match duration.as_secs() {
        1 => "a second".to_owned(),
        0 => format!("{} ms", duration.as_millis()),
        seconds @ ..120 => format!("{seconds} seconds"),
        seconds => format!("{} minutes", seconds / 60),
    }
}
