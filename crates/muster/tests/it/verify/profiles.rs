use super::*;

fn configured(profile: Value) -> Scene {
    let config = json!({"check": CHECK, "profile": "ours", "profiles": {"ours": profile}});
    let scene = Scene::new().with(&[(".muster/config.json", &config.to_string())]).committed();
    scene.with(&[("sum.sh", FIXED), ("tests/adds", ADDS)])
}

fn statuses(evidence: &Value) -> Vec<&str> {
    list(&evidence["checks"]).iter().map(|check| text(&check["status"])).collect()
}

#[test]
fn an_optional_check_may_fail_and_only_the_tests_run_on_other_trees() {
    let scene = configured(json!({
        "checks": [
            {"id": "types", "command": "echo >> \"$LOG\""},
            {"id": "unit", "command": CHECK, "repeats": 3},
            {"id": "slow", "command": "sleep 600", "required": false, "timeoutSeconds": 1},
        ],
        "criteria": [{"text": "Sums add up", "checks": ["unit"]}],
    }));
    let evidence = scene.expect("verified", &[]);
    assert_eq!(statuses(&evidence), ["passed", "passed", "timed_out"]);
    assert_eq!(evidence["criteria"][0]["met"], true);
    assert_eq!(scene.runs(), 1 + 3 + 3);
}

#[test]
fn a_criterion_makes_its_check_required_and_one_without_a_check_is_not_verified() {
    let checks = json!([{"id": "unit", "command": CHECK}, {"id": "look", "command": "false", "required": false}]);
    configured(
        json!({"checks": checks, "criteria": [{"text": "Looks right", "checks": ["look"]}]}),
    )
    .expect("failed", &[]);
    let evidence = configured(json!({"checks": checks, "criteria": [{"text": "Is fast"}]}))
        .expect("passed", &[]);
    assert_holds(&said(&evidence), &["No check shows this: Is fast."]);
}

#[test]
fn presets_go_as_deep_as_they_say() {
    let scene = configured(json!({"checks": [{"id": "no", "command": "false"}]}));
    assert_holds(&said(&scene.expect("passed", &["--profile", "light"])), &["does not compare"]);
    assert_eq!(scene.runs(), 1);
    assert_eq!(
        scene.expect("verified", &["--profile", "thorough"])["hunks"][0]["status"],
        "needed"
    );
    scene.expect("verified", &["--check", CHECK]);
    assert_holds(
        &failure(scene.cli(&["--profile", "deep", "--json"]), 2, "invalid_request"),
        &["deep"],
    );
    failure(scene.cli(&["--profile", "ours", "--check", CHECK, "--json"]), 2, "invalid_request");
    failure(configured(json!({"checks": []})).cli(&["--json"]), 2, "invalid_config");
}

#[test]
fn a_check_that_alters_tracked_files_is_refused_however_it_hides_that() {
    let scene = Scene::fixed();
    let hidden = "git update-index --assume-unchanged sum.sh; echo >> sum.sh";
    let committed = "echo >> sum.sh; git -c user.name=a -c user.email=a@b commit -qam x";
    for check in ["rm sum.sh", hidden, committed] {
        assert_holds(
            &said(&scene.expect("unknown", &["--check", check])),
            &["changed tracked files (sum.sh)"],
        );
    }
    scene.expect(
        "verified",
        &["--setup", "echo >> sum.sh", "--check", "touch sum.sh new && sh test.sh"],
    );
    scene.with(&[("tests/edits", "echo >> sum.sh\n")]).expect("failed", &[]);
}

#[test]
fn validating_tries_the_commands_on_the_base_and_leaves_the_baseline_cached() {
    let scene = Scene::fixed();
    let validation = scene.cli(&["--validate", "--json"]).expect_code(0).json();
    assert_eq!(validation["checks"][0]["tests"]["passed"], 1);
    scene.expect("verified", &[]);
    assert_eq!(scene.runs(), 4);
    assert_holds(
        &scene.cli(&["--validate", "--setup", "echo no luck; false"]).expect_code(3).stdout,
        &["cannot run here", "no luck"],
    );
}
