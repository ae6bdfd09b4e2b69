#![allow(clippy::unwrap_used)]

mod lines;
mod reaping;
mod sandbox;
