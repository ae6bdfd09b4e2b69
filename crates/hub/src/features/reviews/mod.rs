//! Reviews. An id resolves to a machine and a target there; no path or repository ever comes from
//! the reader, and only the machine's owner may look beyond the review's own commits.

mod change;
mod comments;
mod directory;
mod folders;
mod prompt;
mod send;

use axum::{RequestPartsExt, extract::FromRequestParts, http::request::Parts};
use muster_protocol::{
    Comparison, Error, Scope,
    link::{DaemonRequest, Reading, Request},
};
use muster_store::{MachineRecord, ReviewRecord};

use crate::{
    Hub,
    access::{Action, Caller, Standing, require},
    http::{Answer, Failure, Params, Routes, bug},
};

pub(super) fn routes() -> Routes {
    folders::routes()
        .merge(change::routes())
        .merge(directory::routes())
        .merge(comments::routes())
        .merge(send::routes())
}

/// Somebody at a review, with a comparison that they may make.
struct Reader {
    hub: Hub,
    caller: Caller,
    machine: MachineRecord,
    review: ReviewRecord,
    comparison: Comparison,
}

impl FromRequestParts<Hub> for Reader {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, hub: &Hub) -> Answer<Self> {
        let Params::<Comparison>(comparison) = request.extract().await?;
        let found = &mut request.extensions;
        let Comparison { scope, base_ref, head_ref, commit, .. } = &comparison;
        if base_ref.is_some()
            || head_ref.is_some()
            || commit.is_some()
            || scope.is_some_and(|scope| scope != Scope::Branch)
        {
            require(Action::UseMachine, *found.get::<Standing>().ok_or_else(bug)?, "review")?;
        }
        Ok(Self {
            hub: hub.clone(),
            caller: found.remove().ok_or_else(bug)?,
            machine: found.remove().ok_or_else(bug)?,
            review: found.remove().ok_or_else(bug)?,
            comparison,
        })
    }
}

impl Reader {
    async fn ask<R>(&self, request: impl FnOnce(Reading) -> R) -> Result<R::Reply, Error>
    where
        R: Request<Envelope = DaemonRequest>,
    {
        let reading = Reading {
            review: self.review.id.clone(),
            target: self.review.target.clone(),
            reader: self.caller.member.id.clone(),
            comparison: self.comparison.clone(),
        };
        self.hub.links.ask(&self.machine, request(reading)).await
    }
}
