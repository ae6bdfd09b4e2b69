//! Reading a change.

use std::{fs, os::unix::fs::symlink};

use muster_git::{Compared, ReviewSource};
use muster_protocol::{Comparison, ComparisonMode, ErrorCode, LineKind, Scope};

use crate::fixture::{BRANCH, Fixture, LINES, contents, paths, refused};

impl Fixture {
    async fn source(&self) -> ReviewSource {
        let worktree = self.repo.worktree(&self.spec).await.unwrap();
        ReviewSource {
            worktree,
            base: "main".into(),
            head: BRANCH.into(),
            leave_out: paths(&["copied"]),
        }
    }

    pub async fn compare(&self, scope: Scope) -> Compared {
        let asked = Comparison { scope: Some(scope), ..Comparison::default() };
        self.repo.compare(&self.source().await, &asked).await.unwrap()
    }

    /// A rename, names that git quotes, a binary, changes of type and odd line ends.
    pub async fn change_everything(&self) {
        self.worktree().await;
        self.agent_git(&["rm", "-r", "--quiet", "a.txt", "b.txt", "src"]);
        self.agent_writes("moved.txt", LINES.replace("5\n", "five\n\n"));
        symlink("moved.txt", self.inside("b.txt")).unwrap();
        self.agent_writes("src", "crlf\r\n\r\nno end");
        self.agent_writes("a.txt/inner", "was a file\n");
        self.agent_writes("tab\t\"q\" *\n語", "++ b/x\n@@ -1 +1 @@\n");
        self.agent_writes("image", b"\0\x01\xFF");
        self.agent_writes("latin", b"caf\xE9\n");
        self.agent_writes("empty", "");
    }
}

fn rows(compared: &Compared) -> Vec<String> {
    let files = compared.files(None).unwrap().files.into_iter();
    files.map(|f| format!("{:?} {} +{} -{}", f.status, f.path, f.additions, f.deletions)).collect()
}

#[tokio::test]
async fn renames_quoted_names_binaries_and_type_changes_are_one_entry_each() {
    let f = Fixture::new().await;
    f.change_everything().await;
    f.result(&[]).await;
    let compared = f.compare(Scope::Branch).await;
    let expected = [
        "Added a.txt/inner +1 -0",
        "TypeChanged b.txt +1 -1",
        "Added empty +0 -0",
        "Added image +0 -0",
        "Added latin +1 -0",
        "Renamed moved.txt +2 -1",
        "Added src +3 -0",
        "Deleted src/c.txt +0 -1",
        "Added tab\t\"q\" *\n語 +2 -0",
    ];
    assert_eq!(rows(&compared), expected);
    for file in compared.files(None).unwrap().files {
        let diff = compared.diff(&file.path).await.unwrap();
        let count =
            |kind| diff.hunks.iter().flat_map(|h| &h.lines).filter(|l| l.kind == kind).count();
        let counts = (count(LineKind::Added) as u64, count(LineKind::Removed) as u64);
        assert_eq!(counts, (file.additions, file.deletions), "{}", file.path);
        assert_eq!(file.binary, file.path == "image");
    }
    let moved = compared.diff("moved.txt").await.unwrap();
    assert_eq!((moved.file.old_path.as_deref(), moved.hunks[0].old_start), (Some("a.txt"), 2));
    let link = compared.diff("b.txt").await.unwrap();
    assert_eq!(
        (link.old_mode.unwrap(), link.new_mode.unwrap()),
        ("100644".into(), "120000".into())
    );
    let lines = compared.diff("src").await.unwrap().hunks.remove(0).lines;
    assert_eq!(
        (&*lines[0].text, lines[0].no_newline, lines[2].no_newline),
        ("crlf\r", false, true)
    );
}

#[tokio::test]
async fn the_patches_rebuild_the_change() {
    let f = Fixture::new().await;
    f.change_everything().await;
    #[cfg(target_os = "linux")]
    f.agent_writes(muster_git::RepoPath::from_bytes(b"caf\xE9").unwrap(), "not UTF-8\n");
    let compared = f.compare(Scope::All).await;
    let mut patches = Vec::new();
    for file in compared.files(None).unwrap().files {
        patches.extend(compared.patch(&file.path).await.unwrap());
    }
    f.write(f.beside("all.patch"), patches);
    f.git(&["apply", "--cached", "../all.patch"]);
    f.result(&[]).await;
    assert_eq!(f.git(&["write-tree"]), f.id(&format!("{BRANCH}^{{tree}}")).as_str());
}

#[tokio::test]
async fn scopes_and_modes_choose_the_two_sides() {
    let f = Fixture::new().await;
    f.result(&[("committed", "x\n")]).await;
    f.write("theirs", "y\n");
    f.commit("Theirs");
    assert!(!f.compare(Scope::All).await.snapshot().dirty);
    f.agent_writes("staged", "x\n");
    f.agent_git(&["add", "."]);
    ["untracked", ".env", "copied", "x.log"].iter().for_each(|name| f.agent_writes(name, "x\n"));

    let all = ["Added committed +1 -0", "Added staged +1 -0", "Untracked untracked +1 -0"];
    assert_eq!(rows(&f.compare(Scope::Branch).await), all[..1]);
    assert_eq!(rows(&f.compare(Scope::Working).await), all[1..]);
    assert_eq!(rows(&f.compare(Scope::All).await), all);
    let snapshot = f.compare(Scope::Branch).await.snapshot();
    assert!(snapshot.dirty);
    assert_eq!(snapshot.base_commit.unwrap(), f.spec.start.as_str());

    let source = f.source().await;
    let direct =
        Comparison { comparison_mode: Some(ComparisonMode::Direct), ..Comparison::default() };
    assert_eq!(
        rows(&f.repo.compare(&source, &direct).await.unwrap()),
        [all[0], "Deleted theirs +0 -1"]
    );
    let other = Comparison { scope: Some(Scope::All), head_ref: Some("main".into()), ..direct };
    assert_eq!(rows(&f.repo.compare(&source, &other).await.unwrap()), [""; 0]);

    source.worktree.unwrap().remove(&[]).await.unwrap();
    assert_eq!(rows(&f.compare(Scope::All).await), all[..1]);
    assert_eq!(rows(&f.compare(Scope::Working).await), [""; 0]);
}

#[tokio::test]
async fn work_merged_in_from_the_base_is_not_shown_as_ours() {
    let f = Fixture::new().await;
    f.result(&[("b.txt", "mine\n")]).await;
    ["theirs", "b.txt"].iter().for_each(|name| f.write(name, "theirs\n"));
    let target = f.commit("Theirs").parse().unwrap();
    f.worktree().await.begin_merge(&target).await.unwrap();
    assert_eq!(rows(&f.compare(Scope::Working).await)[0], "Conflicted b.txt +4 -0");
    f.result(&[("b.txt", "both\n")]).await;
    assert_eq!(rows(&f.compare(Scope::All).await), ["Modified b.txt +1 -1"]);
}

#[tokio::test]
async fn the_fingerprint_changes_only_with_what_is_shown() {
    let f = Fixture::new().await;
    f.result(&[("b.txt", "one\n")]).await;
    let (branch, all) = (f.compare(Scope::Branch).await, f.compare(Scope::All).await);
    f.commit("The base moves on");
    ["b.txt", "x.log", ".env"].iter().for_each(|name| f.agent_writes(name, "one\n"));
    assert_eq!(f.compare(Scope::All).await.fingerprint(), all.fingerprint());

    let mut seen = vec![all.fingerprint()];
    for (name, text) in [("b.txt", "two\n"), ("created later", "")] {
        f.agent_writes(name, text);
        let now = f.compare(Scope::All).await.fingerprint();
        assert!(!seen.contains(&now), "{name}");
        seen.push(now);
    }
    assert_eq!(f.compare(Scope::Branch).await.fingerprint(), branch.fingerprint());
}

#[tokio::test]
async fn reading_writes_nothing_takes_no_lock_and_runs_nothing() {
    let f = Fixture::new().await;
    f.change_everything().await;
    f.agent_writes(".gitattributes", "* filter=spy diff=spy\nlatin -diff\n");
    let spy = format!("touch {:?}; cat", f.beside("ran"));
    let keys = [
        "filter.spy.clean",
        "filter.spy.process",
        "diff.spy.textconv",
        "diff.external",
        "core.fsmonitor",
    ];
    keys.iter().for_each(|key| drop(f.git(&["config", key, &spy])));
    f.git(&["config", "filter.spy.required", "true"]);
    f.git(&["config", "core.splitIndex", "true"]);
    f.hook("post-index-change", &spy);
    f.write(".git/worktrees/task/index.lock", "");
    fs::remove_file(f.inside(".git")).unwrap();
    let before = (contents(f.path()), contents(&f.spec.path));

    let compared = f.compare(Scope::All).await;
    assert_eq!(compared.diff("latin").await.unwrap().hunks.len(), 1);
    assert!((contents(f.path()), contents(&f.spec.path)) == before);
    assert!(!f.beside("ran").exists());
}

#[tokio::test]
async fn large_changes_come_in_pages_and_bounded_diffs() {
    let f = Fixture::new().await;
    f.worktree().await;
    (0..2498).for_each(|number| f.agent_writes(format!("many/{number}"), "x\n"));
    f.agent_writes("long", "line\n".repeat(50_000));
    f.agent_writes("vast", "line\n".repeat(250_000));
    let compared = f.compare(Scope::All).await;
    let (mut names, mut cursor) = (Vec::new(), None);
    for is_last in [false, false, true] {
        let page = compared.files(cursor.as_deref()).unwrap();
        names.extend(page.files.into_iter().map(|file| file.path));
        cursor = page.next_cursor;
        assert_eq!(cursor.is_none(), is_last);
    }
    assert!(names.len() == 2500 && names.is_sorted_by(|one, next| one < next));
    assert_eq!(compared.snapshot().totals.additions, 302_498);
    for (name, lines, truncated) in [("long", 50_000, false), ("vast", 200_000, true)] {
        let diff = compared.diff(name).await.unwrap();
        assert_eq!((diff.hunks[0].lines.len(), diff.truncated), (lines, truncated));
    }
}

#[tokio::test]
async fn bad_requests_are_errors_and_never_an_empty_review() {
    let f = Fixture::new().await;
    f.result(&[("new", "x")]).await;
    let (source, compared) = (f.source().await, f.compare(Scope::All).await);
    for cursor in ["", "7", "after-", "after-zz"] {
        refused(compared.files(Some(cursor)), ErrorCode::InvalidRequest, "cursor");
    }
    refused(compared.diff("a.txt").await, ErrorCode::NotFound, "a.txt");
    refused(compared.patch("../x").await, ErrorCode::InvalidRequest, "path");
    let from = |base: &str| Comparison { base_ref: Some(base.into()), ..Comparison::default() };
    refused(f.repo.compare(&source, &from("--output=x")).await, ErrorCode::UnknownRef, "--output");
    let apart = f.git(&["commit-tree", "-m", "Apart", "HEAD^{tree}"]);
    refused(f.repo.compare(&source, &from(&apart)).await, ErrorCode::NoMergeBase, "ancestor");
    f.write(".git/worktrees/task/index", "garbage");
    refused(f.repo.compare(&source, &from("main")).await, ErrorCode::GitFailed, "index");
}
