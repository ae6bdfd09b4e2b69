//! `muster doctor`. It fails only for what stops every run: a missing agent does not stop the demo.

use std::os::unix::fs::PermissionsExt;

use muster_protocol::{
    Diagnosis, Error, Probe, ProbeStatus, ProviderState, ProviderStatus, SandboxLevel, VERSION,
};

use crate::{
    client::Client,
    exit::Exit,
    home::Home,
    output::{Text, Tone, table},
    session::Context,
    wording::word,
};

pub async fn doctor(context: &Context) -> Result<Exit, Error> {
    context
        .briefly(async |client| {
            let path = format!("W/machines/{}/diagnosis", client.machine().await?);
            let mut diagnosis: Diagnosis = client.get(&path).await?;
            diagnosis.probes.insert(0, hub_probe(client)?);
            context.output.answer(&diagnosis, report(&diagnosis));
            let failed = diagnosis.probes.iter().any(|probe| probe.status == ProbeStatus::Failed);
            Ok(if failed { Exit::Failed } else { Exit::Success })
        })
        .await
}

fn hub_probe(client: &Client) -> Result<Probe, Error> {
    let mut probe = Probe {
        name: "Hub".to_owned(),
        status: ProbeStatus::Ok,
        detail: format!("Version {} at {}.", client.me.version, client.me.url),
        hint: None,
    };
    if client.is_local() {
        let home = Home::open()?;
        if client.me.transient {
            probe.detail = "Starts when a command needs it.".to_owned();
        }
        probe.detail += &format!(" Its logs are in {}.", home.logs().display());
        if home.path().metadata().is_ok_and(|folder| folder.permissions().mode() & 0o077 != 0) {
            probe.status = ProbeStatus::Warning;
            let home = home.path().display();
            probe.hint = Some(format!("Other users may read {home}; `chmod 700` it."));
        }
    }
    Ok(probe)
}

fn report(diagnosis: &Diagnosis) -> Vec<Text> {
    let mut lines = vec![Tone::Strong.of(format!("Muster {VERSION}"))];
    lines.extend(table(diagnosis.probes.iter().flat_map(probe_rows).collect()));
    lines.push(Tone::Strong.of("\nProviders"));
    lines.extend(table(diagnosis.providers.iter().flat_map(provider_rows).collect()));
    lines
}

fn probe_rows(probe: &Probe) -> Vec<Vec<Text>> {
    let mark = match probe.status {
        ProbeStatus::Ok => Tone::Good.of("✓ "),
        ProbeStatus::Warning => Tone::Warning.of("! "),
        ProbeStatus::Failed => Tone::Bad.of("✗ "),
    };
    let mut rows = vec![vec![mark.and(Tone::Plain, &probe.name), probe.detail.as_str().into()]];
    rows.extend(probe.hint.iter().map(|hint| vec![Text::default(), Tone::Warning.of(hint)]));
    rows
}

fn provider_rows(provider: &ProviderStatus) -> Vec<Vec<Text>> {
    let mark = match provider.state {
        ProviderState::Ready | ProviderState::Installed => Tone::Good.of("✓ "),
        ProviderState::SignedOut | ProviderState::Incompatible => Tone::Warning.of("! "),
        ProviderState::NotInstalled => Tone::Dim.of("- "),
    };
    let found = provider.version.iter().chain(&provider.path).map(String::as_str);
    let found = Tone::Dim.of(found.collect::<Vec<_>>().join(" "));
    let remedy = provider.remedy.iter().map(|remedy| Tone::Action.of(remedy));
    let mut facts: Vec<Text> = Vec::new();
    if provider.state != ProviderState::NotInstalled {
        facts.push(found);
        if provider.needs_full_trust {
            facts.push("Needs full trust, as there is no sandbox.".into());
        } else if provider.sandbox != SandboxLevel::None {
            let level = provider.sandbox.name();
            facts.push(Tone::Dim.of(format!("Confined with {level} below full trust.")));
        }
        facts.extend(provider.detail.iter().map(Text::from));
    }
    facts.extend(remedy);

    let mut rows = vec![vec![mark.and(Tone::Plain, &provider.name), word(provider.state).into()]];
    let mut facts = facts.into_iter();
    rows[0].extend(facts.next());
    rows.extend(facts.map(|fact| vec![Text::default(), Text::default(), fact]));
    rows
}
