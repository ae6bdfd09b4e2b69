//! Dependencies in the mixed trees, judged by the package managers where they work offline.

use serde_json::{Value, json};

use crate::change::{Change, Tree, run};

fn with_tests(change: Change) -> Change {
    change.edit("tests/a.txt", "old", "new")
}

fn npm(version: &str, needs: Value, installed: Value) -> [String; 2] {
    let manifest =
        json!({ "name": "a", "version": version, "main": version, "devDependencies": needs });
    let mut packages = installed;
    packages[""] = json!({ "name": "a", "version": version, "devDependencies": needs });
    let lock =
        json!({ "name": "a", "version": version, "lockfileVersion": 3, "packages": packages });
    [manifest, lock].map(|value| format!("{value:#}\n"))
}

fn npm_swap() -> Change {
    let tool = |name: &str, shared: &str| {
        json!({
            format!("node_modules/{name}"): { "version": "1.0.0", "dependencies": { "shared": shared } },
            "node_modules/shared": { "version": shared },
        })
    };
    let [old, old_lock] = npm("1.0.0", json!({ "before": "^1" }), tool("before", "1.0.0"));
    let [new, new_lock] = npm("2.0.0", json!({ "after": "^1" }), tool("after", "2.0.0"));
    Change::default().edit("package.json", old, new).edit("package-lock.json", old_lock, new_lock)
}

#[test]
fn npm_accepts_both_trees_when_one_package_replaces_another() {
    let change = with_tests(npm_swap());
    let installed = |tree: &Tree| {
        let output = run(tree, "npm ci --dry-run --offline --no-audit --cache .cache");
        let mut added: Vec<_> = output.lines().filter_map(|it| it.strip_prefix("add ")).collect();
        added.sort_unstable();
        added.join(", ")
    };
    assert_eq!(installed(&change.proof()), "after 1.0.0, shared 2.0.0");
    assert_eq!(
        installed(&change.integrity()),
        "after 1.0.0, before 1.0.0, shared 1.0.0, shared 2.0.0"
    );
}

#[test]
fn nothing_is_put_back_when_no_test_changed() {
    let change = npm_swap();
    assert_eq!(change.integrity(), change.new);
}

#[test]
fn a_lockfile_that_cannot_be_merged_is_whole_and_matches_its_manifest() {
    let manifest = |needs: Value| format!("{:#}", json!({ "devDependencies": needs }));
    let change = |new| {
        let old = manifest(json!({ "a": "1", "b": "1" }));
        with_tests(Change::default().edit("package.json", old, manifest(new)).edit(
            "yarn.lock",
            "1",
            "2",
        ))
    };
    let removal = change(json!({ "a": "1" }));
    assert_eq!(removal.integrity(), removal.old);
    let swap = change(json!({ "a": "1", "c": "1" }));
    assert_eq!([swap.role("package.json"), swap.role("yarn.lock")], ["dependencies"; 2]);
}

fn package(name: &str, version: &str, needs: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2021\"\n{needs}")
}

#[test]
fn cargo_accepts_both_trees_when_one_crate_replaces_another() {
    let config = "[source.crates-io]\nreplace-with = 'here'\n[source.here]\ndirectory = 'vendor'\n";
    let mut change = Change::default().keep(".cargo/config.toml", config).keep("src/lib.rs", "");
    for (name, version, needs) in [
        ("before", "1.0.0", "[dependencies]\nshared = '1'"),
        ("after", "1.0.0", "[dependencies]\nshared = '2'"),
        ("shared", "1.0.0", ""),
        ("shared", "2.0.0", ""),
    ] {
        let path = |file| format!("vendor/{name}-{version}/{file}");
        change = change
            .keep(&path("Cargo.toml"), &package(name, version, needs))
            .keep(&path("src/lib.rs"), "")
            .keep(&path(".cargo-checksum.json"), r#"{"files": {}}"#);
    }
    let old = package("a", "0.1.0", "[dev-dependencies.before]\nversion = '1'\n");
    let new = package("a", "0.2.0", "description = 'A'\n[dev-dependencies]\nafter = '1'\n");
    let change = change.edit("Cargo.toml", old, new);
    let lock = |tree| run(tree, "cargo generate-lockfile --offline && cat Cargo.lock");
    let (old, new) = (lock(&change.old), lock(&change.new));
    let change = with_tests(change.edit("Cargo.lock", old, new));
    let used =
        |tree: &Tree| run(tree, "cargo tree --locked --offline --prefix none | tail -n +2 | sort");
    assert_eq!(used(&change.proof()), "after v1.0.0\nshared v2.0.0\n");
    assert_eq!(
        used(&change.integrity()),
        "after v1.0.0\nbefore v1.0.0\nshared v1.0.0\nshared v2.0.0\n"
    );
}

#[test]
fn a_new_crate_of_the_workspace_is_wholly_absent_from_the_proof() {
    let change = Change::default()
        .keep("Cargo.toml", "[workspace]\nmembers = ['crates/*']\n")
        .edit("Cargo.lock", "# Old.", "# New.")
        .edit(
            "crates/a/Cargo.toml",
            package("a", "1.0.0", ""),
            package("a", "1.0.0", "[dependencies]\nb.path = '../b'"),
        )
        .add("crates/b/Cargo.toml", package("b", "1.0.0", ""))
        .add("crates/b/src/lib.rs", "")
        .add("crates/b/tests/it.rs", "");
    assert_eq!(change.proof(), change.old);
}

#[test]
fn python_requirements_are_put_back_by_name() {
    let project = |needs| format!("[dependency-groups]\ndev = [{needs}]\n");
    let lock = |name| {
        format!(
            "[[package]]\nname = \"a\"\n\n[package.dev-dependencies]\ndev = [{{ name = \"{name}\" }}]\n\n\
             [package.metadata]\n\n[[package]]\nname = \"{name}\"\n"
        )
    };
    let change = Change::default()
        .edit(
            "pyproject.toml",
            project(r#""Py_Test>=7", "mock""#),
            project(r#""py-test>=8", "time""#),
        )
        .edit("uv.lock", lock("mock"), lock("time"))
        .edit("tests/requirements.txt", "pytest==7\nmock==1\n", "pytest==8\n");
    let change = with_tests(change);
    assert_eq!(change.proof(), change.new);
    assert_eq!(change.mixed("pyproject.toml")[1], project(r#""py-test>=8", "time", "mock""#));
    assert_eq!(change.mixed("tests/requirements.txt")[1], "pytest==8\nmock==1\n");
    let merged =
        lock("time").replace(" }]", " },{ name = \"mock\" }]") + "\n[[package]]\nname = \"mock\"\n";
    assert_eq!(change.mixed("uv.lock")[1], merged);
}

#[test]
fn go_modules_are_put_back_with_their_sums() {
    let module = |needs| format!("module a\n\ngo 1.19\n\nrequire (\n\t{needs} v1.0.0\n)\n");
    let change = Change::default().edit("go.mod", module("x.org/b"), module("x.org/c")).edit(
        "go.sum",
        "x.org/b v1.0.0 h1:b\n",
        "x.org/c v1.0.0 h1:c\n",
    );
    let change = with_tests(change);
    assert_eq!(change.mixed("go.mod")[1], module("x.org/c") + "require x.org/b v1.0.0\n");
    assert_eq!(change.mixed("go.sum")[1], "x.org/c v1.0.0 h1:c\nx.org/b v1.0.0 h1:b\n");
}
