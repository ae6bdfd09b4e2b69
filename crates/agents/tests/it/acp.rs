//! Scripted and hand-written ACP agents.

use std::time::Duration;

use muster_agents::FailureKind;
use muster_protocol::{Ask, Entry, ToolStatus, Trust, Usage};
use serde_json::json;

use crate::bench::{Bench, is_running};

#[tokio::test]
async fn a_session_goes_on_in_a_new_process_without_its_history() {
    let (mut bench, agent) = Bench::scripted(json!({"turns": [
        [
            {"think": "Hm."}, {"say": "Wri"}, {"say": "ting."},
            {"write": {"path": "a/b.txt", "text": "hi"}}, {"sh": "exit 3"}, {"say": "Done."},
            {"usage": {"input": 7, "cached": 5, "output": 3, "cost": 0.5}},
        ],
        [{"say": "Again."}, {"usage": {"input": 1, "cost": 0.25}}],
    ]}));
    let first = bench.turn().await;
    let story = [
        "thinking: Hm.",
        "text: Writing.",
        "tool: Edit Done",
        "tool: Execute Failed",
        "text: Done.",
    ];
    assert_eq!(first.story(), story);
    assert_eq!((first.answer(), &*bench.repo.read("a/b.txt")), ("Done.", "hi"));
    let usage = Usage { input_tokens: 7, cached_tokens: 5, output_tokens: 3, cost_usd: Some(0.5) };
    assert_eq!(first.outcome.usage, usage);

    let second = bench.turn().await;
    assert_eq!(second.story(), ["text: Again."]);
    assert_eq!((second.tokens(), second.outcome.usage.cost_usd), ((1, 0), Some(0.25)));
    let prompts = agent.prompts();
    assert_eq!(prompts[0].session_id, prompts[1].session_id);
    assert_eq!((&*prompts[1].cwd, &*prompts[1].text), (bench.repo.path(), "Do the task."));
}

#[tokio::test]
async fn an_agent_with_no_optional_field_works() {
    let mut bench = Bench::imitating(
        "cline",
        r#"read _; echo '{"id":1,"result":{}}'
        read _; echo '{"id":"2","result":{"sessionId":"s"}}'
        read _; update() { echo '{"method":"session/update","params":{"update":'"$1"'}}'; }
        update '{"sessionUpdate":"tool_call","status":"completed"}'
        echo '{"id":9,"method":"fs/read_text_file"}'; read reply; echo "$reply" > reply
        update '{"sessionUpdate":"agent_message_chunk","content":{"text":"Hi."}}'
        printf '{"id":3,"result":null}'"#,
    );
    let seen = bench.turn().await;
    assert_eq!(seen.story(), ["tool: Other Done", "text: Hi."]);
    assert_eq!(seen.answer(), "Hi.");
    assert!(bench.repo.read("reply").contains("-32601"));
    assert_eq!(bench.turn().await.kind(), FailureKind::LostSession);
}

#[tokio::test]
async fn a_session_that_the_agent_cannot_find_is_lost() {
    let (mut bench, agent) = Bench::scripted(json!({"loadSession": "lost", "turns": [[]]}));
    bench.turn().await.answer();
    assert_eq!(bench.turn().await.kind(), FailureKind::LostSession);
    assert_eq!(agent.prompts().len(), 1);
}

#[tokio::test]
async fn a_confined_agents_requests_are_answered_by_the_trust_level() {
    let ask = |kind, path| json!({"ask": {"kind": kind, "locations": [{"path": path}]}});
    let asks = [ask("edit", "a"), ask("execute", "a"), ask("fetch", "a"), ask("edit", "../a")];
    for (allowed, trust) in (1..).zip([Trust::Safe, Trust::Standard, Trust::Trusted, Trust::Full]) {
        let (mut bench, agent) = Bench::scripted(json!({"turns": [asks]}));
        bench.provider.folders.push(agent.folder().to_owned());
        (bench.request.trust, bench.request.ask) = (trust, Ask::Never);
        let mut expected = vec![ToolStatus::Done; allowed];
        expected.resize(asks.len(), ToolStatus::Declined);
        assert_eq!(bench.turn().await.tool_statuses(), expected, "{trust:?}");
    }
}

#[tokio::test]
async fn an_agent_that_lingers_is_ended_with_what_it_started() {
    let detach = "sleep 600 >/dev/null 2>&1 & echo $! > pid";
    let (mut bench, agent) = Bench::scripted(json!({"linger": true, "turns": [[{"sh": detach}]]}));
    bench.turn().await.answer();
    assert!(!is_running(&agent.prompts()[0].pid.to_string()));
    assert!(!is_running(&bench.repo.read("pid")));
}

#[tokio::test]
async fn full_trust_allows_one_action_but_never_a_lasting_grant() {
    let (mut bench, _agent) = Bench::scripted(json!({"turns": [[
        {"ask": {"allowed": [{"touch": "once"}]}},
        {"ask": {"title": "All", "options": ["allow_always"], "allowed": [{"touch": "always"}]}},
    ]]}));
    let seen = bench.turn().await;
    assert_eq!(seen.tool_statuses(), [ToolStatus::Done, ToolStatus::Declined]);
    assert!(bench.file("once").exists() && !bench.file("always").exists());
}

#[tokio::test]
async fn an_action_too_long_to_show_whole_is_declined() {
    let ask = json!({"input": "x".repeat(100_000), "allowed": [{"touch": "done"}]});
    let (mut bench, _agent) = Bench::scripted(json!({"turns": [[{"ask": ask}]]}));
    bench.request.ask = Ask::Always;
    assert!(bench.turn().await.story()[1].contains("too long to show"));
    assert!(!bench.file("done").exists());
}

#[tokio::test]
async fn the_stall_clock_waits_for_a_person_and_a_dropped_answer_declines() {
    let ask = json!({"title": "Deploy", "input": {"to": "staging"}, "declined": [{"say": "No."}]});
    let (mut bench, _agent) = Bench::scripted(json!({"turns": [[{"ask": ask}]]}));
    bench.request.ask = Ask::Always;
    let mut running = bench.start();
    let asked = running.approval().await;
    assert_eq!((&*asked.title, &*asked.detail), ("Deploy", "{\n  \"to\": \"staging\"\n}"));
    tokio::time::pause();
    tokio::time::sleep(bench.request.stall + Duration::from_secs(1)).await;
    tokio::time::resume();
    drop(asked);
    assert_eq!(bench.finish(running).await.story(), ["tool: Execute Declined", "text: No."]);
}

#[tokio::test]
async fn stop_withdraws_an_open_approval_and_steering_is_never_offered() {
    let (mut bench, _agent) =
        Bench::scripted(json!({"turns": [[{"ask": {"allowed": [{"touch": "x"}]}}]]}));
    bench.request.ask = Ask::Always;
    let mut running = bench.start();
    let asked = running.approval().await;
    assert!(running.steering.is_closed());
    running.cancel.cancel();
    assert_eq!(bench.finish(running).await.kind(), FailureKind::Cancelled);
    assert!(asked.answer.is_closed() && !bench.file("x").exists());
}

#[tokio::test]
async fn the_model_and_effort_are_set_and_a_wrong_one_is_named() {
    let script = json!({"models": ["small", "large"], "efforts": ["low", "high"], "turns": [[]]});
    let (mut bench, agent) = Bench::scripted(script);
    let models = bench.provider.models(&bench.programs).await.unwrap();
    let listed: Vec<_> = models.iter().map(|m| (&*m.id, m.is_default, m.efforts.len())).collect();
    assert_eq!(listed, [("small", true, 2), ("large", false, 2)]);

    (bench.request.model, bench.request.effort) = (Some("large".into()), Some("high".into()));
    bench.turn().await.answer();
    let prompt = agent.prompts().remove(0);
    assert_eq!((prompt.model, prompt.effort), (Some("large".into()), Some("high".into())));

    bench.request.model = Some("huge".into());
    let seen = bench.turn().await;
    assert_eq!(seen.failure().message, "The agent offers no model named `huge`.");
    assert!(seen.failure().hint.as_ref().unwrap().contains("small, large"));

    agent.set_script(json!({"turns": [[]]}));
    let seen = bench.turn().await;
    assert!(
        matches!(&seen.entries[0], Entry::Notice { text } if text.contains("`huge` is not used"))
    );
}

#[tokio::test]
async fn each_way_of_ending_badly_has_its_kind() {
    let limit = FailureKind::UsageLimit { resets_at: None };
    for (ending, kind) in [
        (json!({"fail": {"code": -32000, "message": "Please log in"}}), FailureKind::SignedOut),
        (json!({"fail": {"code": -32000, "message": "It broke"}}), FailureKind::Other),
        (json!({"fail": {"code": -32603, "message": "Overloaded"}}), FailureKind::Transient),
        (json!({"fail": {"code": 429, "message": "Usage limit reached"}}), limit),
        (json!({"say": "You've hit your usage limit."}), limit),
        (json!({"stop": "refusal"}), FailureKind::Other),
        (json!({"exit": 0}), FailureKind::Other),
    ] {
        let (mut bench, _agent) = Bench::scripted(json!({"turns": [[ending]]}));
        assert_eq!(bench.turn().await.kind(), kind, "{ending}");
    }
}
