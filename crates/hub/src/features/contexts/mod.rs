//! Review contexts. Every way to write one ends in [`set`], and every way to read one is the review
//! service: a context's id is a review's id.

mod agent_page;
mod paging;
mod runtime;
mod subjects;

use muster_protocol::{
    Error, ErrorCode, NewReviewContext, ReviewContext, ReviewDefaults, ReviewKind,
    link::{ValidTarget, ValidateTarget},
};
use muster_store::{Actor, MachineRecord, Slot};
use url::Url;

pub(super) use paging::page_for_agent;

use crate::{
    Hub,
    access::absent,
    http::{Routes, check_name},
};

const URL_BYTES: usize = 2048;

pub(super) fn routes() -> Routes {
    subjects::routes().merge(agent_page::routes()).merge(runtime::routes().in_workspace())
}

fn no_output_target(what: &str) -> Error {
    Error::new(ErrorCode::NoOutputTarget, format!("No {what} is configured."))
}

fn given(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// It becomes a link in a page.
fn check_pr_url(text: &str) -> Result<(), Error> {
    let is_web = Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    if is_web && text.len() <= URL_BYTES {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`prUrl` must be an http or https address of at most {URL_BYTES} bytes."
    )))
}

/// The slot's conversation must have been authorized. Its machine judges the folder and the refs.
pub(super) async fn set(
    hub: &Hub,
    slot: Slot<'_>,
    by: &Actor,
    new: NewReviewContext,
) -> Result<ReviewContext, Error> {
    let (display_name, pr_url) = (given(new.display_name), given(new.pr_url));
    display_name.iter().try_for_each(|name| check_name("`displayName`", name).map(drop))?;
    pr_url.as_deref().map_or(Ok(()), check_pr_url)?;
    let defaults = ReviewDefaults {
        base_ref: given(new.base_ref),
        head_ref: given(new.head_ref),
        comparison_mode: new.comparison_mode,
    };
    if new.kind == ReviewKind::Directory && defaults != ReviewDefaults::default() {
        return Err(Error::invalid("A directory has no refs to compare.")
            .with_hint("Leave out the refs and the mode, or use the kind `git_repo`."));
    }
    let machine = hub.store.machine(slot.workspace, &slot.agent.machine_id).await?;
    let machine = machine.ok_or_else(|| absent("machine"))?;
    let validate = ValidateTarget { path: new.root_path, kind: new.kind, defaults };
    let target = hub.links.ask(&machine, validate).await?;
    check_project(hub, slot, &machine, &target).await?;
    hub.store.set_context(slot, by, target.folder, display_name, pr_url).await
}

/// A task may show any allowed folder, but not a repository that only other projects hold.
async fn check_project(
    hub: &Hub,
    slot: Slot<'_>,
    machine: &MachineRecord,
    target: &ValidTarget,
) -> Result<(), Error> {
    let task = slot.channel.filter(|channel| channel.task_id.is_some());
    let Some(project) = task.and_then(|task| task.project_id.as_ref()) else { return Ok(()) };
    let mut holders = hub.store.repositories_at(&machine.id, &target.folder.path).await?;
    if let Some(repository) = &target.repository {
        holders.extend(hub.store.repositories_at(&machine.id, repository).await?);
    }
    if holders.is_empty() || holders.iter().any(|held| held.project_id == *project) {
        return Ok(());
    }
    Err(Error::new(ErrorCode::InvalidTarget, "This repository belongs to another project.")
        .with_hint("Its machine's owner can add it to the task's project too."))
}
