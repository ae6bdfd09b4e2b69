//! Lands a merge. In a checkout the files move first, so that hooks judge what will be committed,
//! then the index, then the branch. The index is locked throughout, and a failure undoes each step.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{ErrorKind, Write},
    path::PathBuf,
};

use super::{
    author::{Draft, require_identity},
    backup::Backup,
    overlap::Fit,
    target::Target,
};
use crate::{
    Oid, Repository,
    command::Site,
    error::{At, GitError, Result},
    folder::{blocking, if_present, read_if_present, temporary_folder, temporary_folder_in},
    index::{Edit, PrivateIndex},
    lock::lingers,
};

/// What git says when it has changed no file because one was edited a moment ago.
const UNTOUCHED: [&str; 4] =
    ["not uptodate", "would be overwritten", "would be removed", "would lose"];
const LOCK_TEXT: &[u8] = b"Muster is merging\n";

/// The new commit, and warnings.
type Landed = (Oid, Vec<String>);

/// For a branch that is checked out nowhere. Hooks get a checkout of their own to look at.
pub(super) async fn without_checkout(repository: &Repository, draft: &Draft<'_>) -> Result<Landed> {
    let site = &repository.site;
    require_identity(site).await?;
    let (tree, message) = match draft.hooks_folder(site).await? {
        Some(hooks) => {
            let folder = temporary_folder()?;
            let path = folder.path().join("merge");
            let scratch = repository.scratch_checkout(&path, &draft.target.tip.id).await?;
            let mut setting = OsString::from("core.hooksPath=");
            setting.push(hooks);
            let passed = async {
                scratch.site.git(&["read-tree", "--reset", "-u"]).arg(&draft.tree).run().await?;
                draft.pass_hooks(&scratch.site.with_settings([setting])).await
            };
            let passed = passed.await;
            repository.discard_scratch(&path).await?;
            passed?
        }
        None => (draft.tree.clone(), draft.message.clone()),
    };
    let commit = draft.write(site, tree, &message).await?;
    // Hooks take time, in which the branch may have been checked out.
    if let Some(checkout) = repository.target(&draft.target.name).await?.checkout {
        return Err(draft.target.busy("it is being checked out", &checkout.folder));
    }
    draft.advance(site, &commit.id).await?;
    Ok((commit.id.clone(), hook_warnings(draft, &commit.tree)))
}

pub(super) async fn in_checkout(checkout: &Site, draft: &Draft<'_>, fit: Fit) -> Result<Landed> {
    if fit.is_conflicted {
        return Err(draft.target.busy("there are unresolved conflicts", &checkout.folder));
    }
    if !fit.overlaps.is_empty() {
        return Err(GitError::Overlap { checkout: checkout.folder.clone(), paths: fit.overlaps });
    }
    require_identity(checkout).await?;
    let lock = IndexLock::take(checkout).await?;
    let landed = move_everything(checkout, draft, fit).await;
    drop(lock);
    // Files that were put back or touched up are unchanged, but their times are not.
    let _ = checkout.git(&["update-index", "-q", "--refresh"]).output().await;
    let (commit, mut warnings) = landed?;
    warnings.extend(draft.announce(checkout).await);
    Ok((commit, warnings))
}

/// Clears up after a merge that was killed. The caller has the repository's merge lock, so an index
/// lock with Muster's text is from a crash; while it is there, no other git has changed the checkout.
pub(super) async fn undo_interrupted(target: &Target) -> Result<()> {
    let Some(checkout) = target.checkout.clone() else { return Ok(()) };
    let path = checkout.git_dir.join("index.lock");
    if read_if_present(&path)?.is_none_or(|text| text != LOCK_TEXT) {
        return Ok(());
    }
    let (_lock, tip) = (IndexLock(path), target.tip.id.clone());
    blocking(move || Backup::undo_abandoned(&checkout, &tip)).await
}

async fn move_everything(checkout: &Site, draft: &Draft<'_>, fit: Fit) -> Result<Landed> {
    require_still_checked_out(checkout, draft).await?;
    let beside_index = temporary_folder_in(&checkout.git_dir, "muster-index-")?;
    let index = PrivateIndex::copy_into(checkout, beside_index)?;
    let from = tree_with(checkout, &draft.target.tip.tree, &fit.absorbed).await?;
    let (site, tip) = (checkout.clone(), draft.target.tip.id.clone());
    let mut backup = blocking(move || Backup::take(&site, tip, fit.changed)).await?;
    index.site.edit_index(&fit.absorbed).await?;
    index.site.git(&["update-index", "-q", "--refresh"]).run().await?;

    let moved = index.site.git(&["read-tree", "-m", "-u"]).args([&from, &draft.tree]).run().await;
    let landed = match moved {
        Err(GitError::Failed { detail, .. }) if UNTOUCHED.iter().any(|s| detail.contains(s)) => {
            return Err(GitError::Refused { detail });
        }
        Err(error) => Err(error),
        Ok(_) => match backup.note_written() {
            Ok(()) => commit(checkout, &index, draft).await,
            Err(error) => Err(error),
        },
    };
    blocking(move || landed.map_err(|error| backup.restore(error))).await
}

async fn commit(checkout: &Site, index: &PrivateIndex, draft: &Draft<'_>) -> Result<Landed> {
    let (tree, message) = draft.pass_hooks(&index.site).await?;
    if tree != draft.tree {
        let touched = checkout.changes(&draft.tree, &tree).await?.into_iter();
        let edits: Vec<_> = touched.map(|change| (change.path, change.new)).collect();
        index.site.edit_index(&edits).await?;
    }
    let commit = draft.write(checkout, tree, &message).await?;
    require_still_checked_out(checkout, draft).await?;

    let real = checkout.index_file();
    let previous = PrivateIndex::copy_into(checkout, temporary_folder_in(index.folder(), "old-")?)?;
    fs::rename(index.site.index_file(), &real).at(&real)?;
    if let Err(error) = draft.advance(checkout, &commit.id).await {
        if_present(fs::rename(previous.site.index_file(), &real)).at(&real)?;
        return Err(error);
    }
    // Hooks and people look here for what a merge brought.
    let _ = checkout.git(&["update-ref", "ORIG_HEAD"]).arg(&draft.target.tip.id).output().await;
    Ok((commit.id.clone(), hook_warnings(draft, &commit.tree)))
}

fn hook_warnings(draft: &Draft<'_>, tree: &Oid) -> Vec<String> {
    let warning = "A hook changed files, so the commit differs from the result that was checked.";
    Vec::from_iter((*tree != draft.tree).then(|| warning.to_owned()))
}

async fn require_still_checked_out(checkout: &Site, draft: &Draft<'_>) -> Result<()> {
    let head =
        checkout.git(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]).line().await?;
    if head.lines().take(2).eq([draft.target.tip.id.as_str(), &draft.target.full_name]) {
        return Ok(());
    }
    Err(GitError::Refused { detail: format!("{} changed during the merge.", draft.target.name) })
}

async fn tree_with(site: &Site, tree: &Oid, edits: &[Edit]) -> Result<Oid> {
    if edits.is_empty() {
        return Ok(tree.clone());
    }
    let index = PrivateIndex::copy_of(site)?;
    index.site.git(&["read-tree", tree.as_str()]).run().await?;
    index.site.edit_index(edits).await?;
    index.site.write_tree().await
}

/// Git's own lock on the index, which keeps every other git from changing the checkout.
struct IndexLock(PathBuf);

impl IndexLock {
    async fn take(checkout: &Site) -> Result<Self> {
        let path = checkout.git_dir.join("index.lock");
        // An editor's `git status` holds it for a moment.
        lingers(&path).await;
        let mut file = match File::create_new(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                return Err(GitError::Locked { lock: path });
            }
            created => created.at(&path)?,
        };
        let lock = Self(path);
        file.write_all(LOCK_TEXT).at(&lock.0)?;
        Ok(lock)
    }
}

impl Drop for IndexLock {
    fn drop(&mut self) {
        if let Err(error) = fs::remove_file(&self.0) {
            tracing::warn!(%error, lock = %self.0.display(), "could not release the index");
        }
    }
}
