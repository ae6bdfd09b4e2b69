//! `package-lock.json`, from version 2 on: packages by the folder that they are installed in.

use std::collections::{BTreeSet, VecDeque};

use serde_json::{Map, Value};

use crate::path;

const SECTIONS: [&str; 4] =
    ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
/// Conflicting versions that need each other could be nested for ever.
const MAX_STEPS: usize = 100_000;

type Packages = Map<String, Value>;

pub(super) fn with_removed(old: &str, new: &str, names: &BTreeSet<String>) -> Option<String> {
    let old: Value = serde_json::from_str(old).ok()?;
    let mut lock: Value = serde_json::from_str(new).ok()?;
    let old = old.get("packages")?.as_object()?;
    let packages = lock.get_mut("packages")?.as_object_mut()?;

    // Who needs a package, where it was and where it is now, and whether a peer will do.
    let mut needs = VecDeque::new();
    for (place, before) in old.iter().filter(|(place, _)| !place.contains("node_modules/")) {
        let Some(after) = packages.get_mut(place).and_then(Value::as_object_mut) else { continue };
        for (section, name, range) in dependencies(before).filter(|it| names.contains(it.1)) {
            if SECTIONS.iter().all(|it| after.get(*it).is_none_or(|it| it.get(name).is_none())) {
                let section = after.entry(section).or_insert_with(|| Map::new().into());
                section.as_object_mut()?.insert(name.clone(), range.clone());
                needs.push_back((name, place.clone(), place.clone(), false));
            }
        }
    }
    for _ in 0..MAX_STEPS {
        let Some((name, old_user, user, is_peer)) = needs.pop_front() else {
            return serde_json::to_string_pretty(&lock).ok().map(|text| text + "\n");
        };
        let packages = lock.get_mut("packages")?.as_object_mut()?;
        let Some(source) = resolve(old, &old_user, name) else { continue };
        let target = match resolve(packages, &user, name) {
            None => installed("", name),
            Some(found) if is_peer || packages[&found]["version"] == old[&source]["version"] => {
                continue;
            }
            // Others rely on the version that is in its place.
            Some(found) if found == installed(&user, name) => return None,
            Some(_) => installed(&user, name),
        };
        packages.insert(target.clone(), old[&source].clone());
        needs.extend(dependencies(&old[&source]).map(|(section, name, _)| {
            (name, source.clone(), target.clone(), section == "peerDependencies")
        }));
    }
    None
}

fn dependencies(package: &Value) -> impl Iterator<Item = (&'static str, &String, &Value)> {
    SECTIONS.into_iter().flat_map(|section| {
        let listed = package.get(section).and_then(Value::as_object).into_iter().flatten();
        listed.map(move |(name, range)| (section, name, range))
    })
}

fn installed(folder: &str, name: &str) -> String {
    path::join(folder, &format!("node_modules/{name}"))
}

/// Where Node.js finds `name` from the package at `user`.
fn resolve(packages: &Packages, user: &str, name: &str) -> Option<String> {
    let folders = std::iter::once(user).chain(path::folders(user));
    folders.map(|folder| installed(folder, name)).find(|place| packages.contains_key(place))
}
