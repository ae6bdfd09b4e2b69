//! Where an agent may go. It reads and writes only where it was brought in, and in a turn only where
//! the people who called it could go themselves.

use muster_protocol::{Agent, ChannelKind, Error, Purpose, Run, WorkspaceId};
use muster_store::{Actor, Audience, ChannelRecord, Slot, Target};

use crate::Hub;

#[derive(Clone, Debug)]
pub(crate) struct Acting {
    pub workspace: WorkspaceId,
    pub agent: Agent,
    /// The run in whose turn it acts.
    pub turn: Option<Run>,
}

fn plain_channel() -> Error {
    Error::invalid("A plain channel cannot hold a review context.")
        .with_hint("Name a reply thread or a DM as `target`, such as `#all:0000012e` or `dm:@ada`.")
}

impl Acting {
    pub fn actor(&self) -> Actor {
        Actor::Agent(self.agent.clone())
    }

    pub fn slot<'a>(&'a self, channel: Option<&'a ChannelRecord>) -> Slot<'a> {
        Slot { workspace: &self.workspace, agent: &self.agent, channel }
    }

    pub async fn may_enter(&self, hub: &Hub, channel: &ChannelRecord) -> Result<bool, Error> {
        if !hub.store.admits(&self.agent.id, channel).await? {
            return Ok(false);
        }
        let Some(run) = self.turn.as_ref().filter(|run| run.thread_id != channel.id) else {
            return Ok(true);
        };
        // Its session holds the words of all who have called it, so any of them may be steering.
        let summonses = hub.store.summonses_of_run(&run.id).await?;
        let mut askers = Vec::from_iter(summonses.into_iter().map(|it| it.summons.asker_id));
        askers.sort();
        askers.dedup();
        for asker in askers {
            let Ok(asker) = hub.store.member(&self.workspace, &asker).await else {
                return Ok(false);
            };
            if hub.store.role_in(&asker, &Audience::from(&channel.id)).await?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A conversation that it may not enter answers as one that does not exist.
    pub async fn enter(
        &self,
        hub: &Hub,
        channel: Option<ChannelRecord>,
        purpose: Purpose,
    ) -> Result<ChannelRecord, Error> {
        let channel = match channel {
            Some(channel) if self.may_enter(hub, &channel).await? => channel,
            Some(_) | None => {
                return Err(Error::not_found(
                    "There is no such conversation that you take part in.",
                )
                .with_hint("Somebody there must mention you first. Nothing was written."));
            }
        };
        match (purpose, channel.kind) {
            (Purpose::Message, _) | (_, ChannelKind::Task | ChannelKind::Dm) => Ok(channel),
            (_, ChannelKind::Public | ChannelKind::Private | ChannelKind::Board) => {
                Err(plain_channel())
            }
            (_, ChannelKind::Thread) if self.is_in_thread(hub, &channel).await? => Ok(channel),
            (_, ChannelKind::Thread) => {
                Err(Error::forbidden("You are in this thread's channel, but not in the thread.")
                    .with_hint("Somebody must mention you there first. Nothing was written."))
            }
        }
    }

    /// Every thread of its own DM is addressed to it.
    async fn is_in_thread(&self, hub: &Hub, thread: &ChannelRecord) -> Result<bool, Error> {
        let is_in = |channel| hub.store.takes_part(&self.agent.id, channel);
        Ok(is_in(&thread.id).await?
            || (thread.root_kind == ChannelKind::Dm && is_in(&thread.root_id).await?))
    }

    /// By a thread's or a DM's own id.
    pub async fn enter_thread(
        &self,
        hub: &Hub,
        id: &str,
        purpose: Purpose,
    ) -> Result<ChannelRecord, Error> {
        let found = hub.store.channel(&self.workspace, &id.parse()?).await?;
        let channel = self.enter(hub, found.filter(|it| it.task_id.is_none()), purpose).await?;
        let is_plain = !matches!(channel.kind, ChannelKind::Thread | ChannelKind::Dm);
        if is_plain { Err(plain_channel()) } else { Ok(channel) }
    }

    /// Never makes a thread, and never falls back on its channel.
    pub async fn resolve(
        &self,
        hub: &Hub,
        target: &Target,
        purpose: Purpose,
    ) -> Result<ChannelRecord, Error> {
        if purpose == Purpose::ReviewContext
            && matches!(target, Target::Channel { thread: None, .. })
        {
            return Err(plain_channel());
        }
        let found = hub.store.channel_named(&self.workspace, &self.agent, target).await?;
        self.enter(hub, found, purpose).await
    }
}
