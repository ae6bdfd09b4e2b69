//! No path, link or `.git` file that an agent names leads out of the allowed folders.

use std::{fs, os::unix::fs::symlink, path::Path};

use super::*;

#[test]
fn a_target_must_be_a_projects_folder_inside_the_allowed_ones() {
    let team = Team::new();
    let (ada, mut laptop) = (team.invite("ada", None), team.owner.machine("laptop"));
    let (home, state) = (laptop.muster.user_home(), laptop.muster.home());
    laptop.kill();
    laptop.start_with(None, &["--root", path_text(home.parent().unwrap())]);
    let (bot, repo) = (laptop.bot("bot"), &laptop.repo);
    let thread = team.owner.thread(&team.owner.channel("dev", &[]), "@bot show it");
    let point =
        |kind: &str, path: &Path| bot.point(&thread, json!({"kind": kind, "rootPath": path}));

    let outside = TestRepo::with_commit([("private.txt", "private\n")]);
    symlink(outside.path(), repo.path().join("link")).unwrap();
    for folder in [".ssh", ".config/gh", ".claude/projects", "plain"] {
        fs::create_dir_all(home.join(folder)).unwrap();
    }
    let refusals = [
        ("relative".into(), "not an absolute path"),
        ("~/plain".into(), "not an absolute path"),
        (outside.path().to_owned(), "outside the folders"),
        (repo.path().join("link"), "outside the folders"),
        (repo.path().join("link/absent"), "outside the folders"),
        (repo.path().join("../absent"), "outside the folders"),
        (repo.path().join("absent"), "does not exist"),
        (repo.path().join("a.txt"), "is a file"),
        (home.clone(), "home or root"),
        (home.parent().unwrap().to_owned(), "credentials"),
        (home.join(".ssh"), "credentials"),
        (home.join(".config"), "credentials"),
        (home.join(".claude/projects"), "credentials"),
        (state.clone(), "own state"),
        (state.join("daemon"), "own state"),
    ];
    for (path, words) in refusals {
        for kind in ["directory", "git_repo"] {
            refused(point(kind, &path), "invalid_target", words);
        }
    }
    refused(point("directory", &repo.path().join(".git")), "invalid_target", "credentials");
    refused(point("git_repo", &home.join("plain")), "not_git", "not in a git repository");
    for name in ["absent", "--output=x"] {
        let context = json!({"kind": "git_repo", "rootPath": repo.path(), "baseRef": name});
        refused(bot.point(&thread, context), "unknown_ref", name);
    }

    let linked = home.join("linked");
    outside.git(&["worktree", "add", "--quiet", path_text(&linked)]);
    refused(point("git_repo", &linked), "invalid_target", "belongs to a repository outside");
    assert!(ada.contexts(&thread.id).is_empty());

    repo.write("inner/b.txt", "b\n");
    assert_eq!(ok(point("git_repo", &repo.path().join("inner")))["rootPath"], json!(repo.path()));
    let unborn = home.join("unborn");
    repo.git(&["init", "--quiet", path_text(&unborn)]);
    repo.write(unborn.join("first.txt"), "first\n");
    let review = Review::new(&ada, &ok(point("git_repo", &unborn))["id"]);
    assert_eq!(review.changes(""), ["untracked first.txt +1 -0"]);

    // What was checked when it was shared is checked again at every read.
    fs::remove_dir_all(unborn.join(".git")).unwrap();
    repo.write(unborn.join(".git"), format!("gitdir: {}/.git\n", outside.path().display()));
    let swapped = refused(review.get("files"), "invalid_target", "no longer shows");
    fs::remove_dir_all(&unborn).unwrap();
    symlink(outside.path(), &unborn).unwrap();
    let gone = refused(review.get("files"), "repository_missing", "no longer there");
    assert!(!format!("{swapped} {gone}").contains('/'));
}

#[test]
fn a_worktree_is_read_from_its_own_repository_whatever_its_git_file_says() {
    let team = Team::new();
    let (ada, laptop) = (team.invite("ada", None), team.owner.machine("laptop"));
    let outside = TestRepo::with_commit([("private.txt", "private\n")]);
    laptop.repo.write("CLAUDE.local.md", "My own notes\n");
    let stray = write(".git", &format!("gitdir: {}/.git\n", outside.path().display()));
    let show = tool("set_review_git_context", json!({"worktree_root": "$CWD"}));
    let bot = laptop.worker("bot", json!([[write("a.txt", "b\n"), stray, show, {"hang": true}]]));
    let thread = team.owner.thread(&team.owner.channel("dev", &[]), "@bot show it");
    wait_until("the context is set", || !bot.script.tool_results().is_empty());
    let contexts = ada.contexts(&thread.id);
    assert!(contexts[0]["runId"].is_null(), "{:?}", bot.script.tool_results());
    assert_eq!(Review::new(&ada, &contexts[0]["id"]).changes(""), ["modified a.txt +1 -1"]);
}
