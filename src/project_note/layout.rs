//! The generated lines of a project note. They depend on the session notes and on nothing else.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDateTime};

use crate::config::Style;
use crate::note::escape::Escaper;
use crate::note::labels::Labels;
use crate::note::parse::{self, Decision, SessionNote};
use crate::text;
use crate::vault::Vault;

/// Entries beyond these are folded by month, which keeps a thousand sessions readable.
const OPEN_ENTRIES: usize = 25;
const MOST_FILES: usize = 15;

/// What a project note says about one session.
pub struct Brief {
    pub id: String,
    pub project: String,
    /// The note's path within the vault, less `.md`.
    pub link: String,
    pub created: NaiveDateTime,
    pub updated: NaiveDateTime,
    title: String,
    branch: String,
    request: String,
    prompts: u64,
    tool_calls: u64,
    decisions: Vec<Decision>,
    commits: Vec<String>,
    pull_requests: Vec<String>,
    files: Vec<String>,
}

impl Brief {
    pub fn of(note: &SessionNote, vault: &Vault) -> Self {
        let turns = note.turns();
        Self {
            id: note.property("session_id").to_owned(),
            project: note.property("project").to_owned(),
            link: vault.relative(&note.path.with_extension("")),
            created: note.created(),
            updated: note.updated(),
            title: note.title(),
            branch: note.property("git_branch").to_owned(),
            request: parse::opening_request(&turns, 120),
            prompts: note.front.number("prompts"),
            tool_calls: note.front.number("tool_calls"),
            decisions: parse::all_decisions(&turns),
            commits: note.front.list("commits").to_vec(),
            pull_requests: note.front.list("pull_requests").to_vec(),
            files: note.front.list("files_changed").to_vec(),
        }
    }

    fn link(&self, alias: &str, longest: usize) -> String {
        let alias = text::shorten(
            &alias.replace(['[', ']', '|', '<', '>', '%', '$', '`', '\\'], " "),
            longest,
        );
        format!("[[{}|{}]]", self.link, if alias.is_empty() { &self.id } else { &alias })
    }
}

/// `briefs` are newest first.
pub fn render(project: &str, briefs: &[Brief], style: &Style) -> String {
    let (labels, escaper) = (
        crate::note::labels::of(style.language),
        Escaper { dataview: style.dataview, quoted: false },
    );
    let session = |brief: &Brief| {
        // A title that was made from the request would only say it twice.
        let (alias, request) = if parse::is_made_from(&brief.title, &brief.request) {
            (&brief.request, "")
        } else {
            (&brief.title, &*brief.request)
        };
        let parts = [brief.link(alias, 121), escaper.span(&brief.branch), escaper.inline(request)];
        vec![parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")]
    };
    let sourced =
        |brief: &Brief, text: String| format!("{text} · {}", brief.link(&brief.title, 40));
    let decisions = |brief: &Brief| {
        brief
            .decisions
            .iter()
            .rev()
            .map(|d| sourced(brief, escaper.inline(&d.describe(labels))))
            .collect()
    };
    let commits = |brief: &Brief| {
        let commit = |line: &String| {
            let (hash, subject) = line.split_once(' ').unwrap_or((line, ""));
            format!("{} {}", escaper.span(hash), escaper.inline(subject))
        };
        let pull_requests = brief.pull_requests.iter().rev().map(|url| escaper.inline(url));
        pull_requests
            .chain(brief.commits.iter().rev().map(commit))
            .map(|text| sourced(brief, text))
            .collect()
    };
    let sections = [
        (labels.summary.sessions, dated_list(briefs, labels, session)),
        (labels.summary.decisions, dated_list(briefs, labels, decisions)),
        (labels.summary.commits, dated_list(briefs, labels, commits)),
        (labels.summary.files, most_changed(briefs, labels, escaper)),
    ];
    let mut page = format!("# {}\n\n{}", escaper.inline(project), totals(briefs, labels));
    for (heading, list) in sections.iter().filter(|(_, list)| !list.is_empty()) {
        page.extend(["\n\n## ", heading, "\n", list]);
    }
    page
}

fn totals(briefs: &[Brief], labels: &Labels) -> String {
    let sum = |count: fn(&Brief) -> u64| {
        usize::try_from(briefs.iter().map(count).fold(0, u64::saturating_add)).unwrap_or(usize::MAX)
    };
    let mut parts = vec![
        (labels.summary.session_count)(briefs.len()),
        (labels.summary.prompt_count)(sum(|brief| brief.prompts)),
        (labels.tool_calls)(sum(|brief| brief.tool_calls)),
    ];
    if let Some((first, last)) =
        briefs.last().zip(briefs.iter().map(|brief| brief.updated.date()).max())
    {
        let first = first.created.date();
        parts.push(if first == last { first.to_string() } else { format!("{first} – {last}") });
    }
    parts.join(" · ")
}

/// Each line starts with its line end.
fn dated_list(
    briefs: &[Brief],
    labels: &Labels,
    entries: impl Fn(&Brief) -> Vec<String>,
) -> String {
    let dated = |brief: &Brief| {
        let date = brief.created.date();
        entries(brief).into_iter().map(move |entry| (date, entry))
    };
    let entries: Vec<_> = briefs.iter().flat_map(dated).collect();
    let (open, folded) = entries.split_at(entries.len().min(OPEN_ENTRIES));
    let mut list: String = open.iter().map(|(date, entry)| format!("\n- {date} {entry}")).collect();
    for month in folded.chunk_by(|(a, _), (b, _)| a.with_day(1) == b.with_day(1)) {
        list += &format!(
            "\n\n> [!note]- {} · {}",
            month[0].0.format("%Y-%m"),
            (labels.summary.older)(month.len())
        );
        list.extend(month.iter().map(|(date, entry)| format!("\n> - {date} {entry}")));
    }
    list
}

fn most_changed(briefs: &[Brief], labels: &Labels, escaper: Escaper) -> String {
    let mut sessions: BTreeMap<&str, usize> = BTreeMap::new();
    for file in briefs.iter().flat_map(|brief| &brief.files) {
        *sessions.entry(file).or_default() += 1;
    }
    let mut files = Vec::from_iter(sessions);
    files.sort_by_key(|(_, count)| Reverse(*count));
    let line = |(file, count): (&str, usize)| {
        format!("\n- {} · {}", escaper.span(file), (labels.summary.session_count)(count))
    };
    files.into_iter().take(MOST_FILES).map(line).collect()
}
