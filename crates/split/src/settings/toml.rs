//! TOML manifests. A dependency is one key however it is written, and a table in an array is
//! known by its name.

use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

use super::{Entry, Key};
use crate::{
    Version,
    text::{File, Text},
};

/// Tables that are nested deeper are one value.
const MAX_DEPTH: usize = 6;

pub(super) fn entries(text: &str) -> Option<Vec<Entry>> {
    let document = Document::parse(text).ok()?;
    let mut entries = Vec::new();
    collect(document.as_table(), &Key::new(), &mut entries);
    Some(entries)
}

fn collect(table: &dyn TableLike, above: &Key, entries: &mut Vec<Entry>) {
    let holds_packages = above.last().is_some_and(|name| name.ends_with("dependencies"));
    for (name, item) in table.iter() {
        let key = [above, &[name.to_owned()][..]].concat();
        let targets = item.as_array_of_tables().filter(|_| key == ["bin"] || key == ["example"]);
        match (item.as_table_like(), targets) {
            (Some(inner), _) if !holds_packages && key.len() < MAX_DEPTH => {
                collect(inner, &key, entries);
            }
            (_, Some(targets)) => targets.iter().for_each(|target| {
                collect(target, &vec![name.to_owned(), name_of(target).to_owned()], entries);
            }),
            _ => {
                let span = table.key(name).and_then(|key| key.span()).or_else(|| item.span());
                entries.push(Entry {
                    key,
                    value: plain(item),
                    offset: span.map_or(0, |it| it.start),
                });
            }
        }
    }
}

/// The value as JSON, which has no layout or comments. The parser limits how deep this recurses.
fn plain(item: &Item) -> String {
    fn json(value: &toml_edit::Value) -> serde_json::Value {
        match value {
            toml_edit::Value::String(text) => text.value().as_str().into(),
            toml_edit::Value::Array(values) => values.iter().map(json).collect(),
            toml_edit::Value::InlineTable(table) => {
                table.iter().map(|(k, v)| (k, json(v))).collect()
            }
            toml_edit::Value::Integer(number) => (*number.value()).into(),
            toml_edit::Value::Float(number) => (*number.value()).into(),
            toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
            toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        }
    }
    item.clone().into_value().map(|value| json(&value).to_string()).unwrap_or_default()
}

fn name_of(table: &Table) -> &str {
    table.get("name").and_then(Item::as_str).unwrap_or_default()
}

pub(super) fn copy(key: &Key, from: &str, into: &str) -> Option<String> {
    let (from, mut into) = (from.parse::<DocumentMut>().ok()?, into.parse::<DocumentMut>().ok()?);
    copy_within(key, Some(from.as_table()), into.as_table_mut());
    Some(into.to_string())
}

fn copy_within(key: &[String], from: Option<&dyn TableLike>, into: &mut dyn TableLike) {
    let Some((name, rest)) = key.split_first() else { return };
    let source = from.and_then(|from| from.get(name));
    if rest.is_empty() {
        match (source, into.get_mut(name)) {
            (Some(source), Some(target)) => *target = source.clone(),
            (Some(source), None) => drop(into.insert(name, source.clone())),
            (None, _) => drop(into.remove(name)),
        }
        return;
    }
    if let Some(targets) = into.get_mut(name).and_then(Item::as_array_of_tables_mut) {
        let sources = source.and_then(Item::as_array_of_tables).into_iter().flatten();
        let source = sources.into_iter().find(|it| name_of(it) == rest[0]);
        let target = targets.iter_mut().find(|it| name_of(it) == rest[0]);
        // A target that only one side has keeps its own settings.
        if let Some((source, target)) = source.zip(target) {
            copy_within(&rest[1..], Some(source), target);
        }
        return;
    }
    if let Some(model) = source.filter(|it| it.is_table_like() && !into.contains_key(name)) {
        let mut table = Table::new();
        table.set_implicit(true);
        table.set_dotted(model.as_table().is_some_and(Table::is_dotted));
        into.insert(name, Item::Table(table));
    }
    if let Some(inner) = into.get_mut(name).and_then(Item::as_table_like_mut) {
        copy_within(rest, source.and_then(Item::as_table_like), inner);
        if inner.is_empty() && source.is_none() {
            into.remove(name);
        }
    }
}

/// The version, with strings added to some of its arrays.
pub(crate) fn extend_lists(
    file: &File,
    version: Version,
    lists: &[(&Key, Vec<String>)],
) -> Version {
    let extend = || {
        let bytes = match &version {
            Version::Old => file.changed.old.as_ref()?,
            Version::New => file.changed.new.as_ref()?,
            Version::Mixed(bytes) => bytes,
        };
        let mut document: DocumentMut = Text::new(file.path, bytes)?.text.parse().ok()?;
        for (key, additions) in lists {
            let list =
                key.iter().try_fold(document.as_item_mut(), |item, name| item.get_mut(name))?;
            list.as_array_mut()?.extend(additions);
        }
        Some(file.version(&document.to_string(), Version::New))
    };
    let extended = if lists.is_empty() { None } else { extend() };
    extended.unwrap_or(version)
}
