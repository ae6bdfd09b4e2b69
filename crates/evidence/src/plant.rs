//! The planted test: one that must fail, added to a file that the runner is known to load. If a
//! check passes over it, its passes say nothing.

use muster_git::Commit;
use muster_protocol::random_text;
use muster_runners::plant;
use serde::{Deserialize, Serialize};

use crate::{
    Lab,
    attempt::{Attempt, Ending},
    lab::Result,
    suite::Check,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Planting {
    /// There is no file to plant it in, or the run said nothing.
    Untried,
    Reported,
    Unreported {
        path: String,
        output: String,
    },
}

impl Lab<'_> {
    /// Plants in the tree of `commit`, on which `attempt` was made. With `is_narrow` little
    /// else runs, and an earlier planting may speak for this one.
    pub(crate) async fn plant(
        &mut self,
        commit: &Commit,
        check: &Check,
        attempt: &Attempt,
        is_narrow: bool,
    ) -> Result<Planting> {
        let key = self.key(&commit.tree, check, &("plant", &self.changed_paths));
        if attempt.report.tests.is_empty() {
            return Ok(Planting::Untried);
        }
        if let Some(known) = self.cached(&key).filter(|_| is_narrow) {
            return Ok(known);
        }
        self.enter(commit, check, false).await?;
        // A name of its own each time, so that no code can be written to know it.
        let name = format!("holds_{}", random_text(8));
        let planted = plant(&self.site.checkout(), &attempt.report, &name, &self.changed_paths);
        let Some(planted) = planted else {
            self.records.cache(&key, &Planting::Untried);
            return Ok(Planting::Untried);
        };
        self.say(format!(
            "Planting a failing test in {}, to see that it is reported.",
            planted.path
        ))
        .await;
        self.rewrite(&planted.path, &planted.content)?;
        let run = self.run_here(check, self.patience(check), is_narrow.then_some(&planted)).await?;
        self.leave().await;
        let planting = match run.ending {
            Ending::Code(0) => {
                Planting::Unreported { path: planted.path, output: run.report.excerpt }
            }
            _ if planted.has_failed(&run.report) => Planting::Reported,
            // The runner got as far as other tests, or said that it had none, and not this one.
            Ending::Code(_)
                if is_narrow
                    && run.report.unloaded.is_empty()
                    && !run.report.runners.is_empty() =>
            {
                Planting::Unreported { path: planted.path, output: run.report.excerpt }
            }
            _ => Planting::Untried,
        };
        self.records.cache(&key, &planting);
        Ok(planting)
    }
}
