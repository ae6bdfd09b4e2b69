//! `muster agents`.

use std::path::Path;

use muster_protocol::{Agent, AgentList, Error, IssuedToken, ModelList, NewAgent, NewAgentToken};
use reqwest::Url;

use crate::{
    cli::{AddAgentArgs, AgentsCommand},
    client::Client,
    exit::Exit,
    output::{Output, Text, Tone, table},
    session::Context,
    wording::{one_line, shell_line},
};

pub async fn agents(context: &Context, command: AgentsCommand) -> Result<Exit, Error> {
    let output = context.output;
    context
        .briefly(async |client| {
            match command {
                AgentsCommand::List => list(output, client).await?,
                AgentsCommand::Add(args) => add(output, client, args).await?,
                AgentsCommand::Models { name } => models(output, client, &name).await?,
                AgentsCommand::Token { name } => {
                    let path = format!("W/agents/{}/tokens", find(client, &name).await?.id);
                    let issued: IssuedToken = client.post(&path, &NewAgentToken::default()).await?;
                    output.answer(&issued, [issued.token.as_str().into()]);
                }
                AgentsCommand::Remove { name } => {
                    let agent = find(client, &name).await?;
                    client.delete(&format!("W/agents/{}", agent.id)).await?;
                    output.answer(&agent, [format!("Removed {}.", agent.name).into()]);
                }
            }
            Ok(Exit::Success)
        })
        .await
}

pub async fn find(client: &Client, name: &str) -> Result<Agent, Error> {
    let AgentList { agents } = client.get("W/agents").await?;
    let is_it = |agent: &Agent| agent.name.eq_ignore_ascii_case(name) || agent.id.as_str() == name;
    agents.into_iter().find(is_it).ok_or_else(|| {
        Error::not_found(format!("There is no agent named {name:?}."))
            .with_hint("`muster agents list` shows their names.")
    })
}

async fn list(output: Output, client: &Client) -> Result<(), Error> {
    let list: AgentList = client.get("W/agents").await?;
    let choice =
        |value: &Option<String>| value.as_ref().map_or(Tone::Dim.of("default"), Text::from);
    let row = |agent: &Agent| {
        let provider = agent.provider.as_deref().unwrap_or("none").into();
        vec![Tone::Strong.of(&agent.name), provider, choice(&agent.model), choice(&agent.effort)]
    };
    let header = ["NAME", "PROVIDER", "MODEL", "EFFORT"].map(|name| Tone::Dim.of(name));
    let lines = if list.agents.is_empty() {
        vec!["There are no agents yet. `muster doctor` says what to install.".into()]
    } else {
        table([header.into()].into_iter().chain(list.agents.iter().map(row)).collect())
    };
    output.answer(&list, lines);
    Ok(())
}

async fn add(output: Output, client: &Client, args: AddAgentArgs) -> Result<(), Error> {
    let AddAgentArgs { name, acp, external, provider, model, effort, folders, mut command } = args;
    // The agent starts in a worktree, where a path from this folder would lead elsewhere.
    for word in command.iter_mut().filter(|word| is_file_from_here(word)) {
        if let Ok(absolute) = std::path::absolute(&word) {
            *word = absolute.to_string_lossy().into_owned();
        }
    }
    let command = acp.then_some(command);
    let folders = folders.into_iter().map(|folder| std::path::absolute(&folder).unwrap_or(folder));
    let folders = Some(folders.map(|folder| folder.to_string_lossy().into_owned()).collect());
    let request = NewAgent { name, machine_id: None, provider, command, folders, model, effort };
    let agent: Agent = client.post("W/agents", &request).await?;

    let command: &[_] = if external { &["muster", "mcp"] } else { &["muster", "run", "TASK"] };
    let example = command.iter().copied().chain(["--agent", &agent.name]);
    let line = Tone::Plain.of(format!("Added {}. Use it with ", agent.name));
    output.answer(&agent, [line.and(Tone::Action, shell_line(example))]);
    Ok(())
}

/// `./agent` and `agent.py` name files. A bare word may be a program on PATH or a subcommand.
fn is_file_from_here(word: &str) -> bool {
    let path = Path::new(word);
    word.contains(['/', '.']) && path.is_relative() && path.is_file()
}

async fn models(output: Output, client: &Client, name: &str) -> Result<(), Error> {
    let agent = find(client, name).await?;
    let provider = agent.provider.as_deref();
    let provider = provider.ok_or_else(|| Error::invalid(format!("{name} has no provider.")))?;
    let machine = &agent.machine_id;
    let path = format!("W/machines/{machine}/providers/{}/models", path_segment(provider));
    let list: ModelList = client.get(&path).await?;

    let mut rows = vec![["MODEL", "NAME", "EFFORTS"].map(|name| Tone::Dim.of(name)).into()];
    rows.extend(list.models.iter().map(|model| {
        let default = if model.is_default { " (default)" } else { "" };
        let name = Tone::Plain.of(one_line(&model.name, 60)).and(Tone::Dim, default);
        vec![Tone::Strong.of(&model.id), name, model.efforts.join(", ").into()]
    }));
    let none = || vec![format!("{} offers no choice of model.", agent.name).into()];
    output.answer(&list, if list.models.is_empty() { none() } else { table(rows) });
    Ok(())
}

fn path_segment(text: &str) -> String {
    let mut url = Url::parse("http://localhost").expect("a valid URL");
    url.path_segments_mut().expect("an HTTP URL has a path").push(text);
    url.path()[1..].to_owned()
}
