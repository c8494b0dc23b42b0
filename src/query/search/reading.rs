//! The close reading of one note: which of its passages are hits, and how well it matches.
//!
//! A passage is a prompt, a reply, the title, a commit or text that the user added to the note. A
//! hit is a passage that matches the query well enough to be shown.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::Path;

use chrono::NaiveDateTime;

use super::passage::{self, Passage};
use super::rank::{Counts, Ranker, STRETCH};
use super::terms::{Term, TermKind};
use super::{Hit, HitKind, MatchMode, SessionHits, Snippet};
use crate::note::{self, Body, SessionNote};
use crate::query::{Citation, Filter, Turn};
use crate::vault;

/// A note's score is that of its best turn, plus this share of the score of the whole note.
const WHOLE_SESSION: f32 = 0.5;
/// A relevant turn holds at least this much of the query, as [`Ranker::coverage`] measures it.
const LEAST_COVERAGE: f32 = 0.2;
/// Within a session, a relevant hit scores at least this share of the best one.
const CUT_OFF_IN_SESSION: f32 = 0.3;
/// The score of a decision is multiplied by this, so that it ranks above the talk that led to it.
const DECISION_BONUS: f32 = 2.5;

pub struct Reader<'a> {
    pub terms: &'a [Term],
    pub ranker: Ranker,
    pub mode: MatchMode,
    pub filter: &'a Filter,
    /// The mean length of the vault's notes, in bytes.
    pub usual_note_len: f32,
}

/// A note that has a hit.
pub struct ScoredNote {
    note: SessionNote,
    updated: NaiveDateTime,
    /// The query has this session's id or pull request.
    is_named: bool,
    pub score: f32,
    pub hits: usize,
}

/// Passages that are judged together: those of one turn, or one that is outside any turn.
struct PassageGroup<'p, 'n> {
    passages: Vec<&'p Passage<'n>>,
    counts: Counts,
    len: usize,
}

impl ScoredNote {
    pub fn best_first(a: &Self, b: &Self) -> Ordering {
        b.is_named
            .cmp(&a.is_named)
            .then(b.score.total_cmp(&a.score))
            .then(b.updated.cmp(&a.updated))
    }
}

impl Reader<'_> {
    /// Tells whether a whole note with these counts may have a hit. The counts lack the stop words.
    pub fn may_have_hit(&self, counts: &Counts) -> bool {
        let mut required = self.required_terms().filter(|term| !term.is_stop_word);
        self.is_relevant(counts) && required.all(|term| counts.has_typed(term, self.terms))
    }

    /// Returns `None` if the note has no hit.
    pub fn read(&self, path: &Path) -> Option<ScoredNote> {
        let note = vault::read_note(path)?;
        let body = note.body();
        let passages = self.passages(&note, &body);
        let groups = self.groups_with_hits(&passages);
        let hits = self.hits(&note, &groups).len();
        if hits == 0 {
            return None;
        }
        let mut whole = Counts::zero(self.terms.len());
        for passage in &passages {
            whole.add(&passage.counts);
        }
        let whole_score = self.ranker.score(&whole, note.text().len() as f32 / self.usual_note_len);
        let best_turn = groups.iter().map(|group| self.group_score(group)).fold(0.0, f32::max);
        let score = best_turn + WHOLE_SESSION * whole_score;
        let is_named = passages.iter().any(|passage| passage.kind == HitKind::Session);
        Some(ScoredNote { updated: note.updated(), is_named, score, hits, note })
    }

    /// Returns a session with its `count` best hits.
    pub fn quote(&self, scored: &ScoredNote, count: usize) -> SessionHits {
        let ScoredNote { note, updated, .. } = scored;
        let body = note.body();
        let passages = self.passages(note, &body);
        let mut ranked = Vec::new();
        for passage in self.hits(note, &self.groups_with_hits(&passages)) {
            let is_decision = passage.matching_decision(&body, self.terms).is_some();
            let weight = if is_decision { DECISION_BONUS } else { 1.0 };
            ranked.push((weight * self.passage_score(passage), passage));
        }
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));

        let mut hits = Vec::new();
        for (_, passage) in ranked.into_iter().take(count) {
            let (kind, source) = passage.quote(&body, self.terms);
            hits.push(Hit {
                kind,
                turn: passage.exchange.as_ref().map(Turn::of),
                time: passage.exchange.map_or(*updated, |exchange| exchange.time),
                snippet: Snippet::of(&source, self.terms),
            });
        }
        SessionHits {
            session: Citation::of(note),
            updated: *updated,
            more: scored.hits - hits.len(),
            hits,
        }
    }

    fn passages<'n>(&self, note: &'n SessionNote, body: &Body<'n>) -> Vec<Passage<'n>> {
        let mut passages = passage::matching(note, body, self.terms);
        passages
            .retain(|passage| passage.exchange.is_none_or(|turn| self.filter.covers(turn.time)));
        passages
    }

    fn groups_with_hits<'p, 'n>(&self, passages: &'p [Passage<'n>]) -> Vec<PassageGroup<'p, 'n>> {
        let mut groups = Vec::new();
        let mut turns: BTreeMap<usize, Vec<&Passage<'_>>> = BTreeMap::new();
        for passage in passages {
            match passage.turn_number() {
                Some(number) => turns.entry(number).or_default().push(passage),
                None => groups.push(vec![passage]),
            }
        }
        groups.extend(turns.into_values());
        let groups =
            groups.into_iter().map(|passages| PassageGroup::of(passages, self.terms.len()));
        groups.filter(|group| self.is_hit(&group.counts)).collect()
    }

    /// Returns the passages to show for these groups.
    fn hits<'p, 'n>(
        &self,
        note: &SessionNote,
        groups: &[PassageGroup<'p, 'n>],
    ) -> Vec<&'p Passage<'n>> {
        let mut hits = Vec::new();
        for group in groups {
            let mut passages = group.passages.clone();
            passages.retain(|passage| passage.counts.has_any(self.terms));
            // If a turn's prompt or reply is a hit by itself, the passages that are not hits by
            // themselves are dropped.
            if passages.iter().any(|passage| self.is_hit(&passage.counts)) {
                passages.retain(|passage| self.is_hit(&passage.counts));
            }
            hits.extend(passages);
        }
        if self.mode == MatchMode::Ranked {
            let best = hits.iter().map(|hit| self.passage_score(hit)).fold(0.0, f32::max);
            hits.retain(|hit| self.passage_score(hit) >= best * CUT_OFF_IN_SESSION);
        }
        // A title that was made from a prompt is the same hit as that prompt.
        let first_prompt =
            hits.iter().find(|hit| hit.kind == HitKind::User).and_then(|hit| hit.exchange);
        if first_prompt.is_some_and(|turn| note::is_made_from(&note.title(), &turn.subject(200))) {
            hits.retain(|hit| hit.kind != HitKind::Title);
        }
        hits
    }

    fn is_hit(&self, counts: &Counts) -> bool {
        self.is_relevant(counts)
            && self.required_terms().all(|term| counts.has_typed(term, self.terms))
    }

    fn is_relevant(&self, counts: &Counts) -> bool {
        counts.has_any(self.terms)
            && (self.mode != MatchMode::Ranked || self.ranker.coverage(counts) >= LEAST_COVERAGE)
    }

    fn required_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| match term.kind {
            TermKind::Phrase => true,
            TermKind::Word => self.mode == MatchMode::AllWords,
            TermKind::Part | TermKind::Synonym => false,
        })
    }

    fn group_score(&self, group: &PassageGroup<'_, '_>) -> f32 {
        self.ranker.score(&group.counts, group.len as f32 / STRETCH as f32)
    }

    fn passage_score(&self, passage: &Passage<'_>) -> f32 {
        self.ranker.score(&passage.counts, passage.text.len() as f32 / STRETCH as f32)
    }
}

impl<'p, 'n> PassageGroup<'p, 'n> {
    fn of(passages: Vec<&'p Passage<'n>>, terms: usize) -> Self {
        let mut counts = Counts::zero(terms);
        let mut len = 0;
        for passage in &passages {
            counts.add(&passage.counts);
            len = match passage.exchange {
                Some(exchange) => exchange.prompt.len() + exchange.response.len(),
                None => passage.text.len(),
            };
        }
        Self { passages, counts, len }
    }
}
