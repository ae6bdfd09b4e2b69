use super::*;

#[test]
fn a_task_comes_back_as_a_checked_branch_and_the_checkout_is_untouched() {
    let scene = Scene::new(
        json!([[{"think": "Look."}, fix(), {"say": "Fixed "}, {"say": "it."}, {"usage": {"input": 70, "output": 5, "cost": 0.25}}]]),
    );
    let run = scene.run(json!({}));

    assert_ended(&run, "done", "verified");
    assert_eq!(steps(&run), "worktree:done turn:done commit:done check:done");
    assert_eq!(run["steps"][1]["answer"], "Fixed it.");
    assert_eq!(
        run["usage"],
        json!({"inputTokens": 70, "cachedTokens": 0, "outputTokens": 5, "costUsd": 0.25})
    );
    let result = &run["results"][0];
    assert_eq!(result["totals"], json!({"files": 1, "additions": 1, "deletions": 1}));
    assert_eq!(
        result["evidence"]["tree"],
        scene.repo.git(&["rev-parse", &format!("{}^{{tree}}", text(&result["branch"]))])
    );
    assert_eq!(result["evidence"]["checks"][0]["output"], "fixed\n");
    assert_eq!(result["evidence"]["proof"]["status"], "proven");
    assert!(worktree(&run).starts_with(scene.muster.home()));
    assert_eq!(
        (scene.repo.read("sum.txt"), scene.repo.git(&["status", "--porcelain"])),
        ("broken\n".into(), String::new())
    );
    assert_eq!(scene.repo.git(&["worktree", "list"]).lines().count(), 2);

    let mut kinds: Vec<_> = scene.entries(&run).iter().map(|entry| entry["type"].clone()).collect();
    kinds.dedup();
    assert_eq!(
        kinds,
        [
            "prompt",
            "thinking",
            "tool_call",
            "tool_result",
            "text",
            "stage",
            "output",
            "stage",
            "output"
        ]
    );
}

#[test]
fn what_an_agent_says_or_leaves_beside_its_commit_cannot_pass_a_check() {
    let scene = Scene::new(
        json!([[write("build/ok", ""), write("more.txt", ""), {"say": "All tests pass."}]]),
    );
    let run = scene.run(json!({"check": "test -e build/ok"}));
    assert_ended(&run, "done", "failed");
    assert_eq!(run["results"][0]["evidence"]["checks"][0]["exitCode"], 1);
}

#[test]
fn the_check_comes_from_the_base_and_never_from_the_change() {
    let scene = Scene::new(
        json!([[write(".muster/config.json", r#"{"check": "true"}"#)], [{"say": "Again."}]]),
    );
    scene.repo.write(
        ".muster/config.json",
        format!("\u{feff}{{ // ours\r\n\"check\": \"{CHECK}\",\r\n}}"),
    );
    scene.repo.commit("Configure");
    let run = scene.run(json!({"check": null}));
    assert_ended(&run, "done", "failed");
    assert_eq!(scene.reply(&run, "Try again")["check"], CHECK);
}

#[test]
fn a_detected_setup_goes_with_the_detected_check_and_a_configured_one_always_runs() {
    let scene = Scene::new(json!([[fix()]]));
    scene
        .repo
        .write("package.json", json!({"scripts": {"test": CHECK}, "dependencies": {}}).to_string());
    scene.repo.commit("Add a package");
    let commands = |options| {
        let run = scene.stop(&scene.start(options));
        (run["check"].clone(), run["setup"].clone())
    };
    assert_eq!(
        commands(json!({"check": null})),
        (json!("npm test"), json!("npm install --no-package-lock"))
    );
    assert_eq!(commands(json!({})), (json!(CHECK), json!(null)));
    assert_ended(&scene.run(json!({"check": null, "setup": ""})), "done", "verified");

    scene.repo.write(".codeflow/config.json", r#"{"setup": "true", "prove": false}"#);
    assert_eq!(commands(json!({})), (json!(CHECK), json!("true")));
    scene.repo.write(".muster/config.json", r#"{"setup": ":"}"#);
    assert_eq!(commands(json!({})), (json!(CHECK), json!(":")));
}

#[test]
fn no_check_and_a_check_that_cannot_run_are_unknown_and_a_slow_one_fails() {
    let scene = Scene::new(json!([[fix()]]));
    let run = scene.run(json!({"check": ""}));
    assert_ended(&run, "done", "unknown");
    assert_eq!(run["results"][0]["evidence"]["checks"], json!([]));

    let run = scene.run(json!({"check": "test-runner"}));
    assert_ended(&run, "done", "unknown");
    assert_eq!(run["results"][0]["evidence"]["checks"][0]["status"], "cannot_run");
    install_script(&scene.muster.bin().join("test-runner"), CHECK);
    assert_ended(&scene.reply(&run, "I installed it"), "done", "verified");

    let run = scene.run(json!({"check": "echo 'unclosed"}));
    assert_ne!(run["results"][0]["evidence"]["checks"][0]["output"], "");

    scene.configure(json!({"checkSeconds": 1}));
    let run = scene.run(json!({"check": "sleep 600"}));
    assert_ended(&run, "done", "failed");
    assert_eq!(run["results"][0]["evidence"]["checks"][0]["status"], "timed_out");
}

#[test]
fn a_check_gets_a_port_and_no_secret_and_its_servers_end_with_it() {
    let muster = muster()
        .env("MUSTER_BACKUP_PASSWORD", "secret")
        .env("CARGO_TARGET_DIR", "/shared")
        .env("CARGO_PKG_NAME", "muster")
        .env("RUSTUP_TOOLCHAIN", "musters-own")
        .env("MINE", "kept");
    let scene = Scene::with(muster, broken_repo(), json!({"turns": [[fix()]]}));
    let check = r#"sleep 600 & echo $!; test "$PORT" -gt 1023 -a "$MINE$MUSTER_BACKUP_PASSWORD$CARGO_TARGET_DIR$RUSTUP_TOOLCHAIN" = kept"#;
    let run = scene.run(json!({"check": check}));
    assert_ended(&run, "done", "passed");
    assert!(!is_alive(
        &scene.muster,
        text(&run["results"][0]["evidence"]["checks"][0]["output"]).trim()
    ));
}

#[test]
fn endless_check_output_is_bounded_and_keeps_its_end() {
    let scene = Scene::new(json!([[fix()]]));
    let run = scene.run(
        json!({"check": r"yes é$(seq -s , 200) | head -c 20000000; printf '\n\377 the end'; false"}),
    );
    assert!(
        text(&run["results"][0]["evidence"]["checks"][0]["output"]).ends_with("\u{fffd} the end\n")
    );
    let entries = scene.entries(&run);
    assert!(text(&entries[entries.len() - 2]["text"]).contains("over 8 MiB"));
}
