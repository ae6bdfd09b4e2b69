use std::time::Duration;

use muster_process::{Child, Exit, Line, LineReader, ProcessError, Program, Programs};
use tempfile::TempDir;

const LONG: Duration = Duration::from_secs(120);

/// Prints the ids of three sleepers, each once it has got as far away as it will: a plain one, one
/// in a session of its own that lost its parent, and one that ignores SIGTERM with no environment.
const SLEEPERS: &str = r#"
    sh -c 'echo $$; exec sleep 100' &
    (perl -MPOSIX -e '$| = 1; setsid; print "$$\n"; sleep 100' &)
    env -i /bin/sh -c 'trap "" TERM; echo $$; exec /bin/sleep 100' &
    read line"#;

fn programs() -> (TempDir, Programs) {
    let folder = TempDir::new().unwrap();
    let programs = Programs::open(folder.path()).unwrap();
    (folder, programs)
}

async fn start_sleepers(programs: &Programs) -> (Child, Vec<u32>) {
    let mut child = programs.spawn(Program::shell(SLEEPERS, LONG)).await.unwrap();
    let mut lines = LineReader::new(child.stdout.take().unwrap(), 100);
    let mut pids = Vec::new();
    while pids.len() < 3 {
        let Some(Line::Text(pid)) = lines.next().await.unwrap() else { panic!("no id") };
        pids.push(pid.parse().unwrap());
    }
    (child, pids)
}

async fn alive(programs: &Programs, pids: &[u32]) -> usize {
    let list = pids.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let ps = Program::new("ps", LONG).args(["-o", "stat=", "-p", &list]);
    let states = String::from_utf8(programs.output(ps, b"", 4096).await.unwrap().stdout).unwrap();
    states.lines().filter(|state| !state.trim().starts_with('Z')).count()
}

#[tokio::test]
async fn descendants_end_with_a_program_that_exits_by_itself() {
    let (folder, programs) = programs();
    let (mut child, pids) = start_sleepers(&programs).await;
    assert_eq!(alive(&programs, &pids).await, 3);
    assert!(pids.iter().all(|pid| programs.started(*pid)));
    assert!(!programs.started(std::process::id()));

    drop(child.stdin.take());
    assert_eq!(child.wait().await, Exit::Code(1));
    assert_eq!(alive(&programs, &pids).await, 0);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn the_next_start_reaps_orphans_and_nothing_else() {
    let (folder, crashed) = programs();
    let (_other_folder, other_home) = programs();
    let (_orphan, orphans) = start_sleepers(&crashed).await;
    let (bystander, bystanders) = start_sleepers(&other_home).await;
    // A record from before a reboot, whose id now belongs to another program.
    std::fs::write(folder.path().join(format!("{}-{}-1000", "a".repeat(20), bystanders[0])), "")
        .unwrap();

    let next = Programs::open(folder.path()).unwrap();
    assert!(next.reap_orphans() >= 4);
    assert_eq!(alive(&next, &orphans).await, 0);
    assert_eq!(alive(&next, &bystanders).await, 3);
    assert_eq!(bystander.end().await, Exit::Ended);
    assert_eq!(alive(&next, &bystanders).await, 0);
}

#[tokio::test]
async fn a_program_that_never_reads_meets_its_deadline() {
    let (_folder, programs) = programs();
    let program = Program::shell("sleep 100", Duration::from_millis(50));
    let output = programs.output(program, &vec![b'x'; 1 << 20], 10).await.unwrap();
    assert_eq!(output.exit, Exit::TimedOut);
}

#[tokio::test]
async fn endless_output_is_cut_and_the_program_ended() {
    let (_folder, programs) = programs();
    let output = programs.output(Program::new("yes", LONG), b"", 6).await.unwrap();
    assert_eq!((output.stdout.as_slice(), output.truncated), (&b"y\ny\ny\n"[..], true));
}

#[tokio::test]
async fn there_is_no_terminal_to_prompt_on() {
    let (_folder, programs) = programs();
    let output =
        programs.output(Program::shell("read secret </dev/tty", LONG), b"", 999).await.unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("/dev/tty"));
    assert!(matches!(output.exit, Exit::Code(code) if code != 0));
}

#[tokio::test]
async fn a_missing_program_says_where_it_was_looked_for() {
    let (_folder, programs) = programs();
    let error = programs.spawn(Program::new("no-such-program", LONG)).await.unwrap_err();
    assert!(matches!(error, ProcessError::NotFound { .. }));
    assert!(error.to_string().contains("/usr/bin"), "{error}");
}
