//! What the suites that run on both databases share.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Postgres;

/// An empty place for a store.
#[derive(Debug)]
pub enum TestDatabase {
    Sqlite(TempDir),
    Postgres(Postgres),
}

impl TestDatabase {
    pub fn sqlite() -> Self {
        Self::Sqlite(TempDir::new().expect("make a temporary folder"))
    }

    pub fn postgres() -> Self {
        Self::Postgres(Postgres::start())
    }

    pub fn url(&self) -> String {
        match self {
            Self::Sqlite(folder) => format!("sqlite:{}", folder.path().join("hub.db").display()),
            Self::Postgres(database) => database.url(),
        }
    }
}

/// Makes two tests of each `async fn(&TestDatabase)`, one for each database.
#[macro_export]
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test(&$crate::TestDatabase::sqlite()).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$test(&$crate::TestDatabase::postgres()).await;
            }
        }
    )*};
}

/// A running run with one result, as JSON. Its ids and its branch end in `name`.
pub fn sample_run(name: &str) -> Value {
    json!({
        "id": format!("run_{name}"), "revision": 1, "projectId": "prj_unknown",
        "threadId": format!("chn_{name}"), "machineId": "mch_laptop", "workflow": "single",
        "title": "Fix it", "task": "Fix it", "repo": "/code/shop",
        "base": { "name": "main", "commit": "c0" }, "agents": [], "trust": "standard",
        "ask": "beyond_trust", "limits": {}, "context": [], "demo": false, "status": "running",
        "verdict": "unknown", "steps": [], "messages": [], "approvals": [],
        "results": [{
            "name": "result", "branch": format!("muster/{name}"), "commit": "c1", "tree": "t1",
            "baseCommit": "base", "reviewId": format!("rvw_{name}"), "merges": [],
            "totals": { "files": 1, "additions": 1, "deletions": 0 },
        }],
        "usage": { "inputTokens": 0, "cachedTokens": 0, "outputTokens": 0 }, "archived": false,
        "createdAt": "2026-01-01T00:00:00Z", "updatedAt": "2026-01-01T00:00:00Z",
    })
}
