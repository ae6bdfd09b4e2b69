//! Finds the source of a Rust test. Cargo's output does not even say which package a binary is of.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Target;
use crate::survey::Survey;
use crate::{Test, files};

pub(super) struct Targets<'a> {
    checkout: &'a Path,
    /// Where cargo may have been run, and what its paths may count from. The likeliest is first.
    folders: Vec<&'a Path>,
    manifests: &'a [PathBuf],
    /// The functions of each file that was read. A name that is there twice has no line.
    functions: HashMap<String, HashMap<String, Option<u32>>>,
}

impl<'a> Targets<'a> {
    pub fn new(checkout: &'a Path, run_in: &'a str, survey: &'a Survey) -> Self {
        let manifests = &survey.cargo_manifests;
        let run_in = run_in.lines().take(100).flat_map(|folder| Path::new(folder).ancestors());
        let folders = run_in.chain(manifests.iter().filter_map(|manifest| manifest.parent()));
        let folders = folders.filter(|folder| folder.starts_with(checkout)).collect();
        Self { checkout, folders, manifests, functions: HashMap::new() }
    }

    /// The file that a target's crate starts from, or else a name for it. Doctests have none.
    pub fn root(&self, target: &Target) -> Option<String> {
        Some(match target {
            Target::Doctests => return None,
            Target::Nextest { id } => self.root_by_convention(id).unwrap_or_else(|| id.clone()),
            Target::Executable { path, source } => {
                let file = path.rsplit('/').next().unwrap_or_default();
                let name = file.rsplit_once('-').map_or(file, |(name, _hash)| name);
                self.root_by_build(path, name)
                    .unwrap_or_else(|| format!("{name} {source}").trim_end().to_owned())
            }
        })
    }

    /// Beside each binary, rustc lists its sources, from the root of the workspace.
    fn root_by_build(&self, executable: &str, name: &str) -> Option<String> {
        let mut lists = self.folders.iter().map(|folder| folder.join(format!("{executable}.d")));
        let list = lists.find(|list| list.is_file())?;
        let text = files::text(&list).replace("\\ ", "\0");
        let source = text.split_once(": ")?.1.split_whitespace().next()?.replace('\0', " ");
        let above = list.ancestors().filter(|folder| folder.starts_with(self.checkout));
        let candidates = above.chain(self.folders.iter().copied()).map(|it| it.join(&source));
        let candidates: Vec<_> = candidates.filter(|path| path.is_file()).collect();
        // Two workspaces can share a target folder, and both have a `src/lib.rs`.
        let is_named = |path: &&PathBuf| {
            let mut manifests = path.ancestors().map(|folder| folder.join("Cargo.toml"));
            let manifest = manifests.find(|manifest| manifest.is_file()).unwrap_or_default();
            files::text(&manifest).replace('-', "_").contains(&format!("\"{name}\""))
        };
        files::inside(self.checkout, candidates.iter().find(is_named).or(candidates.first())?)
    }

    /// Nextest calls a binary `package`, `package::test` or `package::kind/name`.
    fn root_by_convention(&self, id: &str) -> Option<String> {
        let (package, target) = id.split_once("::").unwrap_or((id, ""));
        let manifest = self.manifests.iter().find(|manifest| {
            let document = files::text(manifest).parse::<toml_edit::DocumentMut>();
            document.is_ok_and(|it| crate::detect::text_at(&it, "package.name") == Some(package))
        })?;
        let stem = match target.split_once('/') {
            None if target.is_empty() => "src/lib".to_owned(),
            None => format!("tests/{target}"),
            Some(("bin", name)) if name == package => "src".to_owned(),
            Some(("bin", name)) => format!("src/bin/{name}"),
            Some(("bench", name)) => format!("benches/{name}"),
            Some((_, name)) => format!("examples/{name}"),
        };
        let paths = [".rs", "/main.rs"].map(|end| manifest.with_file_name(format!("{stem}{end}")));
        files::inside(self.checkout, paths.iter().find(|path| path.is_file())?)
    }

    /// Gives a test its identity, and the file that its module path leads to.
    pub fn place(&mut self, root: &str, name: &str, mut test: Test) -> (String, Test) {
        let (modules, function) = name.rsplit_once("::").unwrap_or(("", name));
        let is_file = |path: &Path| self.checkout.join(path).is_file();
        let mut file = Some(PathBuf::from(root)).filter(|root| is_file(root));
        let mut folder = Path::new(root).with_file_name("");
        for module in modules.split("::").filter(|module| !module.is_empty()) {
            folder.push(module.trim_start_matches("r#"));
            let paths = [folder.with_extension("rs"), folder.join("mod.rs")];
            file = paths.into_iter().find(|path| is_file(path)).or(file);
        }
        test.file = file.and_then(|file| files::inside(self.checkout, &file));
        if let Some(file) = &test.file {
            let functions = self.functions.entry(file.clone()).or_insert_with(|| {
                let mut functions = HashMap::new();
                for (name, line) in files::functions(&files::text(&self.checkout.join(file)), "fn ")
                {
                    functions
                        .entry(name.to_owned())
                        .and_modify(|it| *it = None)
                        .or_insert(Some(line));
                }
                functions
            });
            // Macros such as rstest make a module of a function, with a test for each case.
            let maker = modules.rsplit("::").next().and_then(|module| functions.get(module));
            let own = functions.get(function);
            test.line = own.or(maker).copied().flatten();
            test.family = (own.is_none() && maker.is_some()).then(|| format!("{root}::{modules}"));
        }
        (format!("{root}::{name}"), test)
    }

    /// A doctest is called `src/lib.rs - add (line 5)`.
    pub fn place_doctest(&self, name: &str, mut test: Test) -> (String, Test) {
        let (title, line) = name.rsplit_once("(line ").unwrap_or((name, ""));
        let (path, item) = title.split_once(" - ").unwrap_or((title, ""));
        let file = self.folders.iter().map(|folder| folder.join(path)).find(|it| it.is_file());
        test.file = file.and_then(|file| files::inside(self.checkout, &file));
        test.line = line.split(')').next().and_then(|line| line.parse().ok());
        test.in_code = true;
        (format!("{} - {item}(doctest)", test.file.as_deref().unwrap_or(path)), test)
    }
}
