//! A note's turns and its outline as plain text, for `show` and the browser.

use chrono::NaiveDateTime;

use super::find;
use crate::note::labels::Labels;
use crate::note::{
    self, Block, BlockKind, Body, Exchange, Key, Overview, SessionNote, TurnSummary,
};
use crate::text;

const MOST_NAMED_FILES: usize = 4;

/// What one speaker said and did in a turn.
pub struct Speech {
    pub heading: String,
    pub parts: Vec<SpeechPart>,
}

pub struct SpeechPart {
    pub kind: BlockKind,
    /// The part is a collapsed callout, so `text` holds only its title.
    pub is_folded: bool,
    /// The text has no escapes, callout syntax or control characters.
    pub text: String,
}

pub struct Outline {
    pub outcome: Option<String>,
    pub turns: Vec<OutlineTurn>,
}

pub struct OutlineTurn {
    pub number: usize,
    pub time: NaiveDateTime,
    pub subject: String,
    /// Its decisions, files, commits and pull requests, a line each.
    pub details: Vec<String>,
}

/// Returns a turn's prompt and its response. `unfold` opens the tool calls and the subagents'
/// reports.
pub fn speeches(exchange: &Exchange<'_>, unfold: bool, labels: &Labels) -> Vec<Speech> {
    let mut speeches = Vec::new();
    for (speaker, markdown) in
        [(labels.user, exchange.prompt), (labels.assistant, exchange.response)]
    {
        if markdown.is_empty() {
            continue;
        }
        let mut heading = format!("── {speaker}");
        if speeches.is_empty() {
            let time = exchange.time.format("%Y-%m-%d %H:%M");
            heading.push_str(&format!(" · turn {} · {time}", exchange.number));
        }
        let parts = note::blocks(markdown).map(|block| SpeechPart::of(block, unfold)).collect();
        speeches.push(Speech { heading, parts });
    }
    speeches
}

/// Converts Markdown to plain text that is safe to print in a terminal.
pub fn plain(markdown: &str) -> String {
    text::printable(&note::plain_text(markdown.trim())).into_owned()
}

impl SpeechPart {
    fn of(block: Block<'_>, unfold: bool) -> Self {
        let is_folded = !unfold && matches!(block.kind, BlockKind::Work | BlockKind::Report);
        let text =
            if is_folded { format!("▸ {}", plain(block.title())) } else { plain(block.text) };
        Self { kind: block.kind, is_folded, text }
    }
}

impl Outline {
    pub fn of(note: &SessionNote, body: &Body<'_>, labels: &Labels) -> Self {
        let agent = find::agent_of(&note.front);
        let commits = note.front.list(Key::Commits);
        let overview = Overview::of(&body.exchanges, commits, agent);
        let turns = overview.turns.into_iter().map(|turn| OutlineTurn::of(turn, labels)).collect();
        Self { outcome: note::outcome(&body.exchanges, commits, labels), turns }
    }
}

impl OutlineTurn {
    fn of(turn: TurnSummary<'_>, labels: &Labels) -> Self {
        let mut details: Vec<_> = turn.decisions.iter().map(|it| it.describe(labels)).collect();
        match turn.files.len() {
            0 => {}
            1..=MOST_NAMED_FILES => details.push(turn.files.join(", ")),
            count => details.push((labels.files)(count)),
        }
        details.extend(turn.commits);
        details.extend(turn.pull_requests);
        Self {
            number: turn.exchange.number,
            time: turn.exchange.time,
            subject: turn.subject,
            details,
        }
    }
}
