//! What a task may hold. Only what an edit adds is looked up, so a task can still be edited after
//! its owner or one of its agents has left.

use std::collections::{HashMap, HashSet};

use muster_protocol::{Error, MemberId, ProjectRole, Task, TaskId, limit::POST_BYTES};

use super::board;
use crate::{agents, events::Write, members::member, projects};

const TITLE_CHARACTERS: usize = 200;
const CRITERION_CHARACTERS: usize = 1000;
const LABEL_CHARACTERS: usize = 40;
const CRITERIA: usize = 50;
const LABELS: usize = 10;
const LINKS: usize = 20;

/// Trims it. `what` starts a sentence.
fn check_line(what: &str, line: &mut String, most: usize) -> Result<(), Error> {
    *line = line.trim().to_owned();
    if line.is_empty() || line.chars().count() > most || line.contains(char::is_control) {
        return Err(Error::invalid(format!("{what} must be one line of 1 to {most} characters.")));
    }
    Ok(())
}

/// Drops what it holds twice.
fn check_list<T: Clone + Eq + std::hash::Hash>(
    what: &str,
    list: &mut Vec<T>,
    most: usize,
) -> Result<(), Error> {
    let mut seen = HashSet::new();
    list.retain(|item| seen.insert(item.clone()));
    if list.len() > most {
        return Err(Error::invalid(format!("A task may have at most {most} {what}.")));
    }
    Ok(())
}

fn check_text(task: &mut Task) -> Result<(), Error> {
    check_line("A task's title", &mut task.title, TITLE_CHARACTERS)?;
    if task.description.len() > POST_BYTES {
        let message = format!("A task's description may have at most {} KiB.", POST_BYTES >> 10);
        return Err(Error::invalid(message));
    }
    for criterion in &mut task.criteria {
        check_line("A criterion", criterion, CRITERION_CHARACTERS)?;
    }
    for label in &mut task.labels {
        check_line("A label", label, LABEL_CHARACTERS)?;
    }
    check_list("criteria", &mut task.criteria, CRITERIA)?;
    check_list("labels", &mut task.labels, LABELS)?;
    check_list("agents", &mut task.agent_ids, LINKS)?;
    check_list("dependencies", &mut task.depends_on, LINKS)
}

/// Whether following dependencies from `start` ever reaches `goal`.
fn reaches(edges: &HashMap<&TaskId, &[TaskId]>, start: &TaskId, goal: &TaskId) -> bool {
    let (mut open, mut seen) = (vec![start], HashSet::new());
    while let Some(id) = open.pop() {
        if id == goal {
            return true;
        }
        if seen.insert(id) {
            open.extend(edges.get(id).copied().unwrap_or_default());
        }
    }
    false
}

impl Write {
    pub(super) async fn check_task(
        &mut self,
        old: Option<&Task>,
        task: &mut Task,
    ) -> Result<(), Error> {
        check_text(task)?;
        if old.is_none_or(|old| old.owner_id != task.owner_id) {
            self.check_role(task, task.owner_id.as_ref(), ProjectRole::Contributor, "own").await?;
        }
        if old.is_none_or(|old| old.reviewer_id != task.reviewer_id) {
            self.check_role(task, task.reviewer_id.as_ref(), ProjectRole::Reviewer, "review")
                .await?;
        }
        for id in
            task.agent_ids.iter().filter(|id| old.is_none_or(|old| !old.agent_ids.contains(id)))
        {
            if agents::agent(&mut self.sql, &self.workspace, id).await?.is_none() {
                return Err(Error::not_found(format!("There is no agent {id}.")));
            }
        }
        if task.depends_on.is_empty() || old.is_some_and(|old| old.depends_on == task.depends_on) {
            return Ok(());
        }
        let others = board(&mut self.sql, &task.project_id).await?;
        let edges = HashMap::from_iter(others.iter().map(|it| (&it.id, it.depends_on.as_slice())));
        for id in &task.depends_on {
            let Some(other) = others.iter().find(|other| other.id == *id) else {
                return Err(Error::invalid(format!("This board has no task {id} to depend on.")));
            };
            if reaches(&edges, id, &task.id) {
                let message = format!("“{}” would then wait for itself.", other.title);
                return Err(Error::invalid(message).with_hint("Dependencies cannot form a circle."));
            }
        }
        Ok(())
    }

    pub(super) async fn check_role(
        &mut self,
        task: &Task,
        of: Option<&MemberId>,
        least: ProjectRole,
        verb: &str,
    ) -> Result<(), Error> {
        let Some(id) = of else { return Ok(()) };
        let person = member(&mut self.sql, &self.workspace, id).await?;
        if projects::role(&mut self.sql, &person, &task.project_id).await? >= Some(least) {
            return Ok(());
        }
        let message =
            format!("{}'s role in this project does not let them {verb} a task.", person.name);
        Err(Error::invalid(message).with_hint("A maintainer can change it."))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_board_of_allowed_dependencies_can_always_be_finished(
            asked in prop::collection::vec((0..6usize, 0..6usize), 0..20),
        ) {
            let ids = Vec::from_iter((0..6).map(|_| TaskId::generate()));
            let mut waits = vec![Vec::new(); 6];
            for (task, on) in asked {
                let edges = HashMap::from_iter(ids.iter().zip(waits.iter().map(Vec::as_slice)));
                if !reaches(&edges, &ids[on], &ids[task]) {
                    waits[task].push(ids[on].clone());
                }
            }
            let mut done = HashSet::new();
            for _ in 0..6 {
                let ready = (0..6).filter(|&at| waits[at].iter().all(|id| done.contains(id)));
                done.extend(Vec::from_iter(ready.map(|at| ids[at].clone())));
            }
            prop_assert_eq!(done.len(), 6);
        }
    }
}
