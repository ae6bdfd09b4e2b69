//! Files that a program wrote, which start folded.

use muster_git::RepoPath;

use super::lines::lines;

const NAMES: &[&str] = &[
    "bun.lockb",
    "go.sum",
    "go.work.sum",
    "gradle.lockfile",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "package.resolved",
    "packages.lock.json",
    "pnpm-lock.yaml",
];
const ENDINGS: &[&str] =
    &[".lock", ".lock.hcl", ".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py"];
const HEADER_LINES: usize = 5;
const HEADER_BYTES: usize = 1024;

pub(crate) fn has_generated_name(path: &RepoPath) -> bool {
    let name = path.as_path().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    NAMES.contains(&&*name) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub(crate) fn has_generated_header(bytes: &[u8]) -> bool {
    let header = lines(&bytes[..bytes.len().min(HEADER_BYTES)]).take(HEADER_LINES);
    let header = header.collect::<Vec<_>>().concat().to_ascii_lowercase();
    let header = String::from_utf8_lossy(&header);
    header.contains("@generated")
        || header.contains("generated")
            && ["do not edit", "do not make", "do not modify"]
                .iter()
                .any(|warning| header.contains(warning))
}
