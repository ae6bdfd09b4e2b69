//! Decides what a commit of Muster's builds on after an agent has used git itself. The agent's
//! commits stay, except those that hold what must stay out and those that follow them. Commits
//! that came from other branches are never rewritten.

use std::collections::{BTreeSet, HashSet};

use super::{Refs, Worktree};
use crate::{
    Oid, RepoPath,
    change::Entry,
    error::{GitError, Result},
    path::records,
    stage::{Exclusion, Rules},
};

/// How the reflog starts an entry for a commit that was written in that worktree.
const WRITTEN_HERE: [&str; 4] = ["am", "cherry-pick", "commit", "revert"];
const UNREADABLE: GitError = GitError::Unreadable { what: "a history" };

#[derive(Debug, Default)]
pub(super) struct Lineage {
    pub(super) parents: Vec<Oid>,
    /// Whether commits of the agent's were dropped in favour of the new one.
    pub(super) folded: bool,
    pub(super) secrets: BTreeSet<RepoPath>,
}

struct Node {
    id: Oid,
    parents: Vec<Oid>,
}

impl Worktree {
    /// `tips` are HEAD and what is being merged into it; `vetted` went through these rules before.
    pub(super) async fn lineage(
        &self,
        refs: &Refs,
        tips: Vec<Oid>,
        vetted: &[Oid],
        rules: &Rules<'_>,
    ) -> Result<Lineage> {
        let mut lineage = Lineage::default();
        let mut candidates = tips.clone();
        if tips.iter().any(|tip| !vetted.contains(tip)) {
            let nodes = self.history(&tips, vetted, &[]).await?;
            let own = self.own_commits(refs, &tips, vetted, &nodes).await?;
            let mut dropped = self.offenders(&own, rules, &mut lineage.secrets).await?;
            candidates.clear();
            for node in nodes {
                if dropped.contains(&node.id) || node.parents.iter().any(|p| dropped.contains(p)) {
                    candidates.extend(node.parents);
                    dropped.insert(node.id);
                }
            }
            candidates.extend(tips);
            candidates.retain(|candidate| !dropped.contains(candidate));
            lineage.folded = !dropped.is_empty();
        }
        lineage.parents = match candidates.len() {
            0 => vec![refs.start.clone()],
            1 => candidates,
            _ => self.independent(candidates).await?,
        };
        Ok(lineage)
    }

    /// What `tips` reach and neither `known` nor `others` do, parents first.
    async fn history(&self, tips: &[Oid], known: &[Oid], others: &[&str]) -> Result<Vec<Node>> {
        let list = self.site.git(&["rev-list", "--parents", "--topo-order", "--reverse"]);
        let list = list.args(tips).arg("--not").args(known).args(others).arg("--");
        let listing = list.line().await?;
        let node = |line: &str| {
            let mut ids = Oid::read_all(line.as_bytes())?.into_iter();
            Ok(Node { id: ids.next().ok_or(UNREADABLE)?, parents: ids.collect() })
        };
        listing.lines().map(node).collect()
    }

    /// The agent's commits: those on no other branch, and those that it wrote on one.
    async fn own_commits(
        &self,
        refs: &Refs,
        tips: &[Oid],
        vetted: &[Oid],
        nodes: &[Node],
    ) -> Result<Vec<Oid>> {
        let others = [&format!("--exclude={}", refs.branch_name), "--branches", "--remotes"];
        let unshared = self.history(tips, vetted, &others).await?;
        let mut own: HashSet<_> = unshared.into_iter().map(|node| node.id).collect();
        if own.len() < nodes.len() {
            let read = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD"];
            // On a branch with no commits there is no HEAD to ask about.
            let reflog = self.site.git(&read).arg("--").output().await?.stdout;
            for line in String::from_utf8_lossy(&reflog).lines() {
                let mut words = line.split([' ', ':']);
                if let (Some(id), Some(action)) = (words.next(), words.next())
                    && WRITTEN_HERE.contains(&action)
                {
                    own.insert(id.parse()?);
                }
            }
        }
        Ok(nodes.iter().map(|node| node.id.clone()).filter(|id| own.contains(id)).collect())
    }

    /// Those of `commits` that bring in something against the rules.
    async fn offenders(
        &self,
        commits: &[Oid],
        rules: &Rules<'_>,
        secrets: &mut BTreeSet<RepoPath>,
    ) -> Result<HashSet<Oid>> {
        let input: String = commits.iter().map(|id| format!("{id}\n")).collect();
        let diff = self.site.git(&["diff-tree", "--stdin", "-r", "-z", "--raw", "-c", "--root"]);
        let output = diff.arg("--ignore-submodules=none").input(input).run().await?;
        let mut offenders = HashSet::new();
        for Brought { commit, path, is_new, entry } in parse_brought(&output)? {
            if let Some(why) = rules.exclusion(&self.site, &path, is_new, entry.as_ref()).await? {
                secrets.extend((why == Exclusion::Secret).then_some(path));
                offenders.insert(commit);
            }
        }
        Ok(offenders)
    }

    /// Drops the commits that another one reaches, and keeps the order.
    async fn independent(&self, mut commits: Vec<Oid>) -> Result<Vec<Oid>> {
        let reduce = self.site.git(&["merge-base", "--independent"]).args(&commits);
        let mut needed: HashSet<_> = Oid::read_all(&reduce.run().await?)?.into_iter().collect();
        commits.retain(|commit| needed.remove(commit));
        Ok(commits)
    }
}

/// A path at which a commit differs from all of its parents.
struct Brought {
    commit: Oid,
    path: RepoPath,
    is_new: bool,
    entry: Option<Entry>,
}

/// A record has a colon and a letter per parent, and a mode and an id per parent and the commit.
fn parse_brought(output: &[u8]) -> Result<Vec<Brought>> {
    let (mut records, mut commit, mut brought) = (records(output), None, Vec::new());
    while let Some(record) = records.next() {
        let parents = record.iter().take_while(|byte| **byte == b':').count();
        if parents == 0 {
            commit = Some(Oid::read(record)?);
            continue;
        }
        let fields: Vec<_> = record[parents..].split(|byte| *byte == b' ').collect();
        let (Some(mode), [.., id, letters]) = (fields.get(parents), &fields[..]) else {
            return Err(UNREADABLE);
        };
        brought.push(Brought {
            commit: commit.clone().ok_or(UNREADABLE)?,
            path: RepoPath::from_bytes(records.next().ok_or(UNREADABLE)?)?,
            is_new: letters.iter().all(|letter| *letter == b'A'),
            entry: Entry::read(mode, id)?,
        });
    }
    Ok(brought)
}
