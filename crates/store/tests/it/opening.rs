use muster_protocol::ErrorCode;
use muster_store::StoreLocation;
use muster_testkit::{Postgres, TestDatabase, on_both_databases};
use sqlx::{AssertSqlSafe, Connection, Executor, SqliteConnection};
use tokio::task::JoinSet;

use crate::{Fixture, open, run};

on_both_databases!(
    hubs_that_start_together_share_one_workspace,
    a_newer_store_is_refused_untouched
);

async fn hubs_that_start_together_share_one_workspace(database: &TestDatabase) {
    let starts: JoinSet<_> = (0..6)
        .map(|hub| {
            let url = database.url();
            async move { open(&url).await.unwrap().first_owner(&hub.to_string()).await.unwrap() }
        })
        .collect();
    let owners = starts.join_all().await;
    assert!(owners.iter().all(|owner| *owner == owners[0]), "{owners:?}");
}

async fn a_newer_store_is_refused_untouched(database: &TestDatabase) {
    Fixture::new(database).await.store.close().await;
    let newer = "INSERT INTO migrations (number, muster) VALUES (9999, '99.0.0')";
    match database {
        TestDatabase::Postgres(postgres) => drop(postgres.sql(newer)),
        TestDatabase::Sqlite(_) => {
            let mut connection = SqliteConnection::connect(&database.url()).await.unwrap();
            let script = format!("{newer}; PRAGMA journal_mode = DELETE");
            connection.execute(AssertSqlSafe(script)).await.unwrap();
            connection.close().await.unwrap();
        }
    }
    let contents = || match database {
        TestDatabase::Postgres(postgres) => {
            postgres.sql("SELECT xmin, * FROM migrations, (SELECT count(*) FROM pg_class) c").into()
        }
        TestDatabase::Sqlite(folder) => std::fs::read(folder.path().join("hub.db")).unwrap(),
    };
    let before: Vec<u8> = contents();
    let error = open(&database.url()).await.err().unwrap();
    assert!(error.message.contains("newer Muster (99.0.0)"), "{error}");
    assert!(before == contents());
}

#[tokio::test]
async fn a_file_that_is_no_database_is_named_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    let notes = "Not a database. ".repeat(100);
    std::fs::write(&path, &notes).unwrap();
    let error = open(&format!("sqlite://{}", path.display())).await.err().unwrap();
    assert!(
        error.message.contains("notes.txt") && error.message.contains("not a database"),
        "{error}"
    );
    assert_eq!(std::fs::read_to_string(path).unwrap(), notes);
}

#[tokio::test]
async fn passwords_stay_out_of_errors() {
    let served = Postgres::start().url();
    let empty = tempfile::tempdir().unwrap();
    let nowhere = format!("localhost/db?host={}", empty.path().display());
    for url in [
        served.replace("muster@", "stranger:hunter2@"),
        format!("postgres://me:hunter2@{nowhere}"),
        format!("postgres://me@{nowhere}&password=hunter2&sslpassword=hunter2"),
        format!("postgres://me@{nowhere}&sslmode=hunter2"),
        format!("postgres://me:12/hunter2@{nowhere}"),
        format!("postgres://me:12#hunter2@{nowhere}"),
        format!("postgres://me:hunter2?@{nowhere}"),
        format!("mysql://me:hunter2@{nowhere}"),
    ] {
        let error = open(&url).await.err().unwrap();
        let shown = format!("{error:?} {:?}", StoreLocation::Postgres(url));
        assert!(error.hint.is_some() && !shown.contains("hunter2"), "{shown}");
    }
}

#[tokio::test]
async fn a_full_postgresql_says_so_and_keeps_nothing_of_the_write() {
    let database = TestDatabase::postgres();
    let TestDatabase::Postgres(postgres) = &database else { unreachable!() };
    let Fixture { store, owner, machine } = Fixture::new(&database).await;
    postgres.sql(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
         CREATE TRIGGER no_room BEFORE INSERT ON events EXECUTE FUNCTION no_room()",
    );
    let error = store.save_run(&machine, run("a", "Fix it")).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::StorageFull);
    assert_eq!(store.projects(&owner).await.unwrap(), []);
}

#[tokio::test]
async fn postgresql_connections_that_were_cut_are_replaced() {
    let database = TestDatabase::postgres();
    let TestDatabase::Postgres(postgres) = &database else { unreachable!() };
    let fixture = Fixture::new(&database).await;
    fixture.save(run("a", "Before")).await;
    postgres.sql(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
         WHERE datname = current_database() AND pid <> pg_backend_pid()",
    );
    fixture.save(run("b", "After")).await;
    assert_eq!(fixture.names(Default::default()).await, ["b", "a"]);
}
