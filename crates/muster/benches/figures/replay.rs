//! Records every program that one run starts, and plays them again as a plain shell script.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::Instant,
};

use muster_testkit::{Muster, TestRepo, find_program};

use crate::{milliseconds, muster, run};

const RECORDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/figures/record.sh");
/// Commits get the same ids in every replay.
const DATE: &str = "2026-01-01T00:00:00Z";

pub struct Replay {
    pub git_commands: usize,
    muster: Muster,
    repo: TestRepo,
    script: PathBuf,
    branch: String,
    commit: String,
}

impl Replay {
    pub fn record() -> Self {
        let muster = muster().env("GIT_AUTHOR_DATE", DATE).env("GIT_COMMITTER_DATE", DATE);
        let calls = muster.scratch().join("calls");
        let recorded =
            |command: &str| format!("sh {} {} {command}", quote(RECORDER), quote(&calls));
        let (git, shim) = (find_program("git"), muster.bin().join("git"));
        fs::create_dir(&calls).unwrap();
        fs::remove_file(&shim).unwrap();
        fs::write(&shim, format!("#!/bin/sh\nexec {} \"$@\"\n", recorded(&quote(&git)))).unwrap();
        fs::set_permissions(&shim, fs::Permissions::from_mode(0o755)).unwrap();

        let server = muster.serve(&[]);
        let agent = recorded(&format!("sh {}", quote(run::AGENT)));
        let check = recorded(&format!("sh -c {}", quote(run::CHECK)));
        // The first run also asks for git's version, which a hub does only once.
        let first = run::prepare(&muster, "recorded", &["sh", "-c", &agent]);
        run::once(&muster, &first, "recorded", &check);
        fs::write(calls.join("order"), "").unwrap();
        let repo = run::repository();
        copy(&muster, repo.path(), &repo.beside("pristine"));
        let (run, _) = run::once(&muster, &repo, "recorded", &check);
        drop(server);
        fs::remove_file(&shim).unwrap();

        let order = fs::read_to_string(calls.join("order")).unwrap();
        let lines: Vec<_> = order.lines().map(|call| script_line(Path::new(call))).collect();
        let script = muster.scratch().join("replay.sh");
        fs::write(&script, lines.concat()).unwrap();
        let result = |field: &str| run["results"][0][field].as_str().unwrap().to_owned();
        let is_git = format!("exec {} ", quote(&git));
        Self {
            git_commands: lines.iter().filter(|line| line.contains(&is_git)).count(),
            branch: result("branch"),
            commit: result("commit"),
            muster,
            repo,
            script,
        }
    }

    /// The milliseconds that the script takes, from the state that the recorded run met.
    pub fn play(&self) -> f64 {
        let made = ["worktrees", "checkouts"].map(|name| self.muster.home().join(name));
        for folder in made.iter().map(PathBuf::as_path).chain([self.repo.path()]) {
            let _ = fs::remove_dir_all(folder);
        }
        copy(&self.muster, &self.repo.beside("pristine"), self.repo.path());
        self.repo.git(&["update-index", "--refresh"]);

        let started = Instant::now();
        let output = self.muster.program("sh").arg(&self.script).output().unwrap();
        let time = milliseconds(started);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(self.repo.git(&["rev-parse", &self.branch]), self.commit);
        time
    }
}

/// Runs one recorded call again, and ends the script unless it exits as it did then.
fn script_line(call: &Path) -> String {
    let read = |name| fs::read_to_string(call.join(name)).unwrap_or_default();
    let words = read("words");
    let words: Vec<_> = words.split_terminator('\0').collect();
    let [folder, index, objects, command @ ..] = &words[..] else {
        panic!("{} is cut off", call.display())
    };

    // Muster makes private indexes and object folders and deletes checkouts itself, so the script has to as well.
    let mut prelude = String::new();
    if let Some(parent) = Path::new(index).parent() {
        prelude += &format!("[ -d {0} ] || mkdir -p {0}\n", quote(parent));
    }
    if call.join("index").exists() {
        prelude +=
            &format!("[ -f {0} ] || cp -p {1} {0}\n", quote(index), quote(call.join("index")));
    }
    if let Some(parent) = Path::new(objects).parent() {
        prelude +=
            &format!("[ -d {0} ] || cp -R {1} {0}\n", quote(parent), quote(call.join("objects")));
    }
    if let [.., path, "--detach", _] = command {
        let registry = quote(Path::new(folder).join(".git/worktrees"));
        let name = quote(Path::new(path).file_name().unwrap());
        prelude += &format!("[ ! -d {0} ] || rm -rf {0} {registry}/{name}\n", quote(path));
    }
    let command = shlex::try_join(command.iter().copied()).unwrap();
    let status = read("status").trim().parse().unwrap_or(0);
    format!(
        "{prelude}(cd {} || exit 99\n{}exec {command} <{} >/dev/null)\n\
         [ $? = {status} ] || {{ echo {} went otherwise >&2; exit 1; }}\n",
        quote(folder),
        read("environment"),
        quote(call.join("input")),
        quote(&command),
    )
}

fn quote(word: impl AsRef<Path>) -> String {
    shlex::try_quote(word.as_ref().to_str().unwrap()).unwrap().into_owned()
}

fn copy(muster: &Muster, from: &Path, to: &Path) {
    assert!(muster.program("cp").arg("-Rp").args([from, to]).status().unwrap().success());
}
