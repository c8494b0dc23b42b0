//! What a search returns.

use std::fmt;

use chrono::NaiveDateTime;

use super::Snippet;
use crate::query::{Citation, Turn};

#[derive(Default)]
pub struct Results {
    /// The most relevant session comes first.
    pub sessions: Vec<SessionHits>,
    pub respellings: Vec<Respelling>,
    /// How many sessions were left out for the limit.
    pub more: usize,
    /// `more` includes notes that were only scanned, and some of those may not match after all.
    pub more_is_estimate: bool,
}

pub struct SessionHits {
    pub session: Citation,
    pub updated: NaiveDateTime,
    /// The best hit comes first.
    pub hits: Vec<Hit>,
    /// How many of its hits were left out for the limit.
    pub more: usize,
}

pub struct Hit {
    pub kind: HitKind,
    pub turn: Option<Turn>,
    pub time: NaiveDateTime,
    pub snippet: Snippet,
}

/// What kind of passage a hit is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HitKind {
    /// The session as a whole, as when its id was asked for.
    Session,
    Title,
    Decision,
    Commit,
    User,
    /// Text that the user added to the note, outside the conversation.
    Annotation,
    Assistant,
}

/// A word of the query that the vault lacks, and the spelling that was also searched for.
#[derive(Clone, PartialEq)]
pub struct Respelling {
    pub typed: String,
    pub usual: String,
}

/// These names are the values of `role` in the JSON output.
impl fmt::Display for HitKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Session => "session",
            Self::Title => "title",
            Self::Decision => "decision",
            Self::Commit => "commit",
            Self::User => "user",
            Self::Annotation => "annotation",
            Self::Assistant => "assistant",
        })
    }
}

impl Results {
    /// Says what else was searched for, as in `searched "webhook" for "webhok"`.
    pub fn respelling_notice(&self) -> Option<String> {
        if self.respellings.is_empty() {
            return None;
        }
        let pairs =
            self.respellings.iter().map(|it| format!("\"{}\" for \"{}\"", it.usual, it.typed));
        Some(format!("searched {}", pairs.collect::<Vec<_>>().join(", ")))
    }
}

/// Returns how many hits each session may show. `limit` hits are handed out one to each session in
/// turn, up to the number that each has: 6 among `[9, 1, 2]` gives `[3, 1, 2]`.
pub fn share_out(available: &[usize], limit: usize) -> Vec<usize> {
    let mut shares = vec![0; available.len()];
    let mut remaining = limit.min(available.iter().sum());
    while remaining > 0 {
        for (share, available) in shares.iter_mut().zip(available) {
            if remaining > 0 && *share < *available {
                *share += 1;
                remaining -= 1;
            }
        }
    }
    shares
}

#[cfg(test)]
#[test]
fn every_session_gets_a_hit_before_any_gets_two() {
    assert_eq!(share_out(&[9, 1, 2], 2), [1, 1, 0]);
    assert_eq!(share_out(&[9, 1, 2], 6), [3, 1, 2]);
    assert_eq!(share_out(&[1, 2], 20), [1, 2]);
}
