//! Hands a conflict to the agent. The merge happens in its worktree, never in a person's checkout,
//! and the next commit finishes it.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use super::Worktree;
use crate::{
    Oid, RepoPath,
    error::{At, Result},
    folder::{blocking, metadata_within},
    status::Status,
};

const MERGE_OPTIONS: [&str; 7] = [
    "--quiet",
    "--strategy=ort",
    "--no-ff",
    "--no-commit",
    "--no-autostash",
    "--no-gpg-sign",
    "--no-verify-signatures",
];

impl Worktree {
    /// Starts merging `target`, unless that has begun or is done. Returns the files in conflict.
    pub async fn begin_merge(&self, target: &Oid) -> Result<Vec<RepoPath>> {
        let refs = self.refs()?;
        let _turn = self.lock().await;
        self.require_folder()?;
        self.mend().await?;
        if !self.merge_heads()?.contains(target) {
            let site = self.site.with_settings([
                &format!("branch.{}.mergeOptions=", refs.branch_name),
                "merge.conflictStyle=merge",
                "rerere.enabled=false",
            ]);
            let merge = site.git(&["merge"]).args(MERGE_OPTIONS).arg(target);
            let output = merge.output().await?;
            if !output.exit.success() && !self.merge_heads()?.contains(target) {
                return Err(merge.failure(&output));
            }
        }
        Ok(Status::read(&self.site).await?.conflicted())
    }

    /// Those of `paths` that still hold conflict markers.
    pub async fn unresolved(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        self.require_folder()?;
        let (root, paths) = (self.path().to_owned(), paths.to_vec());
        blocking(move || {
            let mut unresolved = Vec::new();
            for path in paths {
                let file = root.join(&path);
                let is_file = metadata_within(&root, &path)?.is_some_and(|found| found.is_file());
                if is_file && has_markers(&file).at(&file)? {
                    unresolved.push(path);
                }
            }
            Ok(unresolved)
        })
        .await
    }
}

/// A line of `=` alone is no sign: it also underlines headings.
fn has_markers(file: &Path) -> io::Result<bool> {
    for line in BufReader::new(File::open(file)?).split(b'\n') {
        let line = line?;
        for sign in [b'<', b'>'] {
            let length = line.iter().take_while(|byte| **byte == sign).count();
            if length >= 7 && line.get(length) == Some(&b' ') {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
