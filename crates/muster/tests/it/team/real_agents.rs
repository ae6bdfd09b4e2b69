//! The vendors' own CLIs call Muster's tools, with only the model scripted, and a teammate watches.

use muster_testkit::{Offline, offline};

use super::*;

const WATCHER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/team/watch_review.mjs");

fn laptop(world: &Offline, owner: &Person) -> Machine {
    let environment = world.environment().into_iter();
    let muster = environment
        .fold(muster(), |muster, (name, value)| muster.env(name.to_str().unwrap(), value));
    owner.machine_on("laptop", muster)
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
    let team = Team::new();
    let (owner, ada, laptop) = (&team.owner, team.invite("ada", None), laptop(world, &team.owner));
    let run_cli = |args: &[&str]| {
        let mut command = laptop.muster.program(cli);
        command.args(args);
        Running::start(command).finish().expect_code(0)
    };
    let bot = laptop.bot("mine");
    let (url, token) =
        (format!("MUSTER_URL={}", bot.url), format!("MUSTER_AGENT_TOKEN={}", bot.token));
    let add_server = |name| {
        let scope: &[&str] = if cli == "claude" { &["--scope", "user"] } else { &[] };
        let program = ["--env", &url, "--env", &token, "--", env!("CARGO_BIN_EXE_muster"), "mcp"];
        run_cli(&[&["mcp", "add", name], scope, &program].concat());
    };
    // The person's own servers stay, and one of Muster's name gives way to the turn's.
    ["muster", "theirs"].into_iter().for_each(add_server);

    let agent = id(&ok(
        owner.post("W/agents", json!({"name": "builder", "machineId": laptop.id, "provider": cli}))
    ));
    ok(owner.put(
        &format!("W/agents/{agent}/work"),
        json!({"repo": laptop.repo.path(), "trust": "safe"}),
    ));
    laptop.repo.write("a.txt", "the first draft\n");
    let set = |target: Option<&str>| {
        call(
            cli,
            "muster",
            "set_review_git_context",
            json!({"worktree_root": laptop.repo.path(), "target": target}),
        )
    };
    model.set_script(json!([set(None), {"text": "Have a look."}]));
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

    let thread = owner.thread(&channel, "@mine show yours");
    model.set_script(json!([set(Some(&thread.target)), {"text": "Shown."}]));
    run_cli(match cli {
        "claude" => &["-p", "Show your work", "--allowedTools", "mcp__muster"],
        _ => &["exec", "Show your work"],
    });
    let contexts = ada.contexts(&thread.id);
    assert_eq!(contexts.len(), 1, "{:#}", model.requests().pop().unwrap());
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
        let laptop = laptop(&world, &team.owner);
        ok(team.owner.post(
            "W/agents",
            json!({"name": "bot", "machineId": laptop.id, "provider": "opencode"}),
        ));
        let run = team.owner.run_of(&team.owner.say(&team.owner.channel("dev", &[]), "@bot speak"));
        assert!(run["steps"][1]["sandbox"].is_string(), "{run:#}");
        assert_eq!(team.owner.hears(text(&run["threadId"]), 1)[0], "bot: From inside.");
    });
}
