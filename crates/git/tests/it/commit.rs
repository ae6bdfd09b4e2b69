//! The commit after a turn, whatever the agent did with git.

use std::{fs, os::unix::fs::symlink};

use muster_protocol::ErrorCode;

use crate::fixture::{BRANCH, Fixture, PIN, paths, refused, sample};

impl Fixture {
    fn subjects(&self) -> Vec<String> {
        let range = format!("{}..{BRANCH}", self.spec.start);
        self.git(&["log", "--first-parent", "--format=%s", &range])
            .lines()
            .map(Into::into)
            .collect()
    }

    fn ever_held(&self, path: &str) -> bool {
        !self.git(&["log", "--full-history", "--oneline", BRANCH, PIN, "--", path]).is_empty()
    }

    #[track_caller]
    fn assert_settled(&self) {
        let status = self.agent_git(&["status", "--untracked-files=no"]);
        assert!(status.starts_with(&format!("On branch {BRANCH}\nnothing to commit")), "{status}");
        assert_eq!(self.id(PIN), self.id(BRANCH));
    }
}

#[tokio::test]
async fn every_kind_of_change_is_committed_as_muster() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.git(&["config", "commit.gpgSign", "true"]);
    for hook in ["pre-commit", "reference-transaction"] {
        f.hook(hook, "exit 1");
    }
    assert_eq!(worktree.commit_all("Nothing", &[]).await.unwrap().commit.id, f.spec.start);

    fs::remove_file(f.inside("a.txt")).unwrap();
    fs::remove_dir_all(f.inside("src")).unwrap();
    symlink("a.txt", f.inside("src")).unwrap();
    ["a.txt/c.txt", "b.txt", ":(glob)*", "-f", "x.log"].iter().for_each(|n| f.agent_writes(n, "x"));
    let committed = worktree.commit_all("--Turn", &[]).await.unwrap();
    assert_eq!(f.files(BRANCH), ["-f", ".gitignore", ":(glob)*", "a.txt/c.txt", "b.txt", "src"]);
    assert_eq!(committed.commit.tree, f.id(&format!("{BRANCH}^{{tree}}")));
    assert_eq!(f.git(&["log", "-1", "--format=%an %cn %G? %s", BRANCH]), "Muster Muster N --Turn");
    f.assert_settled();
    assert_eq!(worktree.commit_all("Again", &[]).await.unwrap(), committed);
}

#[tokio::test]
async fn an_edit_that_keeps_size_and_time_is_seen() {
    let f = Fixture::new().await;
    f.git(&["config", "core.trustctime", "false"]);
    let worktree = f.worktree().await;
    let time = fs::metadata(f.inside("b.txt")).unwrap().modified().unwrap();
    f.agent_writes("b.txt", "B\n");
    fs::File::open(f.inside("b.txt")).unwrap().set_modified(time).unwrap();
    worktree.commit_all("Turn", &[]).await.unwrap();
    assert_eq!(f.show(BRANCH, "b.txt"), "B");
}

#[tokio::test]
async fn copied_files_and_new_secrets_stay_out_however_they_were_added() {
    for how in ["untracked", "intended", "staged", "committed", "committed elsewhere"] {
        let user = sample();
        user.write("old.pem", "old");
        user.commit("Track a key");
        let f = Fixture::of(user).await;
        let worktree = f.worktree().await;
        f.agent_writes("clean.txt", "x");
        f.agent_commits("Clean");
        for name in [".env", "copied.log", "deps/lib", "b.txt", "old.pem", ".env.example"] {
            f.agent_writes(name, "new");
        }
        match how {
            "intended" => f.agent_git(&["add", "--force", "--intent-to-add", "."]),
            "staged" => f.agent_git(&["add", "--force", "."]),
            "committed" => f.agent_commits("Leak"),
            "committed elsewhere" => {
                f.agent_git(&["checkout", "-b", "x"]) + &f.agent_commits("Leak")
            }
            _ => String::new(),
        };
        let leave_out = paths(&["copied.log", "deps", "b.txt"]);
        let committed = worktree.commit_all("Turn", &leave_out).await.unwrap();

        assert_eq!(committed.left_out, paths(&[".env"]), "{how}");
        assert_eq!(f.subjects(), ["Turn", "Clean"], "{how}");
        let changed = f.git(&["diff", "--name-only", "main", BRANCH]);
        assert_eq!(changed, ".env.example\nclean.txt\nold.pem", "{how}");
        for name in [".env", "copied.log", "deps/lib"] {
            assert!(!f.ever_held(name), "{how}: {name}");
            assert_eq!(f.read(f.inside(name)), "new");
        }
        assert_eq!(
            worktree.commit_all("Again", &leave_out).await.unwrap().commit,
            committed.commit
        );
    }
}

#[tokio::test]
async fn a_secret_that_was_committed_and_deleted_again_leaves_the_history() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.agent_writes(".env", "secret");
    f.agent_commits("Leak");
    fs::remove_file(f.inside(".env")).unwrap();
    f.agent_commits("Hide");
    let committed = worktree.commit_all("Turn", &[]).await.unwrap();
    assert_eq!(committed.commit.id, f.spec.start);
    assert!(committed.notices[0].contains("folded"));
    f.assert_settled();
}

#[tokio::test]
async fn what_the_agent_merged_from_another_branch_is_not_rewritten() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.write("fixture.pem", "theirs");
    let theirs = f.commit("Add a fixture");
    f.agent_writes(".env", "secret");
    f.agent_writes("mine.txt", "x");
    f.agent_commits("Leak");
    f.agent_git(&["merge", "main"]);
    let committed = worktree.commit_all("Turn", &[]).await.unwrap();
    assert_eq!(committed.left_out, paths(&[".env"]));
    assert_eq!(f.git(&["merge-base", "main", BRANCH]), theirs);
    assert_eq!(f.git(&["diff", "--name-only", "main", BRANCH]), "mine.txt");
    assert!(!f.ever_held(".env"));
}

#[tokio::test]
async fn the_branch_follows_an_agent_that_left_it() {
    for (leave, subjects) in [
        (&["status"][..], &["Turn", "Own"][..]),
        (&["checkout", "--detach"], &["Turn", "Own"]),
        (&["checkout", "-b", "feature"], &["Turn", "Own"]),
    ] {
        let f = Fixture::new().await;
        let worktree = f.worktree().await;
        f.agent_git(leave);
        f.agent_writes("own.txt", "x");
        f.agent_commits("Own");
        f.agent_writes("rest.txt", "x");
        worktree.commit_all("Turn", &[]).await.unwrap();
        assert_eq!(f.subjects(), subjects, "{leave:?}");
        f.assert_settled();
    }
}

#[tokio::test]
async fn an_orphan_branch_is_brought_back() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.agent_git(&["checkout", "--orphan", "fresh"]);
    f.agent_writes("new.txt", "x");
    worktree.commit_all("Turn", &[]).await.unwrap();
    assert_eq!(f.git(&["diff", "--name-only", "main", BRANCH]), "new.txt");
    f.assert_settled();
}

#[tokio::test]
async fn an_earlier_turn_is_kept_when_the_agent_goes_back_past_it() {
    for go_back in [["reset", "--hard", "HEAD~1"], ["checkout", "--detach", "HEAD~1"]] {
        let f = Fixture::new().await;
        let first = f.result(&[("first.txt", "x")]).await.source;
        f.agent_git(&go_back);
        f.result(&[("second.txt", "x")]).await;
        assert_eq!(f.git(&["diff", "--name-only", "main", BRANCH]), "second.txt");
        assert_eq!(f.id(&format!("refs/muster/kept/{first}")), first);
        f.assert_settled();
    }
}

#[tokio::test]
async fn a_branch_that_is_checked_out_elsewhere_is_not_moved() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.agent_git(&["checkout", "--detach"]);
    f.git(&["checkout", BRANCH]);
    f.agent_writes("new.txt", "x");
    refused(worktree.commit_all("Turn", &[]).await, ErrorCode::Conflict, "is checked out at");
    assert_eq!(f.status(), "");
}

#[tokio::test]
async fn a_nested_repository_is_committed_as_files() {
    for how in ["empty", "with a commit", "committed as a pointer"] {
        let f = Fixture::new().await;
        let worktree = f.worktree().await;
        ["app/main.rs", "app/x.log", "app/.env"].iter().for_each(|name| f.agent_writes(name, "x"));
        f.agent_git(&["init", "app"]);
        if how != "empty" {
            let identity = ["-C", "app", "-c", "user.name=A", "-c", "user.email=a@example.com"];
            f.agent_git(&[&identity[..], &["commit", "--allow-empty", "-m", "Inner"]].concat());
        }
        if how == "committed as a pointer" {
            f.agent_commits("Pointer");
        }
        f.agent_writes("app/inner/deep.rs", "x");
        f.agent_git(&["init", "app/inner"]);
        let committed = worktree.commit_all("Turn", &[]).await.unwrap();
        let changed = f.git(&["diff", "--name-only", "main", BRANCH]);
        assert_eq!(changed, "app/inner/deep.rs\napp/main.rs", "{how}");
        assert!(committed.notices.last().unwrap().contains("plain files: app"));
        f.assert_settled();
    }
}

#[tokio::test]
async fn a_damaged_git_file_never_leads_to_another_repository() {
    for how in ["removed", "rewritten", "linked", "replaced"] {
        let f = Fixture::new().await;
        let worktree = f.worktree().await;
        let (link, own) = (f.inside(".git"), f.path().join(".git"));
        fs::remove_file(&link).unwrap();
        match how {
            "rewritten" => f.write(&link, format!("gitdir: {}\n", own.display())),
            "linked" => symlink(own.join("HEAD"), &link).unwrap(),
            "replaced" => drop(f.agent_git(&["init"])),
            _ => {}
        }
        f.agent_writes("new.txt", "x");
        let committed = worktree.commit_all("Turn", &[]).await.unwrap();
        assert!(committed.notices[0].contains(".git"), "{how}");
        assert_eq!(f.show(BRANCH, "new.txt"), "x");
        assert_eq!((f.id("HEAD"), f.status()), (f.spec.start.clone(), String::new()));
        f.assert_settled();
    }
}

#[tokio::test]
async fn a_conflict_goes_to_the_agent_and_ends_in_a_merge_commit() {
    let f = Fixture::new().await;
    let spec = f.result(&[("b.txt", "mine\n")]).await;
    f.write("b.txt", "theirs\n");
    f.write("fixture.pem", "theirs");
    let target = f.commit("Theirs").parse().unwrap();
    f.git(&["config", "merge.ff", "only"]);
    f.git(&["config", &format!("branch.{BRANCH}.mergeOptions"), "--squash -Xours"]);
    let worktree = f.worktree().await;

    let conflicts = f.repo.conflicts_between(&spec.source, &target).await.unwrap();
    assert_eq!((&conflicts.marked, conflicts.unmarked), (&paths(&["b.txt"]), vec![]));
    worktree.begin_merge(&target).await.unwrap();
    assert_eq!(f.agent_git(&["diff", "--name-only", "--diff-filter=U"]), "b.txt");
    f.agent_writes("b.txt", "Both\n=======\n");
    worktree.begin_merge(&target).await.unwrap();

    let committed = worktree.commit_all("Resolve", &[]).await.unwrap();
    assert_eq!(f.git(&["log", "-1", "--format=%P", BRANCH]), format!("{} {target}", spec.source));
    assert_eq!((committed.left_out, f.show(BRANCH, "fixture.pem")), (vec![], "theirs".into()));
    f.assert_settled();
    let asked = paths(&["b.txt", "gone"]);
    assert_eq!(f.repo.with_markers(&committed.commit.id, &asked).await.unwrap(), []);
    worktree.begin_merge(&target).await.unwrap();
    f.assert_settled();
}

#[tokio::test]
async fn an_unfinished_rebase_or_cherry_pick_is_wound_up() {
    for operation in ["rebase", "cherry-pick"] {
        let f = Fixture::new().await;
        let first = f.result(&[("b.txt", "mine\n")]).await.source;
        f.write("b.txt", "theirs\n");
        f.commit("Theirs");
        assert!(!f.try_git_in(&f.spec.path, &[operation, "main"]).status.success());
        f.result(&[("b.txt", "both\n")]).await;
        assert_eq!(f.show(BRANCH, "b.txt"), "both");
        assert_ne!(f.git(&["for-each-ref", "--contains", first.as_str(), "refs/muster"]), "");
        f.assert_settled();
    }
}
