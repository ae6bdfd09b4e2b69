//! What is compared with what.

use super::*;

fn ends(review: &Review, query: &str) -> String {
    let snapshot = review.snapshot(query);
    ["baseRef", "headRef", "comparisonMode", "scope"].map(|field| text(&snapshot[field])).join(" ")
}

#[test]
fn defaults_come_from_the_url_then_the_review_then_the_repository() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("first.txt", "1\n");
    repo.commit("First");
    repo.git(&["tag", "v1"]);
    repo.write("second.txt", "2\n");
    let second = repo.commit("Second");
    on_main(&repo, || repo.write("theirs.txt", "3\n"));
    let [first_file, second_file] = ["added first.txt +1 -0", "added second.txt +1 -0"];

    let review = hub.open(repo.path());
    assert_eq!(ends(&review, ""), "main work common_base all");
    assert_eq!(review.changes(""), [first_file, second_file]);
    hub.open_with(json!({ "path": repo.path(), "baseRef": "v1", "comparisonMode": "direct" }));
    assert_eq!(ends(&review, ""), "v1 work direct all");
    assert_eq!(review.changes(""), [second_file]);
    assert_eq!(
        review.changes("baseRef=main"),
        [first_file, second_file, "deleted theirs.txt +0 -1"]
    );
    let asked = "baseRef=main&headRef=v1&comparisonMode=common_base";
    assert_eq!(ends(&review, asked), "main v1 common_base branch");
    assert_eq!(review.changes(asked), [first_file]);
    assert_eq!(review.changes(&format!("commit={second}")), [second_file]);

    refused(review.get("files?baseRef=gone"), "unknown_ref", "gone");
    let choices = ok(review.get("choices?baseRef=main"));
    assert_eq!((&choices["tags"], &choices["commits"][0]["id"]), (&json!(["v1"]), &json!(second)));
    assert_eq!(ok(review.get("choices?baseRef=gone"))["branches"], choices["branches"]);
}

#[test]
fn the_base_is_found_whatever_it_is_called_and_however_the_repository_is_stored() {
    let hub = Hub::new();
    let mut kinds =
        vec!["--initial-branch=master", "--initial-branch=develop", "--object-format=sha256"];
    // Git has had reftables since 2.45.
    let probe = TestRepo::empty();
    if probe.try_git_in(probe.path(), &["init", "--ref-format=reftable", "inner"]).status.success()
    {
        kinds.push("--ref-format=reftable");
    }
    for kind in kinds {
        let repo = TestRepo::init(&[kind]);
        let review = hub.open(repo.path());
        repo.write("a.txt", "a\n");
        assert_eq!(review.changes(""), ["untracked a.txt +1 -0"], "{kind}");
        assert_eq!(review.changes("scope=branch"), NOTHING);
        assert_eq!(review.snapshot("")["headCommit"], json!(null));

        let root = repo.commit("Start");
        assert_eq!(review.changes(&format!("commit={root}")), ["added a.txt +1 -0"]);
        let base = repo.git(&["branch", "--show-current"]);
        repo.git(&["switch", "--quiet", "--create", "team/work"]);
        repo.write("b.txt", "b\n");
        repo.commit("Work");
        repo.write("a.txt", "edited\n");
        assert_eq!(ends(&review, ""), format!("{base} team/work common_base all"));
        assert_eq!(review.changes(""), ["modified a.txt +1 -1", "added b.txt +1 -0"], "{kind}");
        assert_eq!(review.mark(&["a.txt"])["viewed"], json!(["a.txt"]));
        assert!(review.fetch("diff?format=patch&path=a.txt").text().contains("+edited"));
    }
}

#[test]
fn a_branch_that_is_switched_renamed_or_left_is_followed() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("work.txt", "w\n");
    repo.commit("Work");
    let review = hub.open(repo.path());
    for (command, head, files) in [
        ("branch --move renamed", "renamed", 1),
        ("switch --detach", "HEAD", 1),
        ("switch --create other main", "other", 0),
        ("switch renamed", "renamed", 1),
    ] {
        repo.git(&Vec::from_iter(command.split(' ')));
        let snapshot = review.snapshot("");
        assert_eq!(
            (text(&snapshot["headRef"]), &snapshot["totals"]["files"]),
            (head, &json!(files))
        );
    }
}

#[test]
fn what_others_merge_into_the_base_is_never_shown_as_ours() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("ours.txt", "o\n");
    repo.commit("Ours");
    let review = hub.open(repo.path());
    let fingerprint = review.fingerprint();
    on_main(&repo, || repo.write("theirs.txt", "t\n"));
    assert_eq!(review.changes(""), ["added ours.txt +1 -0"]);
    repo.git(&["merge", "--quiet", "main"]);
    assert_eq!(review.changes(""), ["added ours.txt +1 -0"]);
    assert_eq!(review.snapshot("")["baseCommit"], repo.git(&["rev-parse", "main"]));
    assert_eq!(review.fingerprint(), fingerprint);

    // The local copy of the base is behind its remote, on which the branch now stands.
    repo.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    repo.git(&["branch", "--force", "main", "main~"]);
    assert_eq!(review.changes(""), ["added ours.txt +1 -0"]);
    repo.git(&["branch", "--force", "main", "work"]);
    assert_eq!(review.changes(""), NOTHING);
}

#[test]
fn staged_unstaged_untracked_and_conflicted_files_are_told_apart() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("b.txt", "ours\n");
    repo.commit("Ours");
    on_main(&repo, || repo.write("b.txt", "theirs\n"));
    let review = hub.open(repo.path());
    assert_eq!(review.snapshot("scope=branch")["dirty"], false);
    assert!(!repo.try_git_in(repo.path(), &["merge", "main"]).status.success());
    repo.write("staged.txt", "s\n");
    repo.git(&["add", "staged.txt"]);
    repo.write("untracked.txt", "u\n");
    edit(&repo, "a.txt", "line 2", "two");

    let files = review.files("scope=working");
    let kinds =
        files.iter().map(|it| json!([it["status"], it["staged"] == true, it["unstaged"] == true]));
    assert_eq!(
        Value::from_iter(kinds),
        json!([
            ["modified", false, true],
            ["conflicted", false, false],
            ["added", true, false],
            ["untracked", false, false]
        ])
    );
    assert_eq!(review.diff("b.txt", "scope=working")["new"]["text"], repo.read("b.txt"));
    assert_eq!(review.changes("scope=branch"), ["modified b.txt +1 -1"]);
    assert_eq!(review.snapshot("scope=branch")["dirty"], true);
    repo.write("b.txt", "both\n");
    repo.git(&["add", "b.txt"]);
    assert_eq!(review.changes("scope=staged"), ["modified b.txt +1 -1", "added staged.txt +1 -0"]);
}

#[test]
fn a_file_that_was_only_meant_to_be_added_leaves_no_trace_when_deleted() {
    let (hub, repo) = (Hub::new(), TestRepo::with_commit([("empty", "")]));
    repo.write("meant", "text\n");
    repo.git(&["add", "--intent-to-add", "meant"]);
    let review = hub.open(repo.path());
    assert_eq!(review.changes(""), ["added meant +1 -0"]);
    for name in ["empty", "meant"] {
        fs::remove_file(repo.path().join(name)).unwrap();
    }
    assert_eq!(review.changes(""), ["deleted empty +0 -0"]);
}

#[test]
fn a_linked_worktree_is_a_review_of_its_own() {
    let (hub, repo) = (Hub::new(), branched());
    let linked = repo.beside("linked");
    repo.git(&["worktree", "add", "--quiet", "-b", "side", path_text(&linked)]);
    let (own, side) = (hub.open(repo.path()), hub.open(&linked));
    repo.write(linked.join("b.txt"), "side\n");
    assert_eq!(side.changes("scope=unstaged"), ["modified b.txt +1 -1"]);
    repo.git_in(&linked, &["commit", "--quiet", "--all", "--message=Side"]);
    assert_eq!(side.changes("scope=branch"), ["modified b.txt +1 -1"]);
    assert_eq!(ends(&side, ""), "main side common_base all");
    assert_eq!(own.changes(""), NOTHING);
}

#[test]
fn the_users_git_configuration_changes_nothing() {
    let repo = branched();
    repo.git(&["mv", "a.txt", "é.txt"]);
    edit(&repo, "é.txt", "line 9", "nine\n");
    repo.commit("Rename");
    repo.write("new/c.txt", "c\n");
    repo.write("b.txt", "b \n");
    let read = |hub: Hub| {
        let review = hub.open(repo.path());
        let patch =
            |path| review.fetch(&format!("diff?format=patch&path={}", encoded(path))).text();
        (ok(review.get("view?rows=1000")), ["é.txt", "b.txt", "new/c.txt"].map(patch))
    };
    let usual = read(Hub::new());
    assert_eq!(list(&usual.0["files"]).len(), 3);

    let muster = muster().env("GIT_DIFF_OPTS", "--unified=0").env("GIT_EXTERNAL_DIFF", "false");
    repo.write(repo.beside("order"), "new/*\n");
    let configuration = format!(
        "[diff]\nnoprefix\nmnemonicPrefix\nrenames = false\nrenameLimit = 1\ncontext = 0\nrelative\n\
         algorithm = patience\nsuppressBlankEmpty\nexternal = false\norderFile = {}\n\
         [color]\nui = always\n[core]\nquotePath = false\nabbrev = 4\n\
         [status]\nshowUntrackedFiles = no\nrenames = copies\nshort\nbranch\n[log]\nshowSignature\n",
        repo.beside("order").display()
    );
    repo.write(muster.user_home().join(".gitconfig"), &configuration);
    repo.write(".git/config", repo.read(".git/config") + &configuration);
    assert_eq!(read(Hub::on(muster)), usual);
}
