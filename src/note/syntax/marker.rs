//! Prints and parses the marker: the `<!-- sessnote v2 … -->` comment that closes a note's
//! conversation and stores hashes of what sessnote wrote.
//!
//! A merge, which updates a note from its transcript, compares those hashes to find the user's
//! edits. They are in the note and not in local state, so that any machine can merge. A record is
//! one entry of the transcript. `docs/note-format.md` describes each field.

use std::fmt;
use std::ops::Range;

use chrono::NaiveDateTime;
use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64;

use crate::note::Key;
use crate::session::{RecordId, Time};

/// The version of the note format that this release writes.
pub const VERSION: u32 = 2;
const START: &str = "<!-- sessnote v";
const END: &str = "-->";
/// A marker's end is looked for within this many bytes.
const MAX_MARKER_BYTES: usize = 2048;

/// The first `DIGITS` hex digits of a text's XXH3-64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hash<const DIGITS: usize = 8>(u64);

impl<const DIGITS: usize> Hash<DIGITS> {
    pub fn of(text: &str) -> Self {
        Self::of_number(xxh3_64(text.as_bytes()))
    }

    /// Keeps the top `DIGITS` hex digits of a 64-bit hash that was already computed.
    pub fn of_number(number: u64) -> Self {
        Self(number >> (64 - 4 * DIGITS))
    }

    fn parse(hex: &str) -> Option<Self> {
        u64::from_str_radix(hex, 16).ok().map(Self)
    }
}

impl<const DIGITS: usize> fmt::Display for Hash<DIGITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0DIGITS$x}", self.0)
    }
}

/// The hashes of what sessnote last wrote. A part that no longer has its hash was edited by the
/// user.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marker {
    /// The version of the note format.
    pub version: u32,
    /// The hash of the session's id.
    pub session: Hash,
    /// The last record that the note covers.
    pub last: Anchor,
    /// The hash of the conversation. It is `None` once writing the conversation afresh would lose
    /// something, as after turns were appended to an edited conversation.
    pub conversation: Option<Hash<16>>,
    /// The hash of the `# Title` line.
    pub title_line: Hash,
    /// The hash of the callout of facts below the title.
    pub info_callout: Hash,
    /// The hash of the callout that sums the session up, or `None` if sessnote has written none.
    /// The hash stays when the user deletes that callout, so that it is not written again.
    pub overview: Option<Hash>,
    /// A hash of what a session can gain without a new record, such as a title. See
    /// [`Session::digest`](crate::session::Session::digest).
    pub digest: Option<Hash<6>>,
    /// The hash of the path within the vault at which sessnote last put the note.
    pub path: Hash,
    /// The hash of the values of each YAML property, in the order of [`Key`]. A property that
    /// sessnote did not write has `None`.
    pub properties: Vec<Option<Hash<6>>>,
    /// The replies that the note shows but the transcript did not have yet.
    pub pending: Vec<PendingReply>,
}

/// The last transcript record that the note holds. A merge goes on from there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anchor {
    pub record: RecordId,
    /// The number of records up to and including `record`. A transcript that has `record` at an
    /// earlier position has lost records.
    pub count: usize,
    /// The time of the session's latest activity, in Unix milliseconds.
    pub millis: i64,
}

/// A reply that the agent passed to its hook, and that has not been seen in the transcript yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PendingReply {
    /// The record that the reply followed.
    pub after: RecordId,
    /// The hash of the reply's letters and digits.
    pub words: Hash,
}

/// A marker in a note's text.
pub struct FoundMarker {
    /// The byte range of the whole comment.
    pub range: Range<usize>,
    pub version: u32,
    /// This is `None` if the marker is damaged, or of a later version.
    pub marker: Option<Marker>,
}

impl FoundMarker {
    /// Tells whether the marker is of a later format version than this release can read.
    pub fn is_newer(&self) -> bool {
        self.version > VERSION
    }
}

/// Finds every marker in a text, including those whose fields cannot be parsed. A marker must have
/// a version number, and must end on the line on which it starts.
pub fn find_all(text: &str) -> impl Iterator<Item = FoundMarker> {
    memmem::find_iter(text.as_bytes(), START).filter_map(|start| marker_at(text, start))
}

/// Reads the marker that starts at the byte offset `start`.
fn marker_at(text: &str, start: usize) -> Option<FoundMarker> {
    let rest = &text[start + START.len()..];
    let line = rest[..rest.floor_char_boundary(MAX_MARKER_BYTES)].lines().next()?;
    let (inside, _) = line.split_once(END)?;
    // A marker that was cut short is rejected, since this `-->` belongs to the next marker.
    if inside.contains(START) {
        return None;
    }
    let (version, fields) = inside.split_once(' ')?;
    let version = version.parse().ok()?;
    let marker = if version <= VERSION { Marker::parse(version, fields) } else { None };
    let end = start + START.len() + inside.len() + END.len();
    Some(FoundMarker { range: start..end, version, marker })
}

impl Marker {
    /// Returns the hash of a property as sessnote last wrote it, or `None` if it wrote no value.
    pub fn property(&self, key: Key) -> Option<Hash<6>> {
        self.properties.get(key.index()).copied().flatten()
    }

    /// Records the hash of a property as sessnote wrote it. `None` says that it wrote no value.
    pub fn set_property(&mut self, key: Key, hash: Option<Hash<6>>) {
        if self.properties.len() <= key.index() {
            self.properties.resize(key.index() + 1, None);
        }
        self.properties[key.index()] = hash;
    }

    /// Parses the `name=value` fields that follow the version.
    fn parse(version: u32, fields: &str) -> Option<Self> {
        let mut header = field(fields, "head")?.split('.');
        let pending = field(fields, "late").unwrap_or_default();
        Some(Self {
            version,
            session: Hash::parse(field(fields, "id")?)?,
            last: Anchor::parse(field(fields, "last")?)?,
            conversation: field(fields, "body").and_then(Hash::parse),
            title_line: Hash::parse(header.next()?)?,
            info_callout: Hash::parse(header.next()?)?,
            overview: header.next().and_then(Hash::parse),
            digest: field(fields, "facts").and_then(Hash::parse),
            path: Hash::parse(field(fields, "path")?)?,
            properties: field(fields, "props")?.split('.').map(Hash::parse).collect(),
            pending: pending.split(',').filter_map(PendingReply::parse).collect(),
        })
    }

    /// Joins the hashes of the properties with dots. An absent property leaves its place empty, and
    /// trailing dots are dropped.
    fn print_properties(&self) -> String {
        let mut text = String::new();
        for hash in &self.properties {
            if let Some(hash) = hash {
                text.push_str(&hash.to_string());
            }
            text.push('.');
        }
        text.trim_end_matches('.').to_owned()
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{START}{} id={} last={}", self.version, self.session, self.last)?;
        match self.conversation {
            Some(hash) => write!(f, " body={hash}")?,
            // `kept` is not hexadecimal, so it is parsed back as `None`.
            None => write!(f, " body=kept")?,
        }
        write!(f, " head={}.{}", self.title_line, self.info_callout)?;
        if let Some(overview) = self.overview {
            write!(f, ".{overview}")?;
        }
        write!(f, " path={} props={}", self.path, self.print_properties())?;
        if let Some(digest) = self.digest {
            write!(f, " facts={digest}")?;
        }
        for (index, pending) in self.pending.iter().enumerate() {
            let separator = if index == 0 { " late=" } else { "," };
            write!(f, "{separator}{pending}")?;
        }
        write!(f, " {END}")
    }
}

impl Anchor {
    /// Returns the time of the session's latest activity, in UTC.
    pub fn time(self) -> Option<NaiveDateTime> {
        Time::from_timestamp_millis(self.millis).map(|time| time.naive_utc())
    }

    fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('.');
        Some(Self {
            record: parse_record(parts.next()?)?,
            count: parts.next()?.parse().ok()?,
            millis: parts.next()?.parse().ok()?,
        })
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}.{}.{}", self.record.0, self.count, self.millis)
    }
}

impl PendingReply {
    fn parse(text: &str) -> Option<Self> {
        let (after, words) = text.split_once('.')?;
        Some(Self { after: parse_record(after)?, words: Hash::parse(words)? })
    }
}

impl fmt::Display for PendingReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}.{}", self.after.0, self.words)
    }
}

/// Returns the value of `name=value` among the fields.
fn field<'a>(fields: &'a str, name: &str) -> Option<&'a str> {
    fields.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
}

fn parse_record(hex: &str) -> Option<RecordId> {
    u64::from_str_radix(hex, 16).ok().map(RecordId)
}
