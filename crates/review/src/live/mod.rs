//! Keeps up with a checkout. A watcher says what is stale, and only that is read again.

pub(crate) mod checkout;
mod known_refs;
pub(crate) mod nudges;
pub(crate) mod refs;
mod stale;
pub(crate) mod watch;
pub(crate) mod working;
