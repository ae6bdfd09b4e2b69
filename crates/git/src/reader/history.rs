//! Refs and commits, as a reader chooses among them.

use muster_protocol::{CommitSummary, Timestamp};

use super::Reader;
use crate::{Oid, RepoPath, error::Result, path::records};

impl Reader {
    /// What a repository without commits is compared with.
    pub fn empty_tree(&self) -> Oid {
        self.site().format.empty_tree()
    }

    /// Absent for a first commit.
    pub async fn first_parent(&self, commit: &Oid) -> Result<Option<Oid>> {
        Ok(self.site().commit(commit.as_str()).await?.parents.into_iter().next())
    }

    /// Every file of a commit.
    pub async fn paths(&self, commit: &Oid) -> Result<Vec<RepoPath>> {
        let list = self.site().git(&["ls-tree", "-r", "-z", "--name-only", commit.as_str()]);
        RepoPath::read_all(&list.run().await?)
    }

    /// Every folder of a commit.
    pub async fn folders(&self, commit: &Oid) -> Result<Vec<RepoPath>> {
        let list = self.site().git(&["ls-tree", "-r", "-d", "-z", "--name-only", commit.as_str()]);
        RepoPath::read_all(&list.run().await?)
    }

    /// Most recent first.
    pub async fn tags(&self, most: usize) -> Result<Vec<String>> {
        let list = ["for-each-ref", "--sort=-creatordate", "--format=%(refname:lstrip=2)"];
        let call = self.site().git(&list).args([&format!("--count={most}"), "refs/tags"]);
        Ok(call.line().await?.lines().map(str::to_owned).collect())
    }

    /// The commits of `tip`, newest first, without those of `but`.
    pub async fn commits(
        &self,
        tip: &Oid,
        but: Option<&Oid>,
        most: usize,
    ) -> Result<Vec<CommitSummary>> {
        let list = ["rev-list", "--no-commit-header", "--format=%H%x00%ct%x00 %an%x00 %s%x00"];
        let call = self.site().git(&list).arg(format!("--max-count={most}")).arg(tip);
        let output = call.args(but.map(|but| format!("^{but}"))).arg("--").run().await?;
        let text = |field: &[u8]| String::from_utf8_lossy(field).trim().to_owned();
        let fields: Vec<_> = records(&output).map(text).collect();
        let commits = fields.as_chunks().0.iter().map(|[id, seconds, author, subject]| {
            let millis = seconds.parse().map_or(0, |seconds: i64| seconds.saturating_mul(1000));
            CommitSummary {
                id: id.clone(),
                subject: subject.clone(),
                author: author.clone(),
                committed_at: Timestamp::from_millis(millis),
            }
        });
        Ok(commits.collect())
    }
}
