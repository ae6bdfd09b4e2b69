//! Runs checks and judges a change.
//!
//! A check comes from the base or from the person, never from the change, and runs in a clean
//! checkout of the commit that it judges.

mod check;
mod command;
mod config;
mod copy;
mod defaults;
mod detect;
pub mod files;
mod text;
mod verdict;

pub use check::{Check, Checked};
pub use command::{Ran, Shell};
pub use config::Config;
pub use copy::{Copied, Eligible, copy_untracked};
pub use defaults::{Convention, Defaults};
pub use text::parse_json;
pub use verdict::judge;
