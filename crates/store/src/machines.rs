//! Machines. A machine keeps the owner that it was first registered for.

use muster_protocol::{Error, ErrorCode, MachineId, MemberId, Timestamp, WorkspaceId};

use crate::{Member, Store, database::Sql, value::Row};

#[derive(Clone, Debug, PartialEq)]
pub struct MachineRecord {
    pub id: MachineId,
    pub workspace_id: WorkspaceId,
    pub owner_id: MemberId,
    pub name: String,
    /// Every report up to this revision is stored.
    pub last_revision: u64,
}

fn read(row: &Row) -> Result<MachineRecord, Error> {
    Ok(MachineRecord {
        id: row.get("id")?,
        workspace_id: row.get("workspace_id")?,
        owner_id: row.get("owner_id")?,
        name: row.get("name")?,
        last_revision: row.get("last_revision")?,
    })
}

impl Store {
    /// Adds the machine for `owner`, or renames it if it is theirs already.
    pub async fn register_machine(
        &self,
        owner: &Member,
        id: &MachineId,
        name: &str,
    ) -> Result<MachineRecord, Error> {
        let mut write = self.write(&owner.workspace_id).await?;
        let upsert =
            "INSERT INTO machines (id, workspace_id, owner_id, name, last_revision, created_at)
                      VALUES ($1, $2, $3, $4, 0, $5)
                      ON CONFLICT (id) DO UPDATE SET name = $4 WHERE machines.owner_id = $3
                      RETURNING *";
        let machine = write
            .sql
            .first(upsert, &[id, &owner.workspace_id, &owner.id, &name, &Timestamp::now()], read)
            .await?
            .ok_or_else(|| Error::new(ErrorCode::Forbidden, "This machine has another owner."))?;
        write.commit().await?;
        Ok(machine)
    }

    pub async fn machine(
        &self,
        workspace: &WorkspaceId,
        id: &MachineId,
    ) -> Result<Option<MachineRecord>, Error> {
        let query = "SELECT * FROM machines WHERE workspace_id = $1 AND id = $2";
        self.database.first(query, &[workspace, id], read).await
    }

    /// Oldest first.
    pub async fn machines(&self, workspace: &WorkspaceId) -> Result<Vec<MachineRecord>, Error> {
        let query = "SELECT * FROM machines WHERE workspace_id = $1 ORDER BY created_at, id";
        self.database.all(query, &[workspace], read).await
    }
}
