//! The one hardened runner. Muster's own calls name their git folder, run no hook or monitor, and
//! override the settings that would change a result. No call can prompt.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    time::Duration,
};

use muster_process::{Child, Exit, Output, ProcessError, Program, Programs};

use crate::{
    Oid,
    error::{GitError, Result},
    oid::ObjectFormat,
};

/// Long enough for a large checkout with LFS, or a hook that installs packages.
const DEADLINE: Duration = Duration::from_secs(30 * 60);
const OUTPUT_BYTES: usize = 256 << 20;
const DETAIL_CHARACTERS: usize = 4000;

const SETTINGS: &[&str] = &[
    "color.ui=false",
    "core.checkStat=default",
    "core.filesRefLockTimeout=5000",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.useReplaceRefs=false",
    "diff.orderFile=/dev/null",
    "gc.auto=0",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "maintenance.auto=false",
    "reftable.lockTimeout=5000",
    "submodule.recurse=false",
];
const OWN_ENVIRONMENT: &[(&str, &str)] = &[
    ("GIT_AUTHOR_EMAIL", "muster@localhost"),
    ("GIT_AUTHOR_NAME", "Muster"),
    ("GIT_COMMITTER_EMAIL", "muster@localhost"),
    ("GIT_COMMITTER_NAME", "Muster"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];
const UNATTENDED: &[(&str, &str)] = &[
    ("GCM_INTERACTIVE", "never"),
    ("GIT_ASKPASS", ""),
    ("GIT_EDITOR", ":"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Keeps git's messages in English without changing the locale of hooks and filters.
    ("LANGUAGE", "C"),
    ("SSH_ASKPASS_REQUIRE", "never"),
];
const UNSET: &[&str] = &[
    "GIT_ATTR_SOURCE",
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GPG_TTY",
];
const DISK_FULL: &[&str] = &["No space left on device", "quota exceeded", "Out of diskspace"];

/// Where git runs: a folder of files and the git folder that goes with it.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) programs: Programs,
    pub(crate) folder: PathBuf,
    pub(crate) git_dir: PathBuf,
    pub(crate) format: ObjectFormat,
    pub(crate) env: Vec<(&'static str, OsString)>,
    pub(crate) settings: Vec<OsString>,
}

impl Site {
    /// Another checkout, without this one's private index or settings.
    pub(crate) fn at(&self, folder: impl Into<PathBuf>, git_dir: impl Into<PathBuf>) -> Self {
        let (folder, git_dir) = (folder.into(), git_dir.into());
        Self { folder, git_dir, env: Vec::new(), settings: Vec::new(), ..self.clone() }
    }

    pub(crate) fn with_env(&self, name: &'static str, value: impl Into<OsString>) -> Self {
        let mut site = self.clone();
        site.env.push((name, value.into()));
        site
    }

    pub(crate) fn with_settings(
        &self,
        settings: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let mut site = self.clone();
        site.settings.extend(settings.into_iter().map(Into::into));
        site
    }

    /// A call of Muster's own.
    pub(crate) fn git(&self, args: &[&str]) -> Call {
        let mut call = self.call(args, SETTINGS);
        call.env.extend(OWN_ENVIRONMENT.iter().map(|(name, value)| (*name, value.into())));
        call.env.push(("GIT_DIR", self.git_dir.clone().into()));
        call.env.push(("GIT_WORK_TREE", self.folder.clone().into()));
        call
    }

    /// A call on a person's behalf, with their identity, hooks and signing. Like git, it spares
    /// the hooks of a main checkout a `GIT_DIR`, which misdirects any git that they run elsewhere.
    pub(crate) fn git_as_person(&self, args: &[&str]) -> Call {
        let mut call = self.call(args, &["i18n.commitEncoding=UTF-8"]);
        if self.git_dir == self.folder.join(".git") {
            call.env
                .extend(self.folder.parent().map(|top| ("GIT_CEILING_DIRECTORIES", top.into())));
        } else {
            call.env.push(("GIT_DIR", self.git_dir.clone().into()));
        }
        call.login_path = true;
        call
    }

    fn call(&self, args: &[&str], settings: &[&str]) -> Call {
        let settings = settings.iter().map(OsString::from).chain(self.settings.clone()).collect();
        Call { settings, env: self.env.clone(), ..Call::new(&self.programs, &self.folder, args) }
    }
}

#[must_use]
pub(crate) struct Call {
    programs: Programs,
    folder: PathBuf,
    settings: Vec<OsString>,
    args: Vec<OsString>,
    env: Vec<(&'static str, OsString)>,
    input: Vec<u8>,
    limit: usize,
    deadline: Duration,
    login_path: bool,
}

impl Call {
    /// A call that is not tied to a repository yet.
    pub(crate) fn new(programs: &Programs, folder: &Path, args: &[&str]) -> Self {
        Self {
            programs: programs.clone(),
            folder: folder.to_owned(),
            settings: Vec::new(),
            args: args.iter().map(OsString::from).collect(),
            env: Vec::new(),
            input: Vec::new(),
            limit: OUTPUT_BYTES,
            deadline: DEADLINE,
            login_path: false,
        }
    }

    pub(crate) fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub(crate) fn env(mut self, name: &'static str, value: &str) -> Self {
        self.env.push((name, value.into()));
        self
    }

    pub(crate) fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub(crate) fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    pub(crate) fn deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// Runs git, whatever its exit.
    pub(crate) async fn output(&self) -> Result<Output> {
        if self.login_path {
            self.programs.search_path().await;
        }
        // Boxed, since every future that runs git would otherwise be as large as this one.
        let output = Box::pin(self.programs.output(self.program(), &self.input, self.limit)).await;
        output.map_err(|cause| self.not_started(cause))
    }

    /// Starts git, and leaves its streams to the caller.
    pub(crate) async fn spawn(&self) -> Result<Child> {
        self.programs.spawn(self.program()).await.map_err(|cause| self.not_started(cause))
    }

    fn not_started(&self, cause: ProcessError) -> GitError {
        if self.folder.is_dir() {
            cause.into()
        } else {
            GitError::Missing { path: self.folder.clone() }
        }
    }

    /// The whole output of a call that must succeed.
    pub(crate) async fn run(self) -> Result<Vec<u8>> {
        let output = self.output().await?;
        self.accept(output)
    }

    /// For a call that exits with 1 to say "no" or "none".
    pub(crate) async fn optional(self) -> Result<Option<Vec<u8>>> {
        let output = self.output().await?;
        if output.exit == Exit::Code(1) { Ok(None) } else { self.accept(output).map(Some) }
    }

    pub(crate) async fn oid(self) -> Result<Oid> {
        Oid::read(&self.run().await?)
    }

    pub(crate) async fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.run().await?.trim_ascii_end()).into_owned())
    }

    pub(crate) fn accept(&self, output: Output) -> Result<Vec<u8>> {
        if output.exit.success() && !output.truncated {
            Ok(output.stdout)
        } else {
            Err(self.failure(&output))
        }
    }

    pub(crate) fn failure(&self, output: &Output) -> GitError {
        let command = self.args.first().map(|name| name.display().to_string()).unwrap_or_default();
        if output.truncated {
            let what = format!("The output of `git {command}`");
            return GitError::TooLarge { what, bytes: self.limit };
        }
        if DISK_FULL.iter().any(|sign| output.stderr.contains(sign)) {
            return GitError::StorageFull;
        }
        let said = last_words(&output.stderr);
        let detail = match output.exit {
            Exit::Code(_) if !said.is_empty() => said.to_owned(),
            exit => format!("it {exit}. {said}").trim_end().to_owned(),
        };
        GitError::Failed { command, detail }
    }

    fn program(&self) -> Program {
        let settings = self.settings.iter().flat_map(|setting| [OsStr::new("-c"), setting]);
        let program = Program::new("git", self.deadline).args(settings).args(&self.args);
        let program = UNSET.iter().fold(program, Program::env_remove);
        let program = UNATTENDED.iter().fold(program, |all, (name, value)| all.env(name, value));
        let program = self.env.iter().fold(program, |all, (name, value)| all.env(name, value));
        program.cwd(&self.folder).spare_descendants()
    }
}

/// The end of what a program printed, which is where it says what went wrong.
pub(crate) fn last_words(text: &str) -> &str {
    let text = text.trim();
    text.char_indices().nth_back(DETAIL_CHARACTERS).map_or(text, |(start, _)| &text[start..])
}
