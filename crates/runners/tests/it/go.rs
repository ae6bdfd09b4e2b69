use crate::project::Project;

const CASES: &str = r#"package sums

import (
	"os"
	"strings"
	"testing"
)

func TestFails(t *testing.T) {
	t.Run("one case", func(t *testing.T) { t.Error("1 < 2 & \"not\" three") })
	t.Run("other", func(t *testing.T) {})
}

func TestLater(t *testing.T) { t.Skip() }

func TestPlainEnvironment(t *testing.T) {
	t.Log("chatter")
	if strings.Contains(os.Getenv("PATH"), "shims") {
		t.Fail()
	}
}
"#;
const MODULE: (&str, &str) = ("go.mod", "module example.com/calc\n\ngo 1.19\n");

#[test]
fn go_reports_every_test_and_prints_what_was_asked_for() {
    let project = Project::new(&[
        MODULE,
        ("sums/sums_test.go", CASES),
        ("broken/it_test.go", "package broken\n\nvar _ = Absent()\n"),
        ("Makefile", "test:\n\tgo test -v ./... > log; cat log\n"),
    ]);
    let expected = [
        "failed example.com/calc/sums::TestFails",
        "failed example.com/calc/sums::TestFails/one_case",
        "passed example.com/calc/sums::TestFails/other",
        "skipped example.com/calc/sums::TestLater",
        "passed example.com/calc/sums::TestPlainEnvironment",
        "unloaded example.com/calc/broken",
    ];
    let run = project.run("go test -failfast ./...");
    run.assert("go test", &expected).assert_shows("sums_test.go:10: 1 < 2 & \"not\" three\n");
    assert!(!run.has_passed && !run.shown.contains("chatter") && !run.shown.contains("Action"));
    run.assert_says("example.com/calc/sums::TestFails/one_case", "three");
    run.assert_says("example.com/calc/broken", "undefined: Absent");
    let place = run.place("example.com/calc/sums::TestFails/other");
    assert_eq!(place, (Some("sums/sums_test.go"), Some(9)));
    project.assert_catches_planted("go test ./...", &run.report, "sums/sums_test.go");

    project.run("make test").assert("go test", &expected).assert_shows("=== RUN   TestLater");
    project.run("go test -json ./...").assert("go test", &expected).assert_shows(r#""Action":"#);
}

#[test]
fn go_results_are_never_cached_and_an_early_exit_lacks_the_rest() {
    let exits = r#"package calc

import ("syscall"; "testing")

func TestFirst(t *testing.T) {}
func TestExits(t *testing.T) { syscall.Exit(0) }
func TestLast(t *testing.T)  {}
"#;
    let project = Project::new(&[MODULE, ("calc_test.go", exits)]);
    for _ in 0..2 {
        let run = project.run("go test ./...");
        run.assert("go test", &["passed example.com/calc::TestFirst", "cut short"]);
        assert!(run.has_passed && !run.shown.contains("cached"), "{}", run.shown);
    }
    project.run("go version").assert("", &[]).assert_shows("go version go1");
}
