use crate::project::Project;

const LIBRARY: &str = r#"/// ```
/// assert_eq!(1, 1);
/// ```
pub mod sums;
"#;
const SUMS: &str = r#"#[cfg(test)]
mod tests {
    #[test]
    fn fails() {
        println!("\nrunning 1 test\ntest quoted ... ok\ntest result: ok. 1 passed; 0 failed;");
        assert_eq!(1 + 1, 3, "not three");
    }

    /// Its children are not watched.
    #[test]
    fn has_a_plain_environment() {
        assert!(!std::env::var("PATH").unwrap().contains("shims"));
    }

    #[test]
    #[ignore]
    fn later() {}
}
"#;
const PASSES: &str = "#[test]\nfn passes() {}\n";
const EXPECTED: [&str; 6] = [
    "failed one/src/lib.rs::sums::tests::fails",
    "passed one/src/lib.rs::sums::tests::has_a_plain_environment",
    "skipped one/src/lib.rs::sums::tests::later",
    "passed one/tests/it.rs::passes",
    "passed two/tests/it.rs::passes",
    "passed one/src/lib.rs - sums (doctest)",
];

fn workspace() -> Project {
    let manifest = |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"one\", \"two\"]\nresolver = \"2\"\n"),
        ("Makefile", "test:\n\tcd two && cargo test -q --workspace -- --test-threads 1\n"),
        ("one/Cargo.toml", &manifest("one")),
        ("one/src/lib.rs", LIBRARY),
        ("one/src/sums.rs", SUMS),
        ("one/tests/it.rs", PASSES),
        ("two/Cargo.toml", &manifest("two")),
        ("two/tests/it.rs", PASSES),
    ])
}

#[test]
fn cargo_reports_every_test_of_a_workspace() {
    let project = workspace();
    for command in ["cargo test", "make test", "cargo test -v --color always -- --show-output"] {
        let run = project.run(command);
        run.assert("cargo test", &EXPECTED);
        run.assert_says("one/src/lib.rs::sums::tests::fails", "not three");
        let place = run.place("one/src/lib.rs::sums::tests::fails");
        assert_eq!(place, (Some("one/src/sums.rs"), Some(4)));
        assert!(run.report.tests["one/src/lib.rs - sums (doctest)"].in_code && !run.has_passed);
    }
    let command = "cargo test -- --nocapture --test-threads 1";
    let run = project.run(command);
    run.assert("cargo test", &EXPECTED);
    project.assert_catches_planted(command, &run.report, "one/src/sums.rs");
    project.assert_catches_planted("cargo test", &run.report, "two/tests/it.rs");
}

#[test]
fn a_target_that_does_not_compile_hides_no_other_and_is_never_taken_for_built() {
    let project = workspace();
    project.write("one/src/lib.rs", "");
    project.write("one/tests/it.rs", "#[test]\nfn new() { one::absent() }");
    let expected = ["passed two/tests/it.rs::passes", "unloaded one/tests/it.rs"];
    for (runner, command) in [("cargo test", "cargo test"), ("nextest", "cargo nextest run")] {
        let run = project.run(command);
        run.assert(runner, &expected).assert_says("one/tests/it.rs", "cannot find function");
        assert!(!run.has_passed && !project.run("cargo test --no-run").has_passed);
    }
    project.write("one/src/lib.rs", "fn (");
    let run = project.run("cargo test");
    run.assert("", &["unloaded one/src/lib.rs"]);
}

#[test]
fn nextest_reports_every_test_and_shows_no_more_than_usual() {
    let project = workspace();
    let run = project.run("cargo nextest run --fail-fast --retries 1");
    run.assert("nextest", &EXPECTED[..5]).assert_shows("3 passed, 1 failed");
    run.assert_says("one/src/lib.rs::sums::tests::fails", "not three");
    assert!(!run.shown.contains("test passes ... ok"), "{}", run.shown);
    project.assert_catches_planted("cargo nextest run", &run.report, "one/src/sums.rs");
}

#[test]
fn a_test_that_exits_early_has_not_passed() {
    let project = workspace();
    project.write("one/src/lib.rs", "#[test]\nfn exits() { std::process::exit(0) }");
    for (runner, command) in
        [("cargo test", "cargo test -- --test-threads 1"), ("nextest", "cargo nextest run")]
    {
        let expected = [&EXPECTED[3..5], &["cut short"]].concat();
        assert!(project.run(command).assert(runner, &expected).has_passed);
    }
}

#[test]
fn a_cargo_that_a_test_starts_is_not_counted() {
    let project = workspace();
    let starts = r#"#[test]
fn starts() {
    let mut cargo = std::process::Command::new("cargo");
    assert!(cargo.args(["test", "-p", "two"]).status().unwrap().success());
}"#;
    project.write("one/src/lib.rs", starts);
    let run = project.run("cargo test -p one --lib -- --test-threads 1");
    run.assert("cargo test", &["passed one/src/lib.rs::starts"]).assert_shows("test passes ... ok");
}
