use muster_protocol::Change;
use muster_store::{Backlog, KEPT_EVENTS};
use muster_testkit::{TestDatabase, on_both_databases};
use tokio::task::JoinSet;

use crate::{Fixture, open};

on_both_databases!(a_reader_misses_nothing_of_concurrent_writers, an_old_or_foreign_cursor_is_lost);

async fn a_reader_misses_nothing_of_concurrent_writers(database: &TestDatabase) {
    let Fixture { store, owner, .. } = Fixture::new(database).await;
    let stores = [store.clone(), open(&database.url()).await.unwrap()];
    let mut writers = JoinSet::new();
    for store in stores.iter().cycle().take(50) {
        let (store, owner) = (store.clone(), owner.clone());
        writers.spawn(async move { store.create_project(&owner, "shop").await.unwrap() });
    }
    let mut cursors = Vec::new();
    loop {
        let is_last = writers.join_next().await.transpose().unwrap().is_none();
        let after = cursors.last().copied().unwrap_or(0);
        let Backlog::Events(events) = store.events_after(&owner.workspace_id, after).await.unwrap()
        else {
            panic!("a gap after {after}");
        };
        cursors.extend(events.iter().filter_map(|event| event.cursor));
        if is_last {
            break;
        }
    }
    assert_eq!(cursors, Vec::from_iter(1..=50));
}

async fn an_old_or_foreign_cursor_is_lost(database: &TestDatabase) {
    let Fixture { store, owner, .. } = Fixture::new(database).await;
    let (workspace, latest) = (&owner.workspace_id, KEPT_EVENTS + 100);
    for _ in 0..latest {
        store.log(workspace, Change::Machines).await.unwrap();
    }
    for cursor in [0, 99, latest + 1, u64::MAX] {
        assert_eq!(store.events_after(workspace, cursor).await.unwrap(), Backlog::Lost { latest });
    }
    let kept = store.events_after(workspace, 100).await.unwrap();
    assert!(matches!(kept, Backlog::Events(events) if events.len() as u64 == KEPT_EVENTS));
}
