//! Every route of the OpenAPI document, called by every kind of caller.

use muster_protocol::{MachineSettings, ProjectId, Timestamp};
use muster_store::{CredentialKind::Bearer, ProjectRole, WorkspaceRole};
use muster_testkit::{TestDatabase, on_both_databases};
use serde_json::{Value, json};

use crate::{
    document::operations,
    served::{Answer, Served, id, review_of},
};

on_both_databases!(
    every_route_answers_each_caller_by_its_rule,
    other_hosts_and_origins_are_refused_on_every_route,
    only_the_owner_at_the_machine_allows_a_folder,
    only_the_machines_owner_looks_beyond_a_reviews_commits,
    a_folders_review_does_not_exist_for_anybody_but_its_owner,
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
        | "list_reviews"
        | "list_runs" => [200; 3],
        "sign_in" => [303; 3],
        "sign_out" => [204; 3],
        "follow_events" => [101; 3],
        "revoke_token" => [404; 3],
        "add_repository" | "create_agent" | "start_run" | "choose_model" | "remove_agent"
        | "list_folders" | "list_providers" | "list_models" | "get_settings" | "put_settings"
        | "get_diagnosis" | "open_review" => [403; 3],
        "get_run"
        | "get_transcript"
        | "get_review_snapshot"
        | "get_review_fingerprint"
        | "list_review_files"
        | "get_review"
        | "get_review_view"
        | "get_review_version"
        | "find_review_lines"
        | "get_viewed_marks"
        | "mark_viewed"
        | "list_comments"
        | "write_comment_prompt"
        | "list_review_entries"
        | "read_review_bytes"
        | "get_review_file"
        | "get_review_diff" => [404, 200, 200],
        "remove_review" => [404; 3],
        "stop_run" | "add_comment" | "add_reply" => [404, 403, 200],
        "remove_repository" | "change_comment" | "delete_comment" => [404, 403, 204],
        "get_repository_details"
        | "find_paths"
        | "relink_repository"
        | "resume_run"
        | "send_message"
        | "answer_approval"
        | "preview_merge"
        | "merge_run"
        | "resolve_conflicts"
        | "get_review_choices"
        | "send_comments"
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
        "send_message" | "add_reply" => json!({ "text": "Go on" }),
        "open_review" => json!({ "path": "/code/notes", "machineId": "mch_laptop" }),
        "mark_viewed" => json!({ "paths": ["a"], "viewed": true }),
        "add_comment" => json!({ "path": "a", "text": "Why?" }),
        "change_comment" => json!({ "resolved": true }),
        "answer_approval" => json!({ "allow": true }),
        _ => json!({}),
    }
}

/// The owner's things, for a path to name.
struct Things<'a> {
    served: &'a Served,
    run: Value,
    folder: Value,
    /// `{reviewId}` names the folder's review, and not the result's.
    in_folder: bool,
}

impl<'a> Things<'a> {
    async fn new(served: &'a Served) -> Self {
        let folder = served.post("W/reviews", valid_body("open_review")).await.ok();
        Self { served, run: served.start(json!({})).await.ok(), folder, in_folder: false }
    }

    fn project(&self) -> ProjectId {
        self.run["projectId"].as_str().unwrap().parse().unwrap()
    }

    /// Whatever a route may remove is made afresh.
    async fn value(&self, parameter: &str, operation: &str) -> String {
        let review = if self.in_folder || operation == "remove_review" {
            id(&self.folder)
        } else {
            self.run["results"][0]["reviewId"].as_str().unwrap()
        };
        let comments = format!("W/reviews/{review}/comments");
        let make = async |path: &str, operation| {
            id(&self.served.post(path, valid_body(operation)).await.ok()).to_owned()
        };
        match parameter {
            "{workspaceId}" => self.served.hub.workspace_id().to_string(),
            "{machineId}" => "mch_laptop".to_owned(),
            "{provider}" => "claude".to_owned(),
            "{approvalId}" => "apr_1".to_owned(),
            "{runId}" => id(&self.run).to_owned(),
            "{reviewId}" => review.to_owned(),
            "{commentId}" => make(&comments, "add_comment").await,
            "send" => {
                make(&comments, "add_comment").await;
                parameter.to_owned()
            }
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
            parts.push(self.value(part, name(route)).await);
        }
        let mut request =
            self.served.anonymous(method, &format!("{}?path=a&text=a", parts.join("/")));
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

    for (path, asked) in [
        ("W/repositories", "open_repository"),
        (&relink, "relink_repository"),
        ("W/reviews", "open_review"),
    ] {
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
    let run = served.start(json!({})).await.ok();
    let token = served.teammate(&run, ProjectRole::Maintainer).await;
    let takes_a_comparison = |route: &(String, String, Value)| {
        route.2["parameters"].as_array().unwrap().iter().any(|it| it["name"] == "comparisonMode")
    };
    let routes = Vec::from_iter(operations().into_iter().filter(takes_a_comparison));
    assert!(routes.len() > 10);
    for route in routes {
        let part = route.1.rsplit('/').next().unwrap();
        for query in
            ["baseRef=private", "headRef=private", "commit=c9", "scope=working", "scope=all"]
        {
            let path = format!("{}/{part}?path=a&text=a&{query}", review_of(&run));
            let body = valid_body(name(&route));
            served.call_as(&token, &route.0, &path, body.clone()).await.is_refused(403, "owner");
            assert_ne!(served.call_as(&served.token, &route.0, &path, body).await.status, 403);
        }
    }
}

async fn a_folders_review_does_not_exist_for_anybody_but_its_owner(database: &TestDatabase) {
    let served = Served::new(database).await;
    let things = Things { in_folder: true, ..Things::new(&served).await };
    let admin =
        served.store.add_member(&served.hub.workspace_id(), "admin", WorkspaceRole::Admin).await;
    let token = served.secret(&admin.unwrap(), Bearer, None).await;
    assert_eq!(
        served.call_as(&token, "GET", "W/reviews", json!({})).await.ok()["reviews"],
        json!([])
    );

    let absent = served.call_as(&token, "GET", "W/reviews/rvw_absent", json!({})).await;
    let [as_admin, as_owner] = [&token, &served.token].map(|token| format!("Bearer {token}"));
    for route in operations().iter().filter(|route| route.1.contains("{reviewId}")) {
        let hidden = things.call(route, &[("authorization", &as_admin)]).await;
        assert_eq!((hidden.status, &hidden.bytes), (404, &absent.bytes), "{}", name(route));
        let own = things.call(route, &[("authorization", &as_owner)]).await;
        match name(route) {
            "send_comments" => own.is_refused(422, "unsupported_target"),
            operation => assert!(own.status < 300, "{operation}: {own:?}"),
        }
    }
}
