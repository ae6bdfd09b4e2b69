//! Posting a message. It commits together with all that it sets off: its mentions in people's
//! Inboxes, and its summonses.

use muster_protocol::{
    Agent, Change, ChannelId, ChannelKind, Error, ErrorCode, InboxItem, InboxKind, MessageId, Post,
    PostKind, ReviewId, RunId, Timestamp,
};

use super::{
    Actor, ChannelRecord,
    mentions::mentioned,
    participants::{mention_topic, takes_part},
    role,
};
use crate::{
    Audience, Member, Store, agents,
    database::{Params, Sql},
    events::Write,
    inbox,
};

const CALLED_AGENTS: usize = 8;
/// The different names of one message that are looked up.
const MENTIONS: usize = 100;

pub struct Draft<'a> {
    pub author: &'a Actor,
    pub kind: PostKind,
    pub text: &'a str,
    /// The author's message with this key is not posted again.
    pub key: Option<&'a str>,
    /// The run that it begins or comes from.
    pub run: Option<&'a RunId>,
    /// The review and the commit that it judges.
    pub about: Option<(&'a ReviewId, &'a str)>,
    pub call: Call<'a>,
}

/// Which agents a message calls to work.
pub enum Call<'a> {
    Nobody,
    Mentioned,
    /// This one alone, and in this repository if one is named.
    Agent(&'a Agent, Option<&'a str>),
}

impl<'a> Draft<'a> {
    pub fn new(author: &'a Actor, text: &'a str) -> Self {
        let (kind, call) = (PostKind::Text, Call::Mentioned);
        Self { author, kind, text, key: None, run: None, about: None, call }
    }
}

impl Store {
    pub async fn post(&self, channel: &ChannelRecord, draft: Draft<'_>) -> Result<Post, Error> {
        let mut write = self.write(&channel.workspace_id).await?;
        let id = write.post(channel, &draft).await?;
        write.commit().await?;
        self.posted(channel, &id, draft.author).await
    }

    pub(crate) async fn posted(
        &self,
        channel: &ChannelRecord,
        id: &MessageId,
        author: &Actor,
    ) -> Result<Post, Error> {
        let post = self.message(&channel.workspace_id, id, author.id()).await?;
        post.ok_or_else(|| Error::internal("The database did not keep the message."))
    }
}

impl Write {
    pub async fn post(
        &mut self,
        to: &ChannelRecord,
        draft: &Draft<'_>,
    ) -> Result<MessageId, Error> {
        let Draft { author, kind, text, key, run, about, .. } = draft;
        let query =
            "SELECT id FROM messages WHERE channel_id = $1 AND author_id = $2 AND retry_key = $3";
        if key.is_some()
            && let Some(id) =
                self.sql.first(query, &[&to.id, &author.id(), key], |row| row.get("id")).await?
        {
            return Ok(id);
        }
        let advance =
            "UPDATE channels SET last_seq = last_seq + 1 WHERE id = $1 RETURNING last_seq";
        let seq = self.sql.first(advance, &[&to.id], |row| row.get("last_seq")).await?.unwrap_or(1);
        self.log(Audience::from(&to.id), Change::Message { channel_id: to.id.clone(), seq })
            .await?;

        let (id, ordinal) = (MessageId::generate(), self.ordinal());
        let insert =
            "INSERT INTO messages (id, workspace_id, ordinal, channel_id, seq, kind, author_id,
                          author_name, text, retry_key, run_id, review_id, commit_id, created_at)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)";
        let (review, commit) = about.unzip();
        let params: Params = &[
            &id,
            &self.workspace,
            &ordinal,
            &to.id,
            &seq,
            kind,
            &author.id(),
            &author.name(),
            text,
            key,
            run,
            &review,
            &commit,
            &Timestamp::now(),
        ];
        self.sql.execute(insert, params).await?;
        self.index_message(ordinal, text).await?;
        self.read_up_to(to, author.id(), seq).await?;
        self.log_parent(to).await?;

        let mut names = mentioned(text);
        names.truncate(MENTIONS);
        self.tell_people(to, draft, &names).await?;
        for agent in self.called(to, draft, &names).await? {
            let place = self.workplace(to, &id, &agent).await?;
            self.bring_in(&place, &[Actor::Agent(agent.clone())]).await?;
            if agent.provider.is_some() {
                self.summon((&id, ordinal), &place.id, &agent, draft).await?;
            }
        }
        Ok(id)
    }

    /// Those who are named and may read it, and the other side of a DM.
    async fn tell_people(
        &mut self,
        channel: &ChannelRecord,
        draft: &Draft<'_>,
        names: &[String],
    ) -> Result<(), Error> {
        let mut people = Vec::new();
        for name in names {
            let query = "SELECT * FROM members WHERE workspace_id = $1 AND folded_name = $2 AND removed = 0";
            people.extend(self.sql.first(query, &[&self.workspace, name], Member::read).await?);
        }
        if channel.root_kind == ChannelKind::Dm {
            let query = "SELECT m.* FROM participants p JOIN members m ON m.id = p.actor_id
                         WHERE p.channel_id = $1";
            people.extend(self.sql.all(query, &[&channel.root_id], Member::read).await?);
        }
        let title = match &channel.name {
            Some(name) => format!("{} mentioned you in #{name}", draft.author.name()),
            None => format!("{} wrote to you", draft.author.name()),
        };
        let item = InboxItem {
            project_id: channel.project_id.clone(),
            task_id: channel.task_id.clone(),
            channel_id: Some(channel.id.clone()),
            ..inbox::item(InboxKind::Mention, title, draft.text)
        };
        for person in people.iter().filter(|person| person.id.as_str() != draft.author.id()) {
            if role(&mut self.sql, person, &channel.id).await?.is_some() {
                let topic = mention_topic(&channel.id);
                self.notify(&person.id, &topic, &item, Some(&channel.id)).await?;
            }
        }
        Ok(())
    }

    /// In a DM with an agent, a person's every message calls it.
    async fn called(
        &mut self,
        channel: &ChannelRecord,
        draft: &Draft<'_>,
        names: &[String],
    ) -> Result<Vec<Agent>, Error> {
        let mut called = Vec::new();
        match draft.call {
            Call::Nobody => return Ok(called),
            Call::Agent(agent, _) => return Ok(vec![agent.clone()]),
            Call::Mentioned => {}
        }
        if channel.root_kind == ChannelKind::Dm && draft.author.agent_id().is_none() {
            let query = "SELECT a.* FROM participants p JOIN agents a ON a.id = p.actor_id
                         WHERE p.channel_id = $1";
            called = self.sql.all(query, &[&channel.root_id], agents::read).await?;
        }
        for name in names {
            let query = "SELECT * FROM agents WHERE workspace_id = $1 AND folded_name = $2";
            let found = self.sql.first(query, &[&self.workspace, name], agents::read).await?;
            let is_new =
                |it: &Agent| Some(&it.id) != draft.author.agent_id() && !called.contains(it);
            called.extend(found.filter(is_new));
        }
        // A turn's answer cannot be refused, as nobody could send it again.
        if called.len() > CALLED_AGENTS && draft.run.is_none() {
            let message = format!("One message may call at most {CALLED_AGENTS} agents.");
            return Err(Error::new(ErrorCode::TooLarge, message).with_hint("Mention fewer."));
        }
        called.truncate(CALLED_AGENTS);
        Ok(called)
    }

    /// In a thread, a task or its own DM an agent works in place, and elsewhere in a new thread.
    async fn workplace(
        &mut self,
        channel: &ChannelRecord,
        message: &MessageId,
        agent: &Agent,
    ) -> Result<ChannelRecord, Error> {
        if channel.id != channel.root_id
            || (channel.kind == ChannelKind::Dm
                && takes_part(&mut self.sql, agent.id.as_str(), &channel.id).await?)
        {
            return Ok(channel.clone());
        }
        self.open_thread(channel, message, ChannelId::generate()).await
    }
}
