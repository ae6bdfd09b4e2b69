use futures_util::future::join_all;
use muster_protocol::ProjectRole;
use muster_testkit::{TestDatabase, on_both_databases};
use serde_json::{Value, json};

use crate::served::{Answer, Person, Served, each, id, text};

on_both_databases!(
    of_edits_to_one_revision_exactly_one_wins,
    tasks_keep_the_order_that_they_are_moved_into,
    a_task_that_cannot_be_is_refused_with_its_cause,
    an_approval_holds_only_for_its_commit,
);

struct Board<'a> {
    owner: Person<'a>,
    project: Value,
}

impl<'a> Board<'a> {
    async fn new(served: &'a Served) -> Self {
        let repository = served.post("W/repositories", json!({ "path": "/code/shop" })).await.ok();
        Self { owner: served.owner().await, project: json!({ "id": repository["projectId"] }) }
    }

    async fn add(&self, title: &str) -> Value {
        self.owner
            .post("W/tasks", json!({ "projectId": self.project["id"], "title": title }))
            .await
            .ok()
    }

    /// At its present revision.
    async fn change(&self, task: &Value, mut change: Value) -> Answer {
        change["revision"] = self.owner.get(&route(task, "")).await.ok()["revision"].take();
        self.owner.call("PATCH", &route(task, ""), change).await
    }
}

fn route(task: &Value, rest: &str) -> String {
    format!("W/tasks/{}{rest}", id(task))
}

async fn of_edits_to_one_revision_exactly_one_wins(database: &TestDatabase) {
    let served = Served::new(database).await;
    let board = Board::new(&served).await;
    let (task, ada) = (
        board.add("Old").await,
        served.person("ada", Some((&board.project, ProjectRole::Contributor))).await,
    );
    let path = route(&task, "");
    let edit = |n: u32| {
        let change = json!({ "revision": task["revision"], "title": n.to_string(), "labels": [n.to_string()], "ownerId": ada.id });
        board.owner.call("PATCH", &path, change)
    };
    let (won, lost): (Vec<_>, Vec<_>) =
        join_all((0..10).map(edit)).await.into_iter().partition(|it| it.status == 200);
    lost.iter().for_each(|answer| answer.is_refused(409, "revision 2"));
    let now = ada.get(&path).await.ok();
    assert_eq!((won.len(), won[0].json(), &now["labels"][0]), (1, now.clone(), &now["title"]));
    assert_eq!(
        ada.inbox().await,
        [format!("assignment: owner gave you “{}”", text(&now["title"]))]
    );

    assert_eq!(board.change(&task, json!({ "title": "Kept" })).await.ok()["ownerId"], ada.id);
    assert_eq!(board.change(&task, json!({ "ownerId": null })).await.ok()["ownerId"], json!(null));
    assert_eq!(ada.inbox().await.len(), 0);
}

async fn tasks_keep_the_order_that_they_are_moved_into(database: &TestDatabase) {
    let served = Served::new(database).await;
    let board = Board::new(&served).await;
    let [a, b, c] = [board.add("a").await, board.add("b").await, board.add("c").await];
    for (task, change, order) in [
        (&c, json!({ "before": a["id"] }), "cab"),
        (&c, json!({ "before": b["id"] }), "acb"),
        (&a, json!({ "before": null }), "cba"),
        (&c, json!({ "status": "done" }), "bac"),
        (&a, json!({ "before": a["id"] }), "bac"),
        (&b, json!({ "title": "b" }), "bac"),
    ] {
        board.change(task, change).await.ok();
        assert_eq!(each(&board.owner.get("W/tasks").await.ok()["tasks"], "title").concat(), order);
    }
}

async fn a_task_that_cannot_be_is_refused_with_its_cause(database: &TestDatabase) {
    let served = Served::new(database).await;
    let board = Board::new(&served).await;
    let viewer = served.person("ada", Some((&board.project, ProjectRole::Viewer))).await;
    let (first, second) = (board.add("First").await, board.add("Second").await);
    board.change(&second, json!({ "dependsOn": [first["id"]] })).await.ok();
    for (change, status, words) in [
        (json!({ "title": " " }), 400, "1 to 200"),
        (json!({ "labels": Vec::from_iter((0..11).map(|n| n.to_string())) }), 400, "at most 10"),
        (json!({ "dependsOn": [second["id"]] }), 400, "circle"),
        (json!({ "dependsOn": [first["id"]] }), 400, "circle"),
        (json!({ "dependsOn": ["tsk_absent"] }), 400, "no task"),
        (json!({ "reviewerId": viewer.id }), 400, "does not let them review"),
        (json!({ "agentIds": ["agt_absent"] }), 404, "no agent"),
    ] {
        board.change(&first, change).await.is_refused(status, words);
    }
    assert_eq!(board.owner.get(&route(&first, "")).await.ok(), first);

    let build = json!({ "agentId": board.owner.get("W/agents").await.ok()["agents"][0]["id"] });
    board
        .owner
        .post(&route(&second, "/build"), build.clone())
        .await
        .is_refused(409, "waits for “First”");
    board.owner.call("DELETE", &route(&first, ""), json!({})).await.done();
    board
        .owner
        .get(&format!("W/channels/{}", text(&first["channelId"])))
        .await
        .is_refused(404, "no such");
    board.owner.post(&route(&second, "/build"), build).await.ok();
}

async fn an_approval_holds_only_for_its_commit(database: &TestDatabase) {
    let served = Served::new(database).await;
    let board = Board::new(&served).await;
    let (owner, ada) =
        (&board.owner, served.person("ada", Some((&board.project, ProjectRole::Reviewer))).await);
    let task = board.add("Round totals").await;
    board.change(&task, json!({ "criteria": ["Half a cent goes up"] })).await.ok();
    owner.post(&route(&task, "/decisions"), json!({ "text": "No floats" })).await.ok();
    let agent = owner.get("W/agents").await.ok()["agents"][0]["id"].take();
    let build = owner.post(&route(&task, "/build"), json!({ "agentId": agent })).await.ok();
    let run = owner.summons(&build, "delivered").await["runId"].take();
    let start = served.daemon.last("start_run");
    assert_eq!(
        start["request"]["task"],
        "Round totals\n\nAcceptance criteria:\n\n- Half a cent goes up"
    );
    assert_eq!(
        [&start["request"]["repo"], &start["threadId"]],
        ["/code/shop", text(&task["channelId"])]
    );
    assert!(text(&start["place"]["background"]).contains("owner decided:\n```text\nNo floats"));

    owner.post(&route(&task, "/review-requests"), json!({ "reviewerId": ada.id })).await.ok();
    assert_eq!(ada.inbox().await, ["review_request: owner asks you to review “Round totals”"]);
    let context = ada.get(&route(&task, "/review-contexts")).await.ok()["contexts"][0].take();
    let approve = async |commit| {
        ada.post(
            &route(&task, "/reviews"),
            json!({ "reviewId": context["id"], "commit": commit, "approved": true }),
        )
        .await
    };
    approve("c0").await.is_refused(409, "moved on to the commit c1");
    approve("c1").await.ok();
    assert_eq!(ada.inbox().await.len(), 0);
    assert_eq!(owner.inbox().await, ["review: ada approved “Round totals”"]);
    let currency = async || {
        each(&ada.get(&route(&task, "/record")).await.ok()["reviews"], "currency").concat()
    };
    assert_eq!(currency().await, "current");

    let mut moved = served.daemon.script.changed(&run, json!({}));
    moved["results"][0]["commit"] = json!("c2");
    served.daemon.report(moved).await.unwrap();
    assert_eq!(currency().await, "outdated");
    let card = ada.get(&route(&task, "")).await.ok();
    assert_eq!([&card["status"], &card["lastReview"]["commit"]], ["in_review", "c1"]);
}
