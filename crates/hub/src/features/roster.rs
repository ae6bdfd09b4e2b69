//! The agents of one machine. A provider that is installed there appears as an agent by itself.

use muster_protocol::{
    Agent, AgentId, CUSTOM_PROVIDER_PREFIX, Error, ErrorCode, ProbeDepth, ProviderState,
    ProviderStatus, clip, limit::NAME_BYTES, link::ListProviders,
};
use muster_store::MachineRecord;

use crate::Hub;

/// How much of a machine's id tells its `claude` from another machine's.
const SUFFIX_BYTES: usize = 4;

pub(super) struct Roster {
    /// In the order of their providers, which is the order of preference.
    pub agents: Vec<Agent>,
    pub providers: Vec<ProviderStatus>,
}

impl Roster {
    /// The agents as they are stored, without asking the machine.
    pub async fn stored(hub: &Hub, machine: &MachineRecord) -> Result<Self, Error> {
        let mut agents = hub.store.agents(&machine.workspace_id).await?;
        agents.retain(|agent| agent.machine_id == machine.id);
        Ok(Self { agents, providers: Vec::new() })
    }

    /// Asks the machine what is installed, and adds an agent for whatever has none.
    pub async fn synced(hub: &Hub, machine: &MachineRecord) -> Result<Self, Error> {
        let providers = providers(hub, machine).await?;
        let known = Self::stored(hub, machine).await?;
        for provider in providers.iter().filter(|found| found.state != ProviderState::NotInstalled)
        {
            let names = automatic_names(&provider.id, machine);
            if !known.has_agent_for(&provider.id, &names) {
                add(hub, machine, &provider.id, &names).await?;
            }
        }
        let Self { mut agents, .. } = Self::stored(hub, machine).await?;
        agents.sort_by_key(|agent| {
            let place =
                providers.iter().position(|found| agent.provider.as_ref() == Some(&found.id));
            place.unwrap_or(usize::MAX)
        });
        Ok(Self { agents, providers })
    }

    fn has_agent_for(&self, provider: &str, names: &[String]) -> bool {
        let is_custom = provider.starts_with(CUSTOM_PROVIDER_PREFIX);
        let mut users =
            self.agents.iter().filter(|agent| agent.provider.as_deref() == Some(provider));
        users.any(|agent| is_custom || names.iter().any(|name| same_name(name, &agent.name)))
    }

    /// By id or by name. A provider's id also finds the agent that stands for it here.
    pub fn find(&self, wanted: &str, machine: &MachineRecord) -> Option<&Agent> {
        automatic_names(wanted, machine).iter().find_map(|name| {
            self.agents
                .iter()
                .find(|agent| agent.id.as_str() == wanted || same_name(&agent.name, name))
        })
    }

    /// Why [`Roster::find`] found nothing.
    pub fn explain_missing(&self, wanted: &str) -> Error {
        if let Some(provider) =
            self.providers.iter().find(|provider| same_name(&provider.id, wanted))
        {
            let message = format!("{} is not installed on this machine.", provider.name);
            let hint =
                provider.remedy.as_ref().map(|remedy| format!("Install it with `{remedy}`."));
            return Error { hint, ..Error::new(ErrorCode::AgentUnavailable, message) };
        }
        let names: Vec<_> = self.agents.iter().map(|agent| agent.name.as_str()).collect();
        let hint = match names.as_slice() {
            [] => "This machine has no agents yet. `muster doctor` says how to install one."
                .to_owned(),
            names => format!("The agents on this machine are: {}.", names.join(", ")),
        };
        Error::invalid(format!("There is no agent named `{}`.", clip(wanted, NAME_BYTES)))
            .with_hint(hint)
    }
}

pub(super) async fn providers(
    hub: &Hub,
    machine: &MachineRecord,
) -> Result<Vec<ProviderStatus>, Error> {
    Ok(hub.links.ask(machine, ListProviders { probe: ProbeDepth::Locate }).await?.providers)
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// The provider's own name, and the one to use when another agent has that.
fn automatic_names(provider: &str, machine: &MachineRecord) -> [String; 2] {
    let name = provider.strip_prefix(CUSTOM_PROVIDER_PREFIX).unwrap_or(provider);
    let id = machine.id.as_str();
    [name.to_owned(), format!("{name}-{}", &id[id.len() - SUFFIX_BYTES..])]
}

async fn add(
    hub: &Hub,
    machine: &MachineRecord,
    provider: &str,
    names: &[String],
) -> Result<(), Error> {
    for name in names {
        let agent = Agent {
            id: AgentId::generate(),
            name: name.clone(),
            owner_id: machine.owner_id.clone(),
            machine_id: machine.id.clone(),
            provider: Some(provider.to_owned()),
            model: None,
            effort: None,
            repo: None,
            trust: None,
        };
        // The name may be taken because another request has just added this very agent.
        if hub.store.add_agent(&machine.workspace_id, &agent).await?
            || Roster::stored(hub, machine).await?.has_agent_for(provider, names)
        {
            break;
        }
    }
    Ok(())
}
