//! What a reader asks, with the review's defaults filled in. What is still absent comes from the
//! repository.

use std::sync::Arc;

use muster_git::RepoPath;
use muster_protocol::{Comparison, ComparisonMode, Scope};

use crate::{Named, Source};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub scope: Scope,
    pub base: Option<Named>,
    pub head: Option<Named>,
    pub mode: ComparisonMode,
    pub is_one_commit: bool,
    pub ignore_whitespace: bool,
    pub has_working_tree: bool,
    /// The working tree goes with this head, whatever commit it has reached.
    pub head_is_checked_out: bool,
    /// For an agent's work, the files that its commits leave out.
    pub leave_out: Option<Arc<[RepoPath]>>,
    /// Present when a guest asks.
    pub bounds: Option<Bounds>,
}

/// A review's own ends, beyond which a guest sees nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bounds {
    pub base: Option<Named>,
    pub head: Option<Named>,
}

impl Question {
    pub fn of_reader(source: &Source, asked: &Comparison, is_guest: bool) -> Self {
        let mut question = Self::new(source, asked);
        if is_guest {
            // The branch that a result began from may have moved on to what is not theirs to see.
            let is_named =
                |own: &&Named| question.base.as_ref().is_some_and(|it| it.name == own.name);
            if let Some(own) = source.base.as_ref().filter(is_named) {
                question.base = Some(own.clone());
            }
            question.bounds = Some(Bounds { base: source.base.clone(), head: source.head.clone() });
        }
        question
    }

    pub fn new(source: &Source, asked: &Comparison) -> Self {
        let given =
            |name: &Option<String>| name.as_deref().filter(|it| !it.is_empty()).map(Named::from);
        let (commit, asked_head) = (given(&asked.commit), given(&asked.head_ref));
        let is_result = source.result.is_some();
        let asked_head =
            asked_head.filter(|it| source.head.as_ref().is_none_or(|own| own.name != it.name));
        let head_is_own = commit.is_none() && asked_head.is_none();
        let head = commit.clone().or(asked_head).or_else(|| source.head.clone());
        let usual = if head.is_some() { Scope::Branch } else { Scope::All };
        let mut question = Self {
            scope: if commit.is_some() { Scope::Branch } else { asked.scope.unwrap_or(usual) },
            base: given(&asked.base_ref)
                .or_else(|| source.base.clone())
                .filter(|_| commit.is_none()),
            mode: asked.comparison_mode.or(source.mode).unwrap_or_default(),
            is_one_commit: commit.is_some(),
            ignore_whitespace: asked.ignore_whitespace == Some(true),
            has_working_tree: source.result.as_ref().is_none_or(|it| it.worktree.is_some()),
            head_is_checked_out: head.is_none() || is_result && head_is_own,
            leave_out: source.result.as_ref().map(|result| result.leave_out.as_slice().into()),
            bounds: None,
            head,
        };
        if question.starts_at_head() && !question.head_is_checked_out {
            // What is uncommitted belongs to the checkout, whichever head is being looked at.
            question.head = source.head.clone().filter(|_| is_result);
            question.head_is_checked_out = true;
        }
        question
    }

    pub fn reads_working_tree(&self) -> bool {
        self.scope != Scope::Branch
    }

    pub fn starts_at_head(&self) -> bool {
        match self.scope {
            Scope::Working | Scope::Staged | Scope::Unstaged => true,
            Scope::Branch | Scope::All => false,
        }
    }
}
