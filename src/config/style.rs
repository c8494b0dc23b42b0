//! Holds the settings that decide how a note looks.

use std::fmt;

use super::Zone;

#[derive(Debug)]
pub struct Style {
    /// The folder for notes, relative to the Obsidian vault and with forward slashes.
    pub folder: String,
    /// The time zone in which a note gives its times.
    pub zone: Zone,
    /// The language of a note's headings and labels.
    pub language: Language,
    /// Whether to escape text that Obsidian's Dataview plugin would take for a query or a field.
    pub dataview: bool,
    /// Whether a note lists the agent's tool calls.
    pub tools: bool,
    /// The user's tags, which every note gets in addition to the built-in tags.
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
