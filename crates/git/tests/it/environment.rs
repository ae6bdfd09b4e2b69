//! Other machines: hostile settings, other repository formats, and no git at all.

use std::{env, path::Path, process::Command, thread};

use muster_git::Git;
use muster_process::Programs;
use muster_protocol::ErrorCode;
use muster_testkit::TestRepo;

use crate::fixture::{BRANCH, Fixture, LINES, git_for, refused, sample};

const INSIDE: &str = "TEST_HAS_ITS_ENVIRONMENT";
const HOSTILE: &str = "
[core]
  abbrev = 4
  attributesFile = ~/attributes
  bigFileThreshold = 1
  commentChar = D
  ignoreStat = true
  pager = false
  quotePath = false
  splitIndex = true
  untrackedCache = true
[color]
  ui = always
[diff]
  algorithm = patience
  context = 0
  external = false
  ignoreSubmodules = all
  interHunkContext = 9
  mnemonicPrefix = true
  noprefix = true
  orderFile = /missing
  relative = true
  renameLimit = 1
  renames = false
  suppressBlankEmpty = true
[status]
  renames = copies
  showStash = true
  showUntrackedFiles = no
[i18n]
  commitEncoding = ISO-8859-1
  logOutputEncoding = UTF-16
[log]
  showSignature = true
[merge]
  autoStash = true
  ff = only
  verifySignatures = true
[branch]
  autoSetupMerge = always
[worktree]
  guessRemote = true
[safe]
  bareRepository = explicit
[user]
  useConfigOnly = true
";

/// A test cannot change its own environment safely, so it runs again in a child that has `vars`
/// and `home`. Says whether this is that child.
fn is_child_with(vars: &[(&str, &str)], home: &[(&str, &str)]) -> bool {
    if env::var_os(INSIDE).is_some() {
        return true;
    }
    let folder = tempfile::tempdir().unwrap();
    home.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    #[expect(clippy::disallowed_methods, reason = "this starts the test binary itself")]
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap())
        .env("HOME", folder.path())
        .envs([(INSIDE, "1"), ("GIT_CONFIG_NOSYSTEM", "1")])
        .envs(vars.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("1 passed"), "{report}");
    false
}

/// From a worktree to a merge and an archive. Returns every patch of the review.
async fn whole_run(user: TestRepo) -> String {
    let f = Fixture::of(user).await;
    f.change_everything().await;
    let shown = String::from_utf8_lossy(&f.patches().await).into_owned();
    let worktree = f.worktree().await;
    let commit = worktree.commit_all("Déjà vu", &[]).await.unwrap().commit;
    assert!(f.git(&["cat-file", "commit", commit.id.as_str()]).ends_with("\n\nDéjà vu"));
    assert_eq!(f.repo.read_files(&commit.id, &["empty"]).await.unwrap(), [Some(vec![])]);
    f.agent_writes(".env", "secret");
    f.agent_commits("Leak");
    let spec = f.result(&[("latin", "second turn")]).await;
    assert!(!f.files(BRANCH).contains(&".env".to_owned()));
    let scratch = f.repo.scratch_checkout(&f.beside("scratch"), &commit.id).await.unwrap();
    f.repo.discard_scratch(scratch.path()).await.unwrap();
    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert_eq!((f.read("latin"), f.status()), ("second turn".into(), String::new()));
    worktree.remove(&[]).await.unwrap();
    shown
}

#[tokio::test]
async fn hostile_settings_change_nothing() {
    const EXPECTED: &str = "EXPECTED_REVIEW";
    let shown = whole_run(sample()).await;
    let vars = [
        (EXPECTED, &*shown),
        ("GIT_DIFF_OPTS", "-u0"),
        ("GIT_DIR", "/missing"),
        ("GIT_EXTERNAL_DIFF", "false"),
        ("GIT_GLOB_PATHSPECS", "1"),
        ("GIT_INDEX_FILE", "/missing/index"),
        ("LANGUAGE", "de"),
    ];
    if is_child_with(&vars, &[(".gitconfig", HOSTILE), ("attributes", "* -diff\n")]) {
        assert_eq!(shown, env::var(EXPECTED).unwrap());
    }
}

#[tokio::test]
async fn sha256_repositories_work() {
    let user = TestRepo::init(&["--object-format=sha256"]);
    [("a.txt", LINES), ("b.txt", "b\n"), ("src/c.txt", "c\n")]
        .iter()
        .for_each(|(p, t)| user.write(p, t));
    assert_eq!(user.commit("First").len(), 64);
    whole_run(user).await;
}

#[tokio::test]
async fn a_sparse_checkout_keeps_the_files_it_does_not_show() {
    let user = sample();
    user.git(&["sparse-checkout", "set", "--sparse-index", "docs"]);
    let f = Fixture::of(user).await;
    let spec = f.result(&[("docs/new", "x"), ("outside/new", "x")]).await;
    assert_eq!(f.git(&["diff", "--name-only", "main", BRANCH]), "docs/new\noutside/new");
    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert_eq!((f.read("docs/new"), f.status()), ("x".into(), String::new()));
    assert!(!f.path().join("src").exists());
    f.worktree().await.remove(&[]).await.unwrap();
}

#[tokio::test]
async fn only_the_merge_needs_an_identity() {
    if is_child_with(&[], &[(".gitconfig", "[user]\nuseConfigOnly = true\n")]) {
        let f = Fixture::new().await;
        f.git(&["config", "--remove-section", "user"]);
        let spec = f.result(&[("new.txt", "x")]).await;
        refused(f.repo.merge(&spec, false, "Merge").await, ErrorCode::MergeRefused, "user.email");
        assert_eq!(f.status(), "");
    }
}

#[tokio::test]
async fn a_filter_of_the_persons_own_runs_in_a_review() {
    if is_child_with(&[], &[(".gitconfig", "[filter \"up\"]\nclean = tr a-z A-Z\n")]) {
        let f = Fixture::new().await;
        f.result(&[(".gitattributes", "new filter=up\n")]).await;
        f.git(&["config", "filter.up.clean", "echo overridden"]);
        f.agent_writes("new", "x\n");
        assert!(f.patches().await.ends_with(b"\n+X\n"));
    }
}

#[tokio::test]
async fn a_repository_of_another_owner_says_how_to_trust_it() {
    if is_child_with(&[("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")], &[]) {
        let user = sample();
        refused(git_for(&user).open(user.path()).await, ErrorCode::NotGit, "safe.directory");
    }
}

#[tokio::test]
async fn a_missing_git_says_where_muster_looked() {
    if is_child_with(&[("PATH", "/no/such/folder")], &[]) {
        let records = tempfile::tempdir().unwrap();
        let git = Git::new(Programs::open(records.path()).unwrap());
        refused(git.version().await, ErrorCode::GitFailed, "/no/such/folder");
        refused(git.open(Path::new("/")).await, ErrorCode::GitFailed, "Install git");
    }
}
