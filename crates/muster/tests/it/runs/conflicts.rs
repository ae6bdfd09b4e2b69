use super::*;

/// A finished run whose `sum.txt` conflicts with main's.
fn conflicting(scene: &Scene) -> Value {
    let run = scene.run(json!({}));
    scene.repo.write("sum.txt", "theirs\n");
    scene.repo.write("unrelated.txt", "");
    scene.repo.commit("Change the sum");
    run
}

fn resolve(scene: &Scene, run: &Value) -> Value {
    scene.ended(&ok(scene.post(run, "resolve-conflicts", json!({}))))
}

fn keep_both() -> Value {
    json!({"sh": r"grep -q '^<<<<<<<' sum.txt && printf 'theirs\nfixed\n' > sum.txt"})
}

#[test]
fn a_conflict_is_listed_and_the_agent_resolves_it_but_markers_never_land() {
    let scene = Scene::new(json!([[fix()], [{"say": "Resolved."}], [keep_both()]]));
    let run = conflicting(&scene);
    assert_eq!(
        refused(scene.post(&run, "merge", json!({})), "merge_conflict", "")["paths"],
        json!(["sum.txt"])
    );

    let run = resolve(&scene, &run);
    assert!(notices(&run).contains("Conflict markers remain in: sum.txt"), "{run:#}");
    assert_eq!(
        ok(scene.server.get(&format!("W/runs/{}/merge", text(&run["id"]))))["conflicts"],
        json!(["sum.txt"])
    );
    refused(scene.post(&run, "merge", json!({})), "merge_conflict", "markers");
    assert_eq!(scene.repo.read("sum.txt"), "theirs\n");

    let run = resolve(&scene, &run);
    assert_ended(&run, "done", "verified");
    assert!(scene.agent.prompts()[2].text.contains("sum.txt"));
    assert_eq!(run["results"][0]["totals"]["files"], 1, "their work is not shown as ours");
    refused(scene.post(&run, "resolve-conflicts", json!({})), "conflict", "does not conflict");
    ok(scene.post(&run, "merge", json!({})));
    assert_eq!(scene.repo.read("sum.txt"), "theirs\nfixed\n");
}

#[test]
fn an_aborted_merge_begins_again_and_edits_by_hand_are_kept() {
    let scene = Scene::new(json!([[fix()], [{"sh": "git merge --abort"}], [keep_both()]]));
    let run = resolve(&scene, &conflicting(&scene));
    assert_eq!(run["results"][0]["totals"]["files"], 1);

    scene.repo.write(worktree(&run).join("sum.txt"), "fixed\nby hand\n");
    let run = resolve(&scene, &run);
    assert_ended(&run, "done", "verified");
    assert!(
        scene
            .repo
            .git(&["log", "--patch", text(&run["results"][0]["branch"])])
            .contains("+by hand")
    );
    ok(scene.post(&run, "merge", json!({})));
}

#[test]
fn markers_that_a_person_removes_no_longer_block() {
    let scene = Scene::new(json!([[fix()], [{"say": "Resolved."}]]));
    let run = resolve(&scene, &conflicting(&scene));
    scene.repo.write(worktree(&run).join("sum.txt"), "both\n");
    scene.repo.git_in(worktree(&run), &["commit", "-am", "Resolve"]);
    ok(scene.post(&run, "merge", json!({})));
    assert_eq!(scene.repo.read("sum.txt"), "both\n");
}

#[test]
fn a_conflict_that_no_marker_shows_is_named_and_not_merged_unseen() {
    let scene = Scene::new(json!([[fix(), write("logo.png", "\0ours")], [{"say": "Resolved."}]]));
    let run = scene.run(json!({}));
    scene.repo.write("logo.png", "\0theirs");
    scene.repo.commit("Add a logo");
    let output = scene.muster.cli(&["runs", "merge", text(&run["id"]), "--resolve"]).expect_code(1);
    assert!(output.stderr.contains("as whole files: logo.png"), "{output:#?}");
    assert_eq!(scene.repo.read("logo.png"), "\0theirs");
}

#[test]
fn a_result_can_be_squashed_again_after_a_reply() {
    let scene = Scene::new(json!([[fix()], [write("sum.txt", "fixed\nagain\n")]]));
    let run = scene.run(json!({}));
    ok(scene.post(&run, "merge", json!({"squash": true})));
    ok(scene.post(&scene.reply(&run, "Once more"), "merge", json!({"squash": true})));
    assert_eq!(scene.repo.read("sum.txt"), "fixed\nagain\n");
    assert_eq!(scene.repo.git(&["rev-list", "--count", "main"]), "3");
}

#[test]
fn what_a_rebase_brings_in_is_not_shown_as_the_agents() {
    let scene = Scene::new(json!([[fix()], [{"sh": "git rebase main"}]]));
    let run = scene.run(json!({}));
    scene.repo.write("theirs.txt", "");
    let main = scene.repo.commit("Their work");
    let result = &scene.reply(&run, "Rebase")["results"][0];
    assert_eq!((&result["baseCommit"], &result["totals"]["files"]), (&json!(main), &json!(1)));
}
