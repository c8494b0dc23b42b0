//! What a project note says about one session.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::Style;
use crate::files::Stamp;
use crate::note::escape::{self, Escaper};
use crate::note::summary::{Intent, intent};
use crate::note::{Decision, Key, SessionNote, labels};
use crate::text;
use crate::vault::{self, Vault};

const LONGEST_TITLE: usize = 120;
const LONGEST_OUTCOME: usize = 260;
const LONGEST_DECISION: usize = 220;

/// The summary of one session. Its texts are Markdown already, so that rendering a cached brief
/// costs little more than copying it.
#[derive(Serialize, Deserialize)]
pub struct Brief<'a> {
    /// The note's path within the vault, without `.md`.
    #[serde(borrow)]
    pub link: Cow<'a, str>,
    /// The stamp of the note's file, taken before it was read. A different stamp shows that the
    /// brief is outdated.
    pub stamp: Stamp,
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow)]
    pub project: Cow<'a, str>,
    /// Times are in ISO form, which sorts as text.
    #[serde(borrow)]
    pub created: Cow<'a, str>,
    #[serde(borrow)]
    pub updated: Cow<'a, str>,
    /// The link's alias, from the `|` on.
    #[serde(borrow)]
    pub alias: Cow<'a, str>,
    /// What follows the link: branches, pull requests and the outcome.
    #[serde(borrow)]
    pub details: Cow<'a, str>,
    pub prompts: u64,
    pub tool_calls: u64,
    /// The id of the session that this one continues.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// The files that the session changed, as plain paths and not as Markdown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

impl Brief<'_> {
    /// Returns `None` if the file is no session note.
    pub fn read(path: &Path, vault: &Vault, style: &Style) -> Option<Self> {
        let stamp = Stamp::of(path)?;
        let note = vault::read_note(path)?;
        let bare_link = escape::wikilink("", &text::shorten(&note.title(), LONGEST_TITLE));
        let alias = bare_link.trim_start_matches('[').trim_end_matches(']');
        Some(Self {
            link: link_to(path, vault).into(),
            stamp,
            id: note.property(Key::SessionId).to_owned().into(),
            project: note.property(Key::Project).to_owned().into(),
            created: format!("{:?}", note.created()).into(),
            updated: format!("{:?}", note.updated()).into(),
            alias: alias.to_owned().into(),
            details: details(&note, style).into(),
            prompts: note.front.number(Key::Prompts),
            tool_calls: note.front.number(Key::ToolCalls),
            continues: note.front.text(Key::Continues).map(str::to_owned),
            decisions: decisions(&note, style),
            files: note.front.list(Key::FilesChanged).to_vec(),
        })
    }

    pub fn start_date(&self) -> &str {
        date_of(&self.created)
    }

    pub fn end_date(&self) -> &str {
        date_of(&self.updated)
    }

    pub fn start_month(&self) -> &str {
        self.start_date().rsplit_once('-').map_or("", |(month, _)| month)
    }
}

pub fn link_to(path: &Path, vault: &Vault) -> String {
    vault.relative(&path.with_extension(""))
}

/// Returns `None` if the link would lead out of the vault.
pub fn path_of(link: &str, vault: &Vault) -> Option<PathBuf> {
    vault.resolve(&format!("{link}.md"))
}

fn date_of(time: &str) -> &str {
    time.split_once('T').map_or(time, |(date, _)| date)
}

fn details(note: &SessionNote, style: &Style) -> String {
    let escaper = Escaper::new(style);
    let mut parts: Vec<_> = note.branches().iter().map(|branch| escaper.span(branch)).collect();
    for url in note.front.list(Key::PullRequests) {
        parts.push(escaper.pull_request(url));
    }
    if let Some(outcome) = note.outcome() {
        // A session is often titled by its commit, which the outcome then need not name again.
        let committed = labels::of(style.language).committed;
        let repeated = format!("{committed}: {}", note.title());
        let mut clauses: Vec<&str> = outcome.split(" — ").collect();
        clauses.retain(|clause| *clause != repeated);
        let rest = if clauses.is_empty() { committed.to_owned() } else { clauses.join(" — ") };
        parts.push(escaper.inline(&text::shorten(&rest, LONGEST_OUTCOME)));
    }
    parts.iter().flat_map(|part| [" · ", part]).collect()
}

/// Returns the decisions of lasting interest. An answer such as "Next area" only moved the session
/// on.
fn decisions(note: &SessionNote, style: &Style) -> Vec<String> {
    let mut lines = Vec::new();
    for decision in note.body().decisions() {
        let is_passing = match &decision {
            Decision::Refused { reason, .. } => !is_instruction(reason),
            // An answer that ends in a colon only introduces a paste.
            Decision::Answered { answer, .. } if answer.ends_with(':') => true,
            _ => decision.is_procedural(),
        };
        if !is_passing {
            let described = decision.describe(labels::of(style.language));
            lines.push(Escaper::new(style).inline(&text::shorten(&described, LONGEST_DECISION)));
        }
    }
    text::distinct(lines)
}

/// Tells whether the words after a refusal decide something. A question, a chore or a pasted error
/// does not.
fn is_instruction(reason: &str) -> bool {
    const LONGEST_INSTRUCTION: usize = 150;
    reason.chars().count() <= LONGEST_INSTRUCTION
        && !reason.contains(['?', '？'])
        && intent(reason) == Intent::Request
}
