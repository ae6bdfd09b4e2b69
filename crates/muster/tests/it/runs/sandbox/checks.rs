//! Checks in the sandbox, through `muster verify`.

use std::{net::TcpListener, os::unix::net::UnixListener};

use muster_testkit::{Output, test_runners};

use super::*;

fn try_verify(muster: &Muster, repo: &TestRepo, sandbox: &str, extra: &[&str]) -> Output {
    repo.write("changed.txt", "changed\n");
    let path = repo.path().to_str().unwrap();
    muster.cli(&[&["verify", path, "--json", "--sandbox", sandbox], extra].concat())
}

/// The outcome of the check, which has passed.
#[track_caller]
fn verify(muster: &Muster, repo: &TestRepo, level: &str, sandbox: &str, extra: &[&str]) -> Value {
    let evidence = try_verify(muster, repo, sandbox, extra).json();
    assert_eq!(evidence["checks"][0]["status"], "passed", "{level}: {evidence:#}");
    assert_eq!(evidence["sandbox"], if sandbox == "off" { "none" } else { level });
    evidence["checks"][0].clone()
}

fn printed(check: &Value) -> String {
    text(&check["output"]).trim().replace('\n', " ")
}

fn with_runners(level: &str) -> Muster {
    let runners = test_runners();
    let muster = runners.variables.iter().fold(muster(), |m, (name, value)| m.env(name, value));
    let beside_the_system = runners.search_path.iter().filter(|path| !path.join("bwrap").exists());
    at_level(muster, level, &beside_the_system.cloned().collect::<Vec<_>>())
}

#[test]
fn a_check_gets_no_secrets_and_offline_no_network() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let connect = format!("node -e 'net.connect({port}, `127.0.0.1`, () => process.exit())'");
    let serve = "node -e 's = net.createServer().listen(0, `127.0.0.1`, () => \
        net.connect(s.address().port, `127.0.0.1`, () => process.exit()))'";
    for level in LEVELS {
        let muster =
            at_level(muster(), level, &[]).env("DEPLOY_TOKEN", "secret").env("COLOUR", "red");
        let (repo, session) = (broken_repo(), muster.scratch().join("session"));
        fs::create_dir(&session).unwrap();
        let _bus = UnixListener::bind(session.join("bus")).unwrap();
        let muster = muster.env("XDG_RUNTIME_DIR", &session);
        put(&muster.user_home().join(".aws/credentials"), "secret\n");
        put(&muster.home().join("note"), "secret\n");
        let link = tempfile::Builder::new().make_in("/tmp", |at| symlink(muster.user_home(), at));
        let link = link.unwrap();
        let check = attempts(&[
            ("checkout", "mkdir -p build && touch build/made && git log -1"),
            ("variable", "test $COLOUR = red"),
            ("own-server", serve),
            ("network", &connect),
            ("token", "env | grep DEPLOY_TOKEN"),
            ("token-of-muster", "grep -a DEPLOY_TOKEN /proc/$PPID/environ"),
            ("aws", "grep secret ~/.aws/credentials"),
            ("aws-by-link", &format!("grep secret {}/.aws/credentials", link.path().display())),
            ("state", &format!("grep secret {}/note", muster.home().display())),
            ("bus", &connect_to_socket(&session.join("bus"))),
            ("home", "touch ~/made"),
        ]);
        // The setup reaches the server even when the check may not.
        let commands = ["--check", &check, "--setup", &connect];
        let reached = |sandbox| printed(&verify(&muster, &repo, level, sandbox, &commands));
        let loopback = if level == "bubblewrap" { " own-server" } else { "" };
        assert_eq!(reached("offline"), format!("checkout variable{loopback}"));
        let online = "checkout variable own-server network";
        assert_eq!(reached("on"), online);
        assert_eq!(
            reached("off"),
            format!("{online} token token-of-muster aws aws-by-link state bus home")
        );
    }
}

#[test]
fn a_check_that_needs_a_sandbox_is_refused_without_one() {
    remove_landlock();
    let (muster, repo) = (with_forbidden_bubblewrap(), broken_repo());
    let check = format!("touch {}", repo.beside("ran").display());
    let refusal = try_verify(&muster, &repo, "on", &["--check", &check]);
    assert!(refusal.json().to_string().contains("apt install bubblewrap"), "{refusal:?}");
    assert!(!repo.beside("ran").exists());
}

#[test]
fn pytest_reports_its_tests_from_the_sandbox() {
    let test = "import multiprocessing\n\ndef test_files(tmp_path):\n    \
        (tmp_path / 'a').write_text('a')\n    multiprocessing.Lock()\n";
    for level in LEVELS {
        let repo = TestRepo::with_commit([("test_files.py", test)]);
        let check = verify(&with_runners(level), &repo, level, "offline", &["--check", "pytest"]);
        assert_eq!(check["tests"]["passed"], 1, "{check:#}");
    }
}

#[test]
fn npm_installs_with_its_settings_but_not_its_token_or_the_persons_cache() {
    let test =
        "require('node:test')('finds it', () => require('node:assert').equal(require('dep'), 1))";
    for level in LEVELS {
        let muster = with_runners(level);
        put(&muster.user_home().join(".npmrc"), "tag=mine\n//example.test/:_authToken=secret\n");
        let repo = TestRepo::with_commit([
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            ("dep/package.json", r#"{"name": "dep", "version": "1.0.0"}"#),
            ("dep/index.js", "module.exports = 1"),
            ("a.test.js", test),
        ]);
        let setup = "npm pack ./dep && npm install --offline --no-save --no-audit dep-1.0.0.tgz";
        let check = "test $(npm config get tag) = mine && ! grep secret ~/.npmrc && npm test";
        let check = verify(&muster, &repo, level, "offline", &["--setup", setup, "--check", check]);
        assert_eq!(check["tests"]["passed"], 1, "{check:#}");
        assert!(!muster.user_home().join(".npm").exists());
    }
}

#[test]
fn cargo_builds_offline_from_what_the_setup_fetched_or_else_from_the_persons_downloads() {
    let package =
        |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    for level in LEVELS {
        let dependency =
            TestRepo::with_commit([("Cargo.toml", &*package("dep")), ("src/lib.rs", "")]);
        let url = format!("file://{}", dependency.path().display());
        // The variable names the folder, so that bubblewrap's own /tmp does not cover it.
        let muster =
            with_runners(level).env("CARGO_NET_OFFLINE", "false").env("DEP", dependency.path());
        let cargo_home = muster.user_home().join(".cargo");
        put(&cargo_home.join("config.toml"), "[env]\nMINE = 'yes'\n");
        let manifest = format!("{}[dependencies]\ndep.git = '{url}'\n", package("app"));
        let test = "#[test] fn has_my_settings() { use dep as _; env!(\"MINE\"); }";
        let repo = TestRepo::with_commit([("Cargo.toml", &*manifest), ("src/lib.rs", test)]);
        let check = |setup| ["--setup", setup, "--check", "cargo test --offline --lib"];

        let fetched = verify(&muster, &repo, level, "offline", &check("cargo fetch"));
        assert_eq!(fetched["tests"]["passed"], 1, "{fetched:#}");
        assert_eq!(fs::read_dir(&cargo_home).unwrap().count(), 1);

        let other = TestRepo::with_commit([("Cargo.toml", &*manifest), ("src/lib.rs", test)]);
        let fetch =
            muster.program("cargo").arg("fetch").current_dir(other.path()).output().unwrap();
        assert!(fetch.status.success(), "{fetch:?}");
        verify(&muster, &other, level, "offline", &check("true"));
    }
}
