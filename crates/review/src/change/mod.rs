//! A change between two versions of a repository, from its fingerprint down to its lines.

pub(crate) mod compared;
mod find;
pub(crate) mod listing;
pub(crate) mod question;
pub(crate) mod rows;
pub(crate) mod state;
pub(crate) mod store;
