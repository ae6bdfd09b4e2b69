//! Submodules are initialised, and their changes keep a worktree.

use std::fs;

use muster_protocol::ErrorCode;
use muster_testkit::TestRepo;

use crate::fixture::{Fixture, git_for, refused, sample};

/// `lib` holds `deep`. Their origins are gone, so only the person's copies can supply them.
async fn with_submodules() -> Fixture {
    let (deep, lib) =
        (TestRepo::with_commit([("d", "deep")]), TestRepo::with_commit([("l", "lib")]));
    let user = sample();
    for (parent, child, name) in [(&lib, &deep, "deep"), (&user, &lib, "lib")] {
        let submodule = ["-c", "protocol.file.allow=always", "submodule"];
        parent.git(&[&submodule[..], &["add", child.path().to_str().unwrap(), name]].concat());
        parent.git(&[&submodule[..], &["update", "--init", "--recursive"]].concat());
        parent.commit("Add a submodule");
    }
    Fixture::of(user).await
}

fn commit_in(f: &Fixture, folder: &str) {
    let identity = ["-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.com"];
    f.agent_git(&[&identity[..], &["commit", "--all", "-m", "Inner"]].concat());
}

#[tokio::test]
async fn submodules_are_initialised_and_removed_when_unchanged() {
    let f = with_submodules().await;
    let settings = f.read(".git/config");
    let (worktree, ensured) = f.repo.ensure_worktree(&f.spec).await.unwrap();
    assert_eq!(ensured.warnings, [""; 0]);
    assert_eq!(f.read(f.inside("lib/deep/d")), "deep");
    assert_eq!(worktree.commit_all("Turn", &[]).await.unwrap().commit.id, f.spec.start);
    worktree.remove(&[]).await.unwrap();
    assert_eq!((f.read(".git/config"), f.status()), (settings, String::new()));
}

#[tokio::test]
async fn changes_in_a_submodule_keep_the_worktree() {
    let f = with_submodules().await;
    let worktree = f.worktree().await;
    f.agent_writes("lib/l", "edited");
    assert!(worktree.commit_all("Turn", &[]).await.unwrap().notices[0].contains("submodule lib"));
    assert_eq!(refused(worktree.remove(&[]).await, ErrorCode::Conflict, "was kept").paths, ["lib"]);

    commit_in(&f, "lib");
    let commit = worktree.commit_all("Turn", &[]).await.unwrap().commit.id;
    assert_ne!(commit, f.spec.start);
    assert_eq!(refused(worktree.remove(&[]).await, ErrorCode::Conflict, "was kept").paths, ["lib"]);

    let scratch = f.repo.scratch_checkout(&f.beside("scratch"), &commit).await.unwrap();
    assert_eq!(f.read(scratch.path().join("lib/l")), "edited");
    f.repo.discard_scratch(scratch.path()).await.unwrap();
    fs::remove_dir_all(&f.spec.path).unwrap();
    f.worktree().await;
    assert_eq!(f.read(f.inside("lib/l")), "edited");
}

#[tokio::test]
async fn a_submodule_that_cannot_be_had_is_a_warning() {
    let f = with_submodules().await;
    f.git(&["submodule", "deinit", "--force", "lib"]);
    fs::remove_dir_all(f.path().join(".git/modules")).unwrap();
    let (worktree, ensured) = f.repo.ensure_worktree(&f.spec).await.unwrap();
    assert!(ensured.warnings[0].starts_with("The submodule lib is empty."));
    f.agent_writes("lib/unseen", "x");
    refused(worktree.remove(&[]).await, ErrorCode::Conflict, "lib");
}

#[tokio::test]
async fn submodules_follow_a_moved_repository() {
    let f = with_submodules().await;
    f.worktree().await;
    let moved = f.beside("elsewhere/moved");
    fs::create_dir(f.beside("elsewhere")).unwrap();
    fs::rename(f.path(), &moved).unwrap();
    let repo = git_for(&f).open(&moved).await.unwrap();
    repo.repair_worktrees(std::slice::from_ref(&f.spec.path)).await.unwrap();
    f.agent_writes("lib/deep/d", "edited");
    assert_eq!(f.agent_git(&["status", "--porcelain"]), " M lib");
}

#[tokio::test]
async fn a_submodule_is_a_repository_to_work_in() {
    let f = with_submodules().await;
    let lib = f.path().join("lib");
    f.git_in(&lib, &["config", "user.name", "A"]);
    f.git_in(&lib, &["config", "user.email", "a@example.com"]);
    let repo = git_for(&f).open(&lib).await.unwrap();
    let start = repo.head().await.unwrap().commit.unwrap().id;
    let spec = muster_git::WorktreeSpec { start, ..f.spec.clone() };
    let (worktree, _) = repo.ensure_worktree(&spec).await.unwrap();
    f.agent_writes("l", "edited");
    let source = worktree.commit_all("Turn", &[]).await.unwrap().commit.id;
    let merge =
        muster_git::MergeSpec { source, into: "main".into(), carried: None, squashed: None };
    repo.merge(&merge, false, "Merge").await.unwrap();
    assert_eq!(f.read("lib/l"), "edited");
}
