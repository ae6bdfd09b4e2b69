//! Landlock, which needs no helper and no namespace. It can only grant, so a folder is hidden by
//! granting everything beside it, and nothing inside a writable folder can be made read-only.

use std::{
    fs, io,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use nix::{errno::Errno, libc, sys::prctl};

use super::{
    Restriction,
    policy::{Access, Policy},
    sockets,
};

/// Linux 6.2. Before it, any file could be truncated.
const OLDEST: ABI = ABI::V3;
const NEWEST: ABI = ABI::V9;

/// The rest of `/dev` holds disks and the person's terminals.
const DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/shm"];

pub(super) fn restriction(policy: &Policy) -> io::Result<Restriction> {
    if !enforces(AccessFs::from_all(OLDEST)) {
        return Err(io::Error::other("it is switched off, or Linux is older than 6.2"));
    }
    let ruleset = ruleset(policy).map_err(io::Error::other)?.ok_or(io::ErrorKind::Unsupported)?;
    // Where Landlock cannot tell one Unix socket from another, none may be opened.
    let filter = sockets::filter(policy.network, enforces(AccessFs::ResolveUnix.into()))?;
    Ok(Box::new(move || {
        prctl::set_no_new_privs()?;
        enter(&ruleset)?;
        sockets::apply(&filter)
    }))
}

fn enforces(access: BitFlags<AccessFs>) -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(access).is_ok()
}

fn ruleset(policy: &Policy) -> Result<Option<OwnedFd>, RulesetError> {
    let hidden = policy.exceptions().filter(|(_, access)| *access == Access::Hidden);
    let hidden: Vec<_> = hidden.map(|(path, _)| path).chain([Path::new("/dev")]).collect();
    let granted = |wanted: Access| {
        let roots = policy.exceptions().chain([(Path::new("/"), Access::Read)]);
        let roots = roots.filter(move |(_, access)| *access == wanted);
        roots.flat_map(|(root, _)| all_but(root, &hidden))
    };
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        // Programs list the folders above them, the home among them, to find their settings.
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(granted(Access::Read), AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(granted(Access::Write), AccessFs::from_all(NEWEST)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_all(NEWEST)))?;
    Ok(ruleset.into())
}

/// The fewest paths that cover `root` without what is hidden in it.
fn all_but(root: &Path, hidden: &[&Path]) -> Vec<PathBuf> {
    if !hidden.iter().any(|path| path.starts_with(root)) {
        return vec![root.to_owned()];
    }
    if hidden.contains(&root) {
        return Vec::new();
    }
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    // A rule on a link would grant what it points to.
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
    entries.flat_map(|entry| all_but(&entry.path(), hidden)).collect()
}

/// Also gives up root's powers, which would reach around the rules.
#[expect(unsafe_code, reason = "the libraries' own calls are not safe between fork and exec")]
fn enter(ruleset: &OwnedFd) -> io::Result<()> {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    let (mut this_process, none) = ([CAPABILITY_VERSION_3, 0], [0u32; 6]);
    // SAFETY: the arrays have the layouts that capset reads, and outlive the call.
    unsafe {
        Errno::result(libc::syscall(libc::SYS_capset, this_process.as_mut_ptr(), none.as_ptr()))?;
        Errno::result(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0))?;
    }
    Ok(())
}
