//! Splits a turn, which is a prompt or a response in a note, into blocks.
//!
//! A block is either someone's own words or a construct that sessnote added: a callout, a run of
//! tool lines, or a mark. A tool line shows one tool call. A mark is a line for an event or an
//! attachment, such as `*Interrupted*`.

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
    /// Tool lines in a plain blockquote.
    Tools,
    /// A collapsed callout around many tool lines and the assistant's remarks between them.
    Work,
    /// A question that the agent asked the user, with any answer.
    Question,
    Plan,
    /// Text that the user pasted, or the collapsed middle of a long prompt.
    Paste,
    /// A subagent's report.
    Report,
    /// Turns that the user undid by going back to an earlier prompt.
    Rewound,
    /// A prompt that nobody typed, such as one from another agent or a schedule.
    Automatic,
    /// A mark, or an automatic prompt that has no text. Either is a single line.
    Mark,
    /// A callout below the note's title: the session's facts or its overview.
    Header,
}

/// The text that opens each of sessnote's callouts, with the kind of block that it starts.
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

/// A block's unparsed text in the note. Its methods parse it further.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub kind: BlockKind,
    pub text: &'a str,
}

/// Splits a turn into blocks. A block of words runs on until one of sessnote's constructs starts.
pub fn blocks(turn: &str) -> impl Iterator<Item = Block<'_>> {
    let mut rest = turn;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['\n', '\r']);
        let first_line = whole_lines(rest).next()?;
        let kind = kind_opened_by(first_line).unwrap_or(BlockKind::Words);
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

/// Returns the number of bytes before the first of sessnote's constructs outside a code block.
fn len_of_words(text: &str) -> usize {
    let mut fence = Fence::default();
    let mut len = 0;
    for line in whole_lines(text) {
        if !fence.is_code(line) && kind_opened_by(line).is_some() {
            break;
        }
        len += line.len();
    }
    len
}

/// Returns which of sessnote's constructs a line opens, if any.
fn kind_opened_by(line: &str) -> Option<BlockKind> {
    let Some(quoted) = line.strip_prefix("> ") else {
        return if is_mark_or_notice(line) { Some(BlockKind::Mark) } else { None };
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
    Sender::from_leading_emoji(title).map(|_| BlockKind::Automatic)
}

/// Tells whether a line is a mark, or the one-line notice of an automatic prompt that has no text.
fn is_mark_or_notice(line: &str) -> bool {
    MarkLine::is_mark(line)
        || line.strip_prefix(['*', '_']).and_then(Sender::from_leading_emoji).is_some()
}

/// Returns the part of a line that the user or the agent wrote, without the label or callout syntax
/// that sessnote put before it. `**User:** Fix it` gives `Fix it`. A mark gives the text after its
/// label, and a callout's title gives a question or the text after `: `. A line that is only
/// syntax, such as a turn heading, gives an empty string.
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
    if is_mark_or_notice(bare) {
        return bare[1..].split_once(['*', '_']).map_or("", |(_, words)| words);
    }
    if bare.strip_prefix("```").is_some_and(|language| !language.contains('`')) {
        return "";
    }
    speaker_label(bare).map_or(line, |(_, words)| words)
}

impl<'a> Block<'a> {
    /// Returns a callout's title without its first word, which must be the callout's emoji.
    pub fn title(&self) -> &'a str {
        let title = self.lines().next().and_then(title_in).unwrap_or_default();
        title.split_once(' ').map_or("", |(_, words)| words.trim())
    }

    /// Returns the lines below a callout's title, each without its leading `>`.
    pub fn content(&self) -> String {
        content_of(self.text)
    }

    /// Returns each line with one leading `>` removed.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        self.text.lines().map(unquote)
    }

    pub fn has_tool_lines(&self) -> bool {
        matches!(self.kind, BlockKind::Tools | BlockKind::Work)
    }

    pub fn tool_lines(self) -> Vec<ToolLine<'a>> {
        if !self.has_tool_lines() {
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
