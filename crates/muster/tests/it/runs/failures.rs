use super::*;

#[test]
fn a_passing_failure_is_retried_and_each_try_counts_as_a_step() {
    let overloaded = json!({"fail": {"code": 500, "message": "Overloaded"}});
    let scene = Scene::new(json!([[write("half.txt", ""), overloaded], [fix()], [overloaded]]));
    scene.configure(json!({"retrySeconds": [0, 0]}));
    let run = scene.run(json!({}));
    assert_eq!(
        steps(&run),
        "worktree:done turn:failed commit:done turn:done commit:done check:done"
    );
    assert_eq!(scene.changed_files(&run), "half.txt\nsum.txt");
    assert!(scene.agent.prompts()[1].text.contains("did not finish"));

    let run = scene.run(json!({}));
    assert_halted(&run, "failed", "transient", "Overloaded");
    assert_eq!(steps(&run).matches("turn:failed").count(), 3);
    let run = scene.run(json!({"limits": {"maxSteps": 2}}));
    assert_halted(&run, "stopped", "step_limit", "2 agent turns");
    assert_eq!(steps(&run).matches("turn:failed").count(), 2);
}

#[test]
fn an_agent_that_dies_keeps_its_work_and_its_messages_are_sent_again() {
    let scene = Scene::new(
        json!([[{"say": "Ready."}], [write("half.txt", ""), {"stderr": "out of memory"}, {"exit": 9}], [fix()]]),
    );
    let run = scene.reply(&scene.run(json!({})), "Do it properly");
    assert_halted(&run, "failed", "agent_failed", "out of memory");
    assert_eq!(scene.changed_files(&run), "half.txt");
    assert_eq!(run["verdict"], "unknown", "the evidence is about an earlier tree");

    assert_ended(&scene.resume(&run), "done", "verified");
    assert!(scene.agent.prompts()[2].text.contains("Do it properly"));
}

#[test]
fn an_agent_that_never_reads_its_input_stalls() {
    let scene = Scene::new(json!([]));
    scene.configure(json!({"stallSeconds": 1}));
    ok(scene.server.post("W/agents", json!({"name": "deaf", "command": ["sleep", "600"]})));
    assert_halted(
        &scene.run(json!({"agent": "deaf", "task": "word ".repeat(50_000)})),
        "failed",
        "stalled",
        "",
    );
}

#[test]
fn unknown_broken_and_enormous_lines_are_noted_and_the_turn_goes_on() {
    let scene = Scene::new(
        json!([[{"raw": "{broken"}, {"raw": r#"{"jsonrpc":"2.0","method":"future/event","params":{}}"#}, fix()]]),
    );
    let enormous_first = r#"head -c 70000000 /dev/zero | tr '\0' x; echo; exec "$@""#;
    let command =
        [["sh", "-c", enormous_first, "sh"].map(str::to_owned).to_vec(), scene.agent.command()]
            .concat();
    ok(scene.server.post("W/agents", json!({"name": "noisy", "command": command})));
    let run = scene.run(json!({"agent": "noisy"}));
    assert_ended(&run, "done", "verified");
    let entries = scene.entries(&run);
    let odd: Vec<_> = entries
        .iter()
        .filter(|entry| entry["type"] == "notice" || entry["type"] == "unrecognised")
        .collect();
    assert_eq!(odd.len(), 3, "{entries:#?}");
}

#[test]
fn a_failed_setup_stops_before_any_turn_and_what_a_setup_makes_is_not_committed() {
    let scene = Scene::new(json!([[fix()]]));
    let setup = format!(
        "test -e {} && mkdir -p packages && echo x > packages/left-pad",
        scene.flag("online").display()
    );
    let run = scene.run(json!({"setup": setup, "check": "test -e packages/left-pad"}));
    assert_halted(&run, "failed", "setup_failed", "exited with code 1");
    assert_eq!(scene.agent.prompts(), []);

    scene.repo.write(scene.flag("online"), "");
    let run = scene.resume(&run);
    assert_ended(&run, "done", "passed");
    assert_eq!(scene.changed_files(&run), "sum.txt");
    assert!(notices(&run).contains("packages"));
}

#[test]
fn a_cli_that_only_the_login_shell_knows_is_found_and_a_missing_one_says_where_we_looked() {
    let muster = muster();
    let (shell, tools) = (muster.scratch().join("shell"), muster.scratch().join("tools"));
    fs::create_dir(&tools).unwrap();
    install_script(
        &shell,
        &format!("echo Welcome; PATH={}:$PATH; shift 2; exec /bin/sh \"$@\"", tools.display()),
    );
    let scene = Scene::with(muster.env("SHELL", shell), broken_repo(), json!({"turns": [[fix()]]}));
    ok(scene.server.post("W/agents", json!({"name": "far", "command": ["far-agent"]})));
    refused(scene.request(json!({"agent": "far"})), "agent_unavailable", tools.to_str().unwrap());

    install_script(&tools.join("far-agent"), &format!("exec {}", scene.agent.command().join(" ")));
    install_script(&tools.join("far-check"), CHECK);
    assert_ended(&scene.run(json!({"agent": "far", "check": "far-check"})), "done", "verified");
}
