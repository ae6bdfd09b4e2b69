use futures_util::future::join_all;
use muster_protocol::{Change, limit::POST_BYTES};
use muster_testkit::{TestDatabase, on_both_databases};
use serde_json::json;

use crate::{
    events::Socket,
    served::{Person, Served, each, id, list, text},
};

on_both_databases!(
    a_private_channel_leaves_no_trace_for_others_until_they_are_let_in,
    messages_are_numbered_paged_and_stored_once_for_a_key,
    unread_marks_and_mentions_clear_when_read,
    a_dm_is_one_conversation_for_its_two_sides,
    whoever_loses_a_conversation_cannot_read_on_through_their_agent,
);

async fn a_private_channel_leaves_no_trace_for_others_until_they_are_let_in(
    database: &TestDatabase,
) {
    let served = Served::new(database).await;
    let (owner, ada) = (served.owner().await, served.person("ada", None).await);
    let mut socket = Socket::ready(&served, &owner.token).await;
    let channel = ada.post("W/channels", json!({ "name": "plans", "private": true })).await.ok();
    let root = ada.say(id(&channel), "A secret for @owner").await;
    let thread = ada.post(&format!("W/messages/{}/thread", id(&root)), json!({})).await.ok();
    ada.say(id(&thread), "More of the secret").await;

    let found = async || list(&owner.get("W/messages?query=secret").await.ok()["messages"]).len();
    assert_eq!((found().await, owner.inbox().await.len()), (0, 0));
    assert_eq!(owner.get("W/channels").await.ok()["channels"], json!([]));
    let read = format!("W/channels/{}/read", id(&channel));
    owner.call("PUT", &read, json!({ "seq": 1 })).await.is_refused(404, "no such channel");
    owner.post("W/agents", json!({ "name": "bot" })).await.ok();
    assert_eq!(socket.event().await.change, Change::Agents);
    owner.post("W/channels", json!({ "name": "plans" })).await.ok();
    owner.post("W/channels", json!({ "name": "#PLANS" })).await.is_refused(409, "already");

    let participants = format!("W/channels/{}/participants", id(&channel));
    ada.post(&participants, json!({ "memberIds": [owner.id] })).await.ok();
    ada.say(id(&thread), "Welcome, @owner.").await;
    assert_eq!(found().await, 2);
    assert_eq!(owner.inbox().await, ["mention: ada mentioned you in #plans"]);
    ada.call("DELETE", &format!("{participants}/{}", owner.id), json!({})).await.done();
    socket.until(&Change::Reset).await;
    assert_eq!((found().await, owner.inbox().await.len()), (0, 0));
    owner
        .get(&format!("W/channels/{}/messages", id(&thread)))
        .await
        .is_refused(404, "no such channel");
}

async fn messages_are_numbered_paged_and_stored_once_for_a_key(database: &TestDatabase) {
    let served = Served::new(database).await;
    let owner = served.owner().await;
    let channel = owner.post("W/channels", json!({ "name": "all" })).await.ok();
    let path = format!("W/channels/{}/messages", id(&channel));
    let words = "nul\0 '; DROP TABLE messages; -- <b>Café</b>\r\n";
    let send = |n: u32| owner.post(&path, json!({ "text": words, "key": (n % 7).to_string() }));
    join_all((0..21).map(send)).await.iter().for_each(|answer| drop(answer.ok()));

    for (query, seqs, has_more) in [
        ("limit=3", vec![5, 6, 7], true),
        ("limit=3&before=4", vec![1, 2, 3], false),
        ("limit=2&after=0", vec![1, 2], true),
        ("after=7", vec![], false),
    ] {
        let page = owner.get(&format!("{path}?{query}")).await.ok();
        assert_eq!(
            json!(Vec::from_iter(list(&page["messages"]).iter().map(|it| &it["seq"]))),
            json!(seqs)
        );
        assert_eq!(page["hasMore"], has_more, "{query}");
    }
    let first = owner.get("W/messages?query=cafe+dro&limit=4").await.ok();
    let rest = owner
        .get(&format!("W/messages?query=cafe+dro&cursor={}", text(&first["nextCursor"])))
        .await
        .ok();
    assert_eq!(
        (each(&rest["messages"], "text"), &rest["nextCursor"]),
        (vec![words; 3], &json!(null))
    );
    owner.post(&path, json!({ "text": " \n" })).await.is_refused(400, "empty");
    owner
        .post(&path, json!({ "text": "x".repeat(POST_BYTES + 1) }))
        .await
        .is_refused(413, "64 KiB");
}

async fn unread_marks_and_mentions_clear_when_read(database: &TestDatabase) {
    let served = Served::new(database).await;
    let (owner, ada) = (served.owner().await, served.person("ada", None).await);
    let channel = owner.post("W/channels", json!({ "name": "all" })).await.ok();
    let root = ada.say(id(&channel), "A question").await;
    owner.say(id(&channel), "Not `@ada` in code").await;
    assert_eq!(ada.inbox().await.len(), 0);
    owner.say(id(&channel), "But @Ada here").await;
    let open = format!("W/messages/{}/thread", id(&root));
    let thread = owner.post(&open, json!({})).await.ok();
    assert_eq!(owner.post(&open, json!({})).await.ok()["id"], thread["id"]);
    assert!(text(&thread["target"]).starts_with("#all:0000"));
    let reply = owner.say(id(&thread), "An answer").await;
    owner
        .post(&format!("W/messages/{}/thread", id(&reply)), json!({}))
        .await
        .is_refused(400, "Reply there");

    let state = async || {
        let listed = ada.get("W/channels").await.ok()["channels"][0].take();
        let root = ada.get(&format!("W/messages/{}", id(&root))).await.ok();
        json!([
            listed["lastSeq"],
            listed["readSeq"],
            root["thread"]["unread"],
            ada.inbox().await.len()
        ])
    };
    assert_eq!(state().await, json!([3, 1, 1, 1]));
    for (of, seq) in [(&channel, 99), (&channel, 1), (&thread, 1)] {
        ada.call("PUT", &format!("W/channels/{}/read", id(of)), json!({ "seq": seq })).await.done();
    }
    assert_eq!(state().await, json!([3, 3, 0, 0]));
}

async fn a_dm_is_one_conversation_for_its_two_sides(database: &TestDatabase) {
    let served = Served::new(database).await;
    let (ada, bea) = (served.person("ada", None).await, served.person("bea", None).await);
    let dm = ada.post("W/dms", json!({ "memberId": bea.id })).await.ok();
    let theirs = bea.post("W/dms", json!({ "memberId": ada.id })).await.ok();
    assert_eq!([&theirs["id"], &dm["name"], &theirs["name"]], [id(&dm), "bea", "ada"]);
    ada.say(id(&dm), "One").await;
    ada.say(id(&dm), "Two").await;
    assert_eq!(bea.inbox().await, ["mention: ada wrote to you"]);

    let path = format!("W/channels/{}", id(&dm));
    served.call("GET", &path).await.is_refused(404, "no such channel");
    let third = json!({ "memberIds": [served.owner().await.id] });
    ada.post(&format!("{path}/participants"), third).await.is_refused(400, "two sides");
    for nobody in [json!({}), json!({ "memberId": ada.id })] {
        ada.post("W/dms", nobody).await.is_refused(400, "one other person");
    }
}

async fn whoever_loses_a_conversation_cannot_read_on_through_their_agent(database: &TestDatabase) {
    let served = Served::new(database).await;
    let (owner, ada) = (served.owner().await, served.person("ada", None).await);
    let machine = ada.post("W/machines", json!({ "name": "desk" })).await.ok();
    let bot = ada.post("W/agents", json!({ "name": "bot", "machineId": machine["id"] })).await.ok();
    let issued = ada.post(&format!("W/agents/{}/tokens", id(&bot)), json!({})).await.ok();
    let bot = Person { served: &served, id: id(&bot).into(), token: text(&issued["token"]).into() };
    let project = owner.post("W/projects", json!({ "name": "shop" })).await.ok();
    let plans = json!({ "name": "plans", "private": true, "memberIds": [ada.id] });
    let plans = owner.post("W/channels", plans).await.ok();
    let board = text(&project["boardChannelId"]);
    let in_project = format!("W/projects/{}/members/{}", id(&project), ada.id);
    let in_workspace = format!("W/members/{}/role", ada.id);
    let in_plans = format!("W/channels/{}/participants/{}", id(&plans), ada.id);

    let change = async |method, path: &str, role: &str| {
        let body = if role.is_empty() { json!({}) } else { json!({ "role": role }) };
        owner.call(method, path, body).await.done();
    };
    let bring_in = async |channel: &str| {
        let participants = format!("W/channels/{channel}/participants");
        ada.post(&participants, json!({ "agentIds": [bot.id] })).await.ok();
    };
    let reads = async |channel: &str| {
        bot.get(&format!("W/channels/{channel}/messages")).await.status == 200
    };
    change("PUT", &in_project, "contributor").await;
    bring_in(board).await;
    bring_in(id(&plans)).await;
    change("PUT", &in_project, "viewer").await;
    assert!(reads(board).await);
    change("DELETE", &in_project, "").await;
    assert_eq!((reads(board).await, reads(id(&plans)).await), (false, true));

    change("PUT", &in_workspace, "admin").await;
    bring_in(board).await;
    change("PUT", &in_workspace, "member").await;
    change("DELETE", &in_plans, "").await;
    assert_eq!((reads(board).await, reads(id(&plans)).await), (false, false));
}
