//! A confined program ends as any other does. What it can reach is tested through the binary.

use std::{fs, time::Duration};

use muster_process::{Confinement, Exit, ProcessError, Program, Programs};
use tempfile::TempDir;

const LONG: Duration = Duration::from_secs(120);

async fn run(program: Program) -> Result<(Exit, String), ProcessError> {
    let (records, folder) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let programs = Programs::open(records.path()).unwrap();
    let confinement = Confinement { writable: vec![folder.path().into()], ..Default::default() };
    let program = program.cwd(folder.path()).env("HOME", folder.path()).confined(confinement);
    let output = programs.output(program, b"input", 4096).await?;
    assert_eq!(fs::read_dir(records.path()).unwrap().count(), 0);
    Ok((output.exit, String::from_utf8(output.stdout).unwrap()))
}

#[tokio::test]
async fn input_output_exit_codes_and_deadlines_pass_through() {
    let shell = async |command, deadline| run(Program::shell(command, deadline)).await.unwrap();
    assert_eq!(shell("cat; exit 3", LONG).await, (Exit::Code(3), "input".to_owned()));
    assert_eq!(shell("no-such-program", LONG).await.0, Exit::Code(127));
    assert_eq!(shell("sleep 100", Duration::from_millis(50)).await.0, Exit::TimedOut);
    let missing = run(Program::new("no-such-program", LONG)).await;
    assert!(matches!(missing, Err(ProcessError::NotFound { .. })));
}

#[tokio::test]
async fn a_sandbox_that_cannot_be_set_up_is_an_error_and_not_an_exit_code() {
    let folder = TempDir::new().unwrap();
    let programs = Programs::open(folder.path().join("records")).unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    let caches = Some(folder.path().join("file/caches"));
    let program =
        Program::shell("true", LONG).confined(Confinement { caches, ..Default::default() });
    assert!(matches!(programs.spawn(program).await, Err(ProcessError::Sandbox { .. })));
    assert_eq!(fs::read_dir(folder.path().join("records")).unwrap().count(), 0);
}
