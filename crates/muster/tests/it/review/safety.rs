//! Reading changes nothing, runs nothing and shows nothing from outside its target.

use std::{collections::BTreeMap, path::PathBuf};

use super::*;

const SECRET: &str = "hunter2";

/// Every entry under `folder`, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            all.extend(contents(&path));
        }
        all.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    all
}

/// A change that is partly committed, staged, unstaged and untracked, with a rename.
fn busy() -> TestRepo {
    let repo = branched();
    repo.write("same.txt", "same\n");
    repo.git(&["mv", "a.txt", "z.txt"]);
    repo.commit("Rename");
    repo.write("b.txt", "staged\n");
    repo.git(&["add", "b.txt"]);
    repo.write("b.txt", "unstaged\n");
    // The same bytes as a file that git already holds.
    repo.write("new/c.txt", "b\n");
    edit(&repo, "z.txt", "line 3", "three");
    // Git would like to note this file's new time in the index.
    repo.write("same.txt", "same\n");
    repo
}

fn use_every_route(repo: &TestRepo) {
    let hub = Hub::new();
    let review = hub.open(repo.path());
    for query in [
        "scope=all",
        "scope=working",
        "scope=staged",
        "scope=unstaged",
        "scope=branch",
        "commit=HEAD",
    ] {
        for route in
            ["snapshot?", "fingerprint?", "view?rows=99&", "find?text=e&", "choices?", "viewed?"]
        {
            ok(review.get(&format!("{route}{query}")));
        }
        for file in review.files(query) {
            let path = text(&file["path"]);
            for route in ["diff?", "diff?format=patch&", "version?", "diff?ignoreWhitespace=true&"]
            {
                ok(review.get(&format!("{route}path={path}&{query}")));
            }
            ok(review.post(&format!("viewed?{query}"), json!({ "paths": [path], "viewed": true })));
            ok(review.post(
                &format!("comments?{query}"),
                json!({ "path": path, "line": 1, "text": "Hm" }),
            ));
        }
        edit(repo, "b.txt", "unstaged", "more\nunstaged");
        review.files(&format!("sinceViewed=true&{query}"));
        ok(review.post(&format!("prompt?{query}"), json!({})));
    }
    hub.server.terminate().expect_code(0);
}

#[test]
fn reading_leaves_the_git_folder_byte_for_byte_as_it_was() {
    for settings in [&[][..], &["core.splitIndex", "core.untrackedCache", "feature.manyFiles"]] {
        let repo = busy();
        for setting in settings {
            repo.git(&["config", setting, "true"]);
        }
        let before = contents(&repo.path().join(".git"));
        use_every_route(&repo);
        let after = contents(&repo.path().join(".git"));
        let differing =
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
        assert_eq!(Vec::from_iter(differing), Vec::<&PathBuf>::new(), "{settings:?}");
    }
}

#[test]
fn no_program_that_the_repository_names_runs() {
    let repo = busy();
    let (trap, sprung) = (repo.beside("trap"), repo.beside("sprung"));
    install_script(&trap, &format!("echo \"$0 $*\" >> '{}'; cat", sprung.display()));
    for hook in ["post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc"] {
        symlink(&trap, repo.path().join(".git/hooks").join(hook)).unwrap();
    }
    repo.write(".gitattributes", "*.txt diff=trap filter=trap\nnew/* filter=included\n");
    repo.write(
        repo.beside("included"),
        format!("[filter \"included\"]\nprocess = {}\nrequired\n", trap.display()),
    );
    repo.git(&["config", "include.path", path_text(&repo.beside("included"))]);
    for key in [
        "core.fsmonitor",
        "core.pager",
        "core.alternateRefsCommand",
        "diff.external",
        "diff.trap.command",
        "diff.trap.textconv",
        "filter.trap.clean",
        "filter.trap.smudge",
    ] {
        repo.git(&["config", key, path_text(&trap)]);
    }
    use_every_route(&repo);
    assert_eq!(fs::read_to_string(&sprung).ok(), None);
    repo.try_git_in(repo.path(), &["diff"]);
    assert!(sprung.exists(), "git itself does run them");
}

#[test]
fn nor_does_one_that_a_submodule_names() {
    let (hub, repo, library) = (Hub::new(), branched(), branched());
    repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        path_text(library.path()),
        "lib",
    ]);
    repo.commit("Add the library");
    let (inside, sprung) = (repo.path().join("lib"), repo.beside("sprung"));
    let trap = format!("touch '{}'; cat", sprung.display());
    for key in ["core.fsmonitor", "filter.trap.clean"] {
        repo.git_in(&inside, &["config", key, &trap]);
    }
    repo.write("lib/.gitattributes", "* filter=trap\n");
    repo.write("lib/b.txt", "c\n");
    hub.open(repo.path()).files("");
    assert!(!sprung.exists());
}

/// A folder with an ignored secret, and links to that and to secrets beside the folder.
fn with_secrets(repo: &TestRepo) -> Vec<String> {
    let outside = repo.beside("outside");
    repo.write(outside.join("secret"), SECRET);
    repo.write(".gitignore", ".env\nbuild/\n");
    repo.write(".env", SECRET);
    repo.write("build/secret", SECRET);
    repo.write(".git/secret", SECRET);
    for (link, to) in
        [("file", outside.join("secret")), ("folder", outside.clone()), ("env", ".env".into())]
    {
        symlink(to, repo.path().join(link)).unwrap();
    }
    let absolute = outside.join("secret");
    let paths = [
        ".env",
        "./.env",
        "build",
        "build/secret",
        "build//secret",
        ".git/secret",
        ".GIT/secret",
        "../outside/secret",
        "a.txt/../.env",
        "\u{fffd}2E\u{fffd}2E/outside/secret",
        "..\u{fffd}2Foutside/secret",
        "folder/secret",
        ".en*",
        ":(glob).en?",
        ".env\0",
        "HEAD:a.txt",
        path_text(&absolute),
    ];
    paths.map(encoded).into()
}

#[track_caller]
fn assert_refused(answer: (u16, Value), what: &str) {
    assert!(
        matches!(answer.0, 400 | 404) && !answer.1.to_string().contains(SECRET),
        "{what}: {answer:?}"
    );
}

#[test]
fn no_path_link_or_ref_leads_out_of_a_change() {
    let (hub, repo) = (Hub::new(), branched());
    let paths = with_secrets(&repo);
    let review = hub.open(repo.path());
    for path in &paths {
        for route in ["diff?", "diff?format=patch&", "version?"] {
            assert_refused(review.get(&format!("{route}path={path}")), path);
        }
    }
    for path in [".env", "folder/secret", "../outside/secret"] {
        assert_refused(
            review.post("comments", json!({ "path": path, "line": 1, "text": "Hm" })),
            path,
        );
        assert_refused(review.post("viewed", json!({ "paths": [path], "viewed": true })), path);
    }
    assert_eq!(review.diff("env", "")["new"]["text"], ".env");
    assert!(!ok(review.get("view?rows=1000")).to_string().contains(SECRET));
    assert_eq!(ok(review.get(&format!("find?text={SECRET}")))["lines"], json!([]));

    let blob = repo.git(&["hash-object", "-w", ".env"]);
    let written = repo.beside("written");
    let option = format!("--output={}", written.display());
    for name in [
        "HEAD:a.txt",
        "HEAD:",
        "HEAD^{tree}",
        ":.env",
        "main..work",
        "../secret",
        "--all",
        "a\nb",
        &blob,
        &option,
    ] {
        for parameter in ["baseRef", "headRef", "commit"] {
            assert_refused(review.get(&format!("view?rows=9&{parameter}={}", encoded(name))), name);
        }
    }
    assert!(!written.exists());
}

#[test]
fn a_tracked_folder_that_becomes_a_link_is_not_read_through() {
    let (hub, repo) = (Hub::new(), TestRepo::with_commit([("folder/secret", "harmless\n")]));
    let review = hub.open(repo.path());
    review.files("");
    fs::remove_dir_all(repo.path().join("folder")).unwrap();
    with_secrets(&repo);
    assert!(review.changes("").contains(&"deleted folder/secret +0 -1".to_owned()));
    assert!(!ok(review.get("view?rows=1000")).to_string().contains(SECRET));
}

#[test]
fn no_path_or_link_leads_out_of_a_directory() {
    let (hub, repo) = (Hub::new(), branched());
    let links = ["file", "folder", "env"].map(str::to_owned);
    let paths = with_secrets(&repo);
    let review = hub.open_with(json!({ "path": repo.path(), "kind": "directory" }));
    for path in paths.iter().chain(&links) {
        for route in ["tree", "read", "file"] {
            assert_refused(review.get(&format!("{route}?path={path}")), path);
        }
    }
    let tree = ok(review.get("tree"));
    let names = Vec::from_iter(list(&tree["entries"]).iter().map(|entry| text(&entry["name"])));
    assert_eq!(names, [".gitignore", "a.txt", "b.txt", "env", "file", "folder"]);

    // The repository's rules hold in any of its folders, except one that they ignore whole.
    repo.write("docs/.env", SECRET);
    let inner = hub.open_with(json!({ "path": repo.path().join("docs"), "kind": "directory" }));
    assert_refused(inner.get("read?path=.env"), "docs/.env");
    assert_eq!(hub.open(&repo.path().join("build")).fetch("read?path=secret").text(), SECRET);

    fs::remove_dir_all(repo.path().join("docs")).unwrap();
    symlink(repo.beside("outside"), repo.path().join("docs")).unwrap();
    refused(inner.get("read?path=secret"), "repository_missing", "docs");
}

#[test]
fn private_places_cannot_be_reviewed() {
    let (hub, repo) = (Hub::new(), branched());
    let (user, state) = (hub.muster.user_home(), hub.muster.home());
    repo.write(user.join(".ssh/config"), SECRET);
    symlink(user.join(".ssh"), repo.beside("keys")).unwrap();
    let git = repo.path().join(".git");
    for path in [
        Path::new("relative"),
        &user,
        &user.join(".ssh"),
        &repo.beside("keys"),
        &state,
        &state.join("logs"),
        &git,
    ] {
        let new = json!({ "path": path, "kind": "directory" });
        refused(hub.server.post("W/reviews", new), "invalid_target", "");
    }
}

#[test]
fn pages_and_drawings_are_never_served_to_run() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("page.html", "<script>alert(1)</script>");
    repo.write("drawing.svg", "<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>");
    let change = hub.open(repo.path());
    let plain = hub.open_with(json!({ "path": repo.path(), "kind": "directory" }));
    for path in ["page.html", "drawing.svg"] {
        for (review, route, media_type) in [
            (&change, "version?", "application/octet-stream"),
            (&change, "diff?format=patch&", "text/plain; charset=utf-8"),
            (&plain, "read?", "application/octet-stream"),
        ] {
            let answer = review.fetch(&format!("{route}path={path}"));
            assert!(answer.text().contains("alert(1)"));
            let headers = ["content-type", "x-content-type-options", "content-security-policy"];
            assert_eq!(
                headers.map(|name| answer.header(name).unwrap()),
                [media_type, "nosniff", "sandbox; default-src 'none'"]
            );
        }
    }
}

#[test]
fn reading_neither_renews_nor_depends_on_an_object_that_the_repository_has() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("folder/new.txt", "new\n");
    repo.git(&["add", "."]);
    repo.git(&["write-tree"]);
    repo.git(&["reset", "--quiet"]);
    fs::rename(repo.path().join("a.txt"), repo.path().join("moved.txt")).unwrap();
    let in_git = |script| {
        let mut shell = hub.muster.program("sh");
        shell.args(["-c", script]).current_dir(repo.path().join(".git")).output().unwrap().stdout
    };
    in_git("find objects -type f -exec touch -t 202001010000 {} +");

    let review = hub.open(repo.path());
    assert_eq!(review.changes("").len(), 2);
    assert_eq!(in_git("find objects -type f -mtime -1"), b"");
    repo.git(&["prune"]);
    assert_eq!(review.diff("folder/new.txt", "")["new"]["text"], "new\n");
}

#[test]
fn a_repository_shown_as_a_folder_still_hides_what_it_excludes() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write(".git/info/exclude", "private.txt\n");
    repo.write("private.txt", "x");
    let review = hub.open_with(json!({ "path": repo.path(), "kind": "directory" }));
    refused(review.get("file?path=private.txt"), "not_found", "ignored");
}
