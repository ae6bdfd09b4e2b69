//! How hubs start, are shared and end.

use std::{fs, net::TcpListener, os::unix::fs::PermissionsExt, path::Path};

use muster_testkit::{Postgres, Server, TestRepo};
use serde_json::{Value, json};

use crate::fixture::{
    Fixture, assert_holds, failure, landing_page, muster, path_text, run_args, text, write,
};

const OPEN: [&str; 4] = ["--no-open", "--json", "--listen", "0"];

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn serve_prints_one_line_keeps_its_home_private_and_ends_cleanly() {
    let muster = muster();
    let server = muster.serve(&[]);
    assert_eq!(server.get("/api/v1/me").1["workspaceId"], server.workspace_id);
    assert_eq!([mode(&muster.home()), mode(&muster.home().join("hub.sock"))], [0o700, 0o600]);

    let output = server.terminate().expect_code(0);
    assert_holds(&output.stderr, &[text(&output.json()["page"])]);
    assert!(!muster.home().join("hub.sock").exists());
}

#[test]
fn the_home_is_the_data_folder_or_any_path_however_long() {
    let by_default = muster().env("MUSTER_HOME", "");
    by_default.cli(&["runs", "list"]).expect_code(0);
    let data =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    assert!(by_default.user_home().join(data).join("muster/hub.db").exists());

    let relative = muster().env("MUSTER_HOME", format!("{0}/{0}", "long name ".repeat(9).trim()));
    let server = relative.serve(&[]);
    assert_eq!(relative.cli(&["api", "GET", "/api/v1/me"]).json()["url"], server.url);
    assert!(relative.home().join("hub.sock").exists());

    let on_a_file = muster().env("MUSTER_HOME", "/dev/null/home");
    let message = failure(on_a_file.cli(&["runs", "list", "--json"]), 2, "invalid_request");
    assert_holds(&message, &["/dev/null/home"]);
}

#[test]
fn muster_opens_the_browser_on_its_repository_and_a_second_one_joins_it() {
    let repo = TestRepo::with_commit([("src/a.txt", "a")]);
    let muster = muster();
    let browser = muster.bin().join("browser");
    fs::write(&browser, "#!/bin/sh\necho \"$1\" > \"$HOME/opened\"\n").unwrap();
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    let opened = muster.user_home().join("opened");
    nix::unistd::mkfifo(&opened, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let muster = muster.env("BROWSER", "browser");

    let server = Server::ready(muster.spawn(&OPEN));
    assert_holds(&server.process.wait_for_stderr("Ctrl-C"), &["no git repository", "/sign-in?"]);
    assert_eq!(landing_page(&server, &server.process.wait_for_stdout("\n")), "/");

    let muster = muster.current_dir(repo.path().join("src"));
    let second = muster.cli(&["--json"]).expect_code(0);
    assert_eq!(fs::read_to_string(opened).unwrap().trim(), second.json()["page"]);
    let repository = server.get("W/projects").1["projects"][0]["repositories"][0].clone();
    assert_eq!(repository["path"], path_text(repo.path()));
    assert_eq!(
        landing_page(&server, &second.stdout),
        format!("/?repo={}", text(&repository["id"]))
    );
}

#[test]
fn a_busy_port_is_an_error_only_when_it_was_asked_for() {
    let muster = muster();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for command in [&["serve"][..], &[]] {
        let output = muster.cli(&[command, &["--listen", &address, "--json"]].concat());
        assert_holds(&failure(output, 1, "conflict"), &[&address, "in use"]);
    }
    assert!(!muster.home().join("hub.db").exists());

    // When this fails, another program holds the port, which does as well.
    let _default_port = TcpListener::bind("127.0.0.1:4717");
    let server = Server::ready(muster.spawn(&["--no-open", "--json"]));
    assert_ne!(server.url, "http://127.0.0.1:4717");
    assert_eq!(server.get("/api/v1/health").0, 200);
}

#[test]
fn a_home_has_one_hub_and_a_crash_frees_it() {
    let muster = muster();
    let first = muster.serve(&[]);
    let second = muster.cli(&["serve", "--listen", "0", "--no-open", "--json"]);
    assert_holds(&failure(second, 1, "conflict"), &[&first.url]);

    let workspace = first.workspace_id.clone();
    first.kill9();
    assert_eq!(muster.serve(&[]).workspace_id, workspace);
}

#[test]
fn commands_that_start_at_once_on_a_new_home_all_work() {
    let muster = muster();
    let commands: Vec<_> = (0..8).map(|_| muster.spawn(&["api", "GET", "/api/v1/me"])).collect();
    let workspace = |command: muster_testkit::Running| {
        command.finish().expect_code(0).json()["workspaceId"].clone()
    };
    let workspaces: Vec<_> = commands.into_iter().map(workspace).collect();
    assert_eq!(workspaces, vec![workspaces[0].clone(); 8]);
}

/// A turn that waits for a file of its own name in the scratch folder.
fn gated(fixture: &Fixture, name: &str) -> Value {
    let gate = fixture.muster.scratch().join(name);
    json!({ "when": name, "actions": [{ "say": "Waiting.\n" }, { "waitFor": gate }, write(name, "")] })
}

fn open_gate(fixture: &Fixture, name: &str) {
    fs::write(fixture.muster.scratch().join(name), "").unwrap();
}

#[test]
fn a_commands_hub_stays_for_the_runs_of_other_commands() {
    let fixture = Fixture::editing();
    let turns = [gated(&fixture, "apples"), gated(&fixture, "pears")];
    fixture.agent.set_script(json!({ "turns": turns }));
    let [mut host, guest] = ["apples", "pears"].map(|task| {
        let running = fixture.muster.spawn(&run_args(task, &["--json"]));
        running.wait_for_stderr("Waiting.");
        running
    });

    open_gate(&fixture, "apples");
    host.wait_for_stderr("hub stays");
    assert!(host.wait_for_stdout("\n").contains("\"done\"") && host.is_running());
    open_gate(&fixture, "pears");
    for command in [guest, host] {
        assert_eq!(command.finish().expect_code(0).json()["status"], "done");
    }
}

#[test]
fn muster_holds_a_commands_hub_open_and_serve_waits_for_its_end() {
    let fixture = Fixture::editing();
    fixture.agent.set_script(json!({ "turns": [gated(&fixture, "apples")] }));
    let host = fixture.muster.spawn(&run_args("apples", &[]));
    host.wait_for_stderr("Waiting.");
    let holder = Server::ready(fixture.muster.spawn(&OPEN));
    open_gate(&fixture, "apples");
    host.wait_for_stderr("hub stays");
    assert_eq!(holder.get("W/runs").1["runs"][0]["status"], "done");

    let next = fixture.muster.spawn(&["serve", "--listen", "0", "--no-open", "--json"]);
    holder.terminate().expect_code(0);
    host.finish().expect_code(0);
    assert_eq!(Server::ready(next).get("/api/v1/me").1["transient"], false);
}

#[test]
fn ending_a_hub_interrupts_its_runs_and_tells_who_follows_them() {
    let fixture = Fixture::new(json!([[{ "say": "Starting.\n" }, { "hang": true }]]));
    let server = fixture.muster.serve(&[]);
    let follower = fixture.muster.spawn(&run_args("Think", &[]));
    follower.wait_for_stderr("Starting.");

    assert_holds(&server.terminate().expect_code(0).stderr, &["Interrupting 1 run."]);
    let told = follower.finish().expect_code(1);
    assert_holds(&(told.stdout + &told.stderr), &["muster runs resume run_"]);
    assert_eq!(fixture.newest_run()["status"], "interrupted");
}

#[test]
fn a_second_ctrl_c_leaves_at_once() {
    let fixture = Fixture::new(json!([[{ "say": "Starting.\n" }, { "hang": true }]]));
    let server = fixture.muster.serve(&[]);
    let follower = fixture.muster.spawn(&run_args("Think", &[]));
    follower.wait_for_stderr("Starting.");

    let hub = nix::unistd::Pid::from_raw(server.pid().cast_signed());
    nix::sys::signal::kill(hub, nix::sys::signal::SIGSTOP).unwrap();
    follower.interrupt();
    follower.wait_for_stderr("Stopping");
    follower.interrupt();
    let code = follower.finish().code;
    nix::sys::signal::kill(hub, nix::sys::signal::SIGCONT).unwrap();
    assert_eq!(code, 130);
}

#[test]
fn the_socket_refuses_an_agents_descendants_even_when_they_detach() {
    let fixture = Fixture::editing();
    let scratch = fixture.muster.scratch();
    let call = |name| {
        let (binary, file) = (env!("CARGO_BIN_EXE_muster"), scratch.join(name));
        format!("\"{binary}\" runs list --json >\"{0}\"; touch \"{0}.done\"", file.display())
    };
    let detach = "require('child_process').spawn('sh', ['-c', process.argv[1]], \
                  { detached: true, stdio: 'ignore' }).unref()";
    let turn = json!([
        { "sh": call("child") },
        { "sh": format!("node -e \"{detach}\" 'sleep 0.2; {}'", call("detached")) },
        { "waitFor": scratch.join("detached.done") },
    ]);
    fixture.agent.set_script(json!({ "turns": [turn] }));
    fixture.finished_run("List the runs");

    for name in ["child", "detached"] {
        let answer: Value = serde_json::from_slice(&fs::read(scratch.join(name)).unwrap()).unwrap();
        assert_eq!(answer["error"]["code"], "forbidden", "{name}: {answer}");
    }
}

#[test]
fn a_hub_at_a_url_is_used_with_its_token() {
    let hub = muster();
    let repo_root = std::env::temp_dir();
    let server = hub.serve(&["--root", path_text(&repo_root)]);
    let at_url = || muster().env("MUSTER_URL", &server.url);
    let list = ["runs", "list", "--json"];
    assert_holds(&failure(at_url().cli(&list), 2, "invalid_request"), &["MUSTER_TOKEN"]);
    failure(at_url().env("MUSTER_TOKEN", "wrong").cli(&list), 1, "unauthenticated");

    let remote = at_url().env("MUSTER_TOKEN", &server.token);
    let fixture = Fixture::on(remote, json!([[write("a.txt", "a\n")]]));
    let id = fixture.finished_run("Add a file");
    assert_eq!(server.get(&format!("W/runs/{id}")).1["status"], "done");
    assert!(!fixture.muster.home().exists());
}

#[test]
fn hubs_on_one_postgresql_store_share_their_workspace() {
    let postgres = Postgres::start();
    let url = postgres.url();
    let muster = muster();
    let first = muster.serve(&["--database-url", &url]);
    let fixture = Fixture::on(muster, json!([[write("a.txt", "a\n")]]));
    let id = fixture.finished_run("Add a file");
    assert!(!fixture.muster.home().join("hub.db").exists());

    let other = crate::fixture::muster().env("MUSTER_DATABASE_URL", &url);
    let second = other.serve(&["--no-daemon"]);
    assert_eq!(second.workspace_id, first.workspace_id);
    assert_eq!(second.get(&format!("W/runs/{id}")).1["status"], "done");
}

#[test]
fn logs_are_json_and_hold_no_credential_at_any_level() {
    let muster = muster().env("MUSTER_LOG", "trace");
    let server = muster.serve(&[]);
    let line = server.process.wait_for_stdout("\n");
    landing_page(&server, &line);
    server.get("W/runs");
    let ready = server.terminate().json();

    let log = fs::read_to_string(muster.home().join("logs/muster.log")).unwrap();
    assert!(
        log.lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["level"].is_string())
    );
    assert_holds(&log, &["hub started", "hub ended"]);
    let code = text(&ready["page"]).split(['=', '&']).nth(1).unwrap();
    assert!(!log.contains(text(&ready["token"])) && !log.contains(code));
}

#[test]
fn a_log_that_cannot_be_written_stops_nothing() {
    let muster = muster();
    fs::create_dir(muster.home()).unwrap();
    fs::write(muster.home().join("logs"), "a file in place of the folder").unwrap();
    assert_eq!(muster.cli(&["runs", "list", "--json"]).expect_code(0).stderr, "");
}
