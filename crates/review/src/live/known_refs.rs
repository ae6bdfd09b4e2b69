//! What has been read of a checkout's refs since one last moved, and what a guest may make of it.
//! A guest who names no ref costs no git beyond the owner's own question.

use std::{collections::HashMap, sync::Arc};

use muster_git::{GitError, Head, Oid, Reader};
use muster_protocol::{CommitSummary, ComparisonMode, ReviewChoices};

use super::refs::{Ends, ends};
use crate::{
    Named,
    change::question::{Bounds, Question},
};

type Result<T> = std::result::Result<T, GitError>;

const REMEMBERED_QUESTIONS: usize = 64;
const OFFERED_REFS: usize = 1000;
const OFFERED_COMMITS: usize = 200;

#[derive(Default)]
pub(super) struct KnownRefs {
    head: Option<Head>,
    ends: HashMap<Question, Arc<Ends>>,
    tips: HashMap<Bounds, Vec<Oid>>,
    names: Option<ReviewChoices>,
    commits: HashMap<(Oid, Option<Oid>), Vec<CommitSummary>>,
}

impl KnownRefs {
    pub fn is_full(&self) -> bool {
        self.ends.len() > REMEMBERED_QUESTIONS
    }

    pub async fn head(&mut self, reader: &Reader) -> Result<Head> {
        match &self.head {
            Some(head) => Ok(head.clone()),
            None => Ok(self.head.insert(reader.repository().head().await?).clone()),
        }
    }

    pub async fn ends(&mut self, reader: &Reader, question: &Question) -> Result<Arc<Ends>> {
        let (Some(bounds), false) = (&question.bounds, self.ends.contains_key(question)) else {
            return self.unbounded(reader, question).await;
        };
        let ends = self.bounded(reader, question, bounds).await?;
        self.ends.insert(question.clone(), ends.clone());
        Ok(ends)
    }

    /// Every branch and tag, and the commits of `ends`.
    pub async fn choices(&mut self, reader: &Reader, ends: Option<&Ends>) -> Result<ReviewChoices> {
        if self.names.is_none() {
            let (mut all, tags) =
                tokio::try_join!(reader.repository().branches(), reader.tags(OFFERED_REFS))?;
            all.local.truncate(OFFERED_REFS);
            all.remote.truncate(OFFERED_REFS);
            let (branches, remote_branches) = (all.local, all.remote);
            self.names =
                Some(ReviewChoices { branches, remote_branches, tags, ..Default::default() });
        }
        let mut choices = self.names.clone().unwrap_or_default();
        if let Some(Ends { tip: Some(tip), from, .. }) = ends {
            let key = (tip.clone(), from.clone().filter(|from| from != tip));
            choices.commits = match self.commits.get(&key) {
                Some(known) => known.clone(),
                None => reader.commits(tip, key.1.as_ref(), OFFERED_COMMITS).await?,
            };
            self.commits.insert(key, choices.commits.clone());
        }
        Ok(choices)
    }

    async fn unbounded(&mut self, reader: &Reader, question: &Question) -> Result<Arc<Ends>> {
        if let Some(known) = self.ends.get(question) {
            return Ok(known.clone());
        }
        let ends = Arc::new(ends(reader, &self.head(reader).await?, question).await?);
        self.ends.insert(question.clone(), ends.clone());
        Ok(ends)
    }

    async fn bounded(
        &mut self,
        reader: &Reader,
        question: &Question,
        bounds: &Bounds,
    ) -> Result<Arc<Ends>> {
        for named in [&question.base, &question.head] {
            if let Some(named) =
                named.as_ref().filter(|_| *named != bounds.base && *named != bounds.head)
            {
                self.require_within(reader, bounds, &named.revision).await?;
            }
        }
        let shows_files = is_checked_out(reader, &self.head(reader).await?, bounds).await?;
        let mut plain = Question { bounds: None, ..question.clone() };
        if !shows_files && plain.head_is_checked_out {
            (plain.head, plain.has_working_tree) = (bounds.head.clone(), false);
        }
        let ends = self.unbounded(reader, &plain).await?;
        // Another head may have another default branch.
        let has_other_base =
            plain.base.is_none() && plain.head != bounds.head && !plain.is_one_commit;
        if has_other_base && plain.mode == ComparisonMode::Direct {
            self.require_within(reader, bounds, &ends.base_name).await?;
        }
        Ok(Arc::new(Ends { checked_out: ends.checked_out && shows_files, ..Ends::clone(&ends) }))
    }

    /// A name must be within the bounds before any step back from it, and may not search, or the
    /// answer would tell of what lies outside.
    async fn require_within(&mut self, reader: &Reader, bounds: &Bounds, name: &str) -> Result<()> {
        let (stem, steps) = name.split_at(name.find(['~', '^']).unwrap_or(name.len()));
        let is_plain = !stem.contains([':', '{'])
            && steps.chars().all(|step| step.is_ascii_digit() || matches!(step, '~' | '^'));
        if is_plain && let Some(commit) = find(reader, stem).await? {
            for tip in self.tips(reader, bounds).await? {
                if tip == commit || reader.repository().reaches(&tip, &commit).await? {
                    return Ok(());
                }
            }
        }
        Err(GitError::unknown_ref(name))
    }

    async fn tips(&mut self, reader: &Reader, bounds: &Bounds) -> Result<Vec<Oid>> {
        if let Some(known) = self.tips.get(bounds) {
            return Ok(known.clone());
        }
        let head = self.head(reader).await?;
        let mut tips = Vec::new();
        for Named { revision, .. } in bounds.head.iter().chain(&bounds.base) {
            tips.extend(find(reader, revision).await?);
        }
        if is_checked_out(reader, &head, bounds).await? {
            tips.extend(head.commit.map(|commit| commit.id));
        }
        if let (None, Some(tip)) = (&bounds.base, tips.first()) {
            let name = bounds.head.as_ref().map(|own| own.name.clone()).or(head.branch);
            if let Some((base, _)) =
                reader.repository().default_base(&name.unwrap_or_default(), tip).await?
            {
                tips.extend(find(reader, &base).await?);
            }
        }
        self.tips.insert(bounds.clone(), tips.clone());
        Ok(tips)
    }
}

/// Another branch at the same commit does not count: what is uncommitted there is its own.
async fn is_checked_out(reader: &Reader, head: &Head, bounds: &Bounds) -> Result<bool> {
    let Some(own) = bounds.head.as_ref().filter(|own| own.name != "HEAD") else { return Ok(true) };
    Ok(match (&head.branch, &head.commit) {
        (Some(branch), _) => branch == own.name.strip_prefix("refs/heads/").unwrap_or(&own.name),
        (None, Some(commit)) => find(reader, &own.revision).await?.as_ref() == Some(&commit.id),
        (None, None) => false,
    })
}

async fn find(reader: &Reader, name: &str) -> Result<Option<Oid>> {
    match reader.repository().resolve(name).await {
        Err(GitError::UnknownRef { .. }) => Ok(None),
        found => Ok(Some(found?.id)),
    }
}
