//! Copies the offsets of every time zone out of chrono-tz, into a table without pointers.
//!
//! chrono-tz's own table has a pointer to a name such as "CEST" in each row. With address
//! randomisation, the loader must patch all 28,000 of them whenever the program starts, which took
//! a fifth of a hook's time. sessnote shows no such names, so it reads this table instead, and the
//! linker drops chrono-tz's. `src/config/zone.rs` describes the rows.

use std::path::Path;
use std::{fs, io};

use chrono::{DateTime, Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};

/// chrono-tz has no list of transitions, so each zone is sampled at this interval. No offset since
/// 1970 has held for less than six and a half days.
const STEP_SECONDS: u32 = 6 * 24 * 3600;

pub fn write_table(path: &Path) -> io::Result<()> {
    let mut zones = TZ_VARIANTS;
    zones.sort_by_key(|zone| *zone as u16);
    let mut table = Vec::new();
    for zone in zones {
        for since in transitions(zone) {
            table.extend((zone as u16).to_le_bytes());
            table.extend(since.to_le_bytes());
            table.extend(offset_at(zone, since).to_le_bytes());
        }
    }
    // A build that is interrupted must not leave half a table for the next one to trust.
    let draft = path.with_extension("tmp");
    fs::write(&draft, table)?;
    fs::rename(draft, path)
}

/// Lists the Unix times at which a zone takes a new offset, starting with 0.
fn transitions(zone: Tz) -> Vec<u32> {
    let mut times = vec![0];
    let mut offset = offset_at(zone, 0);
    let mut before: u32 = 0;
    while let Some(after) = before.checked_add(STEP_SECONDS) {
        if offset_at(zone, after) != offset {
            times.push(first_change(zone, before, after));
            offset = offset_at(zone, after);
        }
        before = after;
    }
    times
}

/// Finds by bisection the second at which the offset changes between two times.
fn first_change(zone: Tz, mut before: u32, mut after: u32) -> u32 {
    let old_offset = offset_at(zone, before);
    while after - before > 1 {
        let middle = before.midpoint(after);
        if offset_at(zone, middle) == old_offset {
            before = middle;
        } else {
            after = middle;
        }
    }
    after
}

/// Returns the zone's offset from UTC in seconds.
fn offset_at(zone: Tz, unix_time: u32) -> i32 {
    let time = DateTime::from_timestamp(unix_time.into(), 0).unwrap_or_default();
    zone.offset_from_utc_datetime(&time.naive_utc()).fix().local_minus_utc()
}
