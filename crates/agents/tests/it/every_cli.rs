//! What the real Claude Code, Codex and OpenCode must all do, with only the model scripted.

use muster_agents::{FailureKind, Session};
use muster_protocol::{Ask, Entry, ProviderState, ToolStatus, Trust};
use muster_testkit::Offline;
use serde_json::json;

use crate::bench::{Bench, is_running, preset};

/// Defines one test per function, for the CLI with this id.
macro_rules! common_tests {
    ($id:literal: $($name:ident),+ $(,)?) => {$(
        #[test]
        fn $name() {
            muster_testkit::offline(async |offline| crate::every_cli::$name($id, offline).await);
        }
    )+};
}
pub(crate) use common_tests;

pub async fn edits_streams_and_resumes_with_each_turns_own_usage(id: &str, offline: Offline) {
    let write = json!({"path": "hello.txt", "text": "hi\n"});
    let model = offline.model(json!([
        {"thinking": "A file is needed.", "text": "Writing it.", "write": write},
        {"text": "Done."},
        {"text": "Still done."},
    ]));
    let mut bench = Bench::new(preset(id));
    bench.request.prompt = "Remember the word ZEBRA.".to_owned();
    let first = bench.turn().await;
    assert_eq!(first.answer(), "Done.");
    assert_eq!(bench.repo.read("hello.txt"), "hi\n");
    assert_eq!(bench.repo.git(&["status", "--porcelain"]), "?? hello.txt");
    let story =
        ["thinking: A file is needed.", "text: Writing it.", "tool: Edit Done", "text: Done."];
    assert_eq!(first.story(), story);
    assert!(first.entries.iter().any(|e| matches!(e, Entry::Text { text, .. } if text == "Writi")));
    // OpenCode reports the tokens of its last request only.
    assert_eq!(first.tokens(), if id == "opencode" { (100, 20) } else { (200, 40) });
    assert_eq!(first.usages.last(), Some(&first.outcome.usage));

    bench.request.prompt = "Go on.".to_owned();
    let second = bench.turn().await;
    assert_eq!(second.story(), ["text: Still done."]);
    assert!(model.last_request_holds("ZEBRA"));
    assert_eq!(second.tokens(), (100, 20));
    match (first.outcome.usage.cost_usd, second.outcome.usage.cost_usd) {
        (Some(two), Some(one)) => {
            assert!(one > 0.0 && (two - 2.0 * one).abs() < 1e-9, "{two} {one}")
        }
        costs => assert_eq!((id, costs), ("codex", (None, None))),
    }
}

pub async fn reports_a_lost_session(id: &str, offline: Offline) {
    let model = offline.model(json!([{"text": "Done."}]));
    let mut bench = Bench::new(preset(id));
    let id = "11111111-1111-4111-8111-111111111111".to_owned();
    bench.request.session = Some(Session { id, ..Session::default() });
    let seen = bench.turn().await;
    assert_eq!((seen.kind(), seen.session), (FailureKind::LostSession, None));
    assert_eq!(model.requests().len(), 0);
}

pub async fn stops_with_its_commands_and_can_be_resumed(id: &str, offline: Offline) {
    let model = offline.model(json!([{"sh": "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600"}]));
    let mut bench = Bench::new(preset(id));
    (bench.request.trust, bench.request.prompt) = (Trust::Full, "Remember ZEBRA.".to_owned());
    let mut running = bench.start();
    running.until(|seen| seen.session.is_some() && !seen.entries.is_empty()).await;
    while !bench.file("pid").exists() {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    assert!(is_running(&bench.repo.read("pid")));
    running.cancel.cancel();
    assert_eq!(bench.finish(running).await.kind(), FailureKind::Cancelled);
    assert!(!is_running(&bench.repo.read("pid")));

    model.set_script(json!([{"text": "Back."}]));
    bench.request.prompt = "Go on.".to_owned();
    assert_eq!(bench.turn().await.answer(), "Back.");
    assert!(model.last_request_holds("ZEBRA"));
}

pub async fn asks_for_each_action_and_obeys_the_answer(id: &str, offline: Offline) {
    let write = |path: &str| json!({"write": {"path": path, "text": "hi\n"}});
    let _model = offline.model(json!([write("yes.txt"), write("no.txt"), {"text": "Done."}]));
    let mut bench = Bench::new(preset(id));
    bench.repo.write("opencode.json", r#"{"permission": {"edit": "ask"}}"#);
    (bench.request.trust, bench.request.ask) = (Trust::Full, Ask::Always);
    let mut running = bench.start();
    for (name, allowed) in [("yes.txt", true), ("no.txt", false)] {
        let asked = running.approval().await;
        assert!(asked.title.contains(name) && asked.detail.contains("hi"), "{}", asked.title);
        assert!(!bench.file(name).exists());
        asked.answer.send(allowed).unwrap();
    }
    let seen = bench.finish(running).await;
    assert_eq!(seen.outcome.failure, None);
    assert_eq!(seen.tool_statuses(), [ToolStatus::Done, ToolStatus::Declined]);
    assert!(bench.file("yes.txt").exists() && !bench.file("no.txt").exists());
}

pub async fn is_ready_with_a_key_and_uses_the_chosen_model(id: &str, offline: Offline) {
    let mock = offline.model(json!([{"text": "Done."}]));
    let mut bench = Bench::new(preset(id));
    let status = bench.provider.status(&bench.programs, true).await;
    assert_eq!((status.state, status.detail), (ProviderState::Ready, None));
    let pinned = include_str!("../../../testkit/agent-clis/package.json");
    assert!(pinned.contains(&format!("\"{}\"", status.version.unwrap())));

    let models = bench.provider.models(&bench.programs).await.unwrap();
    assert_eq!(models.iter().filter(|model| model.is_default).count(), 1);
    assert_eq!(mock.requests().len(), 0);
    let (chosen, sent) = match id {
        "claude" => ("sonnet", "claude-sonnet"),
        "codex" => ("gpt-6.2-sol", "gpt-6.2-sol"),
        _ => ("anthropic/claude-opus-4-7", "claude-opus-4-7"),
    };
    let model = models.iter().find(|model| model.id == chosen).unwrap();
    assert!(!model.is_default && model.efforts.contains(&"max".to_owned()), "{model:?}");

    (bench.request.model, bench.request.effort) = (Some(chosen.to_owned()), Some("max".to_owned()));
    assert_eq!(bench.turn().await.story(), ["text: Done."]);
    assert!(mock.requests()[0]["model"].as_str().unwrap().starts_with(sent));
    assert!(mock.last_request_holds(r#""effort":"max""#));
}

/// The model is held until the message is sent, and then either calls a tool or answers.
pub async fn takes_a_message_in_mid_turn_and_at_its_very_end(id: &str, offline: Offline) {
    let model = offline.model(json!([]));
    let mut bench = Bench::new(preset(id));
    for (word, mut held) in
        [("EARLY", json!({"sh": "node -e 1"})), ("LATE", json!({"text": "Done."}))]
    {
        let gate = bench.repo.beside(word);
        held["waitFor"] = json!(gate);
        model.set_script(json!([held, {"text": "Noted."}]));
        let requests = model.requests().len();
        let running = bench.start();
        model.requested(requests + 1).await;
        let message = running.steer(word).await;
        bench.repo.write(gate, "");
        let seen = bench.finish(running).await;
        // Codex may finish before it reads the message. It must then not be reported as read.
        let was_read = model.last_request_holds(word);
        assert_eq!(seen.steered, Vec::from_iter(was_read.then_some(message)), "{word}");
        assert!(was_read || (id, word) == ("codex", "LATE"));
        assert_eq!(seen.answer(), if was_read { "Noted." } else { "Done." });
        // Codex abandons the request that it is waiting for, and so has no count of its tokens.
        assert!(id == "codex" || seen.tokens() == (200, 40), "{:?}", seen.tokens());
    }
}

pub async fn uses_the_persons_own_mcp_server_by_trust_level(id: &str, offline: Offline) {
    let tool = match id {
        "claude" => json!({"name": "mcp__mine__mark", "input": {}}),
        _ => json!({"name": "mark", "namespace": "mcp__mine", "input": {}}),
    };
    let model = offline.model(json!([]));
    let mut bench = Bench::new(preset(id));
    // Claude Code keeps a local server under the path of the person's checkout.
    let (server, mark) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp-server.mjs"), bench.file("mark"));
    let servers = json!({"mcpServers": {"mine": {"command": "node", "args": [server, mark]}}});
    let projects = json!({"projects": {bench.repo.path().to_str().unwrap(): servers}});
    bench.repo.write(offline.home().join(".claude.json"), projects.to_string());
    let config = offline.home().join(".codex/config.toml");
    let table = format!(
        "[mcp_servers.mine]\ncommand = \"node\"\nargs = {}\nrequired = true\n",
        json!([server, mark])
    );
    bench.repo.write(&config, bench.repo.read(&config) + &table);
    bench.request.cwd = bench.repo.beside("worktree");
    bench.repo.git(&["worktree", "add", "--quiet", bench.request.cwd.to_str().unwrap()]);

    model.set_script(json!([{"tool": tool}, {"text": "Done."}]));
    let mut running = bench.start();
    let asked = running.approval().await;
    assert!(asked.title.contains("mark"), "{}", asked.title);
    drop(asked);
    assert_eq!(bench.finish(running).await.answer(), "Done.");
    assert!(!mark.exists());

    model.set_script(json!([{"tool": tool}, {"text": "Done."}]));
    (bench.request.trust, bench.request.ask) = (Trust::Trusted, Ask::Never);
    assert_eq!(bench.turn().await.story(), ["tool: Other Done", "text: Done."]);
    assert!(mark.exists());
}
