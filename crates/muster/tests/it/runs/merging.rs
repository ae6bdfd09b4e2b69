use super::*;

#[test]
fn a_merge_keeps_unrelated_edits_and_refuses_an_overlap_by_name() {
    let scene = Scene::new(json!([[fix()]]));
    let run = scene.run(json!({}));
    scene.repo.write("notes.txt", "my notes\n");
    scene.repo.write("sum.txt", "mine\n");
    let preview = ok(scene.server.get(&format!("W/runs/{}/merge", text(&run["id"]))));
    assert_eq!((&preview["into"], &preview["overlaps"]), (&json!("main"), &json!(["sum.txt"])));
    let error = refused(scene.post(&run, "merge", json!({})), "merge_refused", "sum.txt");
    assert_eq!(
        (&error["paths"], scene.repo.read("sum.txt")),
        (&json!(["sum.txt"]), "mine\n".into())
    );

    scene.repo.write("sum.txt", "broken\n");
    let merged = ok(scene.post(
        &run,
        "merge",
        json!({"expectedCommit": preview["commit"], "archive": true}),
    ));
    assert_eq!(merged["commit"], scene.repo.git(&["rev-parse", "main"]));
    assert_eq!(
        (&merged["run"]["archived"], &merged["run"]["results"][0]["merges"][0]["status"]),
        (&json!(true), &json!("merged"))
    );
    assert_eq!(scene.repo.read("sum.txt"), "fixed\n");
    assert_eq!(scene.repo.git(&["status", "--porcelain"]), " M notes.txt");
    assert_eq!(ok(scene.post(&run, "merge", json!({})))["alreadyMerged"], true);

    let review = format!("W/reviews/{}", text(&run["results"][0]["reviewId"]));
    let snapshot = ok(scene.server.get(&format!("{review}/snapshot")));
    assert_eq!((&snapshot["baseRef"], &snapshot["totals"]["files"]), (&json!("main"), &json!(1)));
    assert!(
        text(&ok(scene.server.get(&format!("{review}/diff?path=sum.txt&format=patch"))))
            .ends_with("-broken\n+fixed\n")
    );
}

#[test]
fn a_squash_lands_on_a_branch_that_is_not_checked_out_under_the_persons_name() {
    let scene = Scene::new(json!([[write("more.txt", "")], [fix()]]));
    scene.repo.git(&["branch", "release"]);
    let run = scene.reply(&scene.run(json!({})), "And the sum");
    refused(scene.post(&run, "merge", json!({"into": "nowhere"})), "unknown_ref", "nowhere");
    refused(
        scene.post(&run, "merge", json!({"squash": true, "message": " "})),
        "invalid_request",
        "empty",
    );

    ok(scene.post(
        &run,
        "merge",
        json!({"into": "release", "squash": true, "message": "Mend $(sums)"}),
    ));
    let person = scene.repo.git(&["config", "user.name"]);
    assert_eq!(
        scene.repo.git(&["log", "--format=%s|%an|%cn", "main..release"]),
        format!("Mend $(sums)|{person}|{person}")
    );
    assert_eq!(
        (scene.repo.git(&["show", "release:sum.txt"]), scene.repo.read("sum.txt")),
        ("fixed".into(), "broken\n".into())
    );
}

#[test]
fn a_failing_or_prompting_hook_is_named_and_changes_nothing() {
    let scene = Scene::new(json!([[fix()]]));
    for hook in ["pre-commit", "post-checkout", "commit-msg"] {
        fs::create_dir_all(scene.repo.path().join(".git/hooks")).unwrap();
        install_script(&scene.repo.path().join(".git/hooks").join(hook), "read answer </dev/tty");
    }
    let main = scene.repo.git(&["rev-parse", "main"]);
    let run = scene.run(json!({}));
    assert_ended(&run, "done", "verified");
    refused(scene.post(&run, "merge", json!({"squash": true})), "merge_refused", "pre-commit");
    assert_eq!(
        (scene.repo.git(&["rev-parse", "main"]), scene.repo.git(&["status", "--porcelain"])),
        (main, String::new())
    );
}

#[test]
fn a_run_from_uncommitted_changes_leaves_them_alone_and_merges_over_them() {
    let scene = Scene::new(json!([[{"sh": "cat new.txt notes.txt > seen.txt"}, fix()]]));
    scene.repo.write("notes.txt", "staged\n");
    scene.repo.git(&["add", "notes.txt"]);
    scene.repo.write("new.txt", "untracked\n");
    let before = scene.repo.git(&["status", "--porcelain"]);
    let run = scene.run(json!({"uncommitted": true}));
    assert_eq!(scene.show(&run, "seen.txt"), "untracked\nstaged");
    assert_eq!(run["results"][0]["totals"]["files"], 2);
    assert_eq!(scene.repo.git(&["status", "--porcelain"]), before);

    ok(scene.post(&run, "merge", json!({})));
    assert_eq!(
        (scene.repo.git(&["status", "--porcelain"]), scene.repo.read("new.txt")),
        (String::new(), "untracked\n".into())
    );
}

#[test]
fn a_merge_cut_short_is_settled_by_looking_and_never_repeated() {
    for (hook, status, content) in
        [("commit-msg", "unknown", "broken\n"), ("post-merge", "merged", "fixed\n")]
    {
        let scene = Scene::new(json!([[fix()]]));
        let run = scene.run(json!({}));
        fs::create_dir_all(scene.repo.path().join(".git/hooks")).unwrap();
        install_script(
            &scene.repo.path().join(".git/hooks").join(hook),
            &format!(": > {}; sleep 600", scene.flag("hook").display()),
        );
        let _merging = scene.muster.spawn(&["runs", "merge", text(&run["id"])]);
        wait_until("the hook runs", || scene.flag("hook").exists());

        let scene = scene.crash();
        let run = scene.until(&run, |run| run["results"][0]["merges"] != json!([]));
        assert_eq!(
            (&run["results"][0]["merges"][0]["status"], scene.repo.read("sum.txt")),
            (&json!(status), content.into())
        );
        assert_eq!(scene.repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_branch_is_guessed_only_when_the_run_began_from_one_of_its_commits() {
    let scene = Scene::new(json!([[fix()]]));
    scene.repo.git(&["checkout", "--detach"]);
    scene.repo.write("unreviewed.txt", "");
    let detached = scene.repo.commit("Elsewhere");
    let run = scene.run(json!({}));
    refused(scene.post(&run, "merge", json!({})), "invalid_request", "--into");
    scene.repo.git(&["checkout", "main"]);
    refused(scene.post(&run, "merge", json!({})), "invalid_request", "--into");
    assert_eq!(ok(scene.server.get(&format!("W/runs/{}/merge", text(&run["id"]))))["into"], "main");

    scene.repo.git(&["merge", "--ff-only", &detached]);
    assert_eq!(ok(scene.post(&run, "merge", json!({})))["into"], "main");
}
