//! Conversations, and the agents that they call to work.

mod background;
mod channels;
pub(crate) mod dispatch;
mod messages;

pub(super) use background::briefing;
pub(super) use messages::{check_key, check_post};

use crate::http::Routes;

pub(super) fn routes() -> Routes {
    channels::routes().merge(messages::routes())
}
