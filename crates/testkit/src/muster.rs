//! Drives the `muster` binary from outside, as a person or a script would.
//!
//! Each [`Muster`] has an empty home folder and an environment of its own, so it meets no
//! credential or setting of whoever runs the tests. What it starts ends when it is dropped.

mod running;
mod server;

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
    process::{Command, Stdio},
};

use tempfile::TempDir;

use crate::find_program;

pub use running::{Output, Running};
pub use server::{Api, Response, Server};

const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/sbin:/sbin";
/// Taken from the caller's PATH, since they are often installed outside the system's folders.
const TOOLS: [&str; 3] = ["git", "node", "npm"];

pub struct Muster {
    binary: PathBuf,
    root: PathBuf,
    directory: PathBuf,
    environment: BTreeMap<OsString, OsString>,
    _folder: TempDir,
}

impl Muster {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let root = folder.path().canonicalize().expect("the temporary folder exists");
        for name in ["user", "bin", "scratch", "tmp"] {
            fs::create_dir(root.join(name)).expect("the temporary folder is writable");
        }
        for tool in TOOLS {
            symlink(find_program(tool), root.join("bin").join(tool)).expect("a link to a tool");
        }
        Self {
            binary: binary.into(),
            directory: root.join("scratch"),
            root: root.clone(),
            environment: BTreeMap::new(),
            _folder: folder,
        }
        .env("HOME", root.join("user"))
        .env("MUSTER_HOME", root.join("state"))
        .env("TMPDIR", root.join("tmp"))
        .env("PATH", format!("{}:{SYSTEM_PATH}", root.join("bin").display()))
        .env("LANG", "C.UTF-8")
        .env("GIT_CONFIG_NOSYSTEM", "1")
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.insert(name.into(), value.as_ref().into());
        self
    }

    /// Commands start in `directory` instead of [`Self::scratch`].
    #[must_use]
    pub fn current_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = directory.into();
        self
    }

    /// Puts a `git` first on `PATH` that counts its starts for [`Self::git_calls`].
    #[must_use]
    pub fn counting_git(self) -> Self {
        let (shim, count) = (self.bin().join("git"), self.root.join("git-calls"));
        let (real, count) = (find_program("git"), count.display());
        let note = format!("printf '%s\\0' \"$*\" >> '{count}'");
        let script = format!("#!/bin/sh\n{note}\nexec '{}' \"$@\"\n", real.display());
        fs::remove_file(&shim).expect("git is linked");
        fs::write(&shim, script).expect("the temporary folder is writable");
        fs::set_permissions(&shim, fs::Permissions::from_mode(0o755)).expect("the file is ours");
        self
    }

    pub fn git_calls(&self) -> u64 {
        self.git_commands().len() as u64
    }

    /// The arguments of each git that was started, oldest first.
    pub fn git_commands(&self) -> Vec<String> {
        let noted = fs::read(self.root.join("git-calls")).unwrap_or_default();
        String::from_utf8_lossy(&noted).split_terminator('\0').map(str::to_owned).collect()
    }

    /// `MUSTER_HOME`.
    pub fn home(&self) -> PathBuf {
        self.directory.join(&self.environment[OsStr::new("MUSTER_HOME")])
    }

    /// `HOME`.
    pub fn user_home(&self) -> PathBuf {
        self.root.join("user")
    }

    /// The first folder on `PATH`.
    pub fn bin(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// A folder for the test's own files, outside any repository.
    pub fn scratch(&self) -> PathBuf {
        self.root.join("scratch")
    }

    /// Any program, in the environment that the binary gets.
    #[expect(clippy::disallowed_methods, reason = "tests start the product itself")]
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.environment).current_dir(&self.directory);
        command
    }

    /// The binary with `args`, to be adjusted and given to [`Running::start`].
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(args);
        command
    }

    /// Runs a command to its end, with nothing on its standard input.
    pub fn cli(&self, args: &[&str]) -> Output {
        self.spawn(args).finish()
    }

    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::start(self.command(args))
    }

    /// Starts a command on a pseudo-terminal. All that it prints counts as standard output.
    pub fn spawn_on_terminal(&self, args: &[&str]) -> Running {
        Running::start_on_terminal(self.command(args))
    }

    /// Starts `muster serve` on a free port and waits until it is ready.
    pub fn serve(&self, extra: &[&str]) -> Server {
        let args = ["serve", "--listen", "127.0.0.1:0", "--no-open", "--json"];
        Server::ready(self.spawn(&[&args, extra].concat()))
    }
}

impl Drop for Muster {
    /// Any start reaps the programs that a killed hub left behind.
    fn drop(&mut self) {
        let records = fs::read_dir(self.home().join("programs"));
        if records.is_ok_and(|mut records| records.next().is_some()) {
            let mut reap = self.command(&["runs", "list"]);
            reap.current_dir(&self.root).env("MUSTER_HOME", self.home());
            let _ = reap.stdin(Stdio::null()).output();
        }
    }
}
