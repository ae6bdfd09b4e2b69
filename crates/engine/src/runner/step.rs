//! The journal's one mechanism: save the intent, act, save the outcome.

use std::{mem, sync::Arc};

use muster_protocol::{Entry, Error, Step, StepId, StepKind, StepStatus, Timestamp};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Runner;
use crate::{
    Halt,
    database::Record,
    slots::{Slot, Slots},
    state::RunState,
    transcript::{BACKLOG, Writer},
};

pub(super) struct Intent<'a> {
    kind: StepKind,
    title: String,
    role: Option<String>,
    slots: Option<&'a Slots>,
}

impl<'a> Intent<'a> {
    pub fn new(kind: StepKind, title: impl Into<String>) -> Self {
        Self { kind, title: title.into(), role: None, slots: None }
    }

    pub fn by(self, role: &str) -> Self {
        Self { role: Some(role.to_owned()), ..self }
    }

    pub fn needing(self, slots: &'a Slots) -> Self {
        Self { slots: Some(slots), ..self }
    }
}

/// Names a step's outcome within its segment.
pub(super) struct Key {
    pub name: String,
    /// The tree that the outcome holds for, or empty when it holds for any.
    pub tree: String,
}

impl Key {
    pub fn new(kind: &str, name: &str) -> Self {
        Self { name: format!("{kind}/{name}"), tree: String::new() }
    }
}

type Edit = Box<dyn FnOnce(&mut RunState) + Send>;

/// What is saved in the one write that ends a step.
#[derive(Default)]
struct Ending {
    edits: Vec<Edit>,
    record: Option<Record>,
}

/// A step that is acting.
#[derive(Clone)]
pub(super) struct OpenStep {
    pub id: StepId,
    pub log: mpsc::Sender<Entry>,
    ending: Arc<Mutex<Ending>>,
}

impl OpenStep {
    /// Saved in the same write as the step's ending, however it ends.
    pub fn at_end(&self, edit: impl FnOnce(&mut RunState) + Send + 'static) {
        self.ending.lock().edits.push(Box::new(edit));
    }

    pub fn describe(&self, edit: impl FnOnce(&mut Step) + Send + 'static) {
        let id = self.id.clone();
        self.at_end(move |state| state.step(&id).map_or((), edit));
    }

    pub fn notice(&self, text: String) {
        self.describe(|step| step.notices.push(text));
    }

    pub async fn write(&self, entry: Entry) {
        // A writer that has failed has stopped the run.
        let _ = self.log.send(entry).await;
    }
}

impl Runner {
    /// A step that acts once: a later attempt at this segment is handed its outcome.
    pub(super) async fn journaled<T, F>(
        &self,
        key: &Key,
        intent: Intent<'_>,
        act: impl FnOnce(OpenStep) -> F,
    ) -> Result<T, Halt>
    where
        T: Serialize + DeserializeOwned + Send + 'static,
        F: Future<Output = Result<T, Halt>>,
    {
        if let Some(outcome) = self.recorded(key).await? {
            return Ok(outcome);
        }
        self.step(intent, |step| async move {
            let value = act(step.clone()).await?;
            let outcome =
                serde_json::to_value(&value).map_err(|cause| Error::internal(cause.to_string()))?;
            step.ending.lock().record =
                Some(Record { key: key.name.clone(), tree: key.tree.clone(), outcome });
            Ok(value)
        })
        .await
    }

    pub(super) async fn recorded<T: DeserializeOwned + Send + 'static>(
        &self,
        key: &Key,
    ) -> Result<Option<T>, Halt> {
        let (run, segment) = (self.handle.id.clone(), self.handle.state().private.segment);
        Ok(self
            .engine
            .0
            .database
            .recorded(run, segment, key.name.clone(), key.tree.clone())
            .await?)
    }

    pub(super) async fn step<T, F>(
        &self,
        intent: Intent<'_>,
        act: impl FnOnce(OpenStep) -> F,
    ) -> Result<T, Halt>
    where
        F: Future<Output = Result<T, Halt>>,
    {
        let (id, _slot) = self.open_step(&intent).await?;
        let (log, entries) = mpsc::channel(BACKLOG);
        let step = OpenStep { id: id.clone(), log, ending: Arc::default() };

        let ended = CancellationToken::new();
        let shared = &self.engine.0;
        let writer = Writer {
            database: shared.database.clone(),
            growth: shared.growth.clone(),
            run: self.handle.id.clone(),
            step: id.clone(),
        };
        let (outcome, ()) = tokio::join!(
            async {
                let _end = ended.drop_guard_ref();
                Box::pin(act(step.clone())).await
            },
            async {
                if let Err(error) = writer.write(entries, ended.clone()).await {
                    self.stopper.stop(error.into());
                }
            },
        );

        let halt = outcome.as_ref().err();
        let (status, detail) = (
            halt.map_or(StepStatus::Done, Halt::step_status),
            halt.map(|halt| halt.reason.clone()),
        );
        let Ending { edits, record } = mem::take(&mut *step.ending.lock());
        let close = move |state: &mut RunState| {
            if let Some(step) = state.step(&id) {
                (step.status, step.detail, step.ended_at) =
                    (status, detail, Some(Timestamp::now()));
            }
            edits.into_iter().for_each(|edit| edit(state));
        };
        // Make room first: losing this write would repeat a step that has finished.
        if shared.disk.is_nearly_full() {
            shared.disk.release_reserve();
            self.stopper.stop(Error::storage_full("go on with this run").into());
        }
        self.handle.update_with(record, close).await?;
        outcome
    }

    async fn open_step(&self, intent: &Intent<'_>) -> Result<(StepId, Option<Slot>), Halt> {
        // Work is committed even when the run is being stopped.
        if intent.kind != StepKind::Commit {
            self.stopper.check()?;
        }
        let slot = intent.slots.and_then(Slots::try_take);
        let queue = intent.slots.filter(|_| slot.is_none());
        let id = StepId::generate();
        let step = Step {
            id: id.clone(),
            kind: intent.kind,
            role: intent.role.clone(),
            status: if queue.is_some() { StepStatus::Queued } else { StepStatus::Running },
            title: intent.title.clone(),
            detail: None,
            answer: None,
            notices: Vec::new(),
            usage: None,
            sandbox: None,
            started_at: Timestamp::now(),
            ended_at: None,
        };
        self.handle.update(|state| state.run.steps.push(step)).await?;
        let Some(queue) = queue else { return Ok((id, slot)) };

        let slot = self.stopper.unless_stopped(queue.take()).await?;
        let start = |step: &mut Step| {
            (step.status, step.started_at) = (StepStatus::Running, Timestamp::now())
        };
        self.handle.update(|state| state.step(&id).map(start)).await?;
        Ok((id, Some(slot)))
    }
}
