//! HTTP, authorization and routing.
