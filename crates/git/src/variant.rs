//! Commits that exist only to be checked out and tested. No ref names them, so git collects them.

use crate::{Commit, Oid, Repository, error::Result, folder::temporary_folder, index::Edit};

impl Repository {
    pub async fn write_blob(&self, bytes: &[u8]) -> Result<Oid> {
        self.site.git(&["hash-object", "-w", "--no-filters", "--stdin"]).input(bytes).oid().await
    }

    /// `commit` with other entries at some paths; `None` removes one.
    pub async fn commit_variant(&self, commit: &Commit, mut edits: Vec<Edit>) -> Result<Commit> {
        if edits.is_empty() {
            return Ok(commit.clone());
        }
        let folder = temporary_folder()?;
        let site = self.site.with_env("GIT_INDEX_FILE", folder.path().join("index"));
        let site = site.with_settings(["core.sparseCheckout=false", "index.sparse=false"]);
        site.git(&["read-tree", commit.id.as_str()]).run().await?;
        // Removals first, since a file may take the place of a folder.
        edits.sort_by_key(|(_, entry)| entry.is_some());
        site.edit_index(&edits).await?;
        let parents = [commit.id.clone()];
        site.write_commit(site.write_tree().await?, &parents, "Mix code and tests").await
    }
}
