//! The usual credentials: files, the sockets of services that act for a person, and variables.

use std::{
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
};

use super::{Confinement, Variables, path_in};
use crate::Program;

/// Names in a folder, which is given by the variable that moves it and its place under the home.
/// An empty name is the folder itself.
const PLACES: [(&str, &str, &[&str]); 13] = [
    ("HOME", "", &IN_HOME),
    ("MUSTER_HOME", ".local/share/muster", &[""]),
    ("XDG_CONFIG_HOME", ".config", &IN_CONFIG),
    (
        "XDG_DATA_HOME",
        ".local/share",
        &["muster", "keyrings", "kwalletd", "opencode", "kilo", "uv/credentials"],
    ),
    ("XDG_CACHE_HOME", ".cache", &["huggingface/token", "huggingface/stored_tokens"]),
    ("CARGO_HOME", ".cargo", &["credentials", "credentials.toml"]),
    ("CLAUDE_CONFIG_DIR", ".claude", &[""]),
    ("CODEX_HOME", ".codex", &[""]),
    ("DOCKER_CONFIG", ".docker", &[""]),
    ("GNUPGHOME", ".gnupg", &[""]),
    ("KUBECONFIG", ".kube", &[""]),
    ("AWS_SHARED_CREDENTIALS_FILE", ".aws", &[""]),
    ("GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud", &[""]),
];
#[rustfmt::skip]
const IN_HOME: [&str; 36] = [
    ".ssh", ".git-credentials", ".git-credential-cache", ".netrc", ".pypirc", ".gem/credentials",
    ".azure", ".oci", ".terraform.d/credentials.tfrc.json", ".vault-token", ".pgpass", ".my.cnf",
    ".password-store", ".1password", ".pki", ".Xauthority", ".env",
    ".claude.json", ".gemini", ".cline", ".kilocode", ".copilot", "Library/Application Support/muster",
    ".bash_history", ".zsh_history", ".mozilla", ".thunderbird",
    ".colima", ".lima", ".orbstack", ".cache/git/credential",
    "Library/Keychains", "Library/Cookies", "Library/Safari",
    "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox",
];
#[rustfmt::skip]
const IN_CONFIG: [&str; 16] = [
    "gh", "glab-cli", "hub", "git/credentials", "github-copilot", "op", "doctl", "rclone", "sops",
    "containers/auth.json", "pypoetry/auth.toml", "opencode", "kilo",
    "google-chrome", "chromium", "BraveSoftware",
];
/// Under the home. They also name mirrors, so they are hidden only if they hold a secret.
#[rustfmt::skip]
const SETTINGS: [&str; 9] = [
    NPMRC, ".yarnrc.yml", ".bunfig.toml", ".config/pip/pip.conf", ".pip/pip.conf",
    ".config/uv/uv.toml", ".m2/settings.xml", ".gradle/gradle.properties", ".bundle/config",
];
const NPMRC: &str = ".npmrc";

/// Holds the sockets of Docker, D-Bus and systemd, each of which would run anything when asked.
const SERVICES: &str = "/run";
const DISKS_AMONG_SERVICES: &str = "/run/media";
const NAME_SERVICE: [&str; 4] =
    ["/etc/resolv.conf", "/run/systemd/resolve", "/run/resolvconf", "/run/NetworkManager"];
/// Each names a socket, or a folder of them.
const SOCKET_VARIABLES: [&str; 3] = ["SSH_AUTH_SOCK", "XDG_RUNTIME_DIR", "XAUTHORITY"];
const SESSION_VARIABLES: [&str; 6] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DOCKER_HOST",
    "GPG_AGENT_INFO",
    "TMUX",
    "DISPLAY",
    "WAYLAND_DISPLAY",
];

/// How a word in a secret's name ends, as in `PGPASSWORD`.
const SECRET_ENDINGS: [&str; 8] =
    ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS"];
const SECRET_WORDS: [&str; 8] =
    ["KEY", "PASS", "PAT", "AUTH", "DSN", "COOKIE", "SECRETS", "WEBHOOK"];

/// The files and folders under a person's `home` that usually hold credentials.
pub fn credential_places(home: &Path) -> impl Iterator<Item = PathBuf> {
    PLACES
        .iter()
        .flat_map(|(_, place, names)| names.iter().map(|name| home.join(*place).join(name)))
}

/// Adds the credentials to what `confinement` hides, but for those that it opens by name.
pub(super) fn hide(
    confinement: &mut Confinement,
    variables: &mut Variables,
    program: &Program,
    private: &Path,
) -> io::Result<()> {
    let mut usual = vec![PathBuf::from(SERVICES)];
    let home = path_in(variables, "HOME");
    for (variable, place, names) in PLACES {
        let folders = [path_in(variables, variable), home.as_ref().map(|home| home.join(place))];
        for folder in folders.iter().flatten() {
            // Joining an empty name would add a slash, which a file's path may not have.
            usual.extend(names.iter().map(|name| folder.join(name).components().collect()));
        }
    }
    for name in SETTINGS {
        let Some(file) = home.as_ref().map(|home| home.join(name)) else { break };
        let text = fs::read_to_string(&file).unwrap_or_default();
        if text.lines().any(holds_secret) {
            usual.push(file);
            if name == NPMRC {
                let rest: String =
                    text.split_inclusive('\n').filter(|l| !holds_secret(l)).collect();
                fs::write(private.join(NPMRC), rest)?;
                variables
                    .entry("NPM_CONFIG_USERCONFIG".into())
                    .or_insert(private.join(NPMRC).into());
            }
        }
    }
    usual.extend(SOCKET_VARIABLES.iter().filter_map(|name| path_in(variables, name)));
    // A variable may name a folder that holds far more, as `XDG_RUNTIME_DIR=/tmp` does.
    let holds_more = |path| home.iter().chain([&private.to_owned()]).any(|f| f.starts_with(path));
    let is_opened =
        |path| confinement.writable.contains(path) || confinement.readable.contains(path);
    let usual: Vec<_> =
        usual.iter().filter(|path| !holds_more(*path) && !is_opened(*path)).cloned().collect();
    confinement.hidden.extend(usual);
    confinement.readable.push(DISKS_AMONG_SERVICES.into());
    if confinement.network {
        confinement.readable.extend(NAME_SERVICE.map(PathBuf::from));
    }

    variables.retain(|name, value| {
        let is_given = program.env.iter().any(|(given, _)| given == name);
        let name = name.to_string_lossy().to_ascii_uppercase();
        let is_socket = SOCKET_VARIABLES.iter().chain(&SESSION_VARIABLES).any(|n| *n == name);
        is_given || !is_socket && (confinement.keeps_secrets || !is_secret(&name, value))
    });
    Ok(())
}

fn is_secret(name: &str, value: &OsStr) -> bool {
    // Git refuses to run when one of these is missing, and a proxy is the only way out.
    if name.starts_with("GIT_CONFIG_") || name.ends_with("_PROXY") {
        return false;
    }
    let is_secret_word = |word: &str| {
        SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end))
    };
    name.split(['_', '-']).any(is_secret_word) || has_password_in_url(&value.to_string_lossy())
}

fn holds_secret(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ["_auth", "authident", "token", "password"].iter().any(|word| line.contains(word))
        || has_password_in_url(&line)
}

fn has_password_in_url(text: &str) -> bool {
    let mut hosts = text.split("://").skip(1).filter_map(|rest| rest.split(['/', ' ']).next());
    hosts.any(|host| host.rsplit_once('@').is_some_and(|(user, _)| user.contains(':')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_by_a_whole_word_of_its_name_or_by_a_password_in_a_url() {
        for (name, value, expected) in [
            ("GITHUB_TOKEN", "", true),
            ("AWS_SECRET_ACCESS_KEY", "", true),
            ("PGPASSWORD", "", true),
            ("NPM_CONFIG__AUTH", "", true),
            ("DATABASE_URL", "postgres://me:word@db/app", true),
            ("DATABASE_URL", "postgres://me@db:5432/a:b@c", false),
            ("HTTPS_PROXY", "http://me:word@proxy", false),
            ("TOKENIZERS_PARALLELISM", "", false),
            ("GIT_AUTHOR_NAME", "", false),
            ("GIT_CONFIG_KEY_0", "", false),
            ("PATH", "", false),
        ] {
            assert_eq!(is_secret(name, value.as_ref()), expected, "{name}={value}");
        }
    }
}
