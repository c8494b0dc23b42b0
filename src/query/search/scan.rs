//! The first, quick pass of a search. It reads every note once and counts the query's terms in it,
//! markup included.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::NaiveDateTime;
use foldhash::HashMap;
use memchr::memmem;
use rayon::prelude::*;

use super::fold::Folded;
use super::passage;
use super::rank::{STRETCH, TermCount};
use super::spelling::Speller;
use super::terms::{Term, TermKind};
use super::{MatchMode, Respelling};
use crate::files;
use crate::note::{Key, SessionNote};
use crate::query::Filter;
use crate::vault::{self, Catalog, Vault};

/// What the quick pass has learnt about a vault.
pub struct Scan {
    /// The terms that were given, and then the usual spellings of the misspelt ones.
    pub terms: Vec<Term>,
    pub respellings: Vec<Respelling>,
    /// The notes that hold any term, whether or not the filter admits them.
    pub candidates: Vec<ScannedNote>,
    pub total_notes: usize,
    pub total_bytes: usize,
}

pub struct ScannedNote {
    pub id: String,
    pub path: PathBuf,
    pub updated: NaiveDateTime,
    pub len: usize,
    pub is_admitted: bool,
    /// A term is this session's id or pull request.
    pub is_named: bool,
    /// How each term occurs in the note, in the order of the terms.
    pub occurrences: Vec<TermOccurrences>,
    similar_words: Vec<SimilarWord>,
}

/// How one term occurs in one note.
#[derive(Clone, Copy, Default)]
pub struct TermOccurrences {
    pub count: TermCount,
    /// In how many of the note's stretches of [`STRETCH`] bytes it occurs.
    pub stretches: usize,
}

/// A word in a note, for which a term may be a typo.
struct SimilarWord {
    term: usize,
    word: String,
    occurrences: TermOccurrences,
}

struct Scanner<'a> {
    terms: &'a [Term],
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
    pub fn of(vault: &Vault, terms: Vec<Term>, mode: MatchMode, filter: &Filter) -> Self {
        let scanner = Scanner {
            terms: &terms,
            spellers: terms.iter().map(Speller::of).collect(),
            filter,
            total_notes: AtomicUsize::new(0),
            total_bytes: AtomicUsize::new(0),
        };
        let paths = vault.markdown_files().par_bridge();
        let scanned =
            paths.map_init(Buffers::default, |buffers, path| scanner.read(&path, buffers));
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
        for (term, speller) in spellers.iter().enumerate() {
            let Some(speller) = speller else { continue };
            // When all words are required, a word is corrected only if no note has it as typed.
            if mode != MatchMode::AllWords || speller.is_in_no_note() {
                scan.add_usual_spelling(term, speller);
            }
        }
        scan
    }

    fn add_usual_spelling(&mut self, term: usize, speller: &Speller) {
        let mut notes_by_word = HashMap::default();
        for similar in self.candidates.iter().flat_map(|note| &note.similar_words) {
            if similar.term == term {
                *notes_by_word.entry(similar.word.as_str()).or_default() += 1;
            }
        }
        let Some(usual) = speller.usual_spelling(&notes_by_word).map(str::to_owned) else { return };
        let typed = &self.terms[term];
        // No term is added if the typed word already matches this one, as it does its plural.
        if typed.pattern.is_in(&Folded::new(&usual)) {
            return;
        }
        for note in &mut self.candidates {
            let similar = note.similar_words.iter().find(|it| it.term == term && it.word == usual);
            note.occurrences.push(similar.map(|it| it.occurrences).unwrap_or_default());
        }
        let kind = if typed.kind == TermKind::Part { TermKind::Part } else { TermKind::Synonym };
        let respelt = Term::word(&usual, kind, typed.origin);
        self.respellings.push(Respelling { typed: typed.text.clone(), usual });
        self.terms.push(respelt);
    }
}

impl Scanner<'_> {
    /// Returns `None` if the file is no session note, or has none of the terms.
    fn read(&self, path: &Path, buffers: &mut Buffers) -> Option<ScannedNote> {
        let text = files::decode_lossy(vault::read_into(&mut buffers.file, path).ok()?);
        // Most notes have no match, so their properties are never parsed.
        if !text.starts_with("---") || memmem::find(text.as_bytes(), b"session_id").is_none() {
            return None;
        }
        self.total_notes.fetch_add(1, Ordering::Relaxed);
        self.total_bytes.fetch_add(text.len(), Ordering::Relaxed);

        let folded = Folded::reusing(text.as_ref(), std::mem::take(&mut buffers.lower_case));
        let occurrences: Vec<_> =
            self.terms.iter().map(|term| TermOccurrences::of(term, &folded)).collect();
        let similar_words = self.similar_words(&folded);
        buffers.lower_case = folded.lower;
        if similar_words.is_empty() && occurrences.iter().all(|found| found.stretches == 0) {
            return None;
        }
        let note = SessionNote::parse(path, text.into_owned())?;
        for (speller, found) in self.spellers.iter().zip(&occurrences) {
            if let Some(speller) = speller
                && found.stretches > 0
            {
                speller.record_note_with_word();
            }
        }
        Some(ScannedNote {
            id: note.property(Key::SessionId).to_owned(),
            updated: note.updated(),
            len: note.text().len(),
            is_admitted: self.filter.admits(&note),
            is_named: self.terms.iter().any(|term| passage::identity(&note, term).is_some()),
            path: note.path,
            occurrences,
            similar_words,
        })
    }

    fn similar_words(&self, text: &Folded<'_>) -> Vec<SimilarWord> {
        let mut similar_words = Vec::new();
        for (term, speller) in self.spellers.iter().enumerate() {
            let Some(speller) = speller else { continue };
            for (word, offsets) in speller.similar_words(text) {
                let count = TermCount { whole: offsets.len() as f32, ..TermCount::default() };
                let occurrences = TermOccurrences { count, stretches: count_stretches(&offsets) };
                similar_words.push(SimilarWord { term, word: word.to_owned(), occurrences });
            }
        }
        similar_words
    }
}

impl TermOccurrences {
    /// Stop words are not counted, since they are everywhere and make no hit.
    fn of(term: &Term, text: &Folded<'_>) -> Self {
        if term.is_stop_word {
            return Self::default();
        }
        let mut count = TermCount::default();
        let mut offsets = Vec::new();
        for found in term.pattern.find_all(text) {
            count.add_match(found.is_whole, 1.0);
            offsets.push(found.range.start);
        }
        Self { count, stretches: count_stretches(&offsets) }
    }
}

fn count_stretches(ascending_offsets: &[usize]) -> usize {
    ascending_offsets.chunk_by(|a, b| a / STRETCH == b / STRETCH).count()
}
