//! A project in a temporary folder, and a command run in it under a probe.

#![expect(clippy::disallowed_methods, reason = "runs the command as the evidence crate would")]

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use muster_runners::{Outcome, Planted, Probe, Report, Setting, plant};
use muster_testkit::test_runners;
use tempfile::TempDir;

pub struct Project {
    pub root: PathBuf,
    pub others: Vec<PathBuf>,
    pub variables: Vec<(&'static str, OsString)>,
    folder: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub report: Report,
    pub shown: String,
    pub has_passed: bool,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("the checkout");
        fs::create_dir(&root).unwrap();
        let project = Self { root, others: Vec::new(), variables: Vec::new(), folder };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn run(&self, command: &str) -> Run {
        self.run_only(command, None)
    }

    pub fn run_only(&self, line: &str, only: Option<&Planted>) -> Run {
        let runners = test_runners();
        let scratch = tempfile::Builder::new().prefix("a run").tempdir_in(&self.folder).unwrap();
        let (checkout, search_path) = (&self.root, &runners.search_path);
        let setting =
            Setting { checkout, scratch: scratch.path(), others: &self.others, search_path, only };
        let mut probe = Probe::new(&setting).unwrap();
        let inherited = |name: &str| Some(self.variables.iter().find(|it| it.0 == name)?.1.clone());
        let mut child = Command::new("/bin/sh")
            .args(["-c", &format!("exec 2>&1; {line}")])
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.folder.path())
            .envs(runners.variables.clone())
            .envs(self.variables.clone())
            .envs(probe.env_over(&inherited))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut output, mut chunk) = (child.stdout.take().unwrap(), vec![0; 64 << 10]);
        let mut shown = String::new();
        while let length @ 1.. = output.read(&mut chunk).unwrap() {
            let heard = probe.hear(&String::from_utf8_lossy(&chunk[..length]));
            shown.push_str(if shown.len() < 1 << 20 { &heard } else { "" });
        }
        let has_passed = child.wait().unwrap().success();
        Run { report: probe.report(), shown, has_passed }
    }

    /// Plants a test in `file`, and checks that it fails while next to nothing else runs.
    #[track_caller]
    pub fn assert_catches_planted(&self, command: &str, report: &Report, file: &str) -> Planted {
        let planted = plant(&self.root, report, "sums_up_4f2a", &[file.to_owned()]).unwrap();
        assert_eq!(planted.path, file);
        assert!(!planted.has_failed(report));
        let original = fs::read(self.root.join(file)).unwrap();
        self.write(file, &planted.content);
        let run = self.run_only(command, Some(&planted));
        self.write(file, original);
        assert!(planted.has_failed(&run.report) && !run.has_passed, "{run:#?}\n{}", run.shown);
        let ran = run.report.tests.values().filter(|test| test.outcome != Outcome::Skipped);
        assert_eq!(ran.count(), 1, "{run:#?}");
        planted
    }
}

impl Run {
    /// Compares the whole result with lines such as `passed NAME` and `unloaded UNIT`.
    #[track_caller]
    pub fn assert(&self, runners: &str, expected: &[&str]) -> &Self {
        let Report { tests, unloaded, problem, .. } = &self.report;
        let tests = tests.iter().map(|(name, test)| match test.outcome {
            Outcome::Passed => format!("passed {name}"),
            Outcome::Failed => format!("failed {name}"),
            Outcome::Skipped => format!("skipped {name}"),
        });
        let unloaded = unloaded.iter().map(|it| format!("unloaded {}", it.unit));
        let problem = problem.iter().map(|problem| format!("problem {problem}"));
        let mut actual: Vec<_> = tests.chain(unloaded).chain(problem).collect();
        actual.extend(self.report.is_cut_short.then(|| "cut short".to_owned()));
        let mut expected = expected.to_vec();
        actual.sort();
        expected.sort_unstable();
        assert_eq!(actual, expected, "{}", self.shown);
        assert_eq!(
            Vec::from_iter(self.report.runners.clone()).join(", "),
            runners,
            "{}",
            self.shown
        );
        self
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) -> &Self {
        assert!(self.shown.contains(text), "no {text:?} in:\n{}", self.shown);
        self
    }

    /// The message of a test or of what did not load.
    #[track_caller]
    pub fn assert_says(&self, name: &str, text: &str) -> &Self {
        let unloaded = self.report.unloaded.iter().find(|it| it.unit == name);
        let message = unloaded.map_or_else(|| &self.report.tests[name].message, |it| &it.message);
        assert!(message.contains(text), "no {text:?} in {message:?}\n{}", self.shown);
        self
    }

    pub fn place(&self, name: &str) -> (Option<&str>, Option<u32>) {
        (self.report.tests[name].file.as_deref(), self.report.tests[name].line)
    }
}
