//! What a guest, who is any reader but the machine's owner, is told of the machine.

use muster_protocol::{Error, ErrorCode};

/// Whether a word of `text` starts like an absolute path.
pub(crate) fn names_a_place(text: &str) -> bool {
    text.split([' ', '\n', '\t', '"', '\'', '`', '(', '=', ':']).any(|word| word.starts_with('/'))
}

/// `error` without what it says of where things are.
pub fn for_guest(error: Error) -> Error {
    let message = match error.code {
        // These repeat only what the reader sent.
        ErrorCode::InvalidRequest | ErrorCode::UnknownRef | ErrorCode::NotFound => return error,
        _ if !error.hint.iter().chain([&error.message]).any(|text| names_a_place(text)) => {
            return error;
        }
        ErrorCode::RepositoryMissing => "The folder under review is no longer there.",
        ErrorCode::NotGit => "The folder under review is not a git repository that can be read.",
        ErrorCode::InvalidTarget => "The machine no longer shows this folder.",
        _ => "The machine could not read this review.",
    };
    Error::new(error.code, message).with_hint("Its owner is told why on opening the review.")
}
