//! A kind of CLI and how to start it. Muster never reads a CLI's credentials.

use std::time::Duration;

use muster_process::{Program, Programs};
use muster_protocol::{
    CUSTOM_PROVIDER_PREFIX, Model, ProviderKind, ProviderState, ProviderStatus, Trust,
};

use crate::{
    Failure, FailureKind, TurnChannels, TurnOutcome, TurnRequest, acp, adapter::Adapter, claude,
    codex, driver, probe::Probe,
};

/// A person's untracked agent settings, which a worktree needs copies of. Patterns as in
/// `.gitignore`.
pub const LOCAL_SETTINGS: &[&str] = &[
    "/CLAUDE.local.md",
    "/AGENTS.override.md",
    "/.mcp.json",
    "/.claude/settings.json",
    "/.claude/settings.local.json",
    "/.claude/agents/",
    "/.claude/commands/",
    "/.claude/hooks/",
    "/.claude/rules/",
    "/.claude/skills/",
    "/.agents/skills/",
    "/.codex/config.toml",
    "/.gemini/settings.json",
    "/.gemini/commands/",
    "/opencode.json",
    "/opencode.jsonc",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Provider {
    pub id: String,
    pub name: String,
    pub kind: ProviderKind,
    /// The program, then the arguments that come before the adapter's own.
    pub command: Vec<String>,
    preset: Option<&'static Preset>,
}

#[derive(Debug, PartialEq)]
struct Preset {
    /// Also the name of its program.
    id: &'static str,
    name: &'static str,
    kind: ProviderKind,
    args: &'static [&'static str],
    env: &'static [(&'static str, &'static str)],
    package: &'static str,
    sign_in: &'static str,
}

static PRESETS: [Preset; 6] = [
    Preset {
        id: "claude",
        name: "Claude Code",
        kind: ProviderKind::ClaudeCode,
        args: &[],
        env: &[],
        package: "@anthropic-ai/claude-code",
        sign_in: "claude auth login",
    },
    Preset {
        id: "codex",
        name: "Codex",
        kind: ProviderKind::Codex,
        args: &[],
        env: &[],
        package: "@openai/codex",
        sign_in: "codex login",
    },
    Preset {
        id: "gemini",
        name: "Gemini CLI",
        kind: ProviderKind::Acp,
        args: &["--acp"],
        // Every worktree is a folder that it has never seen, and the run has full trust.
        env: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
        package: "@google/gemini-cli",
        sign_in: "gemini",
    },
    Preset {
        id: "opencode",
        name: "OpenCode",
        kind: ProviderKind::Acp,
        args: &["acp"],
        env: &[],
        package: "opencode-ai",
        sign_in: "opencode auth login",
    },
    Preset {
        id: "kilo",
        name: "Kilo",
        kind: ProviderKind::Acp,
        args: &["acp"],
        env: &[],
        package: "@kilocode/cli",
        sign_in: "kilo auth login",
    },
    Preset {
        id: "cline",
        name: "Cline",
        kind: ProviderKind::Acp,
        args: &["--acp"],
        env: &[],
        package: "cline",
        sign_in: "cline auth",
    },
];

impl Provider {
    pub fn presets() -> Vec<Self> {
        let provider = |preset: &'static Preset| Self {
            id: preset.id.to_owned(),
            name: preset.name.to_owned(),
            kind: preset.kind,
            command: [preset.id].iter().chain(preset.args).map(|&word| word.to_owned()).collect(),
            preset: Some(preset),
        };
        PRESETS.iter().map(provider).collect()
    }

    /// Any ACP agent, by its program and arguments.
    pub fn custom(name: &str, command: Vec<String>) -> Self {
        let id = format!("{CUSTOM_PROVIDER_PREFIX}{name}");
        Self { id, name: name.to_owned(), kind: ProviderKind::Acp, command, preset: None }
    }

    /// ACP has no way to confine an agent.
    pub fn needs_full_trust(&self) -> bool {
        self.kind == ProviderKind::Acp
    }

    /// Looks for the program. With `probe`, also asks it for its version and sign-in.
    pub async fn status(&self, programs: &Programs, probe: bool) -> ProviderStatus {
        let mut status = ProviderStatus {
            id: self.id.clone(),
            name: self.name.clone(),
            kind: self.kind,
            state: ProviderState::Installed,
            command: self.command.clone(),
            path: None,
            version: None,
            detail: None,
            remedy: None,
            needs_full_trust: self.needs_full_trust(),
        };
        if let Err(failure) = self.examine(programs, probe, &mut status).await {
            status.state = match failure.kind {
                FailureKind::NotInstalled => ProviderState::NotInstalled,
                FailureKind::SignedOut => ProviderState::SignedOut,
                FailureKind::Incompatible => ProviderState::Incompatible,
                // A probe that failed says nothing about the sign-in.
                _ => ProviderState::Installed,
            };
            status.remedy = self.remedy(failure.kind);
            status.detail = Some(failure.message);
        }
        status
    }

    async fn examine(
        &self,
        programs: &Programs,
        probe: bool,
        status: &mut ProviderStatus,
    ) -> Result<(), Failure> {
        status.path = Some(programs.locate(self.executable()).await?.display().to_string());
        if probe {
            let (probe, version) = (Probe::new(self, programs)?, &mut status.version);
            match self.kind {
                ProviderKind::ClaudeCode => claude::check(&probe, version).await?,
                ProviderKind::Codex => codex::check(&probe, version).await?,
                ProviderKind::Acp => acp::check(&probe, version).await?,
            }
            status.state = ProviderState::Ready;
        }
        Ok(())
    }

    /// What the CLI offers, without a request to any model. Empty when it offers no choice.
    pub async fn models(&self, programs: &Programs) -> Result<Vec<Model>, Failure> {
        let probe = Probe::new(self, programs)?;
        let models = match self.kind {
            ProviderKind::ClaudeCode => claude::models(&probe).await,
            ProviderKind::Codex => codex::models(&probe).await,
            ProviderKind::Acp => acp::models(&probe).await,
        };
        models.map_err(|failure| self.advise(failure))
    }

    /// Runs one turn, and returns when the CLI and all that it started are gone.
    pub async fn turn(
        &self,
        programs: &Programs,
        request: TurnRequest,
        channels: TurnChannels,
    ) -> TurnOutcome {
        if self.needs_full_trust() && request.trust < Trust::Full {
            let message = format!("{} needs full trust, as Muster cannot confine it.", self.name);
            return Failure::other(message)
                .with_hint("Choose full trust, or another agent.")
                .into();
        }
        let adapter = self.adapter(&request);
        let mut outcome = driver::run(self, programs, adapter, &request, channels).await;
        outcome.failure = outcome.failure.map(|failure| self.advise(failure));
        outcome
    }

    pub(crate) fn adapter(&self, request: &TurnRequest) -> Box<dyn Adapter> {
        match self.kind {
            ProviderKind::ClaudeCode => Box::new(claude::Turn::new(request)),
            ProviderKind::Codex => Box::new(codex::Turn::new(request)),
            ProviderKind::Acp => Box::new(acp::Turn::new(request)),
        }
    }

    pub(crate) fn program(&self, deadline: Duration) -> Program {
        let program = Program::new(self.executable(), deadline).args(self.command.iter().skip(1));
        let env = self.preset.map_or(&[][..], |preset| preset.env);
        env.iter().fold(program, |program, (name, value)| program.env(name, value))
    }

    fn executable(&self) -> &str {
        self.command.first().map_or("", String::as_str)
    }

    /// The shell command that ends this kind of failure.
    fn remedy(&self, kind: FailureKind) -> Option<String> {
        let Preset { package, sign_in, .. } = self.preset?;
        match kind {
            FailureKind::NotInstalled => Some(format!("npm install -g {package}")),
            FailureKind::Incompatible => Some(format!("npm install -g {package}@latest")),
            FailureKind::SignedOut => Some((*sign_in).to_owned()),
            _ => None,
        }
    }

    fn advise(&self, failure: Failure) -> Failure {
        let name = &self.name;
        let advice = match failure.kind {
            FailureKind::NotInstalled => format!("Install {name}"),
            FailureKind::Incompatible => format!("Update {name}"),
            FailureKind::SignedOut => format!("Sign in to {name}"),
            _ => return failure,
        };
        let how = self.remedy(failure.kind).map(|command| format!(" with `{command}`"));
        failure.with_hint(format!("{advice}{}, then try again.", how.unwrap_or_default()))
    }
}
