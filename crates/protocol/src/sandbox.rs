//! How far a program is kept from the rest of its machine.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The sandbox that was really in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SandboxLevel {
    #[default]
    None,
    Landlock,
    Bubblewrap,
    Seatbelt,
}

impl SandboxLevel {
    /// As it is written in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "no sandbox",
            Self::Landlock => "Landlock",
            Self::Bubblewrap => "bubblewrap",
            Self::Seatbelt => "Seatbelt",
        }
    }
}

/// Whether checks run in the sandbox, from least to most confined.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum CheckSandbox {
    #[default]
    Off,
    On,
    /// Checks get no network. The setup keeps it, since it installs packages.
    Offline,
}
