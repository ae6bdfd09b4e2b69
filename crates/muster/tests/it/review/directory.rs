//! Folders that are reviewed as plain files.

use super::*;

#[test]
fn a_folder_is_listed_read_watched_and_commented_on() {
    let (hub, repo) = (Hub::new(), TestRepo::empty());
    let folder = repo.beside("report");
    repo.write(folder.join("b.md"), numbered());
    repo.write(folder.join("data/caf.txt"), b"caf\xe9\n");
    let review = hub.open(&folder);
    let snapshot = review.snapshot("");
    assert_eq!((text(&snapshot["kind"]), &snapshot["totals"]["files"]), ("directory", &json!(2)));
    let tree = ok(review.get("tree"));
    let entries = list(&tree["entries"]).iter().map(|it| [&it["name"], &it["kind"]]);
    assert_eq!(Vec::from_iter(entries), [["data", "directory"], ["b.md", "file"]]);
    assert_eq!(review.fetch("read?path=data/caf.txt").body, b"caf\xe9\n");
    assert_eq!(ok(review.get("file?path=data/caf.txt"))["text"], "café\n");
    refused(review.get("read?path=absent"), "not_found", "absent");

    ok(review.post("comments", json!({ "path": "b.md", "line": 5, "text": "Why?" })));
    let mut seen = vec![review.fingerprint()];
    assert_eq!(snapshot["fingerprint"], seen[0]);
    for (path, content) in
        [("b.md", format!("top\n{}", numbered())), ("x/y/z", "1".into()), ("x/y/z", "22".into())]
    {
        repo.write(folder.join(path), content);
        assert!(!seen.contains(&review.fingerprint()), "{path}");
        seen.push(review.fingerprint());
    }
    assert_eq!(review.places(""), ["current b.md:6-6"]);

    fs::remove_dir_all(&folder).unwrap();
    assert!(review.get("snapshot").0 >= 400, "a folder that is gone is not an empty one");
    repo.write(folder.join("again"), "");
    assert_eq!(review.snapshot("")["totals"]["files"], 1);
}

#[test]
fn each_kind_of_target_refuses_the_others_routes() {
    let (hub, repo) = (Hub::new(), branched());
    let change = hub.open(repo.path());
    let plain = hub.open_with(json!({ "path": repo.path(), "kind": "directory" }));
    for route in
        ["files", "diff?path=a.txt", "version?path=a.txt", "find?text=a", "choices", "viewed"]
    {
        refused(plain.get(route), "unsupported_target", "folder");
    }
    for route in ["tree", "read?path=a.txt", "file?path=a.txt"] {
        refused(change.get(route), "unsupported_target", "");
        ok(plain.get(route));
    }
    let outside = json!({ "path": hub.muster.scratch(), "kind": "git_repo" });
    refused(hub.server.post("W/reviews", outside), "not_git", "repository");
}
