//! The sandbox, with the real bubblewrap and the real Landlock. Whatever a confined program reaches
//! for is a file or a server that the test made.

mod agents;
mod checks;

use std::{
    env,
    os::unix::fs::{PermissionsExt, symlink},
};

use super::*;

const LEVELS: [&str; 2] = ["bubblewrap", "landlock"];

/// Landlock is what a machine without `bwrap` on its PATH gets.
fn at_level(muster: Muster, level: &str, first: &[PathBuf]) -> Muster {
    let system = muster.scratch().with_file_name("system");
    fs::create_dir(&system).unwrap();
    for entry in ["/usr/bin", "/bin"].iter().flat_map(fs::read_dir).flatten().flatten() {
        if level == "bubblewrap" || entry.file_name() != "bwrap" {
            let _ = symlink(entry.path(), system.join(entry.file_name()));
        }
    }
    let path = env::join_paths(first.iter().chain([&muster.bin(), &system])).unwrap();
    muster.env("PATH", path).env("SHELL", "")
}

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn put_program(path: &Path, script: &str) {
    put(path, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A script that prints the name of each attempt that succeeds.
fn attempts(attempts: &[(&str, &str)]) -> String {
    let line = |(name, command): &(&str, &str)| {
        format!("if ({command}) >/dev/null 2>&1; then echo {name}; fi\n")
    };
    attempts.iter().map(line).collect()
}

fn connect_to_socket(path: &Path) -> String {
    format!(r#"node -e 'net.connect(process.argv[1], () => process.exit())' {}"#, path.display())
}

fn sandbox_probe(muster: &Muster) -> Value {
    let diagnosis = muster.cli(&["doctor", "--json"]).json();
    list(&diagnosis["probes"]).iter().find(|probe| probe["name"] == "Sandbox").unwrap().clone()
}

/// A machine on which bubblewrap is installed but forbidden.
fn with_forbidden_bubblewrap() -> Muster {
    let muster = muster();
    let refusal = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    put_program(&muster.bin().join("bwrap"), refusal);
    muster
}

/// From here on, this test's thread and what it starts see a kernel without Landlock.
fn remove_landlock() {
    use nix::libc::{ENOSYS, SYS_landlock_create_ruleset};
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let calls = [(SYS_landlock_create_ruleset, Vec::new())].into();
    let (absent, arch) = (SeccompAction::Errno(ENOSYS as u32), env::consts::ARCH.try_into());
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, absent, arch.unwrap()).unwrap();
    seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
}

#[test]
fn the_level_reported_is_the_one_that_works() {
    let detail = |muster: &Muster| text(&sandbox_probe(muster)["detail"]).to_owned();
    assert!(detail(&muster()).ends_with("confined with bubblewrap."));
    assert!(detail(&with_forbidden_bubblewrap()).contains("confined with Landlock."));

    let pretending = muster();
    put_program(
        &pretending.bin().join("bwrap"),
        r#"until [ "$1" = -- ]; do shift; done; shift; exec "$@""#,
    );
    assert!(detail(&pretending).contains("confined with Landlock."));

    remove_landlock();
    let probe = sandbox_probe(&with_forbidden_bubblewrap());
    assert_eq!(probe["status"], "warning");
    let said = probe.to_string();
    for words in ["uid map: Permission denied", "Landlock failed", "apt install bubblewrap"] {
        assert!(said.contains(words), "{said}");
    }
}
