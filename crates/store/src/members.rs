//! Workspaces and the people in them. Every workspace is made together with its owner.

use muster_protocol::{Error, MemberId, Timestamp, WorkspaceId};

use crate::{
    Store,
    database::{Sql, Transaction},
    value::{Row, word_column},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkspaceRole {
    Member,
    Admin,
    Owner,
}
word_column!(WorkspaceRole { Member = "member", Admin = "admin", Owner = "owner" });

impl WorkspaceRole {
    /// Whoever runs the workspace maintains every project in it.
    pub fn administers(self) -> bool {
        match self {
            Self::Member => false,
            Self::Admin | Self::Owner => true,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub id: MemberId,
    pub workspace_id: WorkspaceId,
    pub name: String,
    pub role: WorkspaceRole,
}

impl Member {
    pub(crate) fn read(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            id: row.get("id")?,
            workspace_id: row.get("workspace_id")?,
            name: row.get("name")?,
            role: row.get("role")?,
        })
    }
}

impl Store {
    /// The owner of the store's first workspace. The first call, from any hub, makes both.
    pub async fn first_owner(&self, name: &str) -> Result<Member, Error> {
        let query = "SELECT m.* FROM workspaces w JOIN members m ON m.workspace_id = w.id
                     WHERE w.is_first = 1 AND m.role = 'owner' ORDER BY m.created_at LIMIT 1";
        if let Some(owner) = self.database.first(query, &[], Member::read).await? {
            return Ok(owner);
        }
        let mut sql = self.database.begin_alone().await?;
        let owner = match sql.first(query, &[], Member::read).await? {
            Some(owner) => owner,
            None => insert_workspace(&mut sql, name, true).await?,
        };
        sql.commit().await?;
        Ok(owner)
    }

    /// Makes another workspace, and returns its owner.
    pub async fn create_workspace(&self, owner_name: &str) -> Result<Member, Error> {
        let mut sql = self.database.begin().await?;
        let owner = insert_workspace(&mut sql, owner_name, false).await?;
        sql.commit().await?;
        Ok(owner)
    }

    pub async fn add_member(
        &self,
        workspace: &WorkspaceId,
        name: &str,
        role: WorkspaceRole,
    ) -> Result<Member, Error> {
        let mut write = self.write(workspace).await?;
        let member = insert_member(&mut write.sql, workspace, name, role).await?;
        write.commit().await?;
        Ok(member)
    }
}

pub(crate) async fn member(sql: impl Sql, id: &MemberId) -> Result<Member, Error> {
    let found = sql.first("SELECT * FROM members WHERE id = $1", &[id], Member::read).await?;
    found.ok_or_else(|| Error::not_found("There is no such member."))
}

async fn insert_workspace(
    sql: &mut Transaction,
    owner_name: &str,
    is_first: bool,
) -> Result<Member, Error> {
    let id = WorkspaceId::generate();
    sql.execute(
        "INSERT INTO workspaces (id, is_first, last_event, created_at) VALUES ($1, $2, 0, $3)",
        &[&id, &i64::from(is_first), &Timestamp::now()],
    )
    .await?;
    insert_member(sql, &id, owner_name, WorkspaceRole::Owner).await
}

async fn insert_member(
    sql: &mut Transaction,
    workspace: &WorkspaceId,
    name: &str,
    role: WorkspaceRole,
) -> Result<Member, Error> {
    let id = MemberId::generate();
    sql.execute(
        "INSERT INTO members (id, workspace_id, name, role, created_at) VALUES ($1, $2, $3, $4, $5)",
        &[&id, workspace, &name, &role, &Timestamp::now()],
    )
    .await?;
    Ok(Member { id, workspace_id: workspace.clone(), name: name.to_owned(), role })
}
