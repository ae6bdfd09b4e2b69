//! Git's own answers, worked out in an index and an object folder that Muster never sees.

use std::{collections::HashSet, fs, process::Output};

use muster_git::RepoPath;
use muster_testkit::{Muster, TestRepo};
use serde_json::{Value, json};

pub struct Oracle<'a> {
    muster: &'a Muster,
    repo: &'a TestRepo,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// In the form of [`listed`].
    pub listed: Value,
    pub ids: [String; 2],
    modes: [String; 2],
}

/// What git can say of a file in a review's list.
pub fn listed(file: &Value) -> Value {
    let fields = ["path", "oldPath", "status", "additions", "deletions", "binary"];
    Value::from_iter(fields.map(|field| (field, file[field].clone())))
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0)
}

impl<'a> Oracle<'a> {
    pub fn new(muster: &'a Muster, repo: &'a TestRepo) -> Self {
        fs::create_dir(repo.beside("objects")).unwrap();
        Self { muster, repo }
    }

    fn try_git(&self, args: &[&str]) -> Output {
        let mut git = self.muster.program("git");
        git.args(args)
            .current_dir(self.repo.path())
            .env("GIT_INDEX_FILE", self.repo.beside("index"))
            .env("GIT_OBJECT_DIRECTORY", self.repo.beside("objects"))
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", self.repo.path().join(".git/objects"));
        git.output().unwrap()
    }

    fn git(&self, args: &[&str]) -> Vec<u8> {
        let output = self.try_git(args);
        assert!(
            output.status.success(),
            "git {args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.stdout
    }

    fn line(&self, args: &[&str]) -> String {
        String::from_utf8(self.git(args)).unwrap().trim_end().to_owned()
    }

    fn copy_index(&self) {
        fs::copy(self.repo.path().join(".git/index"), self.repo.beside("index")).unwrap();
    }

    /// The two trees of each scope: all, working, unstaged, staged and branch.
    pub fn trees(&self) -> [[String; 2]; 5] {
        let base = self.line(&["merge-base", "main", "HEAD"]);
        let [base, head] =
            [&base, "HEAD"].map(|it| self.line(&["rev-parse", &format!("{it}^{{tree}}")]));
        self.copy_index();
        let index = self.line(&["write-tree"]);
        // With an index this old, git trusts no file's size and time.
        let copy = fs::File::open(self.repo.beside("index")).unwrap();
        copy.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
        self.git(&["add", "--all"]);
        let disk = self.line(&["write-tree"]);
        [[&base, &disk], [&head, &disk], [&index, &disk], [&head, &index], [&base, &head]]
            .map(|trees| trees.map(String::clone))
    }

    pub fn changes(&self, [from, to]: &[String; 2], scope: &str) -> Vec<Change> {
        self.copy_index();
        let tracked = self.git(&["ls-files", "-z"]);
        let tracked: HashSet<_> = records(&tracked).collect();
        let [raw, counts] = ["--raw", "--numstat"]
            .map(|form| self.git(&["diff-tree", "-r", "-z", "-M", form, from, to]));
        let (mut raw, mut counts, mut changes) = (records(&raw), records(&counts), Vec::new());
        while let Some([b':', header @ ..]) = raw.next() {
            let header =
                Vec::from_iter(str::from_utf8(header).unwrap().split(' ').map(str::to_owned));
            let [old_mode, new_mode, old_id, new_id, letter] = header.try_into().unwrap();
            let mut lines = counts.next().unwrap().split(|byte| *byte == b'\t');
            let mut count = || str::from_utf8(lines.next().unwrap()).unwrap().parse::<u64>().ok();
            let (additions, deletions) = (count(), count());
            let old_path = letter.starts_with('R').then(|| counts.nth(1).and(raw.next()).unwrap());
            let path = raw.next().unwrap();
            let status = match &letter[..1] {
                "A" if matches!(scope, "staged" | "branch") || tracked.contains(path) => "added",
                "A" => "untracked",
                "D" => "deleted",
                "R" => "renamed",
                "T" => "type_changed",
                _ => "modified",
            };
            let shown = |path| RepoPath::from_bytes(path).unwrap();
            let listed = json!({
                "path": shown(path), "oldPath": old_path.map(shown), "status": status,
                "additions": additions.unwrap_or(0), "deletions": deletions.unwrap_or(0),
                "binary": additions.is_none(),
            });
            changes.push((
                path,
                Change { listed, ids: [old_id, new_id], modes: [old_mode, new_mode] },
            ));
        }
        changes.sort_by_key(|(path, _)| *path);
        changes.into_iter().map(|(_, change)| change).collect()
    }

    pub fn patch(&self, from: &str, to: &str) -> Vec<u8> {
        self.git(&["diff-tree", "-r", "-M", "--patch", "--binary", from, to])
    }

    /// The tree that `patch` makes of the tree `from`, or why git refuses it.
    pub fn applied(&self, from: &str, patch: &[u8]) -> Result<String, String> {
        let file = self.repo.beside("patch");
        fs::write(&file, patch).unwrap();
        self.git(&["read-tree", from]);
        let apply = ["apply", "--cached", "--allow-empty", "--whitespace=nowarn"];
        let output = self.try_git(&[&apply[..], &[file.to_str().unwrap()]].concat());
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        Ok(self.line(&["write-tree"]))
    }

    /// Empty for the id of a side that does not exist. A link to an odd name is read as Latin-1.
    pub fn text(&self, id: &str) -> String {
        if id.bytes().all(|digit| digit == b'0') {
            return String::new();
        }
        String::from_utf8(self.git(&["cat-file", "blob", id]))
            .unwrap_or_else(|odd| encoding_rs::WINDOWS_1252.decode(odd.as_bytes()).0.into_owned())
    }
}
