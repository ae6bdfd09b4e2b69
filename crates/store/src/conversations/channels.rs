//! Making and finding channels, and a member's role in one.

use muster_protocol::{
    Agent, Change, ChannelId, ChannelKind, Error, MemberId, MessageId, ProjectId, ProjectRole,
    TaskId, Timestamp, WorkspaceId,
};

use super::{Actor, Target, target::slug};
use crate::{
    Audience, Member, Store,
    audience::readable,
    database::{Params, Sql},
    events::Write,
    projects::effective,
    value::{Row, word_column},
};

word_column!(ChannelKind {
    Public = "public",
    Private = "private",
    Dm = "dm",
    Board = "board",
    Thread = "thread",
    Task = "task"
});

#[derive(Clone, Debug, PartialEq)]
pub struct ChannelRecord {
    pub id: ChannelId,
    pub workspace_id: WorkspaceId,
    pub kind: ChannelKind,
    /// Its own id, for one at the top.
    pub root_id: ChannelId,
    pub root_kind: ChannelKind,
    /// The root's, unless that is a DM.
    pub name: Option<String>,
    pub project_id: Option<ProjectId>,
    /// What a thread hangs off, with its `seq` and its ordinal.
    pub parent: Option<(MessageId, u64, u64)>,
    pub task_id: Option<TaskId>,
    pub last_seq: u64,
    pub(super) maker_id: Option<MemberId>,
}

/// Open channels as `c`, each with its root as `r`.
pub(super) const OPEN: &str =
    "SELECT c.id, c.workspace_id, c.kind, c.root_id, c.task_id, c.last_seq, c.parent_message_id,
            r.kind AS root_kind, r.name, r.project_id, r.maker_id, m.seq, m.ordinal
     FROM channels c JOIN channels r ON r.id = c.root_id
     LEFT JOIN messages m ON m.id = c.parent_message_id
     WHERE c.workspace_id = $1 AND c.closed = 0";
pub(super) const AT_TOP: &str = "c.kind IN ('public', 'private', 'dm', 'board')";

impl ChannelRecord {
    pub(super) fn read(row: &Row) -> Result<Self, Error> {
        let parent = match row.optional("parent_message_id")? {
            Some(id) => Some((id, row.get("seq")?, row.get("ordinal")?)),
            None => None,
        };
        Ok(Self {
            id: row.get("id")?,
            workspace_id: row.get("workspace_id")?,
            kind: row.get("kind")?,
            root_id: row.get("root_id")?,
            root_kind: row.get("root_kind")?,
            name: row.optional("name")?,
            project_id: row.optional("project_id")?,
            parent,
            task_id: row.optional("task_id")?,
            last_seq: row.get("last_seq")?,
            maker_id: row.optional("maker_id")?,
        })
    }

    /// `is_in` says that the member takes part in the root, and `granted` is their project role.
    pub(super) fn role_of(
        &self,
        member: &Member,
        is_in: bool,
        granted: Option<ProjectRole>,
    ) -> Option<ProjectRole> {
        let runs_it = member.role.administers() || self.maker_id.as_ref() == Some(&member.id);
        let role = if runs_it { ProjectRole::Maintainer } else { ProjectRole::Contributor };
        match self.root_kind {
            ChannelKind::Board => effective(member, granted),
            ChannelKind::Public => Some(role),
            ChannelKind::Private => is_in.then_some(role),
            ChannelKind::Dm => is_in.then_some(ProjectRole::Contributor),
            ChannelKind::Thread | ChannelKind::Task => None,
        }
    }
}

pub(crate) async fn channel(
    sql: impl Sql,
    workspace: &WorkspaceId,
    id: &ChannelId,
) -> Result<Option<ChannelRecord>, Error> {
    sql.first(&format!("{OPEN} AND c.id = $2"), &[workspace, id], ChannelRecord::read).await
}

pub(crate) async fn role(
    sql: impl Sql,
    member: &Member,
    id: &ChannelId,
) -> Result<Option<ProjectRole>, Error> {
    let query = format!(
        "SELECT x.*,
             (SELECT actor_id FROM participants WHERE channel_id = x.root_id AND actor_id = $3) AS actor_id,
             (SELECT role FROM project_members WHERE project_id = x.project_id AND member_id = $3) AS role
         FROM ({OPEN} AND c.id = $2) x"
    );
    let Some(row) = sql.rows(&query, &[&member.workspace_id, id, &member.id]).await?.pop() else {
        return Ok(None);
    };
    let is_in = row.optional::<String>("actor_id")?.is_some();
    Ok(ChannelRecord::read(&row)?.role_of(member, is_in, row.optional("role")?))
}

impl Store {
    pub async fn channel(
        &self,
        workspace: &WorkspaceId,
        id: &ChannelId,
    ) -> Result<Option<ChannelRecord>, Error> {
        channel(&self.database, workspace, id).await
    }

    /// What `target` means to `agent`, whether or not the agent may go there. Nothing is made.
    pub async fn channel_named(
        &self,
        workspace: &WorkspaceId,
        agent: &Agent,
        target: &Target,
    ) -> Result<Option<ChannelRecord>, Error> {
        let (query, key): (_, &dyn crate::value::Param) = match target {
            Target::Task(id) => (format!("{OPEN} AND c.task_id = $2"), id),
            Target::Channel { thread: Some(short), .. }
            | Target::Dm { thread: Some(short), .. } => (
                format!(
                    "{OPEN} AND c.parent_message_id =
                         (SELECT id FROM messages WHERE workspace_id = $1 AND ordinal = $2)"
                ),
                short,
            ),
            Target::Channel { thread: None, .. } | Target::Dm { thread: None, .. } => (
                format!(
                    "{OPEN} AND {AT_TOP}
                     AND c.id IN (SELECT channel_id FROM participants WHERE actor_id = $2)
                     ORDER BY c.created_at, c.id"
                ),
                &agent.id,
            ),
        };
        for found in self.database.all(&query, &[workspace, key], ChannelRecord::read).await? {
            let names = match target {
                Target::Task(_) => return Ok(Some(found)),
                Target::Channel { name, .. } => (name, Vec::from_iter(found.name.clone())),
                Target::Dm { name, .. } => (name, self.dm_members(&found).await?),
            };
            if names.1.iter().any(|name| slug(name) == *names.0) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// A name is refused only if the maker can see a channel that has it, which hides the others.
    pub async fn create_channel(
        &self,
        maker: &Member,
        name: &str,
        kind: ChannelKind,
        others: &[Actor],
    ) -> Result<ChannelRecord, Error> {
        let mut write = self.write(&maker.workspace_id).await?;
        let query = format!("{OPEN} AND c.kind IN ('public', 'private') AND {}", readable("c.id"));
        let params: Params = &[&maker.workspace_id, &maker.id, &maker.role.administers()];
        let known = write.sql.all(&query, params, ChannelRecord::read).await?;
        if known.iter().flat_map(|it| &it.name).any(|taken| slug(taken) == slug(name)) {
            return Err(Error::conflict(format!("There is a channel named {name} already."))
                .with_hint("Choose another name."));
        }
        let new = NewRow { name: Some(name), maker: Some(&maker.id), ..NewRow::default() };
        let channel = write.insert_channel(ChannelId::generate(), kind, new).await?;
        write.join(&channel.id, maker.id.as_str()).await?;
        write.bring_in(&channel, others).await?;
        write.commit().await?;
        Ok(channel)
    }

    /// The same one each time.
    pub async fn open_dm(&self, member: &Member, other: &Actor) -> Result<ChannelRecord, Error> {
        let mut sides = [member.id.as_str(), other.id()];
        sides.sort_unstable();
        let mut write = self.write(&member.workspace_id).await?;
        let (query, key) = (format!("{OPEN} AND c.sides = $2"), sides.join(" "));
        let known =
            write.sql.first(&query, &[&member.workspace_id, &key], ChannelRecord::read).await?;
        if let Some(known) = known {
            return Ok(known);
        }
        let new = NewRow { sides: Some(&key), ..NewRow::default() };
        let channel = write.insert_channel(ChannelId::generate(), ChannelKind::Dm, new).await?;
        write.join(&channel.id, member.id.as_str()).await?;
        write.bring_in(&channel, std::slice::from_ref(other)).await?;
        write.commit().await?;
        Ok(channel)
    }

    /// The same one each time. `under` is the message's channel.
    pub async fn open_thread(
        &self,
        under: &ChannelRecord,
        message: &MessageId,
    ) -> Result<ChannelRecord, Error> {
        let mut write = self.write(&under.workspace_id).await?;
        let thread = write.open_thread(under, message, ChannelId::generate()).await?;
        write.commit().await?;
        Ok(thread)
    }
}

#[derive(Default)]
struct NewRow<'a> {
    root: Option<&'a ChannelId>,
    project: Option<&'a ProjectId>,
    name: Option<&'a str>,
    maker: Option<&'a MemberId>,
    sides: Option<&'a str>,
    parent: Option<&'a MessageId>,
    task: Option<&'a TaskId>,
}

impl Write {
    pub async fn insert_board(
        &mut self,
        project: &ProjectId,
        name: &str,
    ) -> Result<ChannelId, Error> {
        let new = NewRow { project: Some(project), name: Some(name), ..NewRow::default() };
        Ok(self.insert_channel(ChannelId::generate(), ChannelKind::Board, new).await?.id)
    }

    pub async fn board(&mut self, project: &ProjectId) -> Result<ChannelRecord, Error> {
        let query = format!("{OPEN} AND c.kind = 'board' AND c.project_id = $2");
        let board =
            self.sql.first(&query, &[&self.workspace, project], ChannelRecord::read).await?;
        board.ok_or_else(|| Error::not_found("There is no such project."))
    }

    pub async fn insert_discussion(
        &mut self,
        board: &ChannelRecord,
        task: &TaskId,
    ) -> Result<ChannelId, Error> {
        let new = NewRow { root: Some(&board.id), task: Some(task), ..NewRow::default() };
        Ok(self.insert_channel(ChannelId::generate(), ChannelKind::Task, new).await?.id)
    }

    /// A new thread gets `id`, and the person who wrote its message follows it.
    pub async fn open_thread(
        &mut self,
        under: &ChannelRecord,
        message: &MessageId,
        id: ChannelId,
    ) -> Result<ChannelRecord, Error> {
        if under.id != under.root_id {
            return Err(Error::invalid("This message is in a thread or a task already.")
                .with_hint("Reply there."));
        }
        let query = format!("{OPEN} AND c.parent_message_id = $2");
        let known =
            self.sql.first(&query, &[&self.workspace, message], ChannelRecord::read).await?;
        if let Some(known) = known {
            return Ok(known);
        }
        let new = NewRow { root: Some(&under.id), parent: Some(message), ..NewRow::default() };
        let thread = self.insert_channel(id, ChannelKind::Thread, new).await?;
        let follow = "INSERT INTO participants (channel_id, actor_id, read_seq)
                      SELECT $1, author_id, 0 FROM messages WHERE id = $2";
        self.sql.execute(follow, &[&thread.id, message]).await?;
        self.log_parent(&thread).await?;
        Ok(thread)
    }

    /// A thread's message shows how many replies it has.
    pub(super) async fn log_parent(&mut self, thread: &ChannelRecord) -> Result<(), Error> {
        let Some((_, seq, _)) = thread.parent else { return Ok(()) };
        let change = Change::Message { channel_id: thread.root_id.clone(), seq };
        self.log(Audience::from(&thread.root_id), change).await
    }

    async fn insert_channel(
        &mut self,
        id: ChannelId,
        kind: ChannelKind,
        new: NewRow<'_>,
    ) -> Result<ChannelRecord, Error> {
        let insert = "INSERT INTO channels (id, workspace_id, kind, root_id, project_id, name, maker_id,
                                            sides, parent_message_id, task_id, created_at, last_seq, closed)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0, 0)";
        let NewRow { root, project, name, maker, sides, parent, task } = new;
        let (root, now) = (root.unwrap_or(&id), Timestamp::now());
        let params: Params = &[
            &id,
            &self.workspace,
            &kind,
            root,
            &project,
            &name,
            &maker,
            &sides,
            &parent,
            &task,
            &now,
        ];
        self.sql.execute(insert, params).await?;
        let made = channel(&mut self.sql, &self.workspace, &id).await?;
        made.ok_or_else(|| Error::internal("The database did not keep the channel."))
    }
}
