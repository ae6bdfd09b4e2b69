//! What Muster adds to a run, when the agent and the check take no time.

use std::time::Instant;

use muster_testkit::{Muster, TestRepo};
use serde_json::Value;

use crate::{figure, medians, milliseconds, muster, replay::Replay, section};

pub const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/figures/agent.sh");
pub const CHECK: &str = "test -f made.txt";
const FILES: usize = 200;
const ROUNDS: usize = 15;
const TARGET_RATIO: f64 = 2.0;

/// The least that a person would type for the same result. It keeps no journal and pins nothing.
const BY_HAND: &str = r#"set -e
git worktree add --quiet -b "by-hand-$$" "$1/work-$$"
cd "$1/work-$$"
echo '{"id":1,"method":"session/prompt"}' | sh "$2"
git add --all
git commit --quiet --message "Make a file"
git worktree add --quiet --detach "$1/check-$$"
(cd "$1/check-$$" && sh -c "$3")
git worktree remove --force "$1/check-$$""#;

/// Adds `command` as an agent, and makes a repository for it.
pub fn prepare(muster: &Muster, agent: &str, command: &[&str]) -> TestRepo {
    muster.cli(&[&["agents", "add", agent, "--acp", "--"], command].concat()).expect_code(0);
    repository()
}

pub fn repository() -> TestRepo {
    let file = |n| (format!("src/{}/{n}.txt", n % 10), format!("line {n}\n").repeat(100));
    TestRepo::with_commit((0..FILES).map(file))
}

/// The run, and the milliseconds that `muster run` took.
pub fn once(muster: &Muster, repo: &TestRepo, agent: &str, check: &str) -> (Value, f64) {
    let mut command = muster.command(&["run", "Make a file", "--trust", "full", "--json"]);
    command.args(["--agent", agent, "--check", check]).current_dir(repo.path());
    let started = Instant::now();
    let output = command.output().unwrap();
    let time = milliseconds(started);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (serde_json::from_slice(&output.stdout).unwrap(), time)
}

pub fn measure() {
    let replay = Replay::record();
    section(
        "A run with an instant agent and check",
        &format!(
            "The whole of `muster run`, in a repository of {FILES} files. The script replays the {} \
             git commands,\nthe agent and the check that a recorded run started, one after \
             another, and must reach the same commit.\nMedian of {ROUNDS}.",
            replay.git_commands
        ),
    );
    let [served, alone] = [muster(), muster()];
    let _server = served.serve(&[]);
    for muster in [&served, &alone] {
        once(muster, &prepare(muster, "instant", &["sh", AGENT]), "instant", CHECK);
    }
    // A new repository each time, so that no check is answered from an earlier run.
    let timed = |muster| once(muster, &repository(), "instant", CHECK).1;
    let by_hand = || {
        let repo = repository();
        let mut shell = alone.program("sh");
        shell.args(["-c", BY_HAND, "sh"]).arg(repo.beside("trees")).args([AGENT, CHECK]);
        let started = Instant::now();
        assert!(shell.current_dir(repo.path()).output().unwrap().status.success());
        milliseconds(started)
    };
    let [with_hub, own_hub, script, least] =
        medians(ROUNDS, [&|| timed(&served), &|| timed(&alone), &|| replay.play(), &by_hand]);

    figure("Muster, with a hub running", with_hub, "ms", None);
    figure("Muster, starting and ending its own hub", own_hub, "ms", None);
    figure("The same commands in a script", script, "ms", None);
    figure("The shortest script by hand (5 git commands)", least, "ms", None);
    figure(
        "With a hub running, against the same commands",
        with_hub / script,
        "×",
        Some(TARGET_RATIO),
    );
    figure(
        "With its own hub, against the same commands",
        own_hub / script,
        "×",
        Some(TARGET_RATIO),
    );
    figure("With a hub running, against the shortest script", with_hub / least, "×", None);
}
