use std::os::unix::fs::symlink;

use muster_testkit::test_runners;

use crate::project::Project;

/// What the runners share, after a line that brings in `describe`, `it` and `assert`.
const CASES: &str = r#"
describe("sums", () => {
  it("fails", () => { assert.equal(1 + 1, 3, "not three"); });
  it("twice", () => {});
  it("twice", () => {});
  it.skip("later", () => {});
  it("has a plain environment", () => {
    assert.equal(/preload|shims/.test(process.env.NODE_OPTIONS + process.env.PATH), false);
  });
});
"#;
const ASSERT: &str = "const assert = require('node:assert');";
const NODE_TEST: &str = "const { describe, it } = require('node:test');";
const PASSES: &str = "\nit('passes', () => {});\n";
const EXPECTED: [&str; 7] = [
    "failed test/a.test.js > sums > fails",
    "passed test/a.test.js > sums > twice",
    "passed test/a.test.js > sums > twice #2",
    "skipped test/a.test.js > sums > later",
    "passed test/a.test.js > sums > has a plain environment",
    "passed test/c.test.js > passes",
    "unloaded test/b.test.js",
];

fn project(script: &str, header: &str) -> Project {
    let project = Project::new(&[
        ("package.json", &format!(r#"{{"scripts": {{"test": "{script}"}}}}"#)),
        ("test/a.test.js", &format!("{header}{ASSERT}{CASES}")),
        ("test/b.test.js", &format!("{header}require('./absent.js');")),
        ("test/c.test.js", &format!("{header}{PASSES}")),
    ]);
    symlink(&test_runners().node_modules, project.root.join("node_modules")).unwrap();
    project
}

#[track_caller]
fn assert_reports(runner: &str, project: &Project, commands: &[&str], summary: &str) {
    for command in commands {
        let run = project.run(command);
        run.assert(runner, &EXPECTED).assert_shows(summary);
        run.assert_says("test/a.test.js > sums > fails", "not three");
        run.assert_says("test/b.test.js", "absent.js");
        assert!(!run.has_passed && run.report.missing.is_none());
        if command == &commands[0] {
            project.assert_catches_planted(command, &run.report, "test/a.test.js");
        }
    }
}

#[test]
fn jest_reports_every_test_and_keeps_its_reporters() {
    let project = project("NODE_OPTIONS=--no-warnings jest --bail -i", "");
    project.write("own.js", "module.exports = class { onRunComplete() { console.log('mine') } }");
    project.write("jest.config.js", "module.exports = { reporters: ['./own.js'] }");
    assert_reports("Jest", &project, &["npm test", "node_modules/.bin/jest -w 2"], "mine");
}

#[test]
fn vitest_reports_every_test_and_keeps_its_reporters() {
    let project = project("vitest run --bail 1", "import { describe, it } from 'vitest';");
    project.write("vitest.config.mjs", "export default { test: { reporters: ['tap-flat'] } }");
    let commands = ["npm test", "node_modules/.bin/vitest run --pool threads"];
    assert_reports("Vitest", &project, &commands, "TAP version 13");
}

#[test]
fn mocha_reports_every_test_even_after_a_file_throws_inside_a_suite() {
    let project = project("mocha --bail --no-warnings", "");
    let broken = "describe('open', () => { before(() => { throw 1 }); require('./absent.js') })";
    project.write("test/b.test.js", broken);
    assert_reports("Mocha", &project, &["npm test", "node_modules/.bin/mocha -R dot"], "4 passing");
    assert!(!project.run("node_modules/.bin/mocha test/b.test.js test/c.test.js").has_passed);
    let run = project.run("node_modules/.bin/mocha --parallel -j 2 test/a.test.js test/c.test.js");
    run.assert("Mocha", &EXPECTED[..6]);
}

#[test]
fn node_test_reports_every_test_and_keeps_its_reporters() {
    let project = project("node --test --test-reporter=spec", NODE_TEST);
    assert_reports("node:test", &project, &["npm test", "node --test"], "pass 4");
    let run = project.run("node test/a.test.js");
    run.assert("node:test", &EXPECTED[..5]);
    assert_eq!(run.place("test/a.test.js > sums > fails"), (Some("test/a.test.js"), Some(3)));
}

#[test]
fn a_file_that_exits_early_is_not_a_passing_test_but_a_plain_script_is() {
    let project = project("", NODE_TEST);
    project.write("test/a.test.js", format!("{NODE_TEST}process.exit(0);{PASSES}"));
    project.write("test/b.test.js", format!("{ASSERT}assert.ok(true);"));
    project
        .write("test/c.test.js", format!("{NODE_TEST}it('exits', () => process.exit(0));{PASSES}"));
    let expected = ["passed test/b.test.js", "cut short"];
    assert!(project.run("node --test").assert("node:test", &expected).has_passed);
    assert_eq!(
        project.run("node test/c.test.js").assert("node:test", &expected[1..]).report.missing,
        None
    );
}

#[test]
fn a_hook_that_fails_fails_its_tests_and_a_loop_is_a_family() {
    let cases =
        "describe('db', () => { HOOK(() => { throw new Error('down') }); it('reads', () => {}) });
        describe('each', () => { for (const n of [1, 2]) it('case ' + n, () => {}) });";
    for (runner, command, hook) in [
        ("Jest", "jest", "beforeAll"),
        ("Vitest", "vitest run --globals", "beforeAll"),
        ("Mocha", "mocha", "before"),
    ] {
        let project = project("", "");
        project.write("test/a.test.js", cases.replace("HOOK", hook));
        let run = project.run(&format!("node_modules/.bin/{command} test/a.test.js"));
        let expected = [
            "failed test/a.test.js > db > reads",
            "passed test/a.test.js > each > case 1",
            "passed test/a.test.js > each > case 2",
        ];
        run.assert(runner, &expected).assert_says("test/a.test.js > db > reads", "down");
        let family = run.report.tests["test/a.test.js > each > case 1"].family.as_deref();
        assert_eq!(family, (runner != "Mocha").then_some("test/a.test.js > each > …"));
    }
}

#[test]
fn workspaces_with_different_runners_stay_apart() {
    let project = project("", "");
    project.write("package.json", r#"{"workspaces": ["one", "two"]}"#);
    for (name, script, header) in [("one", "jest", ""), ("two", "node --test", NODE_TEST)] {
        let manifest = format!(r#"{{"name": "{name}", "scripts": {{"test": "{script}"}}}}"#);
        project.write(format!("{name}/package.json"), manifest);
        project.write(format!("{name}/it.test.js"), format!("{header}{PASSES}"));
    }
    let run = project.run("npm test --workspaces");
    run.assert(
        "Jest, node:test",
        &["passed one/it.test.js > passes", "passed two/it.test.js > passes"],
    );
    project.assert_catches_planted("npm test --workspaces", &run.report, "two/it.test.js");
}

#[test]
fn a_package_that_is_linked_to_another_checkout_is_named() {
    let other = Project::new(&[("packages/calc/index.js", "")]);
    let mut project = Project::new(&[("node_modules/@own/other/index.js", "")]);
    project.others = vec![other.root.clone()];
    assert_eq!(project.run("true").report.foreign, None);
    symlink(other.root.join("packages/calc"), project.root.join("node_modules/@own/calc")).unwrap();
    assert!(project.run("true").report.foreign.unwrap().contains("packages/calc"));
}
