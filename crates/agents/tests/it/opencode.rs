//! The real OpenCode, as an ACP agent.

use muster_agents::FailureKind;
use muster_testkit::offline;
use serde_json::json;

use crate::{
    bench::{Bench, preset},
    every_cli::common_tests,
};

common_tests!("opencode":
    edits_streams_and_resumes_with_each_turns_own_usage,
    reports_a_lost_session,
    stops_with_its_commands_and_can_be_resumed,
    asks_for_each_action_and_obeys_the_answer,
    is_ready_with_a_key_and_uses_the_chosen_model,
);

#[test]
fn a_refused_key_is_signed_out() {
    offline(async |offline| {
        let _model =
            offline.model(json!([{"status": 401, "error": {"message": "invalid x-api-key"}}]));
        let seen = Bench::new(preset("opencode")).turn().await;
        assert_eq!(seen.kind(), FailureKind::SignedOut);
        assert!(seen.failure().hint.as_ref().unwrap().contains("`opencode auth login`"));
    });
}
