//! Every review resolves to a repository and a comparison, and is read the same way.

use muster_git::Compared;
use muster_protocol::{
    Base64, Comparison, Error, FileDiff, FileList, ReviewFingerprint, ReviewSnapshot,
    link::{ReadDiff, ReadFiles, ReadFingerprint, ReadPatch, ReadSnapshot, ReviewTarget},
};

use crate::Daemon;

impl Daemon {
    async fn compare(
        &self,
        target: &ReviewTarget,
        comparison: &Comparison,
    ) -> Result<Compared, Error> {
        let ReviewTarget::Result { run, name } = target;
        let (repo, source) = self.0.engine.review_source(self.served(run).await?, name).await?;
        Ok(repo.compare(&source, comparison).await?)
    }

    pub(crate) async fn read_snapshot(
        &self,
        request: ReadSnapshot,
    ) -> Result<ReviewSnapshot, Error> {
        let mut snapshot = self.compare(&request.target, &request.comparison).await?.snapshot();
        // A result is compared by commit, so that it stays readable once merged; people know names.
        let ReviewTarget::Result { run, name } = &request.target;
        let run = self.0.engine.run(run).await?;
        if request.comparison.base_ref.is_none() && snapshot.base_ref == run.base.commit {
            snapshot.base_ref = run.base.name;
        }
        if let Some(result) = run
            .results
            .into_iter()
            .find(|result| result.name == *name && request.comparison.head_ref.is_none())
        {
            snapshot.head_ref = result.branch;
        }
        Ok(snapshot)
    }

    pub(crate) async fn read_fingerprint(
        &self,
        request: ReadFingerprint,
    ) -> Result<ReviewFingerprint, Error> {
        Ok(ReviewFingerprint {
            fingerprint: self.compare(&request.target, &request.comparison).await?.fingerprint(),
        })
    }

    pub(crate) async fn read_files(&self, request: ReadFiles) -> Result<FileList, Error> {
        Ok(self
            .compare(&request.target, &request.comparison)
            .await?
            .files(request.query.cursor.as_deref())?)
    }

    pub(crate) async fn read_diff(&self, request: ReadDiff) -> Result<FileDiff, Error> {
        Ok(self.compare(&request.target, &request.comparison).await?.diff(&request.path).await?)
    }

    pub(crate) async fn read_patch(&self, request: ReadPatch) -> Result<Base64, Error> {
        Ok(Base64(
            self.compare(&request.target, &request.comparison).await?.patch(&request.path).await?,
        ))
    }
}
