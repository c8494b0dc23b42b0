//! Finds the sessions and turns that match some words, the most relevant first.
//!
//! Each session has one note in the vault (the Obsidian folder). A turn is one prompt with its
//! response. A passage is a prompt, a response, the title, a commit or text that the user added to
//! the note. A hit is a passage that matches well enough to be shown. A term is a word or a phrase
//! that is searched for.
//!
//! There is no index. A quick pass (`scan`) counts the terms in every note, and a note that holds
//! any term is a candidate. The most promising candidates are then read closely, a passage at a
//! time (`reading`), and the scores from that reading decide the order of the results.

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

/// The size of a batch of notes to read closely is the query's limit plus this number, because
/// close reading may rank a note higher than the quick pass did.
const EXTRA_NOTES_PER_BATCH: usize = 60;
/// A ranked search drops a note whose score is below this fraction of the top note's score.
const MIN_SHARE_OF_TOP_SCORE: f32 = 0.45;
/// The quick pass caps a note's length at this multiple of the mean length when it scores the note.
/// A long text scores lower, yet one turn of a very long note may be the best match of all.
const MAX_RELATIVE_NOTE_LEN: f32 = 2.0;

/// How much of the query a turn must hold to match. In every mode, it must hold the query's quoted
/// phrases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchMode {
    /// The turn must hold a large enough share of the query, with rare words counting for more.
    Ranked,
    /// The turn must hold every word.
    AllWords,
    /// The turn must hold at least one word. A very common word such as "the" is enough only if the
    /// query has no other kind.
    AnyWord,
}

pub struct Query<'a> {
    /// The words and phrases to search for. If there are none, every session matches.
    pub words: &'a [String],
    pub mode: MatchMode,
    /// The conditions that a session must also meet, such as a range of dates.
    pub filter: &'a Filter,
    /// The most hits to return over all sessions. Every session gets one hit before any gets two.
    pub limit: usize,
    /// The most hits to return from one session.
    pub limit_per_session: usize,
}

/// Finds the words of a query in any text, to show where they are.
#[derive(Default)]
pub struct Highlighter {
    terms: Vec<Term>,
}

impl Highlighter {
    /// Makes a highlighter for the query's `words`, and for the corrections of their typos that the
    /// search reported in `respellings`.
    pub fn new(words: &[String], respellings: &[Respelling]) -> Self {
        let mut terms = terms::parse(words).unwrap_or_default();
        for respelling in respellings {
            terms.push(Term::word(&respelling.usual, TermKind::Synonym, 0));
        }
        Self { terms }
    }

    /// Returns the byte ranges of the matches, in order and without overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        snippet::highlights(text, &self.terms)
    }
}

pub fn search(vault: &Vault, query: &Query<'_>) -> Result<Results> {
    let terms = terms::parse(query.words)?;
    if terms.is_empty() {
        return Ok(newest_sessions(vault, query));
    }
    let scan = Scan::run(vault, terms, query.mode, query.filter);
    let reader = Reader {
        terms: &scan.terms,
        ranker: ranker_for(&scan),
        mode: query.mode,
        filter: query.filter,
        mean_note_len: scan.total_bytes as f32 / scan.total_notes.max(1) as f32,
    };
    let candidates = most_promising_first(&scan.candidates, &reader);
    let (mut notes, mut unread) = read_closely(&candidates, &reader, query.limit);
    if query.mode == MatchMode::Ranked && drop_weak_notes(&mut notes) {
        // The unread notes ranked even lower in the quick pass than the notes that were just
        // dropped, so they are not counted as further results.
        unread = 0;
    }
    let sessions_left_out = notes.len().saturating_sub(query.limit) + unread;
    notes.truncate(query.limit);

    let hits_available: Vec<_> =
        notes.iter().map(|note| note.hit_count.min(query.limit_per_session)).collect();
    let shares = share_out(&hits_available, query.limit);
    let sessions =
        notes.par_iter().zip(shares).map(|(note, share)| reader.best_hits(note, share)).collect();
    Ok(Results {
        sessions,
        respellings: scan.respellings,
        more: sessions_left_out,
        more_is_estimate: unread > 0,
    })
}

/// Makes a ranker that knows how rare each term is. Rarity is measured by cutting the notes into
/// chunks of a fixed size and counting the chunks that hold the term.
fn ranker_for(scan: &Scan) -> Ranker {
    let mut chunks_per_term = vec![0; scan.terms.len()];
    for candidate in &scan.candidates {
        for (total, occurrences) in chunks_per_term.iter_mut().zip(&candidate.occurrences) {
            *total += occurrences.chunk_count;
        }
    }
    Ranker::new(&scan.terms, &chunks_per_term, scan.total_bytes)
}

/// Returns the candidates that pass the filter and may have a hit. Sessions whose id or pull
/// request is in the query come first, and then the highest scores of the quick pass.
fn most_promising_first<'c>(
    candidates: &'c [ScannedNote],
    reader: &Reader<'_>,
) -> Vec<&'c ScannedNote> {
    let mut scored = Vec::new();
    for candidate in candidates.iter().filter(|candidate| candidate.passes_filter) {
        let counts = Counts(candidate.occurrences.iter().map(|found| found.count).collect());
        if reader.may_have_hit(&counts) {
            let relative_len =
                (candidate.len as f32 / reader.mean_note_len).min(MAX_RELATIVE_NOTE_LEN);
            scored.push((reader.ranker.score(&counts, relative_len), candidate));
        }
    }
    scored.sort_unstable_by(|(score_a, a), (score_b, b)| {
        let by_relevance =
            b.is_named_by_query.cmp(&a.is_named_by_query).then(score_b.total_cmp(score_a));
        by_relevance.then(b.updated.cmp(&a.updated)).then_with(|| a.path.cmp(&b.path))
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
    for batch in candidates.chunks(limit.saturating_add(EXTRA_NOTES_PER_BATCH)) {
        notes.par_extend(
            batch.par_iter().filter_map(|candidate| reader.score_note(&candidate.path)),
        );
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

/// Drops the notes that score far below the first of `notes`, which are sorted best first. Returns
/// whether any note was dropped.
fn drop_weak_notes(notes: &mut Vec<ScoredNote>) -> bool {
    let count = notes.len();
    let min_score = notes.first().map_or(0.0, |best| best.score * MIN_SHARE_OF_TOP_SCORE);
    notes.retain(|note| note.score >= min_score);
    notes.len() < count
}

/// Answers a query that has no words. It lists the newest sessions, each with one hit that shows
/// the session's first request.
fn newest_sessions(vault: &Vault, query: &Query<'_>) -> Results {
    let listed = sessions(vault, query.filter);
    let more = listed.len().saturating_sub(query.limit);
    let mut sessions: Vec<_> = listed.into_iter().take(query.limit).collect();
    for listed in &mut sessions {
        let note = vault::read_note(&listed.session.path);
        let request = note.map(|note| note.body().opening_request(snippet::MAX_CHARS));
        let snippet = Snippet::from_passage(&request.unwrap_or_default(), &[]);
        listed.hits.push(Hit { kind: HitKind::Session, turn: None, time: listed.updated, snippet });
    }
    Results { sessions, more, ..Results::default() }
}

/// Returns every session that passes the filter, the newest first and without hits.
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
