//! A real git repository in a temporary folder, untouched by the user's git configuration.

#![expect(clippy::disallowed_methods, reason = "tests use git itself as the oracle")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// A repository on the branch `main`, with an identity of its own. Its helpers panic on failure.
#[derive(Debug)]
pub struct TestRepo {
    path: PathBuf,
    _folder: TempDir,
}

impl TestRepo {
    /// A repository with no commits.
    pub fn empty() -> Self {
        Self::init(&[])
    }

    /// A repository with no commits, made with extra `git init` options.
    pub fn init(options: &[&str]) -> Self {
        let folder = TempDir::new().expect("make a temporary folder");
        // Git reports real paths, and the temporary folder is behind a link on macOS.
        let path = folder.path().canonicalize().expect("resolve the folder").join("repo");
        fs::create_dir(&path).expect("make the repository's folder");
        let repo = Self { path, _folder: folder };
        repo.git(&[&["init", "--quiet", "--initial-branch=main"], options].concat());
        repo.git(&["config", "user.name", "Test User"]);
        repo.git(&["config", "user.email", "user@example.com"]);
        repo
    }

    /// A repository whose one commit holds these files.
    pub fn with_commit<P: AsRef<Path>, T: AsRef<[u8]>>(
        files: impl IntoIterator<Item = (P, T)>,
    ) -> Self {
        let repo = Self::empty();
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.commit("Initial commit");
        repo
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A path next to the repository, which is removed along with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }

    /// Writes a file and the folders above it. `path` is relative to the repository, or absolute.
    pub fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("make folders");
        fs::write(&path, text).unwrap_or_else(|cause| panic!("write {path:?}: {cause}"));
    }

    /// Reads a file. `path` is relative to the repository, or absolute.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path.join(path);
        fs::read_to_string(&path).unwrap_or_else(|cause| panic!("read {path:?}: {cause}"))
    }

    /// Commits everything and returns the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs git in the repository and returns its output without the last line break.
    pub fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.path, args)
    }

    /// Runs git in another folder, such as a worktree.
    pub fn git_in(&self, folder: &Path, args: &[&str]) -> String {
        let output = self.try_git_in(folder, args);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {args:?} failed: {complaint}");
        String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()
    }

    /// Runs a git command that may fail.
    pub fn try_git_in(&self, folder: &Path, args: &[&str]) -> Output {
        Command::new("git")
            .args(args)
            .current_dir(folder)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_EDITOR", "true")
            .stdin(Stdio::null())
            .output()
            .expect("start git")
    }
}
