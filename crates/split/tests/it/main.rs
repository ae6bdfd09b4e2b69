#![allow(clippy::unwrap_used, reason = "tests")]

mod change;
mod dependencies;
mod files;
mod hunks;
mod notices;
mod properties;
mod rust;
mod settings;
