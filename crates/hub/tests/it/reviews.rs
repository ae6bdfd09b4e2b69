use muster_protocol::{
    Base64, Change, ProjectRole, ReviewId, WorkspaceRole, limit::MARKED_PATHS, link::ReviewTouched,
};
use muster_store::CredentialKind::Bearer;
use muster_testkit::{TestDatabase, on_both_databases, sample_run};
use serde_json::json;

use crate::{
    events::Socket,
    served::{Served, id, review_of},
};

on_both_databases!(
    a_folder_keeps_its_id_and_takes_the_latest_defaults,
    events_reach_only_those_concerned,
    a_machine_cannot_touch_anothers_review,
);

async fn a_folder_keeps_its_id_and_takes_the_latest_defaults(database: &TestDatabase) {
    let served = Served::new(database).await;
    let open = async |body| served.post("W/reviews", body).await.ok();
    let listed = async || served.call("GET", "W/reviews").await.ok()["reviews"].clone();
    let first = open(json!({ "path": "/code/notes", "baseRef": "develop" })).await;
    let plain = open(json!({ "path": "/code/notes", "kind": "directory" })).await;
    assert_eq!(listed().await, json!([plain, first]));

    let path = format!("W/reviews/{}", id(&first));
    assert_eq!(served.call("DELETE", &path).await.status, 204);
    assert_eq!(listed().await, json!([plain]));
    let again = open(json!({ "path": "/code/notes", "headRef": "work" })).await;
    assert_eq!(again["id"], first["id"]);
    assert_eq!(listed().await, json!([again, plain]));
    served.call("GET", &format!("{path}/snapshot")).await.ok();
    assert_eq!(
        served.daemon.last("agent:review:summary")["reading"]["target"]["defaults"],
        json!({ "baseRef": null, "headRef": "work", "comparisonMode": null })
    );

    let run = served.start(json!({})).await.ok();
    let result = served.call("GET", &review_of(&run)).await.ok();
    assert_eq!((&result["runId"], &result["path"]), (&run["id"], &json!(null)));
    served.call("DELETE", &review_of(&run)).await.is_refused(422, "Archive");
}

async fn events_reach_only_those_concerned(database: &TestDatabase) {
    let served = Served::new(database).await;
    let run = served.start(json!({})).await.ok();
    let admin =
        served.store.add_member(&served.hub.workspace_id(), "admin", WorkspaceRole::Admin).await;
    let tokens = [
        served.token.clone(),
        served.secret(&admin.unwrap(), Bearer, None).await,
        served.teammate(&run, ProjectRole::Viewer).await,
        served.secret(&served.member().await, Bearer, None).await,
    ];
    let mut sockets = Vec::new();
    for token in &tokens {
        sockets.push(Socket::ready(&served, token).await);
    }

    let folder = served.post("W/reviews", json!({ "path": "/code/notes" })).await.ok();
    let ids = [&folder["id"], &run["results"][0]["reviewId"]];
    let [folder, result] = ids.map(|id| id.as_str().unwrap().parse::<ReviewId>().unwrap());
    for review in [&folder, &result] {
        served.daemon.link.call(ReviewTouched { review: review.clone() }).await.unwrap();
        let comment = json!({ "path": "a", "text": "Why?" });
        served.post(&format!("W/reviews/{review}/comments"), comment).await.ok();
    }
    let marks = json!({ "paths": ["a"], "viewed": true });
    served.call_as(&tokens[2], "POST", &format!("W/reviews/{result}/viewed"), marks).await.ok();
    served.post("W/agents", json!({ "name": "last" })).await.ok();

    let about = |id: &ReviewId| {
        vec![Change::Review { review_id: id.clone() }, Change::Comments { review_id: id.clone() }]
    };
    let expected = [
        [vec![Change::Reviews], about(&folder), about(&result)].concat(),
        about(&result),
        [about(&result), vec![Change::Viewed { review_id: result.clone() }]].concat(),
        Vec::new(),
    ];
    for (socket, expected) in sockets.iter_mut().zip(expected) {
        for change in expected.into_iter().chain([Change::Agents]) {
            assert_eq!(socket.event().await.change, change);
        }
    }
}

async fn a_machine_cannot_touch_anothers_review(database: &TestDatabase) {
    let served = Served::new(database).await;
    let (member, id) = (served.member().await, "mch_other".parse().unwrap());
    let other = served.store.register_machine(&member, &id, "other").await.unwrap();
    let mut run = sample_run("a");
    run["machineId"] = json!(id);
    served.store.save_run(&other, serde_json::from_value(run).unwrap()).await.unwrap();

    let mut notices = served.store.subscribe();
    for review in ["rvw_a", "rvw_absent"] {
        served.daemon.link.call(ReviewTouched { review: review.parse().unwrap() }).await.unwrap();
    }
    assert!(notices.try_recv().is_err());
}

#[tokio::test]
async fn bytes_never_run_as_a_page() {
    let database = TestDatabase::sqlite();
    let served = Served::new(&database).await;
    let review = review_of(&served.start(json!({})).await.ok());
    let (page, picture) = (b"<svg onload='alert(1)'/>".as_slice(), b"GIF89a<script>".as_slice());
    let name = "filename*=UTF-8''a%22%0D%0A%20%2A%C3%A9.svg";
    for (route, asked, bytes, media_type, disposition) in [
        (
            "version?",
            "read_version",
            page,
            "application/octet-stream",
            format!("attachment; {name}"),
        ),
        ("read?", "read_bytes", page, "application/octet-stream", format!("attachment; {name}")),
        ("version?", "read_version", picture, "image/gif", format!("inline; {name}")),
        (
            "diff?format=patch&",
            "read_patch",
            page,
            "text/plain; charset=utf-8",
            format!("inline; {name}.patch"),
        ),
    ] {
        served.daemon.script.answers.lock().insert(asked, json!(Base64(bytes.to_vec())));
        let answer =
            served.call("GET", &format!("{review}/{route}path=art/a%22%0D%0A+*é.svg")).await;
        assert_eq!(answer.bytes, bytes);
        assert_eq!(answer.header("content-type"), media_type);
        assert_eq!(answer.header("content-disposition"), disposition);
        assert_eq!(answer.header("content-security-policy"), "sandbox; default-src 'none'");
        assert_eq!(answer.header("x-content-type-options"), "nosniff");
    }
}

#[tokio::test]
async fn one_request_marks_a_whole_large_change_and_no_more() {
    let database = TestDatabase::sqlite();
    let served = Served::new(&database).await;
    let path = format!("{}/viewed", review_of(&served.start(json!({})).await.ok()));
    let marks = |count| json!({ "paths": vec!["folder/".repeat(20); count], "viewed": true });
    served.post(&path, marks(MARKED_PATHS)).await.ok();
    served.post(&path, marks(MARKED_PATHS + 1)).await.is_refused(413, "at most 10000 files");
}
