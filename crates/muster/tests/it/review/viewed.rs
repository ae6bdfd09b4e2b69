//! Viewed marks, and what is new since.

use super::*;

const SINCE: &str = "sinceViewed=true";

/// The viewed files, then those that changed after being viewed.
fn marks(review: &Review) -> Value {
    let marks = ok(review.get("viewed"));
    json!([marks["viewed"], marks["changed"]])
}

#[test]
fn a_mark_survives_a_commit_a_rebase_and_a_crash_and_clears_on_an_edit() {
    let (hub, repo) = (Hub::new(), branched());
    edit(&repo, "a.txt", "line 20", "twenty");
    repo.write("b.txt", "ours\n");
    let review = hub.open(repo.path());
    let both = json!([["a.txt", "b.txt"], []]);
    review.mark(&["a.txt", "b.txt"]);
    repo.commit("Ours");
    assert_eq!(marks(&review), both);

    on_main(&repo, || edit(&repo, "a.txt", "line 2", "theirs\nand more"));
    repo.git(&["rebase", "--quiet", "main"]);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "--quiet", "--prune=now"]);
    let hub = hub.crash();
    let review = hub.open(repo.path());
    assert_eq!(marks(&review), both);

    repo.write("b.txt", "edited\n");
    assert_eq!(marks(&review), json!([["a.txt"], ["b.txt"]]));
    repo.write("b.txt", "ours\n");
    assert_eq!(marks(&review), both);
    ok(review.post("viewed", json!({ "paths": ["a.txt"], "viewed": false })));
    assert_eq!(marks(&review), json!([["b.txt"], []]));
    refused(
        review.post("viewed", json!({ "paths": ["absent"], "viewed": true })),
        "not_found",
        "absent",
    );
}

#[test]
fn since_i_looked_shows_new_work_and_not_what_a_rebase_brought() {
    let (hub, repo) = (Hub::new(), branched());
    edit(&repo, "a.txt", "line 20", "twenty");
    repo.write("b.txt", "ours\n");
    repo.commit("Ours");
    let review = hub.open(repo.path());
    assert_eq!(review.changes(SINCE), review.changes(""));
    let unread = review.snapshot(SINCE)["fingerprint"].take();
    review.mark(&["a.txt", "b.txt"]);
    assert_eq!(review.changes(SINCE), NOTHING);
    assert_ne!(review.snapshot(SINCE)["fingerprint"], unread);

    on_main(&repo, || {
        edit(&repo, "a.txt", "line 2", "theirs\nand more");
        repo.write("theirs.txt", "t\n");
    });
    repo.git(&["rebase", "--quiet", "main"]);
    assert_eq!(review.changes(SINCE), NOTHING);
    edit(&repo, "a.txt", "line 28", "newer");
    repo.write("c.txt", "never viewed\n");
    assert_eq!(review.changes(SINCE), ["modified a.txt +1 -1", "untracked c.txt +1 -0"]);
    assert_eq!(
        review.diff("a.txt", SINCE)["edits"],
        json!([{ "old": 29, "removed": 1, "new": 29, "added": 1 }])
    );

    ok(review
        .post(&format!("viewed?{SINCE}"), json!({ "paths": ["a.txt", "c.txt"], "viewed": true })));
    repo.write("b.txt", "b\n");
    assert_eq!(review.changes(SINCE), ["modified b.txt +1 -1"], "undoing a viewed change is news");
}

#[test]
fn a_mark_never_covers_lines_that_were_not_on_screen() {
    let hub = Hub::new();
    let mark = |review: &Review, query: &str, path: &str| {
        ok(review.post(&format!("viewed?{query}"), json!({ "paths": [path], "viewed": true })));
    };
    let repo = branched();
    edit(&repo, "a.txt", "line 20", "one\ntwo\nthree");
    repo.commit("Unseen");
    edit(&repo, "a.txt", "two", "seen");
    let review = hub.open(repo.path());
    mark(&review, "scope=working", "a.txt");
    assert_eq!(review.changes(SINCE), ["modified a.txt +3 -1"]);

    let repo = branched();
    edit(&repo, "a.txt", "line 20", "ours");
    repo.commit("Ours");
    let review = hub.open(repo.path());
    mark(&review, "", "a.txt");
    on_main(&repo, || edit(&repo, "a.txt", "line 20", "their\nfix"));
    repo.git(&["rebase", "--quiet", "-Xtheirs", "main"]);
    assert_eq!(review.changes(SINCE), ["modified a.txt +1 -2"]);

    let repo = branched();
    repo.write("copy.txt", numbered());
    let review = hub.open(repo.path());
    mark(&review, "", "copy.txt");
    fs::remove_file(repo.path().join("a.txt")).unwrap();
    assert_eq!(review.files(SINCE)[0]["oldPath"], "a.txt");
}

#[test]
fn viewing_every_commit_views_the_branch() {
    let (hub, repo) = (Hub::new(), branched());
    let review = hub.open(repo.path());
    for line in ["line 2", "line 28"] {
        edit(&repo, "a.txt", line, "edited");
        repo.commit("Edit");
        ok(review.post("viewed?commit=HEAD", json!({ "paths": ["a.txt"], "viewed": true })));
    }
    assert_eq!(marks(&review), json!([["a.txt"], []]));
}
