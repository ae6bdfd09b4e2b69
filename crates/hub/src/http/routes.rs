//! The table of routes. The router and the OpenAPI document are both made from it, and there is no
//! way to add a route without saying who may call it.

use std::sync::Arc;

use axum::{Router, http::Method, middleware::from_fn_with_state};
use utoipa::openapi::{OpenApi, Paths, Ref, path::Operation};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::{
    Hub,
    access::{Action, Rule, guard},
};

const WORKSPACE: &str = "/api/v1/workspaces/{workspaceId}";

/// The status of each failure, its name in the document, and what it means.
pub(super) const FAILURES: [(u16, &str, &str); 12] = [
    (400, "Invalid", "Bad input, cursor or ref."),
    (401, "Unauthenticated", "No credential, or one that has ended."),
    (403, "Forbidden", "Not allowed for this caller, Host or Origin."),
    (404, "NotFound", "Absent, or hidden from this caller."),
    (409, "Conflict", "It does not fit the present state."),
    (413, "TooLarge", "Over a limit."),
    (422, "Unusable", "The repository, its configuration or the agent cannot be used."),
    (429, "RateLimited", "Too many wrong passwords."),
    (500, "Failed", "Muster, git or the database failed."),
    (503, "MachineOffline", "The machine is not linked."),
    (504, "MachineTimeout", "The machine did not answer in time."),
    (507, "StorageFull", "The disk is full."),
];
const OPEN_FAILURES: &[u16] = &[400, 403, 500, 507];
const STORE_FAILURES: &[u16] = &[400, 401, 403, 404, 409, 413, 422, 429, 500, 507];

#[derive(Default)]
pub(crate) struct Routes(OpenApiRouter<Hub>);

type Route = UtoipaMethodRouter<Hub>;

impl Routes {
    /// A route that needs no credential.
    pub fn open(self, route: Route) -> Self {
        self.with(unguarded(route), OPEN_FAILURES)
    }

    /// A route whose body is its credential: a password or an invitation.
    pub fn with_password(self, route: Route) -> Self {
        self.with(unguarded(route), STORE_FAILURES)
    }

    /// A route that the hub answers by itself.
    pub fn answered(self, action: Action, route: Route) -> Self {
        self.with(guarded(action, false, route), STORE_FAILURES)
    }

    /// A route that asks a machine.
    pub fn relayed(self, action: Action, route: Route) -> Self {
        self.with(guarded(action, false, route), &FAILURES.map(|(status, ..)| status))
    }

    /// Like [`Self::relayed`], for work that changes nothing and that hanging up cancels.
    pub fn cancellable(self, action: Action, route: Route) -> Self {
        self.with(guarded(action, true, route), &FAILURES.map(|(status, ..)| status))
    }

    pub fn merge(self, other: Self) -> Self {
        Self(self.0.merge(other.0))
    }

    /// Puts these routes under a workspace's path.
    pub fn in_workspace(self) -> Self {
        Self(OpenApiRouter::default().nest(WORKSPACE, self.0))
    }

    pub(super) fn into_parts(self) -> (Router<Hub>, OpenApi) {
        self.0.split_for_parts()
    }

    fn with(self, mut route: Route, failures: &[u16]) -> Self {
        for (_, operation) in operations(&mut route.1) {
            for (status, name, _) in
                FAILURES.iter().filter(|(status, ..)| failures.contains(status))
            {
                let response = Ref::from_response_name(*name).into();
                operation.responses.responses.insert(status.to_string(), response);
            }
        }
        Self(self.0.routes(route))
    }
}

fn unguarded(mut route: Route) -> Route {
    operations(&mut route.1).for_each(|(_, operation)| operation.security = Some(Vec::new()));
    route
}

fn guarded(action: Action, is_cancellable: bool, (schemas, mut paths, handler): Route) -> Route {
    let named = operations(&mut paths).map(|(method, operation)| {
        let [id, summary] = [&operation.operation_id, &operation.summary].map(Clone::clone);
        (method, id.unwrap_or_default(), summary.unwrap_or_default())
    });
    let rule = Arc::new(Rule { action, is_cancellable, operations: named.collect() });
    (schemas, paths, handler.route_layer(from_fn_with_state(rule, guard)))
}

fn operations(paths: &mut Paths) -> impl Iterator<Item = (Method, &mut Operation)> {
    let items = paths.paths.values_mut().flat_map(|item| {
        [
            (Method::GET, &mut item.get),
            (Method::PUT, &mut item.put),
            (Method::POST, &mut item.post),
            (Method::PATCH, &mut item.patch),
            (Method::DELETE, &mut item.delete),
        ]
    });
    items.filter_map(|(method, operation)| Some((method, operation.as_mut()?)))
}
