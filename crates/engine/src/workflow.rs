use futures_util::future::BoxFuture;

use crate::{Halt, Runner};

/// Must call the same primitives with the same keys when it is given the same outcomes.
pub type Recipe = fn(Runner) -> BoxFuture<'static, Result<(), Halt>>;

#[derive(Debug)]
pub struct Workflow {
    pub name: &'static str,
    /// Raise it when a recipe's keys change meaning. A run from another version is not replayed;
    /// it goes on from its last commit through `follow_up`.
    pub version: u32,
    pub roles: &'static [Role],
    /// Works on the task.
    pub run: Recipe,
    /// Works on whatever comes after: a reply, or conflicts to resolve.
    pub follow_up: Recipe,
}

#[derive(Debug)]
pub struct Role {
    pub name: &'static str,
}
