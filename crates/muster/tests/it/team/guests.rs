//! What anybody but the machine's owner can read of it.

use std::{os::unix::fs::symlink, thread};

use super::*;

/// Every read of a change that takes a comparison.
const READS: [&str; 8] = [
    "snapshot?",
    "fingerprint?",
    "view?rows=99&",
    "files?",
    "diff?path=a.txt&",
    "diff?path=a.txt&format=patch&",
    "find?text=e&",
    "viewed?",
];

/// A thread whose agent shows `context`, with ada as a guest.
struct Shared {
    id: Value,
    ada: Person,
    laptop: Machine,
    team: Team,
}

impl Shared {
    fn new(muster: Muster, prepare: impl FnOnce(&TestRepo) -> Value) -> Self {
        let team = Team::new();
        let (ada, laptop) = (team.invite("ada", None), team.owner.machine_on("laptop", muster));
        let mut context = prepare(&laptop.repo);
        context["rootPath"] = json!(laptop.repo.path());
        let bot = laptop.bot("bot");
        let thread = team.owner.thread(&team.owner.channel("dev", &[]), "@bot show it");
        Self { id: ok(bot.point(&thread, context))["id"].take(), ada, laptop, team }
    }

    fn guest_and_owner(&self) -> [Review<'_>; 2] {
        [&self.ada, &self.team.owner].map(|reader| Review::new(reader, &self.id))
    }
}

fn commit_on(repo: &TestRepo, branch: &str, content: &str) -> String {
    repo.git(&["switch", "--quiet", "--create", branch]);
    repo.write("a.txt", content);
    repo.commit(&format!("Work on {branch}"))
}

#[test]
fn a_guest_compares_only_what_the_reviews_own_ends_reach() {
    let shared = Shared::new(muster(), |repo| {
        commit_on(repo, "feature", "feature\n");
        json!({"kind": "git_repo", "headRef": "feature"})
    });
    let (repo, [guest, owner]) = (&shared.laptop.repo, shared.guest_and_owner());
    repo.write("draft.txt", "draft\n");
    assert_eq!(guest.changes("scope=working"), ["untracked draft.txt +1 -0"]);

    // Another branch at the same commit is not the head, and neither is what it goes on to.
    repo.git(&["switch", "--quiet", "--create", "twin"]);
    let nothing_of_the_checkout = || {
        for scope in ["working", "staged", "unstaged"] {
            assert!(guest.changes(&format!("scope={scope}")).is_empty(), "{scope}");
        }
        assert_eq!(guest.changes("scope=all"), ["modified a.txt +1 -1"]);
        let snapshot = guest.snapshot("scope=working");
        assert_eq!(
            json!([snapshot["headRef"], snapshot["dirty"], snapshot["checkedOut"]]),
            json!(["feature", false, false])
        );
    };
    nothing_of_the_checkout();
    let private = commit_on(repo, "private", "walrus\n");
    repo.git(&["tag", "private-tag"]);
    repo.write("later.txt", "later\n");
    nothing_of_the_checkout();

    let absent = guest.get("files?headRef=absent");
    assert_eq!((absent.0, text(&absent.1["error"]["code"])), (400, "unknown_ref"));
    for name in ["private", "private-tag", &private, "HEAD", "private~1", ":/Work", "feature@{0}"] {
        let like_absent = absent.1.to_string().replace("absent", name);
        for field in ["headRef", "baseRef", "commit"] {
            let name = String::from_iter(url::form_urlencoded::byte_serialize(name.as_bytes()));
            assert_eq!(guest.get(&format!("files?{field}={name}")).1.to_string(), like_absent);
        }
    }
    let owners = ok(owner.get("files?headRef=private"))["fingerprint"].take();
    for read in READS {
        ok(owner.get(&format!("{read}headRef=private")));
        for query in
            ["headRef=private".to_owned(), format!("headRef=private&fingerprint={}", text(&owners))]
        {
            assert_eq!(guest.get(&format!("{read}{query}")).0, 400, "{read}{query}");
        }
    }
    assert_eq!(guest.changes("baseRef=feature~1&comparisonMode=direct"), ["modified a.txt +1 -1"]);
    assert_eq!(guest.changes("commit=main"), ["added a.txt +1 -0"]);
    for query in ["", "headRef=private"] {
        let choices = ok(guest.get(&format!("choices?{query}"))).to_string();
        assert!(
            choices.contains("feature")
                && !choices.contains("private")
                && !choices.contains("twin"),
            "{choices}"
        );
    }
}

#[test]
fn a_guest_of_a_result_sees_neither_what_its_base_became_nor_another_branch_in_its_worktree() {
    let team = Team::new();
    let (ada, laptop) = (team.invite("ada", None), team.owner.machine("laptop"));
    let _bot = laptop.worker("bot", json!([[write("a.txt", "b\n"), say("Done.")]]));
    let run = team.owner.run_of(&team.owner.say(&team.owner.channel("dev", &[]), "@bot go"));
    let (repo, result) = (&laptop.repo, &run["results"][0]);
    let [guest, owner] = [&ada, &team.owner].map(|it| Review::new(it, &result["reviewId"]));
    repo.write("private.txt", "walrus\n");
    repo.commit("Later");
    let against_main = "baseRef=main&comparisonMode=direct";
    assert_eq!(owner.changes(against_main).len(), 2);
    assert_eq!(guest.changes(against_main), ["modified a.txt +1 -1"]);
    refused(guest.get("files?headRef=main"), "unknown_ref", "main");

    let worktree = std::path::Path::new(text(&result["worktree"]));
    repo.write(worktree.join("draft.txt"), "draft\n");
    assert_eq!(guest.changes("scope=working"), ["untracked draft.txt +1 -0"]);
    repo.git_in(worktree, &["switch", "--quiet", "--create", "private", "main"]);
    assert!(guest.changes("scope=working").is_empty());
    assert_eq!(guest.changes("scope=all"), ["modified a.txt +1 -1"]);
}

#[test]
fn a_guest_never_gets_a_file_that_is_or_was_named_like_a_secret() {
    let moved: String =
        (1..=9).map(|at| format!("let setting_number_{at} = some_long_value({at});\n")).collect();
    let shared = Shared::new(muster(), |repo| {
        repo.write("a.txt", &moved);
        repo.write("server.pem", "walrus\nwalrus again\n");
        repo.commit("More");
        json!({"kind": "git_repo"})
    });
    let (repo, [guest, owner]) = (&shared.laptop.repo, shared.guest_and_owner());
    repo.git(&["mv", "server.pem", "notes.txt"]);
    repo.write("a.txt", "empty\n");
    repo.write(".env", format!("{moved}walrus\n"));
    let owners = ok(owner.get("files"));
    assert_holds(&owners.to_string(), &["server.pem", r#""otherPath":".env""#]);

    assert_eq!(guest.changes(""), ["modified a.txt +1 -9"]);
    let snapshot = guest.snapshot("");
    assert_eq!(snapshot["totals"], json!({"files": 1, "additions": 1, "deletions": 9}));
    assert_eq!([&snapshot["omitted"], &ok(guest.get("files"))["omitted"]], [2, 2]);
    for read in READS {
        let answer = guest.fetch(read).text();
        assert!(
            !["walrus", ".env", "notes.txt"].iter().any(|it| answer.contains(it)),
            "{read}: {answer}"
        );
    }
    let absent = guest.get("diff?path=absent").1.to_string();
    for path in [".env", "notes.txt", "server.pem"] {
        let answers = [
            guest.get(&format!("diff?path={path}")),
            guest.get(&format!("diff?path={path}&format=patch")),
            guest.get(&format!("version?path={path}&side=new")),
            guest.post("comments", json!({"path": path, "line": 1, "text": "Hm"})),
            guest.post("viewed", json!({"paths": [path], "viewed": true})),
        ];
        for (_, answer) in answers {
            assert_eq!(answer.to_string(), absent.replace("absent", path));
        }
    }
    let fingerprint = text(&owners["fingerprint"]);
    for read in [
        format!("diff?path=.env&fingerprint={fingerprint}"),
        format!("files?cursor={fingerprint}.2d"),
    ] {
        ok(owner.get(&read));
        refused(guest.get(&read), "conflict", "no longer kept");
    }

    let before = [guest.fingerprint(), owner.fingerprint()];
    repo.write(".env", "another\n");
    assert!(guest.fingerprint() == before[0] && owner.fingerprint() != before[1]);
}

#[test]
fn a_guest_browses_a_folder_without_its_secrets_and_cannot_leave_it() {
    let shared = Shared::new(muster(), |_| json!({"kind": "directory"}));
    let (repo, [guest, owner]) = (&shared.laptop.repo, shared.guest_and_owner());
    for path in [".env".into(), ".ssh/config".into(), repo.beside("outside.txt")] {
        repo.write(path, "walrus\n");
    }
    symlink(repo.beside("outside.txt"), repo.path().join("link")).unwrap();
    let tree = ok(guest.get("tree"));
    let names = Value::from_iter(list(&tree["entries"]).iter().map(|entry| entry["name"].clone()));
    assert_eq!((names, &tree["omitted"]), (json!(["a.txt", "link"]), &json!(2)));
    let snapshot = guest.snapshot("");
    assert_eq!([&snapshot["totals"]["files"], &snapshot["omitted"]], [1, 2]);
    assert_eq!(owner.fetch("read?path=.ssh/config").text(), "walrus\n");

    let absent = guest.get("read?path=absent").1.to_string();
    for (route, path) in
        [("read", ".env"), ("file", ".env"), ("read", ".ssh/config"), ("tree", ".ssh")]
    {
        assert_eq!(
            guest.get(&format!("{route}?path={path}")).1.to_string(),
            absent.replace("absent", path)
        );
    }
    for path in ["link", "../outside.txt", ".git/config", path_text(&repo.beside("outside.txt"))] {
        assert_eq!(guest.get(&format!("read?path={path}")).0, 400, "{path}");
    }
    repo.write(".ssh/config", "another\n");
    assert_eq!(snapshot["fingerprint"], guest.fingerprint());
}

#[test]
fn fifty_readers_start_no_more_git_than_one() {
    let mut shared = Shared::new(muster().counting_git(), |repo| {
        commit_on(repo, "feature", "feature\n");
        repo.write(".env", "walrus\n");
        json!({"kind": "git_repo"})
    });
    let _builder =
        shared.laptop.worker("builder", json!([[write("a.txt", "built\n"), say("Done.")]]));
    let owner = shared.team.owner.clone();
    let run = owner.run_of(&owner.say(&owner.channel("builds", &[]), "@builder go"));
    let (guest, result) = (shared.ada.clone(), run["results"][0]["reviewId"].clone());

    for (reader, id) in [(&owner, shared.id.clone()), (&guest, shared.id.clone()), (&guest, result)]
    {
        let [one, fifty] = [1, 50].map(|readers| {
            shared.laptop.kill();
            shared.laptop.start();

            let before = shared.laptop.muster.git_commands().len();
            thread::scope(|scope| {
                for review in (0..readers).map(|_| Review::new(reader, &id)) {
                    scope.spawn(move || {
                        for read in READS
                            .into_iter()
                            .filter(|it| !it.starts_with("find"))
                            .chain(["choices"])
                        {
                            ok(review.get(read));
                        }
                    });
                }
            });
            shared.laptop.muster.git_commands().split_off(before)
        });
        assert!((1..=one.len()).contains(&fifty.len()), "fifty: {fifty:#?}\none: {one:#?}");
    }
}
