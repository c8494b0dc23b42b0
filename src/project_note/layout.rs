//! The generated lines of a project note. They depend on the session notes and on nothing else.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDateTime};
use foldhash::HashMap;

use crate::config::Style;
use crate::note::escape::{self, Escaper};
use crate::note::labels::{self, Labels};
use crate::note::{self, Decision, Key, SessionNote};
use crate::text;
use crate::vault::Vault;

/// Threads beyond these are folded by month, which keeps a thousand sessions readable.
const OPEN_THREADS: usize = 25;
const MOST_FILES: usize = 15;
const LONGEST_REQUEST: usize = 120;

/// What a project note says about one session.
pub struct Brief {
    pub id: String,
    pub project: String,
    /// The note's path within the vault, less `.md`.
    pub link: String,
    pub created: NaiveDateTime,
    pub updated: NaiveDateTime,
    continues: String,
    title: String,
    branches: Vec<String>,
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
        let body = note.body();
        Self {
            id: note.property(Key::SessionId).to_owned(),
            project: note.property(Key::Project).to_owned(),
            link: vault.relative(&note.path.with_extension("")),
            created: note.created(),
            updated: note.updated(),
            continues: note.property(Key::Continues).to_owned(),
            title: note.title(),
            branches: note.branches(),
            request: body.opening_request(LONGEST_REQUEST),
            prompts: note.front.number(Key::Prompts),
            tool_calls: note.front.number(Key::ToolCalls),
            decisions: body.decisions(),
            commits: note.front.list(Key::Commits).to_vec(),
            pull_requests: note.front.list(Key::PullRequests).to_vec(),
            files: note.front.list(Key::FilesChanged).to_vec(),
        }
    }
}

struct Layout {
    labels: &'static Labels,
    escaper: Escaper,
}

/// `briefs` are newest first.
pub fn render(briefs: &[Brief], style: &Style) -> String {
    let labels = labels::of(style.language);
    let layout = Layout { labels, escaper: Escaper::new(style) };
    let sections = [
        (labels.summary.sessions, layout.sessions(briefs)),
        (labels.summary.files, layout.most_changed(briefs)),
    ];
    let mut page = layout.totals(briefs);
    for (heading, list) in sections.iter().filter(|(_, list)| !list.is_empty()) {
        page.extend(["\n\n## ", heading, "\n", list]);
    }
    page
}

/// Each session with those that continue it, oldest first. The thread that began last comes first.
fn threads(briefs: &[Brief]) -> Vec<Vec<&Brief>> {
    let (mut threads, mut thread_of): (Vec<Vec<&Brief>>, HashMap<&str, usize>) = Default::default();
    for brief in briefs.iter().rev() {
        let index = thread_of.get(&*brief.continues).copied().unwrap_or(threads.len());
        threads.resize_with(threads.len().max(index + 1), Vec::new);
        threads[index].push(brief);
        thread_of.insert(&brief.id, index);
    }
    threads.reverse();
    threads
}

impl Layout {
    fn totals(&self, briefs: &[Brief]) -> String {
        let sum = |count: fn(&Brief) -> u64| {
            usize::try_from(briefs.iter().map(count).fold(0, u64::saturating_add))
                .unwrap_or(usize::MAX)
        };
        let mut parts = vec![
            (self.labels.summary.session_count)(briefs.len()),
            (self.labels.summary.prompt_count)(sum(|brief| brief.prompts)),
            (self.labels.tool_calls)(sum(|brief| brief.tool_calls)),
        ];
        let last = briefs.iter().map(|brief| brief.updated.date()).max();
        if let Some((first, last)) = briefs.last().map(|oldest| oldest.created.date()).zip(last) {
            parts.push(if first == last {
                first.to_string()
            } else {
                format!("{first} – {last}")
            });
        }
        parts.join(" · ")
    }

    /// Each line starts with its line end.
    fn sessions(&self, briefs: &[Brief]) -> String {
        let threads = threads(briefs);
        let (open, folded) = threads.split_at(threads.len().min(OPEN_THREADS));
        let lines = |threads: &[Vec<&Brief>], start: &str| -> String {
            threads
                .iter()
                .flat_map(|thread| self.thread(thread))
                .map(|line| format!("{start}{line}"))
                .collect()
        };
        let mut list = lines(open, "\n");
        let month = |thread: &[&Brief]| thread[0].created.date().with_day(1);
        for threads in folded.chunk_by(|a, b| month(a) == month(b)) {
            let count = (self.labels.summary.older)(threads.iter().map(Vec::len).sum());
            list += &format!("\n\n> [!note]- {} · {count}", threads[0][0].created.format("%Y-%m"));
            list += &lines(threads, "\n> ");
        }
        list
    }

    /// An entry for each session, with its decisions and commits below it. Nothing is said twice.
    fn thread(&self, thread: &[&Brief]) -> Vec<String> {
        let (mut lines, mut said) = (Vec::new(), Vec::<String>::new());
        let mut is_news = |words: &str| {
            let start = words.trim_end_matches(['…', '`']);
            let is_new = !said.iter().any(|earlier| earlier.starts_with(start));
            said.push(words.to_owned());
            is_new
        };
        for (index, brief) in thread.iter().enumerate() {
            let indent = if index == 0 { "" } else { "  " };
            // A title that was made from the request is only a shorter form of it.
            let is_short_form = note::is_made_from(&brief.title, &brief.request);
            let title = if is_short_form { &brief.request } else { &brief.title };
            let alias = if is_news(title) { title } else { self.labels.summary.continued };
            let link = escape::wikilink(&brief.link, &text::shorten(alias, LONGEST_REQUEST + 1));
            let mut parts = vec![format!("{indent}- {} {link}", brief.created.date())];
            parts.extend(brief.branches.iter().map(|branch| self.escaper.span(branch)));
            let has_reason = |decision: &Decision| matches!(decision, Decision::ApprovedPlan { reason, .. } if reason.starts_with(brief.request.trim_end_matches(['…', '`'])));
            if !brief.decisions.iter().any(has_reason) && is_news(&brief.request) {
                parts.push(self.escaper.inline(&brief.request));
            }
            lines.push(parts.join(" · "));

            let decisions = brief.decisions.iter().filter_map(|decision| {
                let described = decision.describe(self.labels);
                let is_news = match decision {
                    Decision::ApprovedPlan { reason, .. } => is_news(reason),
                    _ => is_news(&described),
                };
                is_news.then(|| self.escaper.inline(&described))
            });
            let details = decisions
                .chain(brief.commits.iter().map(|commit| self.escaper.commit(commit)))
                .chain(brief.pull_requests.iter().map(|url| self.escaper.pull_request(url)));
            lines.extend(details.map(|detail| format!("{indent}  - {detail}")));
        }
        lines
    }

    fn most_changed(&self, briefs: &[Brief]) -> String {
        let mut sessions: BTreeMap<&str, usize> = BTreeMap::new();
        for file in briefs.iter().flat_map(|brief| &brief.files) {
            *sessions.entry(file).or_default() += 1;
        }
        let mut files = Vec::from_iter(sessions);
        files.sort_by_key(|(_, count)| Reverse(*count));
        let line = |(file, count): (&str, usize)| {
            format!(
                "\n- {} · {}",
                self.escaper.span(file),
                (self.labels.summary.session_count)(count)
            )
        };
        files.into_iter().take(MOST_FILES).map(line).collect()
    }
}
