//! `muster demo`, for someone with no agent, no git identity and no settings.

use std::path::Path;

use serde_json::Value;

use crate::fixture::{assert_holds, muster, text};

#[test]
fn the_demo_fixes_a_really_failing_test_and_can_be_merged_and_run_again() {
    let muster = muster();
    let output = muster.cli(&["demo", "--json"]).expect_code(0);
    assert_holds(
        &output.stderr,
        &["This is a demo", "sh test.sh (failed)", "2 tests fail without this change."],
    );
    let run = output.json();
    assert_eq!([&run["demo"], &run["verdict"]], [&Value::from(true), &"verified".into()]);

    let (id, repo) = (text(&run["id"]), Path::new(text(&run["repo"])));
    let tests_pass =
        || muster.program("sh").arg("test.sh").current_dir(repo).output().unwrap().status.success();
    assert!(!tests_pass());
    let replied = muster.cli(&["runs", "reply", id, "Add a test too"]).expect_code(0);
    assert_holds(&replied.stderr, &["I am a script"]);
    muster.cli(&["runs", "merge", id]).expect_code(0);
    assert!(tests_pass());

    let again = muster.cli(&["demo"]).expect_code(0);
    assert_holds(
        &again.stdout,
        &["2 tests fail without this change.", "1 file changed", "muster runs merge"],
    );

    let repo = again.stderr.lines().find_map(|line| line.strip_prefix("The sample repository is "));
    let real = muster.cli(&["run", "A real task", "--trust", "full", "--repo", repo.unwrap()]);
    assert_holds(&real.expect_code(1).stderr, &["No coding agent is installed"]);
}

#[test]
fn on_a_terminal_the_demo_links_to_its_run_and_keeps_serving() {
    let muster = muster();
    let running = muster.spawn_on_terminal(&["demo", "--listen", "0"]);
    let screen = running.wait_for_stdout("Ctrl-C");
    let me = muster.cli(&["api", "GET", "/api/v1/me"]).json();
    assert_eq!(me["transient"], false);
    assert_holds(
        &screen,
        &[&format!("{}/sign-in?", text(&me["url"])), "2 tests fail without this change."],
    );
    running.interrupt();
    running.finish().expect_code(0);
}
