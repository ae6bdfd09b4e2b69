//! Agents. Within a workspace, no two have names that differ only in case.

use muster_protocol::{Agent, AgentId, Change, Error, ModelChoice, Timestamp, WorkspaceId};

use crate::{
    Audience, Store,
    database::{Params, Sql},
    value::Row,
};

fn read(row: &Row) -> Result<Agent, Error> {
    Ok(Agent {
        id: row.get("id")?,
        name: row.get("name")?,
        owner_id: row.get("owner_id")?,
        machine_id: row.get("machine_id")?,
        provider: row.optional("provider")?,
        model: row.optional("model")?,
        effort: row.optional("effort")?,
    })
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
        let query = "SELECT * FROM agents WHERE workspace_id = $1 AND id = $2";
        self.database.first(query, &[workspace, id], read).await
    }

    /// False when the name is taken.
    pub async fn add_agent(&self, workspace: &WorkspaceId, agent: &Agent) -> Result<bool, Error> {
        let insert =
            "INSERT INTO agents (workspace_id, id, owner_id, machine_id, name, folded_name,
                                          provider, model, effort, created_at)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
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

    pub async fn remove_agent(&self, workspace: &WorkspaceId, id: &AgentId) -> Result<(), Error> {
        let delete = "DELETE FROM agents WHERE workspace_id = $1 AND id = $2 RETURNING *";
        self.change_agent(workspace, delete, &[workspace, id]).await.map(drop)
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
