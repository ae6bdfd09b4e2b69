//! Projects and the roles in them. Each has one board channel, and its maker maintains it.

use muster_protocol::{
    Change, Error, Project, ProjectId, ProjectMember, ProjectRole, Timestamp, WorkspaceId,
};

use crate::{
    Audience, Member, Store,
    database::Sql,
    events::Write,
    value::{Row, word_column},
};

word_column!(ProjectRole {
    Viewer = "viewer",
    Reviewer = "reviewer",
    Contributor = "contributor",
    Maintainer = "maintainer"
});

/// The role that counts, given the one that was granted.
pub(crate) fn effective(member: &Member, granted: Option<ProjectRole>) -> Option<ProjectRole> {
    if member.role.administers() { Some(ProjectRole::Maintainer) } else { granted }
}

impl Store {
    pub async fn create_project(&self, maker: &Member, name: &str) -> Result<Project, Error> {
        let mut write = self.write(&maker.workspace_id).await?;
        let project = write.insert_project(maker, name).await?;
        write.commit().await?;
        Ok(project)
    }

    /// Those that `reader` may see, oldest first.
    pub async fn projects(&self, reader: &Member) -> Result<Vec<Project>, Error> {
        let query = "SELECT p.id, p.name, c.id AS board_id, r.role FROM projects p
                     JOIN channels c ON c.project_id = p.id AND c.kind = 'board'
                     LEFT JOIN project_members r ON r.project_id = p.id AND r.member_id = $2
                     WHERE p.workspace_id = $1 ORDER BY p.created_at, p.id";
        let mut repositories = self.repositories_by_project(reader).await?;
        let mut projects = Vec::new();
        for row in self.database.rows(query, &[&reader.workspace_id, &reader.id]).await? {
            let Some(role) = effective(reader, row.optional("role")?) else { continue };
            let id = row.get("id")?;
            projects.push(Project {
                name: row.get("name")?,
                board_channel_id: row.get("board_id")?,
                repositories: repositories.remove(&id).unwrap_or_default(),
                id,
                role,
            });
        }
        Ok(projects)
    }

    /// None when the member has no part in the project, or their workspace has no such project.
    pub async fn project_role(
        &self,
        member: &Member,
        project: &ProjectId,
    ) -> Result<Option<ProjectRole>, Error> {
        role(&self.database, member, project).await
    }

    pub async fn project_name(&self, id: &ProjectId) -> Result<String, Error> {
        let query = "SELECT name FROM projects WHERE id = $1";
        let name = self.database.first(query, &[id], |row| row.get("name")).await?;
        name.ok_or_else(|| Error::not_found("There is no such project."))
    }

    pub async fn project_members(
        &self,
        workspace: &WorkspaceId,
        project: &ProjectId,
    ) -> Result<Vec<ProjectMember>, Error> {
        let query = "SELECT m.*, r.role AS granted FROM members m
                     LEFT JOIN project_members r ON r.member_id = m.id AND r.project_id = $2
                     WHERE m.workspace_id = $1 AND m.removed = 0 ORDER BY m.created_at, m.id";
        let read = |row: &Row| {
            let member = Member::read(row)?;
            Ok(effective(&member, row.optional("granted")?).map(|role| ProjectMember {
                administers: member.role.administers(),
                member_id: member.id,
                name: member.name,
                role,
            }))
        };
        Ok(self
            .database
            .all(query, &[workspace, project], read)
            .await?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Without a role, the member leaves the project.
    pub async fn set_project_role(
        &self,
        member: &Member,
        project: &ProjectId,
        role: Option<ProjectRole>,
    ) -> Result<(), Error> {
        let mut write = self.write(&member.workspace_id).await?;
        write.grant(member, project, role).await?;
        write.withdraw_agents_from_boards(&member.id, Some(project)).await?;
        write.log_new_access(&member.id).await?;
        write.commit().await
    }
}

pub(crate) async fn role(
    sql: impl Sql,
    member: &Member,
    project: &ProjectId,
) -> Result<Option<ProjectRole>, Error> {
    let query = "SELECT r.role FROM projects p
                 LEFT JOIN project_members r ON r.project_id = p.id AND r.member_id = $2
                 WHERE p.workspace_id = $1 AND p.id = $3";
    let found = sql
        .first(query, &[&member.workspace_id, &member.id, project], |row| row.optional("role"))
        .await?;
    Ok(found.and_then(|granted| effective(member, granted)))
}

impl Write {
    pub async fn insert_project(&mut self, maker: &Member, name: &str) -> Result<Project, Error> {
        let id = ProjectId::generate();
        self.sql
            .execute(
                "INSERT INTO projects (id, workspace_id, name, created_at) VALUES ($1, $2, $3, $4)",
                &[&id, &self.workspace, &name, &Timestamp::now()],
            )
            .await?;
        let board_channel_id = self.insert_board(&id, name).await?;
        let (name, role) = (name.to_owned(), ProjectRole::Maintainer);
        self.grant(maker, &id, Some(role)).await?;
        Ok(Project { id, name, board_channel_id, role, repositories: Vec::new() })
    }

    pub async fn may_contribute(&mut self, who: &Member, to: &ProjectId) -> Result<bool, Error> {
        Ok(role(&mut self.sql, who, to).await? >= Some(ProjectRole::Contributor))
    }

    pub async fn grant(
        &mut self,
        to: &Member,
        project: &ProjectId,
        role: Option<ProjectRole>,
    ) -> Result<(), Error> {
        let delete = "DELETE FROM project_members WHERE member_id = $1 AND project_id = $2";
        self.sql.execute(delete, &[&to.id, project]).await?;
        if let Some(role) = role {
            let insert =
                "INSERT INTO project_members (member_id, project_id, role) VALUES ($1, $2, $3)";
            self.sql.execute(insert, &[&to.id, project, &role]).await?;
        }
        self.log(Audience::from(project), Change::Projects).await
    }
}
