//! Mentions that put agents to work on their own machines.

use super::*;

#[test]
fn a_mention_is_answered_in_its_thread_and_only_a_change_leaves_a_branch() {
    let team = Team::new();
    let (owner, laptop) = (&team.owner, team.owner.machine("laptop"));
    laptop.repo.write(".muster/config.json", r#"{"check": "grep -x b a.txt"}"#);
    laptop.repo.commit("Add a check");
    let bot = laptop
        .worker("bot", json!([[say("It holds an a.")], [write("a.txt", "b\n"), say("Changed.")]]));
    let channel = owner.channel("dev", &[]);
    let question = owner.say(&channel, "@bot what is in a.txt?");
    let run = owner.run_of(&question);
    let thread = text(&run["threadId"]);
    assert_eq!(owner.hears(thread, 1), ["bot: It holds an a."]);
    assert_eq!((&run["results"], &run["projectId"]), (&json!([]), &Value::Null));
    assert!(list(&run["steps"]).iter().all(|step| step["kind"] != "check"), "{run:#}");
    assert_eq!(laptop.repo.git(&["branch", "--format=%(refname:short)"]), "main");
    assert!(owner.contexts(thread).is_empty());

    owner.say(thread, "Remember the walrus.");
    owner.say(thread, "@bot make it b");
    assert_eq!(owner.hears(thread, 4)[3], "bot: Changed.");
    let run = owner
        .wait_for_run(&id(&run), |run| run["verdict"] == "verified" && run["status"] == "done");
    assert!(list(&run["steps"]).iter().all(|step| step["notices"] == json!([])), "{run:#}");
    assert_eq!(
        laptop.repo.git(&["show", &format!("{}:a.txt", text(&run["results"][0]["branch"]))]),
        "b"
    );
    assert_eq!(
        Review::new(owner, &owner.contexts(thread)[0]["id"]).changes(""),
        ["modified a.txt +1 -1"]
    );

    let [first, second] = &bot.script.prompts()[..] else { panic!("there were not two turns") };
    assert_eq!((&first.session_id, &first.cwd), (&second.session_id, &second.cwd));
    assert_holds(&first.text, &["what is in a.txt?", "#dev:", "Your final message is posted"]);
    assert_holds(&second.text, &["make it b"]);
}

#[test]
fn a_teammate_needs_the_owners_approval_or_grant() {
    let team = Team::new();
    let (ada, laptop) = (team.invite("ada", None), team.owner.machine("laptop"));
    let bot = laptop.worker("bot", json!([[say("One.")], [say("Two.")]]));
    let answer = |who: &Person, summons: &Value, allow| {
        who.post(&format!("W/summonses/{}/answer", id(summons)), json!({"allow": allow}))
    };
    let first = ada.say(&team.owner.channel("dev", &[]), "@bot count");
    let waiting = ada.summons(&first, "waiting");
    assert!(answer(&ada, &waiting, true).0 >= 400 && bot.script.prompts().is_empty());
    ok(answer(&team.owner, &waiting, true));
    let thread = text(&waiting["channelId"]);
    assert_eq!(ada.hears(thread, 1), ["bot: One."]);

    // An approval covers one message.
    ok(answer(&team.owner, &ada.summons(&ada.say(thread, "@bot delete it all"), "waiting"), false));
    let grant = laptop.route(&format!("grants/{}", ada.id));
    assert_eq!(ok(team.owner.put(&grant, Value::Null))["grants"], json!([ada.id]));
    ada.say(thread, "@bot count on");
    assert_eq!(ada.hears(thread, 4)[3], "bot: Two.");
    ok(team.owner.delete(&grant));
    ada.summons(&ada.say(thread, "@bot and on"), "waiting");
    assert_eq!(bot.script.prompts().len(), 2);
}

#[test]
fn agents_that_mention_each_other_stop_at_the_hop_limit() {
    let team = Team::new();
    let (owner, laptop) = (&team.owner, team.owner.machine("laptop"));
    let ping = laptop.worker("ping", json!([[say("@pong your turn")]]));
    let pong = laptop.worker("pong", json!([[say("@ping your turn")]]));
    let thread = owner.thread(&owner.channel("dev", &[]), "@ping begin").id;
    let waiting = || {
        owner.messages(&thread).into_iter().find(|post| post["summonses"][0]["state"] == "waiting")
    };
    wait_until("the exchange waits for a person", || waiting().is_some());
    let turns = ping.script.prompts().len() + pong.script.prompts().len();
    assert_eq!((turns, owner.messages(&thread).len()), (5, 5), "a person's mention, and four hops");
    assert!(waiting().unwrap()["summonses"][0]["reason"].is_string());
}

#[test]
fn an_agent_without_a_repository_works_in_its_own_and_its_page_shows_where_it_last_worked() {
    let team = Team::new();
    let (owner, ada, laptop) =
        (&team.owner, team.invite("ada", None), team.owner.machine("laptop"));

    let show = tool("set_review_directory", json!({"path": "$CWD/site"}));
    let bot = laptop.worker("bot", json!([[write("site/index.html", "Hi\n"), show, say("Here.")]]));
    ok(owner.put(&format!("W/agents/{}/work", bot.id), json!({"trust": "full"})));
    ok(laptop.configure(json!({"roots": []})));
    ok(owner.put(&format!("W/agents/{}/review-readers/{}", bot.id, ada.id), Value::Null));
    let page = Review::new(&ada, &ok(ada.get(&format!("W/agents/{}/review", bot.id)))["reviewId"]);
    refused(page.get("snapshot"), "not_git", "no working folder");

    let run = owner.run_of(&owner.say(&owner.channel("dev", &[]), "@bot make a page"));
    let folder = Review::new(&ada, &ada.contexts(text(&run["threadId"]))[0]["id"]);
    assert_eq!(folder.fetch("read?path=index.html").text(), "Hi\n");
    laptop.repo.write(bot.script.prompts()[0].cwd.join("draft.txt"), "Soon\n");
    assert_eq!(page.changes(""), ["untracked draft.txt +1 -0", "added site/index.html +1 -0"]);
    assert_eq!(laptop.repo.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");

    ok(owner.post(&format!("W/runs/{}/archive", id(&run)), Value::Null));
    refused(page.get("snapshot"), "not_git", "no working folder");
}
