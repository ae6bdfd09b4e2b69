//! What the API costs on a large repository, beside the git command that gives the same answer.

use std::{cell::Cell, fs, path::Path, time::Instant};

use muster_testkit::{Api, Muster, Server};
use serde::{Deserialize, de::IgnoredAny};

use super::{field, git, open, repository};
use crate::{figure, medians, milliseconds, muster, section};

const CHANGED_FILES: usize = 2000;
const COLD_ROUNDS: usize = 7;
const ROUNDS: usize = 21;
const COLD_TARGET: f64 = 1.5;
const WARM_TARGET: f64 = 0.1;
const UNCHANGED_TARGET: f64 = 0.05;
const EDIT_TARGET: f64 = 1.5;

pub fn measure() {
    let large = repository("large");
    file_list(&large);
    git_processes(&large);
    fingerprint(&large);
}

fn timed_git(muster: &Muster, repository: &Path, args: &[&str]) -> f64 {
    let started = Instant::now();
    git(muster, repository, args);
    milliseconds(started)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    files: Vec<IgnoredAny>,
    next_cursor: Option<String>,
}

/// The milliseconds of waiting for every page. The driver's own parsing is not Muster's time.
pub(super) fn list_files(server: &Api, review: &str, scope: &str) -> f64 {
    let (mut files, mut waited, mut cursor) = (0, 0.0, Some(String::new()));
    while let Some(after) = cursor {
        let started = Instant::now();
        let answer = server.fetch(&format!("W/reviews/{review}/files?scope={scope}{after}"));
        waited += milliseconds(started);
        let page: Page = serde_json::from_slice(&answer.body).unwrap();
        files += page.files.len();
        cursor = page.next_cursor.map(|cursor| format!("&cursor={cursor}"));
    }
    assert_eq!(files, CHANGED_FILES);
    waited
}

fn read_fingerprint(server: &Server, review: &str) -> String {
    field(server.get(&format!("W/reviews/{review}/fingerprint")), "fingerprint")
}

fn file_list(large: &Path) {
    section(
        "The whole file list of `large`",
        &format!(
            "Cold is a new hub, from POST W/reviews to the last page of `files`. Warm is those pages \
             again.\nMedians of {COLD_ROUNDS} and {ROUNDS}."
        ),
    );
    for (scope, revisions) in [("branch", "main...feature"), ("all", "main")] {
        let cold = || {
            let muster = muster();
            let server = muster.serve(&[]);
            let started = Instant::now();
            let review = open(&server, large);
            milliseconds(started) + list_files(&server, &review, scope)
        };
        let muster = muster();
        let by_git = || timed_git(&muster, large, &["diff", "--numstat", "-M", revisions]);
        let [cold, by_git] = medians(COLD_ROUNDS, [&cold, &by_git]);
        let server = muster.serve(&[]);
        let review = open(&server, large);
        list_files(&server, &review, "all");
        let [warm] = medians(ROUNDS, [&|| list_files(&server, &review, scope)]);

        println!("  scope={scope}");
        figure(&format!("  git diff --numstat -M {revisions}"), by_git, "ms", None);
        figure("  Cold", cold, "ms", None);
        figure("  Warm", warm, "ms", None);
        figure("  Cold against git", cold / by_git, "×", Some(COLD_TARGET));
        figure("  Warm against git", warm / by_git, "×", Some(WARM_TARGET));
    }
}

fn fingerprint(large: &Path) {
    section(
        "The fingerprint of `large`",
        &format!(
            "One GET on a new TCP connection. An edit is timed from before a tracked file is \
             written until\nanother fingerprint has been read. Median of {ROUNDS}."
        ),
    );
    let muster = muster();
    let server = muster.serve(&[]);
    let review = open(&server, large);
    list_files(&server, &review, "all");
    let status = || timed_git(&muster, large, &["--no-optional-locks", "status", "--porcelain"]);
    let unchanged = || {
        let started = Instant::now();
        read_fingerprint(&server, &review);
        milliseconds(started)
    };
    let [status, unchanged] = medians(ROUNDS, [&status, &unchanged]);

    let mut folder = fs::read_dir(large.join("packages/pkg050/mod10")).unwrap();
    let (file, edits) = (folder.next().unwrap().unwrap().path(), Cell::new(0));
    let original = fs::read_to_string(&file).unwrap();
    let edit = || {
        let before = read_fingerprint(&server, &review);
        edits.set(edits.get() + 1);
        let started = Instant::now();
        fs::write(&file, format!("{original}edit {}\n", edits.get())).unwrap();
        assert_ne!(read_fingerprint(&server, &review), before, "a read sees every earlier write");
        milliseconds(started)
    };
    let [edit] = medians(ROUNDS, [&edit]);
    fs::write(&file, &original).unwrap();

    figure("git status", status, "ms", None);
    figure("Nothing changed", unchanged, "ms", None);
    figure("After an edit", edit, "ms", None);
    figure("Nothing changed, against git", unchanged / status, "×", Some(UNCHANGED_TARGET));
    figure("After an edit, against git", edit / status, "×", Some(EDIT_TARGET));
}

fn git_processes(large: &Path) {
    section("Git processes for `large`", "Counted by a `git` first on the PATH of another hub.");
    let muster = muster().counting_git();
    let server = muster.serve(&[]);
    let review = open(&server, large);
    for scope in ["branch", "all"] {
        list_files(&server, &review, scope);
    }
    let opening = muster.git_calls();
    for _ in 0..ROUNDS {
        read_fingerprint(&server, &review);
    }
    figure("To open it and list its files", opening as f64, "", None);
    let unchanged = (muster.git_calls() - opening) as f64;
    figure(&format!("For {ROUNDS} fingerprints with nothing changed"), unchanged, "", Some(0.0));
}
