//! `muster demo`. Only the agent is scripted: the repository, the run, the check and the merge are
//! the ordinary ones.

pub mod agent;
mod sample;

use std::io::{self, IsTerminal};

use muster_protocol::{
    Agent, DEMO_AGENT, Error, ErrorCode, NewAgent, NewRun, ProbeDepth, ProviderList, ProviderQuery,
    Run, Trust,
};

use crate::{
    cli::WebArgs,
    client::Client,
    commands::{
        agents,
        open::sign_in,
        run::{add_repository, request_in},
    },
    exit::Exit,
    follow::Follower,
    home::Home,
    host::{Hosting, Lifetime},
    input,
    output::{Tone, note},
    session::{Context, Session},
};

const TASK: &str = "Make the failing slug tests pass";

pub async fn demo(context: &Context, args: WebArgs) -> Result<Exit, Error> {
    let stays = !args.no_open && !context.output.json && io::stdout().is_terminal();
    let lasting = stays || args.listen.is_some();
    let lifetime = if lasting { Lifetime::Lasting(args.listen) } else { Lifetime::Transient };
    let mut session = Session::open(context, Hosting { lifetime, ..Hosting::default() }).await?;
    let outcome = perform(context, &session.client, stays).await;
    if stays && outcome.is_ok() {
        session.hold(context).await;
    }
    Ok(session.close(context, outcome).await)
}

async fn perform(context: &Context, client: &Client, stays: bool) -> Result<Exit, Error> {
    let output = context.output;
    let folder = sample::create(&Home::open()?).await?;
    note("This is a demo: a script plays the agent, and no model is called. The rest is real.");
    note(Tone::Dim.of(format!("The sample repository is {}\n", folder.display())));

    let repository = add_repository(client, &folder, None).await?;
    let request = NewRun {
        task: TASK.to_owned(),
        agent: Some(register_agent(client).await?.id.to_string()),
        trust: Some(Trust::Full),
        demo: Some(true),
        ..request_in(&repository)
    };
    let run: Run = client.post("W/runs", &request).await?;
    if stays {
        sign_in(output, client, Some(format!("/runs/{}", run.id)), true).await?;
    }
    let exit = Follower::new(context, client, run).conclude().await?;
    output.say(if stays {
        Tone::Plain.of("\nOr read the change and merge it in the browser.")
    } else {
        Tone::Plain.of("\nTo see it in the browser, run ").and(Tone::Action, "muster")
    });
    Ok(exit)
}

/// An earlier demo's agent is kept, unless this binary has moved since.
async fn register_agent(client: &Client) -> Result<Agent, Error> {
    let binary = std::env::current_exe().map_err(|cause| Error::io("find its binary", &cause))?;
    let command = vec![input::absolute(&binary)?, "demo-agent".to_owned()];
    match agents::find(client, DEMO_AGENT).await {
        Ok(agent) => {
            let path = format!("W/machines/{}/providers", agent.machine_id);
            let query = ProviderQuery { probe: Some(ProbeDepth::Locate) };
            let ProviderList { providers, .. } = client.query(&path, &query).await?;
            let own = providers.iter().find(|it| Some(&it.id) == agent.provider.as_ref());
            if own.is_some_and(|provider| provider.command == command) {
                return Ok(agent);
            }
            client.delete(&format!("W/agents/{}", agent.id)).await?;
        }
        Err(error) if error.code == ErrorCode::NotFound => {}
        Err(error) => return Err(error),
    }
    let agent = NewAgent {
        folders: None,
        name: DEMO_AGENT.to_owned(),
        machine_id: None,
        provider: None,
        command: Some(command),
        model: None,
        effort: None,
    };
    client.post("W/agents", &agent).await
}
