//! `Cargo.lock`: a graph of packages, with one version of each compatible range.

use std::collections::{BTreeMap, BTreeSet};

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

/// A name and a version.
type Id = (String, String);
type Graph = BTreeMap<Id, (Table, BTreeSet<Id>)>;

pub(super) fn with_removed(old: &str, new: &str, names: &BTreeSet<String>) -> Option<String> {
    let mut lock: DocumentMut = new.parse().ok()?;
    let (old, mut graph) = (read(&old.parse().ok()?)?, read(&lock)?);
    let is_local = |table: &Table| !table.contains_key("source");

    // A package of the new graph, and one of the old graph that it needs again.
    let mut needs = Vec::new();
    for ((name, _), (_, used)) in old.iter().filter(|(_, (table, _))| is_local(table)) {
        let now = graph.iter().find(|(id, (table, _))| id.0 == *name && is_local(table));
        let Some((user, _)) = now else { continue };
        needs.extend(used.iter().filter(|id| names.contains(&id.0)).map(|id| (user.clone(), id)));
    }
    let mut seen = BTreeSet::new();
    while let Some((user, needed)) = needs.pop() {
        let (table, used) = old.get(needed).filter(|(table, _)| !is_local(table))?;
        let is_compatible = |id: &&Id| id.0 == needed.0 && range(&id.1) == range(&needed.1);
        let id = graph.keys().find(is_compatible).unwrap_or(needed).clone();
        graph.entry(id.clone()).or_insert_with(|| (table.clone(), BTreeSet::new()));
        graph.get_mut(&user)?.1.insert(id.clone());
        // The same version may have needed more for the features that were asked of it.
        if id == *needed && seen.insert(needed) {
            needs.extend(used.iter().map(|next| (id.clone(), next)));
        }
    }

    let mut packages = ArrayOfTables::new();
    for (table, used) in graph.values() {
        let mut written: Table = table
            .iter()
            .filter(|(key, _)| *key != "dependencies")
            .map(|(key, item)| (key, item.clone()))
            .collect();
        let mut list = Array::new();
        for (name, version) in used {
            let is_ambiguous = graph.keys().filter(|id| id.0 == *name).nth(1).is_some();
            let entry = if is_ambiguous { format!("{name} {version}") } else { name.clone() };
            list.push_formatted(toml_edit::Value::from(entry).decorated("\n ", ""));
        }
        if !list.is_empty() {
            list.set_trailing_comma(true);
            list.set_trailing("\n");
            written.insert("dependencies", value(list));
        }
        packages.push(written);
    }
    lock.insert("package", Item::ArrayOfTables(packages));
    Some(lock.to_string())
}

fn read(lock: &DocumentMut) -> Option<Graph> {
    let tables = lock.get("package")?.as_array_of_tables()?;
    let id = |table: &Table| {
        let field = |name| Some(table.get(name)?.as_str()?.to_owned());
        field("name").zip(field("version"))
    };
    let ids: Vec<Id> = tables.iter().map(id).collect::<Option<_>>()?;
    let resolve = |entry: &toml_edit::Value| {
        let mut parts = entry.as_str()?.split(' ');
        let (name, version) = (parts.next()?, parts.next());
        ids.iter().find(|id| id.0 == name && version.is_none_or(|it| id.1 == it)).cloned()
    };
    let mut graph = Graph::new();
    for (id, table) in ids.iter().zip(tables) {
        let used = table.get("dependencies").and_then(Item::as_array).into_iter().flatten();
        graph.insert(id.clone(), (table.clone(), used.map(resolve).collect::<Option<_>>()?));
    }
    // Two packages that differ only in their source are beyond this.
    (graph.len() == ids.len()).then_some(graph)
}

/// The version up to its first part that is not zero.
fn range(version: &str) -> &str {
    let first = version.find(|it| !matches!(it, '0' | '.')).unwrap_or(0);
    version[first..].find('.').map_or(version, |end| &version[..first + end])
}
