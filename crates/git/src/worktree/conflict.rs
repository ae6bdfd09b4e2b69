//! Hands a conflict to the agent. The merge happens in its worktree, never in a person's checkout,
//! and the next commit finishes it.

use super::Worktree;
use crate::{Oid, error::Result};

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
    /// Starts merging `target`, unless that has begun or is done.
    pub async fn begin_merge(&self, target: &Oid) -> Result<()> {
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
        Ok(())
    }
}
