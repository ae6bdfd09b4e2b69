//! Removing a worktree loses nothing.

use std::{fs, os::unix::fs::symlink};

use muster_protocol::ErrorCode;

use crate::fixture::{BRANCH, Fixture, PIN, paths, refused};

#[tokio::test]
async fn a_clean_worktree_goes_and_its_branch_stays() {
    let f = Fixture::new().await;
    let last = f.result(&[("new.txt", "x")]).await.source;
    let worktree = f.worktree().await;
    for _ in 0..2 {
        worktree.remove(&[]).await.unwrap();
    }
    assert!(!f.spec.path.exists());
    assert_eq!((f.id(BRANCH), f.id(PIN)), (last.clone(), last));
    assert_eq!(f.git(&["worktree", "list"]).lines().count(), 1);
}

#[tokio::test]
async fn untracked_files_are_pinned_and_come_back_uncommitted() {
    for delete_branch in [false, true] {
        let f = Fixture::new().await;
        let worktree = f.worktree().await;
        ["notes.md", ".env", "x.log", "copied"].iter().for_each(|name| f.agent_writes(name, "x"));
        worktree.remove(&paths(&["copied"])).await.unwrap();
        assert_eq!(f.git(&["diff", "--name-only", BRANCH, PIN]), ".env\nnotes.md");
        if delete_branch {
            f.git(&["branch", "-D", BRANCH]);
        }

        let worktree = f.worktree().await;
        assert_eq!(f.agent_git(&["status", "--porcelain"]), "?? .env\n?? notes.md");
        worktree.commit_all("Turn", &[]).await.unwrap();
        assert_eq!(f.git(&["diff", "--name-only", "main", BRANCH]), "notes.md");
    }
}

#[tokio::test]
async fn commits_on_a_detached_head_are_pinned_for_good() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.agent_git(&["checkout", "--detach"]);
    f.agent_writes("new.txt", "x");
    let detached = f.agent_commits("Detached");
    worktree.remove(&[]).await.unwrap();
    assert_eq!(f.show(PIN, "new.txt"), "x");

    let (_, ensured) = f.repo.ensure_worktree(&f.spec).await.unwrap();
    assert!(ensured.warnings[0].contains("refs/muster/kept/"));
    f.result(&[("later.txt", "x")]).await;
    assert_ne!(f.git(&["for-each-ref", "--contains", &detached]), "");
}

#[tokio::test]
async fn edits_hidden_from_git_status_are_pinned() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    for (flag, name) in [("--assume-unchanged", "a.txt"), ("--skip-worktree", "b.txt")] {
        f.agent_git(&["update-index", flag, name]);
        f.agent_writes(name, "hidden");
    }
    worktree.remove(&[]).await.unwrap();
    assert_eq!(f.git(&["diff", "--name-only", BRANCH, PIN]), "a.txt\nb.txt");
}

#[tokio::test]
async fn a_git_failure_keeps_the_worktree() {
    for broken in [".git/worktrees/task/index", ".git/worktrees/task/HEAD", ".git/config"] {
        let f = Fixture::new().await;
        let worktree = f.worktree().await;
        f.agent_writes("notes.md", "x");
        f.write(broken, "[garbage");
        refused(worktree.remove(&[]).await, ErrorCode::GitFailed, "git");
        assert_eq!(f.read(f.inside("notes.md")), "x");
    }
}

#[tokio::test]
async fn the_history_of_a_nested_repository_keeps_the_worktree() {
    let f = Fixture::new().await;
    f.worktree().await;
    f.agent_git(&["init", "app"]);
    let identity = ["-C", "app", "-c", "user.name=A", "-c", "user.email=a@example.com"];
    f.agent_git(&[&identity[..], &["commit", "--allow-empty", "-m", "Inner"]].concat());
    let worktree = f.worktree().await;
    assert_eq!(refused(worktree.remove(&[]).await, ErrorCode::Conflict, "was kept").paths, ["app"]);
    f.result(&[("app/main.rs", "x")]).await;
    assert_eq!(refused(worktree.remove(&[]).await, ErrorCode::Conflict, "was kept").paths, ["app"]);
    fs::remove_dir_all(f.inside("app/.git")).unwrap();
    worktree.remove(&[]).await.unwrap();
}

#[tokio::test]
async fn a_nested_repository_without_history_is_only_files() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.agent_git(&["init", "app"]);
    f.agent_writes("app/main.rs", "x");
    worktree.remove(&[]).await.unwrap();
    assert_eq!(f.show(PIN, "app/main.rs"), "x");
}

#[tokio::test]
async fn removal_never_follows_a_link() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    let before = f.status();
    fs::rename(&f.spec.path, f.beside("aside")).unwrap();
    symlink(f.path(), &f.spec.path).unwrap();
    refused(worktree.remove(&[]).await, ErrorCode::Conflict, "is gone");
    refused(f.repo.ensure_worktree(&f.spec).await, ErrorCode::Conflict, "Move that folder");

    fs::remove_file(&f.spec.path).unwrap();
    fs::rename(f.beside("aside"), &f.spec.path).unwrap();
    symlink(f.path(), f.inside("link")).unwrap();
    worktree.remove(&[]).await.unwrap();
    assert_eq!(f.status(), before);
}
