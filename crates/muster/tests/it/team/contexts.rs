//! Review contexts and output targets through their routes, on a hub and a daemon that are apart.

use muster_testkit::TestDatabase;

use super::*;

/// `main`, then `first` with `b.txt`, then `second`, checked out, with `c.txt` too.
fn branch_twice(repo: &TestRepo) {
    for (branch, file) in [("first", "b.txt"), ("second", "c.txt")] {
        repo.git(&["checkout", "-qb", branch]);
        repo.write(file, "new\n");
        repo.commit(branch);
    }
}

fn git_target(machine: &Machine, mut more: Value) -> Value {
    (more["kind"], more["rootPath"]) = (json!("git_repo"), json!(machine.repo.path()));
    more
}

fn folder_target(machine: &Machine) -> Value {
    machine.repo.write("out/report.md", "# Report\n");
    json!({"kind": "directory", "rootPath": machine.repo.path().join("out")})
}

#[track_caller]
fn paths(reader: &Api, route: &str) -> Vec<String> {
    list(&ok(reader.get(route))["files"]).iter().map(|it| text(&it["path"]).to_owned()).collect()
}

#[test]
fn an_owner_sets_updates_shares_and_clears_an_output_target() {
    let team = Team::new();
    let (machine, ada) = (team.owner.machine("laptop"), team.invite("ada", None));
    branch_twice(&machine.repo);
    let bot = machine.bot("bot");
    let page = |rest: &str| format!("/api/agents/{}/{rest}", bot.id);
    let set = |by: &Api, target| by.put(&page("output-target"), target);
    for route in ["output-target", "output-target/files", "output-target/read?path=a.txt"] {
        refused(team.owner.get(&page(route)), "no_output_target", "configured");
    }
    refused(team.owner.get(&page("review/summary")), "not_git", "");

    let first = ok(set(&team.owner, git_target(&machine, json!({"headRef": "first"}))));
    let named = ok(set(&team.owner, git_target(&machine, json!({"displayName": "Work"}))));
    assert_eq!([&named["id"], &named["headRef"]], [&first["id"], &Value::Null]);
    assert_eq!(
        [&named["updatedByMemberId"], &named["updatedByAgentId"]],
        [&json!(team.owner.id), &Value::Null]
    );

    refused(ada.get(&page("review/files")), "not_found", "");
    let reader = format!("W/agents/{}/review-readers/{}", bot.id, ada.id);
    ok(team.owner.put(&reader, Value::Null));
    assert_eq!(paths(&ada, &page("review/files")), ["b.txt", "c.txt"]);
    assert_holds(&ada.fetch(&page("review/diff?path=c.txt&format=patch")).text(), &["+new"]);
    assert_eq!(ok(ada.get(&page("output-target")))["rootPath"], Value::Null);
    refused(set(&ada, folder_target(&machine)), "forbidden", "owner");
    refused(ada.delete(&page("output-target")), "forbidden", "owner");
    refused(ada.get(&machine.route("folders")), "forbidden", "owner");
    refused(ada.get(&page("output-target/files")), "unsupported_target", "");

    let folder = ok(set(&team.owner, folder_target(&machine)));
    assert_ne!(folder["id"], first["id"]);
    refused(ada.get(&format!("W/reviews/{}/files", id(&first))), "not_found", "");
    assert_eq!(ok(ada.get(&page("output-target/files")))["entries"][0]["name"], "report.md");
    assert_eq!(ada.fetch(&page("output-target/read?path=report.md")).text(), "# Report\n");
    for route in ["review/summary", "review/files", "review/diff?path=report.md"] {
        refused(ada.get(&page(route)), "unsupported_target", "directory");
    }

    ok(team.owner.delete(&reader));
    refused(ada.get(&format!("W/reviews/{}/tree", id(&folder))), "not_found", "");
    ok(team.owner.delete(&page("output-target")));
    refused(team.owner.get(&page("output-target/files")), "no_output_target", "configured");
}

#[test]
fn an_agent_configures_itself_and_no_other_agent() {
    let team = Team::new();
    let machine = team.owner.machine("laptop");
    let (bot, other) = (machine.bot("bot"), machine.bot("other"));
    let thread = team.owner.thread(&team.owner.channel("all", &[]), "@bot @other look");
    let target = git_target(&machine, json!({}));
    let own = ok(bot.put(&bot.runtime("output-target"), target.clone()));
    assert_eq!(own["createdByAgentId"], bot.id);
    assert_eq!(ok(team.owner.get(&format!("/api/agents/{}/output-target", bot.id))), own);
    let in_thread = ok(bot.point(&thread, target.clone()));

    let slot = format!("threads/{}/review-context", thread.id);
    for route in ["output-target", &slot] {
        refused(other.get(&bot.runtime(route)), "forbidden", "only for that agent");
        refused(other.put(&bot.runtime(route), target.clone()), "forbidden", "only for that agent");
        refused(other.delete(&bot.runtime(route)), "forbidden", "only for that agent");
    }
    let by_id = format!("review-contexts/{}", id(&in_thread));
    refused(other.delete(&other.runtime(&by_id)), "not_found", "");
    ok(other.delete(&other.runtime(&slot)));
    assert_eq!(team.owner.contexts(&thread.id), [in_thread]);
    ok(bot.delete(&bot.runtime(&by_id)));
    ok(bot.delete(&bot.runtime("output-target")));
    refused(bot.get(&bot.runtime("output-target")), "no_output_target", "");
    assert!(team.owner.contexts(&thread.id).is_empty());
}

#[test]
fn a_threads_context_is_its_agents_slot_and_compares_by_url_then_context_then_repository() {
    let team = Team::new();
    let (machine, ada) = (team.owner.machine("laptop"), team.invite("ada", None));
    branch_twice(&machine.repo);
    let (bot, other) = (machine.bot("bot"), machine.bot("other"));
    let channel = team.owner.channel("all", &[]);
    let (thread, elsewhere) =
        (ada.thread(&channel, "@bot @other look"), ada.thread(&channel, "@bot"));
    assert!(ada.contexts(&thread.id).is_empty());

    let plain = ok(bot.point(&thread, git_target(&machine, json!({}))));
    let read = |route: &str, query: &str| {
        format!("/api/threads/{}/review/{route}?contextId={}&{query}", thread.id, id(&plain))
    };
    assert_eq!(paths(&ada, &read("files", "")), ["b.txt", "c.txt"]);
    let refs =
        json!({"baseRef": "first", "comparisonMode": "direct", "prUrl": "https://example.com/1"});
    let stored = ok(bot.point(&thread, git_target(&machine, refs)));
    assert_eq!([&stored["id"], &stored["createdAt"]], [&plain["id"], &plain["createdAt"]]);
    assert_eq!(paths(&ada, &read("files", "")), ["c.txt"]);
    assert_eq!(paths(&ada, &read("files", "baseRef=main&headRef=first")), ["b.txt"]);
    let mode = |query| ok(ada.get(&read("summary", query)))["comparisonMode"].take();
    assert_eq!([mode(""), mode("comparisonMode=common_base")], ["direct", "common_base"]);

    let folder = ok(other.point(&thread, folder_target(&machine)));
    let listed = ada.contexts(&thread.id);
    assert_eq!([&listed[0]["sourceAgent"], &listed[1]["sourceAgent"]], ["other", "bot"]);
    assert!(listed.iter().all(|it| it["rootPath"].is_null() && it["subjectId"] == thread.id));
    let summary = |of: &Thread, query: &str| {
        ada.get(&format!("/api/threads/{}/review/summary?{query}", of.id))
    };
    refused(summary(&thread, &format!("contextId={}", id(&folder))), "unsupported_target", "");
    refused(summary(&elsewhere, &format!("contextId={}", id(&plain))), "not_found", "");
    refused(summary(&thread, ""), "invalid_request", "contextId");

    let comments = format!("W/reviews/{}/comments", id(&plain));
    ok(ada.post(&comments, json!({"path": "c.txt", "line": 1, "text": "Why?"})));
    for bad in [json!({"prUrl": "javascript:alert(1)"}), json!({"headRef": "absent"})] {
        assert_eq!(bot.point(&thread, git_target(&machine, bad)).0, 400);
    }
    assert_eq!(ok(bot.get(&bot.runtime(&format!("threads/{}/review-context", thread.id)))), stored);
    for _ in 0..2 {
        ok(bot.delete(&bot.runtime(&format!("threads/{}/review-context", thread.id))));
    }
    assert_eq!(ada.contexts(&thread.id).len(), 1);
    refused(ada.get(&read("files", "")), "not_found", "");
    ok(bot.point(&thread, git_target(&machine, json!({}))));
    assert_eq!(list(&ok(ada.get(&comments))["comments"]).len(), 1);
}

#[test]
fn an_agent_writes_only_in_a_thread_or_dm_that_it_was_brought_into() {
    let team = Team::new();
    let (machine, ada) = (team.owner.machine("laptop"), team.invite("ada", None));
    let bot = machine.bot("bot");
    let (joined, other) = (ada.channel("all", &[&bot.id]), ada.channel("other", &[]));
    let (beside, hidden) = (ada.thread(&joined, "Without it"), ada.thread(&other, "Without it"));
    let target = git_target(&machine, json!({}));
    let named = |id: &str| Thread { id: id.to_owned(), target: String::new() };
    refused(bot.point(&beside, target.clone()), "forbidden", "not in the thread");
    assert_eq!(bot.point(&hidden, target.clone()), bot.point(&named("chn_absent"), target.clone()));
    refused(bot.point(&named(&joined), target.clone()), "invalid_request", "plain channel");
    assert!(ada.contexts(&beside.id).is_empty() && ada.contexts(&hidden.id).is_empty());

    let resolve = |target: &str| {
        bot.post(
            &bot.runtime("resolve-channel"),
            json!({"target": target, "purpose": "review_context"}),
        )
    };
    refused(resolve("#all"), "invalid_request", "plain channel");
    refused(resolve("dm:@ada"), "not_found", "");
    ada.say(&beside.id, "Come in, @bot");
    assert_eq!(ok(resolve(&beside.target))["threadChannelId"], beside.id);
    refused(resolve(&beside.target.replace("#all", "#other")), "not_found", "");

    let dm = id(&ok(ada.post("W/dms", json!({"agentId": bot.id}))));
    let under = ada.thread(&dm, "A reply thread in the DM");
    assert!(under.target.starts_with("dm:@ada:"));
    assert_eq!(ok(resolve(&under.target))["subjectId"], under.id);
    let context = ok(bot.point(&named(text(&ok(resolve("dm:@ada"))["channelId"])), target));
    assert_eq!([&context["subjectType"], &context["subjectId"]], ["thread", &dm]);
    ok(ada.get(&format!("W/reviews/{}/files", id(&context))));
    refused(team.owner.get(&format!("W/reviews/{}/files", id(&context))), "not_found", "");
}

#[test]
fn a_subjects_contexts_are_paged_by_a_strict_cursor() {
    let team = Team::new();
    let machine = team.owner.machine("laptop");
    let bots = Vec::from_iter((0..21).map(|n| machine.bot(&format!("bot{n}"))));
    let thread = team.owner.thread(&team.owner.channel("all", &[]), "Everybody");
    let ids = Vec::from_iter(bots.iter().map(|bot| &bot.id));
    ok(team
        .owner
        .post(&format!("W/channels/{}/participants", thread.id), json!({"agentIds": ids})));
    let page = |query: &str| {
        bots[0].get(&bots[0].runtime(&format!("threads/{}/review-contexts?{query}", thread.id)))
    };
    assert_eq!(ok(page("")), json!({"contexts": [], "hasMore": false, "nextCursor": null}));

    let target = folder_target(&machine);
    let mut set = Vec::from_iter(bots.iter().map(|bot| ok(bot.point(&thread, target.clone()))));
    set.sort_by_key(|it| {
        std::cmp::Reverse((
            serde_json::from_value::<muster_protocol::Timestamp>(it["updatedAt"].clone()).unwrap(),
            id(it),
        ))
    });
    let first = ok(page(""));
    let cursor = text(&first["nextCursor"]);
    let last = ok(page(&format!("cursor={cursor}")));
    let both = [list(&first["contexts"]), list(&last["contexts"])];
    assert_eq!(both.map(<[Value]>::len), [20, 1]);
    assert!(both.concat().iter().map(id).eq(set.iter().map(id)));
    assert_eq!(
        json!([first["hasMore"], last["hasMore"], last["nextCursor"]]),
        json!([true, false, null])
    );
    assert_eq!(both.concat().iter().filter(|it| it["rootPath"].is_string()).count(), 1);
    assert_eq!(list(&ok(page("limit=5000"))["contexts"]).len(), 21);
    for bad in
        ["cursor=nonsense", &format!("cursor={}", cursor.to_uppercase()), "limit=0", "limit=-1"]
    {
        refused(page(bad), "invalid_request", "");
    }
}

#[test]
fn a_tasks_context_follows_its_board_its_project_and_who_holds_the_target() {
    let team = Team::new();
    let machine = team.owner.machine("laptop");
    branch_twice(&machine.repo);
    let project = ok(team.owner.post("W/projects", json!({"name": "shop"})));
    let (viewer, outsider) =
        (team.invite("ada", Some((&project, "viewer"))), team.invite("bea", None));
    let [bot, other, stranger] = ["bot", "other", "stranger"].map(|name| machine.bot(name));
    let new = json!({"projectId": project["id"], "title": "Task", "agentIds": [bot.id, other.id]});
    let task = ok(team.owner.post("W/tasks", new));
    let point = |by: &Bot, more| {
        let slot = format!("tasks/{}/review-context", text(&task["taskScopeId"]));
        by.put(&by.runtime(&slot), git_target(&machine, more))
    };
    refused(point(&stranger, json!({})), "not_found", "");
    let held = ok(point(&bot, json!({"headRef": "first"})));
    assert_eq!([&held["subjectType"], &held["subjectId"]], ["task", text(&task["taskScopeId"])]);
    let same = json!({"headRef": " refs/heads/first", "comparisonMode": "common_base"});
    refused(point(&other, same), "target_owned", "bot has this target");
    ok(point(&other, json!({"headRef": "second"})));

    let (listing, files) = (
        format!("W/tasks/{}/review-contexts", id(&task)),
        format!("W/reviews/{}/files", id(&held)),
    );
    assert_eq!(list(&ok(viewer.get(&listing))["contexts"]).len(), 2);
    assert_eq!(paths(&viewer, &files), ["b.txt"]);
    assert_eq!(outsider.get(&listing), outsider.get("W/tasks/tsk_absent/review-contexts"));
    assert_eq!(outsider.get(&files), outsider.get("W/reviews/rvw_absent/files"));

    ok(team.owner.post("W/repositories", json!({"path": machine.repo.path()})));
    refused(point(&bot, json!({})), "invalid_target", "another project");
    ok(team
        .owner
        .post("W/repositories", json!({"path": machine.repo.path(), "projectId": project["id"]})));
    assert_eq!(ok(point(&bot, json!({})))["id"], held["id"]);
    ok(team.owner.delete(&format!("W/tasks/{}", id(&task))));
    refused(viewer.get(&files), "not_found", "");
    refused(point(&bot, json!({})), "not_found", "");
}

fn fifty_writes_to_one_task_slot_leave_one_whole_row(database: &TestDatabase) {
    let team = Team::on(muster().env("MUSTER_DATABASE_URL", database.url()));
    let machine = team.owner.machine("laptop");
    let (bot, project) =
        (machine.bot("bot"), ok(team.owner.post("W/projects", json!({"name": "shop"}))));
    let task = ok(team.owner.post(
        "W/tasks",
        json!({"projectId": project["id"], "title": "Task", "agentIds": [bot.id]}),
    ));
    let slot = bot.runtime(&format!("tasks/{}/review-context", id(&task)));
    let targets = Vec::from_iter((0..50).map(|n| {
        let folder = format!("out/{}", n % 10);
        machine.repo.write(format!("{folder}/{}.txt", n % 10), "");
        json!({"kind": "directory", "rootPath": machine.repo.path().join(folder), "displayName": n.to_string(), "prUrl": format!("https://example.com/{n}")})
    }));
    let written: Vec<_> = std::thread::scope(|scope| {
        let writers =
            Vec::from_iter(targets.iter().map(|it| scope.spawn(|| ok(bot.put(&slot, it.clone())))));
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });

    let contexts =
        ok(team.owner.get(&format!("W/tasks/{}/review-contexts", id(&task))))["contexts"].take();
    let [left] = list(&contexts) else { panic!("not one row: {contexts:#}") };
    let n: usize = text(&left["displayName"]).parse().unwrap();
    assert_eq!((left, &left["prUrl"]), (&written[n], &targets[n]["prUrl"]));
    for context in &written {
        let (status, tree) = team.owner.get(&format!("W/reviews/{}/tree", id(context)));
        let shown = (status == 200).then(|| text(&tree["entries"][0]["name"]).to_owned());
        assert_eq!(shown, (context["id"] == left["id"]).then(|| format!("{}.txt", n % 10)));
    }
}

#[test]
fn fifty_writes_to_one_task_slot_on_sqlite() {
    fifty_writes_to_one_task_slot_leave_one_whole_row(&TestDatabase::sqlite());
}

#[test]
fn fifty_writes_to_one_task_slot_on_postgres() {
    fifty_writes_to_one_task_slot_leave_one_whole_row(&TestDatabase::postgres());
}
