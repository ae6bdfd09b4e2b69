//! One module per feature. Each lists its routes, with the action that guards each, at its top.

mod about;
mod agents;
mod events;
mod evidence;
mod machines;
mod projects;
mod repositories;
mod reviews;
mod roster;
mod runs;
pub(crate) mod sign_in;
mod start;
pub(crate) mod tokens;

use crate::http::Routes;

pub(crate) fn routes() -> Routes {
    let workspace = tokens::routes()
        .merge(projects::routes())
        .merge(repositories::routes())
        .merge(machines::routes())
        .merge(agents::routes())
        .merge(start::routes())
        .merge(runs::routes())
        .merge(reviews::routes())
        .merge(evidence::routes())
        .merge(events::routes());
    about::routes().merge(sign_in::routes()).merge(workspace.in_workspace())
}
