//! Cuts a note into the passages that a search can point to, and counts the terms in each.
//!
//! A passage is a prompt, a reply, the title, a commit or an annotation (text that the user added
//! to the note). An exchange is one prompt with its response.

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

/// Two words are near each other if no more words than this stand between them.
const MOST_WORDS_BETWEEN: usize = 2;
const MOST_BYTES_BETWEEN: usize = 40;
/// A term is taken for the start of a session's id only from this length on, since a shorter word
/// or number could match by chance. A mix such as `3fa9` is neither, and may be shorter.
const SHORTEST_ID: usize = 6;
const SHORTEST_MIXED_ID: usize = 4;

pub struct Passage<'a> {
    pub kind: HitKind,
    pub text: Cow<'a, str>,
    /// The title and the user's annotations belong to no exchange.
    pub exchange: Option<Exchange<'a>>,
    pub counts: Counts,
}

impl HitKind {
    /// Returns the weight of a match in such a passage, where a match in a reply weighs 1.
    fn weight(self) -> f32 {
        if self == Self::Assistant { 1.0 } else { 1.5 }
    }
}

/// Returns the passages that hold any of the terms.
pub fn matching<'a>(note: &'a SessionNote, body: &Body<'a>, terms: &[Term]) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    passages.extend(identity_passage(note, terms));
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

/// Returns the session's id or the address of its pull request, if the term names that.
pub fn identity<'a>(note: &'a SessionNote, term: &Term) -> Option<&'a str> {
    if let Some(number) = terms::pull_request_number(&term.text) {
        let mut urls = note.front.list(Key::PullRequests).iter().map(String::as_str);
        return urls.find(|url| session::pull_request_number(url) == Some(number));
    }
    let is_mixed = term.text.contains(char::is_alphabetic) && term.text.contains(char::is_numeric);
    let shortest = if is_mixed { SHORTEST_MIXED_ID } else { SHORTEST_ID };
    if term.kind != TermKind::Word || term.text.len() < shortest {
        return None;
    }
    let id = note.front.text(Key::SessionId).filter(|id| id.contains(&term.text))?;
    let is_named = find::agent_of(&note.front).id_starts_with(&SessionId::new(id), &term.text);
    if is_named { Some(id) } else { None }
}

fn identity_passage<'a>(note: &'a SessionNote, terms: &[Term]) -> Option<Passage<'a>> {
    let mut counts = Counts::zero(terms.len());
    let mut names = Vec::new();
    for (term, count) in terms.iter().zip(&mut counts.0) {
        if let Some(name) = identity(note, term) {
            count.add_match(true, HitKind::Session.weight());
            names.push(name);
        }
    }
    if names.is_empty() {
        return None;
    }
    Some(Passage { kind: HitKind::Session, text: names.join(" ").into(), exchange: None, counts })
}

impl<'a> Passage<'a> {
    /// Returns `None` if the text has none of the terms.
    fn new(
        kind: HitKind,
        text: Cow<'a, str>,
        exchange: Option<Exchange<'a>>,
        terms: &[Term],
    ) -> Option<Self> {
        // Removing the markup is slow, and most passages lack a rare word altogether.
        let with_markup = Folded::new(text.as_ref());
        if !terms.iter().any(|term| term.pattern.may_be_in(&with_markup)) {
            return None;
        }
        let counts = count_terms(terms, &own_words(&text), kind.weight());
        if !counts.0.iter().any(|count| count.is_present()) {
            return None;
        }
        Some(Self { kind, text, exchange, counts })
    }

    pub fn turn_number(&self) -> Option<usize> {
        self.exchange.map(|exchange| exchange.number)
    }

    /// Returns the speaker of the matching words, and the plain text to quote them from.
    pub fn quote(&self, body: &Body<'_>, terms: &[Term]) -> (HitKind, String) {
        if let Some(decision) = self.matching_decision(body, terms) {
            return (HitKind::Decision, decision);
        }
        let kind = match self.speaker_in_fold(terms) {
            Some(Speaker::User) => HitKind::User,
            Some(Speaker::Assistant) => HitKind::Assistant,
            None => self.kind,
        };
        (kind, quotable(&self.text, terms))
    }

    /// Returns a decision of the reply's exchange that holds every term which the reply holds.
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

    /// Returns the speaker of the first matching line, if that is in a fold of rewound turns.
    fn speaker_in_fold(&self, terms: &[Term]) -> Option<Speaker> {
        let mut offset = 0;
        for line in self.text.split_inclusive('\n') {
            let words = own_words(line);
            if terms.iter().any(|term| !term.is_stop_word && term.pattern.is_in(&words)) {
                return Exchange::speaker_in_fold(&self.text, offset);
            }
            offset += line.len();
        }
        None
    }
}

/// Returns a passage without the labels and the callout syntax that we put among people's words.
fn own_words(markdown: &str) -> Folded<'static> {
    let mut words = String::with_capacity(markdown.len() + 1);
    for line in markdown.lines() {
        // Only a line that starts with punctuation can hold sessnote's markup, so others are not
        // parsed.
        let bare = line.trim_start_matches(['>', ' ']);
        let may_have_markup = bare.starts_with(|c: char| c.is_ascii_punctuation() && c != '-');
        words.push_str(if may_have_markup { note::own_words(line) } else { line });
        words.push('\n');
    }
    Folded::new(words)
}

fn count_terms(terms: &[Term], text: &Folded<'_>, weight: f32) -> Counts {
    let mut counts = Counts::zero(terms.len());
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
    between.len() <= MOST_BYTES_BETWEEN && between.split_whitespace().count() <= MOST_WORDS_BETWEEN
}

/// Returns a passage as plain text. The line of a tool call is kept only if it holds a term that
/// the rest of the passage lacks.
fn quotable(markdown: &str, terms: &[Term]) -> String {
    let mut lines = Vec::new();
    let mut said = String::new();
    for line in markdown.lines() {
        let line = note::own_words(line).trim_start_matches(['>', ' ']);
        let is_call = ToolLine::parse(line).is_some();
        let plain = note::plain_line(line) + "\n";
        if !is_call {
            said.push_str(&plain);
        }
        lines.push((plain, is_call));
    }
    let said = Folded::new(&said);
    let unsaid: Vec<_> =
        terms.iter().filter(|term| !term.is_stop_word && !term.pattern.is_in(&said)).collect();

    let mut quote = String::new();
    for (line, is_call) in lines {
        if !is_call || has_any(&line, &unsaid) {
            quote.push_str(&line);
        }
    }
    quote
}

fn has_any(line: &str, terms: &[&Term]) -> bool {
    let folded = Folded::new(line);
    terms.iter().any(|term| term.pattern.is_in(&folded))
}
