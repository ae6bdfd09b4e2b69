//! Short questions to a CLI, asked in an empty folder so that no repository's settings run.
//! A probe never sends a prompt.

use std::time::Duration;

use muster_process::{Exit, Output, Program, Programs};
use muster_protocol::Error;
use serde_json::Value;
use tempfile::TempDir;

use crate::{
    Failure, FailureKind, Provider,
    connection::{Connection, Received},
    rpc::{self, Incoming, Peer},
};

/// Gemini CLI has taken 45 seconds to start on a busy machine.
const DEADLINE: Duration = Duration::from_secs(60);
const OUTPUT_BYTES: usize = 1 << 20;

pub(crate) struct Probe<'a> {
    provider: &'a Provider,
    programs: &'a Programs,
    pub folder: TempDir,
}

/// A CLI that is running for a probe.
pub(crate) struct Dialogue<'a> {
    name: &'a str,
    connection: Connection,
    peer: Peer<()>,
}

impl<'a> Probe<'a> {
    pub fn new(provider: &'a Provider, programs: &'a Programs) -> Result<Self, Failure> {
        let folder = TempDir::with_prefix("muster-probe-");
        let folder = folder.map_err(|cause| Error::io("make a temporary folder", &cause))?;
        Ok(Self { provider, programs, folder })
    }

    fn program(&self, args: &[&str]) -> Program {
        self.provider.program(DEADLINE).args(args).cwd(self.folder.path())
    }

    /// What a command prints, whatever its exit code, as long as it prints something.
    pub async fn output(&self, args: &[&str]) -> Result<String, Failure> {
        let Output { exit, stdout, stderr, .. } =
            self.programs.output(self.program(args), &[], OUTPUT_BYTES).await?;
        if matches!(exit, Exit::Code(_)) && !stdout.is_empty() {
            return Ok(String::from_utf8_lossy(&stdout).into_owned());
        }
        let command = format!("{} {}", self.provider.command.join(" "), args.join(" "));
        Err(Failure::new(
            FailureKind::of_refusal(&stderr),
            format!("`{command}` {exit}.\n{stderr}"),
        ))
    }

    /// The first word of `--version` that starts with a digit.
    pub async fn version(&self) -> Result<Option<String>, Failure> {
        let printed = self.output(&["--version"]).await?;
        let mut words = printed.split_whitespace().map(|word| word.trim_start_matches('v'));
        Ok(words.find(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(str::to_owned))
    }

    pub async fn start(&self, args: &[&str]) -> Result<Dialogue<'a>, Failure> {
        let connection = Connection::open(self.programs, self.program(args)).await?;
        Ok(Dialogue { name: &self.provider.name, connection, peer: Peer::default() })
    }
}

impl Dialogue<'_> {
    pub fn send(&mut self, message: &Value) {
        self.connection.send(message);
    }

    pub async fn next(&mut self) -> Result<Value, Failure> {
        loop {
            match self.connection.next().await {
                Received::Message(message) => return Ok(message),
                Received::Unreadable(_) => {}
                Received::Closed => return Err(self.connection.early_exit(self.name).await),
            }
        }
    }

    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        let request = self.peer.request((), method, params);
        self.send(&request);
        loop {
            let message = self.next().await?;
            match self.peer.receive(&message) {
                Incoming::Response((), result) => return result.cloned(),
                Incoming::Request { id, .. } => self.send(&rpc::unsupported(id)),
                Incoming::Notification { .. } | Incoming::Unknown => {}
            }
        }
    }

    /// Passes `result` on once the CLI is gone, so that its folder can be removed.
    pub async fn end<T>(mut self, result: T) -> T {
        self.connection.end().await;
        result
    }
}
