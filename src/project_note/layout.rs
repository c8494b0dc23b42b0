//! Generates the lines of a project note, which lists the sessions of one project. The lines depend
//! only on the session notes and the style settings.
//!
//! A "brief" is the summary of one session's note, and an "entry" is the session's list item. A
//! "thread" is a session with the later sessions that continue it. A "fold" is a collapsed Obsidian
//! callout. `labels` are the fixed phrases in the user's language.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::brief::Brief;
use crate::config::Style;
use crate::note::escape::Escaper;
use crate::note::labels::{self, Labels};

/// This many of the newest threads are listed directly. Older threads go into one fold per month,
/// which keeps a list of a thousand sessions readable.
const OPEN_THREADS: usize = 25;
/// The list of most-changed files has at most this many items.
const MOST_FILES: usize = 15;

/// A session, and the later ones that continue it.
struct Thread<'a> {
    first: &'a Brief<'a>,
    continuations: Vec<&'a Brief<'a>>,
}

/// Returns the totals, the list of sessions and the most-changed files. `briefs` are newest first.
pub fn render(briefs: &[Brief<'_>], style: &Style) -> String {
    let labels = labels::of(style.language);
    let mut page = totals(briefs, labels);
    if !briefs.is_empty() {
        page.extend(["\n\n## ", labels.summary.sessions, "\n"]);
        push_sessions(&mut page, briefs, labels);
    }
    let files = most_changed_files(briefs);
    if !files.is_empty() {
        page.extend(["\n\n## ", labels.summary.files, "\n"]);
    }
    for (file, sessions) in files {
        let file = Escaper::new(style).span(file);
        page.push_str(&format!("\n- {file} · {}", (labels.summary.session_count)(sessions)));
    }
    page
}

/// Tells whether a line looks like one of the three kinds that hold a count of sessions, in any
/// language: the totals, the title of a month's fold, or an item in the list of most-changed files.
pub fn is_count_line(line: &str) -> bool {
    let Some((first, _)) = line.split_once(" · ") else { return false };
    let last = line.rsplit(" · ").next().unwrap_or_default();
    labels::ALL.iter().any(|labels| {
        let is_totals =
            is_count(first, labels.summary.session_count) && last.ends_with(char::is_numeric);
        is_totals
            || is_count(last, labels.summary.session_count)
            || is_count(last, labels.summary.older)
    })
}

/// Tells whether `words` is what `label` gives for some number, such as "3 sessions".
fn is_count(words: &str, label: fn(usize) -> String) -> bool {
    let digits = words.trim_matches(|c: char| !c.is_ascii_digit());
    digits.parse().is_ok_and(|number| label(number) == words)
}

/// Returns the line with the counts of sessions, prompts and tool calls, and the range of dates.
fn totals(briefs: &[Brief<'_>], labels: &Labels) -> String {
    let mut parts = vec![
        (labels.summary.session_count)(briefs.len()),
        (labels.summary.prompt_count)(sum(briefs.iter().map(|brief| brief.prompts))),
        (labels.tool_calls)(sum(briefs.iter().map(|brief| brief.tool_calls))),
    ];
    if let Some(first) = briefs.last().map(Brief::start_date)
        && let Some(last) = briefs.iter().map(Brief::end_date).max()
    {
        parts.push(if first == last { first.to_owned() } else { format!("{first} – {last}") });
    }
    parts.join(" · ")
}

fn sum(counts: impl Iterator<Item = u64>) -> usize {
    usize::try_from(counts.fold(0, u64::saturating_add)).unwrap_or(usize::MAX)
}

fn push_sessions(page: &mut String, briefs: &[Brief<'_>], labels: &Labels) {
    let threads = threads(briefs);
    let (open, folded) = threads.split_at(threads.len().min(OPEN_THREADS));
    for thread in open {
        push_thread(page, thread, "\n", labels);
    }
    for month in folded.chunk_by(|a, b| a.first.start_month() == b.first.start_month()) {
        let sessions = month.iter().map(|thread| 1 + thread.continuations.len()).sum();
        let count = (labels.summary.older)(sessions);
        page.push_str(&format!("\n\n> [!note]- {} · {count}", month[0].first.start_month()));
        for thread in month {
            push_thread(page, thread, "\n> ", labels);
        }
    }
}

/// Groups `briefs`, which are newest first, into threads. The thread that began last comes first.
fn threads<'a>(briefs: &'a [Brief<'a>]) -> Vec<Thread<'a>> {
    let continued: HashSet<&str> = briefs.iter().filter_map(|it| it.continues.as_deref()).collect();
    let mut threads: Vec<Thread<'_>> = Vec::new();
    let mut thread_of: HashMap<&str, usize> = HashMap::default();
    for brief in briefs.iter().rev() {
        let earlier = brief.continues.as_deref().and_then(|id| thread_of.get(id)).copied();
        if continued.contains(brief.id.as_ref()) {
            thread_of.insert(&brief.id, earlier.unwrap_or(threads.len()));
        }
        match earlier {
            Some(index) => threads[index].continuations.push(brief),
            None => threads.push(Thread { first: brief, continuations: Vec::new() }),
        }
    }
    threads.reverse();
    threads
}

/// Adds an entry for each session of a thread, with the user's decisions in that session below it.
/// A decision that an earlier session of the thread has shown is left out, and such a title is
/// replaced by "Continued". `line_start` is put before each line: `"\n"`, or `"\n> "` in a fold.
fn push_thread(page: &mut String, thread: &Thread<'_>, line_start: &str, labels: &Labels) {
    let first = thread.first;
    push_entry(page, first, &first.alias, line_start);
    for decision in &first.decisions {
        page.extend([line_start, "  - ", decision]);
    }
    if thread.continuations.is_empty() {
        return;
    }
    let indented = format!("{line_start}  ");
    let continued = format!("|{}", labels.summary.continued);
    let mut already_shown: HashSet<&str> = first.decisions.iter().map(String::as_str).collect();
    already_shown.insert(&first.alias);
    for brief in &thread.continuations {
        let is_new_title = already_shown.insert(&brief.alias);
        push_entry(page, brief, if is_new_title { &brief.alias } else { &continued }, &indented);
        for decision in &brief.decisions {
            if already_shown.insert(decision) {
                page.extend([&indented, "  - ", decision]);
            }
        }
    }
}

/// Adds a line such as `- 2026-07-03 [[path|Title]] · details`. `alias` is the `|Title` part.
fn push_entry(page: &mut String, brief: &Brief<'_>, alias: &str, line_start: &str) {
    page.extend([
        line_start,
        "- ",
        brief.start_date(),
        " [[",
        &brief.link,
        alias,
        "]]",
        &brief.details,
    ]);
}

/// Returns the files that changed most, each with the number of sessions that changed it.
fn most_changed_files<'a>(briefs: &'a [Brief<'_>]) -> Vec<(&'a str, usize)> {
    let mut sessions: HashMap<&str, usize> = HashMap::default();
    for file in briefs.iter().flat_map(|brief| &brief.files) {
        *sessions.entry(file).or_default() += 1;
    }
    let mut files = Vec::from_iter(sessions);
    files.sort_unstable_by_key(|&(file, count)| (Reverse(count), file));
    files.truncate(MOST_FILES);
    files
}
