//! JUnit XML, TAP, and commands of which nothing is known.

use crate::project::Project;

const SUREFIRE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="app.SumTest" tests="4">
  <testcase name="adds" classname="app.SumTest"><system-out>noise</system-out></testcase>
  <testcase name="carries[1]" classname="app.SumTest">
    <failure message="expected: &lt;3&gt;"><![CDATA[at app.SumTest]]></failure>
  </testcase>
  <testcase name="later" classname="app.SumTest"><skipped/></testcase>
  <testcase name="flaky" classname="app.SumTest"><flakyFailure message="once"/></testcase>
</testsuite>"#;

#[test]
fn junit_files_count_only_if_the_command_wrote_them() {
    let project = Project::new(&[("made.xml", SUREFIRE), ("pom.xml", "<project/>")]);
    project.run("true").assert("", &[]);
    let run = project.run(
        "mkdir -p core/target/surefire-reports core/target/test-classes; cp pom.xml copy.xml
         cp -p made.xml core/target/surefire-reports/TEST-a.xml; cp made.xml core/target/test-classes",
    );
    let expected = [
        "passed core/app.SumTest::adds",
        "failed core/app.SumTest::carries[1]",
        "skipped core/app.SumTest::later",
        "passed core/app.SumTest::flaky",
    ];
    run.assert("JUnit XML", &expected).assert_says("core/app.SumTest::carries[1]", "expected: <3>");
    project.run("true").assert("", &[]);
}

#[test]
fn a_report_that_is_broken_huge_or_no_file_is_a_problem() {
    let project = Project::new(&[("made.xml", SUREFIRE)]);
    let adds = "passed app.SumTest::adds";
    let run = project.run("head -n 5 made.xml > junit.xml");
    run.assert("JUnit XML", &[adds, "problem The report junit.xml is broken or cut short."]);
    let run = project.run("dd if=/dev/null of=junit.xml bs=1 seek=8000000000");
    run.assert("JUnit XML", &[adds, "problem The report junit.xml is over 32 MiB."]);
    for make in ["mkfifo", "ln -s /dev/zero", "ln -s made.xml"] {
        let run = project.run(&format!("rm junit.xml; {make} junit.xml"));
        run.assert("", &["problem The report junit.xml is not a regular file."]);
    }
}

#[test]
fn tap_is_read_from_the_output() {
    let tap = "TAP version 14\n# Subtest: sums\n    ok 1 - adds\n    not ok 2 - carries\n      ---
      message: off by one\n      output: |\n        ok 9 - quoted\n      ...\n    1..2
not ok 1 - sums # time=3ms\nok 2 - later # SKIP no database\nnot ok 3 soon # TODO\n1..3";
    let project = Project::new(&[("out", tap)]);
    let expected = [
        "passed sums > adds",
        "failed sums > carries",
        "failed sums",
        "skipped later",
        "skipped soon",
    ];
    project.run("cat out").assert("TAP", &expected).assert_says("sums > carries", "off by one");
    project.run("echo ok then").assert("", &[]);
}

#[test]
fn an_unknown_runner_still_says_what_is_missing_or_does_not_load() {
    let project = Project::new(&[("Makefile", "test:\n\tabsent-tool\n"), ("package.json", "{}")]);
    project.write("check.py", "from os import absent");
    for (command, missing) in [
        ("absent-tool --all", "The program `absent-tool` was not found."),
        ("make test", "The program `absent-tool` was not found."),
        ("cargo absent-tool", "The program `absent-tool` was not found."),
        ("make absent", "There is no script or target `absent`."),
        ("npm test", "There is no script or target `test`."),
        ("python3 -m absent_runner", "The package `absent_runner` is not installed."),
        ("node -e 'require(\"absent\")'", "The package `absent` is not installed."),
    ] {
        let run = project.run(command);
        assert_eq!(run.report.missing.as_deref(), Some(missing), "{}", run.shown);
    }
    let run = project.run("python3 check.py");
    assert_eq!(run.assert("", &["unloaded absent"]).report.missing, None);
}

/// Each line is as the real tool printed it.
#[test]
fn a_build_tool_that_cannot_compile_is_told_from_one_that_cannot_fetch() {
    let project = Project::new(&[]);
    let run = |output: &str| {
        project.write("out", output);
        project.run("cat out; false")
    };
    for (output, unit) in [
        (
            "[ERROR] COMPILATION ERROR :\n[ERROR] src/CalcTest.java:[6,51] cannot find symbol",
            "src/CalcTest.java",
        ),
        ("src/CalcTest.java:6: error: cannot find symbol", "src/CalcTest.java"),
        ("An error occurred while loading ./spec/calc_spec.rb.\nSyntaxError:", "spec/calc_spec.rb"),
    ] {
        assert_eq!(run(output).assert("", &[&format!("unloaded {unit}")]).report.missing, None);
    }
    for output in [
        "[ERROR] Failed to execute goal on project calc: Could not resolve dependencies for project",
        "> Could not resolve all files for configuration ':testCompileClasspath'.",
        " ERROR  Refusing to run pnpm@8.15.4: its npm registry signature could not be verified",
    ] {
        assert!(run(output).report.missing.unwrap().starts_with("No test was reached"), "{output}");
    }
}

#[test]
fn the_excerpt_holds_the_failure_and_the_summary() {
    let project = Project::new(&[]);
    let run = project.run("seq 5000; echo AssertionError in $PWD/a.c; seq 5000; echo 1 of 9 wrong");
    let excerpt = run.report.excerpt;
    assert!(
        excerpt.starts_with("[…]\n4997\n4998\n4999\n5000\nAssertionError in a.c\n"),
        "{excerpt}"
    );
    assert!(excerpt.ends_with("5000\n1 of 9 wrong\n"), "{excerpt}");
}

#[test]
fn endless_output_leaves_its_end() {
    let project = Project::new(&[]);
    for flood in ["yes | head -c 50000000", "head -c 300000000 /dev/zero"] {
        let report = project.run(&format!("{flood}; echo; echo the end")).report;
        assert!(report.excerpt.ends_with("the end\n") && report.excerpt.len() <= 6 << 10);
        assert!(report.problem.unwrap().contains("too long"));
    }
}
