//! Finding a provider's program and judging its health.

use muster_agents::{FailureKind, Provider};
use muster_protocol::ProviderState;
use muster_testkit::offline;
use serde_json::json;

use crate::bench::{Bench, preset};

#[test]
fn a_missing_program_says_where_it_was_looked_for() {
    offline(async |_| {
        let mut provider = preset("gemini");
        provider.command[0] = "no-such-agent".to_owned();
        let mut bench = Bench::new(provider);
        let status = bench.provider.status(&bench.programs, true).await;
        assert_eq!(status.state, ProviderState::NotInstalled);
        assert!(status.detail.unwrap().contains("/usr/bin"));
        assert_eq!(status.remedy.as_deref(), Some("npm install -g @google/gemini-cli"));
        assert_eq!(bench.turn().await.kind(), FailureKind::NotInstalled);

        let mut bench = Bench::new(Provider::custom("empty", Vec::new()));
        assert_eq!(bench.turn().await.kind(), FailureKind::NotInstalled);
    });
}

#[tokio::test]
async fn locating_starts_nothing() {
    let mut bench = Bench::imitating("claude", "");
    bench.provider.command[2] = format!("touch {:?}", bench.file("started"));
    let status = bench.provider.status(&bench.programs, false).await;
    assert_eq!((status.state, status.path.as_deref()), (ProviderState::Installed, Some("/bin/sh")));
    assert!(!bench.file("started").exists());
}

#[tokio::test]
async fn a_probe_tells_old_and_signed_out_clis_from_broken_ones() {
    use ProviderState::{Incompatible, Installed, SignedOut};
    let old_codex = r#"[ $1 = --version ] && echo 'codex-cli 0.2.0' && exit
        echo "error: unrecognized subcommand '$1'" >&2; exit 2"#;
    let newer_acp = r#"read _; echo '{"id":1,"result":{"protocolVersion":2}}'"#;
    let signed_out = r#"read _; echo '{"id":1,"result":{"agentInfo":{"version":"3.0"}}}'
        read _; echo '{"id":2,"error":{"code":-32000,"message":"Authentication required"}}'"#;
    for (id, script, state, version) in [
        ("claude", "echo '1.0.3 (Claude Code)'", Incompatible, Some("1.0.3")),
        ("codex", old_codex, Incompatible, Some("0.2.0")),
        ("kilo", newer_acp, Incompatible, None),
        ("cline", signed_out, SignedOut, Some("3.0")),
        ("claude", "exit 9", Installed, None),
    ] {
        let bench = Bench::imitating(id, script);
        let status = bench.provider.status(&bench.programs, true).await;
        assert_eq!((status.state, status.version.as_deref()), (state, version), "{status:?}");
        assert_eq!((status.detail.is_some(), status.remedy.is_some()), (true, state != Installed));
    }
}

#[tokio::test]
async fn probing_a_custom_agent_sends_no_prompt() {
    let (bench, agent) = Bench::scripted(json!({"turns": [[]]}));
    let status = bench.provider.status(&bench.programs, true).await;
    assert_eq!((&*status.id, status.state), ("acp:scripted", ProviderState::Ready));
    assert!(!status.needs_full_trust && agent.prompts().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn offline_tests_have_no_route_out_and_an_empty_home() {
    offline(async |offline| {
        let routes = std::fs::read_to_string("/proc/net/route").unwrap();
        assert_eq!(routes.lines().skip(1).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(std::env::home_dir().as_deref(), Some(offline.home()));
        assert_eq!(offline.home().read_dir().unwrap().count(), 0);
    });
}
