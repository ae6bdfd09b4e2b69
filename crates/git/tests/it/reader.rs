//! Reading a change.

use std::{fs, os::unix::fs::symlink};

use muster_git::{Blob, Oid, Pair, Reader, Unread, VERSION_BYTES};

use crate::fixture::{BRANCH, Fixture, LINES, contents, paths};

impl Fixture {
    pub async fn reader(&self) -> Reader {
        let worktree = self.repo.worktree(&self.spec).await.unwrap();
        self.repo.reader(worktree.as_ref(), &self.beside("")).unwrap()
    }

    /// Everything that is uncommitted in the worktree, one patch after another.
    pub async fn patches(&self) -> Vec<u8> {
        let reader = self.reader().await;
        let mut patches = Vec::new();
        for (path, file) in reader.working_files(&[], None).await.unwrap().files {
            let pair = Pair { path, renamed_from: None, old: file.in_head, new: file.on_disk };
            patches.extend(reader.patch(&pair).await.unwrap());
        }
        patches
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

#[tokio::test]
async fn the_patches_rebuild_the_change() {
    let f = Fixture::new().await;
    f.change_everything().await;
    #[cfg(target_os = "linux")]
    f.agent_writes(muster_git::RepoPath::from_bytes(b"caf\xE9").unwrap(), "not UTF-8\n");
    f.write(f.beside("all.patch"), f.patches().await);
    f.git(&["apply", "--cached", "../all.patch"]);
    f.result(&[]).await;
    assert_eq!(f.git(&["write-tree"]), f.id(&format!("{BRANCH}^{{tree}}")).as_str());
}

#[tokio::test]
async fn reading_writes_nothing_takes_no_lock_and_runs_nothing() {
    let f = Fixture::new().await;
    f.change_everything().await;
    f.agent_writes(".gitattributes", "* filter=spy diff=spy\n");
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

    assert!(String::from_utf8_lossy(&f.patches().await).contains("+was a file"));
    assert!((contents(f.path()), contents(&f.spec.path)) == before);
    assert!(!f.beside("ran").exists());
}

#[tokio::test]
async fn a_file_that_cannot_be_read_fails_alone() {
    let f = Fixture::new().await;
    f.worktree().await;
    ["one", "two", "unborn/file"].iter().for_each(|name| f.agent_writes(name, "x\n"));
    f.agent_git(&["init", "--quiet", "unborn"]);
    fs::File::create(f.inside("vast")).unwrap().set_len(VERSION_BYTES + 1).unwrap();
    let files = f.reader().await.working_files(&[], None).await.unwrap().files;
    assert!(files.keys().eq(&paths(&["one", "two", "unborn", "vast"])));
    let unread: Vec<_> = files.into_values().map(|file| file.unread).collect();
    assert!(matches!(unread[..], [None, None, Some(Unread::Failed(_)), Some(Unread::TooLarge(_))]));
}

#[tokio::test]
async fn a_damaged_or_missing_blob_fails_alone() {
    let f = Fixture::new().await;
    let [good, damaged] = ["HEAD:b.txt", "HEAD:a.txt"].map(|name| f.id(name));
    let (folder, name) = damaged.as_str().split_at(2);
    let file = f.path().join(".git/objects").join(folder).join(name);
    let bytes = fs::read(&file).unwrap();
    fs::remove_file(&file).unwrap();
    fs::write(&file, &bytes[..bytes.len() - 9]).unwrap();
    let missing: Oid = "1".repeat(40).parse().unwrap();

    let reader = f.reader().await;
    let mut blobs = reader.blobs([good.clone(), damaged, missing, good]);
    for is_whole in [true, false, false, true] {
        match blobs.next().await.unwrap() {
            Blob::Bytes(bytes) => assert!(is_whole && bytes == b"b\n"),
            other => assert!(!is_whole, "{other:?}"),
        }
    }
}
