//! What a reviewer has seen and said. Both are tied to content, of which Muster keeps its own copy:
//! git forgets a version after a rebase, and never knew one that was not committed.

pub(crate) mod anchors;
pub(crate) mod kept;
pub(crate) mod marks;
mod seen;
