//! Which lines a test needs: each hunk of code is undone in turn, and the checks are run without it.

use std::time::{Duration, Instant};

use muster_protocol::{HunkMark, HunkStatus, ProofStatus};
use muster_runners::Outcome;
use muster_split::undone;
use tokio::sync::watch;

use crate::{
    Examination, Lab,
    attempt::{Attempt, Ending},
    change::Change,
    examine::Tested,
    lab::Result,
};

pub const HUNK_BUDGET: Duration = Duration::from_secs(10 * 60);
const MOST_HUNKS: usize = 2000;
const NAMED_TESTS: usize = 5;

type Finding = (HunkStatus, Vec<String>);

impl Lab<'_> {
    /// `marks` is given every hunk as untested, and then each finding as it comes.
    pub async fn try_hunks(
        &mut self,
        examined: &Examination,
        budget: Duration,
        marks: &watch::Sender<Vec<HunkMark>>,
    ) -> Result<()> {
        let Some(change) = &examined.change else {
            self.say("Hunks are tried only for a change that passes and was compared.".to_owned())
                .await;
            return Ok(());
        };
        let hunks = &change.split.hunks[..change.split.hunks.len().min(MOST_HUNKS)];
        let untested = |hunk: &muster_split::CodeHunk| {
            let (path, status) = (hunk.path.clone(), HunkStatus::Untested);
            HunkMark { path, line: hunk.line, lines: hunk.lines, status, tests: Vec::new() }
        };
        marks.send_replace(hunks.iter().map(untested).collect());
        // Thousands of runs would bury the output that the verdict rests on.
        self.shell.shows_output = false;
        let end = Instant::now() + budget;
        let sets_up =
            !hunks.is_empty() && self.needs_setup_after_edits(examined, change, end).await?;
        for (at, hunk) in hunks.iter().enumerate() {
            let file = change.files.iter().find(|file| file.path == hunk.path);
            let Some(file) = file.filter(|_| Instant::now() < end) else { continue };
            self.say(format!(
                "Undoing hunk {} of {}, at {}:{}.",
                at + 1,
                hunks.len(),
                hunk.path,
                hunk.line
            ))
            .await;
            let edits = [(&hunk.path[..], undone(hunk, file))];
            let finding = self.test_with(examined, &edits, sets_up, end).await?;
            marks.send_modify(|marks| (marks[at].status, marks[at].tests) = finding);
        }
        Ok(())
    }

    /// A setup may build or install the code, and the tests would then miss an edit. It is spared
    /// only when undoing all the code is seen to fail them without it.
    async fn needs_setup_after_edits(
        &mut self,
        examined: &Examination,
        change: &Change,
        end: Instant,
    ) -> Result<bool> {
        let should_fail =
            matches!(examined.evidence.proof.status, ProofStatus::Proven | ProofStatus::Weak);
        let mut files = change
            .files
            .iter()
            .filter(|file| change.split.hunks.iter().any(|it| it.path == file.path));
        match (files.next(), files.next()) {
            _ if self.suite.setup.is_none() => Ok(false),
            // With several files, one might be built while another is read as it is.
            (Some(only), None) if should_fail && change.split.hunks.len() > 2 => {
                let edits = [(&only.path[..], only.old.clone())];
                Ok(self.test_with(examined, &edits, false, end).await?.0 == HunkStatus::NotNeeded)
            }
            _ => Ok(true),
        }
    }

    async fn test_with(
        &mut self,
        examined: &Examination,
        edits: &[(&str, Option<Vec<u8>>)],
        sets_up: bool,
        end: Instant,
    ) -> Result<Finding> {
        for Tested { check, on_head } in &examined.tested {
            self.enter(&examined.head, check, false).await?;
            let mut originals = Vec::new();
            for (path, content) in edits {
                originals.push(self.replace(path, content.as_deref()).await?);
            }
            if sets_up {
                self.set_up_again().await?;
            }
            let (patience, left) =
                (self.patience(check), end.saturating_duration_since(Instant::now()));
            let without = self.run_here(check, patience.min(left), None).await?;
            for original in originals {
                self.put_back(original).await?;
            }
            let finding = match without.ending {
                Ending::TimedOut if left < patience => (HunkStatus::Untested, Vec::new()),
                _ => judge(on_head, &without),
            };
            if finding.0 != HunkStatus::NotNeeded {
                return Ok(finding);
            }
        }
        Ok((HunkStatus::NotNeeded, Vec::new()))
    }
}

fn judge(with: &Attempt, without: &Attempt) -> Finding {
    let failed = without.with(Outcome::Failed).map(|(name, _)| name);
    let needing = failed.filter(|name| with.outcome_of(name) == Some(Outcome::Passed));
    let needing: Vec<_> = needing.take(NAMED_TESTS).cloned().collect();
    let cannot_load = without.report.unloaded.len() > with.report.unloaded.len();
    let status = match &without.ending {
        _ if !needing.is_empty() => HunkStatus::Needed,
        Ending::SetupFailed(_) => HunkStatus::BreaksBuild,
        _ if cannot_load => HunkStatus::BreaksBuild,
        ending if *ending == with.ending => HunkStatus::NotNeeded,
        // Every test passed, and something after them, such as a linter, did not.
        Ending::Code(_) if with.counts().is_some() && with.counts() == without.counts() => {
            HunkStatus::BreaksBuild
        }
        Ending::Code(_) if with.counts().is_some() && without.counts().is_none() => {
            HunkStatus::BreaksBuild
        }
        Ending::Code(_) | Ending::Signal(_) | Ending::TimedOut => HunkStatus::Needed,
    };
    (status, needing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_test_is_told_from_a_broken_build() {
        let status =
            |with, code, without| judge(&Attempt::of(0, with), &Attempt::of(code, without)).0;
        assert_eq!(status("+a +b", 1, "-a !b"), HunkStatus::Needed);
        assert_eq!(status("+a +b", 2, "+a !b"), HunkStatus::BreaksBuild);
        assert_eq!(status("+a +b", 2, ""), HunkStatus::BreaksBuild);
        assert_eq!(status("+a +b", 0, "+a +b"), HunkStatus::NotNeeded);
        assert_eq!(status("", 1, ""), HunkStatus::Needed);
    }
}
