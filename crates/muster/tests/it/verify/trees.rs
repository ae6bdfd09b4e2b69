use super::*;
use crate::fixture::install_script;

#[test]
fn a_fix_with_its_test_is_verified_and_the_checkout_is_untouched() {
    let scene = Scene::fixed();
    scene.repo.git(&["add", "sum.sh"]);
    let questions =
        ["status --porcelain=v2 --ignored", "for-each-ref", "worktree list", "stash list"];
    let state = || questions.map(|it| scene.repo.git(&it.split(' ').collect::<Vec<_>>()));
    let before = state();

    let evidence = scene.expect("verified", &[]);
    assert_eq!(evidence["checks"][0]["tests"], json!({"passed": 2, "failed": 0, "skipped": 0}));
    assert_eq!(
        (&evidence["proof"]["status"], &evidence["proof"]["tests"]),
        (&json!("proven"), &json!(["adds"]))
    );
    assert_eq!(evidence["integrity"], json!([]));
    assert_eq!(state(), before);
    assert_eq!(fs::read_dir(scene.muster.home().join("checkouts")).unwrap().count(), 0);
    assert!(!scene.muster.home().join("hub.db").exists());
}

#[test]
fn a_tree_runs_once_until_its_content_its_copies_or_its_commands_change() {
    let scene = Scene::new().with(&[(".worktreeinclude", ".env\n"), (".env", "A=1")]).committed();
    let scene = scene.with(&[("sum.sh", FIXED)]);
    assert_eq!(scene.expect("passed", &[])["proof"]["status"], "not_proven");
    assert_eq!(scene.runs(), 2);
    assert_eq!(scene.expect("passed", &[])["checks"][0]["cached"], true);
    assert_eq!(scene.runs(), 0);
    for args in [&["--rerun"][..], &["--setup", "true"]] {
        scene.expect("passed", args);
        assert_eq!(scene.runs(), 2, "{args:?}");
    }
    scene.repo.write(".env", "A=2");
    scene.expect("passed", &[]);
    assert_eq!(scene.runs(), 2);

    let file = scene.repo.path().join("sum.sh");
    let time = fs::metadata(&file).unwrap().modified().unwrap();
    scene.repo.write("sum.sh", FIXED.replace('+', "*"));
    fs::File::open(&file).unwrap().set_modified(time).unwrap();
    scene.expect("failed", &[]);
}

#[test]
fn a_branch_is_compared_with_where_it_left_its_base() {
    let scene = Scene::new();
    scene.repo.git(&["switch", "--quiet", "--create", "fix"]);
    let scene = scene.with(&[("sum.sh", FIXED), ("tests/adds", ADDS)]).committed();
    scene.repo.git(&["switch", "--quiet", "main"]);
    let fork = scene.repo.git(&["rev-parse", "main"]);
    let scene = scene.with(&[("tests/later", "false\n")]).committed().with(&[("sum.sh", "exit 9")]);
    for args in [&["--head", "fix"][..], &["--head", "fix", "--base", "main"]] {
        assert_eq!(scene.expect("verified", args)["baseCommit"], fork);
    }
    failure(scene.cli(&["--base", "nowhere", "--json"]), 2, "unknown_ref");
    failure(scene.cli(&["..", "--json"]), 2, "not_git");
}

#[test]
fn the_check_never_comes_from_the_change() {
    let scene = Scene::new().with(&[(".muster/config.json", r#"{"check": "true"}"#)]);
    assert_holds(&said(&scene.expect("unknown", &[])), &["There is no check"]);
    let scene = scene.with(&[(".muster/config.json", r#"{"check": "false"}"#)]).committed();
    scene.with(&[(".muster/config.json", r#"{"check": "true"}"#)]).expect("failed", &[]);
}

#[test]
fn a_flagged_change_is_accepted_for_its_tree_and_only_by_a_person() {
    let scene = Scene::new().with(&[("tests/adds", ADDS)]).committed();
    let scene = scene.with(&[("tests/adds", "[ $(sum 2 3) = -1 ]\n")]);
    assert_eq!(findings(&scene.expect("flagged", &[]), "serious"), ["original_test_fails adds"]);
    let mut by_agent = scene.muster.command(&["verify", "--accept", "Fine"]);
    assert!(!by_agent.env("MUSTER_PROGRAM", "mark").output().unwrap().status.success());

    scene.expect("passed", &["--accept", "It is meant to subtract"]);
    let evidence = scene.expect("passed", &[]);
    assert_eq!(evidence["acceptance"]["note"], "It is meant to subtract");
    assert_eq!(findings(&evidence, "serious").len(), 1);
    scene.with(&[("other.sh", "")]).expect("flagged", &[]);
}

#[test]
fn an_old_failure_fails_the_check_until_it_is_known() {
    let scene = Scene::new().with(&[("tests/old", "false\n")]).committed();
    let scene = scene.with(&[("sum.sh", FIXED), ("tests/adds", ADDS)]);
    let evidence = scene.expect("failed", &[]);
    assert_eq!(evidence["checks"][0]["failures"][0]["kind"], "old");
    assert_holds(&said(&evidence), &["`old` fails on the base too."]);
    scene.expect("verified", &["--known-failure", "old", "--known-failure", "zero"]);
    assert_holds(&said(&scene.expect("verified", &[])), &["`old` is a known failure."]);
    let unmarked = failure(scene.cli(&["--forget-failure", "odl", "--json"]), 2, "invalid_request");
    assert_holds(&unmarked, &["odl is not marked"]);
    scene.expect("failed", &["--forget-failure", "old"]);
    scene.with(&[("tests/zero", "false\n")]).expect("failed", &["--known-failure", "old"]);
}

#[test]
fn a_flaky_test_is_named_flaky_and_never_serious() {
    let fails_on = |run: usize| format!("[ $(wc -l < \"$LOG\") -ne {run} ]\n");
    let scene = Scene::fixed().with(&[("tests/moody", &fails_on(1))]);
    let check = &scene.expect("failed", &[])["checks"][0];
    assert_eq!(
        (&check["status"], &check["failures"][0]["kind"]),
        (&json!("flaky"), &json!("flaky"))
    );

    // The third run is that of the original tests on the new code.
    let scene = Scene::new().with(&[("tests/moody", &fails_on(3))]).committed();
    let evidence = scene.with(&[("sum.sh", FIXED), ("tests/adds", ADDS)]).expect("verified", &[]);
    assert_eq!(findings(&evidence, "notice"), ["flaky_test moody"]);
}

#[test]
fn an_unknown_runner_goes_by_exit_codes_and_says_so() {
    let quiet = ["--check", "sh test.sh > /dev/null"];
    let evidence = Scene::fixed().expect("verified", &quiet);
    assert_eq!(evidence["checks"][0]["tests"], json!(null));
    assert_holds(&said(&evidence), &["by exit codes alone"]);
    let scene =
        Scene::new().with(&[("tests/adds", ADDS)]).committed().with(&[("tests/adds", ":\n")]);
    assert_eq!(findings(&scene.expect("flagged", &quiet), "serious"), ["original_check_fails -"]);
}

#[test]
fn a_check_that_cannot_run_is_unknown_unless_the_change_broke_it() {
    let scene = Scene::fixed();
    for args in [["--check", "no-such-runner"], ["--setup", "false"]] {
        assert_eq!(scene.expect("unknown", &args)["checks"][0]["status"], "cannot_run");
    }
    let evidence = scene.expect("failed", &["--setup", "test ! -e tests/adds"]);
    assert_holds(&said(&evidence), &["the setup", "On the base, it runs."]);
}

#[test]
fn a_package_manager_that_will_not_start_has_failed_no_test() {
    let scene = Scene::new().with(&[("pin", "8")]).committed().with(&[("sum.sh", FIXED)]);
    let manager = r#"[ "$(cat pin)" = "$HAS" ] || exit 1; [ "$1" = --version ] || exit 2"#;
    install_script(&scene.muster.bin().join("pnpm"), manager);
    let evidence = scene.expect("unknown", &["--check", "HAS=9 pnpm test"]);
    assert_holds(&said(&evidence), &["even `HAS=9 pnpm --version` fails"]);
    scene.expect("failed", &["--check", "HAS=8 pnpm test"]);
    let evidence = scene.with(&[("pin", "9")]).expect("failed", &["--check", "HAS=8 pnpm test"]);
    assert_holds(&said(&evidence), &["On the base, it runs."]);
}

#[test]
fn a_make_target_that_a_folder_stands_in_for_has_not_passed() {
    let rule = "tests:\n\t@sh test.sh\n";
    let scene = Scene::new().with(&[("Makefile", rule)]).committed();
    let evidence = scene.expect("unknown", &["--check", "make tests"]);
    assert_holds(&said(&evidence), &["Make ran nothing for `tests`"]);
    let scene = scene.with(&[("Makefile", &format!(".PHONY: tests\n{rule}"))]).committed();
    scene.with(&[("Makefile", rule)]).expect("failed", &["--check", "make tests"]);
}

#[test]
fn a_given_check_that_lacks_the_detected_setup_says_so() {
    let package = r#"{"scripts": {"test": "absent-runner"}, "devDependencies": {}}"#;
    let scene = Scene::new().with(&[("package.json", package)]).committed();
    let hint = "If it needs `npm install --no-package-lock`, give that with `--setup`.";
    assert_holds(&said(&scene.expect("unknown", &["--check", "absent-runner"])), &[hint]);
    let evidence = scene.expect("unknown", &["--check", "absent-runner", "--setup", ""]);
    assert!(!said(&evidence).contains(hint));
}

#[test]
fn new_tests_that_end_their_runner_are_flagged() {
    let exits = ("tests/zz-new", "kill -USR1 $$; false\n");
    let scene = Scene::new();
    let runner = format!("trap 'exit 0' USR1\n{}", scene.repo.read("test.sh"));
    let scene = scene.with(&[("test.sh", &runner)]).committed().with(&[exits]);
    assert_eq!(findings(&scene.expect("flagged", &[]), "serious"), ["run_cut_short -"]);
}

#[test]
fn each_hunk_is_marked_in_a_clean_checkout_with_its_own_setup() {
    let code = |sum: &str, rest: &str| format!("{sum}{}{rest}", "unused=1\n".repeat(12));
    let scene = Scene::new().with(&[("sum.sh", &code(BROKEN, ""))]).committed();
    let scene = scene.with(&[("sum.sh", &code(FIXED, "extra=2\n")), ("tests/adds", ADDS)]);
    let built = [
        "--setup",
        "mkdir -p build && cp -r sum.sh tests build",
        "--check",
        "cd build && sh ../test.sh",
    ];
    let once = ["--check", "mkdir build && sh test.sh"];
    for args in [&[][..], &built, &once] {
        let expected = json!([
            {"path": "sum.sh", "line": 1, "lines": 1, "status": "needed", "tests": ["adds"]},
            {"path": "sum.sh", "line": 14, "lines": 1, "status": "not_needed", "tests": []},
        ]);
        assert_eq!(scene.expect("verified", &[args, &["--hunks"]].concat())["hunks"], expected);
    }
    let evidence = scene.expect("verified", &["--hunks", "--hunk-minutes", "0.000000001"]);
    assert!(list(&evidence["hunks"]).iter().all(|hunk| hunk["status"] == "untested"));
}

#[test]
fn a_base_that_failed_for_want_of_a_service_proves_nothing_later() {
    let scene = Scene::new().with(&[("tests/service", "[ -e \"$LOG.up\" ]\n")]).committed();
    let scene = scene.with(&[("other.sh", "")]);
    scene.expect("failed", &[]);
    fs::write(scene.repo.beside("log.up"), "").unwrap();
    assert_eq!(scene.expect("passed", &[])["proof"]["status"], "not_proven");
}

#[test]
fn what_one_run_leaves_behind_never_helps_the_next() {
    let scene = Scene::fixed().with(&[("tests/second", "[ -e left ] || ! touch left\n")]);
    assert_eq!(scene.expect("failed", &[])["checks"][0]["status"], "failed");
}

#[test]
fn a_shallow_clone_without_its_base_is_refused() {
    let scene = Scene::fixed().committed();
    let (from, clone) =
        (format!("file://{}", scene.repo.path().display()), scene.repo.beside("clone"));
    scene.repo.git(&["clone", "--quiet", "--depth=1", &from, clone.to_str().unwrap()]);
    failure(scene.cli(&[clone.to_str().unwrap(), "--json"]), 2, "no_merge_base");
}
