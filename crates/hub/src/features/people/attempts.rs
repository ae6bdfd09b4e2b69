//! Limits guessing at passwords. An attempt counts before its password is looked at, so that many
//! at once get no further, and is given back if it was right.

use std::{collections::HashMap, net::IpAddr, time::Duration};

use muster_protocol::{Error, ErrorCode, clip, limit::NAME_BYTES};
use parking_lot::Mutex;
use tokio::time::Instant;

const WINDOW: Duration = Duration::from_secs(5 * 60);
/// The widest is for a name from anywhere, so that a stranger cannot easily lock its owner out.
const FOR_NAME_AT_ADDRESS: u32 = 10;
const FOR_ADDRESS: u32 = 50;
const FOR_NAME: u32 = 100;
/// Beyond this, what has expired is swept out.
const REMEMBERED: usize = 10_000;

type Key = (Option<IpAddr>, Option<String>);

#[derive(Default)]
pub(crate) struct Attempts(Mutex<HashMap<Key, (Instant, u32)>>);

fn limits(from: IpAddr, name: &str) -> [(Key, u32); 3] {
    // One IPv6 network has all the addresses that it likes.
    let from = match from.to_canonical() {
        IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
        address @ IpAddr::V4(_) => address,
    };
    let name = clip(&name.to_lowercase(), NAME_BYTES);
    [
        ((Some(from), Some(name.clone())), FOR_NAME_AT_ADDRESS),
        ((Some(from), None), FOR_ADDRESS),
        ((None, Some(name)), FOR_NAME),
    ]
}

impl Attempts {
    pub(super) fn count(&self, from: IpAddr, name: &str) -> Result<(), Error> {
        let (mut known, limits) = (self.0.lock(), limits(from, name));
        if known.len() > REMEMBERED {
            known.retain(|_, (since, _)| since.elapsed() < WINDOW);
        }
        for (key, limit) in &limits {
            match known.get(key) {
                Some((since, _)) if since.elapsed() >= WINDOW => drop(known.remove(key)),
                Some((since, count)) if count >= limit => {
                    let seconds = WINDOW.saturating_sub(since.elapsed()).as_secs() + 1;
                    return Err(Error::new(ErrorCode::RateLimited, "Too many wrong passwords.")
                        .with_hint(format!("Try again in {seconds} seconds.")));
                }
                Some(_) | None => {}
            }
        }
        for (key, _) in limits {
            known.entry(key).or_insert((Instant::now(), 0)).1 += 1;
        }
        Ok(())
    }

    pub(super) fn give_back(&self, from: IpAddr, name: &str) {
        let mut known = self.0.lock();
        for (key, _) in limits(from, name) {
            known.entry(key).and_modify(|(_, count)| *count = count.saturating_sub(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn guesses_are_limited_by_name_and_by_address_until_the_window_ends() {
        let (attempts, from) = (Attempts::default(), |last| IpAddr::from([192, 0, 2, last]));
        let allowed = |tries: &mut dyn Iterator<Item = (u8, String)>| {
            tries.filter(|(last, name)| attempts.count(from(*last), name).is_ok()).count()
        };
        assert_eq!(allowed(&mut (0..30).map(|_| (1, "Ada".to_owned()))), 10);
        assert_eq!(allowed(&mut (0..99).map(|name| (1, name.to_string()))), 40);
        assert_eq!(allowed(&mut (2..200).map(|last| (last, "ada".to_owned()))), 90);
        tokio::time::advance(WINDOW).await;
        for _ in 0..200 {
            attempts.count(from(1), "ada").unwrap();
            attempts.give_back(from(1), "ada");
        }
    }
}
