//! The value of `--since` and `--before`.

use std::time::SystemTime;

use anyhow::{Context, Result};
use chrono::{NaiveDate, NaiveTime, TimeDelta};

use crate::config::Zone;
use crate::session::Time;

/// A span back from now, or the start of a day in the notes' zone.
pub fn parse(flag: &str, text: &str, zone: Zone) -> Result<Time> {
    let span = || {
        let hours = match text.chars().last()? {
            'h' => 1,
            'd' => 24,
            'w' => 24 * 7,
            _ => return None,
        };
        let count: u32 = text[..text.len() - 1].parse().ok()?;
        Time::from(SystemTime::now())
            .checked_sub_signed(TimeDelta::try_hours(i64::from(count) * hours)?)
    };
    let day = || {
        let midnight = text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc();
        let offset_at =
            |time| TimeDelta::seconds(zone.local(time).offset().local_minus_utc().into());
        // Twice, because the offset at local midnight may not be the one at UTC's.
        midnight.checked_sub_signed(offset_at(midnight.checked_sub_signed(offset_at(midnight))?))
    };
    span().or_else(day).with_context(|| {
        format!("{flag} {text}: use a span such as 12h, 7d or 4w, or a date such as 2026-07-03")
    })
}
