//! A result, read and answered as a review.

use super::*;
use crate::{fixture::assert_holds, review::Review};

impl Scene {
    fn review(&self, run: &Value) -> Review<'_> {
        Review::new(&self.server, &run["results"][0]["reviewId"])
    }
}

#[test]
fn comments_continue_the_agents_session_and_each_turn_has_its_own_diff() {
    let scene = Scene::new(json!([
        [fix(), write("why.txt", "one\ntwo\n")],
        [write("why.txt", "zero\none\ntwo\n")]
    ]));
    let run = scene.run(json!({}));
    let review = scene.review(&run);
    ok(review.post("comments", json!({ "path": "why.txt", "line": 2, "text": "Start from zero" })));
    let sent = ok(review.post("send", json!({ "note": "Nearly." })));
    assert_eq!(scene.ended(&sent["run"])["status"], "done");

    let [first, second] = &scene.agent.prompts()[..] else { panic!("two turns") };
    assert_eq!(second.session_id, first.session_id);
    assert_holds(
        &second.text,
        &["Nearly.", "`why.txt:2`", "```text\ntwo\n```", "> Start from zero"],
    );
    assert_eq!(review.places(""), ["current why.txt:3-3"]);
    refused(review.post("send", json!({})), "conflict", "no comments");

    let of_turn = |turn: &Value| {
        let [base, head] = ["baseCommit", "headCommit"].map(|end| text(&turn[end]));
        review.changes(&format!("baseRef={base}&headRef={head}&comparisonMode=direct"))
    };
    assert_eq!(
        Vec::from_iter(list(&ok(review.get("choices"))["turns"]).iter().map(of_turn)),
        [vec!["modified sum.txt +1 -1", "added why.txt +2 -0"], vec!["modified why.txt +1 -0"]]
    );
}

#[test]
fn a_result_is_watched_during_its_first_turn_and_read_after_its_worktree_is_gone() {
    let scene = Scene::new(json!([]));
    let [begun, go, written, end] = ["begun", "go", "written", "end"].map(|name| scene.flag(name));
    scene.script(json!([[
        { "touch": begun }, { "waitFor": go },
        fix(), write("new/file.txt", "new\n"), write(".env", "KEY=1\n"),
        { "touch": written }, { "waitFor": end },
    ]]));
    let run = scene.start(json!({}));
    wait_until("the turn begins", || begun.exists());
    let review = scene.review(&scene.until(&run, |run| run["results"] != json!([])));
    assert!(review.changes("scope=all").is_empty());

    scene.repo.write(go, "");
    wait_until("the agent writes", || written.exists());
    assert_eq!(
        review.changes("scope=all"),
        ["untracked new/file.txt +1 -0", "modified sum.txt +1 -1"]
    );
    assert!(review.changes("").is_empty() && review.snapshot("")["dirty"] == true);
    ok(review.post("viewed?scope=all", json!({ "paths": ["sum.txt"], "viewed": true })));

    scene.repo.write(end, "");
    let run = scene.ended(&run);
    let done = ["added new/file.txt +1 -0", "modified sum.txt +1 -1"];
    assert_eq!(review.changes(""), done);
    ok(scene.post(&run, "merge", json!({})));
    ok(scene.post(&run, "archive", json!({})));
    assert_eq!([review.changes(""), review.changes("scope=all")], [done; 2]);
    assert_eq!(ok(review.get("viewed"))["viewed"], json!(["sum.txt"]));
}
