//! Agents. They share their names with the workspace's people, whatever the case.

use muster_protocol::{
    Agent, AgentId, Change, Error, MemberId, ModelChoice, Timestamp, Trust, WorkChoice, WorkspaceId,
};

use crate::{
    Audience, Member, Store,
    database::{Params, Sql},
    events::Write,
    value::{Row, word_column},
};

word_column!(Trust { Safe = "safe", Standard = "standard", Trusted = "trusted", Full = "full" });

pub(crate) fn read(row: &Row) -> Result<Agent, Error> {
    Ok(Agent {
        id: row.get("id")?,
        name: row.get("name")?,
        owner_id: row.get("owner_id")?,
        machine_id: row.get("machine_id")?,
        provider: row.optional("provider")?,
        model: row.optional("model")?,
        effort: row.optional("effort")?,
        repo: row.optional("repo")?,
        trust: row.optional("trust")?,
    })
}

pub(crate) async fn agent(
    sql: impl Sql,
    workspace: &WorkspaceId,
    id: &AgentId,
) -> Result<Option<Agent>, Error> {
    sql.first("SELECT * FROM agents WHERE workspace_id = $1 AND id = $2", &[workspace, id], read)
        .await
}

impl Store {
    /// Oldest first.
    pub async fn agents(&self, workspace: &WorkspaceId) -> Result<Vec<Agent>, Error> {
        let query = "SELECT * FROM agents WHERE workspace_id = $1 ORDER BY created_at, folded_name";
        self.database.all(query, &[workspace], read).await
    }

    pub async fn agent(
        &self,
        workspace: &WorkspaceId,
        id: &AgentId,
    ) -> Result<Option<Agent>, Error> {
        agent(&self.database, workspace, id).await
    }

    /// False when the name is taken.
    pub async fn add_agent(&self, workspace: &WorkspaceId, agent: &Agent) -> Result<bool, Error> {
        let insert =
            "INSERT INTO agents (workspace_id, id, owner_id, machine_id, name, folded_name,
                                          provider, model, effort, created_at)
                      SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10 WHERE NOT EXISTS
                          (SELECT 1 FROM members
                           WHERE workspace_id = $1 AND folded_name = $6 AND removed = 0)
                      ON CONFLICT (workspace_id, folded_name) DO NOTHING RETURNING *";
        let params: Params = &[
            workspace,
            &agent.id,
            &agent.owner_id,
            &agent.machine_id,
            &agent.name,
            &agent.name.to_lowercase(),
            &agent.provider.as_deref(),
            &agent.model.as_deref(),
            &agent.effort.as_deref(),
            &Timestamp::now(),
        ];
        Ok(self.change_agent(workspace, insert, params).await?.is_some())
    }

    pub async fn choose_model(
        &self,
        workspace: &WorkspaceId,
        id: &AgentId,
        choice: &ModelChoice,
    ) -> Result<Option<Agent>, Error> {
        let update = "UPDATE agents SET model = $3, effort = $4 WHERE workspace_id = $1 AND id = $2 RETURNING *";
        let (model, effort) = (choice.model.as_deref(), choice.effort.as_deref());
        self.change_agent(workspace, update, &[workspace, id, &model, &effort]).await
    }

    pub async fn choose_work(
        &self,
        workspace: &WorkspaceId,
        id: &AgentId,
        choice: &WorkChoice,
    ) -> Result<Option<Agent>, Error> {
        let update = "UPDATE agents SET repo = $3, trust = $4 WHERE workspace_id = $1 AND id = $2 RETURNING *";
        let (repo, trust) = (choice.repo.as_deref(), choice.trust.map(Trust::as_str));
        self.change_agent(workspace, update, &[workspace, id, &repo, &trust]).await
    }

    pub async fn remove_agent(&self, workspace: &WorkspaceId, id: &AgentId) -> Result<(), Error> {
        let mut write = self.write(workspace).await?;
        if agent(&mut write.sql, workspace, id).await?.is_some() {
            write.remove_agent(id).await?;
        }
        write.commit().await
    }

    pub async fn review_readers(&self, agent: &AgentId) -> Result<Vec<MemberId>, Error> {
        let query = "SELECT member_id FROM review_readers WHERE agent_id = $1 ORDER BY member_id";
        self.database.all(query, &[agent], |row| row.get("member_id")).await
    }

    pub async fn share_review(
        &self,
        agent: &AgentId,
        with: &Member,
        shared: bool,
    ) -> Result<(), Error> {
        let statement = if shared {
            "INSERT INTO review_readers (agent_id, member_id) VALUES ($1, $2) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM review_readers WHERE agent_id = $1 AND member_id = $2"
        };
        let mut write = self.write(&with.workspace_id).await?;
        write.sql.execute(statement, &[agent, &with.id]).await?;
        let change = Change::AgentReview { agent_id: agent.clone() };
        write.log(Audience::Agent(agent.clone()), change).await?;
        write.log_new_access(&with.id).await?;
        write.commit().await
    }

    async fn change_agent(
        &self,
        workspace: &WorkspaceId,
        statement: &str,
        params: Params<'_>,
    ) -> Result<Option<Agent>, Error> {
        let mut write = self.write(workspace).await?;
        let changed = write.sql.first(statement, params, read).await?;
        if changed.is_some() {
            write.log(Audience::Workspace, Change::Agents).await?;
        }
        write.commit().await?;
        Ok(changed)
    }
}

impl Write {
    /// Its messages and runs stay. Its tokens, its contexts and its open summonses end.
    pub async fn remove_agent(&mut self, id: &AgentId) -> Result<(), Error> {
        self.clear_contexts_of(id).await?;
        self.fail_summonses_of(id).await?;
        for delete in [
            "DELETE FROM credentials WHERE holder_id = $1",
            "DELETE FROM participants WHERE actor_id = $1",
            "DELETE FROM agents WHERE id = $1",
        ] {
            self.sql.execute(delete, &[id]).await?;
        }
        self.log(Audience::Workspace, Change::Agents).await
    }
}
