//! Saves Cargo from building the same dependencies for every tree.
//!
//! Only a baseline gives, since a change could tamper with what it builds. Only packages from a
//! registry or a pinned git commit are kept, so no tree ever runs another's code. And each checkout
//! gets a copy, which it cannot write through.

use std::{
    collections::HashSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use crate::files;

const LOCKFILE_BYTES: usize = 16 << 20;
/// Of a profile's folder, the parts that hold one entry for each built package.
const PARTS: [&str; 3] = [".fingerprint", "build", "deps"];

/// Where Cargo builds in `checkout`, if that is a Cargo project.
pub(crate) fn target_folder(checkout: &Path) -> Option<PathBuf> {
    checkout.join("Cargo.toml").is_file().then(|| checkout.join("target"))
}

/// Keeps all that was built in `checkout` for the next one. Cargo finds every file of that newer,
/// so it builds the repository's own code again, but from its incremental state.
pub(crate) fn set_aside(checkout: &Path, aside: &Path) {
    let is_built = files::inspect(checkout, "target".as_ref()).is_ok_and(|it| it.is_dir());
    let _ = target_folder(checkout).filter(|_| is_built).map(|target| fs::rename(target, aside));
}

/// Blocks. What was set aside comes first. A failure only costs a cold build.
pub(crate) fn restore(cache: &Path, aside: &Path, checkout: &Path) {
    let Some(target) = target_folder(checkout).filter(|it| it.symlink_metadata().is_err()) else {
        return;
    };
    if fs::rename(aside, &target).is_ok() {
        return;
    }
    let copied =
        lock(cache, File::lock_shared).and_then(|_lock| copy_tree(&cache.join("target"), &target));
    if copied.is_err() {
        let _ = fs::remove_dir_all(target);
    }
}

/// Blocks. Takes the dependencies out of a baseline's checkout, which is about to be deleted.
pub(crate) fn save(cache: &Path, checkout: &Path) -> io::Result<()> {
    let Some(target) = target_folder(checkout) else { return Ok(()) };
    let lockfile = files::read(checkout, "Cargo.lock".as_ref(), LOCKFILE_BYTES)?;
    let outside = outside_packages(&String::from_utf8_lossy(&lockfile));
    let _lock = lock(cache, File::lock)?;
    let (next, kept) = (cache.join("next"), cache.join("target"));
    let _ = fs::remove_dir_all(&next);
    for profile in ["debug", "release"] {
        let is_folder = |part: &&str| {
            let found = files::inspect(checkout, &Path::new("target").join(profile).join(part));
            found.is_ok_and(|it| it.is_dir())
        };
        let built =
            |part| Ok::<_, io::Error>(fs::read_dir(target.join(profile).join(part))?.flatten());
        let name = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
        let units: Vec<_> = built(PARTS[0]).into_iter().flatten().map(|it| name(&it)).collect();
        let units = units.iter().filter_map(|unit| unit.rsplit_once('-'));
        let hashes: HashSet<_> = units.filter(|it| outside.contains(it.0)).map(|it| it.1).collect();
        for part in PARTS.into_iter().filter(is_folder) {
            let to = next.join(profile).join(part);
            fs::create_dir_all(&to)?;
            for entry in built(part)? {
                let name = name(&entry);
                let hash = name.split('.').next().and_then(|stem| stem.rsplit('-').next());
                if hash.is_some_and(|hash| hashes.contains(hash)) {
                    fs::rename(entry.path(), to.join(&name))?;
                }
            }
        }
    }
    let _ = fs::remove_dir_all(&kept);
    fs::rename(next, kept)
}

/// The names in a lockfile that belong to no package of the repository itself.
fn outside_packages(lockfile: &str) -> HashSet<String> {
    let (mut outside, mut own) = (HashSet::new(), HashSet::new());
    for package in lockfile.split("[[package]]").skip(1) {
        let value = |key| package.lines().find_map(|line| line.strip_prefix(key));
        let names = if value("source = ").is_some() { &mut outside } else { &mut own };
        names.extend(value("name = ").map(|name| name.trim().trim_matches('"').to_owned()));
    }
    &outside - &own
}

fn lock(cache: &Path, take: fn(&File) -> io::Result<()>) -> io::Result<File> {
    fs::create_dir_all(cache)?;
    let file = File::create(cache.join("lock"))?;
    take(&file).map(|()| file)
}

/// With the times of files, by which Cargo tells that they are fresh.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = from.symlink_metadata()?;
    if metadata.is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(from)?, to)
    } else if metadata.is_dir() {
        fs::create_dir(to)?;
        let copy = |entry: fs::DirEntry| copy_tree(&entry.path(), &to.join(entry.file_name()));
        fs::read_dir(from)?.try_for_each(|entry| copy(entry?))
    } else {
        fs::copy(from, to)?;
        File::open(to)?.set_modified(metadata.modified()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_packages_from_outside_the_repository_are_carried_over() {
        let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let [base, cache, next] = folders.each_ref().map(|folder| folder.path());
        let outside = |name| format!("[[package]]\nname = \"{name}\"\nsource = \"registry\"\n");
        let own = "[[package]]\nname = \"app\"\n[[package]]\nname = \"forked\"\n";
        let built = |name: &str, hash: &str| {
            let crate_name = name.replace('-', "_");
            [format!(".fingerprint/{name}-{hash}/lib"), format!("deps/lib{crate_name}-{hash}.rlib")]
                .map(|file| Path::new("target/debug").join(file))
        };
        let files = [built("app", "a1"), built("forked", "b2"), built("serde-json", "c3")].concat();
        files.iter().for_each(|file| drop(files::create(base, file).unwrap()));
        fs::write(base.join("Cargo.lock"), outside("serde-json") + &outside("forked") + own)
            .unwrap();
        [base, next].iter().for_each(|folder| fs::write(folder.join("Cargo.toml"), "").unwrap());

        save(cache, base).unwrap();
        restore(cache, &base.join("aside"), next);
        let carried: Vec<_> = files.iter().map(|file| next.join(file).exists()).collect();
        assert_eq!(carried, [false, false, false, false, true, true]);
    }
}
