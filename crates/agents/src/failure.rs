//! Why a turn or a probe failed. Codes decide the kind; wording counts only where a CLI gives none.

use muster_process::ProcessError;
use muster_protocol::{Error, ErrorCode, Timestamp, clip};

use crate::reset_time;

const MESSAGE_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    Cancelled,
    SignedOut,
    UsageLimit {
        resets_at: Option<Timestamp>,
    },
    /// The turn spent what its request allowed.
    CostLimit,
    /// The same turn may work in a moment.
    Transient,
    /// The CLI said nothing for too long.
    Stalled,
    /// The session cannot be resumed, but a new one may work.
    LostSession,
    Incompatible,
    NotInstalled,
    Other,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub hint: Option<String>,
}

const USAGE_LIMIT: &[&str] = &[
    "usage limit",
    "usage_limit",
    "spend limit",
    "insufficient_quota",
    "exceeded your current quota",
    "daily quota",
    "exhausted your",
    "credit balance",
    "insufficient credit",
    "insufficient balance",
];
const SIGNED_OUT: &[&str] = &[
    "authentication required",
    "authentication_error",
    "failed to authenticate",
    "not authenticated",
    "unauthenticated",
    "unauthorized",
    "not logged in",
    "invalid api key",
    "invalid x-api-key",
    "incorrect api key",
    "api key is missing",
    "api key not valid",
    "invalid auth method",
];
const INCOMPATIBLE: &[&str] = &[
    "unknown option",
    "unknown argument",
    "unexpected argument",
    "unrecognized subcommand",
    "unknown variant",
];
const TRANSIENT: &[&str] = &[
    "overloaded",
    "rate limit",
    "rate_limit",
    "too many requests",
    "internal server error",
    "service unavailable",
    "bad gateway",
    "connection reset",
    "connection refused",
    "econnreset",
    "socket hang up",
    "fetch failed",
    "stream disconnected",
    "timed out",
];

/// How CLIs word a usage limit when they pass it off as the agent's answer.
const LIMIT_OPENINGS: &[&str] =
    &["claude ai usage limit reached", "claude usage limit reached", "usage limit reached"];
const LIMIT_NOTICE_BYTES: usize = 300;

impl FailureKind {
    pub(crate) fn of_status(status: i64) -> Option<Self> {
        match status {
            401 => Some(Self::SignedOut),
            402 => Some(Self::UsageLimit { resets_at: None }),
            408 | 429 | 500..=599 => Some(Self::Transient),
            _ => None,
        }
    }

    /// The kind of an error that has at most an HTTP status. A usage limit shares 429 with a
    /// short rate limit, so its wording comes first.
    pub(crate) fn of_error(status: Option<i64>, message: &str) -> Self {
        let lower = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        if says(USAGE_LIMIT) {
            Self::usage_limit(None, message)
        } else if let Some(kind) = status.and_then(Self::of_status) {
            kind
        } else if says(SIGNED_OUT) {
            Self::SignedOut
        } else if says(TRANSIENT) {
            Self::Transient
        } else {
            Self::Other
        }
    }

    /// The kind of what a CLI said when it refused to start working.
    pub(crate) fn of_refusal(message: &str) -> Self {
        let lower = message.to_lowercase();
        if INCOMPATIBLE.iter().any(|phrase| lower.contains(phrase)) {
            Self::Incompatible
        } else {
            Self::of_error(None, message)
        }
    }

    /// With the reset that the CLI stated in Unix seconds, or else the one in its message.
    pub(crate) fn usage_limit(stated: Option<i64>, message: &str) -> Self {
        let stated = stated.map(|seconds| Timestamp::from_millis(seconds.saturating_mul(1000)));
        Self::UsageLimit {
            resets_at: stated.or_else(|| reset_time::find(message, &jiff::ZonedDateTime::now())),
        }
    }
}

/// Whether a whole answer is a CLI's notice of a usage limit, not an agent's words about one.
pub(crate) fn is_limit_notice(answer: &str) -> bool {
    let notice = answer.trim();
    if notice.len() > LIMIT_NOTICE_BYTES || notice.contains('\n') {
        return false;
    }
    let notice = notice.to_lowercase().replace('’', "'");
    let hit = ["you've hit your ", "you've reached your "].iter().any(|s| notice.starts_with(s));
    let resets = ["usage limit", "limit · reset"].iter().any(|phrase| notice.contains(phrase));
    (hit && resets) || LIMIT_OPENINGS.iter().any(|opening| notice.starts_with(opening))
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl AsRef<str>) -> Self {
        Self { kind, message: clip(message.as_ref().trim(), MESSAGE_BYTES), hint: None }
    }

    pub(crate) fn other(message: impl AsRef<str>) -> Self {
        Self::new(FailureKind::Other, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(FailureKind::Cancelled, "The turn was stopped.")
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// For a failed resume. CLIs have no common code for a missing session, so whatever has no
    /// other explanation counts as one.
    pub(crate) fn or_lost_session(self) -> Self {
        match self.kind {
            FailureKind::Other => Self { kind: FailureKind::LostSession, ..self },
            _ => self,
        }
    }
}

impl From<ProcessError> for Failure {
    fn from(error: ProcessError) -> Self {
        if matches!(error, ProcessError::NotFound { .. }) {
            return Self::new(FailureKind::NotInstalled, error.to_string());
        }
        Error::from(error).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { hint: error.hint, ..Self::other(error.message) }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self { hint: failure.hint, ..Self::new(ErrorCode::AgentUnavailable, failure.message) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_notice_is_told_from_an_answer_about_limits() {
        for notice in [
            "Claude AI usage limit reached|1798180314",
            "You've hit your 5-hour limit · resets 6:31am (UTC)",
            "You’ve hit your usage limit. Try again at 6:23 AM.\n",
        ] {
            assert!(is_limit_notice(notice), "{notice}");
        }
        for answer in [
            "I added the message \"You've hit your usage limit\" to the page.",
            "Usage limit reached is now shown in red.\n\nThe tests pass.",
            "You've hit your recursion limit because the base case was missing.",
        ] {
            assert!(!is_limit_notice(answer), "{answer}");
        }
    }

    #[test]
    fn a_spent_quota_is_not_retried_though_it_shares_its_status_with_a_rate_limit() {
        let quota = FailureKind::of_error(Some(429), "You have exhausted your daily quota.");
        assert_eq!(quota, FailureKind::UsageLimit { resets_at: None });
        assert_eq!(FailureKind::of_error(Some(429), "Slow down."), FailureKind::Transient);
    }
}
