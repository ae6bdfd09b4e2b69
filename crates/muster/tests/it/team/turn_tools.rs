//! Muster's tools in the turns that it starts.

use super::*;

#[test]
fn a_turns_conversation_is_the_default_and_an_explicit_target_wins() {
    let team = Team::new();
    let project = ok(team.owner.post("W/projects", json!({"name": "shop"})));
    let (owner, laptop) = (&team.owner, team.owner.machine("laptop"));
    let bot = laptop.worker("bot", json!([[say("Here.")]]));
    // In the sandbox, and at a trust that asks about other servers' tools.
    ok(owner.put(
        &format!("W/agents/{}/work", bot.id),
        json!({"repo": laptop.repo.path(), "trust": "safe"}),
    ));
    let channel = owner.channel("dev", &[]);
    let named = owner.thread(&channel, "@bot stay near");
    owner.hears(&named.id, 1);

    let set = |target: Option<&str>, name| {
        tool(
            "set_review_git_context",
            json!({"worktree_root": laptop.repo.path(), "target": target, "display_name": name}),
        )
    };
    let asked = json!({"ask": {"title": "muster_set_review_git_context", "kind": "other", "allowed": [set(Some(&named.target), "Named")]}});
    bot.script.set_script(json!({"turns": [[asked, set(None, "Current"), tool("get_review_context", json!({})), say("Set.")]]}));
    let labels =
        |thread: &str| Vec::from_iter(owner.contexts(thread).iter().map(|it| it["label"].clone()));
    let current = owner.run_of(&owner.say(&channel, "@bot show both"))["threadId"].take();
    assert_eq!([labels(&named.id), labels(text(&current))], [["Named"], ["Current"]]);
    assert_holds(text(&bot.script.tool_results()[2]["text"]), &["Current"]);
    assert_holds(&bot.script.prompts()[1].text, &super::mcp::RULES);

    bot.script
        .set_script(json!({"turns": [[tool("clear_review_context", json!({})), say("Cleared.")]]}));
    owner.say(text(&current), "@bot clear it");
    owner.hears(text(&current), 3);
    assert!(labels(text(&current)).is_empty());

    bot.script
        .set_script(json!({"turns": [[set(Some(&named.target), "From a task"), say("Set.")]]}));
    let task = ok(owner.post(
        "W/tasks",
        json!({"projectId": id(&project), "title": "Totals", "agentIds": [bot.id]}),
    ));
    owner.run_of(&owner.say(text(&task["channelId"]), "@bot show it there"));
    assert_eq!(labels(&named.id), ["From a task"]);
    assert_eq!(
        ok(owner.get(&format!("W/tasks/{}/review-contexts", id(&task))))["contexts"],
        json!([])
    );
}

#[test]
fn a_turns_token_is_in_no_arguments_and_ends_with_the_turn() {
    let team = Team::new();
    let (owner, laptop) = (&team.owner, team.owner.machine("laptop"));
    let (kept, go) = (laptop.repo.beside("token"), laptop.repo.beside("go"));
    let keep = format!("printf %s \"$MUSTER_TURN_TOKEN\" > {}", kept.display());
    let bot = laptop.worker(
        "bot",
        json!([[{"sh": keep}, tool("read_messages", json!({})), {"waitFor": go}, say("Done.")]]),
    );
    let mention = owner.say(&owner.channel("dev", &[]), "@bot wait");
    wait_until("the turn has a token", || !bot.script.tool_results().is_empty());
    let token = laptop.repo.read(kept);
    let start = |token: &str| {
        let mut command = laptop.muster.command(&["mcp"]);
        command.env("MUSTER_TURN_TOKEN", token);
        McpClient::start(command, "test")
    };
    let mut mcp = start(&token);
    mcp.json("post_message", json!({"text": "Still here."}));
    let daemon = laptop.daemon.as_ref().unwrap().pid().to_string();
    let pids = format!("{daemon},{}", bot.script.prompts()[0].pid);
    let arguments =
        laptop.muster.program("ps").args(["-ww", "-o", "args=", "-p", &pids]).output().unwrap();
    let arguments = String::from_utf8_lossy(&arguments.stdout);
    assert!(arguments.contains("scripted-agent") && !arguments.contains(&token));
    assert_eq!(owner.with_token(&token).get("/api/v1/agents/me").0, 401);
    start(&format!("{token}x")).call("read_messages", json!({})).unwrap_err();

    laptop.repo.write(go, "");
    owner.run_of(&mention);
    for (tool, arguments) in [("post_message", json!({"text": "Too late."})), ("verify", json!({}))]
    {
        assert_holds(&mcp.call(tool, arguments).unwrap_err(), &["has ended"]);
    }
}

#[test]
fn verify_runs_the_runs_own_check_outlasts_the_stall_timer_and_shares_its_cache() {
    let team = Team::new();
    let (owner, laptop) = (&team.owner, team.owner.machine("laptop"));
    let verify = tool("verify", json!({"wait_seconds": 600}));
    let bot = laptop.worker(
        "bot",
        json!([[write("a.txt", "walrus\n"), verify, write("a.txt", "b\n"), verify, say("Done.")]]),
    );
    ok(laptop.configure(json!({"stallSeconds": 4})));
    let once = laptop.repo.beside("slept");
    let check =
        format!("mkdir {} 2>/dev/null && sleep 5; cat a.txt; grep -qx b a.txt", once.display());
    let new = json!({"task": "Make it b", "repo": laptop.repo.path(), "machineId": laptop.id, "agent": "bot", "trust": "full", "check": check});
    let run = owner.wait_for_run(&id(&ok(owner.post("W/runs", new))), |run| {
        run["status"] == "done" || run["status"] == "failed"
    });

    assert_eq!(run["verdict"], "verified", "{run:#}");
    let results = bot.script.tool_results();
    assert_holds(text(&results[0]["text"]), &["Muster: Failed", "walrus"]);
    assert_holds(text(&results[1]["text"]), &["Muster: Verified"]);
    assert_eq!(run["results"][0]["evidence"]["checks"][0]["cached"], true);
    let branch = text(&run["results"][0]["branch"]);
    assert_eq!(laptop.repo.git(&["rev-list", "--count", &format!("main..{branch}")]), "1");
}
