use super::*;

#[test]
fn a_request_that_cannot_work_is_refused_before_anything_is_made() {
    let scene = Scene::new(json!([[fix()]]));
    let (other, plain) = (broken_repo(), scene.muster.scratch());
    std::os::unix::fs::symlink(other.path(), scene.repo.path().join("link")).unwrap();
    for (options, code, words) in [
        (json!({"task": "\u{feff} \n"}), "invalid_request", "empty"),
        (json!({"task": "x".repeat(300_000)}), "too_large", "256 KiB"),
        (json!({"repo": other.path()}), "invalid_target", "--root"),
        (json!({"repo": scene.repo.path().join("link")}), "invalid_target", "--root"),
        (json!({"repo": "relative"}), "invalid_target", "absolute"),
        (json!({"workflow": "dance"}), "invalid_request", "single"),
        (json!({"agent": null, "roles": {"judge": "bot"}}), "invalid_request", "no role"),
        (json!({"model": "--yolo"}), "invalid_request", "dash"),
        (json!({"check": "a\0b"}), "invalid_request", "NUL"),
        (json!({"limits": {"maxMinutes": -1}}), "invalid_request", "maxMinutes"),
        (json!({"branch": "no..dots"}), "invalid_request", "no..dots"),
    ] {
        refused(scene.request(options), code, words);
    }
    refused(scene.server.post("W/repositories", json!({"path": plain})), "not_git", "git init");
    scene.repo.git_in(&scene.muster.user_home(), &["init"]);
    refused(scene.server.post("W/repositories", json!({"path": "~"})), "invalid_target", "home");

    scene.repo.write(".muster/config.json", "{\n  \"chek\": \"true\"\n}");
    let error = refused(scene.request(json!({})), "invalid_config", "line 2");
    assert!(
        text(&error["message"]).contains(".muster/config.json")
            && text(&error["message"]).contains("chek")
    );
    assert_eq!(ok(scene.server.get("W/runs"))["runs"], json!([]));
    assert_eq!(scene.repo.git(&["for-each-ref"]).lines().count(), 1);
}

#[test]
fn the_machines_settings_bind_runs_that_exist_already() {
    let scene = Scene::new(json!([[fix()]]));
    let run = scene.run(json!({}));
    scene.configure(json!({"trustCeiling": "standard"}));
    let scene = scene.restart();
    refused(scene.request(json!({})), "agent_unavailable", "up to `standard`");
    assert_halted(&scene.reply(&run, "More"), "failed", "error", "up to `standard`");
    assert_eq!(scene.agent.prompts().len(), 1);

    scene.configure(json!({"roots": []}));
    refused(scene.post(&run, "resume", json!({})), "invalid_target", "allowed");
    refused(
        scene.server.get(&format!("W/reviews/{}/files", text(&run["results"][0]["reviewId"]))),
        "invalid_target",
        "allowed",
    );
}

#[test]
fn a_model_and_an_effort_come_from_the_request_or_else_the_config() {
    let script = json!({"models": ["small", "medium", "large"], "efforts": ["low", "high"], "turns": [[fix()]]});
    let scene = Scene::with(muster(), broken_repo(), script);
    scene.repo.write(
        ".muster/config.json",
        r#"{"models": {"bot": {"model": "medium", "effort": "high"}}}"#,
    );
    scene.run(json!({}));
    scene.run(json!({"model": "large"}));
    let chosen: Vec<_> = scene
        .agent
        .prompts()
        .into_iter()
        .map(|prompt| json!([prompt.model, prompt.effort]))
        .collect();
    assert_eq!(chosen, [json!(["medium", "high"]), json!(["large", "high"])]);
}
