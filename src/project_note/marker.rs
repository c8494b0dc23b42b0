//! Reads and writes the marker, the HTML comment after the generated lines of a project note, which
//! lists the sessions of one project.
//!
//! The marker names the machine that writes the note. It also holds a hash of each generated line,
//! by which those lines are told apart from the user's. The current format is `<!--
//! sessnote-project v2 writer=MACHINE seen=DATE lines=BASE64 -->`. Format 1 has only the hashes.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use chrono::NaiveDate;
use foldhash::HashSet;

use super::line;

/// The start of a marker, up to the number of its format.
pub const START: &str = "<!-- sessnote-project v";
pub const END: &str = "-->";

/// The machine that updates a project note. Other machines normally leave the note alone, so that
/// file sync does not have to merge two versions.
#[derive(Clone, PartialEq)]
pub struct WritingMachine {
    /// The random name that distinguishes the machine from others.
    pub machine: String,
    /// When the machine last updated the note. Masking secrets in the note keeps this date.
    pub seen: NaiveDate,
}

impl WritingMachine {
    /// Stands in where a marker must be written but no machine has claimed the note.
    pub fn nobody() -> Self {
        Self { machine: "none".to_owned(), seen: NaiveDate::default() }
    }
}

/// The combined content of all the markers in a file. There is normally one marker, but merging two
/// versions of the file can leave two.
#[derive(Default)]
pub struct Markers {
    /// The machine that the last marker of format 2 names.
    pub writer: Option<WritingMachine>,
    /// The hashes of the generated lines.
    lines: HashSet<line::ShortLineHash>,
    /// The shorter hashes from markers of format 1.
    lines_v1: HashSet<[u8; 3]>,
}

/// A marker to be written. `Display` prints it in the current format.
pub struct PageMarker<'a> {
    pub writer: &'a WritingMachine,
    /// The hashes of the generated lines.
    pub lines: Vec<line::ShortLineHash>,
}

impl Markers {
    /// Parses the text between [`START`] and [`END`], and adds its content. Returns `None` if the
    /// marker is damaged, or in a later format.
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

    /// Tells whether `text` is a generated line, according to a marker of either format.
    pub fn claims(&self, text: &str) -> bool {
        if self.lists(&line::hash(text)) {
            return true;
        }
        !self.lines_v1.is_empty()
            && line::hash_v1(text).is_some_and(|it| self.lines_v1.contains(&it))
    }

    /// Tells whether a marker of format 2 has this hash.
    pub fn lists(&self, hash: &line::ShortLineHash) -> bool {
        self.lines.contains(hash)
    }
}

/// Tells whether a text's first marker is of a format that a later release introduced.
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
