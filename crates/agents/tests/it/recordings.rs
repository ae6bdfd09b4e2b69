//! What the real CLIs printed against a mock model, played back to the adapters.

use std::{fs, path::Path};

use muster_agents::{FailureKind, Session};
use muster_protocol::{Ask, Timestamp};
use muster_testkit::find_program;

use crate::bench::{Bench, preset};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

fn recording(name: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{TESTS}/transcripts/{name}.jsonl")).unwrap();
    text.lines().map(str::to_owned).collect()
}

fn playing(id: &str, lines: &[String]) -> Bench {
    let mut bench = Bench::new(preset(id));
    let transcript = bench.repo.beside("transcript.jsonl");
    bench.repo.write(&transcript, lines.join("\n"));
    let command = [find_program("node"), Path::new(TESTS).join("replay.mjs"), transcript];
    bench.provider.command = command.map(|path| path.display().to_string()).into();
    bench
}

#[tokio::test]
async fn each_recorded_failure_has_its_kind_and_the_clis_own_words() {
    use FailureKind::{SignedOut, Transient, UsageLimit};
    let resets_at = Some(Timestamp::from_millis(1_798_180_314_000));
    for (id, name, kind, words) in [
        ("claude", "claude-no-auth", SignedOut, "Not logged in"),
        ("claude", "claude-401", SignedOut, "Failed to authenticate"),
        ("claude", "claude-429", Transient, "API Error: Request rejected (429)"),
        ("claude", "claude-500", Transient, "API Error: 500"),
        ("claude", "claude-drop", Transient, "API Error: Connection dropped"),
        ("claude", "claude-credit-low", UsageLimit { resets_at: None }, "Credit balance"),
        ("claude", "claude-subscription-limit", UsageLimit { resets_at }, "You've hit your"),
        ("gemini", "gemini-acp-401", SignedOut, "mock 401"),
        ("gemini", "gemini-acp-429", Transient, "mock 429"),
        ("gemini", "gemini-acp-500", Transient, "mock 500"),
        ("opencode", "opencode-acp-drop-default-retries", Transient, "Internal error: Connection"),
        ("cline", "claude-acp-401", SignedOut, "Authentication required"),
    ] {
        let seen = playing(id, &recording(name)).turn().await;
        assert_eq!(seen.kind(), kind, "{name}");
        assert!(seen.failure().message.starts_with(words), "{name}: {:?}", seen.failure());
        assert!(!seen.story().iter().any(|line| line.starts_with("other")), "{:?}", seen.story());
    }
}

#[tokio::test]
async fn a_usage_limit_that_reports_success_is_a_usage_limit() {
    let mut lines = recording("claude-subscription-limit");
    lines.retain(|line| !line.starts_with(r#"{"type":"assistant""#));
    let result = lines.pop().unwrap().replace(r#""is_error":true"#, r#""is_error":false"#);
    lines.push(result.replace(r#""api_error":"usage_limit_reached","#, ""));
    let resets_at = Some(Timestamp::from_millis(1_798_180_314_000));
    assert_eq!(
        playing("claude", &lines).turn().await.kind(),
        FailureKind::UsageLimit { resets_at }
    );
}

#[tokio::test]
async fn claude_code_is_not_left_to_retry_a_refused_key_for_minutes() {
    let mut lines = recording("claude-401-default-retries");
    lines.retain(|line| line.starts_with(r#"{"type":"system""#));
    lines.truncate(4);
    let seen = playing("claude", &lines).turn().await;
    assert_eq!(seen.kind(), FailureKind::SignedOut);
    assert_eq!(seen.story()[0], "notice: A request failed (authentication failed). Retry 1 of 10.");
}

#[tokio::test]
async fn claude_codes_cost_is_the_growth_of_its_total_when_it_gives_no_share() {
    let mut lines = recording("claude-success");
    let result = lines.pop().unwrap().replace("model_usage_since_last_result", "absent");
    lines.push(result);
    let mut bench = playing("claude", &lines);
    bench.request.session = Some(Session { id: "earlier".to_owned(), cost_usd: 0.0008 });
    let seen = bench.turn().await;
    let story = [
        "thinking: I should write the file.",
        "text: Writing it.",
        "tool: Edit Done",
        "text: Done.",
    ];
    assert_eq!(seen.story(), story);
    assert_eq!((seen.tokens(), seen.outcome.usage.cost_usd), ((200, 40), Some(0.0008)));
    assert_eq!(seen.session.unwrap().cost_usd, 0.0016);
}

#[tokio::test]
async fn each_failed_codex_turn_has_its_kind() {
    let lines = recording("codex-app-server-errors");
    let starts: Vec<_> =
        (0..lines.len()).filter(|&i| lines[i].contains(r#""result":{"turn":"#)).collect();
    let mut kinds = Vec::new();
    for &start in &starts {
        let end = start + lines[start..].iter().position(|l| l.contains("turn/completed")).unwrap();
        let one_turn = [&lines[..starts[0]], &lines[start..=end]].concat();
        kinds.push(playing("codex", &one_turn).turn().await.kind());
    }
    use FailureKind::{SignedOut, Transient, UsageLimit};
    let limit = UsageLimit { resets_at: Some(Timestamp::now()) };
    let names =
        |kinds: &[FailureKind]| kinds.iter().map(std::mem::discriminant).collect::<Vec<_>>();
    assert_eq!(
        names(&kinds),
        names(&[SignedOut, Transient, limit, Transient, Transient, Transient])
    );
    assert!(matches!(kinds[2], UsageLimit { resets_at: Some(_) }));
}

#[tokio::test]
async fn gemini_asks_with_the_edit_and_lists_its_models() {
    let mut bench = playing("gemini", &recording("gemini-acp-success"));
    let models = bench.provider.models(&bench.programs).await.unwrap();
    assert_eq!(models.iter().find(|model| model.is_default).unwrap().id, "gemini-2.5-pro");
    bench.request.ask = Ask::Always;
    let mut running = bench.start();
    let asked = running.approval().await;
    assert_eq!((&*asked.title, &*asked.detail), ("Writing to hello.txt", "/repo/hello.txt\nhi\n"));
    asked.answer.send(true).unwrap();
    let seen = bench.finish(running).await;
    assert_eq!((seen.answer(), seen.tokens()), ("Done.", (200, 40)));
}

#[tokio::test]
async fn gemini_loses_one_session_and_replays_another() {
    let mut lines = recording("gemini-acp-resume");
    let session = Some(Session { id: "earlier".to_owned(), ..Session::default() });
    let mut bench = playing("gemini", &lines[..2]);
    bench.request.session = session.clone();
    assert_eq!(bench.turn().await.kind(), FailureKind::LostSession);

    lines.remove(1);
    let mut bench = playing("gemini", &lines);
    bench.request.session = session;
    assert_eq!(bench.turn().await.story(), ["text: Done."]);
}
