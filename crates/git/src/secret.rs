//! The one list of names that usually hold credentials. It goes by name alone, and leaves source
//! files such as `secrets.py` and templates such as `.env.example` alone.

use std::path::Path;

const FOLDERS: &[&str] = &[".aws", ".azure", ".gnupg", ".kube", ".password-store", ".ssh"];
const FILES: &[&str] = &[
    ".claude.json",
    ".credentials.json",
    ".dev.vars",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".vault-token",
    "_netrc",
    "credentials.json",
    "credentials.toml",
    "service-account.json",
];
/// A folder, and the name inside it.
const PAIRS: &[(&str, &str)] = &[
    (".cargo", "credentials"),
    (".codex", "auth.json"),
    (".config", "gcloud"),
    (".config", "gh"),
    (".docker", "config.json"),
    (".gemini", "oauth_creds.json"),
];
const KEY_STEMS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
const EXTENSIONS: &[&str] =
    &["env", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate"];
/// A part of a file name that says the file is meant to be shared.
const SHARED: &[&str] = &["defaults", "dist", "example", "pub", "sample", "template"];

/// Whether `path` is named like a credential, or lies in a folder of them.
pub fn is_secret_name(path: &Path) -> bool {
    let path = path.to_string_lossy().to_ascii_lowercase();
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    parts.iter().any(|part| FOLDERS.contains(part))
        || parts.windows(2).any(|pair| PAIRS.contains(&(pair[0], pair[1])))
        || parts.last().is_some_and(|name| is_secret_file(name))
}

fn is_secret_file(name: &str) -> bool {
    if name.split(['.', '-', '_']).any(|part| SHARED.contains(&part)) {
        return false;
    }
    FILES.contains(&name)
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']))
        || KEY_STEMS.iter().any(|stem| name.starts_with(stem))
        || name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}
