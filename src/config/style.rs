//! The settings that decide how a note looks.

use std::fmt;

use chrono::{DateTime, FixedOffset, Local};
use chrono_tz::Tz;

use crate::session::Time;

#[derive(Debug)]
pub struct Style {
    /// The sessions folder within the vault, with forward slashes.
    pub folder: String,
    pub zone: Zone,
    pub language: Language,
    pub dataview: bool,
    pub tools: bool,
    pub tags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Japanese,
}

impl Language {
    pub fn parse(code: &str) -> Result<Self, String> {
        match code {
            "en" => Ok(Self::English),
            "ja" => Ok(Self::Japanese),
            _ => Err(format!("unknown language {code:?}; use \"en\" or \"ja\"")),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::English { "en" } else { "ja" })
    }
}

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
        let zone = name.parse().map(Self::Named);
        zone.map_err(|_| {
            format!("unknown time zone {name:?}; use an IANA name such as \"Asia/Tokyo\"")
        })
    }

    pub fn local(self, time: Time) -> DateTime<FixedOffset> {
        match self {
            Self::System => time.with_timezone(&Local).fixed_offset(),
            Self::Named(zone) => time.with_timezone(&zone).fixed_offset(),
        }
    }

    /// The offsets in one January and one July, which tell when the system's zone has changed.
    pub fn sample_offsets(self) -> [Option<FixedOffset>; 2] {
        [1_768_000_000, 1_784_000_000]
            .map(|seconds| Some(*self.local(Time::from_timestamp(seconds, 0)?).offset()))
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
