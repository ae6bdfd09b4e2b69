//! What each review id stands for. An id keeps the result or the folder that it was first given.

use muster_protocol::{
    Agent, AgentId, Change, CommentId, Error, MachineId, MemberId, ReviewId, Run, RunResult,
    WorkspaceId,
    link::{ReviewTarget, ReviewedFolder},
};

use crate::{
    Audience, MachineRecord, Store,
    database::Sql,
    events::Write,
    value::{Row, digest, json},
};

const LISTED_FOLDERS: i64 = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct ReviewRecord {
    pub id: ReviewId,
    pub workspace_id: WorkspaceId,
    pub audience: Audience,
    pub machine_id: MachineId,
    /// The agent that points at it.
    pub agent_id: Option<AgentId>,
    pub target: ReviewTarget,
}

fn read(row: &Row) -> Result<ReviewRecord, Error> {
    Ok(ReviewRecord {
        id: row.get("id")?,
        workspace_id: row.get("workspace_id")?,
        audience: Audience::read(row)?,
        machine_id: row.get("machine_id")?,
        agent_id: row.optional("agent_id")?,
        target: row.json("target")?,
    })
}

impl Store {
    pub async fn review(
        &self,
        workspace: &WorkspaceId,
        id: &ReviewId,
    ) -> Result<Option<ReviewRecord>, Error> {
        let query = "SELECT * FROM reviews WHERE workspace_id = $1 AND id = $2 AND closed = 0";
        self.database.first(query, &[workspace, id], read).await
    }

    /// Puts the folder first on its owner's list, with these defaults in place of any before.
    pub async fn open_folder(
        &self,
        machine: &MachineRecord,
        folder: ReviewedFolder,
    ) -> Result<ReviewRecord, Error> {
        let mut write = self.write(&machine.workspace_id).await?;
        let audience = Audience::Member(machine.owner_id.clone());
        let review =
            write.put_review(audience, &machine.id, None, ReviewTarget::Folder(folder)).await?;
        let list = "UPDATE reviews SET opened =
                        (SELECT COALESCE(MAX(opened), 0) + 1 FROM reviews WHERE audience = $2)
                    WHERE id = $1";
        write.sql.execute(list, &[&review.id, &review.audience]).await?;
        write.log(review.audience.clone(), Change::Reviews).await?;
        write.commit().await?;
        Ok(review)
    }

    /// What an agent's page shows: its output target, or else the folder in which it last worked.
    pub async fn agent_review(
        &self,
        workspace: &WorkspaceId,
        agent: &Agent,
    ) -> Result<ReviewRecord, Error> {
        let query = "SELECT * FROM reviews WHERE audience = $1 AND closed = 0";
        if let Some(review) = self.database.first(query, &[&agent.id], read).await? {
            return Ok(review);
        }
        let mut write = self.write(workspace).await?;
        if let Some(review) = write.sql.first(query, &[&agent.id], read).await? {
            return Ok(review);
        }
        let target = ReviewTarget::Workdir { agent: agent.id.clone() };
        let audience = Audience::Agent(agent.id.clone());
        let review = write.put_review(audience, &agent.machine_id, Some(&agent.id), target).await?;
        write.commit().await?;
        Ok(review)
    }

    /// The open review that has this comment or reply.
    pub async fn review_of_remark(
        &self,
        workspace: &WorkspaceId,
        remark: &CommentId,
    ) -> Result<Option<ReviewRecord>, Error> {
        let query = "SELECT v.* FROM remarks r JOIN reviews v ON v.id = r.review_id
                     WHERE v.workspace_id = $1 AND r.id = $2 AND v.closed = 0";
        self.database.first(query, &[workspace, remark], read).await
    }

    /// Every open review that the agent points at.
    pub async fn reviews_of_agent(&self, agent: &AgentId) -> Result<Vec<ReviewRecord>, Error> {
        let query = "SELECT v.* FROM review_contexts c JOIN reviews v ON v.id = c.id
                     WHERE c.agent_id = $1 ORDER BY v.id";
        self.database.all(query, &[agent], read).await
    }

    /// Most recently opened first.
    pub async fn listed_folders(&self, of: &MemberId) -> Result<Vec<ReviewRecord>, Error> {
        let query = "SELECT * FROM reviews WHERE audience = $1 AND opened IS NOT NULL
                     ORDER BY opened DESC LIMIT $2";
        self.database.all(query, &[of, &LISTED_FOLDERS], read).await
    }

    /// Its id and its comments stay.
    pub async fn unlist_folder(&self, review: &ReviewRecord) -> Result<(), Error> {
        let mut write = self.write(&review.workspace_id).await?;
        write.sql.execute("UPDATE reviews SET opened = NULL WHERE id = $1", &[&review.id]).await?;
        write.log(review.audience.clone(), Change::Reviews).await?;
        write.commit().await
    }
}

impl Write {
    pub async fn index_review(&mut self, run: &Run, result: &RunResult) -> Result<(), Error> {
        let target =
            json(&ReviewTarget::Result { run: run.id.clone(), name: result.name.clone() })?;
        let insert = "INSERT INTO reviews (id, workspace_id, audience, machine_id, target, closed)
                      VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT (id) DO NOTHING";
        self.sql
            .execute(
                insert,
                &[&result.review_id, &self.workspace, &run.id, &run.machine_id, &target],
            )
            .await
    }

    /// The same readers, agent, kind and folder get the same review again, with its comments.
    pub async fn put_review(
        &mut self,
        audience: Audience,
        machine: &MachineId,
        agent: Option<&AgentId>,
        target: ReviewTarget,
    ) -> Result<ReviewRecord, Error> {
        let folder = match &target {
            ReviewTarget::Folder(folder) => Some((folder.kind, &folder.path)),
            ReviewTarget::Result { .. } | ReviewTarget::Workdir { .. } => None,
        };
        let identity = digest(&json(&(audience.id(), agent, folder))?);
        let upsert = "INSERT INTO reviews
                          (id, workspace_id, audience, machine_id, agent_id, target, identity, closed)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, 0)
                      ON CONFLICT (machine_id, identity) DO UPDATE SET target = $6, closed = 0
                      RETURNING *";
        let (id, target) = (ReviewId::generate(), json(&target)?);
        self.sql
            .first(
                upsert,
                &[&id, &self.workspace, &audience, machine, &agent, &target, &identity],
                read,
            )
            .await?
            .ok_or_else(|| Error::internal("The database did not store the review."))
    }
}
