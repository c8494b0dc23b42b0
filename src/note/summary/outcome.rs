//! Says what came of a turn, and of a session. That line is called the outcome.
//!
//! The last thing said is often "Pushed." or an answer to a side question. The outcome is therefore
//! taken from the last real work: the last exchange that made a large change or carried out a task.
//!
//! An exchange is one prompt with the response to it. A gist is the first sentences of a reply that
//! say something about the work. Only commits whose subjects say what was done are considered, and
//! the main commit is the one of them with the most changed lines.

use std::cmp::Reverse;

use super::Summary;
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

/// A summary, or a request that is judged here, is shortened to this many characters.
const MAX_CHARS: usize = 200;
const MAX_NAMED_FILES: usize = 3;
/// A summary is shortened to this many characters if the session has a main commit, to leave room
/// for a commit's subject.
const MAX_CHARS_BESIDE_COMMIT: usize = 140;
/// A commit's subject is shortened to this many characters.
const MAX_SUBJECT_CHARS: usize = 100;
/// An exchange's change is large if it has at least as many lines as the session's largest, divided
/// by this number. A smaller change is a touch-up.
const TOUCH_UP_RATIO: usize = 3;
/// A request that the outcome quotes is shortened to this many characters.
const MAX_REQUEST_CHARS: usize = 90;
/// A line that names a file counts as explaining it only if it has this many other words.
const MIN_WORDS_ABOUT_FILE: usize = 8;
/// A reply of at most this many bytes is only a remark, if more tool calls follow it.
const MAX_REMARK_BYTES: usize = 280;
/// A longer reply, up to this many bytes, is still a remark if it is a single line that ends by
/// announcing a step, as in "Let me run the tests."
const MAX_ANNOUNCEMENT_BYTES: usize = 500;

impl Summary<'_, '_> {
    /// Returns what came of the exchanges. If they end on an open question or plan, an interruption
    /// or an API error, that is added.
    pub fn outcome(&self, labels: &Labels) -> Option<String> {
        let result = describe_last_work(self, labels).or_else(|| last_answer(self.exchanges));
        let Some(stop) = Stop::at_end_of(self.exchanges) else { return result };
        Some(stop.describe_after(result.as_deref().unwrap_or_default(), labels))
    }

    /// Returns the outcome in the form that the note's `outcome` property has.
    pub fn outcome_property(&self, labels: &Labels) -> Option<String> {
        self.outcome(labels).map(|words| Self::as_property(&words))
    }

    /// Removes the backticks from an outcome, because Markdown is not rendered in a YAML property.
    pub fn as_property(outcome: &str) -> String {
        outcome.replace('`', "")
    }
}

/// Describes the last real work, in one of two ways. If a commit was made during or after that
/// work, the first such commit is named, after the assistant's summary. Without a usable summary,
/// the main commit is named too. If there is no such commit, the summary is given, or else the
/// changed files. Any main commit then comes first.
fn describe_last_work(session: &Summary<'_, '_>, labels: &Labels) -> Option<String> {
    let Summary { exchanges, calls, commits } = session;
    let start = last_real_work(exchanges, calls);
    let descriptive = descriptive_commits(calls, commits);
    let main_commit = descriptive.iter().min_by_key(|commit| Reverse(commit.size));
    let commit_of_last_work =
        descriptive.iter().find(|commit| commit.exchange >= start.unwrap_or(0));
    let limit = if main_commit.is_some() { MAX_CHARS_BESIDE_COMMIT } else { MAX_CHARS };
    let summary = start.and_then(|start| summary_from(&exchanges[start..], limit));

    if let Some(DescriptiveCommit { subject, .. }) = commit_of_last_work {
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
    let calls_since_start: Vec<&ToolLine<'_>> = calls[start..].iter().flatten().collect();
    let summary = summary.map(|summary| summary.text);
    let Some(main) = main_commit else {
        return summary.or_else(|| files_and_request(&calls_since_start, exchanges, start, labels));
    };
    let committed = format!("{}: {}", labels.committed, main.subject);
    if let Some(summary) = summary {
        return Some(format!("{committed} — {}: {summary}", labels.later));
    }
    Some(match describe_files(&calls_since_start, labels) {
        Some(files) => format!("{committed} — {files}"),
        None => committed,
    })
}

/// Returns the index of the last exchange that changed more than a touch-up, or carried out a task
/// of its own. `calls` has the tool calls of each exchange.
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

/// Counts the lines that the calls changed in the project. Each change to a file counts as its
/// added or its removed lines, whichever are more, and at least as 1.
fn size_of_changes(calls: &[ToolLine<'_>]) -> usize {
    let mut size: usize = 0;
    for file in calls.iter().flat_map(project_files) {
        size = size.saturating_add(file.lines.added.max(file.lines.removed).max(1));
    }
    size
}

/// Returns the assistant's summary of the work that `exchanges[0]` began. The user may have sent
/// another prompt before the work was done, so the exchanges that continue it are searched too.
fn summary_from(exchanges: &[Exchange<'_>], limit: usize) -> Option<Gist> {
    let (first, later) = exchanges.split_first()?;
    let carrying_on = later.iter().take_while(|next| next.carries_on());
    [first].into_iter().chain(carrying_on).find_map(|exchange| exchange.work_gist(limit))
}

/// A commit whose subject says what was done.
struct DescriptiveCommit {
    subject: String,
    /// The index of the exchange that made it.
    exchange: usize,
    /// How many lines were changed since the commit before it.
    size: usize,
}

/// Returns the commits whose subjects say what was done, the earliest first. `calls` has the tool
/// calls of each exchange, and `commits` is the note's `commits` property.
fn descriptive_commits(calls: &[Vec<ToolLine<'_>>], commits: &[String]) -> Vec<DescriptiveCommit> {
    // Commits whose hash is unknown are matched to their subjects by order. The calls are visited
    // from the latest, so the subjects are reversed too.
    let latest_first: Vec<String> = commits.iter().rev().cloned().collect();
    let mut subjects = CommitSubjects::new(&latest_first);
    let mut found: Vec<DescriptiveCommit> = Vec::new();
    for (exchange, calls) in calls.iter().enumerate().rev() {
        for call in calls.iter().rev() {
            for hash in call.commits.iter().rev() {
                let entry = subjects.next_entry(hash);
                let subject =
                    text::shorten(SessionCommit::split_entry(&entry).1, MAX_SUBJECT_CHARS);
                found.push(DescriptiveCommit { subject, exchange, size: 0 });
            }
            if let Some(next_commit) = found.last_mut() {
                let size = size_of_changes(std::slice::from_ref(call));
                next_commit.size = next_commit.size.saturating_add(size);
            }
        }
    }
    found.retain(|commit| names_work(&commit.subject));
    found.reverse();
    found
}

/// Names the files that `calls` changed. To say why they changed, it also quotes the request of
/// `exchanges[start]`, if that can be understood by itself and is not shown elsewhere.
fn files_and_request(
    calls: &[&ToolLine<'_>],
    exchanges: &[Exchange<'_>],
    start: usize,
    labels: &Labels,
) -> Option<String> {
    let files = describe_files(calls, labels)?;
    let request = exchanges[start].subject(MAX_REQUEST_CHARS);
    // The first request is not quoted, since the note's title shows it. Nor is any request quoted
    // if the outcome already ends with an interrupted request.
    let stop = Stop::at_end_of(exchanges);
    let ends_with_request = matches!(stop, Some(Stop::Interruption(asked)) if !asked.is_empty());
    if start == 0 || ends_with_request || !stands_alone(&request) {
        return Some(files);
    }
    Some(format!("{files} — “{request}”"))
}

/// Returns a line such as "Changed: a.rs, b.rs", or `None` if the calls changed no file in the
/// project.
fn describe_files(calls: &[&ToolLine<'_>], labels: &Labels) -> Option<String> {
    let files =
        text::distinct(calls.iter().flat_map(|call| project_files(call)).map(|file| &file.text));
    if files.is_empty() {
        return None;
    }
    let named = files.iter().take(MAX_NAMED_FILES);
    let mut names =
        named.map(|file| format!("`{}`", path::file_name(file))).collect::<Vec<_>>().join(", ");
    if files.len() > MAX_NAMED_FILES {
        names = format!("{names}, … ({})", (labels.files)(files.len()));
    }
    Some(format!("{}: {names}", labels.changed))
}

/// Gives the outcome of a session that has no work to describe: the answer to its last request.
/// Only answers that say something about the work count. If no request got one, it returns the last
/// such answer to any prompt, or else the first sentences of the last reply.
fn last_answer(exchanges: &[Exchange<'_>]) -> Option<String> {
    let mut other_answer = None;
    for exchange in exchanges.iter().rev() {
        let Some(answer) = exchange.work_summary(MAX_CHARS) else { continue };
        if exchange.intent() == Intent::Request {
            return Some(answer);
        }
        other_answer.get_or_insert(answer);
    }
    other_answer.or_else(|| exchanges.iter().rev().find_map(last_words))
}

/// Returns the first sentences of the last text in the exchange's response.
fn last_words(exchange: &Exchange<'_>) -> Option<String> {
    let last = blocks(exchange.response).filter(|block| block.kind == BlockKind::Words).last()?;
    Some(gist(last.text, MAX_CHARS)).filter(|words| !words.is_empty())
}

impl Exchange<'_> {
    /// Returns the assistant's own summary of what it did or found in this exchange, shortened to
    /// `limit` characters.
    ///
    /// The summary is the gist of the last reply that has one, among the replies after the last
    /// change to a file. Sentences such as "All tests pass" are skipped, and so are short remarks
    /// that more tool calls follow. A reply to a later automatic prompt, such as a notification, is
    /// used only if no earlier reply has a gist.
    pub fn work_summary(&self, limit: usize) -> Option<String> {
        self.work_gist(limit).map(|gist| gist.text)
    }

    /// Does the work of [`Self::work_summary`], and returns the whole `Gist`.
    fn work_gist(&self, limit: usize) -> Option<Gist> {
        let steps = self.steps();
        let last_change = steps.iter().rposition(changes_the_project).unwrap_or(0);
        // The steps are split at each prompt that nobody typed, and the earliest part is tried
        // first.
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

    /// Tells whether the exchange continues the work of the exchange before it. It does in any of
    /// three cases: its prompt came before that work was finished, its prompt only says something
    /// like "continue", or it changed files.
    fn carries_on(&self) -> bool {
        self.arrival() != Arrival::NewTurn
            || self.intent() == Intent::Nudge
            || size_of_changes(&self.tool_lines()) > 0
    }

    /// Tells whether the prompt began a task of its own, however small, and something came of it.
    /// `size_of_changes` is the number of lines that the exchange changed. An order such as
    /// "Migrate the staging database" counts even if it changed no file.
    fn carries_out_a_task(&self, size_of_changes: usize) -> bool {
        let request = self.request(MAX_CHARS);
        if intent(&request) != Intent::Request {
            return false;
        }
        if starts_with_action(without_lead_ins(&request)) {
            return size_of_changes > 0 || self.work_summary(MAX_CHARS).is_some();
        }
        let words = WordCounts::of(&request);
        size_of_changes > 0
            && self.arrival() == Arrival::NewTurn
            && stands_alone(&request)
            && words.chore + words.review == 0
    }

    /// Returns what the assistant said about `file` in this exchange. That is normally its summary
    /// of the exchange, shortened to `limit` characters. With no summary, it is the start of the
    /// last reply, shortened to `MAX_CHARS`. If that text does not name the file but some lines of
    /// the replies explain it, the last such line is returned instead, shortened to `limit`.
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
            // A line with little more than the file's name, as in a list of changed files, is
            // skipped.
            let words = gist(line, limit);
            let other_words = words.split_whitespace().filter(|word| !word.contains(name));
            if other_words.count() >= MIN_WORDS_ABOUT_FILE {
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

/// Returns the files in the project that a call changed: its targets that have a count of changed
/// lines, and its side effects (the files that a command or a subagent changed). A note gives the
/// project's files by relative paths, so a path that is absolute or starts with `~` is outside the
/// project.
fn project_files<'c, 'a>(call: &'c ToolLine<'a>) -> Vec<&'c Target<'a>> {
    let edited = call.targets.iter().filter(|target| target.lines != Lines::default());
    let mut files: Vec<_> = edited.chain(&call.side_effects).collect();
    files.retain(|file| !file.text.starts_with('~') && !AnyPath::new(&file.text).is_absolute());
    files
}

/// Tells whether a reply is short enough to be a passing remark and not a result. Only the text is
/// judged here, and not whether more tool calls follow it.
pub fn is_remark(reply: &str) -> bool {
    if reply.len() <= MAX_REMARK_BYTES {
        return true;
    }
    reply.len() <= MAX_ANNOUNCEMENT_BYTES
        && !reply.contains('\n')
        && text::sentences(reply).last().is_some_and(text::is_narration)
}
