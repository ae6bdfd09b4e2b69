//! `muster run` and `muster runs`: exit codes, what goes to which stream, and what is passed on.

use std::{fs, os::unix::fs::symlink};

use serde_json::json;

use crate::fixture::{Fixture, assert_holds, failure, path_text, run_args, text, write};

#[test]
fn the_exit_code_follows_the_verdict() {
    let fixture = Fixture::editing();
    for (check, exit, verdict, sentence) in [
        ("grep -q goodbye greeting.txt", 0, "verified", "The check fails without this change."),
        ("echo one test failed; exit 1", 1, "failed", "│ one test failed"),
        ("no-such-test-runner", 3, "unknown", "cannot run here"),
        ("", 0, "unknown", "There is no check"),
    ] {
        let output = fixture.run("Say goodbye", &["--check", check, "--json"]).expect_code(exit);
        let run = output.json();
        assert_eq!([&run["status"], &run["verdict"]], ["done", verdict]);
        assert_holds(&output.stderr, &["I changed it.", sentence]);
    }
}

#[test]
fn without_a_terminal_progress_is_plain_and_the_ending_says_what_to_do_next() {
    let hostile = "\u{1b}]0;title\u{7}\u{1b}[2Jstill text\r\u{9b}1m";
    let fixture = Fixture::new(json!([[write("a.txt", "a\n"), { "say": hostile }]]));
    let output = fixture.run("Add a file", &["--check", "true"]).expect_code(0);
    let run = fixture.newest_run();

    let merge = format!("muster runs merge {}", text(&run["id"]));
    assert_holds(&output.stdout, &["`true` passes.", "1 file changed", &merge]);
    assert_eq!(output.stderr.matches("still text").count(), 1, "{}", output.stderr);
    let shown = fixture.muster.cli(&["runs", "show", text(&run["id"]), "--transcript"]).stdout;
    assert_holds(&shown, &["Add a file", "a.txt", "still text"]);
    for printed in [output.stdout, output.stderr, shown] {
        assert!(!printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
    }
    assert_eq!(run["ask"], "never");
}

#[test]
fn wrong_input_exits_2_and_starts_nothing() {
    let fixture = Fixture::editing();
    let scratch = fixture.muster.scratch();
    let [notes, link, credential] =
        ["notes.txt", "link.txt", ".docker/config.json"].map(|name| scratch.join(name));
    fixture.repo.write(&notes, "notes");
    fixture.repo.write(&credential, "{}");
    symlink(&notes, &link).unwrap();

    for (extra, code, words) in [
        (["--repo", path_text(&scratch)], "not_git", path_text(&scratch)),
        (["--repo", "/no/such/folder"], "invalid_target", "/no/such/folder"),
        (["--base", "no-such-branch"], "unknown_ref", "no-such-branch"),
        (["--workflow", "no-such-workflow"], "invalid_request", "no-such-workflow"),
        (["--max-steps", "0"], "invalid_request", "--max-steps"),
        (["--max-minutes", "NaN"], "invalid_request", "above zero"),
        (["--role", "builder"], "invalid_request", "ROLE=NAME"),
        (["--attach", path_text(&link)], "invalid_request", "is a link"),
        (["--attach", path_text(&credential)], "invalid_request", "credential"),
        (["--attach", "missing.txt"], "invalid_request", "missing.txt"),
    ] {
        let output = fixture.run("Task", &[&extra[..], &["--json"]].concat());
        assert_holds(&failure(output, 2, code), &[words]);
    }
    failure(fixture.run(" ", &["--json"]), 2, "invalid_request");
    failure(fixture.muster.cli(&["runs", "show", "run_none", "--json"]), 2, "not_found");

    fixture.repo.write(".muster/config.json", "{ \"check\": ");
    fixture.repo.commit("Break the configuration");
    let plain = fixture.run("Task", &[]).expect_code(2);
    assert_eq!(plain.stdout, "");
    assert_holds(&plain.stderr, &["error: ", ".muster/config.json"]);
    assert_eq!(fixture.json(&["runs", "list"]), json!({ "runs": [] }));
}

#[test]
fn a_refusal_exits_1() {
    let fixture = Fixture::editing();
    let missing = ["agents", "add", "gone", "--acp", "--", "no-such-agent"];
    fixture.muster.cli(&missing).expect_code(0);
    let output = fixture.muster.cli(&["run", "Task", "--agent", "gone", "--json"]);
    assert_holds(&failure(output, 1, "agent_unavailable"), &["not installed"]);
}

#[test]
fn the_task_comes_from_standard_input_and_the_options_reach_the_agent() {
    let Fixture { muster, repo, agent } = Fixture::editing();
    let muster = muster.current_dir(repo.path().join("docs"));
    let notes = muster.scratch().join("notes.txt");
    fs::write(&notes, "notes").unwrap();
    repo.write("draft.txt", "not committed\n");

    let options = "--context guide.md --model large --branch my-branch --uncommitted --yes --json";
    let mut args = run_args("-", &["--attach", path_text(&notes), "--workflow", "single"]);
    args.extend(options.split(' '));
    let mut running = muster.spawn(&args);
    running.send("\u{feff}Réécris le salut\r\n");
    let run = running.finish().expect_code(0).json();

    assert_eq!(text(&run["task"]).trim(), "Réécris le salut");
    assert_eq!(repo.git(&["show", "my-branch:draft.txt"]), "not committed");
    let prompt = &agent.prompts()[0];
    assert_eq!(prompt.model.as_deref(), Some("large"));
    assert_holds(&prompt.text, &["Réécris le salut", "docs/guide.md", "notes.txt"]);
}

#[test]
fn a_fraction_of_a_minute_is_a_limit() {
    let fixture = Fixture::new(json!([[{ "hang": true }]]));
    let run = fixture.run("Think", &["--max-minutes", "0.02", "--json"]).expect_code(1).json();
    assert_eq!([&run["status"], &run["cause"]], ["stopped", "time_limit"]);
}

#[test]
fn ctrl_c_stops_the_run_and_resume_finishes_it() {
    let fixture = Fixture::new(json!([
        [{ "say": "Starting.\n" }, { "hang": true }],
        [write("a.txt", "a\n"), { "say": "Finished." }],
    ]));
    let running = fixture.muster.spawn(&run_args("Add a file", &[]));
    running.wait_for_stderr("Starting.");
    running.interrupt();
    let stopped = running.finish().expect_code(1);

    let run = fixture.newest_run();
    let id = text(&run["id"]);
    assert_eq!([&run["status"], &run["cause"]], ["stopped", "person"]);
    assert_holds(&stopped.stdout, &["The run stopped", &format!("muster runs resume {id}")]);
    let resumed = fixture.muster.cli(&["runs", "resume", id]).expect_code(0);
    assert!(resumed.stderr.contains("Finished.") && !resumed.stderr.contains("Starting."));
}

#[test]
fn stop_returns_once_the_run_has_stopped() {
    let fixture = Fixture::new(json!([[{ "say": "Starting.\n" }, { "hang": true }]]));
    let running = fixture.muster.spawn(&run_args("Think", &["--json"]));
    running.wait_for_stderr("Starting.");
    let run = fixture.newest_run();
    for _ in 0..2 {
        assert_eq!(fixture.json(&["runs", "stop", text(&run["id"])])["status"], "stopped");
    }
    assert_eq!(running.finish().expect_code(1).json()["status"], "stopped");
}

#[test]
fn runs_are_listed_continued_merged_and_archived() {
    let fixture = Fixture::new(json!([[write("a.txt", "a\n")], [write("b.txt", "b\n")]]));
    let first = fixture.finished_run("Add apples");
    let prefix = &first["run_".len()..][..8];
    let replied = fixture.json(&["runs", "reply", prefix, "And bananas"]);
    assert_eq!(replied["results"][0]["totals"]["files"], 2);

    let second = fixture.finished_run("Add cherries");
    let listed = |extra: &[&str]| -> Vec<String> {
        let list = fixture.json(&[&["runs", "list"], extra].concat());
        list["runs"].as_array().unwrap().iter().map(|run| text(&run["id"]).into()).collect()
    };
    assert_eq!(listed(&[]), [&*second, &*first]);
    assert_eq!(listed(&["--limit", "1"]), [&*second]);
    assert_eq!(listed(&["--search", "apples"]), [&*first]);

    fixture.json(&["runs", "merge", &first, "--squash", "--message", "Add fruit"]);
    assert_eq!(fixture.repo.git(&["log", "-1", "--format=%s"]), "Add fruit");
    assert_eq!(fixture.repo.read("b.txt"), "b\n");
    assert_eq!(fixture.json(&["runs", "archive", &first])["archived"], true);
    assert_eq!(listed(&["--archived"]), [&*first]);
    assert_holds(&fixture.muster.cli(&["runs", "list"]).stdout, &["Add apples (archived)", "done"]);
}

#[test]
fn a_conflict_lists_its_files_and_resolve_lands_it() {
    let fixture = Fixture::new(json!([
        [write("greeting.txt", "goodbye\n")],
        [write("greeting.txt", "hi and goodbye\n")],
    ]));
    let id = fixture.finished_run("Say goodbye");
    fixture.repo.write("greeting.txt", "hi\n");
    let before = fixture.repo.commit("Say hi");

    let refused = fixture.muster.cli(&["runs", "merge", &id]).expect_code(1);
    assert_holds(&refused.stderr, &["  greeting.txt\n", &format!("runs merge {id} --resolve")]);
    assert_eq!(fixture.repo.git(&["rev-parse", "HEAD"]), before);

    fixture.json(&["runs", "merge", &id, "--resolve"]);
    assert_eq!(fixture.repo.read("greeting.txt"), "hi and goodbye\n");
}
