//! Who takes part in a channel and how far they have read, and so how a channel looks to a reader.

use std::collections::HashMap;

use muster_protocol::{
    Agent, AgentId, Change, Channel, ChannelId, ChannelKind, Error, MemberId, ProjectId,
    ProjectRole, WorkspaceId,
};

use super::{
    Actor, ChannelRecord, Target,
    channels::{AT_TOP, OPEN},
    role,
    target::slug,
};
use crate::{
    Audience, Member, Store,
    audience::readable,
    database::{Params, Sql},
    events::Write,
    members::member,
    value::Row,
};

/// What a DM is called once its other side has been removed.
const GONE: &str = "(removed)";
const LISTED_FOR_AGENT: i64 = 200;

struct Participant {
    channel: ChannelId,
    id: String,
    name: String,
    read_seq: u64,
}

const PARTICIPANTS: &str = "SELECT p.*, COALESCE(m.name, a.name) AS name FROM participants p
                            JOIN channels c ON c.id = p.channel_id
                            LEFT JOIN members m ON m.id = p.actor_id
                            LEFT JOIN agents a ON a.id = p.actor_id
                            WHERE COALESCE(m.name, a.name) IS NOT NULL";

impl Participant {
    fn read(row: &Row) -> Result<Self, Error> {
        Ok(Self {
            channel: row.get("channel_id")?,
            id: row.get("actor_id")?,
            name: row.get("name")?,
            read_seq: row.get("read_seq")?,
        })
    }

    fn is_member(&self) -> bool {
        self.id.parse::<MemberId>().is_ok()
    }
}

/// `all` holds those of the channel and of its root.
fn describe(
    record: ChannelRecord,
    all: &[Participant],
    reader: &str,
    role: ProjectRole,
) -> Channel {
    let here = || all.iter().filter(|it| it.channel == record.id);
    let sides = || all.iter().filter(|it| it.channel == record.root_id);
    let other = sides().find(|it| it.id != reader).map_or(GONE, |it| &it.name);
    let thread = record.parent.as_ref().map(|(.., ordinal)| *ordinal);
    let target = match (&record.task_id, &record.name) {
        (Some(task), _) => Target::Task(task.clone()),
        (None, Some(name)) => Target::Channel { name: slug(name), thread },
        (None, None) => {
            let person = sides().filter(|it| it.is_member()).min_by_key(|it| it.id == reader);
            Target::Dm { name: slug(person.map_or(GONE, |it| &it.name)), thread }
        }
    };
    Channel {
        name: record.name.clone().unwrap_or_else(|| other.to_owned()),
        target: target.to_string(),
        member_ids: here().filter_map(|it| it.id.parse().ok()).collect(),
        agent_ids: here().filter_map(|it| it.id.parse().ok()).collect(),
        read_seq: here().find(|it| it.id == reader).map_or(0, |it| it.read_seq),
        parent_id: Some(record.root_id.clone()).filter(|root| *root != record.id),
        id: record.id,
        kind: record.kind,
        project_id: record.project_id,
        root_message_id: record.parent.map(|(id, ..)| id),
        task_id: record.task_id,
        last_seq: record.last_seq,
        role,
    }
}

pub(super) fn mention_topic(channel: &ChannelId) -> String {
    format!("mention {channel}")
}

impl Store {
    /// `reader` is a member's or an agent's id, and `role` is theirs there.
    pub async fn describe_channel(
        &self,
        record: ChannelRecord,
        reader: &str,
        role: ProjectRole,
    ) -> Result<Channel, Error> {
        let query = format!("{PARTICIPANTS} AND c.id IN ($1, $2) ORDER BY p.actor_id");
        let all =
            self.database.all(&query, &[&record.id, &record.root_id], Participant::read).await?;
        Ok(describe(record, &all, reader, role))
    }

    /// The channels, boards and DMs that the member may read, oldest first.
    pub async fn channels(&self, reader: &Member) -> Result<Vec<Channel>, Error> {
        let sql = &self.database;
        let params: Params = &[&reader.workspace_id, &reader.id, &reader.role.administers()];
        let seen = format!("{AT_TOP} AND {}", readable("c.id"));
        let query = format!("{OPEN} AND {seen} ORDER BY c.created_at, c.id");
        let records = sql.all(&query, params, ChannelRecord::read).await?;

        let query =
            format!("{PARTICIPANTS} AND c.workspace_id = $1 AND {seen} ORDER BY p.actor_id");
        let mut by_channel = HashMap::<_, Vec<_>>::new();
        for participant in sql.all(&query, params, Participant::read).await? {
            by_channel.entry(participant.channel.clone()).or_default().push(participant);
        }
        let query = "SELECT * FROM project_members WHERE member_id = $1";
        let read = |row: &Row| Ok((row.get("project_id")?, row.get("role")?));
        let granted: HashMap<ProjectId, ProjectRole> =
            sql.all(query, &[&reader.id], read).await?.into_iter().collect();

        let described = records.into_iter().filter_map(|record| {
            let all = by_channel.remove(&record.id).unwrap_or_default();
            let granted = record.project_id.as_ref().and_then(|id| granted.get(id)).copied();
            let is_in = all.iter().any(|it| it.id == reader.id.as_str());
            let role = record.role_of(reader, is_in, granted)?;
            Some(describe(record, &all, reader.id.as_str(), role))
        });
        Ok(described.collect())
    }

    /// The conversations that the agent was brought into, newest first.
    pub async fn channels_of_agent(
        &self,
        workspace: &WorkspaceId,
        agent: &Agent,
    ) -> Result<Vec<ChannelRecord>, Error> {
        let query = format!(
            "{OPEN} AND c.id IN (SELECT channel_id FROM participants WHERE actor_id = $2)
             ORDER BY c.created_at DESC LIMIT $3"
        );
        let params: Params = &[workspace, &agent.id, &LISTED_FOR_AGENT];
        self.database.all(&query, params, ChannelRecord::read).await
    }

    pub async fn takes_part(&self, agent: &AgentId, channel: &ChannelId) -> Result<bool, Error> {
        takes_part(&self.database, agent.as_str(), channel).await
    }

    /// An agent reads and writes where it takes part, and under such a channel. In a task, only
    /// its place in the board channel counts.
    pub async fn admits(&self, agent: &AgentId, channel: &ChannelRecord) -> Result<bool, Error> {
        Ok(self.takes_part(agent, &channel.root_id).await?
            || (channel.kind == ChannelKind::Thread && self.takes_part(agent, &channel.id).await?))
    }

    /// The names of the people in the DM that the channel is, or is under.
    pub(super) async fn dm_members(&self, of: &ChannelRecord) -> Result<Vec<String>, Error> {
        let query = format!("{PARTICIPANTS} AND c.id = $1 AND c.kind = 'dm' AND m.id IS NOT NULL");
        self.database.all(&query, &[&of.root_id], |row| row.get("name")).await
    }

    pub async fn add_participants(&self, to: &ChannelRecord, added: &[Actor]) -> Result<(), Error> {
        let mut write = self.write(&to.workspace_id).await?;
        write.bring_in(to, added).await?;
        write.commit().await
    }

    pub async fn remove_participant(&self, from: &ChannelRecord, id: &str) -> Result<(), Error> {
        let mut write = self.write(&from.workspace_id).await?;
        write.take_out(&from.id, id).await?;
        if let Ok(member) = id.parse() {
            write.log_new_access(&member).await?;
            write.withdraw_agents(&member, &from.id).await?;
        }
        write.commit().await
    }

    /// The mark only moves forward.
    pub async fn mark_read(&self, by: &Member, of: &ChannelRecord, seq: u64) -> Result<(), Error> {
        let mut write = self.write(&of.workspace_id).await?;
        write.read_up_to(of, by.id.as_str(), seq.min(of.last_seq)).await?;
        if seq >= of.last_seq {
            write.settle(&mention_topic(&of.id), Some(&by.id)).await?;
        }
        write.commit().await?;
        let marked = [&of.id, &of.root_id].map(|id| Change::Read { channel_id: id.clone() });
        for change in marked.into_iter().take(if of.parent.is_some() { 2 } else { 1 }) {
            self.announce(&of.workspace_id, Audience::Member(by.id.clone()), change);
        }
        Ok(())
    }
}

pub(super) async fn takes_part(
    sql: impl Sql,
    id: &str,
    channel: &ChannelId,
) -> Result<bool, Error> {
    let query = "SELECT 1 FROM participants WHERE channel_id = $1 AND actor_id = $2";
    Ok(!sql.rows(query, &[channel, &id]).await?.is_empty())
}

impl Write {
    /// False if they took part already.
    pub async fn join(&mut self, channel: &ChannelId, actor: &str) -> Result<bool, Error> {
        let insert = "INSERT INTO participants (channel_id, actor_id, read_seq) VALUES ($1, $2, 0)
                      ON CONFLICT DO NOTHING RETURNING actor_id";
        Ok(!self.sql.rows(insert, &[channel, &actor]).await?.is_empty())
    }

    /// Whoever is brought into a task joins its board.
    pub async fn bring_in(&mut self, to: &ChannelRecord, actors: &[Actor]) -> Result<(), Error> {
        let channel = if to.kind == ChannelKind::Task { &to.root_id } else { &to.id };
        let mut is_news = to.last_seq == 0 && to.id == to.root_id;
        for actor in actors {
            is_news |= self.join(channel, actor.id()).await?;
        }
        if is_news { self.log(Audience::from(channel), Change::Channels).await } else { Ok(()) }
    }

    /// Out of every thread under the channel too. An agent's contexts there end.
    async fn take_out(&mut self, from: &ChannelId, actor: &str) -> Result<(), Error> {
        let delete = "DELETE FROM participants WHERE actor_id = $2 AND
                          (SELECT 1 FROM channels WHERE id = channel_id AND $1 IN (id, root_id)) = 1
                      RETURNING actor_id";
        if !self.sql.rows(delete, &[from, &actor]).await?.is_empty() {
            self.log(Audience::from(from), Change::Channels).await?;
        }
        let Ok(agent) = actor.parse() else { return Ok(()) };
        self.clear_contexts_under(from, &agent).await
    }

    /// Whoever loses a channel takes their agents along, or they could read on by an agent's token.
    async fn withdraw_agents(&mut self, of: &MemberId, from: &ChannelId) -> Result<(), Error> {
        let owner = member(&mut self.sql, &self.workspace, of).await?;
        if role(&mut self.sql, &owner, from).await?.is_some() {
            return Ok(());
        }
        let query = "SELECT id FROM agents WHERE workspace_id = $1 AND owner_id = $2";
        let read = |row: &Row| row.get::<AgentId>("id");
        for agent in self.sql.all(query, &[&self.workspace, of], read).await? {
            self.take_out(from, agent.as_str()).await?;
        }
        Ok(())
    }

    /// From one project's board, or from every board that their owner can no longer read.
    pub async fn withdraw_agents_from_boards(
        &mut self,
        of: &MemberId,
        project: Option<&ProjectId>,
    ) -> Result<(), Error> {
        let query = "SELECT id FROM channels WHERE workspace_id = $1 AND kind = 'board'
                         AND project_id = COALESCE($2, project_id)";
        for board in self.sql.all(query, &[&self.workspace, &project], |row| row.get("id")).await? {
            self.withdraw_agents(of, &board).await?;
        }
        Ok(())
    }

    /// Reading makes a person follow a channel, but never lets anybody into one.
    pub(super) async fn read_up_to(
        &mut self,
        channel: &ChannelRecord,
        actor: &str,
        seq: u64,
    ) -> Result<(), Error> {
        let is_closed = matches!(channel.kind, ChannelKind::Private | ChannelKind::Dm);
        if !is_closed && actor.parse::<MemberId>().is_ok() {
            self.join(&channel.id, actor).await?;
        }
        let update = "UPDATE participants SET read_seq = $3
                      WHERE channel_id = $1 AND actor_id = $2 AND read_seq < $3";
        self.sql.execute(update, &[&channel.id, &actor, &seq]).await
    }
}
