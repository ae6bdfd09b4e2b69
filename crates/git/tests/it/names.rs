//! Ids, paths and secret names.

use std::path::Path;

use muster_git::{Commit, Oid, RepoPath, is_secret_name};
use proptest::prelude::*;

proptest! {
    #[test]
    fn any_path_survives_the_wire(
        pieces in prop::collection::vec(
            prop::sample::select(vec![
                &b"a"[..], b"E9", b"\xE9", b"\xFF", b"\\", b"\"", b"\n", b"d/f", "é".as_bytes(),
                "\u{FFFD}".as_bytes(), b"\xEF\xBF",
            ]),
            1..8,
        )
    ) {
        let path = RepoPath::from_bytes(&pieces.concat()).unwrap();
        let json = serde_json::to_string(&path).unwrap();
        prop_assert_eq!(serde_json::from_str::<RepoPath>(&json).unwrap(), path);
    }

    #[test]
    fn no_text_parses_to_a_path_outside(text in "(\\.|/|a|git|\u{FFFD}2E|\u{FFFD}2F|\u{FFFD}|é){0,8}") {
        if let Ok(path) = RepoPath::parse(&text) {
            let is_plain = |part| matches!(part, std::path::Component::Normal(name) if name != ".git");
            prop_assert!(path.as_path().components().all(is_plain));
        }
    }
}

#[test]
fn paths_are_relative_and_keep_out_of_git() {
    for bad in ["", "/etc", "../x", "a/../b", ".git", "a/.GIT/config", "a//b", ".", "a\0b"] {
        assert!(RepoPath::parse(bad).is_err(), "{bad:?}");
    }
    assert_eq!(RepoPath::parse("./a \"b\"\\c/").unwrap().to_string(), "a \"b\"\\c");
}

#[test]
fn ids_are_whole_hashes() {
    let commit =
        Commit { id: "a".repeat(40).parse().unwrap(), tree: "B".repeat(64).parse().unwrap() };
    let json = serde_json::to_value(&commit).unwrap();
    assert_eq!(json["tree"], "b".repeat(64));
    assert_eq!(serde_json::from_value::<Commit>(json).unwrap(), commit);
    assert!("abc123".parse::<Oid>().is_err());
    assert!(serde_json::from_value::<Oid>("-".repeat(40).into()).is_err());
}

#[test]
fn secrets_are_told_from_templates_and_source_files() {
    let secret = ".env app/.env.local .ENV prod.env example.com.key cert.pem id_rsa id_ed25519_work \
        /home/me/.ssh/config .aws/credentials .netrc .config/gh/hosts.yml .codex/auth.json";
    for name in secret.split(' ') {
        assert!(is_secret_name(Path::new(name)), "{name}");
    }
    let plain = ".env.example .env.local.sample example.env env.ts .environment id_rsa.pub \
        id_rsa_test.go secrets.py key.rs auth.json config.json .env/readme.md env key";
    for name in plain.split(' ') {
        assert!(!is_secret_name(Path::new(name)), "{name}");
    }
}
