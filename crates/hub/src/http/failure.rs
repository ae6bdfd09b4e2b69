//! An error as an HTTP answer. Its code alone decides the status.

use axum::{
    Extension, Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use muster_protocol::{Error, ErrorBody, ErrorCode};

pub(crate) type Answer<T> = Result<T, Failure>;

pub(crate) struct Failure(Error);

pub(crate) fn bug() -> Error {
    Error::internal("The hub hit a bug while answering. Its log has the details.")
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Self(error) = self;
        let status = StatusCode::from_u16(error.code.http_status())
            .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let challenge = (error.code == ErrorCode::Unauthenticated)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, Extension(error.clone()), Json(ErrorBody { error })).into_response()
    }
}
