//! Turns a note into plain text, for `sessnote show` and the terminal browser: either turn by turn,
//! or as an outline that sums up the turns.
//!
//! A turn is one prompt with its response, which the `note` module calls an exchange.

use chrono::NaiveDateTime;

use super::find;
use crate::note::labels::Labels;
use crate::note::{self, Block, BlockKind, Body, Exchange, Key, SessionNote, Summary, TurnSummary};
use crate::text;

/// For a turn that changed more files than this, the outline gives only their number.
const MAX_NAMED_FILES: usize = 4;

/// One side of a turn: the user's prompt, or the agent's response with its tool calls.
pub struct Speech {
    pub heading: String,
    pub parts: Vec<SpeechPart>,
}

/// One block of a prompt or a response, such as a passage of prose or a group of tool calls.
pub struct SpeechPart {
    pub kind: BlockKind,
    /// Whether `text` holds only the block's title, and not its content.
    pub is_folded: bool,
    /// The text, without Markdown escapes, Obsidian's callout syntax or control characters.
    pub text: String,
}

pub struct Outline {
    /// A short summary of how the session ended.
    pub outcome: Option<String>,
    /// The turns, in order. A turn is left out if its prompt is only a "yes" or "thanks" and it has
    /// no `details`.
    pub turns: Vec<OutlineTurn>,
}

pub struct OutlineTurn {
    pub number: usize,
    pub time: NaiveDateTime,
    /// A short line on what the turn was about.
    pub subject: String,
    /// Lines for the choices that the user made in the turn, and for its changed files, commits and
    /// pull requests.
    pub details: Vec<String>,
}

/// Returns a turn's prompt and its response, leaving out either if it is empty. With `unfold`,
/// groups of tool calls and subagents' reports are given in full, and not only by their titles.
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
        let summary = Summary::new(&body.exchanges, commits);
        let turns =
            summary.turns(agent).into_iter().map(|turn| OutlineTurn::of(turn, labels)).collect();
        Self { outcome: summary.outcome(labels), turns }
    }
}

impl OutlineTurn {
    fn of(turn: TurnSummary<'_>, labels: &Labels) -> Self {
        let mut details: Vec<_> = turn.decisions.iter().map(|it| it.describe(labels)).collect();
        match turn.files.len() {
            0 => {}
            1..=MAX_NAMED_FILES => details.push(turn.files.join(", ")),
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
