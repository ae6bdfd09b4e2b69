//! Machines. A machine keeps the owner that it was first registered for.

use muster_protocol::{
    AgentId, Change, Error, MachineId, MemberId, Timestamp, WorkspaceId, link::Hello,
};

use crate::{
    Audience, Member, Store,
    database::{Params, Sql},
    events::Write,
    value::{Row, json},
};

#[derive(Clone, Debug, PartialEq)]
pub struct MachineRecord {
    pub id: MachineId,
    pub workspace_id: WorkspaceId,
    pub owner_id: MemberId,
    pub name: String,
    /// Every report up to this revision is stored.
    pub last_revision: u64,
    pub version: Option<String>,
    /// Folders that only its owner may know by name.
    pub private_paths: Vec<String>,
    pub removed: bool,
}

fn read(row: &Row) -> Result<MachineRecord, Error> {
    Ok(MachineRecord {
        id: row.get("id")?,
        workspace_id: row.get("workspace_id")?,
        owner_id: row.get("owner_id")?,
        name: row.get("name")?,
        last_revision: row.get("last_revision")?,
        version: row.optional("version")?,
        private_paths: row.json("private_paths")?,
        removed: row.get("removed")?,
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
        let upsert = "INSERT INTO machines (id, workspace_id, owner_id, name, created_at,
                                            is_bound, last_revision, private_paths, removed)
                      VALUES ($1, $2, $3, $4, $5, 0, 0, '[]', 0)
                      ON CONFLICT (id) DO UPDATE SET name = $4, removed = 0
                      WHERE machines.owner_id = $3 RETURNING *";
        let machine = write
            .sql
            .first(upsert, &[id, &owner.workspace_id, &owner.id, &name, &Timestamp::now()], read)
            .await?
            .ok_or_else(|| Error::forbidden("This machine has another owner."))?;
        write.commit().await?;
        Ok(machine)
    }

    /// The first daemon to use a machine's token binds it. Revisions start over with new storage.
    pub async fn greet_machine(
        &self,
        machine: &MachineRecord,
        hello: &Hello,
    ) -> Result<MachineRecord, Error> {
        let update =
            "UPDATE machines SET is_bound = 1, storage_id = $2, version = $3, private_paths = $4,
                          last_revision = CASE WHEN storage_id = $2 THEN last_revision ELSE 0 END
                      WHERE id = $1 AND (is_bound = 0 OR storage_id = $2) RETURNING *";
        let mut write = self.write(&machine.workspace_id).await?;
        let params: Params =
            &[&machine.id, &hello.machine_id, &hello.version, &json(&hello.private_paths)?];
        let greeted = write.sql.first(update, params, read).await?.ok_or_else(|| {
            Error::conflict(format!(
                "Another daemon has linked as {} with this token.",
                machine.name
            ))
            .with_hint("Add a machine for this one, or give that machine a new token.")
        })?;
        write.commit().await?;
        Ok(greeted)
    }

    /// Ends its token, so that the next one can be used by any daemon.
    pub async fn unbind_machine(&self, machine: &MachineRecord) -> Result<(), Error> {
        let mut write = self.write(&machine.workspace_id).await?;
        write.sql.execute("UPDATE machines SET is_bound = 0 WHERE id = $1", &[&machine.id]).await?;
        write.sql.execute("DELETE FROM credentials WHERE holder_id = $1", &[&machine.id]).await?;
        write.commit().await
    }

    /// Also one that was removed, whose runs are still known.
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
        let query = "SELECT * FROM machines WHERE workspace_id = $1 AND removed = 0 ORDER BY created_at, id";
        self.database.all(query, &[workspace], read).await
    }

    pub async fn remove_machine(&self, machine: &MachineRecord) -> Result<(), Error> {
        let mut write = self.write(&machine.workspace_id).await?;
        write.remove_machine(&machine.id).await?;
        write.commit().await
    }
}

impl Write {
    /// Its token, its agents and its repositories go. The summaries of its runs stay.
    pub async fn remove_machine(&mut self, id: &MachineId) -> Result<(), Error> {
        let query = "SELECT id FROM agents WHERE machine_id = $1";
        let agents: Vec<AgentId> = self.sql.all(query, &[id], |row| row.get("id")).await?;
        for agent in &agents {
            self.remove_agent(agent).await?;
        }
        for statement in [
            "UPDATE machines SET removed = 1 WHERE id = $1",
            "UPDATE repositories SET removed = 1 WHERE machine_id = $1",
            "UPDATE reviews SET opened = NULL WHERE machine_id = $1",
            "DELETE FROM credentials WHERE holder_id = $1",
        ] {
            self.sql.execute(statement, &[id]).await?;
        }
        self.interrupt_runs_of(id).await?;
        self.log(Audience::Workspace, Change::Reset).await
    }
}
