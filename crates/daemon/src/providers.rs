//! The CLIs on this machine: whether each can work, and which models it offers. Asking a CLI takes
//! about a second, so answers are kept for a while.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use muster_agents::Provider;
use muster_protocol::{
    CUSTOM_PROVIDER_PREFIX, Error, ErrorCode, Model, ModelList, ProbeDepth, ProviderList,
    ProviderState, ProviderStatus, limit, link::SaveProvider,
};
use parking_lot::Mutex;

use crate::{Daemon, folders};

const STATUS_LIFE: Duration = Duration::from_secs(60);
const MODELS_LIFE: Duration = Duration::from_secs(10 * 60);

struct Recent<T>(Mutex<HashMap<String, (Instant, T)>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Recent<T> {
    fn get(&self, provider: &str, life: Duration) -> Option<T> {
        self.0
            .lock()
            .get(provider)
            .filter(|(at, _)| at.elapsed() < life)
            .map(|(_, value)| value.clone())
    }

    fn put(&self, provider: &str, value: T) -> T {
        self.0.lock().insert(provider.to_owned(), (Instant::now(), value.clone()));
        value
    }
}

#[derive(Default)]
pub(crate) struct ProviderCache {
    statuses: Recent<ProviderStatus>,
    models: Recent<Vec<Model>>,
}

impl ProviderCache {
    fn forget(&self, provider: &str) {
        self.statuses.0.lock().remove(provider);
        self.models.0.lock().remove(provider);
    }
}

/// Why an agent of this provider cannot work, if it cannot.
pub(crate) fn check_usable(status: &ProviderStatus) -> Result<(), Error> {
    let (problem, remedy) = match status.state {
        ProviderState::Ready | ProviderState::Installed => return Ok(()),
        ProviderState::NotInstalled => ("is not installed", "Install it"),
        ProviderState::SignedOut => ("is signed out", "Sign in"),
        ProviderState::Incompatible => ("is a version that Muster cannot drive", "Update it"),
    };
    let message =
        format!("{} {problem}. {}", status.name, status.detail.as_deref().unwrap_or_default());
    let hint =
        status.remedy.as_ref().map_or(format!("{remedy}, or choose another agent."), |command| {
            format!("{remedy}: {command}")
        });
    Err(Error::new(ErrorCode::AgentUnavailable, message.trim_end()).with_hint(hint))
}

impl Daemon {
    pub(crate) async fn provider_status(
        &self,
        provider: &Provider,
        depth: ProbeDepth,
    ) -> ProviderStatus {
        let (cache, programs) = (&self.0.providers, &self.0.programs);
        match depth {
            ProbeDepth::Locate => return provider.status(programs, false).await,
            ProbeDepth::Fresh => cache.forget(&provider.id),
            ProbeDepth::Cached => {}
        }
        // Someone who has just signed in or installed a CLI should not wait for the cache.
        match cache
            .statuses
            .get(&provider.id, STATUS_LIFE)
            .filter(|status| check_usable(status).is_ok())
        {
            Some(status) => status,
            None => cache.statuses.put(&provider.id, provider.status(programs, true).await),
        }
    }

    pub(crate) async fn list_providers(&self, depth: ProbeDepth) -> Result<ProviderList, Error> {
        let settings = self.0.engine.settings();
        let providers = join_all(
            settings.providers.iter().map(|provider| self.provider_status(provider, depth)),
        )
        .await;
        let search_path =
            self.0.programs.search_path().await.iter().map(|folder| folder.display().to_string());
        Ok(ProviderList { providers, search_path: search_path.collect() })
    }

    pub(crate) async fn list_models(&self, id: String) -> Result<ModelList, Error> {
        if let Some(models) = self.0.providers.models.get(&id, MODELS_LIFE) {
            return Ok(ModelList { models });
        }
        let settings = self.0.engine.settings();
        let provider = settings.providers.iter().find(|provider| provider.id == id);
        let provider = provider.ok_or_else(|| {
            Error::not_found(format!("This machine has no provider named {id:?}."))
        })?;
        Ok(ModelList {
            models: self.0.providers.models.put(&id, provider.models(&self.0.programs).await?),
        })
    }

    pub(crate) async fn save_provider(
        &self,
        SaveProvider { name, command, folders }: SaveProvider,
    ) -> Result<ProviderStatus, Error> {
        let program = command.first().map(|program| program.trim()).unwrap_or_default();
        if program.is_empty() || program.contains('/') && !program.starts_with('/') {
            return Err(Error::invalid(
                "The agent's program must be a name on PATH, or an absolute path.",
            ));
        }
        limit::check_command("The agent's command", &command.join(" "))?;
        let provider = Provider::custom(&name, command.clone());
        let folders = folders.iter().map(|folder| folders::existing(&folders::absolute(folder)?));
        let folders = folders.collect::<Result<Vec<_>, _>>()?;
        self.edit_settings(|stored| {
            stored.acp_folders.insert(name.clone(), folders);
            stored.acp_folders.retain(|_, folders| !folders.is_empty());
            stored.acp_commands.insert(name, command);
        })
        .await?;
        self.0.providers.forget(&provider.id);
        Ok(self.provider_status(&provider, ProbeDepth::Locate).await)
    }

    pub(crate) async fn remove_provider(&self, id: String) -> Result<(), Error> {
        let name = id.strip_prefix(CUSTOM_PROVIDER_PREFIX);
        let name = name
            .ok_or_else(|| Error::invalid(format!("{id} is built in, and cannot be removed.")))?;
        self.edit_settings(|stored| {
            stored.acp_commands.remove(name);
            stored.acp_folders.remove(name);
        })
        .await
    }
}
