use super::*;

#[test]
fn a_worktree_that_vanished_is_restored_from_its_ref_and_set_up_again() {
    let scene = Scene::new(json!([[fix()], [{"sh": "cat sum.txt build/ready > seen.txt"}]]));
    let run = scene.run(json!({"setup": "mkdir -p build && echo ready > build/ready"}));
    fs::remove_dir_all(worktree(&run)).unwrap();
    scene.repo.git(&["worktree", "prune"]);
    scene.repo.git(&["branch", "-D", text(&run["results"][0]["branch"])]);

    let run = scene.reply(&run, "Carry on");
    assert_ended(&run, "done", "verified");
    assert_eq!(scene.show(&run, "seen.txt"), "fixed\nready");
}

#[test]
fn archiving_pins_untracked_files_and_detached_commits_and_a_reply_brings_the_run_back() {
    let scene = Scene::new(json!([[fix()], [write("later.txt", "")]]));
    let run = scene.run(json!({}));
    let folder = worktree(&run);
    scene.repo.git_in(folder, &["checkout", "--detach"]);
    scene.repo.git_in(folder, &["commit", "--allow-empty", "-m", "Detached work"]);
    scene.repo.write(folder.join("idea.txt"), "an idea\n");

    let archived = ok(scene.post(&run, "archive", json!({})));
    assert_eq!(
        (&archived["archived"], &archived["results"][0]["worktree"]),
        (&json!(true), &json!(null))
    );
    assert!(!folder.exists());
    let pinned = scene.repo.git(&["log", "--glob=refs/muster/*", "--patch"]);
    assert!(pinned.contains("Detached work") && pinned.contains("+an idea"), "{pinned}");

    let run = scene.reply(&run, "One more thing");
    assert_ended(&run, "done", "verified");
    assert!(run["archived"] == false && worktree(&run).join("later.txt").exists());
}

#[test]
fn a_git_error_during_archiving_keeps_the_worktree() {
    let scene = Scene::new(json!([[fix()]]));
    let run = scene.run(json!({}));
    scene.repo.write(worktree(&run).join("idea.txt"), "an idea\n");
    let real_git = fs::read_link(scene.muster.bin().join("git")).unwrap();
    let fails = format!(
        "case \" $* \" in *' status '*) echo 'fatal: bad day' >&2; exit 128;; esac; exec {} \"$@\"",
        real_git.display()
    );
    install_script(&scene.muster.bin().join("git"), &fails);

    refused(scene.post(&run, "archive", json!({})), "git_failed", "bad day");
    assert_eq!(scene.repo.read(worktree(&run).join("idea.txt")), "an idea\n");
    assert_eq!(scene.until(&run, |_| true)["archived"], false);
}

#[test]
fn a_worktree_that_cannot_be_made_is_an_error_and_no_agent_runs() {
    let scene = Scene::new(json!([[fix()]]));
    scene.repo.write(".gitattributes", "*.txt filter=lfs\n");
    scene.repo.commit("Use LFS");
    let filter =
        "[filter \"lfs\"]\nsmudge = missing-git-lfs smudge\nclean = cat\nrequired = true\n";
    scene.repo.write(scene.muster.user_home().join(".gitconfig"), filter);
    let run = scene.run(json!({}));
    assert_halted(&run, "failed", "error", "missing-git-lfs");
    assert_eq!((scene.agent.prompts(), scene.repo.read("sum.txt")), (vec![], "broken\n".into()));

    scene.repo.write(scene.muster.user_home().join(".gitconfig"), "");
    assert_ended(&scene.resume(&run), "done", "verified");
}

#[test]
fn submodules_are_there_for_the_agent_and_the_check_and_changes_in_them_are_kept() {
    let (scene, library) = (
        Scene::new(json!([[{"sh": "cp library/answer.txt sum.txt"}]])),
        TestRepo::with_commit([("answer.txt", "fixed\n")]),
    );
    scene.repo.write(
        scene.muster.user_home().join(".gitconfig"),
        "[protocol \"file\"]\nallow = always\n",
    );
    scene.repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        library.path().to_str().unwrap(),
        "library",
    ]);
    scene.repo.commit("Add the library");
    let run = scene.run(json!({"check": "cmp library/answer.txt sum.txt"}));
    assert_ended(&run, "done", "verified");

    scene.repo.write(worktree(&run).join("library/answer.txt"), "edited\n");
    let (status, body) = scene.post(&run, "archive", json!({}));
    assert!(status >= 400 && body.to_string().contains("library"), "{body}");
    assert_eq!(scene.repo.read(worktree(&run).join("library/answer.txt")), "edited\n");
}

#[test]
fn any_default_branch_works_and_the_base_is_shown_and_can_be_changed() {
    let scene = Scene::with(muster(), TestRepo::empty(), json!({"turns": [[fix()]]}));
    refused(scene.request(json!({})), "no_commits", "git commit");
    scene.repo.git(&["symbolic-ref", "HEAD", "refs/heads/develop"]);
    scene.repo.write("sum.txt", "broken\n");
    let first = scene.repo.commit("First");
    scene.repo.git(&["branch", "master"]);
    scene.repo.write("later.txt", "");
    scene.repo.commit("Second");

    assert_eq!(scene.run(json!({}))["base"]["name"], "develop");
    let run = scene.run(json!({"base": "master", "branch": "fix/sum"}));
    assert_eq!(
        (&run["base"]["commit"], &run["results"][0]["branch"]),
        (&json!(first), &json!("fix/sum"))
    );
    assert_eq!(ok(scene.post(&run, "merge", json!({})))["into"], "master");
    refused(scene.request(json!({"branch": "fix/sum"})), "invalid_request", "taken");
    refused(scene.request(json!({"base": "--all"})), "unknown_ref", "--all");
    refused(
        scene.request(json!({"base": "master", "uncommitted": true})),
        "invalid_request",
        "not on top of master",
    );
}

#[test]
fn a_moved_repository_is_named_and_can_be_relinked() {
    let scene = Scene::new(json!([[write("first.txt", "")], [{"sh": "git status"}, fix()]]));
    let run = scene.run(json!({}));
    let (old, new) = (scene.repo.path().to_str().unwrap(), scene.flag("moved"));
    fs::rename(old, &new).unwrap();
    let run = scene.reply(&run, "Carry on");
    assert_halted(&run, "failed", "repository_missing", old);
    refused(scene.post(&run, "merge", json!({})), "repository_missing", old);

    let projects = ok(scene.server.get("W/projects"));
    let relink = format!(
        "W/repositories/{}/relink",
        text(&projects["projects"][0]["repositories"][0]["id"])
    );
    let other = TestRepo::with_commit([("other.txt", "")]);
    refused(
        scene.server.post(&relink, json!({"path": other.path()})),
        "invalid_target",
        "another repository",
    );
    ok(scene.server.post(&relink, json!({"path": new})));
    assert_ended(&scene.resume(&run), "done", "verified");
    ok(scene.post(&run, "merge", json!({})));
    assert_eq!(scene.repo.read(new.join("sum.txt")), "fixed\n");
}
