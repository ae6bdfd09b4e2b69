//! How agents name a conversation: `#all`, `dm:@ada`, either with a thread's short id after it, or
//! `task:tsk_…`.

use std::{fmt, str::FromStr};

use muster_protocol::{Error, TaskId, clip, limit::NAME_BYTES};

use super::mentions::is_in_name;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Channel { name: String, thread: Option<u64> },
    Dm { name: String, thread: Option<u64> },
    Task(TaskId),
}

/// A name as it stands in a target. A board is named after its project, which may be any text.
pub(super) fn slug(name: &str) -> String {
    name.to_lowercase().chars().map(|it| if is_in_name(it) { it } else { '-' }).collect()
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || {
            Error::invalid(format!("`{}` is not a target.", clip(text, NAME_BYTES))).with_hint(
                "Write it in full, as `#all:0000012e`, `dm:@ada` or `dm:@ada:0000012e`. \
                 A bare id does not do.",
            )
        };
        let parts = |place: &str| {
            let (name, short) = place.split_once(':').map_or((place, None), |(a, b)| (a, Some(b)));
            let is_hex =
                |short: &str| short.len() >= 8 && short.bytes().all(|it| it.is_ascii_hexdigit());
            let thread = match short {
                Some(short) => Some(u64::from_str_radix(short, 16).ok().filter(|_| is_hex(short))?),
                None => None,
            };
            (!name.is_empty()).then(|| (slug(name), thread))
        };
        let text = text.trim();
        let target = if let Some(place) = text.strip_prefix('#') {
            parts(place).map(|(name, thread)| Self::Channel { name, thread })
        } else if let Some(place) = text.strip_prefix("dm:@") {
            parts(place).map(|(name, thread)| Self::Dm { name, thread })
        } else {
            text.strip_prefix("task:").and_then(|id| id.parse().ok()).map(Self::Task)
        };
        target.ok_or_else(malformed)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lead, name, thread) = match self {
            Self::Channel { name, thread } => ("#", name, thread),
            Self::Dm { name, thread } => ("dm:@", name, thread),
            Self::Task(id) => return write!(f, "task:{id}"),
        };
        write!(f, "{lead}{name}")?;
        thread.map_or(Ok(()), |short| write!(f, ":{short:08x}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn bare_and_half_written_targets_are_refused() {
        for text in [
            "",
            "#",
            "all",
            "chn_1",
            "tsk_1",
            "0000012e",
            "#all:",
            "#all:12e",
            "#all:+000012e",
            "dm:ada",
        ] {
            assert!(text.parse::<Target>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whatever_a_channel_is_called_its_target_reads_back(name in "\\PC{1,12}", thread: Option<u64>, is_dm: bool) {
            let name = slug(&name);
            let target = if is_dm { Target::Dm { name, thread } } else { Target::Channel { name, thread } };
            prop_assert_eq!(target.to_string().parse::<Target>().unwrap(), target);
        }
    }
}
