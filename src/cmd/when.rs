//! The values of `--since`, `--until` and `--before`.

use std::time::SystemTime;

use anyhow::{Context, Result};
use chrono::{NaiveDate, NaiveTime, TimeDelta};

use crate::config::Zone;
use crate::session::Time;

/// A span back from now, or the start of a day in the notes' zone.
pub fn start(flag: &str, text: &str, zone: Zone) -> Result<Time> {
    parse(flag, text, zone, Some)
}

/// Like [`start`], but a day is included.
pub fn end(flag: &str, text: &str, zone: Zone) -> Result<Time> {
    parse(flag, text, zone, |day| day.succ_opt())
}

fn parse(
    flag: &str,
    text: &str,
    zone: Zone,
    boundary: fn(NaiveDate) -> Option<NaiveDate>,
) -> Result<Time> {
    let now = Time::from(SystemTime::now());
    let span = || {
        let hours = match text.chars().last()? {
            'h' => 1,
            'd' => 24,
            'w' => 24 * 7,
            _ => return None,
        };
        let count: u32 = text[..text.len() - 1].parse().ok()?;
        now.checked_sub_signed(TimeDelta::try_hours(i64::from(count) * hours)?)
    };
    let day = match &*text.to_ascii_lowercase() {
        "today" => Some(zone.local(now).date_naive()),
        "yesterday" => zone.local(now).date_naive().pred_opt(),
        date => date.parse().ok(),
    };
    span().or_else(|| midnight(boundary(day?)?, zone)).with_context(|| {
        format!(
            "{flag} {text}: use a span such as 12h, 7d or 4w, a date such as 2026-07-03, \
             today or yesterday"
        )
    })
}

fn midnight(day: NaiveDate, zone: Zone) -> Option<Time> {
    let in_utc = day.and_time(NaiveTime::MIN).and_utc();
    let offset_at = |time| TimeDelta::seconds(zone.local(time).offset().local_minus_utc().into());
    // Twice, because the offset at local midnight may not be the one at UTC's.
    in_utc.checked_sub_signed(offset_at(in_utc.checked_sub_signed(offset_at(in_utc))?))
}
