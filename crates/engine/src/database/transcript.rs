//! Transcript events. Every page is one range of an index, so its cost does not grow with the run.

use muster_protocol::{
    Entry, Error, RunId, StepId, Timestamp, TranscriptEvent, TranscriptPage, TranscriptQuery,
    limit::TRANSCRIPT_PAGE_EVENTS,
};
use rusqlite::{TransactionBehavior, params};

use super::{Database, from_json, id_at, signed, to_json};

const DEFAULT_PAGE_EVENTS: u32 = 200;
/// A page of long tool outputs ends early.
const PAGE_BYTES: usize = 2 << 20;

impl Database {
    /// Returns the last event's `seq`.
    pub async fn append(
        &self,
        run: RunId,
        step: StepId,
        entries: Vec<Entry>,
    ) -> Result<u64, Error> {
        let at = Timestamp::now().millis();
        self.call("save the transcript", move |connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut seq: i64 = transaction
                .prepare_cached("SELECT coalesce(max(seq), 0) FROM transcript WHERE run_id = ?")?
                .query_row([run.as_str()], |row| row.get(0))?;
            for entry in entries {
                seq += 1;
                transaction
                    .prepare_cached("INSERT INTO transcript VALUES (?, ?, ?, ?, ?)")?
                    .execute(params![run.as_str(), seq, step.as_str(), at, to_json(&entry)?])?;
            }
            transaction.commit()?;
            Ok(seq.cast_unsigned())
        })
        .await
    }

    pub async fn transcript(
        &self,
        run: RunId,
        query: TranscriptQuery,
    ) -> Result<TranscriptPage, Error> {
        let limit =
            query.limit.unwrap_or(DEFAULT_PAGE_EVENTS).clamp(1, TRANSCRIPT_PAGE_EVENTS) as usize;
        let forwards = query.after.is_some();
        let (index, of_step) = match query.step_id {
            Some(_) => ("INDEXED BY transcript_by_step", "step_id = ?2"),
            None => ("", "?2 IS NULL"),
        };
        let sql = format!(
            "SELECT seq, step_id, at, entry FROM transcript {index}
             WHERE run_id = ?1 AND {of_step} AND seq > ?3 AND seq < ?4 ORDER BY seq {}",
            if forwards { "ASC" } else { "DESC" },
        );
        self.call("read the transcript", move |connection| {
            let mut statement = connection.prepare_cached(&sql)?;
            let step = query.step_id.as_ref().map(StepId::as_str);
            let (after, before) =
                (query.after.map_or(0, signed), query.before.map_or(i64::MAX, signed));
            let mut rows = statement.query(params![run.as_str(), step, after, before])?;
            let (mut page, mut bytes) = (TranscriptPage { events: Vec::new(), has_more: false }, 0);
            while let Some(row) = rows.next()? {
                if page.events.len() == limit || bytes > PAGE_BYTES {
                    page.has_more = true;
                    break;
                }
                bytes += row.get_ref(3)?.as_bytes()?.len();
                page.events.push(TranscriptEvent {
                    seq: row.get::<_, i64>(0)?.cast_unsigned(),
                    step_id: id_at(row, 1)?,
                    at: Timestamp::from_millis(row.get(2)?),
                    entry: from_json(row, 3)?,
                });
            }
            if !forwards {
                page.events.reverse();
            }
            Ok(page)
        })
        .await
    }
}
