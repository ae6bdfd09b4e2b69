//! Reviews, driven through the binary's API, with git itself as the judge.

mod command;
mod comments;
mod comparing;
mod contents;
mod directory;
mod like_git;
mod live;
mod safety;
mod viewed;

use std::{fs, os::unix::fs::symlink, path::Path};

use muster_testkit::{Api, Muster, Response, Server, TestRepo};
use serde_json::{Value, json};

pub use self::live::Events;
use crate::fixture::{install_script, list, muster, ok, path_text, refused, text};

/// A hub on a home of its own.
struct Hub {
    server: Server,
    muster: Muster,
}

impl Hub {
    fn new() -> Self {
        Self::on(muster())
    }

    fn on(muster: Muster) -> Self {
        Self { server: muster.serve(&[]), muster }
    }

    fn crash(self) -> Self {
        self.server.kill9();
        Self::on(self.muster)
    }

    #[track_caller]
    fn open(&self, path: &Path) -> Review<'_> {
        self.open_with(json!({ "path": path }))
    }

    #[track_caller]
    fn open_with(&self, new: Value) -> Review<'_> {
        Review::new(&self.server, &ok(self.server.post("W/reviews", new))["id"])
    }
}

/// Calls one review's routes. A `route` is the rest of the path, with its query.
pub struct Review<'a> {
    server: &'a Api,
    id: String,
}

impl<'a> Review<'a> {
    pub fn new(server: &'a Api, id: &Value) -> Self {
        Self { server, id: text(id).to_owned() }
    }

    fn path(&self, route: &str) -> String {
        format!("W/reviews/{}/{route}", self.id)
    }

    pub fn get(&self, route: &str) -> (u16, Value) {
        self.server.get(&self.path(route))
    }

    pub fn post(&self, route: &str, body: Value) -> (u16, Value) {
        self.server.post(&self.path(route), body)
    }

    pub fn fetch(&self, route: &str) -> Response {
        self.server.fetch(&self.path(route))
    }

    #[track_caller]
    pub fn fingerprint(&self) -> String {
        text(&ok(self.get("fingerprint"))["fingerprint"]).to_owned()
    }

    #[track_caller]
    pub fn snapshot(&self, query: &str) -> Value {
        ok(self.get(&format!("snapshot?{query}")))
    }

    #[track_caller]
    fn files(&self, query: &str) -> Vec<Value> {
        list(&ok(self.get(&format!("files?{query}")))["files"]).to_vec()
    }

    /// Each file as, for example, "renamed old.txt -> new.txt +1 -1".
    #[track_caller]
    pub fn changes(&self, query: &str) -> Vec<String> {
        let line = |file: &Value| {
            let from = file["oldPath"].as_str().map(|old| format!("{old} -> ")).unwrap_or_default();
            let (status, path) = (text(&file["status"]), text(&file["path"]));
            format!("{status} {from}{path} +{} -{}", file["additions"], file["deletions"])
        };
        self.files(query).iter().map(line).collect()
    }

    #[track_caller]
    fn diff(&self, path: &str, query: &str) -> Value {
        ok(self.get(&format!("diff?path={}&{query}", encoded(path))))
    }

    #[track_caller]
    fn mark(&self, paths: &[&str]) -> Value {
        ok(self.post("viewed", json!({ "paths": paths, "viewed": true })))
    }

    /// Each comment as, for example, "current a.txt:3-4".
    #[track_caller]
    pub fn places(&self, query: &str) -> Vec<String> {
        let place = |comment: &Value| {
            let (state, spot) = (text(&comment["place"]["state"]), &comment["place"]["spot"]);
            let lines = spot["line"].as_u64().map(|line| format!(":{line}-{}", spot["endLine"]));
            format!("{state} {}{}", text(&spot["path"]), lines.unwrap_or_default())
        };
        list(&ok(self.get(&format!("comments?{query}")))["comments"]).iter().map(place).collect()
    }
}

const NOTHING: [&str; 0] = [];

fn encoded(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// "line 1" to "line 30".
fn numbered() -> String {
    (1..=30).map(|number| format!("line {number}\n")).collect()
}

/// `a.txt` and `b.txt` on `main`, and the branch `work` checked out at the same commit.
fn branched() -> TestRepo {
    let repo = TestRepo::with_commit([("a.txt", numbered()), ("b.txt", "b\n".to_owned())]);
    repo.git(&["switch", "--quiet", "--create", "work"]);
    repo
}

/// Replaces one whole line of a file.
fn edit(repo: &TestRepo, path: &str, line: &str, by: &str) {
    let (before, line) = (format!("\n{}", repo.read(path)), format!("\n{line}\n"));
    assert!(before.contains(&line), "{path} has no {line:?}");
    repo.write(path, &before.replacen(&line, &format!("\n{by}\n"), 1)[1..]);
}

/// Commits what `change` does on `main`, and comes back.
fn on_main(repo: &TestRepo, change: impl FnOnce()) {
    repo.git(&["switch", "--quiet", "main"]);
    change();
    repo.commit("Theirs");
    repo.git(&["switch", "--quiet", "-"]);
}
