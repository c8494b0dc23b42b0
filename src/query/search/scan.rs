//! The first, quick pass of a search. It reads every note of the vault (the Obsidian folder) once,
//! and counts the query's terms in the note's raw text, markup included. A term is a word or a
//! phrase that is searched for.
//!
//! The same pass collects words that resemble a term, so that a typo in the query can be corrected.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::NaiveDateTime;
use foldhash::HashMap;
use memchr::memmem;
use rayon::prelude::*;

use super::fold::Folded;
use super::passage;
use super::rank::{CHUNK_BYTES, TermCount};
use super::spelling::Speller;
use super::terms::{Term, TermKind};
use super::{MatchMode, Respelling};
use crate::files;
use crate::note::{Key, SessionNote};
use crate::query::Filter;
use crate::vault::{self, Catalog, Vault};

/// What the quick pass has learnt about a vault.
pub struct Scan {
    /// The query's terms, followed by a term for each correction of a typo.
    pub terms: Vec<Term>,
    /// Each typo that was found in the query, with its correction.
    pub respellings: Vec<Respelling>,
    /// The notes that hold a term or a word similar to one, whether or not they pass the filter.
    pub candidates: Vec<ScannedNote>,
    /// The number of session notes in the vault, including those without a match.
    pub total_notes: usize,
    /// The size of all those notes together.
    pub total_bytes: usize,
}

pub struct ScannedNote {
    /// The session's id.
    pub id: String,
    pub path: PathBuf,
    /// When the session was last active.
    pub updated: NaiveDateTime,
    /// The note's length in bytes.
    pub len: usize,
    /// Whether the session meets the query's other conditions, such as a range of dates.
    pub passes_filter: bool,
    /// Whether a term is the start of this session's id, or the number of its pull request.
    pub is_named_by_query: bool,
    /// How each term occurs in the note, in the order of the terms.
    pub occurrences: Vec<TermOccurrences>,
    similar_words: Vec<SimilarWord>,
}

/// How one term occurs in one note.
#[derive(Clone, Copy, Default)]
pub struct TermOccurrences {
    pub count: TermCount,
    /// How many chunks hold the term, when the note is cut into chunks of [`CHUNK_BYTES`] bytes.
    /// Ranking uses this to measure how rare the term is.
    pub chunk_count: usize,
}

/// A word in a note that is spelt almost like a term, and so may be what the user meant to type.
struct SimilarWord {
    /// The index of that term among the query's terms.
    term_index: usize,
    word: String,
    occurrences: TermOccurrences,
}

/// The state that all the threads of one scan share.
struct Scanner<'a> {
    terms: &'a [Term],
    /// The finder of corrections for each term, in the order of the terms. It is `None` for a term
    /// that is never corrected, such as a phrase.
    spellers: Vec<Option<Speller>>,
    filter: &'a Filter,
    total_notes: AtomicUsize,
    total_bytes: AtomicUsize,
}

/// Memory that one thread reuses for every note that it scans.
#[derive(Default)]
struct Buffers {
    file: Vec<u8>,
    lower_case: String,
}

impl Scan {
    pub fn run(vault: &Vault, terms: Vec<Term>, mode: MatchMode, filter: &Filter) -> Self {
        let scanner = Scanner {
            terms: &terms,
            spellers: terms.iter().map(Speller::for_term).collect(),
            filter,
            total_notes: AtomicUsize::new(0),
            total_bytes: AtomicUsize::new(0),
        };
        let paths = vault.markdown_files().par_bridge();
        let scanned =
            paths.map_init(Buffers::default, |buffers, path| scanner.scan_file(&path, buffers));
        let mut candidates: Vec<_> = scanned.flatten().collect();
        Catalog::new(vault).keep_one_per_session(&mut candidates, |note| (&note.id, &note.path));

        let Scanner { spellers, total_notes, total_bytes, .. } = scanner;
        let mut scan = Self {
            terms,
            respellings: Vec::new(),
            candidates,
            total_notes: total_notes.into_inner(),
            total_bytes: total_bytes.into_inner(),
        };
        for (term_index, speller) in spellers.iter().enumerate() {
            let Some(speller) = speller else { continue };
            // When all words are required, a word is corrected only if no note has a match for it.
            if mode != MatchMode::AllWords || speller.is_in_no_note() {
                scan.add_correction(term_index, speller);
            }
        }
        scan
    }

    /// Adds a term for the correction of the term at `term_index`, if `speller` finds a correction.
    /// Each candidate's counts for the new term are taken from its `similar_words`.
    fn add_correction(&mut self, term_index: usize, speller: &Speller) {
        let mut notes_by_word = HashMap::default();
        for similar in self.candidates.iter().flat_map(|note| &note.similar_words) {
            if similar.term_index == term_index {
                *notes_by_word.entry(similar.word.as_str()).or_default() += 1;
            }
        }
        let Some(usual) = speller.usual_spelling(&notes_by_word).map(str::to_owned) else { return };
        let typed = &self.terms[term_index];
        // No term is added if the typed word already matches the correction, as `webhook` matches
        // `webhooks`.
        if typed.pattern.is_in(&Folded::new(&usual)) {
            return;
        }
        for note in &mut self.candidates {
            let similar = note
                .similar_words
                .iter()
                .find(|similar| similar.term_index == term_index && similar.word == usual);
            note.occurrences.push(similar.map(|similar| similar.occurrences).unwrap_or_default());
        }
        let kind = if typed.kind == TermKind::Part { TermKind::Part } else { TermKind::Synonym };
        let respelt = Term::word(&usual, kind, typed.origin);
        self.respellings.push(Respelling { typed: typed.text.clone(), usual });
        self.terms.push(respelt);
    }
}

impl Scanner<'_> {
    /// Reads one file, counts the terms in it, and updates the totals and the spellers. Returns
    /// `None` if the file is not a readable session note, or holds neither a term nor a similar
    /// word.
    fn scan_file(&self, path: &Path, buffers: &mut Buffers) -> Option<ScannedNote> {
        let text = files::decode_lossy(vault::read_into(&mut buffers.file, path).ok()?);
        // A session note starts with YAML front matter that has a `session_id`. This rough test
        // avoids parsing the YAML, which is done below only for the few notes that have a match.
        if !text.starts_with("---") || memmem::find(text.as_bytes(), b"session_id").is_none() {
            return None;
        }
        self.total_notes.fetch_add(1, Ordering::Relaxed);
        self.total_bytes.fetch_add(text.len(), Ordering::Relaxed);

        let folded = Folded::reusing(text.as_ref(), std::mem::take(&mut buffers.lower_case));
        let occurrences: Vec<_> =
            self.terms.iter().map(|term| TermOccurrences::in_text(term, &folded)).collect();
        let similar_words = self.similar_words(&folded);
        buffers.lower_case = folded.lower;
        if similar_words.is_empty() && occurrences.iter().all(|found| found.chunk_count == 0) {
            return None;
        }
        let note = SessionNote::parse(path, text.into_owned())?;
        for (speller, found) in self.spellers.iter().zip(&occurrences) {
            if let Some(speller) = speller
                && found.chunk_count > 0
            {
                speller.record_note_with_word();
            }
        }
        Some(ScannedNote {
            id: note.property(Key::SessionId).to_owned(),
            updated: note.updated(),
            len: note.text().len(),
            passes_filter: self.filter.admits(&note),
            is_named_by_query: self
                .terms
                .iter()
                .any(|term| passage::matching_id_or_url(&note, term).is_some()),
            path: note.path,
            occurrences,
            similar_words,
        })
    }

    fn similar_words(&self, text: &Folded<'_>) -> Vec<SimilarWord> {
        let mut similar_words = Vec::new();
        for (term_index, speller) in self.spellers.iter().enumerate() {
            let Some(speller) = speller else { continue };
            for (word, offsets) in speller.similar_words(text) {
                let count = TermCount { whole: offsets.len() as f32, ..TermCount::default() };
                let occurrences = TermOccurrences { count, chunk_count: count_chunks(&offsets) };
                similar_words.push(SimilarWord { term_index, word: word.to_owned(), occurrences });
            }
        }
        similar_words
    }
}

impl TermOccurrences {
    /// Counts the term's matches in a text. A stop word (a very common word such as "the") is not
    /// counted, since it is in nearly every note and is never enough for a match.
    fn in_text(term: &Term, text: &Folded<'_>) -> Self {
        if term.is_stop_word {
            return Self::default();
        }
        let mut count = TermCount::default();
        let mut offsets = Vec::new();
        for found in term.pattern.find_all(text) {
            count.add_match(found.is_whole, 1.0);
            offsets.push(found.range.start);
        }
        Self { count, chunk_count: count_chunks(&offsets) }
    }
}

/// Returns how many different chunks of [`CHUNK_BYTES`] bytes the offsets fall in.
fn count_chunks(ascending_offsets: &[usize]) -> usize {
    ascending_offsets.chunk_by(|a, b| a / CHUNK_BYTES == b / CHUNK_BYTES).count()
}
