//! Projects and the roles in them. Each has one board channel, and its maker maintains it.

use muster_protocol::{Change, Error, Project, ProjectId, Timestamp};

use crate::{Audience, Member, Store, database::Sql, events::Write, value::word_column};

/// From least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProjectRole {
    Viewer,
    Reviewer,
    Contributor,
    Maintainer,
}
word_column!(ProjectRole {
    Viewer = "viewer",
    Reviewer = "reviewer",
    Contributor = "contributor",
    Maintainer = "maintainer"
});

/// A condition on the column `project_id`: the member in `$2` may see it, given `$3`, which is 1
/// for those who administer the workspace.
pub(crate) const VISIBLE: &str =
    "($3 = 1 OR project_id IN (SELECT project_id FROM project_members WHERE member_id = $2))";

impl Store {
    pub async fn create_project(&self, maker: &Member, name: &str) -> Result<Project, Error> {
        let mut write = self.write(&maker.workspace_id).await?;
        let project = write.insert_project(maker, name).await?;
        write.commit().await?;
        Ok(project)
    }

    /// Those that `reader` may see, oldest first.
    pub async fn projects(&self, reader: &Member) -> Result<Vec<Project>, Error> {
        let query = format!(
            "SELECT p.id, p.name, c.id AS board_id FROM projects p
             JOIN channels c ON c.project_id = p.id AND c.kind = 'board'
             WHERE p.workspace_id = $1 AND {VISIBLE} ORDER BY p.created_at, p.id"
        );
        let sees_all = i64::from(reader.role.administers());
        let mut projects = self
            .database
            .all(&query, &[&reader.workspace_id, &reader.id, &sees_all], |row| {
                Ok(Project {
                    id: row.get("id")?,
                    name: row.get("name")?,
                    board_channel_id: row.get("board_id")?,
                    repositories: Vec::new(),
                })
            })
            .await?;
        let mut repositories = self.repositories_by_project(&reader.workspace_id).await?;
        for project in &mut projects {
            project.repositories = repositories.remove(&project.id).unwrap_or_default();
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

    pub async fn set_project_role(
        &self,
        member: &Member,
        project: &ProjectId,
        role: ProjectRole,
    ) -> Result<(), Error> {
        let mut write = self.write(&member.workspace_id).await?;
        write.grant(member, project, role).await?;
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
    Ok(match found {
        Some(_) if member.role.administers() => Some(ProjectRole::Maintainer),
        granted => granted.flatten(),
    })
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
        self.grant(maker, &id, ProjectRole::Maintainer).await?;
        Ok(Project { id, name: name.to_owned(), board_channel_id, repositories: Vec::new() })
    }

    pub async fn may_contribute(&mut self, who: &Member, to: &ProjectId) -> Result<bool, Error> {
        Ok(role(&mut self.sql, who, to).await? >= Some(ProjectRole::Contributor))
    }

    async fn grant(
        &mut self,
        to: &Member,
        project: &ProjectId,
        role: ProjectRole,
    ) -> Result<(), Error> {
        let upsert = "INSERT INTO project_members (member_id, project_id, role) VALUES ($1, $2, $3)
                      ON CONFLICT (member_id, project_id) DO UPDATE SET role = $3";
        self.sql.execute(upsert, &[&to.id, project, &role]).await?;
        self.log(Audience::from(project), Change::Projects).await
    }
}
