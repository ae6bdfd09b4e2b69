//! The branch to merge into, and where it is checked out. One that git is in the middle of
//! changing is refused, since finishing or aborting that would undo the merge.

use std::path::Path;

use crate::{
    Commit, Repository,
    branch::branch_ref,
    command::Site,
    error::{GitError, Result},
    folder::read_if_present,
};

/// Files in a checkout's git folder that name the branches which an operation holds.
const HOLDS: [(&str, &str); 4] = [
    ("rebase-merge/head-name", "it is being rebased"),
    ("rebase-merge/update-refs", "it is being rebased"),
    ("rebase-apply/head-name", "it is being rebased"),
    ("BISECT_START", "it is being bisected"),
];
const PICKING: &str = "a cherry-pick or revert is in progress";
/// Files that show an unfinished operation on the checked-out branch.
const UNFINISHED: [(&str, &str); 3] = [
    ("MERGE_HEAD", "a merge is in progress"),
    ("sequencer", PICKING),
    ("rebase-apply", "patches are being applied"),
];

pub(super) struct Target {
    pub(super) name: String,
    pub(super) full_name: String,
    pub(super) tip: Commit,
    pub(super) checkout: Option<Site>,
}

impl Target {
    pub(super) fn busy(&self, activity: &'static str, checkout: &Path) -> GitError {
        GitError::Busy { branch: self.name.clone(), activity, checkout: checkout.to_owned() }
    }
}

impl Repository {
    pub(super) async fn target(&self, name: &str) -> Result<Target> {
        let full_name = branch_ref(name)?;
        let [tip] = self.site.commits([&full_name]).await?;
        let tip = tip.ok_or_else(|| GitError::UnknownBranch { name: name.to_owned() })?.into();
        let mut target = Target { name: name.to_owned(), full_name, tip, checkout: None };
        for folder in self.checkouts_of(&target.full_name).await? {
            let git_dir = self.registration(&folder)?.map(|found| found.git_dir);
            let git_dir = git_dir.unwrap_or_else(|| self.common_dir.clone());
            if !folder.is_dir() {
                // A lock is how git is told that a missing folder will come back.
                if git_dir.join("locked").exists() {
                    return Err(target.busy("it is checked out, but out of reach,", &folder));
                }
            } else if target.checkout.replace(self.site.at(&folder, git_dir)).is_some() {
                return Err(target.busy("it is checked out a second time", &folder));
            }
        }
        Ok(target)
    }

    pub(super) async fn require_idle(&self, target: &Target) -> Result<()> {
        let main = self.common_dir.parent().filter(|_| self.site.git_dir != self.common_dir);
        let mut checkouts = vec![(main.unwrap_or(self.root()).to_owned(), self.common_dir.clone())];
        for registration in self.registrations()? {
            checkouts.extend(registration.folder()?.map(|folder| (folder, registration.git_dir)));
        }
        for (folder, git_dir) in checkouts {
            for (file, activity) in HOLDS {
                let held = read_if_present(&git_dir.join(file))?.unwrap_or_default();
                let mut held = held.split(|byte| *byte == b'\n');
                if held.any(|name| {
                    [target.name.as_bytes(), target.full_name.as_bytes()].contains(&name)
                }) {
                    return Err(target.busy(activity, &folder));
                }
            }
        }
        let Some(checkout) = &target.checkout else { return Ok(()) };
        // These two are refs, which are not always files.
        if checkout.commits(["CHERRY_PICK_HEAD", "REVERT_HEAD"]).await?.iter().any(Option::is_some)
        {
            return Err(target.busy(PICKING, &checkout.folder));
        }
        match UNFINISHED.iter().find(|(file, _)| checkout.git_dir.join(file).exists()) {
            Some((_, activity)) => Err(target.busy(activity, &checkout.folder)),
            None => Ok(()),
        }
    }
}
