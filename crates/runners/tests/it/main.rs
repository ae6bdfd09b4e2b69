//! Runs the real test runners on tiny projects.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod any_runner;
mod detect;
mod go;
mod javascript;
mod project;
mod python;
mod rust;
