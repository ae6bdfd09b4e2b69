//! Writes a step's transcript in batches, and tells one listener which runs have grown.

use std::{collections::HashMap, mem, sync::Arc, time::Duration};

use muster_protocol::{Entry, Error, RunId, StepId, limit::EVENT_TEXT_BYTES};
use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc};
use tokio_util::sync::CancellationToken;

use crate::database::Database;

pub(crate) const BACKLOG: usize = 512;
/// Short enough to read as live, and long enough to make one row of many tokens.
const BATCH_PAUSE: Duration = Duration::from_millis(40);

/// The last `seq` of each transcript that grew since the listener looked.
#[derive(Debug, Default)]
pub(crate) struct Growth {
    grown: Mutex<HashMap<RunId, u64>>,
    changed: Notify,
}

impl Growth {
    pub fn note(&self, run: &RunId, seq: u64) {
        self.grown.lock().insert(run.clone(), seq);
        self.changed.notify_one();
    }
    pub async fn next(&self) -> HashMap<RunId, u64> {
        self.changed.notified().await;
        mem::take(&mut self.grown.lock())
    }
}

pub(crate) struct Writer {
    pub database: Database,
    pub growth: Arc<Growth>,
    pub run: RunId,
    pub step: StepId,
}

impl Writer {
    /// Writes until `ended` is cancelled and nothing is left.
    pub async fn write(
        self,
        mut entries: mpsc::Receiver<Entry>,
        ended: CancellationToken,
    ) -> Result<(), Error> {
        loop {
            let mut batch = Vec::new();
            tokio::select! {
                biased;
                1.. = entries.recv_many(&mut batch, BACKLOG) => {}
                () = ended.cancelled() => {
                    entries.close();
                    if entries.recv_many(&mut batch, BACKLOG).await == 0 {
                        return Ok(());
                    }
                }
            }
            let keeping_up = batch.len() < BACKLOG / 8;
            let seq = self
                .database
                .append(self.run.clone(), self.step.clone(), join_pieces(batch))
                .await?;
            self.growth.note(&self.run, seq);
            if keeping_up {
                ended.run_until_cancelled(tokio::time::sleep(BATCH_PAUSE)).await;
            }
        }
    }
}

fn join_pieces(batch: Vec<Entry>) -> Vec<Entry> {
    let mut joined: Vec<Entry> = Vec::with_capacity(batch.len());
    for entry in batch {
        match joined.last_mut().and_then(|last| continuation(last, &entry)) {
            Some((text, more)) if text.len() + more.len() <= EVENT_TEXT_BYTES => {
                text.push_str(more)
            }
            _ => joined.push(entry),
        }
    }
    joined
}

/// Both texts, when `next` carries on from `last`.
fn continuation<'a>(last: &'a mut Entry, next: &'a Entry) -> Option<(&'a mut String, &'a str)> {
    match (last, next) {
        (Entry::Text { item, text }, Entry::Text { item: next_item, text: more })
        | (Entry::Thinking { item, text }, Entry::Thinking { item: next_item, text: more }) => {
            (item == next_item).then_some((text, more))
        }
        (Entry::Output { text }, Entry::Output { text: more }) => Some((text, more)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn entry((kind, text): &(u8, String)) -> Entry {
        let text = text.clone();
        match kind {
            0 | 1 => Entry::Text { item: kind.to_string(), text },
            2 => Entry::Thinking { item: "0".into(), text },
            _ => Entry::Output { text },
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_neighbours_of_one_item_are_joined(pieces in prop::collection::vec((0..4u8, "[a-z]{1,3}"), 0..20)) {
            let runs = pieces.chunk_by(|a, b| a.0 == b.0);
            let expected = runs.map(|run| entry(&(run[0].0, run.iter().map(|piece| piece.1.as_str()).collect())));
            prop_assert_eq!(join_pieces(pieces.iter().map(entry).collect()), expected.collect::<Vec<_>>());
        }
    }
}
