//! The types that a search returns.
//!
//! A passage is a piece of a session's note, such as a prompt, a reply or the title. A hit is a
//! passage that matches the query. A turn is one prompt with its reply.

use std::fmt;

use chrono::NaiveDateTime;

use super::Snippet;
use crate::query::{Citation, Turn};

#[derive(Default)]
pub struct Results {
    /// The most relevant session comes first.
    pub sessions: Vec<SessionHits>,
    /// The likely typos in the query, each with the correction that was also searched for.
    pub respellings: Vec<Respelling>,
    /// How many matching sessions were left out because of the query's limit.
    pub more: usize,
    /// Whether `more` is only an upper bound, because it includes notes that hold the query's words
    /// but were not read closely enough to confirm a hit.
    pub more_is_estimate: bool,
}

/// One session and the hits in its note.
pub struct SessionHits {
    /// Identifies the session and its note.
    pub session: Citation,
    /// When the session was last active.
    pub updated: NaiveDateTime,
    /// The best hit comes first.
    pub hits: Vec<Hit>,
    /// How many of the session's hits were left out because of the query's limits.
    pub more: usize,
}

pub struct Hit {
    pub kind: HitKind,
    /// The turn that the passage belongs to. It is `None` for a passage outside any turn, such as
    /// the title.
    pub turn: Option<Turn>,
    /// The time of the turn or, if there is no turn, when the session was last active.
    pub time: NaiveDateTime,
    /// The excerpt of the passage to show.
    pub snippet: Snippet,
}

/// What kind of passage a hit is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HitKind {
    /// The session as a whole: the query names its id or its pull request, or has no words.
    Session,
    Title,
    /// The user's answer to a question, verdict on a plan, or refusal of a tool call.
    Decision,
    /// The hash and subject of a commit that the session made.
    Commit,
    /// A prompt.
    User,
    /// Text that the user added to the note, outside the conversation.
    Annotation,
    /// A reply, including its tool calls.
    Assistant,
}

/// A word of the query that is probably a typo, because few notes or none hold it.
#[derive(Clone, PartialEq)]
pub struct Respelling {
    pub typed: String,
    /// The similar word that the notes do use, which was searched for as well.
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
    /// Returns a message about the corrected typos, such as `searched "webhook" for "webhok"`, or
    /// `None` if there were none.
    pub fn respelling_notice(&self) -> Option<String> {
        if self.respellings.is_empty() {
            return None;
        }
        let pairs = self
            .respellings
            .iter()
            .map(|word| format!("\"{}\" for \"{}\"", word.usual, word.typed));
        Some(format!("searched {}", pairs.collect::<Vec<_>>().join(", ")))
    }
}

/// Returns how many hits each session may show. `available` has the number of hits in each session.
/// The `limit` is dealt out round-robin, one hit at a time, to the sessions that have hits left: a
/// limit of 6 among `[9, 1, 2]` gives `[3, 1, 2]`.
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
