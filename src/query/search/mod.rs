//! Finds the sessions and turns that match some words, the most relevant first.
//!
//! A quick pass (`scan`) counts the words in every note. The most promising notes are then read
//! closely, a passage at a time (`reading`), and that decides their order. There is no index.

mod fold;
mod passage;
mod pattern;
mod rank;
mod reading;
mod results;
mod scan;
mod snippet;
mod spelling;
mod terms;

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use self::rank::{Counts, Ranker};
use self::reading::{Reader, ScoredNote};
pub use self::results::{Hit, HitKind, Respelling, Results, SessionHits, share_out};
use self::scan::{Scan, ScannedNote};
pub use self::snippet::Snippet;
pub use self::terms::split_line;
use self::terms::{Term, TermKind};
use super::{Citation, Filter};
use crate::vault::{self, Catalog, Vault};

/// This many more notes than were asked for are read closely, since that may reorder them.
const RUNNERS_UP: usize = 60;
/// A session is relevant if its score is at least this share of the best one's.
const CUT_OFF: f32 = 0.45;
/// The quick pass caps a note's length at this multiple of the usual length when it scores the
/// note, because one turn of a very long note may be the best match of all.
const LONGEST_NOTE: f32 = 2.0;

/// Which turns count as hits. In every mode, a hit holds the query's quoted phrases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchMode {
    /// A turn is a hit if it holds enough of the query, with rare words counting for more.
    Ranked,
    AllWords,
    AnyWord,
}

pub struct Query<'a> {
    /// Each is a word or a phrase. With none, every session matches.
    pub words: &'a [String],
    pub mode: MatchMode,
    pub filter: &'a Filter,
    /// The most hits in all. Every session gets one before any gets two.
    pub limit: usize,
    pub limit_per_session: usize,
}

/// Finds the words of a query in any text, to show where they are.
#[derive(Default)]
pub struct Highlighter {
    terms: Vec<Term>,
}

impl Highlighter {
    pub fn new(words: &[String], respellings: &[Respelling]) -> Self {
        let mut terms = terms::parse(words).unwrap_or_default();
        for respelling in respellings {
            terms.push(Term::word(&respelling.usual, TermKind::Synonym, 0));
        }
        Self { terms }
    }

    /// Returns the matches in order, without overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        snippet::highlights(text, &self.terms)
    }
}

pub fn search(vault: &Vault, query: &Query<'_>) -> Result<Results> {
    let terms = terms::parse(query.words)?;
    if terms.is_empty() {
        return Ok(newest_sessions(vault, query));
    }
    let scan = Scan::of(vault, terms, query.mode, query.filter);
    let reader = Reader {
        terms: &scan.terms,
        ranker: ranker_for(&scan),
        mode: query.mode,
        filter: query.filter,
        usual_note_len: scan.total_bytes as f32 / scan.total_notes.max(1) as f32,
    };
    let candidates = most_promising_first(&scan.candidates, &reader);
    let (mut notes, mut unread) = read_closely(&candidates, &reader, query.limit);
    if query.mode == MatchMode::Ranked && cut_off(&mut notes) {
        // The unread notes ranked even lower in the quick pass than those that were cut off, so
        // they are not counted as further results.
        unread = 0;
    }
    let more = notes.len().saturating_sub(query.limit) + unread;
    notes.truncate(query.limit);

    let available: Vec<_> =
        notes.iter().map(|note| note.hits.min(query.limit_per_session)).collect();
    let shares = share_out(&available, query.limit);
    let sessions =
        notes.par_iter().zip(shares).map(|(note, share)| reader.quote(note, share)).collect();
    Ok(Results { sessions, respellings: scan.respellings, more, more_is_estimate: unread > 0 })
}

fn ranker_for(scan: &Scan) -> Ranker {
    let mut stretches = vec![0; scan.terms.len()];
    for candidate in &scan.candidates {
        for (total, occurrences) in stretches.iter_mut().zip(&candidate.occurrences) {
            *total += occurrences.stretches;
        }
    }
    Ranker::new(&scan.terms, &stretches, scan.total_bytes)
}

/// Returns the candidates that may have a hit, sorted by their scores in the quick pass.
fn most_promising_first<'c>(
    candidates: &'c [ScannedNote],
    reader: &Reader<'_>,
) -> Vec<&'c ScannedNote> {
    let mut scored = Vec::new();
    for candidate in candidates.iter().filter(|candidate| candidate.is_admitted) {
        let counts = Counts(candidate.occurrences.iter().map(|found| found.count).collect());
        if reader.may_have_hit(&counts) {
            let length = (candidate.len as f32 / reader.usual_note_len).min(LONGEST_NOTE);
            scored.push((reader.ranker.score(&counts, length), candidate));
        }
    }
    scored.sort_unstable_by(|(score_a, a), (score_b, b)| {
        let by_score = b.is_named.cmp(&a.is_named).then(score_b.total_cmp(score_a));
        by_score.then(b.updated.cmp(&a.updated)).then_with(|| a.path.cmp(&b.path))
    });
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Reads candidates in batches until `limit` of them have a hit or, in ranked mode, until any has.
/// Returns the notes with hits, the best first, and how many candidates were left unread.
fn read_closely(
    candidates: &[&ScannedNote],
    reader: &Reader<'_>,
    limit: usize,
) -> (Vec<ScoredNote>, usize) {
    let mut notes = Vec::new();
    let mut unread = candidates.len();
    for batch in candidates.chunks(limit.saturating_add(RUNNERS_UP)) {
        notes.par_extend(batch.par_iter().filter_map(|candidate| reader.read(&candidate.path)));
        unread -= batch.len();
        // A ranked search stops at the first batch with a hit, since the relevant notes are among
        // the most promising.
        let has_enough = match reader.mode {
            MatchMode::Ranked => !notes.is_empty(),
            MatchMode::AllWords | MatchMode::AnyWord => notes.len() >= limit,
        };
        if has_enough {
            break;
        }
    }
    notes.sort_by(ScoredNote::best_first);
    (notes, unread)
}

/// Drops the notes that are far less relevant than the best. Returns whether there were any.
fn cut_off(notes: &mut Vec<ScoredNote>) -> bool {
    let count = notes.len();
    let least_score = notes.first().map_or(0.0, |best| best.score * CUT_OFF);
    notes.retain(|note| note.score >= least_score);
    notes.len() < count
}

/// Returns the answer to a query without words: each session with its opening request.
fn newest_sessions(vault: &Vault, query: &Query<'_>) -> Results {
    let listed = sessions(vault, query.filter);
    let more = listed.len().saturating_sub(query.limit);
    let mut sessions: Vec<_> = listed.into_iter().take(query.limit).collect();
    for listed in &mut sessions {
        let note = vault::read_note(&listed.session.path);
        let request = note.map(|note| note.body().opening_request(snippet::LENGTH));
        let snippet = Snippet::of(&request.unwrap_or_default(), &[]);
        listed.hits.push(Hit { kind: HitKind::Session, turn: None, time: listed.updated, snippet });
    }
    Results { sessions, more, ..Results::default() }
}

/// Returns every session that the filter admits, the newest first and without hits.
pub fn sessions(vault: &Vault, filter: &Filter) -> Vec<SessionHits> {
    let mut sessions = Catalog::new(vault).scan(|note| {
        if !filter.admits(&note) {
            return None;
        }
        Some(SessionHits {
            session: Citation::of(&note),
            updated: note.updated(),
            hits: Vec::new(),
            more: 0,
        })
    });
    sessions.sort_by_cached_key(|listed| (Reverse(listed.updated), listed.session.path.clone()));
    sessions
}
