//! Merges that are refused or fail leave everything as it was.

use std::{fs, os::unix::fs::symlink};

use muster_git::MergeSpec;
use muster_protocol::{Error, ErrorCode};

use crate::fixture::{Fixture, paths, refused};

impl Fixture {
    async fn refuses(&self, spec: &MergeSpec, code: ErrorCode, says: &str) -> Error {
        let before = self.state();
        let error = refused(self.repo.merge(spec, false, "Merge").await, code, says);
        assert_eq!(self.state(), before);
        error
    }

    /// A result that adds, edits, deletes and changes types, and unrelated edits in the checkout.
    async fn with_everything_at_stake() -> (Self, MergeSpec) {
        let f = Self::new().await;
        symlink("a.txt", f.path().join("link")).unwrap();
        f.commit("Link");
        let f = Self::of(f.user).await;
        f.worktree().await;
        f.agent_git(&["rm", "-r", "src", "link"]);
        let files =
            [("a.txt", "x"), ("link/f", "x"), ("new/deep/f", "x"), ("src", "x"), ("z.bin", "x")];
        let spec = f.result(&files).await;
        f.write("b.txt", "staged");
        f.git(&["add", "."]);
        f.write("b.txt", "unstaged");
        (f, spec)
    }
}

#[tokio::test]
async fn an_overlap_is_refused_and_names_the_files() {
    let f = Fixture::new().await;
    f.worktree().await;
    f.agent_git(&["rm", "-r", "src"]);
    let files = [".gitignore", "a.txt", "b.txt", "new.txt", "x.log", "folder/f", "src"];
    let spec = f.result(&files.map(|name| (name, "result\n"))).await;
    f.write("a.txt", "staged");
    f.git(&["add", "."]);
    let mine = ["b.txt", "folder", "new.txt", "src/y.log", "x.log"];
    mine.iter().for_each(|name| f.write(name, "mine"));

    let expected = [&["a.txt"][..], &mine].concat();
    assert_eq!(f.repo.preview_merge(&spec).await.unwrap().overlaps, paths(&expected));
    assert_eq!(f.refuses(&spec, ErrorCode::MergeRefused, "a.txt, b.txt").await.paths, expected);
}

#[tokio::test]
async fn an_edit_hidden_from_git_status_is_not_overwritten() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let f = Fixture::new().await;
        let spec = f.result(&[("b.txt", "result\n")]).await;
        f.git(&["update-index", flag, "b.txt"]);
        f.write("b.txt", "hidden edit");
        f.refuses(&spec, ErrorCode::MergeRefused, "b.txt").await;
    }
}

#[tokio::test]
async fn a_conflict_lists_its_files() {
    let f = Fixture::new().await;
    let spec = f.result(&[("b.txt", "mine\n"), ("é \"q\"", "mine\n"), ("fine", "x")]).await;
    ["b.txt", "é \"q\""].iter().for_each(|name| f.write(name, "theirs\n"));
    f.commit("Theirs");
    assert_eq!(f.repo.preview_merge(&spec).await.unwrap().conflicts, paths(&["b.txt", "é \"q\""]));
    assert_eq!(f.refuses(&spec, ErrorCode::MergeConflict, "resolve").await.paths.len(), 2);
}

#[tokio::test]
async fn bad_targets_and_messages_are_refused() {
    let f = Fixture::new().await;
    let spec = f.result(&[("new.txt", "x")]).await;
    let into = |name: &str| MergeSpec { into: name.into(), ..spec.clone() };
    f.git(&["branch", "apart", &f.git(&["commit-tree", "-m", "Apart", "HEAD^{tree}"])]);
    f.refuses(&into("apart"), ErrorCode::NoMergeBase, "no common ancestor").await;
    f.refuses(&into("none"), ErrorCode::UnknownRef, "no local branch").await;
    f.refuses(&into("--all"), ErrorCode::InvalidRequest, "branch name").await;
    refused(f.repo.merge(&spec, true, " \n").await, ErrorCode::InvalidRequest, "commit message");
}

#[tokio::test]
async fn a_branch_in_the_middle_of_an_operation_is_refused() {
    for (operation, says) in [
        (&["rebase", "side"][..], "being rebased"),
        (&["rebase", "--apply", "side"], "being rebased"),
        (&["bisect", "start", "HEAD", "HEAD~2"], "being bisected"),
        (&["merge", "side"], "a merge is in progress"),
        (&["cherry-pick", "side"], "a cherry-pick or revert is in progress"),
        (&["merge", "--squash", "side"], "unresolved conflicts"),
    ] {
        let f = Fixture::new().await;
        let spec = f.result(&[("new.txt", "x")]).await;
        for (switch, text) in
            [(&["switch", "-c", "side"][..], "side"), (&["switch", "main"], "main")]
        {
            f.git(switch);
            f.write("b.txt", text);
            f.commit(text);
        }
        f.commit("Another");
        f.try_git_in(f.path(), operation);
        f.refuses(&spec, ErrorCode::MergeRefused, says).await;
    }
}

#[tokio::test]
async fn a_hook_that_fails_or_prompts_is_named() {
    for (hook, body, says) in [
        (
            "pre-merge-commit",
            "echo lint failed; exit 1",
            "pre-merge-commit hook exited with code 1.\nlint failed",
        ),
        ("prepare-commit-msg", "read answer < /dev/tty", "prepare-commit-msg hook"),
        ("commit-msg", "read answer", "commit-msg hook"),
        ("pre-merge-commit", "git add .", "staged b.txt"),
        ("reference-transaction", "exit 1", "hook"),
    ] {
        let (f, spec) = Fixture::with_everything_at_stake().await;
        f.hook(hook, body);
        f.refuses(&spec, ErrorCode::MergeRefused, says).await;
    }
}

#[tokio::test]
async fn a_file_saved_while_a_hook_ran_is_set_aside() {
    let (f, spec) = Fixture::with_everything_at_stake().await;
    f.hook("pre-merge-commit", "echo saved >> a.txt; exit 1");
    let error = f.refuses(&spec, ErrorCode::MergeRefused, "they are in").await;
    let folder = error.message.rsplit_once(" in ").unwrap().1.trim_end_matches('.');
    assert_eq!(f.read(format!("{folder}/edited/a.txt")), "xsaved\n");
}

#[tokio::test]
async fn a_checkout_that_fails_half_way_is_undone() {
    let (f, spec) = Fixture::with_everything_at_stake().await;
    f.write(".git/info/attributes", "z.bin filter=lfs\n");
    f.git(&["config", "filter.lfs.process", "/missing/git-lfs filter-process"]);
    f.git(&["config", "filter.lfs.required", "true"]);
    f.refuses(&spec, ErrorCode::GitFailed, "Git LFS").await;
}

#[tokio::test]
async fn another_git_at_work_is_not_disturbed() {
    for (lock, says) in
        [(".git/index.lock", "Another git"), (".git/refs/heads/main.lock", "main.lock")]
    {
        let (f, spec) = Fixture::with_everything_at_stake().await;
        f.write(lock, "");
        f.refuses(&spec, ErrorCode::MergeRefused, says).await;
        assert!(f.path().join(lock).exists());
    }
}

#[tokio::test]
async fn a_branch_that_moved_meanwhile_is_not_overwritten() {
    let f = Fixture::new().await;
    let spec = MergeSpec { into: "other".into(), ..f.result(&[("new.txt", "x")]).await };
    f.git(&["branch", "other"]);
    let newer = f.commit("Newer");
    f.hook("commit-msg", &format!("git update-ref refs/heads/other {newer}"));
    refused(
        f.repo.merge(&spec, false, "Merge").await,
        ErrorCode::MergeRefused,
        "Nothing was merged",
    );
    assert_eq!(f.id("other").as_str(), newer);
}

#[tokio::test]
async fn what_a_crash_left_is_undone_except_for_files_saved_since() {
    let f = Fixture::new().await;
    let spec = f.result(&[("a.txt", "result\n"), ("new.txt", "x"), ("saved.txt", "x")]).await;
    let crashed = f.beside("crashed");
    // Hard links, because the backup knows files by their identity.
    let copy = format!("mkdir {crashed:?}; find . -type d -exec mkdir -p {crashed:?}/{{}} ';'");
    let copy = format!("{copy}; find . -type f -exec ln {{}} {crashed:?}/{{}} ';'");
    f.hook("pre-merge-commit", &format!("{copy}; exit 1"));
    f.repo.merge(&spec, false, "Merge").await.unwrap_err();
    fs::remove_dir_all(f.path()).unwrap();
    fs::rename(crashed, f.path()).unwrap();
    assert_eq!(f.status(), " M a.txt\n?? new.txt\n?? saved.txt");
    f.write("saved.txt", "mine");
    f.repo.undo_interrupted_merge("main").await.unwrap();
    assert_eq!((f.status(), f.read("saved.txt")), ("?? saved.txt".into(), "mine".into()));
    fs::remove_file(f.path().join("saved.txt")).unwrap();

    f.hook("pre-merge-commit", "exit 0");
    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert_eq!((f.show("main", "a.txt"), f.status()), ("result".into(), String::new()));
    let leftovers = fs::read_dir(f.path().join(".git")).unwrap().map(|entry| entry.unwrap().path());
    assert!(!leftovers.into_iter().any(|path| path.ends_with("index.lock")));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_is_named_and_loses_nothing() {
    let (f, spec) = Fixture::with_everything_at_stake().await;
    let reflog = f.path().join(".git/logs/refs/heads/main");
    let before = f.state();
    fs::remove_file(&reflog).unwrap();
    symlink("/dev/full", &reflog).unwrap();
    refused(f.repo.merge(&spec, false, "Merge").await, ErrorCode::StorageFull, "disk is full");
    assert_eq!(f.state(), before);
}
