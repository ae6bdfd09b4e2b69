//! Keeps manifests and lockfiles consistent in the mixed trees. The proof tree has the new
//! dependencies. So has the integrity tree, along with those that the change removed, since the
//! base's tests may need them.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Piece, Version,
    conventions::Kind,
    locks::{self, Lock},
    path::{self, folder},
    settings::{Change, Format, Role, Shared, extend_lists},
    text::File,
};

pub(crate) fn reconcile(pieces: &mut [Piece]) {
    let has_tests = pieces.iter().any(|piece| piece.integrity != Version::New);
    for piece in pieces.iter_mut().filter(|it| has_tests && it.kind == Kind::Dependencies) {
        if locks::is_list(piece.file.path) {
            piece.integrity = locks::with_removed_lines(piece.file).unwrap_or(Version::New);
        }
    }

    // Each manifest belongs to the nearest changed lockfile above it, if there is one.
    let locks: Vec<_> = (pieces.iter().enumerate())
        .filter(|(_, piece)| piece.kind == Kind::Dependencies)
        .filter_map(|(index, piece)| Some((index, piece.file.path, Lock::of(piece.file.path)?)))
        .collect();
    let mut groups = BTreeMap::<Vec<usize>, Vec<usize>>::new();
    for (index, piece) in pieces.iter().enumerate() {
        let Some(shared) = &piece.shared else { continue };
        let within = |place: &str| -> Vec<_> {
            let own = locks.iter().filter(|(_, _, lock)| lock.format() == shared.format);
            own.filter(|(_, path, _)| folder(path) == place).map(|(index, ..)| *index).collect()
        };
        let nearest = path::folders(piece.file.path).map(within).find(|it| !it.is_empty());
        groups.entry(nearest.unwrap_or_default()).or_default().push(index);
    }
    for (locks, manifests) in groups {
        settle_proof(pieces, &locks, &manifests);
        if has_tests {
            settle_integrity(pieces, &locks, &manifests);
        }
    }
}

fn manifests_of<'p>(
    pieces: &'p [Piece],
    manifests: &'p [usize],
) -> impl Iterator<Item = (&'p File<'p>, &'p Shared)> {
    manifests.iter().filter_map(|it| Some((pieces[*it].file, pieces[*it].shared.as_ref()?)))
}

fn settle_proof(pieces: &mut [Piece], locks: &[usize], manifests: &[usize]) {
    // When a package of the repository comes or goes, the new dependencies do not fit the base's code.
    let reshaped: Vec<_> = manifests_of(pieces, manifests)
        .filter(|(file, shared)| {
            !file.is_edited() && (!locks.is_empty() || shared.format == Format::Cargo)
        })
        .map(|(_, shared)| shared.format)
        .collect();
    for index in manifests {
        let piece = &mut pieces[*index];
        let Some(shared) = &piece.shared else { continue };
        if reshaped.contains(&shared.format) {
            piece.proof = shared.mix(piece.file, Version::Old, |it| it.role == Role::Test);
        } else if !locks.is_empty() {
            piece.proof = shared.mix(piece.file, Version::Old, |it| it.role != Role::Code);
        }
    }
    for index in locks.iter().filter(|_| !reshaped.is_empty()) {
        pieces[*index].proof = Version::Old;
    }
}

fn settle_integrity(pieces: &mut [Piece], locks: &[usize], manifests: &[usize]) {
    let changes = || manifests_of(pieces, manifests).flat_map(|(_, shared)| &shared.changes);
    let mut removed = BTreeSet::new();
    for (_, shared) in manifests_of(pieces, manifests) {
        removed.extend(shared.changes.iter().flat_map(|change| shared.removed_by(change)));
    }
    if removed.is_empty() {
        return;
    }
    let only_removes = manifests_of(pieces, manifests).all(|(file, _)| file.is_edited())
        && changes().all(|it| matches!(it.role, Role::Code | Role::Test) || is_removal(it));
    let merge = |index: &usize| {
        let file = pieces[*index].file;
        match Lock::of(file.path)? {
            _ if only_removes => Some(Version::Old),
            _ if file.changed.new.is_none() => Some(Version::New),
            lock => Some(file.version(&lock.with_removed(file.texts()?, &removed)?, Version::New)),
        }
    };
    // A lockfile that cannot be merged stays new, and so do the manifests that it must match.
    let Some(merged) = locks.iter().map(merge).collect::<Option<Vec<_>>>() else { return };
    for (index, version) in locks.iter().zip(merged) {
        pieces[*index].integrity = version;
    }
    for index in manifests {
        let piece = &mut pieces[*index];
        let Some(shared) = &piece.shared else { continue };
        piece.integrity = shared.with_removed(piece.file, &piece.integrity);
    }
}

/// It removes dependencies from outside the repository, and does nothing else.
fn is_removal(change: &Change) -> bool {
    let is_subset = |(old, new): (Vec<String>, Vec<String>)| new.iter().all(|it| old.contains(it));
    change.role == Role::Dependency
        && !change.old.as_deref().is_some_and(is_local)
        && (change.new.is_none() || list(&change.old).zip(list(&change.new)).is_some_and(is_subset))
}

fn is_local(value: &str) -> bool {
    ["\"path\":", "\"file:", "\"link:", "\"workspace:"].iter().any(|sign| value.contains(sign))
}

/// Python lists its requirements in one value.
fn list(value: &Option<String>) -> Option<Vec<String>> {
    let values: Vec<serde_json::Value> = serde_json::from_str(value.as_deref()?).ok()?;
    Some(values.iter().filter_map(|it| Some(it.as_str()?.to_owned())).collect())
}

impl Shared {
    /// The names of the packages that the manifest no longer depends on because of this change.
    fn removed_by(&self, change: &Change) -> Vec<String> {
        if change.role != Role::Dependency || change.old.as_deref().is_none_or(is_local) {
            return Vec::new();
        }
        if list(&change.old).is_some() {
            return removed_requirements(change).iter().map(|it| locks::package_of(it)).collect();
        }
        let name = change.key.last();
        // npm would install one that only changed sections twice.
        let is_elsewhere = self.format == Format::Package
            && self.changes.iter().any(|it| it.key.last() == name && it.old.is_none());
        name.filter(|_| change.new.is_none() && !is_elsewhere).cloned().into_iter().collect()
    }

    fn with_removed(&self, file: &File, integrity: &Version) -> Version {
        let is_restored = |change: &Change| !self.removed_by(change).is_empty();
        let is_whole = |change: &Change| is_restored(change) && is_removal(change);
        if !self.changes.iter().any(is_restored) {
            return integrity.clone();
        }
        let version = self.mix(file, Version::New, |it| it.role == Role::Test || is_whole(it));
        let partial = self.changes.iter().filter(|it| is_restored(it) && !is_whole(it));
        let additions: Vec<_> = partial.map(|it| (&it.key, removed_requirements(it))).collect();
        extend_lists(file, version, &additions)
    }
}

fn removed_requirements(change: &Change) -> Vec<String> {
    let kept: Vec<_> = list(&change.new).iter().flatten().map(|it| locks::package_of(it)).collect();
    let old = list(&change.old).unwrap_or_default().into_iter();
    old.filter(|requirement| !kept.contains(&locks::package_of(requirement))).collect()
}
