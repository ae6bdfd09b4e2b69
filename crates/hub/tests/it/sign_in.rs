use muster_protocol::Timestamp;
use muster_store::CredentialKind;
use muster_testkit::{TestDatabase, on_both_databases};
use serde_json::json;

use crate::served::{Answer, Served};

on_both_databases!(
    a_link_signs_in_and_signing_out_ends_the_cookie,
    a_bad_or_old_code_signs_nobody_in,
    next_cannot_leave_the_site,
    two_hubs_share_a_workspace_but_not_a_cookies_name,
);

async fn a_link_signs_in_and_signing_out_ends_the_cookie(database: &TestDatabase) {
    let served = Served::new(database).await;
    let link = served.post("/api/v1/sign-in-links", json!({ "next": "/?repo=a&b=é" })).await.ok();
    let expires_at: Timestamp = serde_json::from_value(link["expiresAt"].clone()).unwrap();
    assert!((1..=600).contains(&expires_at.since(Timestamp::now()).as_secs()));

    let answer = Answer::to(served.anonymous("GET", link["url"].as_str().unwrap())).await;
    assert_eq!((answer.status, answer.header("location")), (303, "/?repo=a&b=%C3%A9"));
    let (cookie, attributes) = answer.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite=Strict"));

    let jar = format!("other=café; {cookie}; last=1");
    let call =
        |method, path| Answer::to(served.anonymous(method, path).header("cookie", jar.as_bytes()));
    let me = call("GET", "/api/v1/me").await.ok();
    assert_eq!((&me["name"], &me["machineId"]), (&json!("owner"), &json!("mch_laptop")));
    assert!(call("POST", "/api/v1/sign-out").await.header("set-cookie").contains("Max-Age=0"));
    call("GET", "/api/v1/me").await.is_refused(401, "unauthenticated");
}

async fn a_bad_or_old_code_signs_nobody_in(database: &TestDatabase) {
    let served = Served::new(database).await;
    let past = Some(Timestamp::from_millis(1));
    let old = served.secret(&served.member().await, CredentialKind::SignInCode, past).await;
    for code in ["", "guess", "%00", &old, &served.token] {
        let answer = Answer::to(served.anonymous("GET", &format!("/sign-in?code={code}"))).await;
        assert_eq!(answer.header("location"), "/?signIn=expired");
        assert!(!answer.headers.contains_key("set-cookie"));
    }
}

async fn next_cannot_leave_the_site(database: &TestDatabase) {
    let served = Served::new(database).await;
    let link = served.hub.sign_in_link(None).await.unwrap();
    for next in
        ["https://a.example", "//a.example", "/\\a.example", "/\t/a.example", "/.//a.example", "a"]
    {
        served.post("/api/v1/sign-in-links", json!({ "next": next })).await.is_refused(400, "next");
        let answer = Answer::to(served.anonymous("GET", &link.url).query(&[("next", next)])).await;
        assert_eq!(answer.header("location"), "/", "{next}");
    }
}

async fn two_hubs_share_a_workspace_but_not_a_cookies_name(database: &TestDatabase) {
    let (one, two) = (Served::new(database).await, Served::new(database).await);
    assert_eq!(one.hub.workspace_id(), two.hub.workspace_id());
    Answer::to(two.anonymous("GET", "/api/v1/me").bearer_auth(&one.token)).await.ok();
    assert_ne!(one.cookie().await.split('=').next(), two.cookie().await.split('=').next());
}

#[tokio::test]
async fn the_log_names_routes_and_holds_no_secret() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let log = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::DEBUG)
        .with_writer(file.reopen().unwrap());
    // For the whole process: a subscriber of one thread can miss lines that others reached first.
    log.init();
    let database = TestDatabase::sqlite();
    let served = Served::new(&database).await;
    let cookie = served.cookie().await;
    Answer::to(served.anonymous("GET", "/api/v1/me").header("cookie", &cookie)).await.ok();
    served.post("W/tokens", json!({ "name": "ci" })).await.ok();
    served.call("GET", &format!("W/runs?limit={}", served.token)).await.is_refused(400, "limit");

    let log = std::fs::read_to_string(file.path()).unwrap();
    assert!(log.contains("/sign-in") && log.contains("{workspaceId}/tokens"), "{log}");
    assert!(served.token.starts_with("mst_") && !log.contains("mst_"), "{log}");
}
