//! A real full disk: Muster's home on a small tmpfs, in a mount namespace of the hub's own.
#![cfg(target_os = "linux")]

use super::*;

const FILL: &str = r#"cat /dev/zero >> "$MUSTER_HOME/filler""#;

/// Also gives the filler's path as seen from outside the namespace.
fn on_a_small_disk(launchers: &Path) -> (Scene, PathBuf) {
    let mount = r#"mkdir -p "$MUSTER_HOME" && mount -t tmpfs -o size=16m small "$MUSTER_HOME" && exec "$0" "$@""#;
    let launcher = launchers.join("muster");
    let binary = env!("CARGO_BIN_EXE_muster");
    install_script(
        &launcher,
        &format!(r#"exec unshare --map-root-user --mount sh -c '{mount}' '{binary}' "$@""#),
    );
    let scene = Scene::with(Muster::new(launcher), broken_repo(), json!({"turns": [[fix()]]}));
    let filler =
        format!("/proc/{}/root{}/filler", scene.server.pid(), scene.muster.home().display());
    (scene, filler.into())
}

#[test]
fn a_disk_that_fills_during_a_turn_or_a_check_is_named_and_resume_loses_nothing() {
    let launchers = tempfile::tempdir().unwrap();
    let (scene, filler) = on_a_small_disk(launchers.path());
    scene.script(
        json!([[write("first.txt", ""), {"sh": FILL}, {"flood": 50_000}, {"hang": true}], [fix()]]),
    );
    let run = scene.run(json!({}));
    assert_halted(&run, "failed", "storage_full", "disk is full");
    fs::remove_file(&filler).unwrap();
    let run = scene.resume(&run);
    assert_ended(&run, "done", "verified");
    assert_eq!(scene.changed_files(&run), "first.txt\nsum.txt");

    let run =
        scene.run(json!({"check": format!("test -e {} || {FILL}", scene.flag("roomy").display())}));
    assert_halted(&run, "failed", "storage_full", "disk is full");
    assert_eq!(run["verdict"], "unknown");
    fs::remove_file(&filler).unwrap();
    scene.repo.write(scene.flag("roomy"), "");
    assert_ended(&scene.resume(&run), "done", "passed");
}

#[test]
fn new_work_on_a_full_disk_is_refused_and_old_work_stays_whole() {
    let launchers = tempfile::tempdir().unwrap();
    let (scene, filler) = on_a_small_disk(launchers.path());
    let run = scene.run(json!({}));
    assert!(fs::write(&filler, vec![0; 16 << 20]).is_err());
    refused(scene.request(json!({})), "storage_full", "Free some space");
    assert_eq!(ok(scene.server.get("W/runs"))["runs"], json!([run]));

    fs::remove_file(&filler).unwrap();
    assert_ended(&scene.run(json!({})), "done", "verified");
}
