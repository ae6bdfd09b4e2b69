//! What a repository says about work on one of its commits.

use std::{collections::HashMap, io::ErrorKind, path::Path};

use muster_git::{Oid, Repository};
use muster_protocol::{Error, SuggestedCommand};
use muster_runners::{DETECTED_FROM, detect};
use serde::{Deserialize, Serialize};

use crate::{Config, config, files, text};

const CONFIG: [&str; 2] = [".muster/config.json", ".codeflow/config.json"];
const CONVENTIONS: [&str; 2] = [".muster/conventions.md", ".codeflow/conventions.md"];
const INCLUDE: [&str; 1] = [".worktreeinclude"];
const VENDOR_CONVENTIONS: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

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
    /// The id and command of each other check that was detected, such as a linter.
    pub(crate) extras: Vec<(String, String)>,
}

/// Where the person's own files are read: the config, the conventions and `.worktreeinclude`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OwnFiles {
    /// So that an edit applies before it is committed.
    CheckoutFirst,
    CommittedFirst,
    /// The checkout is the change itself, which must not choose its own check.
    Committed,
}

impl OwnFiles {
    pub fn of_run(base_is_checked_out: bool) -> Self {
        if base_is_checked_out { Self::CheckoutFirst } else { Self::CommittedFirst }
    }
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
    own_files: OwnFiles,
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
            match (self.own_files, &committed) {
                (OwnFiles::Committed, None) => continue,
                (OwnFiles::Committed | OwnFiles::CommittedFirst, Some(_)) => {
                    return Ok(committed.map(|bytes| (path, bytes)));
                }
                (OwnFiles::CheckoutFirst | OwnFiles::CommittedFirst, _) => {}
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
    pub async fn read(repo: &Repository, base: &Oid, own_files: OwnFiles) -> Result<Self, Error> {
        let paths =
            [&CONFIG[..], &CONVENTIONS, &INCLUDE, &VENDOR_CONVENTIONS, DETECTED_FROM].concat();
        let (contents, names) =
            tokio::try_join!(repo.read_files(base, &paths), repo.top_level(base))?;
        let committed =
            paths.into_iter().zip(contents).filter_map(|(path, bytes)| Some((path, bytes?)));
        let sources = Sources { checkout: repo.root(), own_files, committed: committed.collect() };

        let (config_file, bytes) = sources.own_file(&CONFIG)?.unwrap_or_default();
        let config = Config::parse(config_file, &bytes)?;
        let detected = detect(&names, &|path| sources.committed_text(path));
        let suggest = |configured: Option<&str>, guess: Option<&str>| {
            let source =
                if configured.is_some() { config_file } else { &detected.as_ref()?.source };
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
            check: suggest(
                config.check.as_deref(),
                detected.as_ref().map(|found| found.check.as_str()),
            ),
            setup: suggest(
                config.setup.as_deref(),
                detected.as_ref().and_then(|found| found.setup.as_deref()),
            ),
            copy: config.copy_patterns().chain(included.map(str::to_owned)).collect(),
            conventions: sources.conventions()?,
            extras: detected.map(|found| found.extras).unwrap_or_default(),
            config,
        })
    }
}
