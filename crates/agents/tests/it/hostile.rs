//! CLIs that print nonsense, too much, or nothing.

use std::time::Duration;

use muster_agents::FailureKind;
use muster_protocol::{Entry, limit::EVENT_TEXT_BYTES};
use serde_json::json;

use crate::bench::{Bench, is_running};

const RESULT: &str = r#"echo '{"type":"result","subtype":"success","result":"Done."}'"#;

#[tokio::test]
async fn unknown_broken_and_huge_lines_are_reported_and_passed_over() {
    let script = format!(
        r#"echo '{{"type":"novel"}}'; echo '{{"type":'; printf '\377\r\n\n'
        head -c 70000000 /dev/zero | tr '\0' x; echo
        head -c 3000000 /dev/zero | tr '\0' '\n' >&2; {RESULT}"#
    );
    let seen = Bench::imitating("claude", &script).turn().await;
    let notice = |text: &str| Entry::Notice { text: text.to_owned() };
    let expected = [
        Entry::Unrecognised { text: r#"{"type":"novel"}"#.to_owned() },
        notice(r#"Skipped a line that is not JSON: {"type":"#),
        notice("Skipped a line that is not JSON: \u{fffd}"),
        notice("Skipped a line of 67 MiB; the limit is 16 MiB."),
    ];
    assert_eq!((seen.answer(), &seen.entries[..]), ("Done.", &expected[..]));
}

#[tokio::test]
async fn a_flood_of_unknown_events_is_cut_short() {
    let script = format!(r#"yes '{{"type":"novel"}}' | head -n 20000; {RESULT}"#);
    let seen = Bench::imitating("claude", &script).turn().await;
    assert_eq!((seen.answer(), seen.entries.len()), ("Done.", 101));
}

#[tokio::test]
async fn half_an_emoji_does_not_lose_the_message() {
    let script = r#"printf '%s\r\n' '{"type":"result","result":"cut \ud83d, kept \\ud83d"}'"#;
    let seen = Bench::imitating("claude", script).turn().await;
    assert_eq!(seen.answer(), "cut \u{fffd}, kept \\ud83d");
}

#[tokio::test]
async fn long_text_is_split_and_long_tool_output_is_clipped() {
    let long = "é".repeat(400_000);
    let text = format!("{long}\nBLOCKED: no key");
    let tool = json!({"title": long, "input": long, "output": long});
    let (mut bench, _agent) = Bench::scripted(json!({"turns": [[{"tool": tool}, {"say": text}]]}));
    let seen = bench.turn().await;
    assert!(seen.story()[1] == format!("text: {text}"));
    assert!(seen.answer().ends_with("\nBLOCKED: no key"));
    for entry in &seen.entries {
        let fields = serde_json::to_value(entry).unwrap();
        let mut fields = fields.as_object().unwrap().values();
        assert!(fields.all(|field| field.as_str().unwrap().len() <= EVENT_TEXT_BYTES));
    }
}

#[tokio::test]
async fn a_cli_that_never_reads_its_input_stalls() {
    for id in ["claude", "codex", "opencode"] {
        let mut bench = Bench::imitating(id, "exec sleep 600");
        bench.request.prompt = "x".repeat(4 << 20);
        bench.request.stall = Duration::from_millis(200);
        assert_eq!(bench.turn().await.kind(), FailureKind::Stalled, "{id}");
    }
}

#[tokio::test]
async fn a_cli_that_talks_for_ever_meets_the_deadline() {
    let mut bench = Bench::imitating("claude", r#"exec yes '{"type":"keep_alive"}'"#);
    bench.request.deadline = Duration::from_secs(1);
    assert_eq!(bench.turn().await.failure().message, "Claude Code did not finish within a second.");
}

#[tokio::test]
async fn stop_works_while_nobody_reads_the_events() {
    let (bench, agent) = Bench::scripted(json!({"turns": [[{"flood": 100_000_000}]]}));
    let mut running = bench.start();
    running.until(|seen| seen.entries.len() > 100).await;
    running.cancel.cancel();
    let outcome = (&mut running.task).await.unwrap();
    assert_eq!(outcome.failure.unwrap().kind, FailureKind::Cancelled);
    assert!(!is_running(&agent.prompts()[0].pid.to_string()));
}

#[tokio::test]
async fn stop_ends_a_cli_that_ignores_every_polite_request() {
    let script = r#"trap '' TERM INT; echo $$ > pid; echo ready; while :; do sleep 1; done"#;
    let mut bench = Bench::imitating("claude", script);
    let mut running = bench.start();
    running.until(|seen| !seen.entries.is_empty()).await;
    running.cancel.cancel();
    assert_eq!(bench.finish(running).await.kind(), FailureKind::Cancelled);
    assert!(!is_running(&bench.repo.read("pid")));
}

#[tokio::test]
async fn a_cli_that_hangs_after_its_result_keeps_the_result() {
    let seen = Bench::imitating("claude", &format!("{RESULT}; exec sleep 600")).turn().await;
    assert_eq!(seen.answer(), "Done.");
}

#[tokio::test]
async fn an_early_exit_is_explained_by_what_the_cli_last_said() {
    let seen = Bench::imitating("codex", "echo 'out of memory' >&2; exit 7").turn().await;
    assert_eq!(
        seen.failure().message,
        "Codex exited with code 7 before it had answered.\nout of memory"
    );

    let old = "echo \"error: unknown option '--effort'\" >&2; exit 1";
    let seen = Bench::imitating("claude", old).turn().await;
    assert_eq!(seen.kind(), FailureKind::Incompatible);
    assert!(seen.failure().hint.as_ref().unwrap().contains("@anthropic-ai/claude-code@latest"));
}

#[tokio::test]
async fn approvals_come_one_at_a_time_and_a_withdrawn_one_closes() {
    let script = format!(
        r#"ask() {{ echo '{{"type":"control_request","request_id":"'$1'",' \
            '"request":{{"subtype":"can_use_tool","tool_name":"'$1'"}}}}'; }}
        read _; ask first; ask second
        until [ -e gate ]; do sleep 0.01; done
        echo '{{"type":"control_cancel_request","request_id":"first"}}'
        read reply; echo "$reply" > reply; {RESULT}"#
    );
    let mut bench = Bench::imitating("claude", &script);
    let mut running = bench.start();
    let first = running.approval().await;
    bench.repo.write("gate", "");
    let second = running.approval().await;
    assert_eq!(
        (&*first.title, first.answer.is_closed(), &*second.title),
        ("first", true, "second")
    );
    second.answer.send(true).unwrap();
    assert_eq!(bench.finish(running).await.answer(), "Done.");
    let reply: serde_json::Value = serde_json::from_str(&bench.repo.read("reply")).unwrap();
    assert_eq!(reply["response"]["request_id"], "second");
    assert_eq!(reply["response"]["response"], json!({"behavior": "allow", "updatedInput": null}));
}
