//! What each review id stands for. An id keeps the result or the folder that it was first given.

use muster_protocol::{
    Change, Error, MachineId, ReviewId, Run, RunResult, WorkspaceId,
    link::{ReviewTarget, ReviewedFolder},
};

use crate::{
    Audience, MachineRecord, Member, Store,
    database::Sql,
    events::Write,
    value::{Row, json},
};

const LISTED_FOLDERS: i64 = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct ReviewRecord {
    pub id: ReviewId,
    pub workspace_id: WorkspaceId,
    /// A result's project, or the owner of a folder's machine.
    pub audience: Audience,
    pub machine_id: MachineId,
    pub target: ReviewTarget,
}

fn read(row: &Row) -> Result<ReviewRecord, Error> {
    Ok(ReviewRecord {
        id: row.get("id")?,
        workspace_id: row.get("workspace_id")?,
        audience: Audience::read(row)?,
        machine_id: row.get("machine_id")?,
        target: row.json("target")?,
    })
}

impl Store {
    pub async fn review(
        &self,
        workspace: &WorkspaceId,
        id: &ReviewId,
    ) -> Result<Option<ReviewRecord>, Error> {
        let query = "SELECT * FROM reviews WHERE workspace_id = $1 AND id = $2";
        self.database.first(query, &[workspace, id], read).await
    }

    /// Puts the folder first on its owner's list, with these defaults in place of any before.
    pub async fn open_folder(
        &self,
        machine: &MachineRecord,
        folder: ReviewedFolder,
    ) -> Result<ReviewRecord, Error> {
        let MachineRecord { workspace_id, owner_id, .. } = machine;
        let (key, target) =
            (json(&(folder.kind, &folder.path))?, json(&ReviewTarget::Folder(folder))?);
        let upsert = "INSERT INTO reviews (id, workspace_id, member_id, machine_id, target, folder, opened)
                      VALUES ($1, $2, $3, $4, $5, $6,
                              (SELECT COALESCE(MAX(opened), 0) + 1 FROM reviews WHERE member_id = $3))
                      ON CONFLICT (machine_id, folder) DO UPDATE SET target = $5, opened = excluded.opened
                      RETURNING *";
        let mut write = self.write(workspace_id).await?;
        let id = ReviewId::generate();
        let review = write
            .sql
            .first(upsert, &[&id, workspace_id, owner_id, &machine.id, &target, &key], read)
            .await?
            .ok_or_else(|| Error::internal("The database did not store the review."))?;
        write.log(review.audience.clone(), Change::Reviews).await?;
        write.commit().await?;
        Ok(review)
    }

    /// Most recently opened first.
    pub async fn listed_folders(&self, of: &Member) -> Result<Vec<ReviewRecord>, Error> {
        let query = "SELECT * FROM reviews WHERE member_id = $1 AND opened IS NOT NULL
                     ORDER BY opened DESC LIMIT $2";
        self.database.all(query, &[&of.id, &LISTED_FOLDERS], read).await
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
