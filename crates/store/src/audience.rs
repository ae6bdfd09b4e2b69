//! Who may know of something. Routes, lists and the events socket all ask here, so they agree.

use muster_protocol::{AgentId, Change, ChannelId, Error, MemberId, ProjectId, ProjectRole, RunId};

use crate::{
    Member, Store, conversations,
    database::Sql,
    events::Write,
    failure::damaged,
    value::{Param, Row, Value},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Audience {
    Workspace,
    Project(ProjectId),
    /// The readers of a conversation.
    Channel(ChannelId),
    /// The readers of its conversation, and the owner of its machine.
    Run(RunId),
    /// Its owner, and those with whom they share its review.
    Agent(AgentId),
    /// Not even those who administer the workspace.
    Member(MemberId),
}

impl Audience {
    /// An id's prefix says which kind it is.
    pub(crate) fn id(&self) -> Option<&str> {
        match self {
            Self::Workspace => None,
            Self::Project(id) => Some(id.as_str()),
            Self::Channel(id) => Some(id.as_str()),
            Self::Run(id) => Some(id.as_str()),
            Self::Agent(id) => Some(id.as_str()),
            Self::Member(id) => Some(id.as_str()),
        }
    }

    pub(crate) fn read(row: &Row) -> Result<Self, Error> {
        let Some(id) = row.optional::<String>("audience")? else { return Ok(Self::Workspace) };
        (id.parse().map(Self::Run))
            .or_else(|_| id.parse().map(Self::Channel))
            .or_else(|_| id.parse().map(Self::Member))
            .or_else(|_| id.parse().map(Self::Project))
            .or_else(|_| id.parse().map(Self::Agent))
            .map_err(|_| damaged("audience"))
    }
}

impl Param for Audience {
    fn value(&self) -> Value {
        self.id().value()
    }
}

impl From<&ProjectId> for Audience {
    fn from(project: &ProjectId) -> Self {
        Self::Project(project.clone())
    }
}

impl From<&ChannelId> for Audience {
    fn from(channel: &ChannelId) -> Self {
        Self::Channel(channel.clone())
    }
}

/// A condition for lists: the member in `$2` may read the conversation `channel`, given `$3`, which
/// is 1 for those who administer the workspace. It holds when [`conversations::role`] gives a role.
pub(crate) fn readable(channel: &str) -> String {
    format!(
        "(SELECT CASE
              WHEN r.kind = 'public' OR (r.kind = 'board' AND $3 = 1) THEN 1
              WHEN r.kind = 'board' THEN
                  (SELECT 1 FROM project_members WHERE member_id = $2 AND project_id = r.project_id)
              ELSE (SELECT 1 FROM participants WHERE channel_id = r.id AND actor_id = $2) END
          FROM channels r
          WHERE r.id = (SELECT root_id FROM channels WHERE id = {channel} AND closed = 0)) = 1"
    )
}

impl Store {
    /// None when the member is not of the audience.
    pub async fn role_in(
        &self,
        member: &Member,
        audience: &Audience,
    ) -> Result<Option<ProjectRole>, Error> {
        let sql = &self.database;
        match audience {
            Audience::Workspace => Ok(Some(ProjectRole::Viewer)),
            Audience::Member(id) => Ok((*id == member.id).then_some(ProjectRole::Maintainer)),
            Audience::Project(id) => self.project_role(member, id).await,
            Audience::Channel(id) => conversations::role(sql, member, id).await,
            Audience::Run(id) => {
                let query = "SELECT r.thread_id, m.owner_id FROM runs r
                             JOIN machines m ON m.id = r.machine_id WHERE r.id = $1";
                let Some(run) = sql.rows(query, &[id]).await?.pop() else { return Ok(None) };
                let owns = run.get::<MemberId>("owner_id")? == member.id;
                let in_thread = conversations::role(sql, member, &run.get("thread_id")?).await?;
                Ok(in_thread.max(owns.then_some(ProjectRole::Contributor)))
            }
            Audience::Agent(id) => {
                let query =
                    "SELECT 'maintainer' AS role FROM agents WHERE id = $1 AND owner_id = $2
                             UNION ALL SELECT 'viewer' FROM review_readers
                             WHERE agent_id = $1 AND member_id = $2";
                let roles = sql.all(query, &[id, &member.id], |row| row.get("role")).await?;
                Ok(roles.into_iter().max())
            }
        }
    }
}

impl Write {
    /// Has the member's pages read everything again, as they may now see more or less.
    pub async fn log_new_access(&mut self, member: &MemberId) -> Result<(), Error> {
        self.log(Audience::Member(member.clone()), Change::Reset).await
    }
}
