//! Prints and parses the marker: the `<!-- sessnote v2 … -->` comment that closes a conversation
//! and remembers what sessnote wrote.
//!
//! All that a merge needs is here rather than in local state, so it travels with the note.
//! `docs/note-format.md` describes each field.

use std::fmt;
use std::ops::Range;

use chrono::NaiveDateTime;
use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64;

use crate::note::Key;
use crate::session::{RecordId, Time};

pub const VERSION: u32 = 2;
const START: &str = "<!-- sessnote v";
const END: &str = "-->";
/// A marker's end is looked for within this many bytes.
const LONGEST: usize = 2048;

/// The first `DIGITS` hex digits of a text's XXH3-64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hash<const DIGITS: usize = 8>(u64);

impl<const DIGITS: usize> Hash<DIGITS> {
    pub fn of(text: &str) -> Self {
        Self::of_number(xxh3_64(text.as_bytes()))
    }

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

/// The hashes of what we last wrote. A part that no longer has its hash is the user's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marker {
    pub version: u32,
    pub session: Hash,
    pub last: Anchor,
    /// This is `None` once we have added turns to a conversation that the user edited.
    pub conversation: Option<Hash<16>>,
    pub title_line: Hash,
    pub info_callout: Hash,
    /// This is `None` until we have written an overview. It stays when the user deletes the
    /// overview, so that none is written again.
    pub overview: Option<Hash>,
    /// See [`Session::digest`](crate::session::Session::digest).
    pub digest: Option<Hash<6>>,
    /// The hash of the path within the vault at which we last put the note.
    pub path: Hash,
    /// A hash of the values of each of our properties, in the order of [`Key`].
    pub properties: Vec<Option<Hash<6>>>,
    pub pending: Vec<PendingReply>,
}

/// The last transcript record that the note holds. A merge goes on from there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anchor {
    pub record: RecordId,
    /// How many records led up to it. A transcript with fewer has lost some.
    pub count: usize,
    /// The session's latest time, in Unix milliseconds.
    pub millis: i64,
}

/// A reply that came from a hook's payload and has not been seen in the transcript.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PendingReply {
    /// The record that the reply followed.
    pub after: RecordId,
    pub words: Hash,
}

/// A marker in a note's text.
pub struct FoundMarker {
    pub range: Range<usize>,
    pub version: u32,
    /// This is `None` if the marker is damaged, or of a later version.
    pub marker: Option<Marker>,
}

impl FoundMarker {
    pub fn is_newer(&self) -> bool {
        self.version > VERSION
    }
}

pub fn find_all(text: &str) -> impl Iterator<Item = FoundMarker> {
    memmem::find_iter(text.as_bytes(), START).filter_map(|start| marker_at(text, start))
}

fn marker_at(text: &str, start: usize) -> Option<FoundMarker> {
    let rest = &text[start + START.len()..];
    let line = rest[..rest.floor_char_boundary(LONGEST)].lines().next()?;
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
    /// Returns the hash of a property as we last wrote it, or `None` if we wrote none.
    pub fn property(&self, key: Key) -> Option<Hash<6>> {
        self.properties.get(key.index()).copied().flatten()
    }

    pub fn set_property(&mut self, key: Key, hash: Option<Hash<6>>) {
        if self.properties.len() <= key.index() {
            self.properties.resize(key.index() + 1, None);
        }
        self.properties[key.index()] = hash;
    }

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

    /// Joins the hashes of the properties with dots. An absent property leaves its place empty.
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
    /// Returns the session's latest time, in UTC.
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
