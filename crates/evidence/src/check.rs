//! Runs a check on one commit, in a checkout that holds nothing but that commit, the copied files
//! and what the setup makes. Whatever an agent left beside its commit cannot help it pass.

use std::path::Path;

use muster_git::{Oid, Repository};
use muster_process::Exit;
use muster_protocol::{CheckOutcome, CheckStatus, Entry, Error};

use crate::{Eligible, Ran, Shell, copy_untracked, verdict::classify};

pub struct Check<'a> {
    pub command: &'a str,
    pub setup: Option<&'a str>,
    /// Gitignore patterns of the ignored files to bring along.
    pub copy: &'a [String],
}

#[derive(Debug)]
pub enum Checked {
    Finished(CheckOutcome),
    Cancelled,
}

impl Check<'_> {
    /// Makes the checkout at `folder`, and leaves it for the caller to discard.
    pub async fn run(
        &self,
        repo: &Repository,
        commit: &Oid,
        folder: &Path,
        shell: &Shell<'_>,
    ) -> Result<Checked, Error> {
        let Some(checkout) =
            shell.cancel.run_until_cancelled(repo.scratch_checkout(folder, commit)).await
        else {
            return Ok(Checked::Cancelled);
        };
        checkout?;
        copy_untracked(repo, self.copy, Eligible::Ignored, folder).await?;

        if let Some(setup) = self.setup {
            let ran = announce_and_run(shell, setup, folder).await?;
            if !ran.exit.success() {
                let detail = format!(
                    "In a clean checkout of this result, the setup `{setup}` {}.",
                    ran.exit
                );
                return Ok(self.outcome(ran, CheckStatus::CannotRun, Some(detail)));
            }
        }
        let ran = announce_and_run(shell, self.command, folder).await?;
        let (status, detail) = classify(ran.exit, &ran.tail);
        Ok(self.outcome(ran, status, detail))
    }

    fn outcome(&self, ran: Ran, status: CheckStatus, detail: Option<String>) -> Checked {
        if ran.exit == Exit::Ended {
            return Checked::Cancelled;
        }
        Checked::Finished(CheckOutcome {
            id: "check".to_owned(),
            status,
            command: self.command.to_owned(),
            exit_code: ran.exit.code(),
            duration_ms: u64::try_from(ran.duration.as_millis()).unwrap_or(u64::MAX),
            detail,
            output_tail: ran.tail,
            step_id: None,
        })
    }
}

async fn announce_and_run(shell: &Shell<'_>, command: &str, folder: &Path) -> Result<Ran, Error> {
    shell.log(Entry::Output { text: format!("$ {command}\n") }).await;
    shell.run(command, folder).await
}
