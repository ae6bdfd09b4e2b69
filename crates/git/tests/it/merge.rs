//! Merges that land.

use std::fs;

use muster_git::{MergeAnalysis, MergeSpec};
use muster_protocol::ErrorCode;

use crate::fixture::{Fixture, LINES, paths, refused, script};

#[tokio::test]
async fn ref_index_and_files_move_together() {
    for squash in [false, true] {
        let f = Fixture::new().await;
        let spec = f.result(&[("a.txt", &format!("0\n{LINES}")), ("new/file", "x")]).await;
        f.write("a.txt", format!("{LINES}10\n"));
        let tip = f.commit("Meanwhile");
        assert_eq!(f.repo.preview_merge(&spec).await.unwrap(), MergeAnalysis::default());

        let merged = f.repo.merge(&spec, squash, "Land it\n\n# Why").await.unwrap();
        assert_eq!((merged.already_merged, merged.warnings), (false, vec![]));
        assert_eq!(merged.commit, f.id("main"));
        assert_eq!((f.status(), f.read("a.txt")), (String::new(), format!("0\n{LINES}10\n")));
        let parents = if squash { tip.clone() } else { format!("{tip} {}", spec.source) };
        let commit = f.git(&["log", "-1", "--format=%an|%cn|%P|%B"]);
        assert_eq!(commit, format!("Test User|Test User|{parents}|Land it\n\n# Why"));
        assert_eq!(f.id("ORIG_HEAD").as_str(), tip);

        assert!(f.repo.preview_merge(&spec).await.unwrap().already_merged);
        let again = f.repo.merge(&spec, squash, "Again").await.unwrap();
        assert_eq!((again.already_merged, again.commit), (true, merged.commit));
    }
}

#[tokio::test]
async fn unrelated_edits_survive() {
    let f = Fixture::new().await;
    f.git(&["config", "merge.autoStash", "true"]);
    let spec = f.result(&[("a.txt", "result\n"), ("src/new.txt", "x")]).await;
    f.write("b.txt", "staged\n");
    f.write("added.txt", "staged\n");
    f.git(&["add", "."]);
    ["b.txt", "src/mine.txt", "debug.log"].iter().for_each(|name| f.write(name, "unstaged\n"));
    fs::remove_file(f.path().join("src/c.txt")).unwrap();
    let edits =
        || (f.status(), f.git(&["diff"]), f.git(&["diff", "--cached"]), f.read("debug.log"));
    let before = edits();

    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert_eq!(edits(), before);
    assert_eq!(f.git(&["diff", "--name-only", "HEAD^", "HEAD"]), "a.txt\nsrc/new.txt");
    assert_eq!(f.git(&["stash", "list"]), "");
}

#[tokio::test]
async fn files_and_folders_can_trade_places() {
    let f = Fixture::new().await;
    f.worktree().await;
    f.agent_git(&["rm", "-r", "src", "b.txt"]);
    let spec = f.result(&[("src", "file"), ("b.txt/inner", "x")]).await;
    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert_eq!(
        (f.read("src"), f.read("b.txt/inner"), f.status()),
        ("file".into(), "x".into(), String::new())
    );
}

#[tokio::test]
async fn any_local_branch_can_be_the_target() {
    let f = Fixture::new().await;
    let spec = f.result(&[("b.txt", "result\n")]).await;
    f.git(&["branch", "nowhere"]);
    f.git(&["worktree", "add", "../elsewhere"]);
    f.write("b.txt", "mine\n");
    for into in ["nowhere", "elsewhere"] {
        f.repo
            .merge(&MergeSpec { into: into.into(), ..spec.clone() }, false, "Merge")
            .await
            .unwrap();
        assert_eq!(f.show(into, "b.txt"), "result");
    }
    assert_eq!(f.read(f.beside("elsewhere/b.txt")), "result\n");
    assert_eq!(f.git_in(&f.beside("elsewhere"), &["status", "--porcelain"]), "");
    assert_eq!((f.id("main"), f.status()), (f.spec.start.clone(), " M b.txt".into()));
}

#[tokio::test]
async fn a_run_from_a_linked_worktree_merges_into_the_main_checkout() {
    let mut f = Fixture::new().await;
    f.git(&["worktree", "add", "../linked"]);
    f.repo = crate::fixture::git_for(&f).open(&f.beside("linked")).await.unwrap();
    let spec = f.result(&[("b.txt", "result\n")]).await;
    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert_eq!((f.read("b.txt"), f.status()), ("result\n".into(), String::new()));
    assert_eq!(f.read(f.beside("linked/b.txt")), "b\n");
}

#[tokio::test]
async fn edits_that_the_run_started_from_are_no_overlap() {
    let mut f = Fixture::new().await;
    f.write("a.txt", "staged\n");
    f.git(&["add", "."]);
    f.write("a.txt", "carried\n");
    f.write("new.txt", "carried\n");
    fs::remove_file(f.path().join("b.txt")).unwrap();
    f.spec.start = f.repo.snapshot_uncommitted("run/start").await.unwrap().commit.unwrap().id;
    let plain = f.result(&[("a.txt", "carried\nmore\n"), ("new.txt", "reworked\n")]).await;
    let spec = MergeSpec { carried: Some(f.spec.start.clone()), ..plain.clone() };
    assert_eq!(f.repo.preview_merge(&plain).await.unwrap().overlaps, paths(&["a.txt", "new.txt"]));

    f.write("new.txt", "edited since\n");
    let error =
        refused(f.repo.merge(&spec, false, "Merge").await, ErrorCode::MergeRefused, "overwrite");
    assert_eq!(error.paths, ["new.txt"]);
    f.write("new.txt", "carried\n");
    f.hook("commit-msg", "exit 1");
    let before = f.state();
    refused(f.repo.merge(&spec, false, "Merge").await, ErrorCode::MergeRefused, "commit-msg");
    assert_eq!(f.state(), before);

    f.hook("commit-msg", "exit 0");
    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert_eq!((f.read("a.txt"), f.status()), ("carried\nmore\n".into(), String::new()));
}

#[tokio::test]
async fn hooks_see_the_merged_files_and_nothing_else_staged() {
    for (into, squash, order) in [
        ("main", false, "pre-merge-commit prepare-commit-msg commit-msg post-merge "),
        ("main", true, "pre-commit prepare-commit-msg commit-msg post-merge post-commit "),
        ("nowhere", true, "pre-commit prepare-commit-msg commit-msg "),
    ] {
        let f = Fixture::new().await;
        let spec = MergeSpec { into: into.into(), ..f.result(&[("new.txt", "x")]).await };
        f.git(&["branch", "nowhere"]);
        f.write("b.txt", "staged\n");
        f.git(&["add", "."]);
        let log = f.beside("hooks.log");
        let note = format!("test -f new.txt && printf '%s ' \"$(basename \"$0\")\" >> {log:?}");
        for hook in ["pre-commit", "pre-merge-commit", "prepare-commit-msg"] {
            f.hook(
                hook,
                &format!(
                    "test \"$(git diff --cached --name-only -- '*.txt')\" = new.txt && {note}"
                ),
            );
        }
        f.hook("commit-msg", &format!("echo 'Ticket: 7' >> \"$1\"; {note}"));
        ["post-merge", "post-commit"].iter().for_each(|hook| f.hook(hook, &note));

        f.repo.merge(&spec, squash, "Land").await.unwrap();
        assert_eq!(f.read(&log), order);
        assert_eq!(f.git(&["log", "-1", "--format=%B", into]), "Land\nTicket: 7");
        assert_eq!(f.git(&["worktree", "list"]).lines().count(), 2);
    }
}

#[tokio::test]
async fn a_formatting_hook_and_a_failing_post_merge_hook_are_warnings() {
    let f = Fixture::new().await;
    let spec = f.result(&[("new.txt", "x")]).await;
    f.hook("pre-commit", "echo formatted > new.txt; git add new.txt");
    f.hook("post-merge", "echo no packages; exit 3");
    let warnings = f.repo.merge(&spec, true, "Land").await.unwrap().warnings;
    assert!(warnings[0].starts_with("A hook changed files"));
    assert_eq!(warnings[1], "The post-merge hook exited with code 3.\nno packages");
    assert_eq!((f.show("main", "new.txt"), f.status()), ("formatted".into(), String::new()));
}

#[tokio::test]
async fn the_commit_is_signed_as_the_person_signs() {
    let f = Fixture::new().await;
    let spec = f.result(&[("new.txt", "x")]).await;
    let signer = f.beside("signer");
    f.git(&["config", "commit.gpgSign", "true"]);
    f.git(&["config", "gpg.format", "openpgp"]);
    f.git(&["config", "gpg.program", signer.to_str().unwrap()]);
    script(&signer, "cat > /dev/null; read passphrase < /dev/tty");
    let before = f.state();
    refused(f.repo.merge(&spec, false, "Merge").await, ErrorCode::MergeRefused, "could not sign");
    assert_eq!(f.state(), before);

    script(&signer, "cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature");
    f.repo.merge(&spec, false, "Merge").await.unwrap();
    assert!(f.git(&["cat-file", "commit", "main"]).contains("\ngpgsig signature\n"));
}
