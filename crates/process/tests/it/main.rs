#![allow(clippy::unwrap_used)]

mod lines;
mod reaping;
