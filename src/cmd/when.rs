//! Parses the values of `--since`, `--until` and `--before`, such as `7d` or `2026-07-03`.
//!
//! A value is a span, which counts back from now, or a day, which is read in the time zone that the
//! notes use.

use std::time::SystemTime;

use anyhow::{Context, Result};
use chrono::{NaiveDate, NaiveTime, TimeDelta};

use crate::config::Zone;
use crate::session::Time;

/// Parses `text` as the start of a period. A span gives the moment that long ago, and a day gives
/// the midnight at which it begins. `flag` is the flag's name, for the error message.
pub fn start(flag: &str, text: &str, zone: Zone) -> Result<Time> {
    let time = span_ago(text).or_else(|| local_midnight(parse_day(text, zone)?, zone));
    time.with_context(|| usage_error(flag, text))
}

/// Parses `text` as the exclusive end of a period. It differs from [`start`] only for a day, which
/// gives the midnight at which that day ends, so that `--until today` includes today.
pub fn end(flag: &str, text: &str, zone: Zone) -> Result<Time> {
    let time = span_ago(text).or_else(|| local_midnight(parse_day(text, zone)?.succ_opt()?, zone));
    time.with_context(|| usage_error(flag, text))
}

fn usage_error(flag: &str, text: &str) -> String {
    format!(
        "{flag} {text}: use a span such as 12h, 7d or 4w, a date such as 2026-07-03, \
         today or yesterday"
    )
}

/// Returns the moment that lies a span such as `12h`, `7d` or `4w` before now.
fn span_ago(text: &str) -> Option<Time> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let hours_per_unit = match unit {
        "h" => 1,
        "d" => 24,
        "w" => 24 * 7,
        _ => return None,
    };
    let count: u32 = count.parse().ok()?;
    let span = TimeDelta::try_hours(i64::from(count) * hours_per_unit)?;
    Time::from(SystemTime::now()).checked_sub_signed(span)
}

fn parse_day(text: &str, zone: Zone) -> Option<NaiveDate> {
    let today = zone.local(SystemTime::now().into()).date_naive();
    match text.to_ascii_lowercase().as_str() {
        "today" => Some(today),
        "yesterday" => today.pred_opt(),
        date => date.parse().ok(),
    }
}

/// Returns the moment at which `day` begins in `zone`.
fn local_midnight(day: NaiveDate, zone: Zone) -> Option<Time> {
    let utc_midnight = day.and_time(NaiveTime::MIN).and_utc();
    // The offset is looked up twice, because daylight saving may start or end between midnight in
    // UTC and local midnight.
    let estimate = utc_midnight.checked_sub_signed(utc_offset_at(utc_midnight, zone))?;
    let corrected = utc_midnight.checked_sub_signed(utc_offset_at(estimate, zone))?;
    // Where the clocks skip midnight, one of the two moments still falls on the day before.
    let on_the_day =
        [estimate, corrected].into_iter().filter(|&it| zone.local(it).date_naive() == day);
    Some(on_the_day.min().unwrap_or(corrected))
}

fn utc_offset_at(time: Time, zone: Zone) -> TimeDelta {
    TimeDelta::seconds(zone.local(time).offset().local_minus_utc().into())
}

#[cfg(test)]
#[test]
fn a_day_starts_at_its_first_moment_also_when_the_clocks_change() {
    for (zone, day, expected) in [
        ("America/Santiago", "2026-09-06", "2026-09-06T01:00:00-03:00"),
        ("America/Santiago", "2026-04-05", "2026-04-05T00:00:00-04:00"),
        ("Asia/Beirut", "2026-03-29", "2026-03-29T01:00:00+03:00"),
        ("Australia/Sydney", "2026-10-04", "2026-10-04T00:00:00+10:00"),
    ] {
        let zone = Zone::parse(zone).unwrap();
        assert_eq!(zone.local(start("--since", day, zone).unwrap()).to_rfc3339(), expected);
    }
}
