//! The comment that closes a conversation and remembers what sessnote wrote.
//!
//! All that a merge needs is here rather than in local state, so it travels with the note.
//! `docs/note-format.md` describes each field.

use std::fmt;
use std::ops::Range;

use chrono::NaiveDateTime;
use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64;

use crate::session::{RecordId, Time};

const START: &str = "<!-- sessnote v";
const END: &str = "-->";
pub const VERSION: u32 = 2;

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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marker {
    pub version: u32,
    pub session: Hash,
    pub last: Anchor,
    /// The conversation as we wrote it. `None` once we have added to one that the user edited.
    pub body: Option<Hash<16>>,
    pub title_line: Hash,
    pub callout: Hash,
    /// `None` until we have written an overview. It stays when the user deletes that.
    pub glance: Option<Hash>,
    /// See [`Session::digest`](crate::session::Session::digest).
    pub digest: Option<Hash<6>>,
    /// Where we last put the note, within the vault.
    pub path: Hash,
    /// Each of our properties as we last wrote it, in the order of `properties::KEYS`.
    pub properties: Vec<Option<Hash<6>>>,
    pub pending: Vec<Pending>,
}

/// The last transcript record that the note holds. A merge goes on from there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anchor {
    pub record: RecordId,
    /// How many records led up to it. A transcript with fewer has lost some.
    pub count: usize,
    pub millis: i64,
}

impl Anchor {
    /// In UTC.
    pub fn time(self) -> Option<NaiveDateTime> {
        Time::from_timestamp_millis(self.millis).map(|time| time.naive_utc())
    }
}

/// A reply that came from a hook's payload and has not been seen in the transcript.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pending {
    pub after: RecordId,
    pub words: Hash,
}

/// A marker in a note's text.
pub struct Found {
    pub range: Range<usize>,
    pub version: u32,
    /// `None` if it is damaged, or of a later version.
    pub marker: Option<Marker>,
}

impl Found {
    pub fn is_newer(&self) -> bool {
        self.version > VERSION
    }
}

pub fn find_all(text: &str) -> impl Iterator<Item = Found> {
    memmem::find_iter(text.as_bytes(), START).filter_map(|start| {
        let rest = &text[start + START.len()..];
        let (inside, _) = rest[..rest.floor_char_boundary(2048)].lines().next()?.split_once(END)?;
        // One that was cut short must not borrow the end of the next.
        let (version, fields) = inside.split_once(' ').filter(|_| !inside.contains(START))?;
        let version = version.parse().ok()?;
        let marker = (version <= VERSION).then(|| Marker::parse(version, fields)).flatten();
        Some(Found {
            range: start..start + START.len() + inside.len() + END.len(),
            version,
            marker,
        })
    })
}

impl Marker {
    fn parse(version: u32, fields: &str) -> Option<Self> {
        let field = |name: &str| {
            fields.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
        };
        let record = |hex: &str| u64::from_str_radix(hex, 16).ok().map(RecordId);
        let pending = |entry: &str| {
            let (after, words) = entry.split_once('.')?;
            Some(Pending { after: record(after)?, words: Hash::parse(words)? })
        };
        let mut last = field("last")?.split('.');
        let mut head = field("head")?.split('.').map(Hash::parse);
        Some(Self {
            version,
            session: Hash::parse(field("id")?)?,
            last: Anchor {
                record: record(last.next()?)?,
                count: last.next()?.parse().ok()?,
                millis: last.next()?.parse().ok()?,
            },
            body: field("body").and_then(Hash::parse),
            title_line: head.next()??,
            callout: head.next()??,
            glance: head.next().flatten(),
            digest: field("facts").and_then(Hash::parse),
            path: Hash::parse(field("path")?)?,
            properties: field("props")?.split('.').map(Hash::parse).collect(),
            pending: field("late")
                .into_iter()
                .flat_map(|all| all.split(','))
                .filter_map(pending)
                .collect(),
        })
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, session, last, body, title_line, callout, path, properties, .. } = self;
        let glance = self.glance.map(|hash| format!(".{hash}")).unwrap_or_default();
        let body = body.map_or("kept".to_owned(), |hash| hash.to_string());
        let properties: Vec<_> =
            properties.iter().map(|hash| hash.map(|h| h.to_string()).unwrap_or_default()).collect();
        write!(
            f,
            "{START}{version} id={session} last={:012x}.{}.{}",
            last.record.0, last.count, last.millis
        )?;
        write!(
            f,
            " body={body} head={title_line}.{callout}{glance} path={path} props={}",
            properties.join(".").trim_end_matches('.')
        )?;
        self.digest.iter().try_for_each(|digest| write!(f, " facts={digest}"))?;
        for (index, Pending { after, words }) in self.pending.iter().enumerate() {
            write!(f, "{}{:012x}.{words}", if index == 0 { " late=" } else { "," }, after.0)?;
        }
        write!(f, " {END}")
    }
}
