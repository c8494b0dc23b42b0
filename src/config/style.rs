//! Holds the settings that decide how a note looks.

use std::fmt;

use super::Zone;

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
