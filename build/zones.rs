//! Copies the UTC offsets of every time zone out of the chrono-tz crate, into a table without
//! pointers.
//!
//! Each row of chrono-tz's own table has a pointer to a name such as "CEST". With address
//! randomisation, the loader must patch all 28,000 pointers whenever the program starts. That would
//! take a fifth of the time of a run from an agent's hook. sessnote shows no such names, so it
//! reads the table written here instead, and the linker drops chrono-tz's table.

use std::path::Path;
use std::{fs, io};

use chrono::{DateTime, Offset, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};

/// chrono-tz does not expose the times at which a zone's offset changes, so each zone is sampled at
/// this interval of six days. No change is missed, because every offset since 1970 has lasted at
/// least six and a half days.
const STEP_SECONDS: u32 = 6 * 24 * 3600;

/// Writes a row for each zone's offset at the start of 1970, and for each later change, sorted by
/// zone and time. A row has three little-endian numbers: the zone's `Tz` discriminant (`u16`), the
/// Unix time from which the offset applies (`u32`), and the offset in seconds (`i32`).
/// `src/config/zone.rs` reads the rows.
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
    // The table is written under another name and then renamed, so that an interrupted build leaves
    // no partial table for the next build to use.
    let temporary = path.with_extension("tmp");
    fs::write(&temporary, table)?;
    fs::rename(temporary, path)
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
