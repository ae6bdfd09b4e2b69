//! Following a checkout as it changes.

use std::{net::TcpStream, thread, time::Duration};

use tokio_tungstenite::tungstenite::{self, WebSocket, client::IntoClientRequest};

use super::*;

pub struct Events(WebSocket<TcpStream>);

impl Events {
    pub fn open(server: &Api) -> Self {
        let host = server.url.trim_start_matches("http://");
        let url = format!("ws://{host}/api/v1/workspaces/{}/events", server.workspace_id);
        let mut request = url.into_client_request().unwrap();
        let bearer = format!("Bearer {}", server.token);
        request.headers_mut().insert("authorization", bearer.parse().unwrap());
        let stream = TcpStream::connect(host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
        let mut events = Self(tungstenite::client(request, stream).unwrap().0);
        assert_eq!(events.next()["type"], "ready");
        events
    }

    pub fn next(&mut self) -> Value {
        // The hub pings every 15 seconds, so these bound the wait.
        let mut frames = (0..12).map(|_| self.0.read().unwrap());
        let frame = frames.find(|frame| frame.is_text()).expect("an event arrives");
        serde_json::from_slice::<Value>(&frame.into_data()).unwrap()["change"].take()
    }

    /// Reads the review whenever it is told to, as a page does, until that shows something new.
    fn follow(&mut self, review: &Review, from: &str) {
        loop {
            assert_eq!(self.next(), json!({ "type": "review", "reviewId": review.id }));
            if review.fingerprint() != from {
                return;
            }
        }
    }
}

#[test]
fn edits_new_folders_and_commits_are_announced() {
    let (hub, repo) = (Hub::new(), branched());
    let review = hub.open(repo.path());
    let mut events = Events::open(&hub.server);
    let deeds: [&dyn Fn(); 5] = [
        &|| repo.write("b.txt", "edited\n"),
        &|| repo.write("made/later/c.txt", "c\n"),
        &|| repo.write("made/later/c.txt", "c\nd\n"),
        &|| drop(repo.git(&["add", "--all"])),
        &|| drop(repo.commit("Work")),
    ];
    for deed in deeds {
        let before = review.fingerprint();
        deed();
        events.follow(&review, &before);
    }
    assert_eq!(review.changes(""), ["modified b.txt +1 -1", "added made/later/c.txt +2 -0"]);
    assert_eq!(review.snapshot("")["polling"], false);
}

#[test]
fn the_fingerprint_goes_by_content_and_costs_no_git_process_while_nothing_changes() {
    let (hub, repo) = (Hub::on(muster().counting_git()), branched());
    repo.write(".gitignore", "build/\n*.log\n");
    repo.write("build/old", "");
    repo.commit("Ignore");
    repo.write("b.txt", "1\n");
    let review = hub.open(repo.path());
    let first = text(&ok(review.get("view?rows=100"))["snapshot"]["fingerprint"]).to_owned();
    // Opening starts work of its own, which these wait for.
    review.snapshot("scope=branch");
    review.snapshot("");

    let calls = hub.muster.git_calls();
    assert!(calls > 0);
    repo.write("build/deep/new", "");
    for _ in 0..5 {
        assert_eq!(review.fingerprint(), first);
        assert_eq!(review.files("").len(), 2);
    }
    assert_eq!(hub.muster.git_calls(), calls);

    repo.write("b.txt", "1\n");
    repo.write("debug.log", "noise\n");
    repo.git(&["status"]);
    repo.git(&["branch", "another"]);
    assert_eq!(review.fingerprint(), first);

    let file = fs::File::open(repo.path().join("b.txt")).unwrap();
    let time = file.metadata().unwrap().modified().unwrap();
    repo.write("b.txt", "2\n");
    file.set_modified(time).unwrap();
    assert_ne!(review.fingerprint(), first);
    repo.write("b.txt", "1\n");
    assert_eq!(review.fingerprint(), first);
}

#[test]
fn a_pinned_fingerprint_reads_its_own_state_or_is_refused() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("b.txt", "seen\n");
    let review = hub.open(repo.path());
    let pinned = format!("fingerprint={}", text(&ok(review.get("files"))["fingerprint"]));
    repo.write("b.txt", "later\n");
    repo.write("c.txt", "later\n");
    repo.commit("Later");
    assert_eq!(review.changes("").len(), 2);

    assert_eq!(review.changes(&pinned), ["modified b.txt +1 -1"]);
    assert_eq!(review.diff("b.txt", &pinned)["new"]["text"], "seen\n");
    assert!(
        review.fetch(&format!("diff?format=patch&path=b.txt&{pinned}")).text().contains("+seen")
    );
    refused(review.get(&format!("diff?path=c.txt&{pinned}")), "not_found", "c.txt");
    let marks =
        ok(review.post(&format!("viewed?{pinned}"), json!({ "paths": ["b.txt"], "viewed": true })));
    assert_eq!([&marks["viewed"], &ok(review.get("viewed"))["changed"]], [&json!(["b.txt"]); 2]);
    ok(review
        .post(&format!("comments?{pinned}"), json!({ "path": "b.txt", "line": 1, "text": "Hm" })));
    assert_eq!(
        [review.places(&pinned), review.places("")],
        [["current b.txt:1-1"], ["outdated b.txt:1-1"]]
    );

    let hub = hub.crash();
    for route in ["files?", "diff?path=b.txt&", "comments?"] {
        refused(hub.open(repo.path()).get(&format!("{route}{pinned}")), "conflict", "Refresh");
    }
}

#[test]
fn git_never_meets_a_lock_of_an_open_review() {
    let (hub, repo) = (Hub::new(), branched());
    let review = hub.open(repo.path());
    thread::scope(|scope| {
        let person = scope.spawn(|| {
            for number in 0..25 {
                repo.write(format!("{number}.txt"), "new\n");
                repo.commit("One more");
            }
        });
        while !person.is_finished() {
            let (status, body) = review.get("files");
            assert!(matches!(status, 200 | 409), "{body}");
        }
    });
    assert_eq!(review.changes("").len(), 25);

    repo.write(".git/index.lock", "");
    repo.write("b.txt", "edited\n");
    assert_eq!(review.changes("scope=working"), ["modified b.txt +1 -1"]);
}

#[test]
fn a_repository_that_breaks_or_vanishes_is_an_error_until_it_is_back() {
    let (hub, repo) = (Hub::new(), branched());
    repo.write("b.txt", "edited\n");
    let review = hub.open(repo.path());
    let changes = review.changes("");
    for moved in [repo.path().to_owned(), repo.path().join(".git")] {
        fs::rename(&moved, repo.beside("away")).unwrap();
        assert_eq!(review.get("files").0, 422, "{moved:?}");
        fs::rename(repo.beside("away"), &moved).unwrap();
        assert_eq!(review.changes(""), changes);
    }
    let index = fs::read(repo.path().join(".git/index")).unwrap();
    repo.write(".git/index", "damaged");
    refused(review.get("files"), "git_failed", "index");
    repo.write(".git/index", index);
    assert_eq!(review.changes(""), changes);
}

/// The limits are those of a user namespace that only this hub is in.
#[test]
#[cfg(target_os = "linux")]
fn when_watches_run_out_it_polls() {
    for limit in
        ["0 > /proc/sys/user/max_inotify_instances", "20 > /proc/sys/user/max_inotify_watches"]
    {
        let repo = branched();
        let (launcher, binary) = (repo.beside("muster"), env!("CARGO_BIN_EXE_muster"));
        let limited = format!(r#"echo {limit} && exec "$0" "$@""#);
        install_script(
            &launcher,
            &format!(r#"exec unshare --map-root-user sh -c '{limited}' '{binary}' "$@""#),
        );
        let hub = Hub::on(Muster::new(launcher));
        let review = hub.open(repo.path());
        let mut events = Events::open(&hub.server);
        assert_eq!(review.snapshot("")["polling"], limit.starts_with('0'));

        (0..40).for_each(|number| repo.write(format!("{number}/file"), "1\n"));
        assert_eq!(review.changes("").len(), 40);
        assert_eq!(review.snapshot("")["polling"], true);
        let before = review.fingerprint();
        repo.write("39/file", "2\n");
        events.follow(&review, &before);
    }
}

/// In a user namespace that maps no user, not even root can pass over a folder's mode.
#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_cannot_be_read_is_listed_with_the_reason() {
    use std::os::unix::fs::PermissionsExt;
    let repo = branched();
    let (launcher, binary) = (repo.beside("muster"), env!("CARGO_BIN_EXE_muster"));
    install_script(&launcher, &format!(r#"exec unshare --user '{binary}' "$@""#));
    repo.write("closed/file", "x\n");
    let set_mode = |mode| {
        std::fs::set_permissions(repo.path().join("closed"), PermissionsExt::from_mode(mode))
            .unwrap()
    };
    set_mode(0o000);
    let hub = Hub::on(Muster::new(launcher));
    let review = hub.open(repo.path());
    let files = ok(review.get("files?scope=working"))["files"].clone();
    set_mode(0o755);
    assert_eq!(files[0]["path"], "closed");
    assert!(text(&files[0]["problem"]).contains("Permission denied"), "{files}");
    assert_eq!(ok(review.get("files?scope=working"))["files"][0]["path"], "closed/file");
}
