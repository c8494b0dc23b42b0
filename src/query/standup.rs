//! Sums up a session's day as a stand-up would: by the pieces of work that were done.
//!
//! A piece of work begins with a request. It takes in the assents, follow-ups and chores after
//! that, and once it has changed something, all that comes until the change is committed.

use std::collections::{HashMap, HashSet};

use super::find;
use super::log::SessionDay;
use crate::note::labels::Labels;
use crate::note::summary::{self, Intent};
use crate::note::{Exchange, Key, Overview, SessionNote, TurnSummary};
use crate::session::SessionCommit;
use crate::{text, vault};

const LONGEST_TASK: usize = 90;
const LONGEST_SUBJECT: usize = 100;
const LONGEST_RESULT: usize = 150;
const MOST_SUBJECTS: usize = 3;

/// One line of a stand-up.
pub struct StandupItem {
    /// Plain text, without any commit's hash.
    pub text: String,
    pub pull_requests: Vec<String>,
}

/// The turns of one piece of work.
struct WorkTurns<'s, 'n> {
    /// What was asked for, if the first turn says.
    task: Option<String>,
    turns: Vec<&'s TurnSummary<'n>>,
}

/// Returns the stand-up lines for a session's day. A day without changes gives one line, on what
/// the session found out.
pub fn work_items(day: &SessionDay, labels: &Labels) -> Vec<StandupItem> {
    let Some(note) = vault::read_note(&day.session.path) else { return Vec::new() };
    let body = note.body();
    let commits = note.front.list(Key::Commits);
    let summaries = Overview::of(&body.exchanges, commits, find::agent_of(&note.front)).turns;
    let finished = day.finished_turns();
    let turns = summaries.iter().filter(|turn| finished.contains(&turn.exchange.number));

    let mut pieces = pieces(turns);
    // The title names a session's only piece of work better than the prompt before its first edit.
    if summaries.iter().all(|turn| finished.contains(&turn.exchange.number))
        && let [only_piece] = pieces.as_mut_slice()
    {
        only_piece.task = Some(note.title());
    }

    let mut items: Vec<StandupItem> = Vec::new();
    // Each subject is listed once, although an amended or rebased commit comes again.
    let mut item_of_subject: HashMap<&str, usize> = HashMap::new();
    for piece in pieces {
        let mut subjects = subjects_of(piece.turns.iter().flat_map(|turn| &turn.commits));
        let earlier = subjects.iter().find_map(|subject| item_of_subject.get(subject)).copied();
        subjects.retain(|subject| !item_of_subject.contains_key(subject));
        if !subjects.is_empty() {
            item_of_subject.extend(subjects.iter().map(|subject| (*subject, items.len())));
            items.push(StandupItem::new(&subject_line(&subjects), piece.pull_requests()));
        } else if let Some(item) = earlier.and_then(|index| items.get_mut(index)) {
            item.pull_requests.extend(piece.pull_requests());
            item.pull_requests = text::distinct(&item.pull_requests);
        } else if !piece.is_only_a_merge() {
            items.push(piece.uncommitted_item(&note, labels));
        }
    }
    if day.is_unfinished {
        let running =
            body.exchanges.get(day.turns.end - 2).filter(|it| it.intent() == Intent::Request);
        let task = running.map_or_else(|| note.title(), |turn| turn.subject(LONGEST_TASK));
        items.push(StandupItem::new(&format!("{task} (went on past midnight)"), Vec::new()));
    }
    if items.is_empty() {
        let subjects = subjects_of(day.commits.iter());
        let result =
            if subjects.is_empty() { day.outcome.clone() } else { Some(subject_line(&subjects)) };
        items.push(StandupItem::new(
            &task_and_result(&note.title(), result, labels),
            day.pull_requests.clone(),
        ));
    }
    items
}

fn pieces<'s, 'n>(turns: impl Iterator<Item = &'s TurnSummary<'n>>) -> Vec<WorkTurns<'s, 'n>> {
    let mut pieces: Vec<WorkTurns<'_, '_>> = Vec::new();
    for turn in turns {
        let is_request = turn.exchange.intent() == Intent::Request;
        match pieces.last_mut() {
            Some(piece) if !is_request || piece.has_uncommitted_changes() => piece.turns.push(turn),
            _ => {
                let task =
                    if is_request { Some(turn.exchange.subject(LONGEST_TASK)) } else { None };
                pieces.push(WorkTurns { task, turns: vec![turn] });
            }
        }
    }
    // A pull request that is asked for by itself belongs to the work before it.
    let mut merged: Vec<WorkTurns<'_, '_>> = Vec::new();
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

impl WorkTurns<'_, '_> {
    fn has_uncommitted_changes(&self) -> bool {
        let last_change =
            self.turns.iter().rfind(|it| !it.files.is_empty() || !it.commits.is_empty());
        last_change.is_some_and(|turn| turn.commits.is_empty())
    }

    fn is_only_a_merge(&self) -> bool {
        let mut commits = self.turns.iter().flat_map(|turn| &turn.commits);
        self.turns.iter().all(|turn| turn.files.is_empty() && turn.pull_requests.is_empty())
            && commits.all(|commit| summary::is_merge(SessionCommit::split_entry(commit).1))
    }

    fn pull_requests(&self) -> Vec<String> {
        text::distinct(self.turns.iter().flat_map(|turn| &turn.pull_requests))
    }

    /// Where no commit's subject says what was done, the task and its outcome do.
    fn uncommitted_item(&self, note: &SessionNote, labels: &Labels) -> StandupItem {
        let exchanges: Vec<Exchange<'_>> = self.turns.iter().map(|turn| turn.exchange).collect();
        let outcome = summary::outcome(&exchanges, &[], labels);
        let task = self.task.clone().unwrap_or_else(|| note.title());
        StandupItem::new(&task_and_result(&task, outcome, labels), self.pull_requests())
    }
}

impl StandupItem {
    fn new(text: &str, pull_requests: Vec<String>) -> Self {
        let words: Vec<_> = text.split_whitespace().filter(|word| !is_hash(word)).collect();
        Self { text: words.join(" "), pull_requests }
    }
}

/// A word of digits alone, such as `10485760`, is taken for a number.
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

/// A result that is too long still says that the session stopped, but not on which question or plan.
fn shorten_result(result: &str, labels: &Labels) -> String {
    if result.chars().count() > LONGEST_RESULT {
        for label in [labels.stopped_on_question, labels.stopped_on_plan] {
            if let Some((done, _)) = result.split_once(&format!(" — {label}")) {
                return format!("{} — {label}", text::shorten(done, LONGEST_RESULT));
            }
        }
    }
    text::shorten(result, LONGEST_RESULT)
}

/// Returns each known subject once. A merge of branches is no work to report.
fn subjects_of<'c>(commits: impl Iterator<Item = &'c String>) -> Vec<&'c str> {
    let mut seen = HashSet::new();
    let mut subjects: Vec<_> = commits.map(|commit| SessionCommit::split_entry(commit).1).collect();
    subjects.retain(|it| !it.is_empty() && !summary::is_merge(it) && seen.insert(*it));
    subjects
}

/// Puts the first subjects on one line.
fn subject_line(subjects: &[&str]) -> String {
    let named = subjects.iter().take(MOST_SUBJECTS).map(|it| text::shorten(it, LONGEST_SUBJECT));
    let mut line = named.collect::<Vec<_>>().join("; ");
    if subjects.len() > MOST_SUBJECTS {
        line.push_str(&format!("; {}", text::count(subjects.len() - MOST_SUBJECTS, "more commit")));
    }
    line
}
