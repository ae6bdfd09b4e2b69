//! Making, restoring and discarding worktrees.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    time::SystemTime,
};

use muster_git::WorktreeSpec;
use muster_protocol::ErrorCode;
use tokio::task::JoinSet;

use crate::fixture::{BRANCH, Fixture, LINES, PIN, git_for, paths, refused};

const INCOMPLETE: &str = "Muster is making or removing this worktree\n";

#[tokio::test]
async fn ensuring_twice_keeps_the_work_and_the_checkout() {
    let f = Fixture::new().await;
    f.hook("post-checkout", "touch \"$(dirname \"$0\")/ran\"; exit 1");
    assert!(f.repo.worktree(&f.spec).await.unwrap().is_none());
    assert!(f.repo.ensure_worktree(&f.spec).await.unwrap().1.created);
    assert_eq!(f.agent_git(&["status", "--porcelain", "--branch"]), format!("## {BRANCH}"));
    ["made/a", "made/b", "src/d", "x.log"].iter().for_each(|name| f.agent_writes(name, "x"));

    let (worktree, ensured) = f.repo.ensure_worktree(&f.spec).await.unwrap();
    assert!(!ensured.created && ensured.warnings.is_empty());
    assert_eq!(worktree.edits().await.unwrap().untracked, paths(&["made/a", "made/b", "src/d"]));
    assert_eq!(worktree.head().await.unwrap().id, f.spec.start);
    assert!(!f.path().join(".git/hooks/ran").exists());
    assert!(!f.git(&["worktree", "list"]).contains("locked"));
    assert_eq!(f.status(), "");
}

#[tokio::test]
async fn a_folder_that_disappeared_is_restored_from_its_branch_or_its_pin() {
    let f = Fixture::new().await;
    let last = f.result(&[("new.txt", "kept")]).await.source;
    for (prune, delete_branch) in [(false, false), (false, true), (true, false), (true, true)] {
        fs::remove_dir_all(f.beside("worktrees")).unwrap();
        assert!(f.repo.worktree(&f.spec).await.unwrap().is_none());
        if prune {
            f.git(&["worktree", "prune"]);
        }
        if delete_branch {
            f.git(&["update-ref", "-d", &format!("refs/heads/{BRANCH}")]);
        }
        assert!(f.repo.ensure_worktree(&f.spec).await.unwrap().1.created);
        assert_eq!(f.read(f.inside("new.txt")), "kept");
        assert_eq!((f.id(BRANCH), f.id(PIN)), (last.clone(), last.clone()));
        assert_eq!(f.agent_git(&["status", "--porcelain", "--branch"]), format!("## {BRANCH}"));
    }
}

#[tokio::test]
async fn a_detached_commit_outlives_its_folder() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.agent_git(&["checkout", "--detach"]);
    f.agent_writes("new.txt", "x");
    let detached = f.agent_commits("Detached");
    fs::remove_dir_all(&f.spec.path).unwrap();
    refused(worktree.commit_all("Turn", &[]).await, ErrorCode::Conflict, "is gone");

    let (_, ensured) = f.repo.ensure_worktree(&f.spec).await.unwrap();
    let kept = format!("refs/muster/kept/{detached}");
    assert!(ensured.warnings[0].contains(&kept));
    assert_eq!(f.show(&kept, "new.txt"), "x");
}

#[tokio::test]
async fn a_half_made_worktree_is_made_again() {
    // The files of `git worktree add`, in reverse order of writing.
    let written = ["index", "commondir", "HEAD", "../../../../worktrees/task/.git", "gitdir"];
    for unwritten in 0..=written.len() {
        let f = Fixture::new().await;
        f.worktree().await;
        let git_dir = f.path().join(".git/worktrees/task");
        fs::write(git_dir.join("locked"), INCOMPLETE).unwrap();
        fs::remove_file(f.inside("a.txt")).unwrap();
        if unwritten > 1 {
            fs::remove_dir_all(f.inside("src")).unwrap();
            [".gitignore", "b.txt"]
                .iter()
                .for_each(|name| fs::remove_file(f.inside(name)).unwrap());
        }
        written[..unwritten].iter().for_each(|name| fs::remove_file(git_dir.join(name)).unwrap());

        assert!(f.repo.worktree(&f.spec).await.unwrap().is_none());
        assert!(f.repo.ensure_worktree(&f.spec).await.unwrap().1.created);
        assert_eq!(f.agent_git(&["status", "--porcelain"]), "");
        assert_eq!(fs::read_dir(f.path().join(".git/worktrees")).unwrap().count(), 1);
    }
}

#[tokio::test]
async fn locks_of_a_killed_git_are_cleared() {
    let f = Fixture::new().await;
    let leave = |name: &str| {
        let lock = f.path().join(format!(".git/{name}.lock"));
        f.write(&lock, "");
        fs::File::open(lock).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    };
    leave("refs/heads/muster/task");
    let worktree = f.worktree().await;
    ["refs/heads/muster/task", PIN, "worktrees/task/HEAD", "index"].into_iter().for_each(leave);
    f.write(".git/worktrees/task/index.lock", "");
    f.agent_writes("new.txt", "x");
    worktree.commit_all("Turn", &[]).await.unwrap();
    assert_eq!(f.show(BRANCH, "new.txt"), "x");
    assert!(f.path().join(".git/index.lock").exists(), "the person's own lock is not Muster's");
}

#[tokio::test]
async fn other_folders_and_worktrees_are_left_alone() {
    let f = Fixture::new().await;
    f.git(&["worktree", "add", "../unplugged"]);
    fs::remove_dir_all(f.beside("unplugged")).unwrap();
    f.agent_writes("precious", "x");
    refused(f.repo.ensure_worktree(&f.spec).await, ErrorCode::Conflict, "Move that folder");
    assert_eq!(f.read(f.inside("precious")), "x");

    fs::remove_file(f.inside("precious")).unwrap();
    f.worktree().await.remove(&[]).await.unwrap();
    assert!(f.git(&["worktree", "list"]).contains("unplugged"));
    for place in [f.path(), f.path().parent().unwrap(), &f.path().join(".git")] {
        refused(f.repo.discard_scratch(place).await, ErrorCode::InvalidRequest, "place");
    }
}

#[tokio::test]
async fn a_branch_that_the_person_checked_out_is_not_taken_from_them() {
    let f = Fixture::new().await;
    f.worktree().await.remove(&[]).await.unwrap();
    f.git(&["checkout", BRANCH]);
    refused(f.repo.ensure_worktree(&f.spec).await, ErrorCode::Conflict, "is checked out at");
}

#[tokio::test]
async fn a_missing_lfs_binary_is_a_clear_error_and_leaves_nothing() {
    let f = Fixture::new().await;
    f.write(".git/info/attributes", "b.txt filter=lfs\n");
    f.git(&["config", "filter.lfs.process", "/missing/git-lfs filter-process"]);
    f.git(&["config", "filter.lfs.required", "true"]);
    refused(f.repo.ensure_worktree(&f.spec).await, ErrorCode::GitFailed, "Git LFS");
    assert!(!f.spec.path.exists());
    assert_eq!(f.git(&["worktree", "list"]).lines().count(), 1);

    f.write(".git/info/attributes", "");
    f.worktree().await;
    assert_eq!(f.read(f.inside("b.txt")), "b\n");
}

#[tokio::test]
async fn a_moved_repository_is_named_and_can_be_relinked() {
    let f = Fixture::new().await;
    let worktree = f.worktree().await;
    f.agent_writes("new.txt", "x");
    let moved = f.beside("moved");
    fs::rename(f.path(), &moved).unwrap();
    let old_path = f.path().to_str().unwrap();
    refused(f.repo.head().await, ErrorCode::RepositoryMissing, old_path);
    refused(worktree.commit_all("Turn", &[]).await, ErrorCode::RepositoryMissing, "relink");
    refused(worktree.remove(&[]).await, ErrorCode::RepositoryMissing, "relink");

    let repo = git_for(&f).open(&moved).await.unwrap();
    repo.repair_worktrees(&[f.spec.path.clone(), f.beside("never made")]).await.unwrap();
    assert_eq!(f.agent_git(&["status", "--porcelain"]), "?? new.txt");
}

#[tokio::test]
async fn a_scratch_checkout_is_clean_and_goes_without_following_links() {
    let f = Fixture::new().await;
    let (path, outside) = (f.beside("scratch"), f.beside("outside"));
    f.write(outside.join("precious"), "x");
    symlink(&outside, &path).unwrap();
    for _ in 0..2 {
        let scratch = f.repo.scratch_checkout(&path, &f.spec.start).await.unwrap();
        assert_eq!(scratch.head().await.unwrap().id, f.spec.start);
        assert_eq!(f.git_in(&path, &["status", "--porcelain", "--branch"]), "## HEAD (no branch)");
        assert_eq!(f.read(path.join("a.txt")), LINES);
        symlink(&outside, path.join("src/link")).unwrap();
        fs::set_permissions(path.join("src"), fs::Permissions::from_mode(0o500)).unwrap();
    }
    for _ in 0..2 {
        f.repo.discard_scratch(&path).await.unwrap();
    }
    assert!(!path.exists());
    assert_eq!(f.read(outside.join("precious")), "x");
    assert_eq!(f.git(&["worktree", "list"]).lines().count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_runs_do_not_trip_over_each_other() {
    let f = Fixture::new().await;
    let mut runs = JoinSet::new();
    for run in 0..12 {
        // Each has its own `Git`, as separate processes would.
        let repo = git_for(&f).open(f.path()).await.unwrap();
        let spec = WorktreeSpec {
            path: f.beside(&format!("run-{run}/task")),
            branch: format!("muster/{run}"),
            start: f.spec.start.clone(),
            pin: format!("{run}/task"),
        };
        runs.spawn(async move {
            let (one, same) =
                tokio::join!(repo.ensure_worktree(&spec), repo.ensure_worktree(&spec));
            let (worktree, ensured) = one.unwrap();
            assert_ne!(ensured.created, same.unwrap().1.created);
            fs::write(spec.path.join(format!("{run}.txt")), "x").unwrap();
            let source = worktree.commit_all("Turn", &[]).await.unwrap().commit.id;
            let scratch = spec.path.with_file_name("check");
            repo.scratch_checkout(&scratch, &source).await.unwrap();
            repo.discard_scratch(&scratch).await.unwrap();
            let merge = muster_git::MergeSpec {
                source,
                into: "main".into(),
                carried: None,
                squashed: None,
            };
            repo.merge(&merge, false, "Merge").await.unwrap();
            worktree.remove(&[]).await.unwrap();
        });
    }
    runs.join_all().await;
    assert_eq!(f.files("main").len(), 4 + 12);
    assert_eq!(f.status(), "");
}
