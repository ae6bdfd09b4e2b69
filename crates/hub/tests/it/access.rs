//! Every route of the OpenAPI document, called by every kind of caller.

use muster_protocol::{MachineSettings, ProjectId, Timestamp};
use muster_store::{CredentialKind::Bearer, ProjectRole};
use muster_testkit::{TestDatabase, on_both_databases};
use serde_json::{Value, json};

use crate::{
    document::operations,
    served::{Answer, Served, id},
};

on_both_databases!(
    every_route_answers_each_caller_by_its_rule,
    other_hosts_and_origins_are_refused_on_every_route,
    only_the_owner_at_the_machine_allows_a_folder,
    only_the_machines_owner_looks_beyond_a_reviews_commits,
);

/// What a member with no role, a viewer and a maintainer get. None of them owns a machine.
fn expected_for_members(operation: &str) -> [u16; 3] {
    match operation {
        "get_health"
        | "get_me"
        | "get_openapi"
        | "create_sign_in_link"
        | "create_token"
        | "list_projects"
        | "create_project"
        | "list_machines"
        | "list_agents"
        | "list_runs" => [200; 3],
        "sign_in" => [303; 3],
        "sign_out" => [204; 3],
        "follow_events" => [101; 3],
        "revoke_token" => [404; 3],
        "add_repository" | "create_agent" | "start_run" | "choose_model" | "remove_agent"
        | "list_folders" | "list_providers" | "list_models" | "get_settings" | "put_settings"
        | "get_diagnosis" => [403; 3],
        "get_run"
        | "get_transcript"
        | "get_review_snapshot"
        | "get_review_fingerprint"
        | "list_review_files"
        | "get_review_diff" => [404, 200, 200],
        "stop_run" => [404, 403, 200],
        "remove_repository" => [404, 403, 204],
        "get_repository_details"
        | "find_paths"
        | "relink_repository"
        | "resume_run"
        | "send_message"
        | "answer_approval"
        | "preview_merge"
        | "merge_run"
        | "resolve_conflicts"
        | "archive_run"
        | "unarchive_run" => [404, 403, 403],
        other => panic!("say who may call {other}"),
    }
}

fn valid_body(operation: &str) -> Value {
    let name = muster_protocol::random_text(8);
    match operation {
        "create_token" | "create_project" => json!({ "name": name }),
        "create_agent" => json!({ "name": name, "machineId": "mch_laptop" }),
        "add_repository" => json!({ "path": "/code/shop", "machineId": "mch_laptop" }),
        "relink_repository" => json!({ "path": "/code/shop" }),
        "start_run" => json!({ "task": "Fix it", "repo": "/code/shop", "machineId": "mch_laptop" }),
        "put_settings" => json!(MachineSettings::default()),
        "send_message" => json!({ "text": "Go on" }),
        "answer_approval" => json!({ "allow": true }),
        _ => json!({}),
    }
}

/// The owner's things, for a path to name.
struct Things<'a> {
    served: &'a Served,
    run: Value,
}

impl<'a> Things<'a> {
    async fn new(served: &'a Served) -> Self {
        Self { served, run: served.start(json!({})).await.ok() }
    }

    fn project(&self) -> ProjectId {
        self.run["projectId"].as_str().unwrap().parse().unwrap()
    }

    /// Whatever a route may remove is made afresh.
    async fn value(&self, parameter: &str) -> String {
        let make = async |path, operation| {
            id(&self.served.post(path, valid_body(operation)).await.ok()).to_owned()
        };
        match parameter {
            "{workspaceId}" => self.served.hub.workspace_id().to_string(),
            "{machineId}" => "mch_laptop".to_owned(),
            "{provider}" => "claude".to_owned(),
            "{approvalId}" => "apr_1".to_owned(),
            "{runId}" => id(&self.run).to_owned(),
            "{reviewId}" => self.run["results"][0]["reviewId"].as_str().unwrap().to_owned(),
            "{tokenId}" => make("W/tokens", "create_token").await,
            "{agentId}" => make("W/agents", "create_agent").await,
            "{repositoryId}" => make("W/repositories", "add_repository").await,
            literal => literal.to_owned(),
        }
    }

    async fn call(&self, route: &(String, String, Value), headers: &[(&str, &str)]) -> Answer {
        let (method, template, operation) = route;
        let mut parts = Vec::new();
        for part in template.split('/') {
            parts.push(self.value(part).await);
        }
        let mut request = self.served.anonymous(method, &format!("{}?path=a", parts.join("/")));
        if operation["requestBody"].is_object() {
            request = request.json(&valid_body(name(route)));
        }
        let upgrade = [
            ("connection", "upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-version", "13"),
            ("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA=="),
        ];
        for (name, value) in
            headers.iter().chain(upgrade.iter().filter(|_| template.ends_with("/events")))
        {
            request = request.header(*name, *value);
        }
        let answer = Answer::to(request).await;
        let is_documented = operation["responses"][answer.status.to_string()].is_object();
        assert!(is_documented, "{method} {template} does not document {}", answer.status);
        answer
    }
}

fn name(route: &(String, String, Value)) -> &str {
    route.2["operationId"].as_str().unwrap()
}

async fn every_route_answers_each_caller_by_its_rule(database: &TestDatabase) {
    let served = Served::new(database).await;
    let things = Things::new(&served).await;
    let owner = served.store.first_owner("").await.unwrap();
    let outsider = served.store.create_workspace("outsider").await.unwrap();
    let bearer = async |of, expiry| format!("Bearer {}", served.secret(of, Bearer, expiry).await);
    let people = [served.member().await, served.member().await, served.member().await];
    let mut members = Vec::new();
    for (member, role) in
        people.iter().zip([None, Some(ProjectRole::Viewer), Some(ProjectRole::Maintainer)])
    {
        if let Some(role) = role {
            served.store.set_project_role(member, &things.project(), role).await.unwrap();
        }
        members.push(bearer(member, None).await);
    }
    let (as_owner, as_outsider) = (bearer(&owner, None).await, bearer(&outsider, None).await);

    for route in operations() {
        let (operation, template) = (name(&route), &route.1);
        let status = async |header, value| things.call(&route, &[(header, value)]).await.status;
        let responses = route.2["responses"].as_object().unwrap();
        let success: u16 = responses.keys().min().unwrap().parse().unwrap();
        let cookie = served.cookie().await;
        let cookie_as_token = format!("Bearer {}", cookie.split_once('=').unwrap().1);
        let expired = bearer(&owner, Some(Timestamp::from_millis(1))).await;

        let stranger = if matches!(operation, "get_health" | "sign_in") { success } else { 401 };
        assert_eq!(status("authorization", &expired).await, stranger, "{operation}");
        assert_eq!(things.call(&route, &[]).await.status, stranger, "{operation}");
        for bad in ["Bearer mst_guess", "Basic abc", &cookie_as_token] {
            assert_eq!(status("authorization", bad).await, stranger, "{operation} with {bad}");
        }
        assert_eq!(status("cookie", &cookie).await, success, "{operation}");
        assert_eq!(status("authorization", &as_owner).await, success, "{operation}");
        let foreign = if template.contains("{workspaceId}") { 404 } else { success };
        assert_eq!(status("authorization", &as_outsider).await, foreign, "{operation}");
        for (member, expected) in members.iter().zip(expected_for_members(operation)) {
            assert_eq!(status("authorization", member).await, expected, "{operation}");
        }

        // Nor can outsiders reach these things by way of their own workspace.
        if template.matches('{').count() > 1 {
            let theirs = template.replace("{workspaceId}", outsider.workspace_id.as_str());
            let route = (route.0.clone(), theirs, route.2.clone());
            let answer = things.call(&route, &[("authorization", &as_outsider)]).await;
            assert_eq!(answer.status, 404, "{operation}");
        }
    }

    let read = async |run: &str| {
        let request = served.anonymous("GET", &format!("W/runs/{run}"));
        Answer::to(request.header("authorization", &members[0])).await.bytes
    };
    assert_eq!(read(id(&things.run)).await, read("run_absent").await);
}

async fn other_hosts_and_origins_are_refused_on_every_route(database: &TestDatabase) {
    let served = Served::new(database).await;
    let things = Things::new(&served).await;
    let cookie = served.cookie().await;
    for route in operations() {
        for foreign in [
            ("host", "rebound.example"),
            ("host", "rebound.example@localhost"),
            ("origin", "https://elsewhere.example"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
        ] {
            things.call(&route, &[("cookie", &cookie), foreign]).await.is_refused(403, "forbidden");
        }
    }
    let me =
        |name, value: &str| Answer::to(served.request("GET", "/api/v1/me").header(name, value));
    me("origin", &served.url).await.ok();
    me("host", "localhost:8080").await.ok();
    me("sec-fetch-site", "same-origin").await.ok();
    me("sec-fetch-site", "same-site").await.is_refused(403, "Origin");
    let page = served.anonymous("GET", "/").header("host", "rebound.example");
    Answer::to(page).await.is_refused(403, "Host");
}

async fn only_the_owner_at_the_machine_allows_a_folder(database: &TestDatabase) {
    let served = Served::new(database).await;
    let private = served.serve_to_strangers(served.hub.owner_router()).await;
    let remote = served.serve_to_strangers(served.hub.router(axum::Router::new())).await;
    let repository = served.post("W/repositories", valid_body("add_repository")).await.ok();
    let relink = format!("W/repositories/{}/relink", id(&repository));

    for (path, asked) in [("W/repositories", "open_repository"), (&relink, "relink_repository")] {
        for (request, allow) in [
            (served.request("POST", path), true),
            (served.anonymous("POST", &format!("{private}{path}")), true),
            (served.request("POST", &format!("{remote}{path}")), false),
            (served.request("POST", path).header("x-forwarded-for", "192.0.2.7"), false),
        ] {
            Answer::to(request.json(&json!({ "path": "/code/shop" }))).await.ok();
            assert_eq!(served.daemon.last(asked)["allow"], allow);
        }
    }
    served.start(json!({ "repo": "/code/shop/src" })).await.ok();
    assert_eq!(
        served.daemon.last("open_repository"),
        json!({ "path": "/code/shop/src", "allow": false })
    );
}

async fn only_the_machines_owner_looks_beyond_a_reviews_commits(database: &TestDatabase) {
    let served = Served::new(database).await;
    let (things, viewer) = (Things::new(&served).await, served.member().await);
    served.store.set_project_role(&viewer, &things.project(), ProjectRole::Viewer).await.unwrap();
    let token = served.secret(&viewer, Bearer, None).await;
    for query in ["baseRef=private", "headRef=private", "scope=working"] {
        let path = format!("W/reviews/{}/files?{query}", things.value("{reviewId}").await);
        served.call("GET", &path).await.ok();
        Answer::to(served.anonymous("GET", &path).bearer_auth(&token))
            .await
            .is_refused(403, "owner");
    }
}
