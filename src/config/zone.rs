//! Converts times to the time zone that the settings name.
//!
//! The chrono-tz crate is used only for the zones' names. The offsets come from a compact table
//! that `build/zones.rs` makes from chrono-tz's data, because loading chrono-tz's own table would
//! slow every start of the program.

use std::fmt;

use chrono::{DateTime, FixedOffset, Local};
use chrono_tz::Tz;

use crate::session::Time;

/// This table has a row for each zone's offset at the start of 1970, and for each later change. The
/// rows are sorted by zone and time, and `Transition::from_row` decodes them.
static TRANSITIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/zones.bin"));

#[derive(Clone, Copy, Debug)]
pub enum Zone {
    System,
    Named(Tz),
}

impl Zone {
    pub fn parse(name: &str) -> Result<Self, String> {
        if name == "system" {
            return Ok(Self::System);
        }
        match name.parse() {
            Ok(zone) => Ok(Self::Named(zone)),
            Err(_) => {
                Err(format!("unknown time zone {name:?}; use an IANA name such as \"Asia/Tokyo\""))
            }
        }
    }

    /// Converts a UTC time to this zone.
    pub fn local(self, time: Time) -> DateTime<FixedOffset> {
        let Self::Named(zone) = self else { return time.with_timezone(&Local).fixed_offset() };
        match offset_at(zone, time) {
            Some(offset) => time.with_timezone(&offset),
            None => time.fixed_offset(),
        }
    }

    /// Returns the zone's UTC offsets in January and July 2026, to cover both winter and summer
    /// time. Comparing them between runs reveals a switch of the system's zone to one with other
    /// offsets.
    pub fn sample_offsets(self) -> [FixedOffset; 2] {
        [1_768_000_000, 1_784_000_000].map(|seconds| {
            let time = Time::from_timestamp(seconds, 0).unwrap_or_default();
            *self.local(time).offset()
        })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::System => "system",
            Self::Named(zone) => zone.name(),
        })
    }
}

/// The moment at which a zone takes a new offset.
struct Transition {
    /// The zone's `Tz` variant, as a number.
    zone: u16,
    unix_time: u32,
    offset_seconds: i32,
}

impl Transition {
    /// Decodes a row, which holds the three fields in order, each in little-endian form.
    fn from_row(row: &[u8; 10]) -> Self {
        Self {
            zone: u16::from_le_bytes([row[0], row[1]]),
            unix_time: u32::from_le_bytes([row[2], row[3], row[4], row[5]]),
            offset_seconds: i32::from_le_bytes([row[6], row[7], row[8], row[9]]),
        }
    }
}

/// Returns a zone's offset from UTC at a time. A time before 1970 gets the offset of 1970.
fn offset_at(zone: Tz, time: Time) -> Option<FixedOffset> {
    let unix_time = u32::try_from(time.timestamp().max(0)).unwrap_or(u32::MAX);
    let (rows, _) = TRANSITIONS.as_chunks();
    let passed = rows.partition_point(|row| {
        let transition = Transition::from_row(row);
        (transition.zone, transition.unix_time) <= (zone as u16, unix_time)
    });
    let latest = Transition::from_row(rows[..passed].last()?);
    FixedOffset::east_opt(latest.offset_seconds)
}

#[cfg(test)]
#[test]
fn every_zone_has_the_offsets_that_chrono_tz_gives() {
    let mut random = fastrand::Rng::with_seed(1);
    let (rows, _) = TRANSITIONS.as_chunks();
    for zone in chrono_tz::TZ_VARIANTS {
        let mut times: Vec<i64> = (0..300).map(|_| random.i64(0..5_000_000_000)).collect();
        let first = rows.partition_point(|row| Transition::from_row(row).zone < zone as u16);
        let transitions = rows[first..].iter().map(Transition::from_row);
        for transition in transitions.take_while(|transition| transition.zone == zone as u16) {
            if transition.unix_time > 0 {
                times.extend([i64::from(transition.unix_time) - 1, transition.unix_time.into()]);
            }
        }
        for seconds in times {
            let time = Time::from_timestamp(seconds, 0).unwrap();
            let expected = time.with_timezone(&zone).naive_local();
            assert_eq!(Zone::Named(zone).local(time).naive_local(), expected, "{zone} at {time}");
        }
    }
}
