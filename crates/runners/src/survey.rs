//! One walk over a checkout that leaves out installed packages and most build output.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs::{self, DirEntry, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::files;

const MOST_ENTRIES: usize = 300_000;

/// A change to a file changes this, whatever the file's size and modification time say.
type Stamp = (i64, i64);

#[derive(Default)]
pub(crate) struct Survey {
    pub xml_files: BTreeMap<PathBuf, Stamp>,
    pub cargo_manifests: Vec<PathBuf>,
    /// What Python could import from the repository itself.
    pub module_names: HashSet<String>,
    /// Each with its folder.
    go_modules: Vec<(String, PathBuf)>,
    node_modules: Vec<PathBuf>,
    bytecode_folders: Vec<PathBuf>,
}

impl Survey {
    pub fn of(checkout: &Path) -> Self {
        let mut survey = Self::default();
        let mut folders = VecDeque::from([checkout.to_owned()]);
        let mut room = MOST_ENTRIES;
        while let Some(folder) = folders.pop_front() {
            let entries: Vec<_> = entries(&folder).take(room).collect();
            room -= entries.len();
            let is_installed = |entry: &DirEntry| entry.file_name() == "pyvenv.cfg";
            if folder == checkout || !entries.iter().any(is_installed) {
                folders.extend(entries.iter().filter_map(|entry| survey.note(entry)));
            }
        }
        survey
    }

    /// Returns a folder that is worth entering.
    fn note(&mut self, entry: &DirEntry) -> Option<PathBuf> {
        let name = entry.file_name().into_string().ok()?;
        match (entry.file_type().ok()?.is_dir(), name.as_str()) {
            (_, "node_modules") => self.node_modules.push(entry.path()),
            (true, "__pycache__") => self.bytecode_folders.push(entry.path()),
            (true, ".git" | ".gradle" | ".tox" | ".yarn") => {}
            (true, "debug" | "release") if entry.path().join(".fingerprint").exists() => {}
            (true, _) => {
                self.module_names.insert(name);
                return Some(entry.path());
            }
            (false, "Cargo.toml") => self.cargo_manifests.push(entry.path()),
            (false, "go.mod") => self.go_modules.push(go_module(&entry.path())?),
            (false, _) => match name.rsplit_once('.')? {
                (_, "xml") => {
                    _ = self.xml_files.insert(entry.path(), stamp(entry.metadata().ok()?))
                }
                (module, "py" | "pyx") => _ = self.module_names.insert(module.to_owned()),
                _ => {}
            },
        }
        None
    }

    /// Where a Go package of the repository's own modules is, or would be.
    pub fn go_folder(&self, package: &str) -> Option<PathBuf> {
        let holders = self.go_modules.iter().filter_map(|(name, folder)| {
            Some((name.len(), folder.join(Path::new(package).strip_prefix(name).ok()?)))
        });
        holders.max().map(|(_, folder)| folder)
    }

    /// Python trusts bytecode whose source has the same size and the same time to the second.
    pub fn may_have_stale_bytecode(&self) -> bool {
        let is_stale = |compiled: DirEntry| {
            let name = compiled.file_name().into_string().ok()?;
            let source = format!("{}.py", name.split('.').next()?);
            let source = fs::metadata(compiled.path().parent()?.with_file_name(source)).ok()?;
            // A second's margin covers bytecode that git checked out along with its source.
            Some(source.ctime() + 1 >= compiled.metadata().ok()?.ctime())
        };
        let compiled = self.bytecode_folders.iter().flat_map(|folder| entries(folder));
        compiled.filter_map(is_stale).any(|is_stale| is_stale)
    }

    /// A package in `node_modules` that is a link to source code in another checkout.
    pub fn foreign_package(&self, checkout: &Path, others: &[PathBuf]) -> Option<PathBuf> {
        let installed = self.node_modules.iter().flat_map(|folder| entries(folder));
        let packages = installed.flat_map(|entry| {
            let is_scope = entry.file_name().as_encoded_bytes().starts_with(b"@");
            if is_scope { entries(&entry.path()).collect() } else { vec![entry] }
        });
        let links = packages.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
        links.filter_map(|link| link.path().canonicalize().ok()).find(|target| {
            let roots = others.iter().map(PathBuf::as_path).chain([checkout]);
            let holders = roots.filter(|root| target.starts_with(root));
            holders.max_by_key(|root| root.as_os_str().len()).is_some_and(|root| root != checkout)
                && !target.iter().any(|part| part == "node_modules")
        })
    }
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_ENTRIES)
}

fn go_module(manifest: &Path) -> Option<(String, PathBuf)> {
    let text = files::text(manifest);
    let name = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
    let name = name.split_whitespace().next()?.trim_matches('"');
    Some((name.to_owned(), manifest.parent()?.to_owned()))
}

fn stamp(metadata: Metadata) -> Stamp {
    (metadata.ctime(), metadata.ctime_nsec())
}
