//! The hub over real HTTP, on both stores, with a scripted daemon on its link.

#![cfg(test)]

mod access;
mod agents;
mod comments;
mod daemon;
mod document;
mod events;
mod input;
mod reviews;
mod runs;
mod served;
mod sign_in;
