//! Seatbelt, through `sandbox-exec`. In a profile, the last rule that matches decides. Paths are
//! passed as parameters, so that no name can be read as a rule.

use std::ffi::OsString;

use super::policy::{Access, Policy};

const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// The services leave out those that start programs or hold the keychain.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read user-preference-read ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.FSEvents")
  (global-name "com.apple.logd")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership"))
(allow file-read*)
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
"#;
const ONLINE: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.trustd.agent"))
"#;
const OFFLINE: &str = r#"(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;
/// Making a file, and using a Unix socket.
const WRITING: &str = "file-write* network-bind network-outbound";

pub(super) fn command(policy: &Policy) -> Vec<OsString> {
    let mut profile = [BASE, if policy.network { ONLINE } else { OFFLINE }].concat();
    let mut line = vec![OsString::from(PROGRAM)];
    for (index, (path, access)) in policy.exceptions().enumerate() {
        let (reading, writing) = match access {
            Access::Hidden => ("deny", "deny"),
            Access::Read => ("allow", "deny"),
            Access::Write => ("allow", "allow"),
        };
        // Only the data, since resolving a path reads the metadata of every folder above it.
        let place = format!("(subpath (param \"P{index}\"))");
        profile += &format!("({reading} file-read-data {place})\n({writing} {WRITING} {place})\n");
        let mut parameter = OsString::from(format!("P{index}="));
        parameter.push(path);
        line.extend(["-D".into(), parameter]);
    }
    line.extend(["-p".into(), profile.into(), "--".into()]);
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(network: bool) -> Vec<String> {
        let rules = [
            ("/state/work\") (allow default)", Access::Write),
            ("/state/work\") (allow default)/.git", Access::Read),
            ("/usr/bin", Access::Read),
            ("/state", Access::Hidden),
        ];
        let policy =
            Policy { rules: rules.map(|(path, access)| (path.into(), access)).into(), network };
        command(&policy).into_iter().map(|word| word.into_string().unwrap()).collect()
    }

    #[test]
    fn inner_rules_come_last_and_paths_stay_out_of_the_profile() {
        let line = line(false);
        let expected = [
            PROGRAM,
            "-D",
            "P0=/state",
            "-D",
            "P1=/state/work\") (allow default)",
            "-D",
            "P2=/state/work\") (allow default)/.git",
            "-p",
        ];
        assert_eq!(line[..8], expected);
        let rules = r#"(deny file-read-data (subpath (param "P0")))
(deny file-write* network-bind network-outbound (subpath (param "P0")))
(allow file-read-data (subpath (param "P1")))
(allow file-write* network-bind network-outbound (subpath (param "P1")))
(allow file-read-data (subpath (param "P2")))
(deny file-write* network-bind network-outbound (subpath (param "P2")))
"#;
        assert_eq!(line[8], [BASE, OFFLINE, rules].concat());
    }

    #[test]
    fn only_an_online_profile_names_other_hosts() {
        for network in [false, true] {
            let profile = &line(network)[8];
            assert_eq!(profile.contains("*:*"), network);
            assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        }
    }
}
