//! A session's fingerprints: a hash of each non-blank line that its edits added. With them,
//! `sessnote why` finds the session that wrote a line of code.
//!
//! They are stored in one file per session, whose format `docs/note-format.md` describes. The file
//! holds only hashes and none of the lines' text. A short secret could still be guessed from its
//! line's hash, so redaction (the masking of secrets) has already emptied each line that may hold
//! one.
//!
//! An exchange, or turn, is one prompt with its response.

use std::fmt;
use std::hash::{Hash, Hasher};

use foldhash::HashSet;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::note::CallPosition;
use crate::redact::{self, Redacted};
use crate::session::{Event, Kind, Mark, SessionId, Time};
use crate::text::whole_lines;

/// The extension of a fingerprint file's name.
pub const EXTENSION: &str = "lines";
/// The version of the file format that we write. Version 1 did not record which tool call made an
/// edit.
const VERSION: u32 = 2;
/// A file starts with this text, followed by the version, the session's id and its start time.
const FIRST_LINE_PREFIX: &str = "sessnote-lines v";
/// The last line of every file. A file without it was cut short and is rejected, since the session
/// would wrongly seem not to have written the missing lines.
const LAST_LINE: &str = "end";
/// The length of a [`LineHash`] in a file.
const HEX_DIGITS: usize = 10;

/// 40 bits of the hash of a line without its white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineHash(u64);

/// The line hashes of all of one session's edits.
#[derive(Debug, PartialEq, Hash)]
pub struct Fingerprints {
    pub session: SessionId,
    pub started: Time,
    pub edits: Vec<Addition>,
}

/// What one edit added to one file.
#[derive(Debug, PartialEq, Hash)]
pub struct Addition {
    /// The number of the edit's exchange, counted from 1, in a note that the user has not edited.
    pub turn: usize,
    /// Where the tool call that made the edit is in that exchange. For a subagent's edit, this is
    /// the call that started the subagent. It is `None` if the edit came from a file of version 1.
    pub call: Option<CallPosition>,
    /// When the exchange began. This identifies the exchange even after the user has deleted others
    /// from the note.
    pub asked: Time,
    /// When the edit was made.
    pub time: Time,
    pub state: EditState,
    pub path: String,
    /// The hashes of the added lines in order, without those of blank lines.
    pub lines: Vec<LineHash>,
}

/// What became of an edit's lines. If several edits have the same line, the edit whose state comes
/// first in this list is the likeliest author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EditState {
    /// The edit wrote these lines, and its turn was not undone.
    Kept,
    /// The user undid the edit's turn, by going back to an earlier point in the conversation.
    Rewound,
    /// The edit only moved these lines or wrote them out again, so it is not their author.
    Repeated,
}

impl EditState {
    fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Rewound => "rewound",
            Self::Repeated => "repeated",
        }
    }

    fn parse(name: &str) -> Option<Self> {
        [Self::Kept, Self::Rewound, Self::Repeated].into_iter().find(|state| state.name() == name)
    }
}

impl LineHash {
    /// Returns the hash of a line that has no white space left in it.
    pub fn of_stripped(line: &[u8]) -> Self {
        Self(xxh3_64(line) >> 24)
    }

    /// Returns the hash of each non-blank line of a text.
    pub fn of_lines(text: &str) -> Vec<Self> {
        let mut hashes = Vec::new();
        let mut stripped = Vec::new();
        for line in whole_lines(text) {
            strip_white_space(line, &mut stripped);
            if !stripped.is_empty() {
                hashes.push(Self::of_stripped(&stripped));
            }
        }
        hashes
    }

    fn parse(hex: &[u8]) -> Option<Self> {
        let mut hash = 0;
        for &digit in hex {
            hash = hash << 4 | u64::from(char::from(digit).to_digit(16)?);
        }
        Some(Self(hash))
    }

    /// Returns the hash as it is written in a fingerprint file: ten lower-case hex digits.
    pub fn to_hex(self) -> String {
        let mut hex = String::new();
        self.push_hex(&mut hex);
        hex
    }

    /// Appends the hash's hex digits to `text`. It avoids `write!`, which is slow for the thousands
    /// of hashes in a session.
    fn push_hex(self, text: &mut String) {
        for place in (0..HEX_DIGITS).rev() {
            let digit = (self.0 >> (4 * place)) as usize & 0xf;
            text.push(char::from(b"0123456789abcdef"[digit]));
        }
    }
}

/// Sets `stripped` to what a fingerprint is made from: the trimmed line, without the ASCII white
/// space inside it.
pub fn strip_white_space(line: &str, stripped: &mut Vec<u8>) {
    stripped.clear();
    // `trim_ascii` removes the indentation much faster than `trim`, which is then needed only for
    // non-ASCII white space.
    let line = line.trim_ascii().trim().as_bytes();
    stripped.resize(line.len(), 0);
    let mut len = 0;
    // Every byte is stored, but `len` does not advance past white space, so the next byte
    // overwrites it. That is faster than a branch, which is hard to predict here.
    for &byte in line {
        stripped[len] = byte;
        len += usize::from(!byte.is_ascii_whitespace());
    }
    stripped.truncate(len);
}

impl Fingerprints {
    /// Returns the fingerprints of a session. An edit that has no line to hash is listed too, so
    /// that [`Self::keep_missing`] does not bring back hashes that were stored for that edit
    /// earlier.
    pub fn of(redacted: &Redacted) -> Self {
        Self::hashed_with(redacted, LineHash::of_lines)
    }

    /// Returns one hash that changes whenever the result of [`Self::of`] would. It is quicker than
    /// `of`, because it hashes each edit's text in one piece and not line by line.
    pub fn digest_of(redacted: &Redacted) -> u64 {
        let mut hasher = Xxh3Default::new();
        Self::hashed_with(redacted, |text| vec![LineHash(xxh3_64(text.as_bytes()))])
            .hash(&mut hasher);
        hasher.finish()
    }

    /// Lists the session's edits, and uses `hash_text` to hash the text that each edit added.
    fn hashed_with(redacted: &Redacted, hash_text: fn(&str) -> Vec<LineHash>) -> Self {
        let session = redacted.session();
        let started = session.started().unwrap_or_default();
        let mut edits = Vec::new();
        let mut turn = 0;
        let mut asked = started;
        for (event, position) in session.events.iter().zip(CallPosition::of_each(&session.events)) {
            if !event.rewound && event.kind.is_typed() {
                turn += 1;
                asked = event.time.unwrap_or(asked);
            } else if turn == 0 && opens_an_exchange_without_a_prompt(event) {
                turn = 1;
            }
            let Kind::Tool(call) = &event.kind else { continue };
            let own_state = if event.rewound { EditState::Rewound } else { EditState::Kept };
            for edit in call.changes() {
                let parts = [(own_state, &edit.added), (EditState::Repeated, &edit.repeated)];
                for (state, text) in parts {
                    if state == EditState::Repeated && text.is_empty() {
                        continue;
                    }
                    edits.push(Addition {
                        turn: turn.max(1),
                        call: Some(position),
                        asked,
                        time: edit.time.or(event.time).unwrap_or(asked),
                        state,
                        path: edit.path.replace(['\n', '\r', '\0'], " "),
                        lines: hash_text(text),
                    });
                }
            }
        }
        Self { session: session.id.clone(), started, edits }
    }

    /// Adds the edits that `self` lacks from `stored`, the session's fingerprints as they were
    /// saved earlier. An example is an edit by a subagent whose transcript has since been deleted.
    /// Edits are matched by time and path. If it adds any, it then drops the edits of secret files.
    pub fn keep_missing(&mut self, stored: Self) {
        let known: HashSet<_> = self.edits.iter().map(|edit| (edit.time, &edit.path)).collect();
        let mut missing = stored.edits;
        missing.retain(|edit| !known.contains(&(edit.time, &edit.path)));
        if missing.is_empty() {
            return;
        }
        self.edits.append(&mut missing);
        self.edits.sort_by_key(|edit| (edit.turn, edit.time));
        self.drop_secret_files();
    }

    /// Drops the edits of files such as `.env`, and tells whether there were any.
    pub fn drop_secret_files(&mut self) -> bool {
        let before = self.edits.len();
        self.edits.retain(|edit| !redact::is_secret_file(&edit.path));
        self.edits.len() < before
    }

    /// Returns how many edits of the same file came before `self.edits[index]` in its exchange, not
    /// counting rewound ones. For an edit from version 1, this count is the only way to find its
    /// call.
    pub fn earlier_edits_of_file(&self, index: usize) -> usize {
        let edit = &self.edits[index];
        let mut times = Vec::new();
        let mut count = 0;
        for other in &self.edits[..index] {
            let is_own_first_part = edit.state == EditState::Repeated && other.time == edit.time;
            if other.turn != edit.turn || other.path != edit.path || is_own_first_part {
                continue;
            }
            // One edit can have two entries with the same time: its new lines, and then its
            // repeated lines. Only the first entry says whether the edit was rewound.
            let is_second_part = other.state == EditState::Repeated && times.contains(&other.time);
            if other.state != EditState::Rewound && !is_second_part {
                count += 1;
            }
            times.push(other.time);
        }
        count
    }

    /// Parses the text of a fingerprint file. Returns `None` if the text is damaged, or of a later
    /// version than `VERSION`.
    pub fn parse(text: &str) -> Option<Self> {
        // The file is not synced to disk, so a crash can leave it cut short or with a run of zeros.
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return None;
        }
        let mut lines = text.trim_end().strip_suffix(LAST_LINE)?.lines();
        let version = version_of(text).filter(|version| (1..=VERSION).contains(version))?;
        let mut fields = lines.next()?.split(' ').skip(2);
        let session = SessionId::new(fields.next()?);
        let started = parse_time(fields.next()?)?;
        let mut edits = Vec::new();
        while let Some(heading) = lines.next() {
            edits.push(Addition::parse(heading, lines.next()?, version)?);
        }
        Some(Self { session, started, edits })
    }

    /// Tells whether `text` is a fingerprint file of a later version than we write. Such a file
    /// must not be overwritten.
    pub fn is_newer(text: &str) -> bool {
        version_of(text).is_some_and(|version| version > VERSION)
    }
}

/// Tells whether an event before the user's first prompt starts an exchange. A rewound event never
/// does. A mark (a notice such as an interruption) does only if it is an API error. Every other
/// event does.
fn opens_an_exchange_without_a_prompt(event: &Event) -> bool {
    match &event.kind {
        _ if event.rewound => false,
        Kind::Mark(mark) => matches!(mark, Mark::ApiError(_)),
        _ => true,
    }
}

fn version_of(text: &str) -> Option<u32> {
    text.strip_prefix(FIRST_LINE_PREFIX)?.split_once(' ')?.0.parse().ok()
}

impl Addition {
    /// Parses an edit's two lines in a file. `heading` is `<turn> <call> <asked> <time> <state>
    /// <path>`, without `<call>` in version 1, and `hashes` is the line after it.
    fn parse(heading: &str, hashes: &str, version: u32) -> Option<Self> {
        let has_call = version >= 2;
        let mut fields = heading.splitn(if has_call { 6 } else { 5 }, ' ');
        Some(Self {
            turn: fields.next()?.parse().ok()?,
            call: if has_call { parse_position(fields.next()?) } else { None },
            asked: parse_time(fields.next()?)?,
            time: parse_time(fields.next()?)?,
            state: EditState::parse(fields.next()?)?,
            path: fields.next()?.to_owned(),
            lines: parse_hashes(hashes)?,
        })
    }
}

/// Parses a call's position in its exchange. `4,7` means that before the call, the agent had made 4
/// tool calls and written 7 non-blank lines of replies. Returns `None` for anything else, such as
/// the `-` of an unknown position.
fn parse_position(field: &str) -> Option<CallPosition> {
    let (calls, lines) = field.split_once(',')?;
    Some(CallPosition { calls_before: calls.parse().ok()?, lines_before: lines.parse().ok()? })
}

fn parse_time(seconds: &str) -> Option<Time> {
    Time::from_timestamp_secs(seconds.parse().ok()?)
}

/// Parses a line of hashes, each of which follows one space.
fn parse_hashes(line: &str) -> Option<Vec<LineHash>> {
    let (fields, []) = line.as_bytes().as_chunks::<{ HEX_DIGITS + 1 }>() else { return None };
    let mut hashes = Vec::with_capacity(fields.len());
    for [_space, hex @ ..] in fields {
        hashes.push(LineHash::parse(hex)?);
    }
    Some(hashes)
}

impl fmt::Display for Fingerprints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FIRST_LINE_PREFIX}{VERSION} {} {}", self.session, self.started.timestamp())?;
        for edit in &self.edits {
            write!(f, "{edit}")?;
        }
        writeln!(f, "{LAST_LINE}")
    }
}

impl fmt::Display for Addition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { turn, call, asked, time, state, path, lines } = self;
        match call {
            Some(call) => write!(f, "{turn} {},{}", call.calls_before, call.lines_before)?,
            None => write!(f, "{turn} -")?,
        }
        writeln!(f, " {} {} {} {path}", asked.timestamp(), time.timestamp(), state.name())?;
        let mut hashes = String::with_capacity(lines.len() * (HEX_DIGITS + 1));
        for hash in lines {
            hashes.push(' ');
            hash.push_hex(&mut hashes);
        }
        writeln!(f, "{hashes}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = "sessnote-lines v1 abc 100\n\
        1 100 110 kept src/a b.rs\n 00000000ff 0123456789\n\
        1 100 110 repeated src/a b.rs\n 00000000aa\n\
        1 100 120 kept .env\n 00000000bb\n\
        1 100 130 kept src/a b.rs\n 00000000cc\n\
        end\n";

    #[test]
    fn version_1_is_read_and_survives_being_written_again() {
        let mut fingerprints = Fingerprints::parse(VERSION_1).unwrap();
        assert_eq!(fingerprints.edits[0].path, "src/a b.rs");
        assert_eq!(fingerprints.edits[0].lines, [LineHash(0xff), LineHash(0x01_2345_6789)]);
        assert_eq!(fingerprints.earlier_edits_of_file(1), 0);
        assert_eq!(fingerprints.earlier_edits_of_file(3), 1);
        fingerprints.edits[0].state = EditState::Rewound;
        assert_eq!(fingerprints.earlier_edits_of_file(3), 0);
        fingerprints.edits[3].call = Some(CallPosition { calls_before: 4, lines_before: 7 });
        assert_eq!(Fingerprints::parse(&fingerprints.to_string()), Some(fingerprints));
    }

    #[test]
    fn stored_edits_are_kept_only_where_the_session_lacks_them() {
        let mut current = Fingerprints::parse(VERSION_1).unwrap();
        current.edits.truncate(1);
        current.edits[0].lines.clear();
        current.keep_missing(Fingerprints::parse(VERSION_1).unwrap());
        let hashes: Vec<_> = current.edits.into_iter().flat_map(|edit| edit.lines).collect();
        assert_eq!(hashes, [LineHash(0xcc)]);
    }

    #[test]
    fn a_file_that_is_cut_or_zeroed_anywhere_is_noticed() {
        let text = Fingerprints::parse(VERSION_1).unwrap().to_string();
        for at in 0..text.trim_end().len() {
            assert_eq!(Fingerprints::parse(&text[..at]), None, "cut at {at}");
            let zeroed = format!("{}\0{}", &text[..at], &text[at + 1..]);
            assert_eq!(Fingerprints::parse(&zeroed), None, "zero at {at}");
        }
    }

    #[test]
    fn white_space_and_blank_lines_leave_no_trace() {
        assert_eq!(LineHash::of_lines("\n\ta = b( c )\r\n \n"), LineHash::of_lines("a=b(c)"));
    }
}
