//! Reads one note closely, to find which of its passages are hits and how well the note matches.
//!
//! A passage is a prompt, a reply, the title, a commit or text that the user added to the note. A
//! hit is a passage that matches the query well enough to be shown. A turn, or exchange, is one
//! prompt with its reply. A term is a word or a phrase that is searched for, and a stop word is a
//! term that is too common to matter, such as "the".

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::Path;

use chrono::NaiveDateTime;

use super::passage::{self, Passage};
use super::rank::{CHUNK_BYTES, Counts, Ranker};
use super::terms::{Term, TermKind};
use super::{Hit, HitKind, MatchMode, SessionHits, Snippet};
use crate::note::{self, Body, SessionNote};
use crate::query::{Citation, Filter, Turn};
use crate::vault;

/// A note's score is the score of its best [`PassageGroup`], plus this fraction of the score of the
/// whole note.
const WHOLE_NOTE_WEIGHT: f32 = 0.5;
/// In a ranked search, a text must hold at least this fraction of the query to match, as
/// [`Ranker::coverage`] measures it.
const MIN_COVERAGE: f32 = 0.2;
/// A ranked search drops a hit whose score is below this fraction of the best score in its note.
const MIN_SHARE_OF_BEST_HIT: f32 = 0.3;
/// A hit's score is multiplied by this if the match is in a decision, such as the user's answer to
/// a question or approval of a plan. The decision then tends to rank above the talk that led to it.
const DECISION_FACTOR: f32 = 2.5;
/// The title is looked for in this many characters at the start of a prompt.
const PROMPT_START_CHARS: usize = 200;

/// Judges notes against one query.
pub struct Reader<'a> {
    pub terms: &'a [Term],
    pub ranker: Ranker,
    pub mode: MatchMode,
    pub filter: &'a Filter,
    /// The mean length of the vault's notes, in bytes.
    pub mean_note_len: f32,
}

/// A note that has a hit.
pub struct ScoredNote {
    note: SessionNote,
    /// When the session was last active.
    updated: NaiveDateTime,
    /// Whether the query holds the start of this session's id, or the number of its pull request.
    is_named_by_query: bool,
    pub score: f32,
    pub hit_count: usize,
}

/// Passages that are judged together: all the matching passages of one turn, or a single passage
/// that belongs to no turn, such as the title.
struct PassageGroup<'p, 'n> {
    passages: Vec<&'p Passage<'n>>,
    /// The sum of the passages' counts of each term.
    counts: Counts,
    /// The length in bytes of the whole turn, or of the single passage.
    len: usize,
}

impl ScoredNote {
    /// Orders the sessions that the query names by id or pull request first, then the higher
    /// scores, then the more recently active sessions.
    pub fn best_first(a: &Self, b: &Self) -> Ordering {
        b.is_named_by_query
            .cmp(&a.is_named_by_query)
            .then(b.score.total_cmp(&a.score))
            .then(b.updated.cmp(&a.updated))
    }
}

impl Reader<'_> {
    /// Tells whether a note may have a hit, given the `counts` of the terms in its whole text.
    /// Those counts leave out stop words, so no stop word is required here.
    pub fn may_have_hit(&self, counts: &Counts) -> bool {
        let mut required = self.required_terms().filter(|term| !term.is_stop_word);
        self.holds_enough_of_query(counts)
            && required.all(|term| counts.has_typed(term, self.terms))
    }

    /// Reads the note at `path` and scores it. Returns `None` if it cannot be read or has no hit.
    pub fn score_note(&self, path: &Path) -> Option<ScoredNote> {
        let note = vault::read_note(path)?;
        let body = note.body();
        let passages = self.passages(&note, &body);
        let groups = self.matching_groups(&passages);
        let hit_count = self.select_hits(&note, &groups).len();
        if hit_count == 0 {
            return None;
        }
        let mut whole = Counts::zero(self.terms.len());
        for passage in &passages {
            whole.add(&passage.counts);
        }
        let whole_score = self.ranker.score(&whole, note.text().len() as f32 / self.mean_note_len);
        let best_group_score =
            groups.iter().map(|group| self.group_score(group)).fold(0.0, f32::max);
        let score = best_group_score + WHOLE_NOTE_WEIGHT * whole_score;
        let is_named_by_query = passages.iter().any(|passage| passage.kind == HitKind::Session);
        Some(ScoredNote { updated: note.updated(), is_named_by_query, score, hit_count, note })
    }

    /// Returns the note's session with its `count` best hits, each with a snippet to show.
    pub fn best_hits(&self, scored: &ScoredNote, count: usize) -> SessionHits {
        let ScoredNote { note, updated, .. } = scored;
        let body = note.body();
        let passages = self.passages(note, &body);
        let mut ranked = Vec::new();
        for passage in self.select_hits(note, &self.matching_groups(&passages)) {
            let is_decision = passage.matching_decision(&body, self.terms).is_some();
            let weight = if is_decision { DECISION_FACTOR } else { 1.0 };
            ranked.push((weight * self.passage_score(passage), passage));
        }
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));

        let mut hits = Vec::new();
        for (_, passage) in ranked.into_iter().take(count) {
            let (kind, source) = passage.kind_and_plain_text(&body, self.terms);
            hits.push(Hit {
                kind,
                turn: passage.exchange.as_ref().map(Turn::of),
                time: passage.exchange.map_or(*updated, |exchange| exchange.time),
                snippet: Snippet::from_passage(&source, self.terms),
            });
        }
        SessionHits {
            session: Citation::of(note),
            updated: *updated,
            more: scored.hit_count - hits.len(),
            hits,
        }
    }

    /// Returns the passages that hold any term, except those of turns outside the filter's dates.
    fn passages<'n>(&self, note: &'n SessionNote, body: &Body<'n>) -> Vec<Passage<'n>> {
        let mut passages = passage::matching_passages(note, body, self.terms);
        passages
            .retain(|passage| passage.exchange.is_none_or(|turn| self.filter.covers(turn.time)));
        passages
    }

    /// Groups the passages by turn, and returns the groups that match the query.
    fn matching_groups<'p, 'n>(&self, passages: &'p [Passage<'n>]) -> Vec<PassageGroup<'p, 'n>> {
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
            groups.into_iter().map(|passages| PassageGroup::new(passages, self.terms.len()));
        groups.filter(|group| self.matches_query(&group.counts)).collect()
    }

    /// Picks from the matching groups the passages that are shown as hits.
    fn select_hits<'p, 'n>(
        &self,
        note: &SessionNote,
        groups: &[PassageGroup<'p, 'n>],
    ) -> Vec<&'p Passage<'n>> {
        let mut hits = Vec::new();
        for group in groups {
            let mut passages = group.passages.clone();
            passages.retain(|passage| passage.counts.has_any_but_stop_words(self.terms));
            // If some passage of the group matches the query by itself, only such passages are
            // kept. Otherwise the passages match only together, and all of them are kept.
            if passages.iter().any(|passage| self.matches_query(&passage.counts)) {
                passages.retain(|passage| self.matches_query(&passage.counts));
            }
            hits.extend(passages);
        }
        if self.mode == MatchMode::Ranked {
            let best = hits.iter().map(|hit| self.passage_score(hit)).fold(0.0, f32::max);
            hits.retain(|hit| self.passage_score(hit) >= best * MIN_SHARE_OF_BEST_HIT);
        }
        // If the title is only an excerpt of the first matching prompt, showing both would repeat
        // the same words, so the title is dropped.
        let first_prompt =
            hits.iter().find(|hit| hit.kind == HitKind::User).and_then(|hit| hit.exchange);
        if first_prompt.is_some_and(|turn| {
            note::is_made_from(&note.title(), &turn.subject(PROMPT_START_CHARS))
        }) {
            hits.retain(|hit| hit.kind != HitKind::Title);
        }
        hits
    }

    /// Tells whether a text with these counts holds enough of the query, and every required term.
    fn matches_query(&self, counts: &Counts) -> bool {
        self.holds_enough_of_query(counts)
            && self.required_terms().all(|term| counts.has_typed(term, self.terms))
    }

    /// Tells whether a text with these counts holds a term that is not a stop word. In a ranked
    /// search, the text must also reach [`MIN_COVERAGE`].
    fn holds_enough_of_query(&self, counts: &Counts) -> bool {
        counts.has_any_but_stop_words(self.terms)
            && (self.mode != MatchMode::Ranked || self.ranker.coverage(counts) >= MIN_COVERAGE)
    }

    /// Returns the terms that every match must hold: the quoted phrases and, in `AllWords` mode,
    /// the typed words.
    fn required_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| match term.kind {
            TermKind::Phrase => true,
            TermKind::Word => self.mode == MatchMode::AllWords,
            TermKind::Part | TermKind::Synonym => false,
        })
    }

    /// Scores a group. Its length is measured against [`CHUNK_BYTES`], the size of a typical turn.
    fn group_score(&self, group: &PassageGroup<'_, '_>) -> f32 {
        self.ranker.score(&group.counts, group.len as f32 / CHUNK_BYTES as f32)
    }

    fn passage_score(&self, passage: &Passage<'_>) -> f32 {
        self.ranker.score(&passage.counts, passage.text.len() as f32 / CHUNK_BYTES as f32)
    }
}

impl<'p, 'n> PassageGroup<'p, 'n> {
    fn new(passages: Vec<&'p Passage<'n>>, term_count: usize) -> Self {
        let mut counts = Counts::zero(term_count);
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
