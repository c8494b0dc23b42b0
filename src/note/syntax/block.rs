//! Splits a turn into someone's words and the callouts, tool lines and marks that we put there.

use super::callout::{content_of, title_in, unquote};
use super::heading::{find_headings, speaker_label};
use super::{Fence, MarkLine, PlanCallout, QuestionCallout, Sender, ToolLine};
use crate::note::labels::{
    INFO_CALLOUT, OVERVIEW_CALLOUT, PASTE_CALLOUT, PLAN_CALLOUT, QUESTION_CALLOUT, REPORT_CALLOUT,
    REWOUND_CALLOUT, TOOL, WORK_CALLOUT,
};
use crate::text::whole_lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// What someone wrote, with its own lists, code and quotes.
    Words,
    /// Tool lines that are not folded.
    Tools,
    /// The fold around many tool lines and the remarks between them.
    Work,
    Question,
    Plan,
    Paste,
    Report,
    Rewound,
    /// A prompt from another agent or a schedule.
    Automatic,
    /// A line in italics, or an image.
    Mark,
    /// The info callout or the overview.
    Header,
}

/// Our callouts are known by their type and by the emoji that opens their title.
const CALLOUTS: [(&str, BlockKind); 8] = [
    (WORK_CALLOUT, BlockKind::Work),
    (QUESTION_CALLOUT, BlockKind::Question),
    (PLAN_CALLOUT, BlockKind::Plan),
    (PASTE_CALLOUT, BlockKind::Paste),
    (REPORT_CALLOUT, BlockKind::Report),
    (REWOUND_CALLOUT, BlockKind::Rewound),
    (OVERVIEW_CALLOUT, BlockKind::Header),
    (INFO_CALLOUT, BlockKind::Header),
];

/// A block as it stands in the note. Its methods parse it further.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub kind: BlockKind,
    pub text: &'a str,
}

/// Splits a turn into blocks. A block of words runs on until one of our constructs starts.
pub fn blocks(turn: &str) -> impl Iterator<Item = Block<'_>> {
    let mut rest = turn;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['\n', '\r']);
        let first_line = whole_lines(rest).next()?;
        let kind = opened_by(first_line).unwrap_or(BlockKind::Words);
        let len = match kind {
            BlockKind::Mark => first_line.len(),
            BlockKind::Words => len_of_words(rest),
            _ => whole_lines(rest).take_while(|line| line.starts_with('>')).map(str::len).sum(),
        };
        let text = rest[..len].trim_end();
        rest = &rest[len..];
        Some(Block { kind, text })
    })
}

fn len_of_words(text: &str) -> usize {
    let mut fence = Fence::default();
    let mut len = 0;
    for line in whole_lines(text) {
        if !fence.is_code(line) && opened_by(line).is_some() {
            break;
        }
        len += line.len();
    }
    len
}

/// Returns which of our constructs a line opens, if any.
fn opened_by(line: &str) -> Option<BlockKind> {
    let Some(quoted) = line.strip_prefix("> ") else {
        return if is_mark(line) { Some(BlockKind::Mark) } else { None };
    };
    if quoted.starts_with(TOOL) {
        return Some(BlockKind::Tools);
    }
    let title = title_in(quoted)?;
    for (opening, kind) in CALLOUTS {
        if quoted.starts_with(opening) {
            return Some(kind);
        }
    }
    Sender::starting(title).map(|_| BlockKind::Automatic)
}

/// Tells whether a line is a mark such as `*Interrupted*`, or an automatic prompt with no words,
/// which is also a line in italics.
fn is_mark(line: &str) -> bool {
    MarkLine::starts(line) || line.strip_prefix(['*', '_']).and_then(Sender::starting).is_some()
}

/// Returns the end of a line that someone wrote, without the label or callout syntax before it.
pub fn own_words(line: &str) -> &str {
    let bare = line.trim_start_matches(['>', ' ']);
    if let Some(question) = bare.strip_prefix(QUESTION_CALLOUT) {
        return question;
    }
    if bare.starts_with("[!") {
        return bare.split_once(": ").map_or("", |(_, words)| words);
    }
    if bare.starts_with("<!-- sessnote") || find_headings(bare).next().is_some() {
        return "";
    }
    if is_mark(bare) {
        return bare[1..].split_once(['*', '_']).map_or("", |(_, words)| words);
    }
    if bare.strip_prefix("```").is_some_and(|language| !language.contains('`')) {
        return "";
    }
    speaker_label(bare).map_or(line, |(_, words)| words)
}

impl<'a> Block<'a> {
    /// Returns a callout's title, without its emoji.
    pub fn title(&self) -> &'a str {
        let title = self.lines().next().and_then(title_in).unwrap_or_default();
        title.split_once(' ').map_or("", |(_, words)| words.trim())
    }

    /// Returns a callout's content, as Markdown of its own.
    pub fn content(&self) -> String {
        content_of(self.text)
    }

    /// Returns each line without one quote mark.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        self.text.lines().map(unquote)
    }

    pub fn is_work(&self) -> bool {
        matches!(self.kind, BlockKind::Tools | BlockKind::Work)
    }

    pub fn tool_lines(self) -> Vec<ToolLine<'a>> {
        if !self.is_work() {
            return Vec::new();
        }
        self.lines().filter_map(ToolLine::parse).collect()
    }

    pub fn plan(self) -> Option<PlanCallout> {
        if self.kind == BlockKind::Plan { PlanCallout::parse(self.text) } else { None }
    }

    pub fn question(self) -> Option<QuestionCallout> {
        if self.kind == BlockKind::Question { QuestionCallout::parse(self.text) } else { None }
    }

    pub fn mark(self) -> Option<MarkLine> {
        if self.kind == BlockKind::Mark { MarkLine::parse(self.text) } else { None }
    }
}
