//! Parses the values of `--since`, `--until` and `--before`, such as `7d` or `2026-07-03`.

use std::time::SystemTime;

use anyhow::{Context, Result};
use chrono::{NaiveDate, NaiveTime, TimeDelta};

use crate::config::Zone;
use crate::session::Time;

/// Returns the moment when a period starts: a span back from now, or the start of a day in the
/// notes' zone.
pub fn start(flag: &str, text: &str, zone: Zone) -> Result<Time> {
    let time = span_ago(text).or_else(|| midnight(day(text, zone)?, zone));
    time.with_context(|| usage(flag, text))
}

/// Returns the first moment after a period. A day is included, so that is the start of the next
/// one.
pub fn end(flag: &str, text: &str, zone: Zone) -> Result<Time> {
    let time = span_ago(text).or_else(|| midnight(day(text, zone)?.succ_opt()?, zone));
    time.with_context(|| usage(flag, text))
}

fn usage(flag: &str, text: &str) -> String {
    format!(
        "{flag} {text}: use a span such as 12h, 7d or 4w, a date such as 2026-07-03, \
         today or yesterday"
    )
}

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

fn day(text: &str, zone: Zone) -> Option<NaiveDate> {
    let today = zone.local(SystemTime::now().into()).date_naive();
    match text.to_ascii_lowercase().as_str() {
        "today" => Some(today),
        "yesterday" => today.pred_opt(),
        date => date.parse().ok(),
    }
}

fn midnight(day: NaiveDate, zone: Zone) -> Option<Time> {
    let in_utc = day.and_time(NaiveTime::MIN).and_utc();
    // The offset is looked up twice, because daylight saving may start or end between midnight in
    // UTC and local midnight.
    let estimate = in_utc.checked_sub_signed(offset_at(in_utc, zone))?;
    in_utc.checked_sub_signed(offset_at(estimate, zone))
}

fn offset_at(time: Time, zone: Zone) -> TimeDelta {
    TimeDelta::seconds(zone.local(time).offset().local_minus_utc().into())
}
