//! Whatever was acknowledged arrives, and arrives once.

use super::*;

fn post(words: &str) -> Value {
    tool("post_message", json!({"text": words}))
}

#[test]
fn a_run_goes_on_without_its_hub_and_its_calls_outlive_the_daemon_too() {
    let mut team = Team::new();
    let (owner, mut laptop) = (team.owner.clone(), team.owner.machine("laptop"));
    let go = laptop.repo.beside("go");
    let nowhere = tool("post_message", json!({"target": "#nowhere", "text": "Lost"}));
    let turn = json!([post("One"), {"waitFor": go}, post("Two"), nowhere, tool("read_messages", json!({})), post("Three"), say("Four")]);
    let bot = laptop.worker("bot", json!([turn]));
    let summons = owner.summons(&owner.say(&owner.channel("dev", &[]), "@bot count"), "delivered");
    let (thread, run) = (text(&summons["channelId"]), text(&summons["runId"]));
    wait_until("the first call is answered", || bot.script.tool_results().len() == 1);

    team.kill_hub();
    laptop.daemon.as_ref().unwrap().wait_for_stderr("The link was lost");
    laptop.repo.write(go, "");
    let database =
        rusqlite::Connection::open(laptop.muster.home().join("daemon/machine.db")).unwrap();
    let status = || {
        database
            .query_row("SELECT summary ->> 'status' FROM runs", [], |row| row.get::<_, String>(0))
    };
    wait_until("the run is done", || status().unwrap() == "done");
    let results = bot.script.tool_results();
    let queued = results.iter().map(|it| text(&it["text"]).contains("This call is saved"));
    assert_eq!(Vec::from_iter(queued), [false, true, true, false, true]);
    assert_eq!(results[3]["isError"], true);
    assert_holds(text(&results[3]["text"]), &["cannot be reached", "hub_unreachable"]);

    laptop.daemon.take().unwrap().kill9();
    team.start_hub();
    laptop.start();
    let mut heard = owner.hears(thread, 4);
    heard.retain(|line| line != "bot: Four");
    assert_eq!(heard, ["bot: One", "bot: Two", "bot: Three"]);
    let transcript = ok(owner.get(&format!("W/runs/{run}/transcript"))).to_string();
    assert_holds(&transcript, &["The hub refused a call that had waited for it"]);
    assert_eq!(owner.messages(thread).len(), 4);
}

#[test]
fn a_link_that_is_cut_after_the_hub_has_stored_a_call_does_not_double_it() {
    let team = Team::new();
    let (owner, laptop) = (&team.owner, team.owner.machine("laptop"));
    let bot = laptop.worker("bot", json!([[post("One"), post("Two"), say("Three")]]));
    // The hub's answer to the first call is the first that names the stored message's place.
    laptop.relay.cut_before("\"seq\":1");
    let thread = owner.thread(&owner.channel("dev", &[]), "@bot count").id;
    wait_until("both calls are answered", || bot.script.tool_results().len() == 2);
    assert!(laptop.relay.is_cut());
    assert_eq!(owner.hears(&thread, 1), ["bot: One"]);

    laptop.relay.mend();
    assert_eq!(owner.hears(&thread, 3), ["bot: One", "bot: Two", "bot: Three"]);
}

#[test]
fn a_mention_reaches_its_agent_once_whichever_side_is_killed() {
    let mut team = Team::new();
    let (owner, mut laptop) = (team.owner.clone(), team.owner.machine("laptop"));
    let working = laptop.repo.beside("working");
    let bot = laptop.worker(
        "bot",
        json!([[say("First.")], [{"touch": working}, {"hang": true}], [say("Third.")]]),
    );
    let channel = owner.channel("dev", &[]);

    laptop.kill();
    let mention = owner.say(&channel, "@bot one");
    let thread = text(&owner.summons(&mention, "queued")["channelId"]).to_owned();
    team.kill_hub();
    team.start_hub();
    laptop.start();
    let run = id(&owner.run_of(&mention));

    owner.say(&thread, "@bot two");
    wait_until("the second turn works", || working.exists());
    laptop.kill();
    owner.say(&thread, "@bot three");
    laptop.start();
    wait_until("the third turn is answered", || {
        owner.hears(&thread, 1).contains(&"bot: Third.".into())
    });

    // The turn that was cut short answered nothing, so the next hears its message again.
    let prompts = bot.script.prompts();
    assert_eq!(prompts.len(), 3);
    assert_holds(&prompts[2].text, &["@bot two", "@bot three"]);
    assert_eq!(list(&ok(owner.get(&format!("W/runs/{run}")))["messages"]).len(), 2);
    assert_eq!(list(&ok(owner.get("W/runs"))["runs"]).len(), 1);
    let heard = owner.hears(&thread, 1);
    assert_eq!(heard.iter().filter(|line| *line == "bot: First.").count(), 1, "{heard:?}");
}
