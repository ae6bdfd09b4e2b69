//! Who decides an action that a CLI asks about. A yes covers that one action and nothing later.

use muster_protocol::{Ask, Trust};
use serde_json::Value;

/// A CLI's request for permission, with the message that gives each answer.
#[derive(Debug)]
pub(crate) struct Question {
    /// The CLI's id for the request, by which it can withdraw it.
    pub id: Value,
    /// The tool call that it is about.
    pub item: String,
    pub title: String,
    pub detail: String,
    /// The least trust that allows it unasked. Without one, only a person can.
    pub needs: Option<Trust>,
    pub allow: Value,
    pub decline: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    Allow,
    Decline,
    AskPerson,
}

pub(crate) fn rule(trust: Trust, ask: Ask, needs: Option<Trust>) -> Ruling {
    let within_trust = needs.is_some_and(|needed| needed <= trust);
    match (ask, within_trust) {
        (Ask::Always, _) | (Ask::BeyondTrust, false) => Ruling::AskPerson,
        (Ask::Never | Ask::BeyondTrust, true) => Ruling::Allow,
        (Ask::Never, false) => Ruling::Decline,
    }
}
