//! What a handler has the guard write in the audit log, before the caller hears that it is done.

use std::convert::Infallible;

use axum::{
    http::StatusCode,
    response::{IntoResponse, IntoResponseParts, Response, ResponseParts},
};
use muster_protocol::MachineId;

/// Alone, it answers with no content.
#[derive(Clone)]
pub(crate) struct Audit {
    /// It follows the person's name, as in "made ada a reviewer".
    pub(super) detail: String,
    pub(super) machine: Option<MachineId>,
}

impl Audit {
    pub fn new(detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), machine: None }
    }

    pub fn on(machine: &MachineId, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), machine: Some(machine.clone()) }
    }
}

impl IntoResponseParts for Audit {
    type Error = Infallible;

    fn into_response_parts(self, mut parts: ResponseParts) -> Result<ResponseParts, Infallible> {
        parts.extensions_mut().insert(self);
        Ok(parts)
    }
}

impl IntoResponse for Audit {
    fn into_response(self) -> Response {
        (self, StatusCode::NO_CONTENT).into_response()
    }
}
