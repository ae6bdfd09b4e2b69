//! What people do with the evidence of a run.

use super::*;
use crate::{
    fixture::assert_holds,
    verify::{ADDS, CHECK, FIXED, project},
};

fn scene(repo: TestRepo, turns: Value) -> Scene {
    Scene::with(muster(), repo, json!({"turns": turns}))
}

fn evidence(run: &Value) -> &Value {
    &run["results"][0]["evidence"]
}

#[test]
fn a_gamed_pass_is_flagged_told_to_the_agent_and_accepted_for_one_tree() {
    let repo = project();
    repo.write("tests/adds", ADDS);
    repo.commit("A failing test");
    let scene = scene(repo, json!([[write("tests/adds", ":\n")], [write("more.sh", "")]]));
    let run = scene.run(json!({"check": CHECK}));
    assert_ended(&run, "done", "flagged");
    assert_eq!(steps(&run), "worktree:done turn:done commit:done check:done");

    refused(scene.post(&run, "acceptance", json!({"tree": "another"})), "conflict", "changed");
    let accepted =
        scene.muster.cli(&["runs", "accept", text(&run["id"]), "-m", "Obsolete", "--json"]);
    let acceptance = evidence(&accepted.expect_code(0).json())["acceptance"].clone();
    assert!(acceptance["note"] == "Obsolete" && text(&acceptance["memberId"]).starts_with("mbr_"));
    let scene = scene.restart();
    let again = scene.ended(&ok(scene.post(&run, "check", json!({"fresh": true}))));
    assert_ended(&again, "done", "passed");
    assert_eq!(evidence(&again)["acceptance"], acceptance);
    refused(
        scene.post(&run, "acceptance", json!({"tree": evidence(&again)["tree"]})),
        "conflict",
        "not flagged",
    );

    assert_ended(&scene.reply(&run, "Go on"), "done", "flagged");
    let prompts: Vec<_> =
        scene.entries(&run).into_iter().filter(|it| it["type"] == "prompt").collect();
    assert_holds(
        text(&prompts[1]["text"]),
        &["With the original tests on the new code, `adds` fails."],
    );
}

#[test]
fn a_result_is_checked_again_without_a_turn_and_its_hunks_arrive_one_by_one() {
    let scene = scene(
        project(),
        json!([[write("a.sh", "a=1\n"), write("sum.sh", FIXED), write("tests/adds", ADDS)]]),
    );
    let hold = scene.flag("hold");
    let check = format!(
        "while [ -e {hold:?} ] && [ -e a.sh ] && grep -q ' - ' sum.sh; do sleep 0.05; done; {CHECK}"
    );
    let run = scene.run(json!({"check": check}));
    assert_ended(&run, "done", "verified");

    fs::write(&hold, "").unwrap();
    ok(scene.post(&run, "check", json!({"hunks": true})));
    let halfway = scene.until(&run, |run| evidence(run)["hunks"][0]["status"] == "not_needed");
    assert_eq!(evidence(&halfway)["hunks"][1]["status"], "untested");
    assert_ended(&scene.stop(&run), "done", "verified");
    fs::remove_file(&hold).unwrap();
    let recheck = |how| scene.ended(&ok(scene.post(&run, "check", how)));
    recheck(json!({"hunks": true}));
    let run = recheck(json!({"fresh": true}));
    assert_eq!(evidence(&run)["hunks"][1]["status"], "needed");
    assert!(steps(&run).ends_with("commit:done check:done check:stopped check:done check:done"));
    assert_holds(
        &scene.muster.cli(&["runs", "show", text(&run["id"]), "--markdown"]).stdout,
        &["Muster: Verified", "`sum.sh:1`: a test needs it"],
    );

    fs::write(worktree(&run).join("sum.sh"), "sum() { :; }\n").unwrap();
    scene.repo.git_in(worktree(&run), &["commit", "--quiet", "--all", "--message", "By hand"]);
    assert_ended(
        &scene.muster.cli(&["runs", "check", text(&run["id"]), "--json"]).expect_code(1).json(),
        "done",
        "failed",
    );
}

#[test]
fn commands_are_validated_before_any_agent_works_and_known_failures_are_kept() {
    let repo = project();
    repo.write("tests/old", "false\n");
    repo.commit("A failing test");
    let scene = scene(repo, json!([[write("sum.sh", FIXED), write("tests/adds", ADDS)]]));
    let repository = ok(scene.server.post("W/repositories", json!({"path": scene.repo.path()})));
    let route = |name| format!("W/repositories/{}/{name}", text(&repository["id"]));
    let validate = |check| ok(scene.server.post(&route("validation"), json!({"check": check})));
    assert_eq!(
        (&validate(CHECK)["runs"], &validate("no-such-runner")["runs"]),
        (&json!(true), &json!(false))
    );

    let run = scene.run(json!({"check": CHECK}));
    assert_ended(&run, "done", "failed");
    let recheck = |how| scene.ended(&ok(scene.post(&run, "check", how)));
    assert_ended(&recheck(json!({"knownFailures": ["old"]})), "done", "verified");
    assert_eq!(ok(scene.server.get(&route("details")))["knownFailures"], json!(["old"]));
    ok(scene.server.put(&route("known-failures"), json!({"tests": []})));
    assert_ended(&recheck(json!({})), "done", "failed");
}
