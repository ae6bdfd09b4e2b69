//! Brings files that git does not carry, such as `.env`, from the person's checkout into another.

use std::path::Path;

use muster_git::{Oid, RepoPath, Repository, Untracked};
use muster_protocol::{Error, ErrorCode};

use crate::{files, records::key};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eligible {
    /// A file that git would commit is more likely forgotten work than local settings.
    Ignored,
    Untracked,
}

#[derive(Debug, Default)]
pub struct Copied {
    pub paths: Vec<RepoPath>,
    /// One sentence for each file that matched and was not copied.
    pub refusals: Vec<String>,
}

/// Copies the eligible files that match gitignore `patterns` into `checkout`. A file that is
/// there already stays as it is.
pub async fn copy_untracked(
    repo: &Repository,
    patterns: &[String],
    eligible: Eligible,
    checkout: &Path,
) -> Result<Copied, Error> {
    let found = repo.untracked_matching(patterns).await?;
    copy_found(repo, found, eligible, checkout).await
}

/// The ignored files that every checkout of an examination gets.
pub(crate) struct Copies {
    found: Vec<Untracked>,
    /// Of their names and contents.
    pub digest: String,
}

impl Copies {
    pub async fn find(repo: &Repository, patterns: &[String]) -> Result<Self, Error> {
        let mut found = repo.untracked_matching(patterns).await?;
        found.retain(|file| file.ignored);
        let root = repo.root().to_owned();
        blocking(move || {
            check_size(&found, &root)?;
            let content =
                |file: &Untracked| files::read(&root, file.path.as_path(), MAX_BYTES as usize).ok();
            let files =
                found.iter().map(|file| (&file.path, content(file).map(|it| Oid::digest(&it))));
            Ok(Self { digest: key(&files.collect::<Vec<_>>()), found })
        })
        .await
    }

    pub async fn put_into(&self, repo: &Repository, checkout: &Path) -> Result<(), Error> {
        copy_found(repo, self.found.clone(), Eligible::Ignored, checkout).await.map(drop)
    }
}

async fn copy_found(
    repo: &Repository,
    found: Vec<Untracked>,
    eligible: Eligible,
    checkout: &Path,
) -> Result<Copied, Error> {
    let (from, to) = (repo.root().to_owned(), checkout.to_owned());
    blocking(move || copy_all(found, eligible, &from, &to)).await
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|cause| Error::internal(format!("Copying files failed: {cause}.")))?
}

fn check_size(found: &[Untracked], from: &Path) -> Result<(), Error> {
    let sizes =
        found.iter().filter_map(|file| from.join(file.path.as_path()).symlink_metadata().ok());
    if found.len() > MAX_FILES || sizes.map(|file| file.len()).sum::<u64>() > MAX_BYTES {
        let message =
            format!("The files to copy are over the limit of {MAX_FILES} files or 1 GiB.");
        return Err(Error::new(ErrorCode::InvalidConfig, message).with_hint(
            "Narrow `copy` and .worktreeinclude, and let the setup command install packages.",
        ));
    }
    Ok(())
}

fn copy_all(
    found: Vec<Untracked>,
    eligible: Eligible,
    from: &Path,
    to: &Path,
) -> Result<Copied, Error> {
    check_size(&found, from)?;
    let mut copied = Copied::default();
    for Untracked { path, ignored } in found {
        if !ignored && eligible == Eligible::Ignored {
            copied.refusals.push(format!("{path} was not copied, because git does not ignore it."));
        } else if to.join(path.as_path()).symlink_metadata().is_err() {
            match files::copy(from, to, path.as_path()) {
                Ok(()) => copied.paths.push(path),
                Err(cause) if cause.raw_os_error().is_none() => {
                    copied.refusals.push(format!("{path} was not copied, because {cause}."));
                }
                Err(cause) => return Err(Error::io(&format!("copy {path}"), &cause)),
            }
        }
    }
    Ok(copied)
}
