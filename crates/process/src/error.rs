use std::{io, path::PathBuf};

use muster_protocol::{Error, ErrorCode};

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("`{name}` was not found{}.", looked_in(searched))]
    NotFound { name: String, searched: Vec<PathBuf> },
    #[error("`{name}` could not start: {cause}.")]
    Start { name: String, cause: io::Error },
    #[error("Muster could not record the program `{name}`: {cause}.")]
    Record { name: String, cause: io::Error },
    #[error("No sandbox works on this machine: {reasons}.")]
    NoSandbox { reasons: String },
    #[error("The sandbox for `{name}` could not start: {cause}.")]
    Sandbox { name: String, cause: io::Error },
}

const SANDBOX_REMEDY: &str = if cfg!(target_os = "macos") {
    "Start Muster outside any other sandbox, since Seatbelt does not nest."
} else {
    "Install bubblewrap (`sudo apt install bubblewrap`) and allow it user namespaces, or use \
     Linux 6.2 or newer with Landlock."
};

fn looked_in(folders: &[PathBuf]) -> String {
    let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
    if folders.is_empty() { String::new() } else { format!(" in {}", folders.join(", ")) }
}

impl From<ProcessError> for Error {
    fn from(error: ProcessError) -> Self {
        match &error {
            ProcessError::NotFound { .. } => Self::internal(error.to_string())
                .with_hint("Install it, or add its folder to PATH."),
            ProcessError::NoSandbox { .. } => {
                Self::new(ErrorCode::Conflict, error.to_string()).with_hint(SANDBOX_REMEDY)
            }
            ProcessError::Sandbox { .. } => Self::internal(error.to_string()),
            ProcessError::Start { name, cause } | ProcessError::Record { name, cause } => {
                Self::io(&format!("start `{name}`"), cause)
            }
        }
    }
}
