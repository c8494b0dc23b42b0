//! Reads a session's note and summarises it as a "brief": the data that the project's note, which
//! lists all the project's sessions, shows for that session.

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

const MOST_TITLE_CHARS: usize = 120;
const MOST_OUTCOME_CHARS: usize = 260;
const MOST_DECISION_CHARS: usize = 220;

/// The summary of one session. `alias`, `details` and `decisions` are already Markdown, so that
/// rendering a cached brief costs little more than copying it.
#[derive(Serialize, Deserialize)]
pub struct Brief<'a> {
    /// The note's path within the vault, without `.md`.
    #[serde(borrow)]
    pub link: Cow<'a, str>,
    /// The length and modification time of the note's file, taken before it was read. If the file's
    /// stamp differs now, the brief is outdated.
    pub stamp: Stamp,
    /// The session's id.
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow)]
    pub project: Cow<'a, str>,
    /// When the session started, in ISO 8601 form, which sorts correctly as text.
    #[serde(borrow)]
    pub created: Cow<'a, str>,
    /// When the session was last active, in the same form.
    #[serde(borrow)]
    pub updated: Cow<'a, str>,
    /// The display text of the wikilink to the note, with its bar: `|Title` for `[[path|Title]]`.
    #[serde(borrow)]
    pub alias: Cow<'a, str>,
    /// The text that follows the link: the branches, the pull requests and the outcome (one line on
    /// what the session achieved), each preceded by ` · `.
    #[serde(borrow)]
    pub details: Cow<'a, str>,
    pub prompts: u64,
    pub tool_calls: u64,
    /// The id of the session that this one was forked or copied from, or whose plan it implements.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub continues: Option<String>,
    /// One line for each notable choice that the user made, such as an answer to the agent's
    /// question.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// The files that the session changed, as plain paths and not as Markdown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

impl Brief<'_> {
    /// Reads the note at `path`. Returns `None` if the file is not a readable session note.
    pub fn read(path: &Path, vault: &Vault, style: &Style) -> Option<Self> {
        let stamp = Stamp::of(path)?;
        let note = vault::read_note(path)?;
        let bare_link = escape::wikilink("", &text::shorten(&note.title(), MOST_TITLE_CHARS));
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

    /// Returns the year and month, such as `2026-07`.
    pub fn start_month(&self) -> &str {
        self.start_date().rsplit_once('-').map_or("", |(month, _)| month)
    }
}

/// Returns the wikilink target for a note: its path within the vault, without `.md`.
pub fn link_to(path: &Path, vault: &Vault) -> String {
    vault.relative(&path.with_extension(""))
}

/// Returns the path of the note that a wikilink target names, or `None` if that path would lie
/// outside the vault.
pub fn path_of(link: &str, vault: &Vault) -> Option<PathBuf> {
    vault.resolve(&format!("{link}.md"))
}

fn date_of(time: &str) -> &str {
    time.split_once('T').map_or(time, |(date, _)| date)
}

/// Builds the value of [`Brief::details`].
fn details(note: &SessionNote, style: &Style) -> String {
    let escaper = Escaper::new(style);
    let mut parts: Vec<_> = note.branches().iter().map(|branch| escaper.span(branch)).collect();
    for url in note.front.list(Key::PullRequests) {
        parts.push(escaper.pull_request(url));
    }
    if let Some(outcome) = note.outcome() {
        // A session's title is often the subject of its commit. The outcome's clause
        // `Committed: TITLE` is then dropped, since it would repeat the title. If no other clause
        // is left, `Committed` is shown alone.
        let committed = labels::of(style.language).committed;
        let repeated = format!("{committed}: {}", note.title());
        let mut clauses: Vec<&str> = outcome.split(" — ").collect();
        clauses.retain(|clause| *clause != repeated);
        let rest = if clauses.is_empty() { committed.to_owned() } else { clauses.join(" — ") };
        parts.push(escaper.inline(&text::shorten(&rest, MOST_OUTCOME_CHARS)));
    }
    parts.iter().flat_map(|part| [" · ", part]).collect()
}

/// Returns a line of Markdown for each of the user's decisions that is of lasting interest. An
/// answer that only steered the conversation, such as "Next area", is left out.
fn decisions(note: &SessionNote, style: &Style) -> Vec<String> {
    let mut lines = Vec::new();
    for decision in note.body().decisions() {
        let is_trivial = match &decision {
            Decision::Refused { reason, .. } => !is_instruction(reason),
            // An answer that ends in a colon only introduces pasted text.
            Decision::Answered { answer, .. } if answer.ends_with(':') => true,
            _ => decision.is_procedural(),
        };
        if !is_trivial {
            let described = decision.describe(labels::of(style.language));
            lines.push(Escaper::new(style).inline(&text::shorten(&described, MOST_DECISION_CHARS)));
        }
    }
    text::distinct(lines)
}

/// Tells whether `reason`, what the user said on refusing a tool call, is a short instruction. A
/// question, a routine request such as "run the tests" and a long paste are not.
fn is_instruction(reason: &str) -> bool {
    const MOST_INSTRUCTION_CHARS: usize = 150;
    reason.chars().count() <= MOST_INSTRUCTION_CHARS
        && !reason.contains(['?', '？'])
        && intent(reason) == Intent::Request
}
