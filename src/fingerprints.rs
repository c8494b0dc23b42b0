//! A hash of each line that a session's edits added, so that `why` can trace a line back.
//!
//! `docs/note-format.md` describes the file. It holds no code, and redaction has already emptied
//! each line that it would change.

use std::fmt::{self, Write};

use xxhash_rust::xxh3::xxh3_64;

use crate::redact::Redacted;
use crate::session::{Kind, Mark, SessionId, Time};
use crate::text::whole_lines;

pub const EXTENSION: &str = "lines";
const START: &str = "sessnote-lines v1 ";
/// Without this last line a file was cut short, and cannot show what a session did not write.
const END: &str = "end";

/// 40 bits of a line's hash, with its white space left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineHash(u64);

pub struct Fingerprints {
    pub session: SessionId,
    pub started: Time,
    pub edits: Vec<Addition>,
}

/// What one edit added to one file.
pub struct Addition {
    /// The number of its exchange in an unedited note.
    pub turn: usize,
    /// When that exchange began, which still finds it after the user has deleted others.
    pub asked: Time,
    pub time: Time,
    pub state: State,
    pub path: String,
    /// In order, without blank lines.
    pub lines: Vec<LineHash>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Kept,
    /// The user rewound the conversation past the edit.
    Rewound,
    /// The edit only wrote these lines out again, so they are not its own.
    Repeated,
}

impl State {
    fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Rewound => "rewound",
            Self::Repeated => "repeated",
        }
    }
}

impl LineHash {
    /// `None` for a blank line.
    pub fn of(line: &str) -> Option<Self> {
        let mut bare = line.trim().as_bytes().to_vec();
        bare.retain(|byte| !byte.is_ascii_whitespace());
        (!bare.is_empty()).then(|| Self(xxh3_64(&bare) >> 24))
    }
}

impl Fingerprints {
    pub fn of(redacted: &Redacted) -> Self {
        let session = redacted.session();
        let started = session.started().unwrap_or_default();
        let (mut turn, mut asked, mut edits) = (0, started, Vec::new());
        for event in &session.events {
            match &event.kind {
                _ if event.rewound => {}
                kind if kind.is_typed() => (turn, asked) = (turn + 1, event.time.unwrap_or(asked)),
                Kind::Mark(mark) if !matches!(mark, Mark::ApiError(_)) => {}
                // A session that opens with no prompt has a first exchange even so.
                _ => turn = turn.max(1),
            }
            let Kind::Tool(call) = &event.kind else { continue };
            let own = if event.rewound { State::Rewound } else { State::Kept };
            let parts = call.changes().flat_map(|edit| {
                [(edit, own, &edit.added), (edit, State::Repeated, &edit.repeated)]
            });
            let additions = parts.map(|(edit, state, text)| Addition {
                turn: turn.max(1),
                asked,
                time: edit.time.or(event.time).unwrap_or(asked),
                state,
                path: edit.path.replace('\n', " "),
                lines: whole_lines(text).filter_map(LineHash::of).collect(),
            });
            edits.extend(additions.filter(|addition| !addition.lines.is_empty()));
        }
        Self { session: session.id.clone(), started, edits }
    }

    /// `None` if the text is damaged, or of another version.
    pub fn parse(text: &str) -> Option<Self> {
        let mut lines = text.trim_end().strip_suffix(END)?.lines();
        let (session, started) = lines.next()?.strip_prefix(START)?.split_once(' ')?;
        let mut edits = Vec::new();
        while let Some(heading) = lines.next() {
            edits.push(Addition::parse(heading, lines.next()?)?);
        }
        Some(Self { session: SessionId::new(session), started: parse_time(started)?, edits })
    }

    /// Whether a later release wrote this file, which must then be left alone.
    pub fn is_newer(text: &str) -> bool {
        let version = text.strip_prefix("sessnote-lines v").and_then(|rest| rest.split_once(' '));
        version.is_some_and(|(version, _)| version.parse().is_ok_and(|version: u32| version > 1))
    }
}

impl Addition {
    fn parse(heading: &str, hashes: &str) -> Option<Self> {
        let mut fields = heading.splitn(5, ' ');
        let hash = |hex: &[u8]| u64::from_str_radix(str::from_utf8(hex).ok()?, 16).ok();
        let hashes = hashes.as_bytes().chunks(11).map(|field| hash(field.get(1..11)?));
        let state = |name| {
            [State::Kept, State::Rewound, State::Repeated].into_iter().find(|it| it.name() == name)
        };
        Some(Self {
            turn: fields.next()?.parse().ok()?,
            asked: parse_time(fields.next()?)?,
            time: parse_time(fields.next()?)?,
            state: fields.next().and_then(state)?,
            path: fields.next()?.to_owned(),
            lines: hashes.map(|hash| hash.map(LineHash)).collect::<Option<_>>()?,
        })
    }
}

fn parse_time(seconds: &str) -> Option<Time> {
    Time::from_timestamp_secs(seconds.parse().ok()?)
}

impl fmt::Display for Fingerprints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{START}{} {}", self.session, self.started.timestamp())?;
        for Addition { turn, asked, time, state, path, lines } in &self.edits {
            let state = state.name();
            writeln!(f, "{turn} {} {} {state} {path}", asked.timestamp(), time.timestamp())?;
            lines.iter().try_for_each(|LineHash(hash)| write!(f, " {hash:010x}"))?;
            f.write_char('\n')?;
        }
        writeln!(f, "{END}")
    }
}
