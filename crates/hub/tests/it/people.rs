use futures_util::future::join_all;
use muster_protocol::{Change, ProjectRole};
use muster_testkit::{TestDatabase, on_both_databases};
use serde_json::{Value, json};

use crate::{
    events::Socket,
    served::{Answer, Person, Served, each, id, list, text},
};

on_both_databases!(
    an_invitation_admits_one_person_once,
    an_invitation_ends_with_its_time_or_its_makers_right_to_invite,
    guessing_at_a_password_is_cut_off,
    a_new_password_ends_the_other_sessions,
    only_an_owner_touches_owners_and_the_founder_stays_one,
    a_removed_member_is_out_at_once_with_their_machine_and_the_log_says_so,
);

const PASSWORD: &str = "a long password";

async fn open(served: &Served, path: &str, body: Value) -> Answer {
    Answer::to(served.anonymous("POST", &format!("/api/v1/{path}")).json(&body)).await
}

async fn accept(served: &Served, invitation: &Value, name: &str, password: &str) -> Answer {
    let answer = json!({ "token": invitation["token"], "username": name, "password": password });
    open(served, "invitations/accept", answer).await
}

async fn join<'a>(served: &'a Served, name: &str) -> Person<'a> {
    let invitation = served.post("W/invitations", json!({ "role": "viewer" })).await.ok();
    let joined = accept(served, &invitation, name, PASSWORD).await.ok();
    Person { served, id: text(&joined["memberId"]).into(), token: text(&joined["token"]).into() }
}

async fn an_invitation_admits_one_person_once(database: &TestDatabase) {
    let served = Served::new(database).await;
    let project = served.post("W/projects", json!({ "name": "shop" })).await.ok();
    let invite = async |role| {
        served.post("W/invitations", json!({ "projectId": project["id"], "role": role })).await.ok()
    };
    let invitation = invite("contributor").await;
    assert_eq!(invitation["link"], format!("{}/join#{}", served.url, text(&invitation["token"])));
    let preview =
        open(&served, "invitations/preview", json!({ "token": invitation["token"] })).await.ok();
    assert_eq!([&preview["projectName"], &preview["invitedBy"]], ["shop", "owner"]);

    served.post("W/agents", json!({ "name": "bot" })).await.ok();
    for (name, password, status, words) in [
        ("ada", "too short", 400, "at least 10"),
        ("a b", PASSWORD, 400, "cannot be"),
        ("OWNER", PASSWORD, 409, "taken"),
        ("Bot", PASSWORD, 409, "taken"),
    ] {
        accept(&served, &invitation, name, password).await.is_refused(status, words);
    }
    let names = ["ada", "bea", "cem", "dov"];
    let answers = join_all(names.map(|name| accept(&served, &invitation, name, PASSWORD))).await;
    let mut statuses = Vec::from_iter(answers.iter().map(|answer| answer.status));
    let name = names[statuses.iter().position(|status| *status == 200).unwrap()];
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 404, 404, 404]);

    let roles = async || {
        let members =
            served.call("GET", &format!("W/projects/{}/members", id(&project))).await.ok();
        each(&members["members"], "role").join(" ")
    };
    let lower = invite("viewer").await;
    accept(&served, &lower, name, "not their password").await.is_refused(409, "taken");
    accept(&served, &lower, name, PASSWORD).await.ok();
    assert_eq!(roles().await, "maintainer contributor");
    accept(&served, &invite("maintainer").await, &name.to_uppercase(), PASSWORD).await.ok();
    assert_eq!(roles().await, "maintainer maintainer");
}

async fn an_invitation_ends_with_its_time_or_its_makers_right_to_invite(database: &TestDatabase) {
    let served = Served::new(database).await;
    let project = served.post("W/projects", json!({ "name": "shop" })).await.ok();
    let ada = served.person("ada", Some((&project, ProjectRole::Maintainer))).await;
    ada.post("W/invitations", json!({ "role": "viewer" })).await.is_refused(403, "admin");
    let new = json!({ "projectId": project["id"], "role": "viewer" });
    let (theirs, revoked) = (
        ada.post("W/invitations", new.clone()).await.ok(),
        served.post("W/invitations", new).await.ok(),
    );
    let brief =
        served.post("W/invitations", json!({ "role": "viewer", "expiresInSeconds": 1 })).await.ok();
    assert_eq!(list(&ada.get("W/invitations").await.ok()["invitations"]).len(), 2);

    served.call("DELETE", &format!("W/invitations/{}", id(&revoked))).await.done();
    served.call("DELETE", &format!("W/projects/{}/members/{}", id(&project), ada.id)).await.done();
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    for ended in [theirs, revoked, brief] {
        accept(&served, &ended, "bea", PASSWORD).await.is_refused(404, "Ask for a new one");
    }
}

async fn guessing_at_a_password_is_cut_off(database: &TestDatabase) {
    let served = Served::new(database).await;
    let (_, _) = (join(&served, "ada").await, join(&served, "bea").await);
    let sign_in = |name, password| {
        open(&served, "sign-in", json!({ "username": name, "password": password }))
    };
    assert_eq!(sign_in("bea", "wrong").await.json(), sign_in("nobody", "wrong").await.json());

    let guesses = join_all((0..25).map(|_| sign_in("ada", "wrong"))).await;
    let count = |status| guesses.iter().filter(|answer| answer.status == status).count();
    assert_eq!((count(401), count(429)), (10, 15));
    sign_in("Ada", PASSWORD).await.is_refused(429, "Try again in");
    assert!(sign_in("bea", PASSWORD).await.ok()["token"].is_string());
}

async fn a_new_password_ends_the_other_sessions(database: &TestDatabase) {
    let served = Served::new(database).await;
    let ada = join(&served, "ada").await;
    let browser = async |password| {
        let answer = open(
            &served,
            "sign-in",
            json!({ "username": "ada", "password": password, "cookie": true }),
        )
        .await;
        assert_eq!(answer.ok()["token"], json!(null));
        answer.header("set-cookie").split(';').next().unwrap().to_owned()
    };
    let (here, elsewhere) = (browser(PASSWORD).await, browser(PASSWORD).await);
    let with = |cookie: &str, method, body: Value| {
        Answer::to(served.anonymous(method, "/api/v1/me").header("cookie", cookie).json(&body))
    };
    assert_eq!(
        each(&ada.get("W/tokens").await.ok()["tokens"], "kind"),
        ["session", "session", "api"]
    );
    let owner = served.owner().await;
    ada.get(&format!("W/tokens?memberId={}", owner.id)).await.is_refused(403, "admin");

    let change = |current| json!({ "password": "another long one", "currentPassword": current });
    with(&here, "PATCH", change("wrong")).await.is_refused(403, "current password");
    with(&here, "PATCH", change(PASSWORD)).await.ok();
    assert_eq!(with(&elsewhere, "GET", json!({})).await.status, 401);
    with(&here, "GET", json!({})).await.ok();
    ada.get("/api/v1/me").await.ok();
    browser("another long one").await;
}

async fn only_an_owner_touches_owners_and_the_founder_stays_one(database: &TestDatabase) {
    let served = Served::new(database).await;
    let (owner, ada, bea) =
        (served.owner().await, served.person("ada", None).await, served.person("bea", None).await);
    let make = async |by: &Person<'_>, whom: &Person<'_>, role| {
        by.call("PUT", &format!("W/members/{}/role", whom.id), json!({ "role": role })).await
    };
    make(&owner, &ada, "admin").await.done();
    make(&ada, &ada, "owner").await.is_refused(403, "Only an owner");
    make(&ada, &owner, "member").await.is_refused(403, "Only an owner");
    make(&owner, &bea, "owner").await.done();
    make(&bea, &owner, "member").await.is_refused(409, "stays its owner");
    bea.call("DELETE", &format!("W/members/{}", owner.id), json!({}))
        .await
        .is_refused(409, "stays its owner");

    let mut socket = Socket::ready(&served, &ada.token).await;
    make(&bea, &ada, "member").await.done();
    socket.until(&Change::Reset).await;
    owner.post("W/projects", json!({ "name": "hidden" })).await.ok();
    owner.post("W/agents", json!({ "name": "bot" })).await.ok();
    assert_eq!(socket.event().await.change, Change::Agents);
}

async fn a_removed_member_is_out_at_once_with_their_machine_and_the_log_says_so(
    database: &TestDatabase,
) {
    let served = Served::new(database).await;
    let (owner, ada, bea) =
        (served.owner().await, join(&served, "ada").await, served.person("bea", None).await);
    let machine = ada.post("W/machines", json!({ "name": "desk" })).await.ok();
    let agent =
        ada.post("W/agents", json!({ "name": "bot", "machineId": machine["id"] })).await.ok();
    let token = ada.post(&format!("W/agents/{}/tokens", id(&agent)), json!({})).await.ok();
    let channel = ada.post("W/channels", json!({ "name": "all" })).await.ok();
    ada.say(id(&channel), "Hello").await;
    owner.call("PUT", &format!("W/machines/mch_laptop/grants/{}", ada.id), json!({})).await.ok();
    let mut socket = Socket::ready(&served, &ada.token).await;

    served.call("DELETE", &format!("W/members/{}", ada.id)).await.done();
    assert_eq!(socket.close_code().await, 1008);
    for secret in [&ada.token, text(&machine["token"]), text(&token["token"])] {
        assert_eq!(served.call_as(secret, "GET", "/api/v1/me", json!({})).await.status, 401);
    }
    assert_eq!(
        open(&served, "sign-in", json!({ "username": "ada", "password": PASSWORD })).await.status,
        401
    );
    assert_eq!(each(&owner.get("W/machines").await.ok()["machines"], "name"), ["laptop"]);
    let said = owner.get(&format!("W/channels/{}/messages", id(&channel))).await.ok();
    assert_eq!(said["messages"][0]["author"]["name"], "ada");

    let first = owner.get("W/audit?limit=3").await.ok();
    assert_eq!(
        each(&first["entries"], "detail"),
        [
            "removed ada from the workspace",
            "let ada put agents to work on laptop",
            "made a token for the agent bot"
        ]
    );
    let rest = owner.get(&format!("W/audit?cursor={}", text(&first["nextCursor"]))).await.ok();
    assert_eq!(
        each(&rest["entries"], "action"),
        ["create_agent", "add_machine", "accept_invitation", "invite"]
    );
    assert_eq!(bea.get("W/audit").await.ok()["entries"], json!([]));
}
