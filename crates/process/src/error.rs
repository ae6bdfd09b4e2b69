use std::{io, path::PathBuf};

use muster_protocol::Error;

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("`{name}` was not found{}.", looked_in(searched))]
    NotFound { name: String, searched: Vec<PathBuf> },
    #[error("`{name}` could not start: {cause}.")]
    Start { name: String, cause: io::Error },
    #[error("Muster could not record the program `{name}`: {cause}.")]
    Record { name: String, cause: io::Error },
}

fn looked_in(folders: &[PathBuf]) -> String {
    let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
    if folders.is_empty() { String::new() } else { format!(" in {}", folders.join(", ")) }
}

impl From<ProcessError> for Error {
    fn from(error: ProcessError) -> Self {
        match &error {
            ProcessError::NotFound { .. } => Self::internal(error.to_string())
                .with_hint("Install it, or add its folder to PATH."),
            ProcessError::Start { name, cause } | ProcessError::Record { name, cause } => {
                Self::io(&format!("start `{name}`"), cause)
            }
        }
    }
}
