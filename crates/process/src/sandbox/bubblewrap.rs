//! Bubblewrap: a read-only view of the machine, with its own processes, devices and `/tmp`, and
//! offline with its own loopback.

use std::{
    collections::BTreeSet,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use super::policy::{Access, Policy};

pub(super) const TEMPORARY: &str = "/tmp";

/// Without `--die-with-parent`, which follows a thread rather than Muster, and would leave a
/// stopped program no time to clean up. Root keeps its powers unless they are dropped.
const ISOLATION: &str =
    "--unshare-pid --unshare-ipc --cap-drop ALL --ro-bind / / --dev /dev --proc /proc";

/// `named` is the program's command line and the values of its variables.
pub(super) fn command<'a>(
    bwrap: &Path,
    policy: &'a Policy,
    temporary: &Path,
    named: impl Iterator<Item = &'a OsString>,
) -> Vec<OsString> {
    let mut line = vec![OsString::from(bwrap)];
    line.extend(ISOLATION.split(' ').map(OsString::from));
    if !policy.network {
        line.push("--unshare-net".into());
    }
    let mut add = |option: &str, paths: &[&Path]| {
        line.push(option.into());
        line.extend(paths.iter().map(OsString::from));
    };
    add("--bind", &[temporary, TEMPORARY.as_ref()]);
    let opened = policy.rules.iter().filter(|(_, access)| **access != Access::Hidden);
    let named = named.map(OsString::as_os_str).chain(opened.map(|(path, _)| path.as_os_str()));
    for entry in named.flat_map(temporary_entries).collect::<BTreeSet<_>>() {
        // Mounting a link would show its target a second time, with nothing hidden.
        match entry.read_link() {
            Ok(target) => add("--symlink", &[&target, &entry]),
            Err(_) => add("--ro-bind-try", &[&entry, &entry]),
        }
    }

    let mut covers = Vec::new();
    for (path, access) in policy.exceptions() {
        match access {
            Access::Write => add("--bind", &[path, path]),
            Access::Read => add("--ro-bind", &[path, path]),
            Access::Hidden if path.is_dir() => {
                add("--tmpfs", &[path]);
                covers.push(path);
            }
            Access::Hidden => add("--dev-bind", &["/dev/null".as_ref(), path]),
        }
    }
    // Last, since what is opened inside a cover needs a place to be mounted on.
    for cover in covers {
        add("--remount-ro", &[cover]);
    }
    add("--", &[]);
    line
}

/// What `text` names in the machine's `/tmp`, such as a toolchain or a script. The program's own
/// `/tmp` would cover it.
fn temporary_entries(text: &OsStr) -> Vec<PathBuf> {
    let text = text.to_string_lossy();
    let words = text.split(|c: char| c.is_whitespace() || ":;,='\"()<>|&".contains(c));
    let paths =
        words.chain([&*text]).filter_map(|word| Path::new(word).strip_prefix(TEMPORARY).ok());
    let names = paths.filter_map(|path| path.iter().next()).filter(|name| *name != "..");
    let entries = names.map(|name| Path::new(TEMPORARY).join(name));
    entries.filter(|entry| entry.is_dir() || entry.is_file()).collect()
}
