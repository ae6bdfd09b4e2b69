//! `package.json`, edited in place: the order of its keys has meaning.

use std::{collections::HashMap, ops::Range};

use serde_json::{Value, value::RawValue};

use super::{Entry, Key};
use crate::text::splice;

struct Member {
    name: String,
    /// From just after the brace or comma before it.
    start: usize,
    value: Range<usize>,
}

/// The members of the object at `range`, in order.
fn members(text: &str, range: Range<usize>) -> Option<Vec<Member>> {
    let raw: HashMap<String, &RawValue> = serde_json::from_str(&text[range.clone()]).ok()?;
    let mut members: Vec<_> = (raw.into_iter())
        .map(|(name, value)| {
            let start = value.get().as_ptr().addr() - text.as_ptr().addr();
            Member { name, start: 0, value: start..start + value.get().len() }
        })
        .collect();
    members.sort_by_key(|member| member.value.start);
    let mut end = range.start;
    for member in &mut members {
        member.start = end + text[end..].find(['{', ','])? + 1;
        end = member.value.end;
    }
    Some(members)
}

fn or_empty(text: &str) -> &str {
    if text.is_empty() { "{}\n" } else { text }
}

/// Keys are two deep.
pub(super) fn entries(text: &str) -> Option<Vec<Entry>> {
    let text = or_empty(text);
    let entry = |key: Key, member: &Member| {
        let raw = &text[member.value.clone()];
        let value = serde_json::from_str::<Value>(raw).map_or(raw.to_owned(), |it| it.to_string());
        Entry { key, value, offset: member.value.start }
    };
    let mut entries = Vec::new();
    for outer in members(text, 0..text.len())? {
        match members(text, outer.value.clone()) {
            Some(inner) => entries.extend(
                inner.iter().map(|it| entry(vec![outer.name.clone(), it.name.clone()], it)),
            ),
            None => entries.push(entry(vec![outer.name.clone()], &outer)),
        }
    }
    Some(entries)
}

pub(super) fn copy(key: &Key, from: &str, into: &str) -> Option<String> {
    let (from, into) = (or_empty(from), or_empty(into));
    let (whole_from, whole_into) = (0..from.len(), 0..into.len());
    let [outer, inner] = &key[..] else {
        return copy_member(key.first()?, (from, whole_from), (into, whole_into));
    };
    let object = |text: &str| {
        let member = members(text, 0..text.len())?.into_iter().find(|it| it.name == *outer)?;
        text[member.value.clone()].starts_with('{').then_some(member.value)
    };
    match (object(from), object(into)) {
        (Some(source), Some(target)) => copy_member(inner, (from, source), (into, target)),
        (Some(source), None) => {
            let emptied = splice(from, vec![(source, "{}".to_owned())]);
            let into = copy_member(outer, (&emptied, 0..emptied.len()), (into, whole_into))?;
            copy(key, from, &into)
        }
        (None, Some(target)) if members(into, target.clone())?.len() > 1 => {
            copy_member(inner, ("{}", 0..2), (into, target))
        }
        (None, _) => copy_member(outer, (from, whole_from), (into, whole_into)),
    }
}

type Object<'t> = (&'t str, Range<usize>);

fn copy_member(name: &str, (from, source): Object, (into, target): Object) -> Option<String> {
    let (theirs, ours) = (members(from, source.clone())?, members(into, target.clone())?);
    let place = |members: &[Member], name: &str| members.iter().position(|it| it.name == name);
    let inside = |text: &str, object: Range<usize>| {
        let braces = &text[object.clone()];
        Some(object.start + braces.find('{')? + 1..object.start + braces.rfind('}')?)
    };
    let edit = match (place(&theirs, name), place(&ours, name)) {
        (None, None) => return Some(into.to_owned()),
        (Some(new), Some(old)) => {
            (ours[old].value.clone(), from[theirs[new].value.clone()].to_owned())
        }
        (None, Some(0)) => match ours.get(1) {
            Some(next) => (ours[0].start..next.start, String::new()),
            None => (inside(into, target)?, String::new()),
        },
        (None, Some(old)) => (ours[old - 1].value.end..ours[old].value.end, String::new()),
        (Some(new), None) => {
            let member = &from[theirs[new].start..theirs[new].value.end];
            let earlier = theirs[..new].iter().rev().find_map(|it| place(&ours, &it.name));
            match (earlier.map(|it| ours[it].value.end), ours.first()) {
                (Some(end), _) => (end..end, format!(",{member}")),
                (None, Some(first)) => (first.start..first.start, format!("{member},")),
                (None, None) => {
                    let closing = &from[theirs.last()?.value.end..inside(from, source)?.end];
                    (inside(into, target)?, format!("{member}{closing}"))
                }
            }
        }
    };
    Some(splice(into, vec![edit]))
}
