//! Opening a repository and asking about it.

use std::{fs, os::unix::fs::symlink};

use muster_git::Head;
use muster_protocol::{ChangeTotals, ErrorCode};
use muster_testkit::TestRepo;

use crate::fixture::{Fixture, LINES, git_for, paths, refused, sample};

#[tokio::test]
async fn any_folder_inside_opens_the_repository() {
    let user = sample();
    let git = git_for(&user);
    assert_eq!(git.open(&user.path().join("src")).await.unwrap().root(), user.path());

    let linked = user.beside("linked");
    user.git(&["worktree", "add", "-b", "side", linked.to_str().unwrap()]);
    let repo = git.open(&linked).await.unwrap();
    assert_eq!(repo.root(), linked);
    assert_eq!(repo.head().await.unwrap().branch.as_deref(), Some("side"));
}

#[tokio::test]
async fn what_is_no_checkout_says_the_next_step() {
    let user = sample();
    let git = git_for(&user);
    refused(git.open(&user.beside("gone")).await, ErrorCode::RepositoryMissing, "gone");
    refused(git.open(&user.beside("programs")).await, ErrorCode::NotGit, "git init");
    refused(git.open(&user.path().join("a.txt")).await, ErrorCode::NotGit, "a.txt");
    refused(git.open(TestRepo::init(&["--bare"]).path()).await, ErrorCode::NotGit, "bare");
}

#[tokio::test]
async fn no_commits_yet_on_any_default_branch_and_no_remote() {
    for name in ["master", "develop"] {
        let user = TestRepo::init(&["--initial-branch", name]);
        user.write("a.txt", "a");
        let repo = git_for(&user).open(user.path()).await.unwrap();
        assert_eq!(repo.head().await.unwrap(), Head { branch: Some(name.into()), commit: None });
        refused(repo.snapshot_uncommitted("x").await, ErrorCode::NoCommits, "git commit");
        assert_eq!(repo.uncommitted().await.unwrap(), paths(&["a.txt"]));

        let id = user.commit("First");
        assert_eq!(repo.head().await.unwrap().commit.unwrap().id.as_str(), id);
        let branches = repo.branches().await.unwrap();
        assert_eq!((branches.local, branches.remote), (vec![name.to_owned()], vec![]));
        user.git(&["checkout", "--detach"]);
        assert_eq!(repo.head().await.unwrap().branch, None);
    }
}

#[tokio::test]
async fn names_resolve_and_are_never_options() {
    let f = Fixture::new().await;
    f.git(&["tag", "--annotate", "--message", "old", "main"]);
    let second = f.commit("Second");
    assert_eq!(f.repo.resolve("main").await.unwrap().id.as_str(), second);
    assert_eq!(f.repo.resolve(&second[..10]).await.unwrap().tree, f.id("HEAD^{tree}"));
    for name in ["HEAD~1", "refs/tags/main"] {
        assert_eq!(f.repo.resolve(name).await.unwrap().id, f.spec.start);
    }
    for name in
        ["", "nope", "--all", "HEAD\nHEAD", "HEAD:a.txt", "@{upstream}", "a b", "HEAD~1..HEAD"]
    {
        refused(f.repo.resolve(name).await, ErrorCode::UnknownRef, "no branch");
    }
}

#[tokio::test]
async fn branches_come_newest_first_without_aliases() {
    let f = Fixture::new().await;
    let old = format!(
        "tree {}\nauthor A <a@b> 1 +0000\ncommitter A <a@b> 1 +0000\n\nOld\n",
        f.id("HEAD^{tree}")
    );
    f.write(f.beside("old"), old);
    f.git(&["branch", "aged", &f.git(&["hash-object", "-t", "commit", "-w", "../old"])]);
    f.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    f.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main"]);
    let branches = f.repo.branches().await.unwrap();
    assert_eq!(branches.local, ["main", "aged"]);
    assert_eq!(branches.remote, ["origin/main"]);
}

#[tokio::test]
async fn a_free_branch_name_can_be_made() {
    let f = Fixture::new().await;
    for taken in ["fix", "fix-2", "topic/one", "Loud"] {
        f.git(&["branch", taken]);
    }
    let cases = [
        ("new", "new"),
        ("fix", "fix-3"),
        ("topic", "topic-2"),
        ("fix/x", "fix-x"),
        ("loud", "loud-2"),
    ];
    for (wanted, free) in cases {
        assert_eq!(f.repo.free_branch_name(wanted).await.unwrap(), free);
        f.git(&["branch", free]);
    }
}

#[tokio::test]
async fn branch_names_are_judged_as_git_judges_them() {
    let f = Fixture::new().await;
    let pieces = ["a", ".", "/", "-", "@", "{", ".lock", " ", "*", "é"];
    for name in pieces.iter().flat_map(|one| pieces.map(|two| format!("{one}{two}"))) {
        let git_accepts =
            f.try_git_in(f.path(), &["check-ref-format", "--branch", &name]).status.success();
        assert_eq!(f.repo.free_branch_name(&name).await.is_ok(), git_accepts, "{name:?}");
    }
}

#[tokio::test]
async fn only_regular_files_of_bounded_size_are_read() {
    let f = Fixture::new().await;
    symlink("a.txt", f.path().join("link")).unwrap();
    f.write("huge", vec![b'x'; 17 << 20]);
    let at = f.commit("More").parse().unwrap();
    let names = ["a.txt", "link", "src", "src/c.txt", "no/such file", "a.txt/x"];
    let expected =
        [Some(LINES), None, None, Some("c\n"), None, None].map(|text| text.map(Vec::from));
    assert_eq!(f.repo.read_files(&at, &names).await.unwrap(), expected);
    refused(f.repo.read_files(&at, &["huge"]).await, ErrorCode::TooLarge, "huge");
    let top = f.repo.top_level(&at).await.unwrap();
    assert_eq!(top, [".gitignore", "a.txt", "b.txt", "huge", "link", "src"]);
}

#[tokio::test]
async fn history_is_counted_and_listed() {
    let f = Fixture::new().await;
    f.git(&["mv", "a.txt", "moved.txt"]);
    f.commit("Move");
    f.write("b.txt", "x\ny\n");
    f.write("image", b"\0\x01");
    let tip = f.commit("Edit\n\nBody").parse().unwrap();
    let totals = f.repo.totals(&f.spec.start, &tip).await.unwrap();
    assert_eq!(totals, ChangeTotals { files: 3, additions: 2, deletions: 1 });
}

#[tokio::test]
async fn untracked_files_match_without_a_search_of_ignored_folders() {
    let f = Fixture::new().await;
    f.write(".gitignore", ".env\nnode_modules/\nlocal/\n");
    let files = ".env api/.env node_modules/p/.env local/a/key local/b notes.md skip/.env";
    files.split(' ').for_each(|name| f.write(name, "x"));
    let find = async |patterns: &[&str]| {
        let patterns: Vec<_> = patterns.iter().map(ToString::to_string).collect();
        let found = f.repo.untracked_matching(&patterns).await.unwrap().into_iter();
        found.map(|file| format!("{} {}", file.path, file.ignored)).collect::<Vec<_>>()
    };
    assert_eq!(find(&["# note", ".env", "!skip/.env"]).await, [".env true", "api/.env true"]);
    assert_eq!(find(&["./.env", "*.md", "a.txt"]).await, [".env true", "notes.md false"]);
    assert_eq!(find(&["local/"]).await, ["local/a/key true", "local/b true"]);
    assert_eq!(find(&["local/a/key"]).await, ["local/a/key true"]);
    assert_eq!(find(&["local/**/key"]).await, ["local/a/key true"]);
    assert!(find(&["../repo/.env", "no/such"]).await.is_empty());
    assert!(!f.repo.paths().await.unwrap().contains(&paths(&[".env"])[0]));
    assert!(f.repo.paths().await.unwrap().contains(&paths(&["notes.md"])[0]));
}

#[tokio::test]
async fn a_snapshot_carries_uncommitted_work_and_changes_nothing() {
    let f = Fixture::new().await;
    assert_eq!(f.repo.snapshot_uncommitted("run/start").await.unwrap().commit, None);
    f.write("a.txt", "staged\n");
    f.write("key.pem", "secret");
    f.git(&["add", "."]);
    fs::remove_file(f.path().join("b.txt")).unwrap();
    ["new.txt", ".env", "debug.log", "other/file"].iter().for_each(|name| f.write(name, "x"));
    f.git(&["init", "other"]);
    let before = (f.status(), fs::read(f.path().join(".git/index")).unwrap());

    let snapshot = f.repo.snapshot_uncommitted("run/start").await.unwrap();
    assert_eq!(snapshot.left_out, paths(&[".env", "key.pem"]));
    assert_eq!(snapshot.commit.as_ref().unwrap().id, f.id("refs/muster/run/start"));
    assert_eq!(f.id("refs/muster/run/start^"), f.spec.start);
    assert_eq!(f.files("refs/muster/run/start"), [".gitignore", "a.txt", "new.txt", "src/c.txt"]);
    assert_eq!((f.status(), fs::read(f.path().join(".git/index")).unwrap()), before);
    assert_eq!(f.repo.snapshot_uncommitted("run/start").await.unwrap(), snapshot);
}
