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
    &["jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate"];
/// A part of an environment file's name that says it is meant to be shared.
const TEMPLATES: &[&str] = &["defaults", "dist", "example", "sample", "template"];

/// Whether `path` is named like a credential, or lies in a folder of them.
pub fn is_secret_name(path: &Path) -> bool {
    let path = path.to_string_lossy().to_ascii_lowercase();
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    parts.iter().any(|part| FOLDERS.contains(part))
        || parts.windows(2).any(|pair| PAIRS.contains(&(pair[0], pair[1])))
        || parts.last().is_some_and(|name| is_secret_file(name))
}

fn is_secret_file(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_env_file = extension == "env"
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']));
    if is_env_file {
        return !name.split(['.', '-', '_']).any(|part| TEMPLATES.contains(&part));
    }
    let is_ssh_key = KEY_STEMS.iter().any(|key| stem.starts_with(key))
        && matches!(extension, "" | "bak" | "old" | "txt");
    is_ssh_key || FILES.contains(&name) || EXTENSIONS.contains(&extension)
}
