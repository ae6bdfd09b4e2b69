use rusqlite::Connection;

use super::*;

#[test]
fn a_limit_stops_the_run_with_its_work_kept_and_resume_has_a_fresh_allowance() {
    let usage = json!({"usage": {"input": 900, "output": 200, "cost": 0.5}});
    for (limits, cause, words) in [
        (json!({"maxTokens": 1000}), "token_limit", "1000 tokens"),
        (json!({"maxCostUsd": 0.4}), "cost_limit", "$0.4"),
    ] {
        let scene = Scene::new(json!([[fix(), usage], [{"say": "It is done."}]]));
        let run = scene.run(json!({"limits": limits}));
        assert_halted(&run, "stopped", cause, words);
        assert_eq!(scene.show(&run, "sum.txt"), "fixed");
        assert_ended(&scene.resume(&run), "done", "verified");
    }

    let scene = Scene::new(json!([[{"hang": true}]]));
    let run = scene.run(json!({"limits": {"maxMinutes": 0.01}}));
    assert_halted(&run, "stopped", "time_limit", "0.01 minutes");
    scene.script(json!([[fix()]]));
    let run = scene.ended(&ok(scene.post(&run, "resume", json!({"limits": {"maxMinutes": 10}}))));
    assert_ended(&run, "done", "verified");
    refused(scene.post(&run, "resume", json!({})), "conflict", "nothing to resume");
}

#[test]
fn runs_queue_for_the_machines_slots_and_can_be_stopped_there() {
    let scene = Scene::new(json!([]));
    scene.configure(json!({"agentSlots": 1, "checkSlots": 1}));
    scene.script(json!([[{"waitFor": scene.flag("turns")}, fix()]]));
    let check = json!({"check": format!("until test -e {}; do sleep 0.05; done", scene.flag("checks").display())});
    let first =
        scene.until(&scene.start(check.clone()), |run| steps(run).ends_with("turn:running"));
    let [second, third] =
        [(); 2].map(|()| scene.until(&scene.start(check.clone()), |run| run["status"] == "queued"));
    assert_eq!(steps(&scene.stop(&third)), "worktree:done turn:stopped");
    refused(scene.post(&first, "resume", json!({})), "conflict", "still working");

    scene.repo.write(scene.flag("turns"), "");
    wait_until("one check waits for the other", || {
        let [first, second] = [&first, &second].map(|run| steps(&scene.until(run, |_| true)));
        format!("{first} {second}").contains("check:queued")
    });
    scene.repo.write(scene.flag("checks"), "");
    assert_ended(&scene.ended(&first), "done", "passed");
    assert_ended(&scene.ended(&second), "done", "passed");
    assert_eq!(scene.agent.prompts().len(), 2);
}

#[test]
fn stop_ends_one_of_eight_streaming_agents_while_both_databases_are_locked() {
    let scene = Scene::new(json!([]));
    scene.script(json!([[fix(), {"sh": "echo $PPID > pid"}, {"waitFor": scene.flag("go")}, {"flood": 20_000}, {"hang": true}]]));
    let runs: Vec<_> = (0..8).map(|_| scene.start(json!({}))).collect();
    wait_until("all eight work", || scene.agent.prompts().len() == 8);
    let target = scene
        .agent
        .prompts()
        .into_iter()
        .find(|prompt| Path::new(&prompt.cwd).to_str().unwrap().contains(text(&runs[0]["id"])))
        .unwrap();
    wait_until("it has edited", || Path::new(&target.cwd).join("pid").exists());
    scene.repo.write(scene.flag("go"), "");
    wait_until("text streams", || {
        scene.entries(&runs[0]).iter().any(|entry| entry["type"] == "text")
    });

    let locks = ["hub.db", "machine.db"].map(|name| {
        let connection = Connection::open(scene.muster.home().join(name)).unwrap();
        connection.busy_timeout(Duration::from_secs(120)).unwrap();
        connection.execute_batch("BEGIN IMMEDIATE").unwrap();
        connection
    });
    ok(scene.post(&runs[0], "stop", json!({})));
    wait_until("the agent is gone", || !is_alive(&scene.muster, target.pid));
    drop(locks);

    let stopped = scene.ended(&runs[0]);
    assert_halted(&stopped, "stopped", "person", "");
    assert_eq!(scene.show(&stopped, "sum.txt"), "fixed");
    assert!(runs[1..].iter().all(|run| scene.until(run, |_| true)["status"] == "running"));
}
