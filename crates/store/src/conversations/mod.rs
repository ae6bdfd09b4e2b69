//! Channels, and everything said in them. A thread or a task's discussion is a channel under
//! another, and that root alone says which people may read it.

mod channels;
mod mentions;
mod messages;
mod participants;
mod posting;
mod summonses;
mod target;

use muster_protocol::{Agent, AgentId, MemberId};

pub use channels::ChannelRecord;
pub(crate) use channels::{channel, role};
pub use posting::{Call, Draft};
pub use summonses::SummonsRecord;
pub use target::Target;

use crate::Member;

/// Whoever writes or reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Actor {
    Member(Member),
    Agent(Agent),
}

impl Actor {
    pub fn id(&self) -> &str {
        match self {
            Self::Member(member) => member.id.as_str(),
            Self::Agent(agent) => agent.id.as_str(),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Member(member) => &member.name,
            Self::Agent(agent) => &agent.name,
        }
    }

    pub fn agent_id(&self) -> Option<&AgentId> {
        match self {
            Self::Member(_) => None,
            Self::Agent(agent) => Some(&agent.id),
        }
    }

    /// The person, or the agent's owner.
    pub fn answerable(&self) -> &MemberId {
        match self {
            Self::Member(member) => &member.id,
            Self::Agent(agent) => &agent.owner_id,
        }
    }
}
