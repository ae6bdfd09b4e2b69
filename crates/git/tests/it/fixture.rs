//! A repository with Muster's view of it beside git's own.

use std::{
    fmt::Debug,
    fs,
    ops::Deref,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use muster_git::{Git, GitError, MergeSpec, Oid, RepoPath, Repository, Worktree, WorktreeSpec};
use muster_process::Programs;
use muster_protocol::{Error, ErrorCode};
use muster_testkit::TestRepo;

pub const BRANCH: &str = "muster/task";
pub const PIN: &str = "refs/muster/run/task";
pub const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

pub struct Fixture {
    pub user: TestRepo,
    pub repo: Repository,
    pub spec: WorktreeSpec,
}

impl Deref for Fixture {
    type Target = TestRepo;

    fn deref(&self) -> &TestRepo {
        &self.user
    }
}

pub fn git_for(user: &TestRepo) -> Git {
    Git::new(Programs::open(user.beside("programs")).unwrap())
}

pub fn sample() -> TestRepo {
    TestRepo::with_commit([
        ("a.txt", LINES),
        ("b.txt", "b\n"),
        ("src/c.txt", "c\n"),
        (".gitignore", "*.log\nnode_modules/\n"),
    ])
}

impl Fixture {
    pub async fn new() -> Self {
        Self::of(sample()).await
    }

    pub async fn of(user: TestRepo) -> Self {
        let repo = git_for(&user).open(user.path()).await.unwrap();
        let spec = WorktreeSpec {
            path: user.beside("worktrees").join("task"),
            branch: BRANCH.to_owned(),
            start: user.git(&["rev-parse", "HEAD"]).parse().unwrap(),
            pin: "run/task".to_owned(),
        };
        Self { user, repo, spec }
    }

    pub async fn worktree(&self) -> Worktree {
        self.repo.ensure_worktree(&self.spec).await.unwrap().0
    }

    /// A path in the worktree.
    pub fn inside(&self, path: impl AsRef<Path>) -> PathBuf {
        self.spec.path.join(path)
    }

    pub fn agent_writes(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        self.write(self.inside(path), text);
    }

    pub fn agent_git(&self, args: &[&str]) -> String {
        self.git_in(&self.spec.path, args)
    }

    pub fn agent_commits(&self, message: &str) -> String {
        self.agent_git(&["add", "--all", "--force"]);
        self.agent_git(&["commit", "--quiet", "--message", message]);
        self.agent_git(&["rev-parse", "HEAD"])
    }

    /// A result with these files, ready to merge into `main`.
    pub async fn result(&self, files: &[(&str, &str)]) -> MergeSpec {
        let worktree = self.worktree().await;
        files.iter().for_each(|(path, text)| self.agent_writes(path, text));
        let source = worktree.commit_all("Do the task", &[]).await.unwrap().commit.id;
        MergeSpec { source, into: "main".to_owned(), carried: None, squashed: None }
    }

    pub fn id(&self, name: &str) -> Oid {
        self.git(&["rev-parse", name]).parse().unwrap()
    }

    pub fn show(&self, revision: &str, path: &str) -> String {
        self.git(&["show", &format!("{revision}:{path}")])
    }

    pub fn files(&self, revision: &str) -> Vec<String> {
        let listing = self.git(&["ls-tree", "-r", "--name-only", revision]);
        listing.lines().map(str::to_owned).collect()
    }

    pub fn status(&self) -> String {
        self.git(&[
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=",
            "status",
            "--porcelain",
            "-uall",
        ])
    }

    pub fn hook(&self, name: &str, body: &str) {
        let hooks = self.path().join(".git/hooks");
        self.git(&["config", "core.hooksPath", hooks.to_str().unwrap()]);
        script(&hooks.join(name), body);
    }

    /// The person's branches, index and files.
    pub fn state(&self) -> impl PartialEq + Debug + use<> {
        let mut files = contents(self.path());
        files.retain(|(path, ..)| !path.starts_with(".git") || path.ends_with("index.lock"));
        (
            self.git(&["show-ref", "--head"]),
            self.git(&["ls-files", "--stage"]),
            self.status(),
            files,
        )
    }
}

/// The name, mode and content of everything under a folder.
pub fn contents(root: &Path) -> Vec<(PathBuf, u32, String)> {
    let (mut found, mut pending) = (Vec::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        let kind = fs::symlink_metadata(&path).unwrap();
        let content = if kind.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            String::new()
        } else if kind.is_symlink() {
            fs::read_link(&path).unwrap().display().to_string()
        } else {
            fs::read(&path).unwrap().escape_ascii().to_string()
        };
        found.push((
            path.strip_prefix(root).unwrap().to_owned(),
            kind.permissions().mode(),
            content,
        ));
    }
    found.sort();
    found
}

pub fn script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub fn paths(names: &[&str]) -> Vec<RepoPath> {
    names.iter().map(|name| RepoPath::parse(name).unwrap()).collect()
}

/// The error as a person gets it, which must have this code and say this.
#[track_caller]
pub fn refused<T: Debug>(outcome: Result<T, GitError>, code: ErrorCode, says: &str) -> Error {
    let error = Error::from(outcome.unwrap_err());
    let text = format!("{} {}", error.message, error.hint.as_deref().unwrap_or_default());
    assert!(error.code == code && text.contains(says), "{error:?}");
    error
}
