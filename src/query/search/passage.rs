//! Cuts a note into the passages that a search can point to, and counts the terms in each.
//!
//! A passage is a prompt, a reply, the title, a commit, an annotation (text that the user added to
//! the note), or the session's id or pull request. An exchange, or turn, is one prompt with its
//! reply. A term is a word or a phrase that is searched for. A stop word is a term that is too
//! common to matter, such as "the".

use std::borrow::Cow;
use std::ops::Range;

use super::HitKind;
use super::fold::Folded;
use super::pattern::Match;
use super::rank::Counts;
use super::terms::{self, Term, TermKind};
use crate::note::labels::ENGLISH;
use crate::note::{self, Body, Exchange, Key, SessionNote, Speaker, ToolLine};
use crate::query::find;
use crate::session::{self, SessionId};

/// Two matches are near each other only if at most this many words stand between them.
const MAX_WORDS_BETWEEN: usize = 2;
/// Two matches that are more than this many bytes apart are never near each other.
const MAX_BYTES_BETWEEN: usize = 40;
/// A term must have at least this many bytes to be taken for the start of a session's id, since a
/// shorter word or number could match an id by chance.
const MIN_ID_PREFIX_BYTES: usize = 6;
/// The same minimum for a term that mixes letters and digits, such as `3fa9`. It is lower because
/// such a term is unlikely to be an ordinary word or number.
const MIN_MIXED_ID_PREFIX_BYTES: usize = 4;

pub struct Passage<'a> {
    pub kind: HitKind,
    pub text: Cow<'a, str>,
    /// The exchange that holds the passage, or that made the commit. It is `None` for the title, an
    /// annotation, the session's id or pull request, and a commit whose exchange is not known.
    pub exchange: Option<Exchange<'a>>,
    /// How often each term of the query occurs in the passage.
    pub counts: Counts,
}

impl HitKind {
    /// Returns how much one match counts in a passage of this kind. A match in the assistant's
    /// reply counts for less than a match anywhere else.
    fn weight(self) -> f32 {
        if self == Self::Assistant { 1.0 } else { 1.5 }
    }
}

/// Returns the passages that hold any of the terms.
pub fn matching_passages<'a>(
    note: &'a SessionNote,
    body: &Body<'a>,
    terms: &[Term],
) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    passages.extend(id_or_url_passage(note, terms));
    passages.extend(Passage::new(HitKind::Title, note.title().into(), None, terms));
    for exchange in &body.exchanges {
        for (kind, text) in
            [(HitKind::User, exchange.prompt), (HitKind::Assistant, exchange.response)]
        {
            passages.extend(Passage::new(kind, text.into(), Some(*exchange), terms));
        }
    }
    let commits = note.front.list(Key::Commits);
    for commit in commits {
        if let Some(mut passage) = Passage::new(HitKind::Commit, commit.into(), None, terms) {
            passage.exchange = body.exchange_of_commit(commit, commits).copied();
            passages.push(passage);
        }
    }
    for annotation in body.annotations() {
        passages.extend(Passage::new(HitKind::Annotation, annotation.into(), None, terms));
    }
    passages
}

/// Returns the session's id if the term is a typed word that is the start of that id, and is long
/// enough not to match by chance. For a term such as `#255`, it returns the URL of the session's
/// pull request with that number.
pub fn matching_id_or_url<'a>(note: &'a SessionNote, term: &Term) -> Option<&'a str> {
    if let Some(number) = terms::pull_request_number(&term.text) {
        let mut urls = note.front.list(Key::PullRequests).iter().map(String::as_str);
        return urls.find(|url| session::pull_request_number(url) == Some(number));
    }
    let is_mixed = term.text.contains(char::is_alphabetic) && term.text.contains(char::is_numeric);
    let shortest = if is_mixed { MIN_MIXED_ID_PREFIX_BYTES } else { MIN_ID_PREFIX_BYTES };
    if term.kind != TermKind::Word || term.text.len() < shortest {
        return None;
    }
    let id = note.front.text(Key::SessionId).filter(|id| id.contains(&term.text))?;
    let is_prefix = find::agent_of(&note.front).id_starts_with(&SessionId::new(id), &term.text);
    if is_prefix { Some(id) } else { None }
}

/// Returns a passage made of the session's id and pull request URLs that the terms refer to, or
/// `None` if the terms refer to none of them.
fn id_or_url_passage<'a>(note: &'a SessionNote, terms: &[Term]) -> Option<Passage<'a>> {
    let mut counts = Counts::zero(terms.len());
    let mut ids_and_urls = Vec::new();
    for (term, count) in terms.iter().zip(&mut counts.0) {
        if let Some(id_or_url) = matching_id_or_url(note, term) {
            let is_whole = true;
            count.add_match(is_whole, HitKind::Session.weight());
            ids_and_urls.push(id_or_url);
        }
    }
    if ids_and_urls.is_empty() {
        return None;
    }
    Some(Passage {
        kind: HitKind::Session,
        text: ids_and_urls.join(" ").into(),
        exchange: None,
        counts,
    })
}

impl<'a> Passage<'a> {
    /// Returns `None` if the text has none of the terms. `exchange` is the prompt and response that
    /// the text is part of. It is `None` for other text, such as the title.
    fn new(
        kind: HitKind,
        text: Cow<'a, str>,
        exchange: Option<Exchange<'a>>,
        terms: &[Term],
    ) -> Option<Self> {
        // Removing the markup is slow, so a quick test on the raw text first rules out the many
        // passages that have no term at all.
        let with_markup = Folded::new(text.as_ref());
        if !terms.iter().any(|term| term.pattern.may_be_in(&with_markup)) {
            return None;
        }
        let counts = count_terms(terms, &without_markup(&text), kind.weight());
        if !counts.0.iter().any(|count| count.is_present()) {
            return None;
        }
        Some(Self { kind, text, exchange, counts })
    }

    pub fn turn_number(&self) -> Option<usize> {
        self.exchange.map(|exchange| exchange.number)
    }

    /// Returns the kind of hit to report, and the plain text to cut the hit's snippet from. The
    /// kind differs from `self.kind` if the match is in a decision or in a rewound turn.
    pub fn kind_and_plain_text(&self, body: &Body<'_>, terms: &[Term]) -> (HitKind, String) {
        if let Some(decision) = self.matching_decision(body, terms) {
            return (HitKind::Decision, decision);
        }
        let kind = match self.speaker_in_rewound_turn(terms) {
            Some(Speaker::User) => HitKind::User,
            Some(Speaker::Assistant) => HitKind::Assistant,
            None => self.kind,
        };
        (kind, plain_text_to_show(&self.text, terms))
    }

    /// If this passage is a reply, returns a one-line description of a decision in its exchange. A
    /// decision is the user's answer to a question, verdict on a plan, or refusal of a tool call.
    /// The description must hold every term that the reply holds, apart from stop words.
    pub fn matching_decision(&self, body: &Body<'_>, terms: &[Term]) -> Option<String> {
        if self.kind != HitKind::Assistant {
            return None;
        }
        let mut wanted = Vec::new();
        for (term, count) in terms.iter().zip(&self.counts.0) {
            if count.is_present() && !term.is_stop_word {
                wanted.push(term);
            }
        }
        for decision in self.exchange?.decisions(&body.exchanges) {
            let line = decision.describe(&ENGLISH);
            let folded = Folded::new(&line);
            if wanted.iter().all(|term| term.pattern.is_in(&folded)) {
                return Some(line);
            }
        }
        None
    }

    /// Finds the first line that holds a term other than a stop word. Returns who wrote that line,
    /// if it is in a callout of rewound turns (turns that the user undid). Such a callout holds the
    /// words of both speakers.
    fn speaker_in_rewound_turn(&self, terms: &[Term]) -> Option<Speaker> {
        let mut offset = 0;
        for line in self.text.split_inclusive('\n') {
            let words = without_markup(line);
            if terms.iter().any(|term| !term.is_stop_word && term.pattern.is_in(&words)) {
                return Exchange::speaker_in_fold(&self.text, offset);
            }
            offset += line.len();
        }
        None
    }
}

/// Returns only what the user or the agent wrote, without the speaker labels and callout syntax
/// that sessnote added. The result is `Folded`: normalised for searching.
fn without_markup(markdown: &str) -> Folded<'static> {
    let mut words = String::with_capacity(markdown.len() + 1);
    for line in markdown.lines() {
        // sessnote's markup starts with ASCII punctuation other than `-`, after any `>` of a quote.
        // A line that starts otherwise is not parsed.
        let bare = line.trim_start_matches(['>', ' ']);
        let may_have_markup = bare.starts_with(|c: char| c.is_ascii_punctuation() && c != '-');
        words.push_str(if may_have_markup { note::own_words(line) } else { line });
        words.push('\n');
    }
    Folded::new(words)
}

/// Counts each term's matches in the text, and how often it stands near a different term. Each
/// match adds `weight` to its count.
fn count_terms(terms: &[Term], text: &Folded<'_>, weight: f32) -> Counts {
    let mut counts = Counts::zero(terms.len());
    // Each entry is the range of a whole-word match and the index of its term.
    let mut whole_matches: Vec<(Range<usize>, usize)> = Vec::new();
    for (index, term) in terms.iter().enumerate() {
        for Match { range, is_whole } in term.pattern.find_all(text) {
            counts.0[index].add_match(is_whole, weight);
            if is_whole && !term.is_stop_word {
                whole_matches.push((range, index));
            }
        }
    }
    whole_matches.sort_by_key(|(range, _)| range.start);
    for pair in whole_matches.windows(2) {
        let [(first, first_term), (second, second_term)] = pair else { continue };
        // Matches that overlap, such as an identifier and its part, have no text between them.
        let between = text.lower.get(first.end..second.start);
        if first_term != second_term && between.is_some_and(is_short_gap) {
            counts.0[*first_term].near += weight;
            counts.0[*second_term].near += weight;
        }
    }
    counts
}

fn is_short_gap(between: &str) -> bool {
    between.len() <= MAX_BYTES_BETWEEN && between.split_whitespace().count() <= MAX_WORDS_BETWEEN
}

/// Returns a passage as plain text to show in a result. The line of a tool call is kept only if it
/// holds a term that the passage's prose lacks and that is not a stop word.
fn plain_text_to_show(markdown: &str, terms: &[Term]) -> String {
    let mut lines = Vec::new();
    let mut prose = String::new();
    for line in markdown.lines() {
        let line = note::own_words(line).trim_start_matches(['>', ' ']);
        let is_call = ToolLine::parse(line).is_some();
        let plain = note::plain_line(line) + "\n";
        if !is_call {
            prose.push_str(&plain);
        }
        lines.push((plain, is_call));
    }
    let prose = Folded::new(&prose);
    let missing_from_prose: Vec<_> =
        terms.iter().filter(|term| !term.is_stop_word && !term.pattern.is_in(&prose)).collect();

    let mut quote = String::new();
    for (line, is_call) in lines {
        if !is_call || holds_any_term(&line, &missing_from_prose) {
            quote.push_str(&line);
        }
    }
    quote
}

/// Tells whether the line holds any of the terms.
fn holds_any_term(line: &str, terms: &[&Term]) -> bool {
    let folded = Folded::new(line);
    terms.iter().any(|term| term.pattern.is_in(&folded))
}
