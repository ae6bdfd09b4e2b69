//! The adapters against the real CLIs, their recordings, and agents that misbehave.

#![expect(clippy::unwrap_used, reason = "helpers of tests fail by panicking")]

mod acp;
mod bench;
mod claude;
mod codex;
mod every_cli;
mod hostile;
mod opencode;
mod recordings;
mod status;
