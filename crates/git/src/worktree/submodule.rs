//! Submodules of a worktree. Each is cloned from a copy on this machine when one has the commit,
//! which needs no network, finds unpushed commits and leaves the repository's settings alone.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use super::registry::{link_target, write_link};
use crate::{
    Oid, RepoPath, Repository,
    change::Entry,
    command::Site,
    error::{GitError, Result},
    folder::{is_folder, metadata_within},
    path::records,
};

#[derive(Debug)]
pub(crate) struct Submodule {
    name: RepoPath,
    pub(crate) path: RepoPath,
}

impl Submodule {
    /// Its repository among those of the checkout whose git folder is `git_dir`.
    pub(super) fn git_dir(&self, git_dir: &Path) -> PathBuf {
        git_dir.join("modules").join(&self.name)
    }

    pub(super) fn site(&self, parent: &Site) -> Site {
        parent.at(parent.folder.join(&self.path), self.git_dir(&parent.git_dir))
    }

    /// Where this submodule's repository would be in each of `checkouts`.
    pub(super) fn copies(&self, checkouts: &[Site]) -> Vec<Site> {
        let places = checkouts.iter().flat_map(|checkout| {
            let folder = checkout.folder.join(&self.path);
            [self.site(checkout), checkout.at(&folder, folder.join(".git"))]
        });
        places.filter(|place| place.git_dir.is_dir()).collect()
    }

    /// The commit that `revision` of the parent records for it; an empty one means the index.
    pub(super) async fn recorded(&self, parent: &Site, revision: &str) -> Result<Option<Oid>> {
        let mut name = OsString::from(format!("{revision}:./"));
        name.push(self.path.as_path());
        let id = parent.git(&["rev-parse", "--quiet", "--verify"]).arg(name).optional().await?;
        id.as_deref().map(Oid::read).transpose()
    }
}

impl Site {
    /// What `.gitmodules` declares, less any entry that would lead out of the checkout.
    pub(crate) async fn submodules(&self) -> Result<Vec<Submodule>> {
        if !self.folder.join(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let read = self.git(&["config", "-z", "--no-includes", "--file", ".gitmodules"]);
        let listing = read.args(["--get-regexp", r"^submodule\..*\.path$"]).optional().await?;
        let parse = |record: &[u8]| {
            let mut parts = record.splitn(2, |byte| *byte == b'\n');
            let name = parts.next()?.strip_prefix(b"submodule.")?.strip_suffix(b".path")?;
            let path = RepoPath::from_bytes(parts.next()?).ok()?;
            Some(Submodule { name: RepoPath::from_bytes(name).ok()?, path })
        };
        Ok(records(&listing.unwrap_or_default()).filter_map(parse).collect())
    }

    /// Every path in the index with its entry, after git's one-letter tag for its flags.
    pub(super) async fn index_entries(&self) -> Result<Vec<(u8, RepoPath, Entry)>> {
        let listing = self.git(&["ls-files", "-z", "--stage", "-v"]).run().await?;
        let parse = |record: &[u8]| {
            let fields: Vec<_> = record.splitn(5, |byte| matches!(byte, b' ' | b'\t')).collect();
            let [&[tag], mode, id, _, path] = fields[..] else { return None };
            Some((tag, RepoPath::from_bytes(path).ok()?, Entry::read(mode, id).ok()??))
        };
        let entries: Option<_> = records(&listing).map(parse).collect();
        entries.ok_or(GitError::Unreadable { what: "an index" })
    }
}

/// The first of `copies` that has `commit`.
pub(super) async fn holder<'a>(copies: &'a [Site], commit: &Oid) -> Option<&'a Site> {
    for copy in copies {
        // Its files may be gone, and only its objects matter.
        let store = copy.at(&copy.git_dir, &copy.git_dir);
        if store.commit(commit.as_str()).await.is_ok() {
            return Some(copy);
        }
    }
    None
}

/// Checks out every submodule, at any depth. One that cannot be had is a warning.
pub(super) async fn initialise(repository: &Repository, site: &Site) -> Result<Vec<String>> {
    if !site.folder.join(".gitmodules").is_file() {
        return Ok(Vec::new());
    }
    let mut checkouts = repository.own_checkouts();
    for registration in repository.registrations()? {
        checkouts.extend(registration.folder()?.map(|path| site.at(path, &registration.git_dir)));
    }
    let mut warnings = Vec::new();
    let mut pending = vec![(site.clone(), checkouts)];
    while let Some((parent, checkouts)) = pending.pop() {
        let modules = parent.submodules().await.or_else(|error| {
            warnings.push(format!("Submodules were not checked out. {error}"));
            Result::<_>::Ok(Vec::new())
        })?;
        for module in modules {
            let copies = module.copies(&checkouts);
            match check_out(repository, &parent, &module, &copies).await {
                Ok(()) if module.git_dir(&parent.git_dir).is_dir() => {
                    pending.push((module.site(&parent), copies));
                }
                Ok(()) => {}
                Err(error @ GitError::Failed { .. }) => {
                    warnings.push(format!("The submodule {} is empty. {error}", module.path));
                }
                Err(error) => return Err(error),
            }
        }
    }
    Ok(warnings)
}

async fn check_out(
    repository: &Repository,
    parent: &Site,
    module: &Submodule,
    copies: &[Site],
) -> Result<()> {
    let Some(commit) = module.recorded(parent, "").await? else { return Ok(()) };
    let site = if let Some(copy) = holder(copies, &commit).await {
        let mut url = OsString::from(format!("submodule.{}.url=", module.name));
        url.push(&copy.git_dir);
        let active = format!("submodule.{}.active=true", module.name);
        // The folder is Muster's choice, not one that the repository's files name.
        parent.with_settings([url, active.into(), "protocol.file.allow=always".into()])
    } else {
        let _turn = repository.lock_registry().await?;
        parent
            .git(&["submodule", "--quiet", "init", "--"])
            .arg(module.path.as_path())
            .run()
            .await?;
        parent.clone()
    };
    let update = site.git(&["submodule", "--quiet", "update", "--force", "--"]);
    update.arg(module.path.as_path()).run().await.map(drop)
}

/// Ties each submodule's folder and repository to each other again.
pub(super) async fn relink(site: &Site) -> Result<()> {
    let mut pending = vec![site.clone()];
    while let Some(parent) = pending.pop() {
        for module in parent.submodules().await? {
            let inner = module.site(&parent);
            let is_there = metadata_within(&parent.folder, &module.path)?.is_some()
                && is_folder(&inner.folder);
            if is_there && inner.git_dir.is_dir() && link_target(&inner.folder)?.is_some() {
                write_link(&inner.folder, &inner.git_dir)?;
                inner.git(&["config", "core.worktree"]).arg(&inner.folder).run().await?;
                pending.push(inner);
            }
        }
    }
    Ok(())
}

impl Repository {
    /// The person's checkout, and the main one if theirs is a linked worktree.
    pub(super) fn own_checkouts(&self) -> Vec<Site> {
        vec![self.site.clone(), self.site.at(self.root(), &self.common_dir)]
    }
}
