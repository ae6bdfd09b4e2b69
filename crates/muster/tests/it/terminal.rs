//! What a person at a real terminal sees and is asked.

use serde_json::{Value, json};

use crate::fixture::{Fixture, assert_holds, run_args, text, write};

fn ask(title: &str, file: &str) -> Value {
    json!({ "ask": { "title": title, "kind": "edit", "allowed": [write(file, "yes\n")] } })
}

#[test]
fn progress_is_live_and_in_colour() {
    let fixture = Fixture::editing();
    let gate = fixture.muster.scratch().join("gate");
    let turn = json!([{ "think": "Weighing it up" }, { "waitFor": gate }, write("a.txt", "a\n")]);
    fixture.agent.set_script(json!({ "turns": [turn] }));

    let running = fixture.muster.spawn_on_terminal(&run_args("Add a file", &["--check", "true"]));
    running.wait_for_stdout("Weighing it up");
    fixture.repo.write(gate, "");
    let screen = running.finish().expect_code(0).stdout;
    assert_holds(&screen, &["\u{1b}[32mPassed.", "a.txt", "muster runs merge"]);
}

#[test]
fn each_action_is_asked_and_only_a_yes_typed_after_the_question_allows_it() {
    let turn = [ask("Write one\u{1b}[8m", "one.txt"), ask("Write two", "two.txt")];
    let fixture = Fixture::new(json!([turn]));
    let args = run_args("Add files", &["--ask", "always", "--branch", "asked"]);
    let mut running = fixture.muster.spawn_on_terminal(&args);
    running.send("y\n");

    assert_holds(&running.wait_for_stdout("[y/N]"), &["Write one"]);
    running.send("\n");
    running.wait_for_stdout_times("[y/N]", 2);
    running.send("y\n");
    let screen = running.finish().expect_code(0).stdout;
    assert!(!screen.contains("\u{1b}[8m"), "{screen:?}");
    assert_eq!(fixture.repo.git(&["diff", "--name-only", "HEAD", "asked"]), "two.txt");
}

#[test]
fn a_question_that_is_answered_elsewhere_goes_away() {
    let fixture = Fixture::new(json!([[ask("Write one", "one.txt")]]));
    let running = fixture.muster.spawn_on_terminal(&run_args("Add a file", &["--ask", "always"]));
    running.wait_for_stdout("[y/N]");

    let run = fixture.newest_run();
    let path =
        format!("W/runs/{}/approvals/{}", text(&run["id"]), text(&run["approvals"][0]["id"]));
    fixture.json(&["api", "POST", &path, "--data", r#"{"allow": true}"#]);
    assert_holds(
        &running.finish().expect_code(0).stdout,
        &["Allowed: Write one", "1 file changed"],
    );
}
