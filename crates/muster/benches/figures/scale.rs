//! Reads whose cost must not grow with what is stored. Each size has a hub of its own.

use std::time::Instant;

use muster_protocol::{ChannelId, Run, RunId, Timestamp};
use muster_store::{Store, StoreLocation};
use muster_testkit::{Muster, Server};
use serde_json::{Value, json};

use crate::{figure, medians, milliseconds, muster, run, section};

const EVENTS: usize = 100_000;
const RUNS: usize = 10_000;
const REQUESTS: usize = 301;
const TARGET_RATIO: f64 = 1.5;

const VERBS: [&str; 5] = ["Fix", "Document", "Refactor", "Test", "Simplify"];
const PARTS: [&str; 7] = ["login", "billing", "search", "upload", "export", "settings", "cache"];

pub fn transcript() {
    section(
        "The last page of a transcript",
        &format!(
            "An agent reports tool calls until its run has that many events. One GET, over TCP.\n\
             Median of {REQUESTS}."
        ),
    );
    let [small, large] = [EVENTS / 10, EVENTS].map(|events| {
        let muster = muster();
        let server = muster.serve(&[]);
        let repo = run::prepare(&muster, "busy", &["sh", run::AGENT, &(events / 2).to_string()]);
        let request =
            json!({ "task": "Read", "repo": repo.path(), "agent": "busy", "trust": "full" });
        server.post("W/repositories", json!({ "path": repo.path() }));
        let id = server.post("W/runs", request).1["id"].as_str().unwrap().to_owned();
        server.wait_for_run(&id, |run| run["status"] == "done");
        let path = format!("W/runs/{id}/transcript");
        let page = server.get(&path).1;
        let last = page["events"].as_array().unwrap().last().unwrap()["seq"].as_u64().unwrap();
        assert!(last >= events as u64, "the transcript has only {last} events");
        (server, path, muster)
    });
    compare("events", EVENTS, (&small.0, &small.1), (&large.0, &large.1));
}

pub fn search() {
    section(
        "A search of runs",
        &format!(
            "One real run is copied into the store under other tasks. One GET, over TCP.\n\
             Median of {REQUESTS}."
        ),
    );
    let [small, large] = [RUNS / 10, RUNS].map(|runs| {
        let muster = muster();
        let repo = run::prepare(&muster, "instant", &["sh", run::AGENT]);
        seed(&muster, run::once(&muster, &repo, "instant", run::CHECK).0, runs);
        (muster.serve(&[]), muster)
    });
    for (name, query, rows) in [
        ("A word that a seventh of them hold", "billing", 25),
        ("Two words, the last unfinished", "fix+bill", 25),
        ("A word that only the oldest holds", "heisenbug", 1),
    ] {
        println!("  {name}");
        let path = format!("W/runs?query={query}&limit=25");
        for server in [&small.0, &large.0] {
            assert_eq!(server.get(&path).1["runs"].as_array().unwrap().len(), rows);
        }
        compare("runs", RUNS, (&small.0, &path), (&large.0, &path));
    }
}

fn seed(muster: &Muster, template: Value, count: usize) {
    let template: Run = serde_json::from_value(template).unwrap();
    let copy = |n: usize| {
        let detail = if n == count - 1 { "heisenbug" } else { "problem" };
        let task = format!("{} the {} {detail} in ticket {n}", VERBS[n % 5], PARTS[n % 7]);
        let mut run = Run { title: task.clone(), task, ..template.clone() };
        (run.id, run.thread_id) = (RunId::generate(), ChannelId::generate());
        run.created_at = Timestamp::from_millis(template.created_at.millis() - 60_000 * n as i64);
        run.results[0].review_id = muster_protocol::ReviewId::generate();
        run
    };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store = Store::open(StoreLocation::Sqlite(muster.home().join("hub.db"))).await.unwrap();
        let workspace = store.first_owner("owner").await.unwrap().workspace_id;
        let machine = store.machine(&workspace, &template.machine_id).await.unwrap().unwrap();
        store.save_report(&machine, (1..count).rev().map(copy).collect()).await.unwrap();
        store.close().await;
    });
}

fn compare(noun: &str, size: usize, small: (&Server, &str), large: (&Server, &str)) {
    let time = |(server, path): (&Server, &str)| {
        let started = Instant::now();
        assert_eq!(server.fetch(path).status, 200);
        milliseconds(started)
    };
    let [at_a_tenth, at_size] = medians(REQUESTS, [&|| time(small), &|| time(large)]);
    figure(&format!("  {} {noun}", size / 10), at_a_tenth, "ms", None);
    figure(&format!("  {size} {noun}"), at_size, "ms", None);
    figure("  Ten times the size takes", at_size / at_a_tenth, "×", Some(TARGET_RATIO));
}
