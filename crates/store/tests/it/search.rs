use muster_protocol::{ErrorCode, Run, RunQuery, RunStatus, Timestamp, limit::TEXT_BYTES};
use muster_testkit::{TestDatabase, on_both_databases};

use crate::{Fixture, run};

on_both_databases!(
    runs_are_found_by_words_in_any_script_and_by_name,
    filters_follow_a_run_as_it_changes,
    pages_hold_each_run_once_newest_first,
    the_longest_task_can_be_searched,
);

fn text(query: &str) -> RunQuery {
    RunQuery { query: Some(query.to_owned()), ..Default::default() }
}

async fn runs_are_found_by_words_in_any_script_and_by_name(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    for (name, task) in [
        ("k7d2m", "Fix the login_form when Café is 100% full"),
        ("logout", "fix logout"),
        ("ru", "Исправить ВХОД"),
        ("zh", "修复登录页面的bug"),
        ("hi", "लॉगिन ठीक करें"),
    ] {
        fixture.save(run(name, task)).await;
    }
    let cases: &[(&str, &[&str])] = &[
        ("FIX", &["logout", "k7d2m"]),
        ("fix log", &["logout", "k7d2m"]),
        ("log fix", &[]),
        ("form  login", &["k7d2m"]),
        ("cafe 100%", &["k7d2m"]),
        ("ogin", &[]),
        ("вход исп", &["ru"]),
        ("登录", &["zh"]),
        ("页面的 BUG", &["zh"]),
        ("登页", &[]),
        ("ठीक", &["hi"]),
        ("run_k7d2m", &["k7d2m"]),
        ("k7d2", &["k7d2m"]),
        ("muster/k7", &["k7d2m"]),
        ("logout", &["logout"]),
        ("run", &[]),
        ("muster", &[]),
        ("%", &[]),
        ("' OR 1=1 --\0", &[]),
        ("  ", &["hi", "zh", "ru", "logout", "k7d2m"]),
    ];
    for (query, expected) in cases {
        assert_eq!(fixture.names(text(query)).await, *expected, "{query:?}");
    }
}

async fn filters_follow_a_run_as_it_changes(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    fixture.save(run("a", "Fix one")).await;
    let elsewhere =
        fixture.save(Run { repo: "/code/blog".to_owned(), ..run("b", "Fix two") }).await;
    let active = RunQuery { active: Some(true), ..Default::default() };
    assert_eq!(fixture.names(active.clone()).await, ["b", "a"]);

    let ended = Run { revision: 2, status: RunStatus::Done, archived: true, ..run("a", "Fix one") };
    fixture.save(ended).await;
    assert_eq!(fixture.names(active).await, ["b"]);
    assert_eq!(fixture.names(RunQuery { archived: Some(true), ..text("fix") }).await, ["a"]);
    assert_eq!(fixture.names(RunQuery { archived: Some(false), ..text("") }).await, ["b"]);
    let project_id = elsewhere.project_id;
    assert_eq!(fixture.names(RunQuery { project_id, ..text("fix") }).await, ["b"]);
}

async fn pages_hold_each_run_once_newest_first(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    let Fixture { store, owner, machine } = &fixture;
    // Out of order, and three to a millisecond.
    let times = (0..210).map(|n| (n, n * 11 % 70));
    let mut runs = Vec::from_iter(times.map(|(n, millis)| Run {
        created_at: Timestamp::from_millis(millis),
        ..run(&format!("n{n}"), ["fix even", "fix odd"][n as usize % 2])
    }));
    store.save_report(machine, runs.clone()).await.unwrap();
    runs.sort_by_key(|run| run.created_at);

    for words in ["", "fix odd"] {
        let (mut query, mut found) = (RunQuery { limit: Some(35), ..text(words) }, Vec::new());
        loop {
            let page = store.runs(owner, &query).await.unwrap();
            assert_eq!(page.runs.len(), 35);
            found.extend(page.runs.into_iter().map(|run| run.id));
            let Some(cursor) = page.next_cursor else { break };
            query.cursor = Some(cursor);
        }
        let expected = runs.iter().rev().filter(|run| run.task.contains(words));
        assert_eq!(found, Vec::from_iter(expected.map(|run| run.id.clone())));
    }

    assert_eq!(fixture.names(RunQuery { limit: Some(u32::MAX), ..text("") }).await.len(), 200);
    for bad in [
        RunQuery { cursor: Some("soon".to_owned()), ..text("") },
        RunQuery { limit: Some(0), ..text("") },
        text(&"a".repeat(2000)),
    ] {
        assert_eq!(store.runs(owner, &bad).await.unwrap_err().code, ErrorCode::InvalidRequest);
    }
}

async fn the_longest_task_can_be_searched(database: &TestDatabase) {
    let fixture = Fixture::new(database).await;
    let mut task: String = (0..TEXT_BYTES).map(|n| format!("word{n} ")).collect();
    task.truncate(TEXT_BYTES);
    fixture.save(run("long", &task)).await;
    assert_eq!(fixture.names(text("word0 word4999")).await, ["long"]);
    assert_eq!(fixture.names(text(&task[..1000])).await, ["long"]);
}

/// Counts the rows that PostgreSQL reads, which unlike time is the same on every machine.
#[tokio::test]
async fn a_page_reads_no_more_rows_among_ten_times_the_runs() {
    let mut reads = Vec::new();
    for count in [150, 1500] {
        let database = TestDatabase::postgres();
        let TestDatabase::Postgres(postgres) = &database else { unreachable!() };
        let fixture = Fixture::new(&database).await;
        let task = |n| format!("fix ticket{n} {}", if n == 0 { "heisenbug" } else { "problem" });
        let runs = (0..count).map(|n| run(&format!("n{n}"), &task(n))).collect();
        fixture.store.save_report(&fixture.machine, runs).await.unwrap();
        let rows_read = async |fixture: Fixture| {
            // A server process hands in its counts when it ends.
            fixture.store.close().await;
            let others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
                          AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
            while postgres.sql(others) != "0" {}
            let sum = "SELECT sum(seq_tup_read + idx_tup_fetch) + (SELECT sum(idx_tup_read)
                       FROM pg_stat_user_indexes) FROM pg_stat_user_tables";
            postgres.sql(sum).parse::<u64>().unwrap()
        };
        let before = rows_read(fixture).await;
        let fixture = Fixture::new(&database).await;
        for words in ["", "heisenbug", "problem", "fix heis", "fix pro", "t", "absent"] {
            let found = fixture.names(RunQuery { limit: Some(20), ..text(words) }).await;
            assert_eq!(found.is_empty(), words == "absent");
        }
        reads.push(rows_read(fixture).await - before);
    }
    assert!(reads[0] > 0 && reads[1] * 2 <= reads[0] * 3, "{reads:?}");
}
