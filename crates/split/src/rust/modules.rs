//! Rust files that are tests because another file declares them under `#[cfg(test)]`.

use std::collections::HashMap;

use muster_syntax::ItemKind;

use super::outline::Outline;
use crate::{
    path::{self, extension, folder, name, stem},
    text::{Files, is_among},
};

/// The files that may declare this one, or a module above it.
pub(crate) fn possible_parents(path: &str) -> Vec<String> {
    if extension(path) != "rs" {
        return Vec::new();
    }
    let mut parents = Vec::new();
    for folder in path::folders(path) {
        parents.extend(["mod.rs", "lib.rs", "main.rs"].map(|name| path::join(folder, name)));
        parents.push(format!("{folder}.rs"));
    }
    let subject = stem(path).split('_').filter(|word| !is_among(word, "test tests"));
    parents
        .push(path::join(folder(path), &format!("{}.rs", subject.collect::<Vec<_>>().join("_"))));
    parents
}

/// Test modules by their path without `.rs`, each with the file that declares it.
pub(super) struct TestModules<'a>(HashMap<String, &'a str>);

impl<'a> TestModules<'a> {
    pub fn new(files: &Files<'a>) -> Self {
        let mut modules = HashMap::new();
        let mut of_code = Vec::new();
        for (path, text) in files.all().filter(|(path, _)| extension(path) == "rs") {
            let declares = |line: &str| line.contains("mod ") && line.contains(';');
            if !text.text.lines().any(declares) {
                continue;
            }
            let Some(outline) = Outline::new(text, false) else { continue };
            for (index, item) in outline.items.iter().enumerate() {
                if item.kind == ItemKind::Module && item.body.is_none() {
                    let module = module_of(path, &outline, index);
                    match outline.owners[index] {
                        Some(_) => drop(modules.insert(module, path)),
                        None if item.name != "test" => of_code.push(module),
                        None => {}
                    }
                }
            }
        }
        // A helper that the code has taken over is code.
        for module in of_code {
            modules.remove(&module);
        }
        Self(modules)
    }

    /// The file of code that this file's tests belong to, if it is a test module or inside one.
    pub fn parent_of(&self, path: &str) -> Option<&'a str> {
        let modules = std::iter::once(path.strip_suffix(".rs")?).chain(path::folders(path));
        modules.filter_map(|module| self.0.get(module)).last().copied()
    }
}

pub(super) fn module_of(path: &str, outline: &Outline, index: usize) -> String {
    let item = &outline.items[index];
    let above = std::iter::successors(item.parent, |it| outline.items[*it].parent);
    let mut inline: Vec<_> = above.map(|it| &*outline.items[it].name).collect();
    inline.reverse();
    let named = item.attributes.iter().find_map(|it| it.strip_prefix("path="));
    let named =
        named.map(|it| it.trim_matches('"').trim_end_matches(".rs").trim_end_matches("/mod"));
    let is_root = is_among(name(path), "mod.rs lib.rs main.rs") || name(folder(path)) == "bin";
    let base = match is_root || (named.is_some() && inline.len() == 1) {
        true => folder(path),
        false => path.trim_end_matches(".rs"),
    };
    path::join(base, &format!("{}/{}", inline.join("/"), named.unwrap_or(&item.name)))
}
