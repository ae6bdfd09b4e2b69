//! From names to the two commits that are compared.

use muster_git::{GitError, Head, Oid, Reader};
use muster_protocol::ComparisonMode;

use crate::{Named, change::question::Question};

type Result<T> = std::result::Result<T, GitError>;

#[derive(Clone, Debug)]
pub(crate) struct Ends {
    pub base_name: String,
    pub head_name: String,
    /// Where the change starts; absent before the first commit, as `tip` may be.
    pub from: Option<Oid>,
    pub tip: Option<Oid>,
    /// The working tree stands on `tip`.
    pub checked_out: bool,
}

pub(super) async fn ends(reader: &Reader, head: &Head, question: &Question) -> Result<Ends> {
    let repository = reader.repository();
    let resolve = async |named: &Option<Named>| match named {
        Some(named) => repository.resolve(&named.revision).await.map(|commit| Some(commit.id)),
        None => Ok(None),
    };
    let (base, named_tip) = tokio::try_join!(resolve(&question.base), resolve(&question.head))?;
    let at_head = head.commit.as_ref().map(|commit| commit.id.clone());
    let branch = head.branch.clone().unwrap_or_else(|| "HEAD".to_owned());
    let head_name = question.head.as_ref().map_or(branch, |named| named.name.clone());
    let checked_out =
        question.has_working_tree && (question.head_is_checked_out || named_tip == at_head);
    let stands_on_head = checked_out && question.reads_working_tree();
    let tip = named_tip.filter(|_| !stands_on_head).or(at_head);

    let own_name = || head_name.clone();
    let (base_name, from) = match (&tip, question.base.as_ref().zip(base)) {
        (Some(tip), _) if question.is_one_commit => {
            let parent = reader.first_parent(tip).await?;
            (parent.as_ref().map(|id| format!("{:.12}", id.as_str())).unwrap_or_default(), parent)
        }
        (None, named) => named.map_or((own_name(), None), |(it, id)| (it.name.clone(), Some(id))),
        (Some(tip), Some((named, base))) => {
            let apart = || GitError::NoMergeBase { one: named.name.clone(), other: own_name() };
            let from = match question.mode {
                _ if question.starts_at_head() => tip.clone(),
                ComparisonMode::Direct => base,
                ComparisonMode::CommonBase => {
                    repository.merge_base(tip, base.as_str()).await?.ok_or_else(apart)?
                }
            };
            (named.name.clone(), Some(from))
        }
        (Some(tip), None) => match repository.default_base(&head_name, tip).await? {
            Some((name, _)) if question.starts_at_head() => (name, Some(tip.clone())),
            Some((name, _)) if question.mode == ComparisonMode::Direct => {
                let base = repository.resolve(&name).await?.id;
                (name, Some(base))
            }
            Some((name, shared)) => (name, Some(shared)),
            None => (own_name(), Some(tip.clone())),
        },
    };
    Ok(Ends { base_name, head_name, from, tip, checked_out })
}
