//! Tool calls that wait for the hub, in the order in which they were made.

use muster_protocol::Error;
use rusqlite::OptionalExtension;

use super::{Database, from_json, to_json};
use crate::HubCall;

impl Database {
    /// False when `most` calls wait already.
    pub async fn queue_call(&self, call: &HubCall, most: u32) -> Result<bool, Error> {
        let call = to_json(call);
        self.call("save the tool call", move |connection| {
            let insert =
                "INSERT INTO outbox (call) SELECT ? WHERE (SELECT count(*) FROM outbox) < ?";
            Ok(connection.execute(insert, (call?, most))? == 1)
        })
        .await
    }

    pub async fn oldest_call(&self) -> Result<Option<HubCall>, Error> {
        self.call("read the tool calls", |connection| {
            let select = "SELECT call FROM outbox ORDER BY id LIMIT 1";
            connection.query_row(select, [], |row| from_json(row, 0)).optional()
        })
        .await
    }

    pub async fn forget_call(&self, key: String) -> Result<(), Error> {
        self.call("save the tool call", move |connection| {
            connection.execute("DELETE FROM outbox WHERE call ->> 'key' = ?", [key]).map(drop)
        })
        .await
    }
}
