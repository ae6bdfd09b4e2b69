//! A seccomp filter for the sockets that Landlock does not govern. It cannot see an address, so
//! offline there is no loopback either.

use std::{collections::BTreeMap, env::consts::ARCH, io};

use nix::libc;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// x86-64 offers every call again under a second number.
const X32: i64 = 0x4000_0000;

/// Empty when everything is allowed. A connected pair, which pipes are often made of, always is.
pub(super) fn filter(network: bool, unix: bool) -> io::Result<BpfProgram> {
    compile(network, unix).map_err(io::Error::other)
}

fn compile(network: bool, unix: bool) -> Result<BpfProgram, BackendError> {
    let family_is = |comparison| {
        let unix = libc::AF_UNIX as u64;
        SeccompRule::new(vec![SeccompCondition::new(0, SeccompCmpArgLen::Dword, comparison, unix)?])
    };
    let refused = match (network, unix) {
        (true, true) => return Ok(Vec::new()),
        (true, false) => vec![family_is(SeccompCmpOp::Eq)?],
        (false, true) => vec![family_is(SeccompCmpOp::Ne)?],
        (false, false) => Vec::new(),
    };
    // io_uring opens sockets without the system call.
    let calls = [(libc::SYS_socket, refused), (libc::SYS_io_uring_setup, Vec::new())];
    let mut rules = BTreeMap::from(calls.clone());
    rules.extend(calls.map(|(call, refused)| (call | X32, refused)));
    let refusal = SeccompAction::Errno(libc::EACCES as u32);
    SeccompFilter::new(rules, SeccompAction::Allow, refusal, ARCH.try_into()?)?.try_into()
}

/// Binds the calling thread and what it starts. It does not allocate.
pub(super) fn apply(filter: &BpfProgram) -> io::Result<()> {
    if filter.is_empty() {
        return Ok(());
    }
    seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
}

#[cfg(test)]
mod tests {
    use std::{
        net::UdpSocket,
        os::unix::net::{UnixDatagram, UnixStream},
        thread,
    };

    use super::*;

    #[test]
    fn only_the_allowed_families_can_be_opened() {
        for allowed in [(true, true), (true, false), (false, true), (false, false)] {
            let opened = thread::spawn(move || {
                apply(&filter(allowed.0, allowed.1).unwrap()).unwrap();
                UnixStream::pair().unwrap();
                (UdpSocket::bind("127.0.0.1:0").is_ok(), UnixDatagram::unbound().is_ok())
            });
            assert_eq!(opened.join().unwrap(), allowed);
        }
    }
}
