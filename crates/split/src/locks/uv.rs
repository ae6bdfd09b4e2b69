//! `uv.lock`: packages by name, the project's own repeating what its manifest asks for.

use std::collections::BTreeSet;

use toml_edit::{DocumentMut, Item, Table, Value};

pub(super) fn with_removed(old: &str, new: &str, names: &BTreeSet<String>) -> Option<String> {
    let (old, mut lock) = (old.parse::<DocumentMut>().ok()?, new.parse::<DocumentMut>().ok()?);
    let old = old.get("package")?.as_array_of_tables()?;
    let packages = lock.get_mut("package")?.as_array_of_tables_mut()?;
    let name = |table: &Table| table.get("name").and_then(Item::as_str).map(str::to_owned);
    for before in old {
        let after = packages.iter_mut().find(|it| name(it) == name(before));
        match after {
            Some(after) if before.contains_key("metadata") => restore(before, after, names),
            Some(_) => {}
            // uv installs only what the project reaches, so spare packages do no harm.
            None if !before.contains_key("metadata") => packages.push(before.clone()),
            None => {}
        }
    }
    // Tables are written by their position, and those of the two files would interleave.
    packages.iter_mut().for_each(forget_positions);
    Some(lock.to_string())
}

fn forget_positions(table: &mut Table) {
    table.set_position(None);
    table.iter_mut().filter_map(|(_, item)| item.as_table_mut()).for_each(forget_positions);
}

fn restore(before: &Table, after: &mut Table, names: &BTreeSet<String>) {
    let name = |entry: &Value| Some(entry.as_inline_table()?.get("name")?.as_str()?.to_owned());
    let identity = |entry: &Value| {
        let marker = entry.as_inline_table().and_then(|it| it.get("marker")?.as_str());
        (name(entry), marker.filter(|it| it.contains("extra")).map(str::to_owned))
    };
    for (key, item) in before {
        if let Some(inner) = item.as_table() {
            let target = after.entry(key).or_insert_with(toml_edit::table).as_table_mut();
            target.into_iter().for_each(|target| restore(inner, target, names));
        }
        let entries = item.as_array().into_iter().flatten();
        for entry in entries.filter(|entry| name(entry).is_some_and(|it| names.contains(&it))) {
            let list = after.entry(key).or_insert(toml_edit::value(toml_edit::Array::new()));
            let Some(list) = list.as_array_mut() else { continue };
            if list.iter().all(|it| identity(it) != identity(entry)) {
                list.push_formatted(entry.clone());
            }
        }
    }
}
