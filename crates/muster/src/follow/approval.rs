//! Asks the person at the terminal about one action at a time. Only a yes that is typed after the
//! question allows it.

use std::{
    collections::HashSet,
    io::{self, IsTerminal},
    thread,
};

use muster_protocol::{Approval, ApprovalAnswer, ApprovalId, Error, ErrorCode, Run, RunId};
use nix::sys::termios::{FlushArg, tcflush};
use tokio::sync::mpsc;

use crate::{
    client::Client,
    output::{Tone, note, prompt, reveal},
};

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

#[derive(Default)]
pub struct Approvals {
    seen: HashSet<ApprovalId>,
    /// The question on the screen.
    open: Option<ApprovalId>,
    typed: Option<mpsc::Receiver<String>>,
}

impl Approvals {
    pub fn unseen(&self, run: &Run) -> Option<Approval> {
        run.approvals.iter().find(|approval| !self.seen.contains(&approval.id)).cloned()
    }

    pub fn raise(&mut self, run: &RunId, approval: Approval) {
        // Dropping a hidden character could make an action look harmless, so each is spelled out.
        note(Tone::Warning.of("? The agent asks: ").and(Tone::Strong, reveal(&approval.title)));
        reveal(&approval.detail).lines().for_each(|line| note(format!("    {line}")));
        self.seen.insert(approval.id.clone());
        if !can_ask() {
            let command =
                format!("muster api POST {} -d '{{\"allow\":true}}'", path(run, &approval.id));
            return note(
                Tone::Plain.of("  Answer in the browser, or with ").and(Tone::Action, command),
            );
        }
        let _ = tcflush(io::stdin(), FlushArg::TCIFLUSH);
        let typed = self.typed.get_or_insert_with(read_lines);
        while typed.try_recv().is_ok() {}
        prompt(&Tone::Strong.of("  Allow this? [y/N] "));
        self.open = Some(approval.id);
    }

    /// Withdraws a question that was settled elsewhere, as in a browser.
    pub fn is_open(&mut self, run: &Run) -> bool {
        let settled = |id: &mut ApprovalId| run.approvals.iter().all(|it| it.id != *id);
        if self.open.take_if(settled).is_some() {
            note("");
        }
        self.open.is_some()
    }

    /// Never returns while no question is open. The end of input is a no.
    pub async fn answered(&mut self) -> (ApprovalId, bool) {
        let (Some(id), Some(typed)) = (self.open.clone(), &mut self.typed) else {
            return std::future::pending().await;
        };
        let line = typed.recv().await.unwrap_or_default();
        self.open = None;
        (id, matches!(line.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}

/// A read from a terminal cannot be cancelled, so it gets a thread that the exit ends.
fn read_lines() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1024);
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.try_send(line);
        }
    });
    receiver
}

fn path(run: &RunId, approval: &ApprovalId) -> String {
    format!("W/runs/{run}/approvals/{approval}")
}

/// Somebody else may have answered a moment earlier, which is no failure.
pub async fn answer(
    client: &Client,
    run: &RunId,
    id: &ApprovalId,
    allow: bool,
) -> Result<(), Error> {
    match client.post::<Run>(&path(run, id), &ApprovalAnswer { allow }).await {
        Err(error) if !matches!(error.code, ErrorCode::NotFound | ErrorCode::Conflict) => {
            Err(error)
        }
        _ => Ok(()),
    }
}
