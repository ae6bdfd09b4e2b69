use super::*;

#[test]
fn a_reply_continues_the_session_hears_of_the_failure_and_is_checked_only_if_it_changes_something()
{
    let scene =
        Scene::new(json!([[write("sum.txt", "wrong\n")], [fix()], [{"say": "It was a typo."}]]));
    let run = scene.run(json!({"check": format!("{CHECK} || {{ echo 'sum is off'; false; }}")}));
    assert_ended(&run, "done", "failed");

    let scene = scene.restart();
    let run = scene.reply(&run, "Try again");
    assert_ended(&run, "done", "verified");
    assert_eq!(
        scene.repo.git(&["log", "--format=%s", "-2", text(&run["results"][0]["branch"])]),
        "Try again\nFix the sum"
    );

    let run = scene.reply(&run, "What was it?");
    assert_ended(&run, "done", "verified");
    assert!(
        steps(&run)
            .ends_with("check:failed turn:done commit:done check:done turn:done commit:done"),
        "{run:#}"
    );
    let [first, second, third] = &scene.agent.prompts()[..] else { panic!("three turns") };
    assert_eq!([&second.session_id, &third.session_id], [&first.session_id; 2]);
    assert!(
        second.text.starts_with("Try again")
            && second.text.contains("sum is off")
            && !second.text.contains("Fix the sum")
    );
    assert!(!third.text.contains("Try again") && !third.text.contains("sum is off"));
}

#[test]
fn a_message_during_a_turn_is_shown_as_queued_and_opens_the_next_turn() {
    let scene = Scene::new(json!([]));
    scene.script(
        json!([[{"touch": scene.flag("working")}, {"waitFor": scene.flag("go")}], [fix()]]),
    );
    let run = scene.start(json!({}));
    wait_until("the turn begins", || scene.flag("working").exists());
    ok(scene.post(&run, "messages", json!({"text": "First"})));
    let run = ok(scene.post(&run, "messages", json!({"text": "Second"})));
    assert_eq!([&run["messages"][0]["delivery"], &run["messages"][1]["delivery"]], ["queued"; 2]);

    scene.repo.write(scene.flag("go"), "");
    let run = scene.ended(&run);
    assert_ended(&run, "done", "verified");
    assert_eq!(
        (&run["messages"][1]["delivery"], &run["messages"][1]["stepId"]),
        (&json!("delivered"), &run["steps"][4]["id"])
    );
    assert!(scene.agent.prompts()[1].text.starts_with("First\n\nSecond\n"));
}

#[test]
fn a_session_that_cannot_be_resumed_gives_way_to_a_new_one_with_a_summary() {
    for load_session in [json!("lost"), json!(false)] {
        let script = json!({"loadSession": load_session, "turns": [[{"say": "I looked at sum.txt."}], [fix()]]});
        let scene = Scene::with(muster(), broken_repo(), script);
        let run = scene.reply(&scene.run(json!({"limits": {"maxSteps": 1}})), "Now change it");
        assert_ended(&run, "done", "verified");
        assert!(notices(&run).contains("could not be resumed"));
        let [first, second] = &scene.agent.prompts()[..] else { panic!("two turns") };
        assert_ne!(first.session_id, second.session_id);
        for part in ["Fix the sum", "I looked at sum.txt.", "Now change it"] {
            assert!(second.text.contains(part), "{}", second.text);
        }
    }
}

#[test]
fn each_action_waits_for_its_own_answer() {
    let ask = |name: &str| json!({"ask": {"title": format!("Write {name}"), "kind": "edit", "allowed": [write(name, "")]}});
    let scene = Scene::new(json!([[ask("one"), ask("two"), ask("three")]]));
    let run = scene.start(json!({"ask": "always"}));
    let mut answered = String::new();
    for (title, allow) in [("Write one", true), ("Write two", false)] {
        let waiting = scene.until(&run, |run| run["approvals"][0]["title"] == title);
        assert_eq!((&waiting["status"], list(&waiting["approvals"]).len()), (&json!("waiting"), 1));
        answered = format!("approvals/{}", text(&waiting["approvals"][0]["id"]));
        ok(scene.post(&run, &answered, json!({"allow": allow})));
    }
    refused(scene.post(&run, &answered, json!({"allow": true})), "conflict", "no longer waiting");

    scene.until(&run, |run| run["approvals"][0]["title"] == "Write three");
    let run = scene.stop(&run);
    assert_eq!((&run["status"], &run["approvals"]), (&json!("stopped"), &json!([])));
    assert_eq!(scene.changed_files(&run), "one");
    assert!(
        scene
            .entries(&run)
            .contains(&json!({"type": "approval", "title": "Write two", "allowed": false}))
    );
}

#[test]
fn an_agent_may_say_that_it_could_not() {
    let scene = Scene::new(
        json!([[write("draft.txt", ""), {"say": "I tried.\nBLOCKED: which rounding rule?"}], [fix()]]),
    );
    let run = scene.run(json!({}));
    assert_halted(&run, "stopped", "blocked", "which rounding rule?");
    assert_eq!(scene.changed_files(&run), "draft.txt");
    assert_ended(&scene.reply(&run, "Half to even"), "done", "verified");
}

#[test]
fn a_transcript_pages_both_ways_without_a_gap() {
    let calls: Vec<_> =
        (0..40).map(|number| json!({"tool": {"title": format!("call {number}")}})).collect();
    let scene = Scene::new(json!([calls]));
    let run = scene.run(json!({}));
    let page = |query: String| {
        let page = ok(scene
            .server
            .get(&format!("W/runs/{}/transcript?limit=7&{query}", text(&run["id"]))));
        (
            list(&page["events"])
                .iter()
                .map(|event| event["seq"].as_u64().unwrap())
                .collect::<Vec<_>>(),
            page["hasMore"] == true,
        )
    };
    let (mut backwards, mut more) = page(String::new());
    while more {
        let earlier = page(format!("before={}", backwards[0]));
        (backwards, more) = ([earlier.0, backwards].concat(), earlier.1);
    }
    let last = backwards.len() as u64;
    assert!(last > 80);
    assert_eq!(backwards, (1..=last).collect::<Vec<_>>());
    assert_eq!(page("after=3".into()), ((4..=10).collect(), true));
    let of_the_check = page(format!("stepId={}", text(&run["steps"][3]["id"])));
    assert_eq!(of_the_check, ((last - 3..=last).collect(), false));
}

#[test]
fn a_blocked_agent_hears_a_queued_message_at_once_and_its_own_again_on_resume() {
    let scene = Scene::new(json!([]));
    let blocked = json!({"say": "BLOCKED: which rule?"});
    scene.script(json!([[{"touch": scene.flag("working")}, {"waitFor": scene.flag("go")}, blocked], [blocked], [fix()]]));
    let run = scene.start(json!({}));
    wait_until("the turn begins", || scene.flag("working").exists());
    ok(scene.post(&run, "messages", json!({"text": "Half to even"})));
    scene.repo.write(scene.flag("go"), "");
    assert_halted(&scene.ended(&run), "stopped", "blocked", "which rule?");

    assert_ended(&scene.resume(&run), "done", "verified");
    let heard: Vec<_> = scene
        .agent
        .prompts()
        .iter()
        .map(|prompt| prompt.text.starts_with("Half to even"))
        .collect();
    assert_eq!(heard, [false, true, true]);
}
