//! People and setups change a worktree too. Nothing of theirs is lost, or passed off as checked.

use super::*;

#[test]
fn what_an_agent_writes_beside_or_over_a_setups_files_is_committed() {
    let scene = Scene::new(json!([[write("src/new.py", ""), write("package.lock", "edited")]]));
    let setup = "mkdir -p src/app.egg-info && touch src/app.egg-info/made package.lock";
    assert_eq!(
        scene.changed_files(&scene.run(json!({"setup": setup}))),
        "package.lock\nsrc/new.py"
    );
    let run = scene.run(json!({"setup": "echo more >> notes.txt"}));
    assert!(notices(&run).contains("with the agent's work: notes.txt"), "{run:#}");
}

#[test]
fn a_file_added_to_mend_a_setup_is_work() {
    let scene = Scene::new(json!([[fix()]]));
    let run = scene.run(json!({"setup": "touch half-made && test -e needed.txt"}));
    let folder = scene.muster.home().join(format!("worktrees/{}-build", text(&run["id"])));
    scene.repo.write(folder.join("needed.txt"), "");
    let run = scene.resume(&run);
    assert_ended(&run, "done", "passed");
    assert_eq!(scene.changed_files(&run), "needed.txt\nsum.txt");
}

#[test]
fn an_agent_can_mend_a_setup_that_its_own_change_broke() {
    let scene =
        Scene::new(json!([[{"sh": "rm notes.txt"}], [write("notes.txt", "notes\n"), fix()]]));
    let run = scene.run(json!({"setup": "test -e notes.txt"}));
    assert_ended(&run, "done", "failed");
    assert!(text(&run["results"][0]["evidence"]["checks"][0]["detail"]).contains("the setup"));
    ok(scene.post(&run, "archive", json!({})));
    assert_ended(&scene.reply(&run, "Put it back"), "done", "verified");
}

#[test]
fn every_resume_checks_the_worktree_as_it_is_then() {
    let scene = Scene::new(json!([[fix()]]));
    let (checking, go) = (scene.flag("checking"), scene.flag("go"));
    let check = format!(
        "test -e {} || {{ : > {}; sleep 600; }}; {CHECK}",
        go.display(),
        checking.display()
    );
    let stop_in_the_check = |run: &Value| {
        wait_until("the check runs", || fs::remove_file(&checking).is_ok());
        scene.stop(run)
    };
    let run = stop_in_the_check(&scene.start(json!({"check": check})));
    scene.repo.write(worktree(&run).join("sum.txt"), "by hand\n");
    let run = stop_in_the_check(&ok(scene.post(&run, "resume", json!({}))));

    scene.repo.write(go, "");
    let run = scene.resume(&run);
    assert_ended(&run, "done", "failed");
    assert_eq!(
        run["results"][0]["commit"],
        scene.repo.git_in(worktree(&run), &["rev-parse", "HEAD"])
    );
    assert_eq!((scene.show(&run, "sum.txt"), scene.agent.prompts().len()), ("by hand".into(), 1));
}

#[test]
fn a_commit_by_hand_outdates_the_evidence_and_edits_that_a_merge_leaves_are_named() {
    let scene = Scene::new(json!([[fix()]]));
    let run = scene.run(json!({}));
    scene.repo.write(worktree(&run).join("sum.txt"), "by hand\n");
    scene.repo.git_in(worktree(&run), &["commit", "-am", "By hand"]);
    let snapshot = ok(scene
        .server
        .get(&format!("W/reviews/{}/snapshot", text(&run["results"][0]["reviewId"]))));
    let moved = scene.until(&run, |run| run["verdict"] == "unknown");
    assert_eq!(moved["results"][0]["commit"], snapshot["headCommit"]);
    refused(
        scene.post(&run, "merge", json!({"expectedCommit": run["results"][0]["commit"]})),
        "conflict",
        "has changed",
    );

    scene.repo.write(worktree(&run).join("idea.txt"), "");
    let warnings = [
        "The check has not passed on what was merged.",
        "The run's worktree has uncommitted edits, which were not merged.",
    ];
    assert_eq!(ok(scene.post(&run, "merge", json!({})))["warnings"], json!(warnings));
}

#[test]
fn a_commit_that_cannot_be_made_is_not_tried_again_at_every_start() {
    let scene = Scene::new(json!([]));
    let take_branch = format!(
        "b=$(git branch --show-current); git checkout --detach; git -C {} checkout $b",
        scene.repo.path().display()
    );
    scene.script(json!([[fix(), {"sh": take_branch}]]));
    let run = scene.run(json!({}));
    assert_halted(&run, "failed", "error", "checked out");
    let scene = scene.restart().restart();
    assert_eq!(steps(&scene.ended(&run)), steps(&run));
    scene.repo.git(&["checkout", "main"]);
    assert_ended(&scene.resume(&run), "done", "verified");
}
