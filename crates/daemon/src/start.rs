//! From a person's request to a run. Whatever can be refused is refused here, before anything is
//! made. What the person chose wins over the repository's config, which wins over detection.

use muster_engine::{DEFAULT_LIMITS, Plan, Staging, Workflow};
use muster_evidence::Config;
use muster_git::{Commit, Repository};
use muster_protocol::{
    Base, CheckChoice, DEMO_AGENT, Error, ErrorCode, ProbeDepth, Run, RunAgent, RunId, RunStatus,
    Timestamp, Trust, Usage, Verdict, limit,
    link::{SendMessage, StartRun, Welcome},
};

use crate::{Daemon, folders, naming, providers::check_usable, repositories::Footing};

impl Daemon {
    pub(crate) async fn send_message(
        &self,
        send: SendMessage,
        welcome: &Welcome,
    ) -> Result<Run, Error> {
        let run = self.0.engine.run(&send.run).await?;
        if run.messages.iter().any(|known| known.id == send.id) {
            return Ok(run);
        }
        self.check_asker(welcome, &send.asker)?;
        self.0.engine.send(self.served(&run.id).await?, send.id, send.message).await
    }

    pub(crate) async fn start_run(&self, start: StartRun, welcome: &Welcome) -> Result<Run, Error> {
        let StartRun { id, project_id, thread_id, request, agents, candidates, asker, place } =
            start;
        match self.0.engine.run(&id).await {
            Err(error) if error.code == ErrorCode::NotFound => self.check_asker(welcome, &asker)?,
            known => return known,
        }
        limit::check_text("The task", &request.task)?;
        let limits = request.limits.unwrap_or_default();
        limits.validate()?;
        let workflow = self
            .0
            .engine
            .workflow(request.workflow.as_deref().unwrap_or(muster_workflows::WORKFLOWS[0].name))?;

        let repo = match agents.iter().chain(&candidates).next() {
            Some(agent) if place.summoned && request.repo.is_empty() => {
                self.own_repository(&agent.id).await?
            }
            _ => self.repository(&request.repo).await?,
        };
        let title = naming::title(&request.task);
        let (footing, branch) = tokio::try_join!(
            async { Footing::read(&repo, &repo.head().await?, request.base.as_deref()).await },
            branch_name(&repo, request.branch.as_deref(), naming::branch(&title, &id)),
        )?;
        let config = &footing.defaults.config;
        let (check, setup, profile) = (request.check, request.setup, request.profile);
        let choice = CheckChoice { base: None, check, setup, profile, sandbox: request.sandbox };
        let mut suite = footing.defaults.suite(&choice)?;
        let trust = request.trust.unwrap_or_else(|| self.default_trust(config.trust));
        let agents = self.cast(workflow, agents, candidates, trust).await?;
        self.confine_checks(&mut suite, choice.sandbox, &agents, trust).await?;
        let agents = agents
            .into_iter()
            .map(|agent| with_configured_model(agent, config))
            .collect::<Result<_, _>>()?;

        let mut staging = Staging::default();
        let attached = staging.attach("attachments", request.attachments.unwrap_or_default())?;
        let (snapshot, notices) = match request.uncommitted {
            Some(true) => snapshot(&repo, &footing, &id).await?,
            _ => (None, Vec::new()),
        };
        let start = snapshot.clone().unwrap_or_else(|| footing.commit.clone());
        let context = [
            staging.point_at(&repo, &start.id, &request.context.unwrap_or_default()).await?,
            attached,
        ]
        .concat();

        let now = Timestamp::now();
        let run = Run {
            id,
            revision: 0,
            project_id,
            thread_id,
            machine_id: self.0.engine.machine_id().clone(),
            workflow: workflow.name.to_owned(),
            title,
            task: request.task,
            repo: folders::text(repo.root())?,
            base: Base {
                name: footing.name,
                commit: footing.commit.id.to_string(),
                uncommitted: snapshot.map(|commit| commit.id.to_string()),
            },
            agents,
            trust,
            ask: request.ask.unwrap_or_default(),
            check: suite.required().into_iter().next(),
            setup: suite.setup.clone(),
            limits: limits.or(&config.limits).or(&DEFAULT_LIMITS),
            context: context.clone(),
            demo: request.demo.unwrap_or(false),
            status: RunStatus::Queued,
            verdict: Verdict::Unknown,
            cause: None,
            reason: None,
            hint: None,
            resume_at: None,
            steps: Vec::new(),
            messages: Vec::new(),
            approvals: Vec::new(),
            results: Vec::new(),
            usage: Usage::default(),
            archived: false,
            created_at: now,
            updated_at: now,
        };
        let conventions = footing.defaults.conventions;
        self.0
            .engine
            .start(
                run,
                Plan { branch, start, suite, conventions, context, notices, place },
                staging,
            )
            .await
    }

    /// One agent for each of the workflow's roles.
    async fn cast(
        &self,
        workflow: &Workflow,
        named: Vec<RunAgent>,
        candidates: Vec<RunAgent>,
        trust: Trust,
    ) -> Result<Vec<RunAgent>, Error> {
        let roles: Vec<_> = workflow.roles.iter().map(|role| role.name).collect();
        if let Some(agent) = named.iter().find(|agent| !roles.contains(&agent.role.as_str())) {
            let message =
                format!("The workflow {} has no role named {:?}.", workflow.name, agent.role);
            return Err(
                Error::invalid(message).with_hint(format!("Its roles are: {}.", roles.join(", ")))
            );
        }
        let mut cast = Vec::new();
        for role in roles {
            let agent = match named.iter().filter(|agent| agent.role == role).collect::<Vec<_>>()[..]
            {
                [] => self.first_usable(&candidates, trust).await?,
                [agent] => self.usable(agent, trust, ProbeDepth::Locate).await?,
                _ => return Err(Error::invalid(format!("The role {role} takes one agent."))),
            };
            cast.push(RunAgent { role: role.to_owned(), ..agent.clone() });
        }
        Ok(cast)
    }

    async fn usable<'a>(
        &self,
        agent: &'a RunAgent,
        trust: Trust,
        depth: ProbeDepth,
    ) -> Result<&'a RunAgent, Error> {
        let settings = self.0.engine.settings();
        let (provider, programs) = (settings.provider_for(agent, trust)?, &self.0.programs);
        provider.sandbox(programs, trust).await?;
        check_usable(&match depth {
            ProbeDepth::Locate => provider.status_at(programs, false, trust).await,
            ProbeDepth::Cached | ProbeDepth::Fresh => self.provider_status(provider, depth).await,
        })?;
        Ok(agent)
    }

    async fn first_usable<'a>(
        &self,
        candidates: &'a [RunAgent],
        trust: Trust,
    ) -> Result<&'a RunAgent, Error> {
        let candidates: Vec<_> =
            candidates.iter().filter(|agent| agent.name != DEMO_AGENT).collect();
        // With no choice to make, the turn itself is the quickest probe.
        let depth = if candidates.len() > 1 { ProbeDepth::Cached } else { ProbeDepth::Locate };
        let mut first_refusal = None;
        for agent in candidates {
            match self.usable(agent, trust, depth).await {
                Ok(agent) => return Ok(agent),
                Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
            }
        }
        Err(first_refusal.unwrap_or_else(|| {
            Error::new(ErrorCode::AgentUnavailable, "No coding agent is installed on this machine.")
                .with_hint(
                    "`muster doctor` says what to install, and `muster demo` works without one.",
                )
        }))
    }
}

fn with_configured_model(mut agent: RunAgent, config: &Config) -> Result<RunAgent, Error> {
    let configured = config
        .models
        .get(&agent.provider)
        .or_else(|| config.models.get(&agent.name))
        .cloned()
        .unwrap_or_default();
    for (choice, configured) in
        [(&mut agent.model, configured.model), (&mut agent.effort, configured.effort)]
    {
        *choice = choice.take().or(configured).filter(|choice| !choice.is_empty());
        // It becomes an argument of the CLI.
        if let Some(odd) = choice.as_ref().filter(|text| {
            text.starts_with('-') || text.contains(char::is_control) || text.len() > 500
        }) {
            return Err(Error::invalid(format!(
                "{odd:.60?} is not the name of a model or an effort."
            )));
        }
    }
    Ok(agent)
}

async fn branch_name(
    repo: &Repository,
    wanted: Option<&str>,
    default: String,
) -> Result<String, Error> {
    let Some(wanted) = wanted.map(str::trim).filter(|wanted| !wanted.is_empty()) else {
        return Ok(repo.free_branch_name(&default).await?);
    };
    let free = repo.free_branch_name(wanted).await?;
    if free != wanted {
        return Err(Error::invalid(format!("The branch name {wanted} is taken."))
            .with_hint(format!("Choose another, such as {free}.")));
    }
    Ok(free)
}

/// The person's uncommitted changes as a commit, if there are any, and what was left out of it.
async fn snapshot(
    repo: &Repository,
    footing: &Footing,
    run: &RunId,
) -> Result<(Option<Commit>, Vec<String>), Error> {
    if !footing.is_checked_out {
        let message = format!("Your uncommitted changes are not on top of {}.", footing.name);
        return Err(Error::invalid(message)
            .with_hint("Start from the checked-out branch, or without those changes."));
    }
    let snapshot = repo.snapshot_uncommitted(&format!("{run}/uncommitted")).await?;
    let notices = snapshot
        .left_out
        .iter()
        .take(20)
        .map(|path| format!("{path} was left out, because it is named like a secret."));
    Ok((snapshot.commit, notices.collect()))
}
