//! Files of every size and kind.

use super::*;

#[test]
fn thousands_of_files_are_paged_from_one_state() {
    let (hub, repo) = (Hub::new(), branched());
    for number in 0..5100 {
        repo.write(
            format!("many/{:02}/{number:04}.txt", number / 100),
            format!("{}\n", number % 7),
        );
    }
    let review = hub.open(repo.path());
    assert_eq!(
        review.snapshot("")["totals"],
        json!({ "files": 5100, "additions": 5100, "deletions": 0 })
    );
    let first = ok(review.get("view?rows=60"));
    assert_eq!(list(&first["files"]).len(), 5000);
    assert!((1..60).contains(&list(&first["diffs"]).len()));

    fs::remove_dir_all(repo.path().join("many/50")).unwrap();
    let last = ok(review.get(&format!("files?cursor={}", text(&first["nextCursor"]))));
    assert_eq!((list(&last["files"]).len(), &last["nextCursor"]), (100, &json!(null)));
    assert_eq!(last["fingerprint"], first["snapshot"]["fingerprint"]);
    assert_eq!(ok(review.get("files"))["nextCursor"], json!(null));
    refused(review.get("files?cursor=nonsense"), "invalid_request", "cursor");
}

#[test]
fn a_file_of_fifty_thousand_lines_is_counted_and_shown_whole() {
    let lines = |every: u32| {
        let line = |n: u32| format!("{} {n}\n", if n % every == 9 { "edited" } else { "line" });
        String::from_iter((0..50_000).map(line))
    };
    let (hub, repo) = (Hub::new(), TestRepo::with_commit([("huge.txt", lines(1))]));
    repo.write("huge.txt", lines(10));
    let review = hub.open(repo.path());
    assert_eq!(review.changes(""), ["modified huge.txt +5000 -5000"]);
    assert!(ok(review.get("view?rows=60"))["diffs"][0]["new"]["partialFrom"].is_number());
    let diff = review.diff("huge.txt", "");
    assert!(diff["new"]["text"] == lines(10) && list(&diff["edits"]).len() == 5000);
    let found = ok(review.get("find?text=EDITED+49999"));
    assert_eq!(found["lines"], json!([]));
    let found = ok(review.get("find?text=edited+49999"));
    assert_eq!(found["lines"], json!([{ "path": "huge.txt", "side": "new", "line": 50_000 }]));
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_git_quotes_are_shown_and_diffed_like_any_other() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let names: [&[u8]; 5] = [b"\"q\"", b"*", b"-a\nb", b"caf\xe9", "é\\\t".as_bytes()];
    let names = names.map(OsStr::from_bytes);
    let (hub, repo) = (Hub::new(), TestRepo::with_commit(names.map(|name| (name, "old\n"))));
    for (number, name) in names.iter().enumerate() {
        repo.write(name, format!("{number}\n"));
    }
    let review = hub.open(repo.path());
    let shown = ["\"q\"", "*", "-a\nb", "caf\u{fffd}E9", "é\\\t"];
    assert_eq!(review.changes(""), shown.map(|name| format!("modified {name} +1 -1")));
    for (number, name) in shown.into_iter().enumerate() {
        assert_eq!(review.diff(name, "")["new"]["text"], format!("{number}\n"));
    }
}

#[test]
fn a_rename_with_one_edited_line_shows_both_paths_and_one_line() {
    let (hub, repo) = (Hub::new(), branched());
    let review = hub.open(repo.path());
    fs::rename(repo.path().join("a.txt"), repo.path().join("z.txt")).unwrap();
    edit(&repo, "z.txt", "line 9", "nine");
    for _ in ["untracked", "committed"] {
        assert_eq!(review.changes(""), ["renamed a.txt -> z.txt +1 -1"]);
        assert_eq!(
            review.diff("z.txt", "")["edits"],
            json!([{ "old": 9, "removed": 1, "new": 9, "added": 1 }])
        );
        repo.commit("Rename");
    }
}

#[test]
fn a_file_that_becomes_another_kind_of_thing_is_one_entry_and_spoils_no_other() {
    let names = ["link", "pipe", "repository", "text", "vast"];
    let (hub, repo) =
        (Hub::new(), TestRepo::with_commit(names.map(|name| (name, format!("{name}\n")))));
    let review = hub.open(repo.path());
    let [link, pipe, repository, _, vast] = names.map(|name| repo.path().join(name));
    for path in [&link, &pipe, &repository] {
        fs::remove_file(path).unwrap();
    }
    symlink("text", link).unwrap();
    nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).unwrap();
    repo.git(&["clone", "--quiet", ".", "repository"]);
    fs::File::create(vast).unwrap().set_len(1 << 30).unwrap();
    repo.write("text", "edited\n");

    let kinds = review
        .files("")
        .into_iter()
        .map(|file| review.diff(text(&file["path"]), "")["new"]["kind"].take());
    assert_eq!(
        Value::from_iter(kinds),
        json!(["link", "unreadable", "submodule", "text", "too_large"])
    );
    let files = review.files("");
    assert_eq!([&files[0]["status"], &files[2]["status"]], ["type_changed"; 2]);
    assert!(files[1]["problem"].is_string() && files[4]["problem"].is_string(), "{files:#?}");
    assert_eq!(review.fetch("version?path=vast").status, 413);
}

#[test]
fn latin_1_and_utf_16_are_readable() {
    let latin = |text: &str| Vec::from_iter(text.chars().map(|it| it as u8));
    let little = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let big = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes))
    };
    let files =
        |text| [("UTF-16BE", big(text)), ("UTF-16LE", little(text)), ("windows-1252", latin(text))];
    let (hub, repo) = (Hub::new(), TestRepo::with_commit(files("café\nnaïve\n")));
    let review = hub.open(repo.path());
    for (encoding, bytes) in files("café\nüber\n") {
        repo.write(encoding, &bytes);
        let diff = review.diff(encoding, "");
        assert_eq!(text(&diff["new"]["text"]).trim_start_matches('\u{feff}'), "café\nüber\n");
        assert_eq!(
            (&diff["new"]["encoding"], &diff["file"]["binary"]),
            (&json!(encoding), &json!(false))
        );
        assert_eq!(diff["edits"], json!([{ "old": 2, "removed": 1, "new": 2, "added": 1 }]));
        assert_eq!(review.fetch(&format!("version?path={encoding}")).body, bytes);
    }
    assert_eq!(list(&ok(review.get(&format!("find?text={}", encoded("über"))))["lines"]).len(), 3);
}

#[test]
fn pictures_pointers_binaries_modes_and_lockfiles_say_what_they_are() {
    let (hub, repo) = (Hub::new(), branched());
    let picture = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 9\n", 7);
    repo.write("picture.png", picture);
    repo.write("pointer.psd", pointer);
    repo.write("program", b"\0\0\x7fELF");
    repo.write("Cargo.lock", "version = 4\n");
    install_script(&repo.path().join("b.txt"), "");
    let review = hub.open(repo.path());
    for (path, kind) in
        [("picture.png", "image"), ("pointer.psd", "lfs_pointer"), ("program", "binary")]
    {
        assert_eq!(review.diff(path, "")["new"]["kind"], kind);
    }
    let served = review.fetch("version?path=picture.png");
    assert_eq!(
        (served.header("content-type"), &served.body[..]),
        (Some("image/png"), &picture[..])
    );
    refused(review.get("version?path=picture.png&side=old"), "not_found", "no old side");
    let script = review.diff("b.txt", "");
    assert_eq!([&script["old"]["mode"], &script["new"]["mode"]], ["100644", "100755"]);
    assert_eq!(review.diff("Cargo.lock", "")["file"]["generated"], true);
}

#[test]
fn a_submodule_shows_the_commit_that_is_checked_out() {
    let (hub, repo, library) = (Hub::new(), branched(), branched());
    let add =
        ["-c", "protocol.file.allow=always", "submodule", "add", path_text(library.path()), "lib"];
    repo.git(&add);
    repo.commit("Add the library");
    let review = hub.open(repo.path());
    assert_eq!(review.changes("scope=working"), NOTHING);

    let inside = repo.path().join("lib");
    for message in ["One", "Two"] {
        let identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
        repo.git_in(
            &inside,
            &[&identity[..], &["commit", "--allow-empty", "--message", message]].concat(),
        );
        let now = &review.diff("lib", "scope=working")["new"];
        let expected =
            format!("Subproject commit {}", repo.git_in(&inside, &["rev-parse", "HEAD"]));
        assert_eq!((text(&now["kind"]), text(&now["text"]).trim_end()), ("submodule", &*expected));
    }
}

#[test]
fn whitespace_can_be_ignored_and_moved_blocks_are_marked() {
    let block = "fn total(items: &[Item]) -> u64 {\n    let cents = items.iter().map(price);\n    cents.sum()\n}\n";
    let (hub, repo) = (
        Hub::new(),
        TestRepo::with_commit([("a.rs", format!("{block}{}", numbered())), ("b.rs", numbered())]),
    );
    repo.write("a.rs", numbered().replace("line 5\n", "  line  5\n"));
    repo.write("b.rs", numbered() + block);
    let review = hub.open(repo.path());
    assert_eq!(review.changes("")[0], "modified a.rs +1 -5");
    assert_eq!(review.changes("ignoreWhitespace=true")[0], "modified a.rs +0 -4");
    assert_eq!(
        review.files("")[1]["moves"],
        json!([{ "side": "new", "line": 31, "lines": 4, "otherPath": "a.rs", "otherLine": 1 }])
    );
}
