//! Sums up one day of a session for a stand-up meeting, with a line for each piece of work.
//!
//! A turn is one prompt with its response, which the `note` module calls an exchange. A "piece of
//! work" is a run of turns that begins with a request for something new, or with the day's first
//! turn. It includes the later turns that are not new requests, such as "yes", "no, the other one"
//! or "commit and push". While it has uncommitted changes, it includes new requests too.
//!
//! A commit's "subject" is the first line of its message. A turn's is a short form of its prompt.

use std::collections::{HashMap, HashSet};

use super::find;
use super::log::SessionDay;
use crate::note::labels::Labels;
use crate::note::summary::{self, Intent};
use crate::note::{Exchange, Key, SessionNote, Summary, TurnSummary};
use crate::session::SessionCommit;
use crate::{text, vault};

const MAX_TASK_CHARS: usize = 90;
const MAX_SUBJECT_CHARS: usize = 100;
const MAX_RESULT_CHARS: usize = 150;
const MAX_SUBJECTS_PER_LINE: usize = 3;

/// One line of a stand-up.
pub struct StandupItem {
    /// Plain text, without any commit's hash.
    pub text: String,
    pub pull_requests: Vec<String>,
}

/// The turns of one piece of work.
struct PieceOfWork<'s, 'n> {
    /// A short form of the first turn's request, or the session's title. It starts as `None` if the
    /// first turn is not a request.
    task: Option<String>,
    turns: Vec<&'s TurnSummary<'n>>,
}

/// Returns the stand-up lines for a session's day. A turn that went on past midnight gets its own
/// line. If there would be no line at all, one gives the session's title and the day's commits or
/// outcome. The list is empty if the note cannot be read.
pub fn work_items(day: &SessionDay, labels: &Labels) -> Vec<StandupItem> {
    let Some(note) = vault::read_note(&day.session.path) else { return Vec::new() };
    let body = note.body();
    let commits = note.front.list(Key::Commits);
    let summaries = Summary::new(&body.exchanges, commits).turns(find::agent_of(&note.front));
    let finished = day.finished_turns();
    let turns = summaries.iter().filter(|turn| finished.contains(&turn.exchange.number));

    let mut pieces = group_into_pieces(turns);
    // If the whole session is one piece of work, its title describes that work better than the
    // request does.
    if summaries.iter().all(|turn| finished.contains(&turn.exchange.number))
        && let [only_piece] = pieces.as_mut_slice()
    {
        only_piece.task = Some(note.title());
    }

    let mut items: Vec<StandupItem> = Vec::new();
    // This maps each subject to the index of the item that lists it. An amended or rebased commit
    // repeats its subject, which must be listed only once.
    let mut item_of_subject: HashMap<&str, usize> = HashMap::new();
    for piece in pieces {
        let mut subjects = subjects_of(piece.turns.iter().flat_map(|turn| &turn.commits));
        let earlier = subjects.iter().find_map(|subject| item_of_subject.get(subject)).copied();
        subjects.retain(|subject| !item_of_subject.contains_key(subject));
        if !subjects.is_empty() {
            item_of_subject.extend(subjects.iter().map(|subject| (*subject, items.len())));
            items.push(StandupItem::new(&join_subjects(&subjects), piece.pull_requests()));
        } else if let Some(item) = earlier.and_then(|index| items.get_mut(index)) {
            item.pull_requests.extend(piece.pull_requests());
            item.pull_requests = text::distinct(&item.pull_requests);
        } else if !piece.is_only_a_merge() {
            items.push(piece.uncommitted_item(&note, labels));
        }
    }
    if day.is_unfinished {
        // `day.turns` is a range of turn numbers, which start at 1. The unfinished turn is the
        // last, so its number is `end - 1` and its index is `end - 2`.
        let running =
            body.exchanges.get(day.turns.end - 2).filter(|it| it.intent() == Intent::Request);
        let task = running.map_or_else(|| note.title(), |turn| turn.subject(MAX_TASK_CHARS));
        items.push(StandupItem::new(&format!("{task} (went on past midnight)"), Vec::new()));
    }
    if items.is_empty() {
        let subjects = subjects_of(day.commits.iter());
        let result =
            if subjects.is_empty() { day.outcome.clone() } else { Some(join_subjects(&subjects)) };
        items.push(StandupItem::new(
            &task_and_result(&note.title(), result, labels),
            day.pull_requests.clone(),
        ));
    }
    items
}

/// Groups turns into pieces of work, and drops the pieces that changed nothing.
fn group_into_pieces<'s, 'n>(
    turns: impl Iterator<Item = &'s TurnSummary<'n>>,
) -> Vec<PieceOfWork<'s, 'n>> {
    let mut pieces: Vec<PieceOfWork<'_, '_>> = Vec::new();
    for turn in turns {
        let is_request = turn.exchange.intent() == Intent::Request;
        match pieces.last_mut() {
            Some(piece) if !is_request || piece.has_uncommitted_changes() => piece.turns.push(turn),
            _ => {
                let task =
                    if is_request { Some(turn.exchange.subject(MAX_TASK_CHARS)) } else { None };
                pieces.push(PieceOfWork { task, turns: vec![turn] });
            }
        }
    }
    // A piece that neither edits nor commits is dropped, but its turns that opened a pull request
    // join the piece before it. If it has such turns and no piece is before it, it is kept.
    let mut merged: Vec<PieceOfWork<'_, '_>> = Vec::new();
    for piece in pieces {
        let changes_code =
            piece.turns.iter().any(|it| !it.files.is_empty() || !it.commits.is_empty());
        match merged.last_mut() {
            Some(earlier) if !changes_code => {
                earlier.turns.extend(piece.turns.iter().filter(|turn| turn.has_changes()));
            }
            None if !piece.turns.iter().any(|turn| turn.has_changes()) => {}
            _ => merged.push(piece),
        }
    }
    merged
}

impl PieceOfWork<'_, '_> {
    fn has_uncommitted_changes(&self) -> bool {
        let last_change =
            self.turns.iter().rfind(|it| !it.files.is_empty() || !it.commits.is_empty());
        last_change.is_some_and(|turn| turn.commits.is_empty())
    }

    /// Tells whether the turns changed no file, opened no pull request and made only merge commits.
    fn is_only_a_merge(&self) -> bool {
        let mut commits = self.turns.iter().flat_map(|turn| &turn.commits);
        self.turns.iter().all(|turn| turn.files.is_empty() && turn.pull_requests.is_empty())
            && commits.all(|commit| summary::is_merge(SessionCommit::split_entry(commit).1))
    }

    fn pull_requests(&self) -> Vec<String> {
        text::distinct(self.turns.iter().flat_map(|turn| &turn.pull_requests))
    }

    /// Returns the line "task → outcome", for a piece of work that has no commit subject to show.
    fn uncommitted_item(&self, note: &SessionNote, labels: &Labels) -> StandupItem {
        let exchanges: Vec<Exchange<'_>> = self.turns.iter().map(|turn| turn.exchange).collect();
        let outcome = Summary::new(&exchanges, &[]).outcome(labels);
        let task = self.task.clone().unwrap_or_else(|| note.title());
        StandupItem::new(&task_and_result(&task, outcome, labels), self.pull_requests())
    }
}

impl StandupItem {
    /// Makes an item from `text`, without the words that are commit hashes.
    fn new(text: &str, pull_requests: Vec<String>) -> Self {
        let words: Vec<_> = text.split_whitespace().filter(|word| !is_hash(word)).collect();
        Self { text: words.join(" "), pull_requests }
    }
}

/// Tells whether a word looks like a commit's hash. It must have both a digit and a letter, so that
/// `10485760` and `defaced` are not taken for hashes.
fn is_hash(word: &str) -> bool {
    let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
    SessionCommit::is_hash(word)
        && word.contains(char::is_numeric)
        && word.contains(char::is_alphabetic)
}

fn task_and_result(task: &str, result: Option<String>, labels: &Labels) -> String {
    match result {
        Some(result) => format!("{task} → {}", shorten_result(&result, labels)),
        None => task.to_owned(),
    }
}

/// Shortens a result to about `MAX_RESULT_CHARS`. A long result of the form "what was done —
/// Stopped on a question: …" keeps the label that says that the session stopped on a question or a
/// plan, and loses the text after that label.
fn shorten_result(result: &str, labels: &Labels) -> String {
    if result.chars().count() > MAX_RESULT_CHARS {
        for label in [labels.stopped_on_question, labels.stopped_on_plan] {
            if let Some((done, _)) = result.split_once(&format!(" — {label}")) {
                return format!("{} — {label}", text::shorten(done, MAX_RESULT_CHARS));
            }
        }
    }
    text::shorten(result, MAX_RESULT_CHARS)
}

/// Returns the distinct subjects of commits that are given as "hash subject". Merge commits, and
/// commits with no known subject, are left out.
fn subjects_of<'c>(commits: impl Iterator<Item = &'c String>) -> Vec<&'c str> {
    let mut seen = HashSet::new();
    let mut subjects: Vec<_> = commits.map(|commit| SessionCommit::split_entry(commit).1).collect();
    subjects.retain(|it| !it.is_empty() && !summary::is_merge(it) && seen.insert(*it));
    subjects
}

/// Joins the first few subjects on one line, and says how many more there are.
fn join_subjects(subjects: &[&str]) -> String {
    let named =
        subjects.iter().take(MAX_SUBJECTS_PER_LINE).map(|it| text::shorten(it, MAX_SUBJECT_CHARS));
    let mut line = named.collect::<Vec<_>>().join("; ");
    if subjects.len() > MAX_SUBJECTS_PER_LINE {
        line.push_str(&format!(
            "; {}",
            text::count(subjects.len() - MAX_SUBJECTS_PER_LINE, "more commit")
        ));
    }
    line
}
