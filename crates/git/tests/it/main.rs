//! The crate against real git.

#![expect(clippy::unwrap_used, reason = "a helper's panic fails its test")]

mod archive;
mod commit;
mod environment;
mod fixture;
mod merge;
mod merge_failure;
mod names;
mod reader;
mod repository;
mod submodule;
mod worktree;
