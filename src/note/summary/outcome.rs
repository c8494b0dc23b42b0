//! Says what came of a turn, and of a session.
//!
//! The last thing said is often "Pushed." or an answer to a side question. The outcome is therefore
//! taken from the last turn that did real work.
//!
//! An exchange is one prompt with the response to it.

use std::cmp::Reverse;

use super::commits::CommitSubjects;
use super::gist::{Gist, gist, gist_of_substance};
use super::intent::{Intent, intent, stands_alone, without_lead_ins};
use super::stop::Stop;
use super::vocabulary::{WordCounts, names_work, starts_with_action};
use crate::note::labels::Labels;
use crate::note::{
    Arrival, BlockKind, Exchange, Message, Step, Target, ToolLine, Voice, blocks, prose_lines,
};
use crate::path::{self, AnyPath};
use crate::session::{Lines, SessionCommit};
use crate::text;

const LONGEST: usize = 200;
const MOST_NAMED_FILES: usize = 3;
const LONGEST_BEFORE_A_COMMIT: usize = 140;
const LONGEST_SUBJECT: usize = 100;
/// A change is a touch-up if the session has another that is more than this many times as large.
const TOUCH_UP_RATIO: usize = 3;
const LONGEST_REQUEST: usize = 90;
const WORDS_OF_AN_ACCOUNT: usize = 8;
const LONGEST_REMARK: usize = 280;
const LONGEST_ANNOUNCEMENT: usize = 500;

/// Returns what came of these exchanges, and where they stopped if that was on a question or an
/// interruption. `commits` is the note's `commits` property, which has each commit's subject.
pub fn outcome(exchanges: &[Exchange<'_>], commits: &[String], labels: &Labels) -> Option<String> {
    let result = last_work(exchanges, commits, labels).or_else(|| last_answer(exchanges));
    let Some(stop) = Stop::of(exchanges) else { return result };
    Some(stop.describe_after(result.as_deref().unwrap_or_default(), labels))
}

/// Returns the [`outcome`] as a property holds it, where Markdown is not rendered.
pub fn outcome_property(
    exchanges: &[Exchange<'_>],
    commits: &[String],
    labels: &Labels,
) -> Option<String> {
    outcome(exchanges, commits, labels).map(|words| words.replace('`', ""))
}

/// Returns the summary of the last real work and its commit, or else the files that it changed.
/// Where that would leave out what the session committed, its main commit comes first.
fn last_work(exchanges: &[Exchange<'_>], commits: &[String], labels: &Labels) -> Option<String> {
    let calls: Vec<Vec<ToolLine<'_>>> = exchanges.iter().map(Exchange::tool_lines).collect();
    let start = last_real_work(exchanges, &calls);
    let named = named_commits(&calls, commits);
    let main_commit = named.iter().min_by_key(|commit| Reverse(commit.size));
    let own_commit = named.iter().find(|commit| commit.exchange >= start.unwrap_or(0));
    let limit = if main_commit.is_some() { LONGEST_BEFORE_A_COMMIT } else { LONGEST };
    let summary = start.and_then(|start| summary_from(&exchanges[start..], limit));

    if let Some(NamedCommit { subject, .. }) = own_commit {
        return Some(match summary.filter(|summary| !summary.is_fragment) {
            Some(summary) if summary.text.contains(subject) => summary.text,
            Some(summary) => format!("{} — {}: {subject}", summary.text, labels.committed),
            None => match main_commit.filter(|main| main.subject != *subject) {
                Some(main) if main.exchange < start.unwrap_or(0) => {
                    format!("{}: {}; {subject}", labels.committed, main.subject)
                }
                Some(main) => format!("{}: {subject}; {}", labels.committed, main.subject),
                None => format!("{}: {subject}", labels.committed),
            },
        });
    }
    let start = start?;
    let from_work: Vec<&ToolLine<'_>> = calls[start..].iter().flatten().collect();
    let summary = summary.map(|summary| summary.text);
    let Some(main) = main_commit else {
        return summary.or_else(|| files_and_request(&from_work, exchanges, start, labels));
    };
    let committed = format!("{}: {}", labels.committed, main.subject);
    if let Some(summary) = summary {
        return Some(format!("{committed} — {}: {summary}", labels.later));
    }
    Some(match describe_files(&from_work, labels) {
        Some(files) => format!("{committed} — {files}"),
        None => committed,
    })
}

/// Finds the last exchange that made a large part of the changes, or carried out a request of its
/// own. What follows it are touch-ups, chores and questions.
fn last_real_work(exchanges: &[Exchange<'_>], calls: &[Vec<ToolLine<'_>>]) -> Option<usize> {
    let sizes: Vec<usize> = calls.iter().map(|calls| size_of_changes(calls)).collect();
    let largest = sizes.iter().copied().max()?;
    for (index, exchange) in exchanges.iter().enumerate().rev() {
        let is_large = sizes[index] > 0 && sizes[index] >= largest / TOUCH_UP_RATIO;
        if is_large || (!calls[index].is_empty() && exchange.carries_out_a_task(sizes[index])) {
            return Some(index);
        }
    }
    None
}

/// Counts the lines that changed in the project. A file with no known count adds one.
fn size_of_changes(calls: &[ToolLine<'_>]) -> usize {
    let mut size: usize = 0;
    for file in calls.iter().flat_map(project_files) {
        size = size.saturating_add(file.lines.added.max(file.lines.removed).max(1));
    }
    size
}

/// Returns the summary of the work that the first exchange began. The user may have cut in before
/// the end, so the exchanges that carry the work on are searched too.
fn summary_from(exchanges: &[Exchange<'_>], limit: usize) -> Option<Gist> {
    let (first, later) = exchanges.split_first()?;
    let carrying_on = later.iter().take_while(|next| next.carries_on());
    [first].into_iter().chain(carrying_on).find_map(|exchange| exchange.work_gist(limit))
}

/// A commit whose subject says what was done.
struct NamedCommit {
    subject: String,
    /// The index of the exchange that made it.
    exchange: usize,
    /// How many lines were changed since the commit before it.
    size: usize,
}

/// `calls` has the tool lines of each exchange. The earliest commit comes first.
fn named_commits(calls: &[Vec<ToolLine<'_>>], commits: &[String]) -> Vec<NamedCommit> {
    // Commits without a hash are matched to their subjects by position, the latest first.
    let latest_first: Vec<String> = commits.iter().rev().cloned().collect();
    let mut subjects = CommitSubjects::new(&latest_first);
    let mut named: Vec<NamedCommit> = Vec::new();
    for (exchange, calls) in calls.iter().enumerate().rev() {
        for call in calls.iter().rev() {
            for hash in call.commits.iter().rev() {
                let entry = subjects.next_entry(hash);
                let subject = text::shorten(SessionCommit::split_entry(&entry).1, LONGEST_SUBJECT);
                named.push(NamedCommit { subject, exchange, size: 0 });
            }
            if let Some(next_commit) = named.last_mut() {
                let size = size_of_changes(std::slice::from_ref(call));
                next_commit.size = next_commit.size.saturating_add(size);
            }
        }
    }
    named.retain(|commit| names_work(&commit.subject));
    named.reverse();
    named
}

/// Names the files that changed, and quotes the request of the exchange at `start` for the reason.
fn files_and_request(
    calls: &[&ToolLine<'_>],
    exchanges: &[Exchange<'_>],
    start: usize,
    labels: &Labels,
) -> Option<String> {
    let files = describe_files(calls, labels)?;
    let request = exchanges[start].subject(LONGEST_REQUEST);
    // The request is not quoted if the title shows it (the first one), or if the outcome ends with
    // it (an interrupted one).
    let is_told = start == 0 || matches!(Stop::of(exchanges), Some(Stop::Interruption(_)));
    if is_told || !stands_alone(&request) {
        return Some(files);
    }
    Some(format!("{files} — “{request}”"))
}

fn describe_files(calls: &[&ToolLine<'_>], labels: &Labels) -> Option<String> {
    let files =
        text::distinct(calls.iter().flat_map(|call| project_files(call)).map(|file| &file.text));
    if files.is_empty() {
        return None;
    }
    let named = files.iter().take(MOST_NAMED_FILES);
    let mut names =
        named.map(|file| format!("`{}`", path::file_name(file))).collect::<Vec<_>>().join(", ");
    if files.len() > MOST_NAMED_FILES {
        names = format!("{names}, … ({})", (labels.files)(files.len()));
    }
    Some(format!("{}: {names}", labels.changed))
}

/// Returns the answer to the last request of a session that changed nothing. Failing that, it
/// returns the last reply that says something, and then any last reply.
fn last_answer(exchanges: &[Exchange<'_>]) -> Option<String> {
    let mut other_answer = None;
    for exchange in exchanges.iter().rev() {
        let Some(answer) = exchange.work_summary(LONGEST) else { continue };
        if exchange.intent() == Intent::Request {
            return Some(answer);
        }
        other_answer.get_or_insert(answer);
    }
    other_answer.or_else(|| exchanges.iter().rev().find_map(last_words))
}

fn last_words(exchange: &Exchange<'_>) -> Option<String> {
    let last = blocks(exchange.response).filter(|block| block.kind == BlockKind::Words).last()?;
    Some(gist(last.text, LONGEST)).filter(|words| !words.is_empty())
}

impl Exchange<'_> {
    /// Returns the assistant's own summary of what it did or found in this exchange.
    ///
    /// That is its last message that says something, after its last change. Sentences such as
    /// "All tests pass" are passed over, and so is the reply to a notification that came later.
    pub fn work_summary(&self, limit: usize) -> Option<String> {
        self.work_gist(limit).map(|gist| gist.text)
    }

    fn work_gist(&self, limit: usize) -> Option<Gist> {
        let steps = self.steps();
        let last_change = steps.iter().rposition(changes_the_project).unwrap_or(0);
        // Each part is what the assistant did between two prompts that nobody typed.
        for part in steps[last_change..].split(is_automatic_prompt) {
            let last_call = part.iter().rposition(|step| matches!(step, Step::Call(_)));
            for (index, step) in part.iter().enumerate().rev() {
                let Step::Message(Message { voice: Voice::Assistant, text }) = step else {
                    continue;
                };
                if last_call.is_some_and(|last_call| index < last_call) && is_remark(text) {
                    continue;
                }
                if let Some(summary) = gist_of_substance(text, limit) {
                    return Some(summary);
                }
            }
        }
        None
    }

    /// Tells whether the exchange goes on with the work of the one before it.
    fn carries_on(&self) -> bool {
        self.arrival() != Arrival::NewTurn
            || self.intent() == Intent::Nudge
            || size_of_changes(&self.tool_lines()) > 0
    }

    /// Tells whether the prompt began a task of its own, however small, and something came of it.
    /// An order such as "Migrate the staging database" may change no file.
    fn carries_out_a_task(&self, size_of_changes: usize) -> bool {
        let request = self.request(LONGEST);
        if intent(&request) != Intent::Request {
            return false;
        }
        if starts_with_action(without_lead_ins(&request)) {
            return size_of_changes > 0 || self.work_summary(LONGEST).is_some();
        }
        let words = WordCounts::of(&request);
        size_of_changes > 0
            && self.arrival() == Arrival::NewTurn
            && stands_alone(&request)
            && words.chore + words.review == 0
    }

    /// Returns what the assistant said about a file that it changed, or else in closing.
    pub fn account_of(&self, file: &str, limit: usize) -> Option<String> {
        let name = file.rsplit('/').next().unwrap_or(file);
        let mut account = self.work_summary(limit).or_else(|| last_words(self));
        if name.is_empty() || account.as_ref().is_some_and(|words| words.contains(name)) {
            return account;
        }
        let replies = blocks(self.response).filter(|block| block.kind == BlockKind::Words);
        for line in replies.flat_map(|reply| prose_lines(reply.text)) {
            if !line.contains(name) {
                continue;
            }
            // A bare list of the files that changed explains none of them.
            let words = gist(line, limit);
            let other_words = words.split_whitespace().filter(|word| !word.contains(name));
            if other_words.count() >= WORDS_OF_AN_ACCOUNT {
                account = Some(words);
            }
        }
        account
    }
}

fn changes_the_project(step: &Step<'_>) -> bool {
    matches!(step, Step::Call(call) if !project_files(call).is_empty())
}

fn is_automatic_prompt(step: &Step<'_>) -> bool {
    matches!(step, Step::Message(Message { voice: Voice::Automatic, .. }))
}

/// Returns the files in which a call changed lines. Drafts and scratch files lie outside the
/// project, where a note shows a path whole.
fn project_files<'c, 'a>(call: &'c ToolLine<'a>) -> Vec<&'c Target<'a>> {
    let edited = call.targets.iter().filter(|target| target.lines != Lines::default());
    let mut files: Vec<_> = edited.chain(&call.side_effects).collect();
    files.retain(|file| !file.text.starts_with('~') && !AnyPath::new(&file.text).is_absolute());
    files
}

/// Tells whether a reply, if more tool calls follow it, is only a remark along the way.
pub fn is_remark(reply: &str) -> bool {
    if reply.len() <= LONGEST_REMARK {
        return true;
    }
    reply.len() <= LONGEST_ANNOUNCEMENT
        && !reply.contains('\n')
        && text::sentences(reply).last().is_some_and(text::is_narration)
}
