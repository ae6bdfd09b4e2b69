//! Which lines a test needs: each hunk of code is undone in turn, and the checks are run without it
//! in a clean checkout.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use muster_git::Commit;
use muster_protocol::{Evidence, HunkMark, HunkStatus, Verdict};
use muster_runners::Outcome;
use tokio::sync::watch;

use crate::{
    Examination, Lab,
    attempt::{Attempt, Ending},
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
        self.hands_on_builds = true;
        let end = Instant::now() + budget;
        for (at, hunk) in hunks.iter().enumerate().take_while(|_| Instant::now() < end) {
            self.say(format!(
                "Undoing hunk {} of {}, at {}:{}.",
                at + 1,
                hunks.len(),
                hunk.path,
                hunk.line
            ))
            .await;
            let without = change.without(self.site, &examined.head, hunk).await?;
            let finding = self.test_without(&examined.tested, &without, end).await?;
            marks.send_modify(|marks| (marks[at].status, marks[at].tests) = finding);
        }
        Ok(())
    }

    async fn test_without(
        &mut self,
        tested: &[Tested],
        tree: &Commit,
        end: Instant,
    ) -> Result<Finding> {
        for Tested { check, on_head } in tested {
            let patience = self.patience(check);
            // Without its only hunk, a change is the tree of the proof.
            let (without, deadline) = match self.attempted(tree, check) {
                Some(known) => (known, patience),
                None => {
                    self.enter(tree, check, false).await?;
                    let deadline = patience.min(end.saturating_duration_since(Instant::now()));
                    (Arc::new(self.run_here(check, deadline, None).await?), deadline)
                }
            };
            let finding = match without.ending {
                Ending::TimedOut if deadline < patience => (HunkStatus::Untested, Vec::new()),
                _ => judge(on_head, &without),
            };
            if finding.0 != HunkStatus::NotNeeded {
                return Ok(finding);
            }
        }
        Ok((HunkStatus::NotNeeded, Vec::new()))
    }
}

/// Marks hold for their change, as long as its checks pass.
pub fn carry_hunks(now: &mut Evidence, before: &Evidence) {
    let is_same = (&now.tree, &now.base_commit) == (&before.tree, &before.base_commit);
    let passes = !matches!(now.verdict, Verdict::Failed | Verdict::Unknown);
    if now.hunks.is_none() && is_same && passes {
        now.hunks.clone_from(&before.hunks);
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
