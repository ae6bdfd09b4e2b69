//! A change between two trees that are held in memory, split as the evidence crate does it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    process::Command,
};

use muster_split::{Changed, Context, Part, Split, Version, split, wanted};

pub type Tree = BTreeMap<String, Vec<u8>>;

#[derive(Default)]
pub struct Change {
    pub old: Tree,
    pub new: Tree,
    commands: Vec<String>,
    test_files: Vec<String>,
}

impl Change {
    pub fn checked_by(command: &str) -> Self {
        Self { commands: vec![command.to_owned()], ..Self::default() }
    }

    pub fn reporting(mut self, path: &str) -> Self {
        self.test_files.push(path.to_owned());
        self
    }

    pub fn add(mut self, path: &str, text: impl AsRef<[u8]>) -> Self {
        self.new.insert(path.to_owned(), text.as_ref().to_vec());
        self
    }

    pub fn remove(mut self, path: &str, text: impl AsRef<[u8]>) -> Self {
        self.old.insert(path.to_owned(), text.as_ref().to_vec());
        self
    }

    pub fn edit(self, path: &str, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Self {
        self.remove(path, old).add(path, new)
    }

    pub fn keep(self, path: &str, text: &str) -> Self {
        self.edit(path, text, text)
    }

    pub fn changed(&self) -> Vec<Changed> {
        let paths: BTreeSet<_> = self.old.keys().chain(self.new.keys()).collect();
        let files = paths.into_iter().map(|path| Changed {
            path: path.clone(),
            old: self.old.get(path).cloned(),
            new: self.new.get(path).cloned(),
        });
        files.filter(|file| file.old != file.new).collect()
    }

    pub fn split(&self) -> Split {
        let changed = self.changed();
        let paths: BTreeSet<_> = self.old.keys().chain(self.new.keys()).cloned().collect();
        let (paths, commands) = (&Vec::from_iter(paths), &self.commands);
        let base_files = wanted(&changed, commands, paths).into_iter();
        let base_files = &base_files.map(|path| (path.clone(), self.old[&path].clone())).collect();
        split(&changed, &Context { commands, test_files: &self.test_files, paths, base_files })
    }

    fn tree(&self, version: fn(Part) -> Version) -> Tree {
        let mut tree = self.new.clone();
        for part in self.split().parts {
            let path = part.path.clone();
            let (old, new) = (self.old.get(&path), self.new.get(&path));
            let bytes = match version(part) {
                Version::Old => old.cloned(),
                Version::New => new.cloned(),
                Version::Mixed(bytes) => {
                    assert!(![old, new].contains(&Some(&bytes)), "{path} did not collapse");
                    Some(bytes)
                }
            };
            tree.remove(&path);
            tree.extend(bytes.map(|bytes| (path, bytes)));
        }
        tree
    }

    pub fn proof(&self) -> Tree {
        self.tree(|part| part.proof)
    }

    pub fn integrity(&self) -> Tree {
        self.tree(|part| part.integrity)
    }

    /// The file in the proof tree and in the integrity tree.
    pub fn mixed(&self, path: &str) -> [String; 2] {
        [self.proof(), self.integrity()].map(|tree| String::from_utf8(tree[path].clone()).unwrap())
    }

    pub fn role(&self, path: &str) -> &'static str {
        let part = self.split().parts.into_iter().find(|part| part.path == path).unwrap();
        match (part.proof, part.integrity) {
            (Version::Old, Version::New) => "code",
            (Version::New, Version::Old) => "test",
            (Version::New, Version::New) => "dependencies",
            _ => "mixed",
        }
    }
}

/// What a shell line prints in a checkout of the tree. It must succeed.
#[expect(clippy::disallowed_methods, reason = "the real tools judge the mixed trees")]
pub fn run(tree: &Tree, line: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in tree {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let output = Command::new("sh").args(["-c", line]).current_dir(&folder).output().unwrap();
    let files =
        tree.iter().map(|(path, bytes)| format!("--- {path}\n{}", String::from_utf8_lossy(bytes)));
    let files: String = files.collect();
    assert!(output.status.success(), "{}\n{files}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
