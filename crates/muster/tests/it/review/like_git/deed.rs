//! What a person or an agent may do to a checkout. A deed that does not fit it does nothing.

use std::{
    ffi::OsStr,
    fs,
    os::unix::{
        ffi::OsStrExt,
        fs::{PermissionsExt, symlink},
    },
    path::{Path, PathBuf},
};

use muster_testkit::TestRepo;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};

/// Few, so that paths collide and files and folders take each other's places.
const FOLDERS: [&[u8]; 4] = [b"src", b"a b", b"[x]", b"-d"];
const NAMES: [&[u8]; 13] = [
    b"a.txt",
    b"a.log",
    b"*.txt",
    b"--help",
    b"\"quoted\" 'too'",
    b"two\nlines",
    b"tab\tand\\slash",
    b":(top)a",
    b"end ",
    b"a.lock",
    "日本 \u{fffd}41".as_bytes(),
    // macOS refuses a name that is not UTF-8.
    if cfg!(target_os = "macos") { b"cafe" } else { b"caf\xe9" },
    b"HEAD",
];
const IGNORES: [&str; 4] = ["", "*.log\n", "src/\n", "/a b\n*.txt\n!a.txt\n"];
const GIT: [&str; 13] = [
    "add --all",
    "add --all",
    "add --update",
    "add --intent-to-add .",
    "commit --message=Staged",
    "commit --all --message=All",
    "commit --all --amend --message=Again",
    "reset",
    "reset --hard",
    "rm --cached -r --force src",
    "stash --include-untracked",
    "switch --detach",
    "switch -",
];

#[derive(Clone, Debug)]
pub enum Deed {
    Write(PathBuf, String),
    Link(PathBuf, PathBuf),
    /// Puts these lines in place of so many at this place in a file.
    Edit(Index, Index, usize, String),
    Remove(Index),
    /// Moves a file or a folder.
    Move(Index, PathBuf),
    ToggleMode(Index),
    Ignore(PathBuf, &'static str),
    Git(&'static str),
    Commit,
    /// Reads the review in the middle of things.
    Look,
}

fn name(names: Vec<&'static [u8]>) -> impl Strategy<Value = &'static OsStr> {
    select(names).prop_map(OsStr::from_bytes)
}

fn folder() -> impl Strategy<Value = PathBuf> {
    vec(name(FOLDERS.into()), 0..3).prop_map(PathBuf::from_iter)
}

fn path() -> impl Strategy<Value = PathBuf> {
    (folder(), name([&NAMES[..], &FOLDERS].concat())).prop_map(|(folder, name)| folder.join(name))
}

fn content() -> impl Strategy<Value = String> {
    prop_oneof![
        5 => "(( {2})?[a-z]{8} é\n|\\}\n|\n){0,25}(end)?",
        1 => "([a-z]{8}\r\n){1,12}",
        1 => "\\x00\\x00[a-z\n]{0,60}",
    ]
}

/// Never a loop: `git status` itself passes over the tracked files behind one.
fn link_target() -> impl Strategy<Value = PathBuf> {
    prop_oneof![Just(".".into()), path().prop_map(|path| Path::new("nowhere").join(path))]
}

pub fn new_file() -> impl Strategy<Value = Deed> {
    prop_oneof![
        7 => (path(), content()).prop_map(|(path, content)| Deed::Write(path, content)),
        1 => (path(), link_target()).prop_map(|(path, target)| Deed::Link(path, target)),
    ]
}

pub fn deed() -> impl Strategy<Value = Deed> {
    let any = any::<Index>;
    prop_oneof![
        6 => new_file(),
        5 => (any(), any(), 0..3usize, "([a-z]{8}\n|\\}\n){0,3}")
            .prop_map(|(file, at, count, lines)| Deed::Edit(file, at, count, lines)),
        2 => any().prop_map(Deed::Remove),
        4 => (any(), path()).prop_map(|(from, to)| Deed::Move(from, to)),
        1 => any().prop_map(Deed::ToggleMode),
        2 => (folder(), select(&IGNORES[..])).prop_map(|(folder, rules)| Deed::Ignore(folder, rules)),
        5 => select(&GIT[..]).prop_map(Deed::Git),
        1 => Just(Deed::Commit),
        4 => Just(Deed::Look),
    ]
}

impl Deed {
    pub fn act(&self, repo: &TestRepo, look: impl FnOnce()) {
        let root = repo.path();
        let pick = |index: &Index, is_wanted: fn(&fs::Metadata) -> bool| {
            let mut all = entries(root);
            all.retain(|path| is_wanted(&path.symlink_metadata().unwrap()));
            (!all.is_empty()).then(|| index.get(&all).clone())
        };
        match self {
            Self::Write(path, content) => fs::write(cleared(root, path), content).unwrap(),
            Self::Link(path, target) => symlink(target, cleared(root, path)).unwrap(),
            Self::Ignore(folder, rules) => {
                fs::write(cleared(root, &folder.join(".gitignore")), rules).unwrap();
            }
            Self::Edit(file, at, count, new) => {
                let Some(file) = pick(file, fs::Metadata::is_file) else { return };
                let old = repo.read(&file);
                let mut lines = Vec::from_iter(old.split_inclusive('\n'));
                let at = at.index(lines.len() + 1);
                lines.splice(at..lines.len().min(at + count), [new.as_str()]);
                repo.write(&file, lines.concat());
            }
            Self::Remove(entry) => pick(entry, |_| true).iter().for_each(|path| remove(path)),
            Self::Move(from, to) => {
                let Some(from) = pick(from, |_| true) else { return };
                let aside = repo.beside("moving");
                if from.starts_with(root.join(to)) || root.join(to).starts_with(&from) {
                    fs::rename(from, &aside).unwrap();
                    fs::rename(aside, cleared(root, to)).unwrap();
                } else {
                    fs::rename(from, cleared(root, to)).unwrap();
                }
            }
            Self::ToggleMode(file) => {
                let Some(file) = pick(file, fs::Metadata::is_file) else { return };
                let mode = file.metadata().unwrap().permissions().mode() ^ 0o111;
                fs::set_permissions(file, fs::Permissions::from_mode(mode)).unwrap();
            }
            // Amending the first commit would leave nothing in common with `main`.
            Self::Git(line)
                if line.contains("--amend") && repo.git(&["rev-list", "main..HEAD"]).is_empty() => {
            }
            Self::Git(line) => drop(repo.try_git_in(root, &Vec::from_iter(line.split(' ')))),
            Self::Commit => drop(repo.commit("Everything")),
            Self::Look => look(),
        }
    }
}

/// Every file, link and folder but git's own, in order.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for entry in fs::read_dir(folder).unwrap().flatten().filter(|it| it.file_name() != ".git") {
        all.push(entry.path());
        if entry.file_type().unwrap().is_dir() {
            all.extend(entries(&entry.path()));
        }
    }
    all.sort();
    all
}

fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// Makes room for a new entry at `path`, whatever is there or above it.
fn cleared(root: &Path, path: &Path) -> PathBuf {
    let mut at = root.to_owned();
    for name in path {
        if !at.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            remove(&at);
            fs::create_dir(&at).unwrap();
        }
        at.push(name);
    }
    remove(&at);
    at
}
