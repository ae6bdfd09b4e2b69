//! Reads when a usage limit resets from a CLI's prose. The answer is never too early: a time given
//! to the minute means the end of that minute.

use jiff::{
    SignedDuration, ZonedDateTime,
    civil::{Date, Time},
    fmt::strtime,
    tz::TimeZone,
};
use muster_protocol::Timestamp;

const LEADS: [&str; 3] = ["try again ", "resets ", "reset "];

pub(crate) fn find(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let millis = unix_seconds(message).or_else(|| in_words(message, now))?.as_millisecond();
    Some(Timestamp::from_millis(millis))
}

/// As in "usage limit reached|1798180314".
fn unix_seconds(message: &str) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_second(message.rsplit_once('|')?.1.trim().parse().ok()?).ok()
}

fn in_words(message: &str, now: &ZonedDateTime) -> Option<jiff::Timestamp> {
    let lower = message.to_ascii_lowercase();
    let rest = LEADS.iter().find_map(|lead| Some(lower.rsplit_once(lead)?.1))?;
    let sentence = rest.split(". ").next()?.trim().trim_end_matches('.');
    match sentence.strip_prefix("in ").or_else(|| sentence.strip_prefix("after ")) {
        Some(span) => Some(now.checked_add(span.parse::<jiff::Span>().ok()?).ok()?.timestamp()),
        None => on_the_clock(sentence, now),
    }
}

/// As in "at 6:23 AM", "at Dec 26th, 2026 6:23 AM" or "Dec 26, 7pm (Europe/Paris)".
fn on_the_clock(sentence: &str, now: &ZonedDateTime) -> Option<jiff::Timestamp> {
    let (when, zone) = match sentence.split_once('(') {
        Some((when, zone)) => (when, TimeZone::get(zone.split(')').next()?).ok()?),
        None => (sentence, now.time_zone().clone()),
    };
    let now = now.with_time_zone(zone.clone());
    let when = when.replace(" am", "am").replace(" pm", "pm");
    let mut words: Vec<_> = when.split([' ', ',']).collect();
    words.retain(|word| !["", "at", "on"].contains(word));
    let (time, date) = words.split_last()?;
    let time = ["%I:%M%p", "%I%p"].iter().find_map(|form| Time::strptime(form, time).ok())?;

    let candidates = match date {
        [] => [now.date(), now.date().tomorrow().ok()?],
        [month, day] => [date_of(month, day, now.year())?, date_of(month, day, now.year() + 1)?],
        [month, day, year] => [date_of(month, day, year.parse().ok()?)?; 2],
        _ => return None,
    };
    let end_of_minute = |date: Date| {
        let start = date.to_datetime(time).to_zoned_datetime(zone.clone()).ok()?.timestamp();
        start.checked_add(SignedDuration::from_mins(1)).ok()
    };
    candidates.into_iter().filter_map(end_of_minute).find(|reset| *reset > now.timestamp())
}

fn date_of(month: &str, day: &str, year: i16) -> Option<Date> {
    let month = strtime::parse("%b", month).ok()?.month()?;
    Date::new(year, month, day.trim_end_matches(char::is_alphabetic).parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wording_gives_its_instant() {
        let now: ZonedDateTime = "2026-12-25T07:00:30+01:00[+01:00]".parse().unwrap();
        for (message, expected) in [
            ("Claude AI usage limit reached|1798180314", Some("2026-12-25T06:31:54Z")),
            ("You've hit your 5-hour limit · resets 6:31am (UTC)", Some("2026-12-25T06:32:00Z")),
            ("Weekly limit · resets Jan 2, 7pm (UTC)", Some("2027-01-02T19:01:00Z")),
            ("Buy credits or try again at 6:23 AM.", Some("2026-12-26T05:24:00Z")),
            ("Try again at 7:00 AM. Sorry.", Some("2026-12-25T06:01:00Z")),
            ("Try again at Dec 31st, 2026 12:05 PM.", Some("2026-12-31T11:06:00Z")),
            ("Try again in 2 days 3 hours 5 minutes.", Some("2026-12-27T09:05:30Z")),
            ("Your quota will reset after 1h2m3s.", Some("2026-12-25T07:02:33Z")),
            ("Try again later.", None),
            ("It resets 7pm (Nowhere/Land)", None),
        ] {
            let found = find(message, &now).map(|reset| reset.to_string());
            assert_eq!(found.as_deref(), expected, "{message}");
        }
    }
}
