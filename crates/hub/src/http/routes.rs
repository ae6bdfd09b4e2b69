//! The table of routes. The router and the OpenAPI document are both made from it, and there is no
//! way to add a route without saying who may call it.

use axum::{Router, middleware::from_fn_with_state};
use utoipa::openapi::{OpenApi, Paths, Ref, path::Operation};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::{
    Hub,
    access::{Action, guard},
};

const WORKSPACE: &str = "/api/v1/workspaces/{workspaceId}";

/// The status of each failure, its name in the document, and what it means.
pub(super) const FAILURES: [(u16, &str, &str); 11] = [
    (400, "Invalid", "Bad input, cursor or ref."),
    (401, "Unauthenticated", "No credential, or one that has ended."),
    (403, "Forbidden", "Not allowed for this caller, Host or Origin."),
    (404, "NotFound", "Absent, or hidden from this caller."),
    (409, "Conflict", "It does not fit the present state."),
    (413, "TooLarge", "Over a limit."),
    (422, "Unusable", "The repository, its configuration or the agent cannot be used."),
    (500, "Failed", "Muster, git or the database failed."),
    (503, "MachineOffline", "The machine is not linked."),
    (504, "MachineTimeout", "The machine did not answer in time."),
    (507, "StorageFull", "The disk is full."),
];
const OPEN_FAILURES: &[u16] = &[400, 403, 500, 507];
const STORE_FAILURES: &[u16] = &[400, 401, 403, 404, 413, 500, 507];

#[derive(Default)]
pub(crate) struct Routes(OpenApiRouter<Hub>);

type Route = UtoipaMethodRouter<Hub>;

impl Routes {
    /// A route that needs no credential.
    pub fn open(self, mut route: Route) -> Self {
        operations(&mut route.1).for_each(|operation| operation.security = Some(Vec::new()));
        self.with(route, OPEN_FAILURES)
    }

    /// A route that the hub answers by itself.
    pub fn answered(self, action: Action, route: Route) -> Self {
        self.with(guarded(action, route), STORE_FAILURES)
    }

    /// A route that asks a machine.
    pub fn relayed(self, action: Action, route: Route) -> Self {
        self.with(guarded(action, route), &FAILURES.map(|(status, ..)| status))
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
        for operation in operations(&mut route.1) {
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

fn guarded(action: Action, (schemas, paths, handler): Route) -> Route {
    (schemas, paths, handler.route_layer(from_fn_with_state(action, guard)))
}

fn operations(paths: &mut Paths) -> impl Iterator<Item = &mut Operation> {
    let items = paths.paths.values_mut();
    items
        .flat_map(|item| {
            [&mut item.get, &mut item.put, &mut item.post, &mut item.patch, &mut item.delete]
        })
        .flatten()
}
