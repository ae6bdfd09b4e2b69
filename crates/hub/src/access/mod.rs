//! Who is calling, and what they may do. Every route names an [`Action`], and its handler runs
//! only after the rule for that action has allowed it on whatever the path names.

mod caller;
mod guard;
mod rules;

pub(crate) use caller::Caller;
pub(crate) use guard::{guard, require};
pub(crate) use rules::{Action, Standing};
