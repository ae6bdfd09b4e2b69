//! Reviews. An id resolves to a machine and a target there; no path or repository ever comes from
//! the reader.

mod change;
mod comments;
mod directory;
mod folders;
mod prompt;
mod reader;
mod send;

pub(super) use comments::check_remark;
pub(super) use reader::Reader;

use crate::http::Routes;

pub(super) fn routes() -> Routes {
    folders::routes()
        .merge(change::routes())
        .merge(directory::routes())
        .merge(comments::routes())
        .merge(send::routes())
}
