//! Review contexts. A slot is written whole in its workspace's turn, so concurrent writes leave one
//! row, and the review that it pointed at before is closed in the same commit.

use muster_protocol::{
    Agent, AgentId, Change, ChannelId, Error, ErrorCode, ReviewContext, ReviewId, ReviewKind, Run,
    SubjectType, Timestamp, WorkspaceId,
    link::{ReviewTarget, ReviewedFolder},
};

use crate::{
    Actor, Audience, ChannelRecord, Store,
    database::{Params, Sql},
    events::Write,
    value::{Row, digest, json},
};

/// An agent's one place for a context: in a conversation, or without one on its own page.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub workspace: &'a WorkspaceId,
    pub agent: &'a Agent,
    pub channel: Option<&'a ChannelRecord>,
}

impl Slot<'_> {
    fn audience(&self) -> Audience {
        let page = || Audience::Agent(self.agent.id.clone());
        self.channel.map_or_else(page, |channel| Audience::from(&channel.id))
    }
}

impl ChannelRecord {
    /// What its review contexts are said to be on.
    pub fn subject(&self) -> (SubjectType, String) {
        match &self.task_id {
            Some(task) => (SubjectType::Task, task.to_string()),
            None => (SubjectType::Thread, self.id.to_string()),
        }
    }
}

fn read(row: &Row) -> Result<ReviewContext, Error> {
    row.json("context")
}

/// Equal for targets that show the same thing.
fn claim(agent: &Agent, folder: &ReviewedFolder) -> Result<String, Error> {
    let ReviewedFolder { path, kind, defaults, .. } = folder;
    let refs = [&defaults.base_ref, &defaults.head_ref]
        .map(|name| name.as_deref().map(|name| name.strip_prefix("refs/heads/").unwrap_or(name)));
    let mode = defaults.comparison_mode.unwrap_or_default();
    Ok(digest(&json(&(&agent.machine_id, path, kind, refs, mode))?))
}

/// A run's chosen result as its first agent's context, if it has changes to show.
fn of_result(channel: &ChannelRecord, run: &Run, agent: Option<&Agent>) -> Option<ReviewContext> {
    let result = run.results.first().filter(|it| it.totals.files > 0 && !run.archived)?;
    let (agent, (subject_type, subject_id)) = (agent?, channel.subject());
    Some(ReviewContext {
        id: result.review_id.clone(),
        context_id: result.review_id.clone(),
        subject_type,
        subject_id,
        source_agent_id: agent.id.clone(),
        source_agent: agent.name.clone(),
        machine_id: run.machine_id.clone(),
        kind: ReviewKind::GitRepo,
        root_path: Some(run.repo.clone()),
        display_name: None,
        label: result.branch.clone(),
        base_ref: Some(run.base.name.clone()),
        head_ref: Some(result.branch.clone()),
        comparison_mode: None,
        pr_url: None,
        run_id: Some(run.id.clone()),
        created_by_member_id: agent.owner_id.clone(),
        created_by_agent_id: Some(agent.id.clone()),
        updated_by_member_id: agent.owner_id.clone(),
        updated_by_agent_id: Some(agent.id.clone()),
        created_at: run.created_at,
        updated_at: run.updated_at,
    })
}

impl Store {
    pub async fn context(&self, slot: Slot<'_>) -> Result<Option<ReviewContext>, Error> {
        let query = "SELECT context FROM review_contexts WHERE audience = $1 AND agent_id = $2";
        self.database.first(query, &[&slot.audience(), &slot.agent.id], read).await
    }

    /// At most one for each agent: the one that it set, or else its latest result there. The most
    /// recently updated is first, and then the highest id.
    pub async fn contexts(&self, of: &ChannelRecord) -> Result<Vec<ReviewContext>, Error> {
        let query = "SELECT context FROM review_contexts WHERE audience = $1";
        let mut contexts = self.database.all(query, &[&of.id], read).await?;
        for run in self.runs_in(&of.id).await? {
            let Some(id) = run.agents.first().map(|agent| &agent.id) else { continue };
            if contexts.iter().all(|context| context.source_agent_id != *id) {
                contexts.extend(of_result(
                    of,
                    &run,
                    self.agent(&of.workspace_id, id).await?.as_ref(),
                ));
            }
        }
        contexts.sort_by(|a, b| (b.updated_at, &b.id).cmp(&(a.updated_at, &a.id)));
        Ok(contexts)
    }

    pub async fn set_context(
        &self,
        slot: Slot<'_>,
        by: &Actor,
        mut folder: ReviewedFolder,
        display_name: Option<String>,
        pr_url: Option<String>,
    ) -> Result<ReviewContext, Error> {
        let Slot { workspace, agent, channel } = slot;
        let audience = slot.audience();
        let is_task = channel.is_some_and(|channel| channel.task_id.is_some());
        let claim = is_task.then(|| claim(agent, &folder)).transpose()?;
        let mut write = self.write(workspace).await?;
        let query = "SELECT context FROM review_contexts
                     WHERE audience = $1 AND claim = $2 AND agent_id <> $3";
        let params: Params = &[&audience, &claim.as_deref(), &agent.id];
        if let Some(held) = write.sql.first(query, params, read).await? {
            let message = format!("{} has this target on the task already.", held.source_agent);
            return Err(Error::new(ErrorCode::TargetOwned, message)
                .with_hint("Point at your own branch or folder."));
        }

        let before = write.empty_slot(&audience, &agent.id).await?;
        let label = display_name.clone().or_else(|| folder.defaults.head_ref.clone());
        folder.name = label.unwrap_or(folder.name);
        let target = ReviewTarget::Folder(folder.clone());
        let id = write
            .put_review(audience.clone(), &agent.machine_id, Some(&agent.id), target)
            .await?
            .id;
        let page = || (SubjectType::Agent, agent.id.to_string());
        let (subject_type, subject_id) = channel.map_or_else(page, ChannelRecord::subject);
        let now = (by.answerable().clone(), by.agent_id().cloned(), Timestamp::now());
        let (created_by_member_id, created_by_agent_id, created_at) = match before {
            Some(it) if it.id == id => {
                (it.created_by_member_id, it.created_by_agent_id, it.created_at)
            }
            _ => now.clone(),
        };
        let context = ReviewContext {
            context_id: id.clone(),
            id,
            subject_type,
            subject_id,
            source_agent_id: agent.id.clone(),
            source_agent: agent.name.clone(),
            machine_id: agent.machine_id.clone(),
            kind: folder.kind,
            root_path: Some(folder.path),
            display_name,
            label: folder.name,
            base_ref: folder.defaults.base_ref,
            head_ref: folder.defaults.head_ref,
            comparison_mode: folder.defaults.comparison_mode,
            pr_url,
            run_id: None,
            created_by_member_id,
            created_by_agent_id,
            updated_by_member_id: now.0,
            updated_by_agent_id: now.1,
            created_at,
            updated_at: now.2,
        };
        let insert = "INSERT INTO review_contexts (id, audience, agent_id, claim, context)
                      VALUES ($1, $2, $3, $4, $5)";
        let params: Params =
            &[&context.id, &audience, &agent.id, &claim.as_deref(), &json(&context)?];
        write.sql.execute(insert, params).await?;
        write.log_contexts(audience).await?;
        write.commit().await?;
        Ok(context)
    }

    /// Returns what was there.
    pub async fn clear_context(&self, slot: Slot<'_>) -> Result<Option<ReviewContext>, Error> {
        let mut write = self.write(slot.workspace).await?;
        let cleared = write.clear_slot(slot.audience(), &slot.agent.id).await?;
        write.commit().await?;
        Ok(cleared)
    }

    /// False unless it is one of the agent's.
    pub async fn clear_context_by_id(
        &self,
        workspace: &WorkspaceId,
        agent: &AgentId,
        id: &ReviewId,
    ) -> Result<bool, Error> {
        let mut write = self.write(workspace).await?;
        let query = "SELECT audience FROM review_contexts WHERE agent_id = $1 AND id = $2";
        let found = write.clear_slots(agent, query, &[agent, id]).await?;
        write.commit().await?;
        Ok(found)
    }
}

impl Write {
    pub async fn clear_contexts_of(&mut self, agent: &AgentId) -> Result<(), Error> {
        let query = "SELECT audience FROM review_contexts WHERE agent_id = $1";
        self.clear_slots(agent, query, &[agent]).await.map(drop)
    }

    /// Those in the channel, and in its threads and tasks.
    pub async fn clear_contexts_under(
        &mut self,
        channel: &ChannelId,
        agent: &AgentId,
    ) -> Result<(), Error> {
        let query = "SELECT x.audience FROM review_contexts x JOIN channels c ON c.id = x.audience
                     WHERE x.agent_id = $1 AND $2 IN (c.id, c.root_id)";
        self.clear_slots(agent, query, &[agent, channel]).await.map(drop)
    }

    async fn clear_slots(
        &mut self,
        agent: &AgentId,
        query: &str,
        params: Params<'_>,
    ) -> Result<bool, Error> {
        let audiences = self.sql.all(query, params, Audience::read).await?;
        for audience in &audiences {
            self.clear_slot(audience.clone(), agent).await?;
        }
        Ok(!audiences.is_empty())
    }

    async fn clear_slot(
        &mut self,
        audience: Audience,
        agent: &AgentId,
    ) -> Result<Option<ReviewContext>, Error> {
        let query = "SELECT 1 FROM review_contexts WHERE audience = $1 AND agent_id = $2";
        if self.sql.rows(query, &[&audience, agent]).await?.is_empty() {
            return Ok(None);
        }
        let cleared = self.empty_slot(&audience, agent).await?;
        self.log_contexts(audience).await?;
        Ok(cleared)
    }

    /// Closes what the slot showed, which on an agent's page may be its working folder, and has
    /// open pages read that again.
    async fn empty_slot(
        &mut self,
        audience: &Audience,
        agent: &AgentId,
    ) -> Result<Option<ReviewContext>, Error> {
        let close = "UPDATE reviews SET closed = 1
                     WHERE audience = $1 AND agent_id = $2 AND closed = 0 RETURNING id";
        for review_id in self.sql.all(close, &[audience, agent], |row| row.get("id")).await? {
            self.log(audience.clone(), Change::Review { review_id }).await?;
        }
        let delete =
            "DELETE FROM review_contexts WHERE audience = $1 AND agent_id = $2 RETURNING context";
        self.sql.first(delete, &[audience, agent], read).await
    }

    async fn log_contexts(&mut self, audience: Audience) -> Result<(), Error> {
        let change = match audience.clone() {
            Audience::Channel(channel_id) => Change::Contexts { channel_id },
            Audience::Agent(agent_id) => Change::AgentReview { agent_id },
            Audience::Workspace | Audience::Project(_) | Audience::Run(_) | Audience::Member(_) => {
                return Ok(());
            }
        };
        self.log(audience, change).await
    }
}
