//! What a repository says about work on one of its commits.
//!
//! The person's own files (config, conventions, `.worktreeinclude`) are read from their checkout
//! when the base is what they have checked out, so that an edit applies before it is committed.
//! For another base they come from that commit, and from the checkout only if it has none.

use std::{collections::HashMap, io::ErrorKind, path::Path};

use muster_git::{Oid, Repository};
use muster_protocol::{Error, SuggestedCommand};
use serde::{Deserialize, Serialize};

use crate::{
    Config, config,
    detect::{Root, detect},
    files, text,
};

const CONFIG: [&str; 2] = [".muster/config.json", ".codeflow/config.json"];
const CONVENTIONS: [&str; 2] = [".muster/conventions.md", ".codeflow/conventions.md"];
const INCLUDE: [&str; 1] = [".worktreeinclude"];
const VENDOR_CONVENTIONS: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const MANIFESTS: [&str; 3] = ["package.json", "pyproject.toml", "Makefile"];

const FILE_BYTES: usize = 1 << 20;
const CONVENTION_BYTES: usize = 16 * 1024;

#[derive(Debug)]
pub struct Defaults {
    pub config: Config,
    pub check: Option<SuggestedCommand>,
    pub setup: Option<SuggestedCommand>,
    /// Gitignore patterns of the ignored files that every checkout gets.
    pub copy: Vec<String>,
    pub conventions: Vec<Convention>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Convention {
    pub path: String,
    pub text: String,
    /// The file is longer than `text`.
    pub clipped: bool,
}

struct Sources<'a> {
    checkout: &'a Path,
    base_is_checked_out: bool,
    committed: HashMap<&'static str, Vec<u8>>,
}

impl Sources<'_> {
    fn committed_text(&self, path: &str) -> String {
        self.committed.get(path).map(|bytes| text::decode(bytes)).unwrap_or_default()
    }

    /// The first of `paths` that exists.
    fn own_file(&self, paths: &[&'static str]) -> Result<Option<(&'static str, Vec<u8>)>, Error> {
        for &path in paths {
            let committed = self.committed.get(path).cloned();
            if committed.is_some() && !self.base_is_checked_out {
                return Ok(committed.map(|bytes| (path, bytes)));
            }
            match (files::read(self.checkout, path.as_ref(), FILE_BYTES), committed) {
                (Ok(bytes), _) => return Ok(Some((path, bytes))),
                (Err(cause), _)
                    if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    return Err(config::invalid(path, &cause));
                }
                // A sparse checkout may lack it.
                (Err(_), Some(bytes)) => return Ok(Some((path, bytes))),
                (Err(_), None) => {}
            }
        }
        Ok(None)
    }

    fn conventions(&self) -> Result<Vec<Convention>, Error> {
        let own = self.own_file(&CONVENTIONS)?.map(|(path, bytes)| (path, text::decode(&bytes)));
        let vendors = VENDOR_CONVENTIONS.map(|path| (path, self.committed_text(path)));
        let written = own.into_iter().chain(vendors).filter(|(_, text)| !text.trim().is_empty());
        Ok(written
            .map(|(path, text)| Convention {
                path: path.to_owned(),
                clipped: text.len() > CONVENTION_BYTES,
                text: muster_protocol::clip(text.trim(), CONVENTION_BYTES),
            })
            .collect())
    }
}

impl Defaults {
    pub async fn read(
        repo: &Repository,
        base: &Oid,
        base_is_checked_out: bool,
    ) -> Result<Self, Error> {
        let paths = [&CONFIG[..], &CONVENTIONS, &INCLUDE, &VENDOR_CONVENTIONS, &MANIFESTS].concat();
        let (contents, names) =
            tokio::try_join!(repo.read_files(base, &paths), repo.top_level(base))?;
        let committed =
            paths.into_iter().zip(contents).filter_map(|(path, bytes)| Some((path, bytes?)));
        let sources =
            Sources { checkout: repo.root(), base_is_checked_out, committed: committed.collect() };

        let (config_file, bytes) = sources.own_file(&CONFIG)?.unwrap_or_default();
        let config = Config::parse(config_file, &bytes)?;
        let [package_json, pyproject, makefile] =
            MANIFESTS.map(|path| sources.committed_text(path));
        let detected = detect(&Root {
            names: &names,
            package_json: &package_json,
            pyproject: &pyproject,
            makefile: &makefile,
        });
        let suggest = |configured: Option<&str>, guess: Option<&str>| {
            let source = if configured.is_some() { config_file } else { detected.as_ref()?.source };
            let command =
                configured.or(guess).map(str::trim).filter(|command| !command.is_empty())?;
            Some(SuggestedCommand {
                command: command.to_owned(),
                source: source.to_owned(),
                detected: configured.is_none(),
            })
        };

        let included =
            sources.own_file(&INCLUDE)?.map(|(_, bytes)| text::decode(&bytes)).unwrap_or_default();
        let included =
            included.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        Ok(Self {
            check: suggest(config.check.as_deref(), detected.as_ref().map(|found| found.check)),
            setup: suggest(
                config.setup.as_deref(),
                detected.as_ref().and_then(|found| found.setup),
            ),
            copy: config.copy_patterns().chain(included.map(str::to_owned)).collect(),
            conventions: sources.conventions()?,
            config,
        })
    }

    /// The check and the setup, given what the person asked for. An empty command turns one off.
    /// A guessed setup belongs to the guessed check, so it is dropped along with it.
    pub fn commands(
        &self,
        check: Option<&str>,
        setup: Option<&str>,
    ) -> (Option<String>, Option<String>) {
        let choose = |asked: Option<&str>, default: Option<&SuggestedCommand>| {
            let command = asked.or(default.map(|default| default.command.as_str()))?.trim();
            (!command.is_empty()).then(|| command.to_owned())
        };
        let default_setup = self.setup.as_ref().filter(|setup| check.is_none() || !setup.detected);
        (choose(check, self.check.as_ref()), choose(setup, default_setup))
    }
}
