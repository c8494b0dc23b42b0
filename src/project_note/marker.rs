//! Reads and writes the marker, the HTML comment that ends a project note's list of sessions.
//!
//! The marker names the machine that writes the list. It also holds a hash of each generated line,
//! which tells those lines from the user's.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use chrono::NaiveDate;
use foldhash::HashSet;

use super::line;

pub const START: &str = "<!-- sessnote-project v";
pub const END: &str = "-->";

/// The one machine that keeps a project note up to date, so that a sync never has two versions.
#[derive(Clone, PartialEq)]
pub struct WritingMachine {
    pub machine: String,
    /// When the machine last changed the note.
    pub seen: NaiveDate,
}

/// What all the markers in a file say. A merge of two versions may have left two.
#[derive(Default)]
pub struct Markers {
    pub writer: Option<WritingMachine>,
    lines: HashSet<line::ShortLineHash>,
    lines_v1: HashSet<[u8; 3]>,
}

pub struct PageMarker<'a> {
    pub writer: &'a WritingMachine,
    pub lines: Vec<line::ShortLineHash>,
}

impl Markers {
    /// Takes the text between [`START`] and [`END`]. Returns `None` if it is damaged, or of a later
    /// version.
    pub fn add(&mut self, marker: &str) -> Option<()> {
        match marker.split_whitespace().collect::<Vec<_>>()[..] {
            ["1"] => {}
            ["1", lines] => self.lines_v1.extend(BASE64.decode(lines).ok()?.as_chunks::<3>().0),
            ["2", machine, seen, lines] => {
                let machine = machine.strip_prefix("writer=")?.to_owned();
                self.writer = Some(WritingMachine {
                    machine,
                    seen: seen.strip_prefix("seen=")?.parse().ok()?,
                });
                self.lines
                    .extend(BASE64.decode(lines.strip_prefix("lines=")?).ok()?.as_chunks::<6>().0);
            }
            _ => return None,
        }
        Some(())
    }

    pub fn claims(&self, text: &str) -> bool {
        if self.lists(&line::hash(text)) {
            return true;
        }
        !self.lines_v1.is_empty()
            && line::hash_v1(text).is_some_and(|it| self.lines_v1.contains(&it))
    }

    pub fn lists(&self, hash: &line::ShortLineHash) -> bool {
        self.lines.contains(hash)
    }
}

/// Tells whether a text has the marker of a format that a later release introduced.
pub fn is_of_later_format(text: &str) -> bool {
    let Some((_, marker)) = text.split_once(START) else { return false };
    let version = marker.split_whitespace().next().and_then(|version| version.parse::<u32>().ok());
    version.is_some_and(|version| version > 2)
}

impl fmt::Display for PageMarker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let WritingMachine { machine, seen } = self.writer;
        let lines = BASE64.encode(self.lines.as_flattened());
        write!(f, "{START}2 writer={machine} seen={seen} lines={lines} {END}")
    }
}
