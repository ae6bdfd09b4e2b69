//! What the driver needs from a provider's protocol. An adapter does no I/O.

use std::time::Duration;

use serde_json::Value;

use crate::{Steer, progress::Progress};

pub(crate) const TIME_TO_EXIT: Duration = Duration::from_secs(5);

pub(crate) trait Adapter: Send {
    /// What follows the provider's command.
    fn args(&self) -> Vec<String>;

    fn open(&mut self, progress: &mut Progress);

    fn receive(&mut self, message: &Value, progress: &mut Progress);

    /// Asks the CLI to stop, so that it reports its usage. False when there is nothing to stop.
    fn interrupt(&mut self, progress: &mut Progress) -> bool;

    fn steering(&self) -> Steering {
        Steering::Never
    }

    /// Called only while [`Self::steering`] is open.
    fn steer(&mut self, _steer: Steer, _progress: &mut Progress) {}

    /// How long the CLI may take to save its session and exit, after a turn that took `worked`.
    fn time_to_exit(&self, _worked: Duration) -> Duration {
        TIME_TO_EXIT
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Steering {
    Never,
    NotYet,
    Open,
}
