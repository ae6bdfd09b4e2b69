//! The vendors' own CLIs call Muster's tools, with only the model scripted, and a teammate watches.

use muster_testkit::{Offline, offline};

use super::*;

const WATCHER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/team/watch_review.mjs");

/// A computer with the CLIs, and with Muster's home in its usual place.
fn computer(world: &Offline) -> Muster {
    let environment = world.environment().into_iter();
    let muster = environment
        .fold(muster(), |muster, (name, value)| muster.env(name.to_str().unwrap(), value));
    let data =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    muster.env("MUSTER_HOME", world.home().join(data).join("muster"))
}

/// The model's call of `tool` on the MCP server `server`, as `cli` names it.
fn call(cli: &str, server: &str, tool: &str, input: Value) -> Value {
    match cli {
        "claude" => json!({"tool": {"name": format!("mcp__{server}__{tool}"), "input": input}}),
        "codex" => {
            json!({"tool": {"name": tool, "namespace": format!("mcp__{server}"), "input": input}})
        }
        _ => json!({"tool": {"name": format!("{server}_{tool}"), "input": input}}),
    }
}

fn shares_its_work_from_a_turn_and_from_a_session_of_its_own(world: &Offline, cli: &str) {
    let model = world.model(json!([{"text": "unused"}]));
    let team = Team::on(computer(world));
    let (owner, ada) = (&team.owner, team.invite("ada", None));
    let laptop = owner.machine_on("laptop", computer(world));
    let run_cli = |args: &[&str]| {
        let mut command = laptop.muster.program(cli);
        command.args(args);
        Running::start(command).finish().expect_code(0)
    };
    let bot = laptop.bot("mine");
    let (url, token) =
        (format!("MUSTER_URL={}", bot.url), format!("MUSTER_AGENT_TOKEN={}", bot.token));
    let add_server = |name, options: &[&str]| {
        let scope: &[&str] = if cli == "claude" { &["--scope", "user"] } else { &[] };
        let program = ["--", env!("CARGO_BIN_EXE_muster"), "mcp"];
        run_cli(&[&["mcp", "add", name], scope, options, &program].concat());
    };
    // In a turn the person's own servers stay, and one of Muster's name gives way.
    add_server("muster", &[]);
    add_server("theirs", &["--env", &url, "--env", &token]);

    let agent = id(&ok(
        owner.post("W/agents", json!({"name": "builder", "machineId": laptop.id, "provider": cli}))
    ));
    ok(owner.put(
        &format!("W/agents/{agent}/work"),
        json!({"repo": laptop.repo.path(), "trust": "safe"}),
    ));
    laptop.repo.write("a.txt", "the first draft\n");
    let set = |server, target: Option<&str>| {
        call(
            cli,
            server,
            "set_review_git_context",
            json!({"worktree_root": laptop.repo.path(), "target": target}),
        )
    };
    model.set_script(json!([set("muster", None), {"text": "Have a look."}]));
    let channel = owner.channel("dev", &[]);
    let thread = owner.thread(&channel, "@builder show your work");
    assert_eq!(ada.hears(&thread.id, 1), ["builder: Have a look."]);
    assert!(model.last_request_holds("mcp__theirs"));
    let [context] = &ada.contexts(&thread.id)[..] else {
        panic!("{:#}", model.requests().pop().unwrap())
    };
    assert_eq!((text(&context["sourceAgent"]), &context["rootPath"]), ("builder", &Value::Null));

    let page = format!("/channels/{}?review={}", thread.id, id(context));
    let link = ok(ada.post("/api/v1/sign-in-links", json!({"next": page})))["url"].take();
    let mut watcher = laptop.muster.program("node");
    watcher.args([WATCHER, text(&link), "the first draft", "a live edit"]);
    let watcher = Running::start(watcher);
    watcher.wait_for_stdout("saw the first draft");
    laptop.repo.write("a.txt", "a live edit\n");
    assert_holds(&watcher.finish().expect_code(0).stdout, &["saw a live edit"]);

    // A session that is resumed has the new turn's token.
    let post = call(cli, "muster", "post_message", json!({"text": "On it."}));
    model.set_script(json!([post, {"text": "Done."}]));
    owner.say(&thread.id, "@builder go on");
    assert_eq!(ada.hears(&thread.id, 3)[2], "builder: On it.");
    ada.hears(&thread.id, 4);

    laptop.bot(&format!("{cli}-session"));
    let thread = owner.thread(&channel, &format!("@mine and @{cli}-session show yours"));
    let calls = ["muster", "theirs"].map(|server| set(server, Some(&thread.target)));
    model.set_script(json!([calls[0], calls[1], {"text": "Shown."}]));
    run_cli(match cli {
        "claude" => &["-p", "Show your work", "--allowedTools", "mcp__muster,mcp__theirs"],
        _ => &["exec", "Show your work"],
    });
    let contexts = ada.contexts(&thread.id);
    let agents = Value::from_iter(contexts.iter().map(|it| it["sourceAgent"].clone()));
    assert_eq!(
        agents,
        json!(["mine", format!("{cli}-session")]),
        "{:#}",
        model.requests().pop().unwrap()
    );
    assert_eq!(Review::new(&ada, &contexts[0]["id"]).changes(""), ["modified a.txt +1 -1"]);
}

#[test]
fn claude_code_shares_its_work_and_a_teammates_browser_follows_it() {
    offline(async |world| {
        shares_its_work_from_a_turn_and_from_a_session_of_its_own(&world, "claude")
    });
}

#[test]
fn codex_shares_its_work_and_a_teammates_browser_follows_it() {
    offline(async |world| {
        shares_its_work_from_a_turn_and_from_a_session_of_its_own(&world, "codex")
    });
}

#[test]
fn opencode_calls_a_tool_from_inside_the_sandbox() {
    offline(async |world| {
        let post = call("opencode", "muster", "post_message", json!({"text": "From inside."}));
        let _model = world.model(json!([post, {"text": "Done."}]));
        let team = Team::new();
        let laptop = team.owner.machine_on("laptop", computer(&world));
        ok(team.owner.post(
            "W/agents",
            json!({"name": "bot", "machineId": laptop.id, "provider": "opencode"}),
        ));
        let run = team.owner.run_of(&team.owner.say(&team.owner.channel("dev", &[]), "@bot speak"));
        assert!(run["steps"][1]["sandbox"].is_string(), "{run:#}");
        assert_eq!(team.owner.hears(text(&run["threadId"]), 1)[0], "bot: From inside.");
    });
}
