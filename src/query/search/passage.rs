//! Cuts a note into the passages that a search can point to, and counts the terms in each.

use std::borrow::Cow;

use chrono::NaiveDateTime;

use super::Role;
use super::rank::{Count, Tally};
use super::terms::{self, Haystack, Match, Term};
use crate::note::labels::ENGLISH;
use crate::note::{self, Body, Exchange, Key, SessionNote, Speaker, ToolLine};
use crate::query::find;
use crate::session::{self, SessionId};

/// Two words with no more bytes between them stand together.
const LONGEST_GAP: usize = 2;
/// A shorter word or number could start an id by chance. A mix of letters and digits is neither.
const SHORTEST_ID: usize = 6;
const SHORTEST_MIXED_ID: usize = 4;

pub struct Passage<'a> {
    pub role: Role,
    pub text: Cow<'a, str>,
    pub exchange: Option<Exchange<'a>>,
    pub time: NaiveDateTime,
    pub tally: Tally,
}

impl Role {
    /// What a match counts for.
    pub(super) fn weight(self) -> f32 {
        match self {
            Self::Session => 20.0,
            Self::Title => 4.0,
            Self::Decision | Self::Commit => 3.0,
            Self::User | Self::Annotation => 1.75,
            Self::Assistant => 1.0,
        }
    }
}

/// The passages that hold any of the terms.
pub fn matching<'a>(note: &'a SessionNote, body: &Body<'a>, terms: &[Term]) -> Vec<Passage<'a>> {
    let updated = note.updated();
    let passage = |role: Role, text: Cow<'a, str>, exchange: Option<&Exchange<'a>>| {
        let tally = tally(terms, &Haystack::new(&text), role);
        let time = exchange.map_or(updated, |exchange| exchange.time);
        (!tally.is_empty()).then_some(Passage {
            role,
            text,
            exchange: exchange.copied(),
            time,
            tally,
        })
    };
    let identity = terms.iter().filter_map(|term| identity(note, term)).collect::<Vec<_>>();
    let mut passages = vec![
        passage(Role::Session, identity.join(" ").into(), None),
        passage(Role::Title, note.title().into(), None),
    ];
    for exchange in &body.exchanges {
        passages.push(passage(Role::User, exchange.prompt.into(), Some(exchange)));
        passages.push(passage(Role::Assistant, exchange.response.into(), Some(exchange)));
    }
    let commits = note.front.list(Key::Commits);
    for commit in commits {
        let found = passage(Role::Commit, commit.into(), None);
        passages.push(found.map(|found| match body.exchange_of_commit(commit, commits) {
            Some(exchange) => Passage { exchange: Some(*exchange), time: exchange.time, ..found },
            None => found,
        }));
    }
    passages.extend(body.annotations().map(|text| passage(Role::Annotation, text.into(), None)));
    passages.into_iter().flatten().collect()
}

/// The session's id or pull request, if the term names it.
pub fn identity<'a>(note: &'a SessionNote, term: &Term) -> Option<&'a str> {
    if let Some(number) = terms::pull_request_number(&term.text) {
        let mut urls = note.front.list(Key::PullRequests).iter().map(String::as_str);
        return urls.find(|url| session::pull_request_number(url) == Some(number));
    }
    let is_mixed = term.text.contains(char::is_alphabetic) && term.text.contains(char::is_numeric);
    let shortest = if is_mixed { SHORTEST_MIXED_ID } else { SHORTEST_ID };
    let could_be_an_id = term.is_required && term.text.len() >= shortest;
    let names = |id: &&str| {
        could_be_an_id
            && id.contains(&term.text)
            && find::agent_of(&note.front).id_starts_with(&SessionId::new(id), &term.text)
    };
    note.front.text(Key::SessionId).filter(names)
}

fn tally(terms: &[Term], haystack: &Haystack<'_>, role: Role) -> Tally {
    let mut ends_of_last_term = Vec::new();
    Tally::of(terms, |term| {
        let (mut count, mut ends) = (Count::default(), Vec::new());
        for Match { range, is_whole } in own_matches(term, haystack) {
            let before = ends_of_last_term.partition_point(|end| *end <= range.start);
            if ends_of_last_term[..before]
                .last()
                .is_some_and(|end| range.start - end <= LONGEST_GAP)
            {
                count.add_pair(role.weight());
            }
            ends.push(range.end);
            count.add(is_whole || role == Role::Session, role.weight());
        }
        ends_of_last_term = ends;
        count
    })
}

/// Each match that is in someone's words, and not in our markup.
fn own_matches(term: &Term, haystack: &Haystack<'_>) -> impl Iterator<Item = Match> {
    let (text, mut line, mut words_start) = (haystack.text, 0..0, 0);
    term.find_all(haystack).filter(move |found| {
        let at = found.range.start;
        if !line.contains(&at) {
            let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            line = start..text[at..].find('\n').map_or(text.len(), |len| at + len);
            words_start = line.end - note::own_words(&text[line.clone()]).len();
        }
        at >= words_start
    })
}

impl Passage<'_> {
    /// Who says the matching words, and the plain text to quote them from.
    pub fn source(&self, body: &Body<'_>, terms: &[Term]) -> (Role, String) {
        let plain = || quotable(&self.text, terms);
        if !matches!(self.role, Role::User | Role::Assistant) {
            return (self.role, plain());
        }
        if let Some(decision) = self.decision(body, terms) {
            return (Role::Decision, decision);
        }
        let haystack = Haystack::new(&self.text);
        let first = terms.iter().find_map(|term| own_matches(term, &haystack).next());
        match first.and_then(|found| Exchange::speaker_in_fold(&self.text, found.range.start)) {
            Some(Speaker::User) => (Role::User, plain()),
            Some(Speaker::Assistant) => (Role::Assistant, plain()),
            None => (self.role, plain()),
        }
    }

    /// For a reply, a decision of its exchange that holds all the terms.
    pub fn decision(&self, body: &Body<'_>, terms: &[Term]) -> Option<String> {
        let exchange = self.exchange.filter(|_| self.role == Role::Assistant)?;
        let has_all = |line: &String| {
            let haystack = Haystack::new(line);
            let mut required = terms.iter().filter(|term| term.is_required);
            required.all(|term| term.find_all(&haystack).next().is_some())
        };
        let decisions = exchange.decisions(&body.exchanges);
        decisions.iter().map(|decision| decision.describe(&ENGLISH)).find(has_all)
    }
}

/// A passage as plain text. A tool call stays only for a word that nobody said in it.
fn quotable(text: &str, terms: &[Term]) -> String {
    let lines: Vec<_> = text.lines().map(plain_words).collect();
    let is_said = |line: &&String| ToolLine::parse(line).is_none();
    let has = |line: &str, term: &Term| term.find_all(&Haystack::new(line)).next().is_some();
    let mut unsaid = terms::telling(terms);
    unsaid.retain(|term| !lines.iter().filter(is_said).any(|line| has(line, term)));
    let kept = lines.iter().filter(|it| is_said(it) || unsaid.iter().any(|term| has(it, term)));
    kept.flat_map(|line| [line, "\n"]).collect()
}

fn plain_words(line: &str) -> String {
    note::plain_line(note::own_words(line).trim_start_matches(['>', ' ']))
}
