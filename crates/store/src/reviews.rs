//! What each review id stands for. An id keeps the meaning that it was first given.

use muster_protocol::{
    Error, MachineId, ProjectId, ReviewId, Run, RunResult, WorkspaceId, link::ReviewTarget,
};

use crate::{Store, database::Sql, events::Write, value::json};

#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    pub project_id: ProjectId,
    pub machine_id: MachineId,
    pub target: ReviewTarget,
}

impl Store {
    pub async fn review(
        &self,
        workspace: &WorkspaceId,
        id: &ReviewId,
    ) -> Result<Option<Review>, Error> {
        let query = "SELECT * FROM reviews WHERE workspace_id = $1 AND id = $2";
        self.database
            .first(query, &[workspace, id], |row| {
                Ok(Review {
                    project_id: row.get("project_id")?,
                    machine_id: row.get("machine_id")?,
                    target: row.json("target")?,
                })
            })
            .await
    }
}

impl Write {
    pub async fn index_review(&mut self, run: &Run, result: &RunResult) -> Result<(), Error> {
        let target =
            json(&ReviewTarget::Result { run: run.id.clone(), name: result.name.clone() })?;
        let insert = "INSERT INTO reviews (id, workspace_id, project_id, machine_id, target)
                      VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO NOTHING";
        self.sql
            .execute(
                insert,
                &[&result.review_id, &self.workspace, &run.project_id, &run.machine_id, &target],
            )
            .await
    }
}
