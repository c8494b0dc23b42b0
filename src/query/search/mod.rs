//! Finds the sessions and turns that match some words, the most relevant first.
//!
//! A quick pass counts the words in every note, markup and all. The most promising notes are then
//! read closely, a passage at a time, and that reading decides their order.

mod passage;
mod rank;
mod snippet;
mod terms;

use std::cmp::Reverse;
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use chrono::NaiveDateTime;
use rayon::prelude::*;

use self::passage::Passage;
use self::rank::{Count, Ranker, Tally};
pub use self::snippet::Snippet;
use self::terms::{Haystack, Term};
use super::{Citation, Filter, Turn, keep_first_per_session};
use crate::note::{self, Body, Key, SessionNote};
use crate::vault::{self, Vault};

/// BM25 makes little of further repeats, so the quick pass stops counting here.
const MOST_COUNTED: usize = 16;
/// This many more notes than were asked for are read closely, since that may reorder them.
const RUNNERS_UP: usize = 40;
/// In bytes.
const USUAL_EXCHANGE: f32 = 2000.0;
/// What the session as a whole counts for, beside its best exchange.
const WHOLE_SESSION: f32 = 0.1;

/// Which passages count as hits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    AllWords,
    AnyWord,
}

/// What a passage is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Session,
    Title,
    Decision,
    Commit,
    User,
    Annotation,
    Assistant,
}

/// JSON output uses these names.
impl fmt::Display for Role {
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

pub struct Results {
    pub sessions: Vec<SessionHits>,
    /// How many sessions were left out for the limit.
    pub more: usize,
    /// Not every note was read closely, so some of those may not match after all.
    pub more_is_estimate: bool,
}

pub struct SessionHits {
    pub session: Citation,
    pub updated: NaiveDateTime,
    /// The best first.
    pub hits: Vec<Hit>,
    /// How many of its hits were left out for the limit.
    pub more: usize,
}

pub struct Hit {
    pub role: Role,
    pub turn: Option<Turn>,
    pub time: NaiveDateTime,
    pub snippet: Snippet,
}

/// A vault after the quick pass.
pub struct Search<'a> {
    terms: Vec<Term>,
    filter: &'a Filter,
    ranker: Ranker,
    /// The most promising first.
    candidates: Vec<Candidate>,
    usual_len: f32,
}

struct Candidate {
    id: String,
    path: PathBuf,
    updated: NaiveDateTime,
    len: usize,
    tally: Tally,
}

/// A note after a close reading.
struct Match {
    note: SessionNote,
    score: f32,
    hits: usize,
}

impl<'a> Search<'a> {
    /// Each of `words` is a word or a phrase. With none, every session matches.
    pub fn new(vault: &Vault, words: &[String], filter: &'a Filter) -> Result<Self> {
        let (terms, bytes) = (terms::parse(words)?, AtomicUsize::new(0));
        let candidate = |note: SessionNote| {
            filter.admits(&note).then(|| bytes.fetch_add(note.text().len(), Ordering::Relaxed))?;
            Candidate::of(note, &terms)
        };
        let mut candidates = vault.scan(candidate);
        // Of a session's copies, only the latest is searched.
        candidates.sort_unstable_by(|a, b| (b.updated, &a.path).cmp(&(a.updated, &b.path)));
        keep_first_per_session(&mut candidates, |candidate| &candidate.id);

        let newest = candidates.first().map(|newest| newest.updated).unwrap_or_default();
        let tallies = candidates.iter().map(|candidate| &candidate.tally);
        let ranker = Ranker::new(&terms, tallies, bytes.into_inner(), newest);
        let usual_len: f32 =
            candidates.iter().map(|c| c.len as f32 / candidates.len() as f32).sum();
        candidates.sort_by_cached_key(|candidate| {
            // One exchange of a very long note may be the best match of all.
            let score = ranker.score(&candidate.tally, (candidate.len as f32 / usual_len).min(2.0));
            best_first(ranker.with_recency(score, candidate.updated))
        });
        Ok(Self { terms, filter, ranker, candidates, usual_len })
    }

    /// At most `limit` hits, shared out so that every session gets one before any gets two.
    pub fn results(&self, needs: Needs, limit: usize, most_per_session: usize) -> Results {
        let may_match = |c: &&Candidate| needs == Needs::AnyWord || c.tally.has_all(&self.terms);
        let candidates: Vec<_> = self.candidates.iter().filter(may_match).collect();
        let (mut matches, mut unread) = (Vec::new(), candidates.len());
        for batch in candidates.chunks(limit.saturating_add(RUNNERS_UP)) {
            matches.par_extend(batch.par_iter().filter_map(|c| self.read_closely(c, needs)));
            unread -= batch.len();
            if matches.len() >= limit {
                break;
            }
        }
        matches.sort_by_key(|found| best_first(found.score));
        let more = matches.len().saturating_sub(limit) + unread;
        matches.truncate(limit);
        let shares =
            share_out(matches.iter().map(|m| m.hits.min(most_per_session)).collect(), limit);
        let sessions = matches.par_iter().zip(shares).map(|(m, share)| self.quote(m, share, needs));
        let more_is_estimate = unread > 0 && !self.terms.is_empty();
        Results { sessions: sessions.collect(), more, more_is_estimate }
    }

    fn read_closely(&self, candidate: &Candidate, needs: Needs) -> Option<Match> {
        let note = vault::read_note(&candidate.path)?;
        if self.terms.is_empty() {
            return Some(Match { note, score: 0.0, hits: 1 });
        }
        let passages = self.passages(&note, &note.body());
        let hits = self.hits(&note, &passages, needs).len();
        let score = self.session_score(&passages, candidate.len);
        let score = self.ranker.with_recency(score, candidate.updated);
        (hits > 0).then_some(Match { note, score, hits })
    }

    fn passages<'n>(&self, note: &'n SessionNote, body: &Body<'n>) -> Vec<Passage<'n>> {
        let mut passages = passage::matching(note, body, &self.terms);
        passages.retain(|passage| passage.exchange.is_none() || self.filter.covers(passage.time));
        passages
    }

    fn hits<'p, 'n>(
        &self,
        note: &SessionNote,
        passages: &'p [Passage<'n>],
        needs: Needs,
    ) -> Vec<&'p Passage<'n>> {
        let is_hit = |p: &&Passage<'_>| needs == Needs::AnyWord || p.tally.has_all(&self.terms);
        let mut hits: Vec<_> = passages.iter().filter(is_hit).collect();
        if hits.iter().any(|hit| hit.tally.has_uncommon(&self.terms)) {
            hits.retain(|hit| hit.tally.has_uncommon(&self.terms));
        }
        // A title that was made from a prompt is the same hit as that prompt.
        let prompt = hits.iter().find(|hit| hit.role == Role::User).and_then(|hit| hit.exchange);
        if prompt.is_some_and(|prompt| note::is_made_from(&note.title(), &prompt.subject(200))) {
            hits.retain(|hit| hit.role != Role::Title);
        }
        hits
    }

    /// A session is as good as its best exchange, and a little better if the rest agrees.
    fn session_score(&self, passages: &[Passage<'_>], len: usize) -> f32 {
        let sum = |passages: &[Passage<'_>]| {
            let mut tally = Tally::of(&self.terms, |_| Count::default());
            passages.iter().for_each(|passage| tally.add(&passage.tally));
            tally
        };
        let number = |passage: &Passage<'_>| passage.exchange.map(|exchange| exchange.number);
        let exchanges = passages.chunk_by(|a, b| number(a).is_some() && number(a) == number(b));
        let best = exchanges.map(|exchange| {
            let len: usize = exchange.iter().map(|passage| passage.text.len()).sum();
            self.ranker.score(&sum(exchange), len as f32 / USUAL_EXCHANGE)
        });
        let whole = self.ranker.score(&sum(passages), len as f32 / self.usual_len);
        best.fold(0.0, f32::max) + WHOLE_SESSION * whole
    }

    /// A session's `count` best hits.
    fn quote(
        &self,
        Match { note, hits: total, .. }: &Match,
        count: usize,
        needs: Needs,
    ) -> SessionHits {
        let (body, updated) = (note.body(), note.updated());
        let passages = self.passages(note, &body);
        let mut best = self.hits(note, &passages, needs);
        best.sort_by_cached_key(|passage| {
            let is_decision = passage.decision(&body, &self.terms).is_some();
            let weight = if is_decision { Role::Decision } else { passage.role }.weight();
            let score =
                self.ranker.score(&passage.tally, passage.text.len() as f32 / USUAL_EXCHANGE);
            best_first(score * weight.powf(0.25))
        });
        let hit = |passage: &&Passage<'_>| {
            let (role, source) = passage.source(&body, &self.terms);
            let (turn, snippet) =
                (passage.exchange.as_ref().map(Turn::of), Snippet::of(&source, &self.terms));
            Hit { role, turn, time: passage.time, snippet }
        };
        let mut hits: Vec<_> = best.iter().take(count).map(hit).collect();
        if self.terms.is_empty() {
            let snippet = Snippet::of(&body.opening_request(snippet::LENGTH), &[]);
            hits.push(Hit { role: Role::Session, turn: None, time: updated, snippet });
        }
        SessionHits { session: Citation::of(note), updated, hits, more: total - count }
    }
}

impl Candidate {
    /// `None` if the note has none of the terms.
    fn of(note: SessionNote, terms: &[Term]) -> Option<Self> {
        let (text, title) = (Haystack::new(note.text()), Haystack::new(note.property(Key::Title)));
        let tally = Tally::of(terms, |term| {
            let mut count = Count::default();
            term.find_all(&text)
                .take(MOST_COUNTED)
                .for_each(|found| count.add(found.is_whole, 1.0));
            term.find_all(&title).for_each(|found| count.add(found.is_whole, Role::Title.weight()));
            if passage::identity(&note, term).is_some() {
                count.add(true, Role::Session.weight());
            }
            count
        });
        (terms.is_empty() || !tally.is_empty()).then(|| Self {
            id: note.property(Key::SessionId).to_owned(),
            updated: note.updated(),
            len: note.text().len(),
            path: note.path.clone(),
            tally,
        })
    }
}

/// A key to sort by. The bits of a float that is not negative are in the same order as its value.
fn best_first(score: f32) -> Reverse<u32> {
    Reverse(score.max(0.0).to_bits())
}

/// Deals out `limit` hits, one to each session in turn, up to the number that each has.
fn share_out(available: Vec<usize>, limit: usize) -> Vec<usize> {
    let mut shares = vec![0; available.len()];
    let rounds = 0..available.iter().copied().max().unwrap_or(0);
    let takers = |round| available.iter().enumerate().filter(move |(_, has)| **has > round);
    rounds.flat_map(takers).take(limit).for_each(|(index, _)| shares[index] += 1);
    shares
}
