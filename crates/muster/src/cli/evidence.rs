//! The arguments of the commands that check work.

use std::path::PathBuf;

use clap::{Args, value_parser};
use muster_protocol::CheckSandbox;

use super::{RunName, choice, positive};

#[derive(Args)]
pub struct CheckArgs {
    /// The command that judges the change, or '' for none; configured or detected by default
    #[arg(long, value_name = "CMD")]
    pub check: Option<String>,
    /// The command that prepares a fresh checkout, or '' for none
    #[arg(long, value_name = "CMD")]
    pub setup: Option<String>,
    /// light, standard, thorough, or a profile of the repository's config
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Confine the setup and the checks; offline also takes the checks' network away
    #[arg(long, value_name = "MODE", value_parser = choice::<CheckSandbox>(&["off", "on", "offline"]))]
    pub sandbox: Option<CheckSandbox>,
}

#[derive(Args)]
pub struct RecheckArgs {
    /// Also undo each hunk of code in turn, to see which ones a test needs
    #[arg(long)]
    pub hunks: bool,
    /// Run every tree anew, whatever has been cached
    #[arg(long)]
    pub rerun: bool,
    /// From now on, let this test fail as long as it fails on the base too; may be repeated
    #[arg(long = "known-failure", value_name = "TEST")]
    pub known_failures: Vec<String>,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Any folder of the repository
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Compare with where the head left this ref; the repository's default branch by default
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Check this commit instead of the working tree
    #[arg(long, value_name = "REF")]
    pub head: Option<String>,
    #[command(flatten)]
    pub checks: CheckArgs,
    #[command(flatten)]
    pub depth: RecheckArgs,
    /// Take back the --known-failure of this test; may be repeated
    #[arg(long = "forget-failure", value_name = "TEST", conflicts_with = "validate")]
    pub forgotten_failures: Vec<String>,
    /// How long --hunks may take; 10 by default
    #[arg(long, value_name = "N", value_parser = positive)]
    pub hunk_minutes: Option<f64>,
    /// How long each command may take, unless its profile says; 1800 by default
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
    /// If the change is flagged, accept it for this tree, with a note that says why
    #[arg(long, value_name = "NOTE")]
    pub accept: Option<String>,
    /// Only try the setup and the checks on the base, by default the checked-out commit
    #[arg(long, conflicts_with_all = ["head", "hunks", "accept", "markdown", "known_failures"])]
    pub validate: bool,
    /// Print the evidence as Markdown, for a pull request
    #[arg(long)]
    pub markdown: bool,
    /// Show all that the commands print
    #[arg(long, short)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct AcceptArgs {
    #[command(flatten)]
    pub run: RunName,
    /// Why the change is right as it is
    #[arg(long, short = 'm', value_name = "TEXT")]
    pub note: Option<String>,
}
