//! Tells a turn's words from the callouts, tool lines and marks that sessnote puts among them.

use super::{Speaker, ToolLine, headings};
use crate::note::labels::{
    self, AGENT, BACKGROUND, DOCUMENT, GLANCE_CALLOUT, IMAGE, INFO_CALLOUT, PASTE_CALLOUT,
    PLAN_CALLOUT, QUESTION_CALLOUT, REPORT_CALLOUT, REWOUND, REWOUND_CALLOUT, SCHEDULE, TOOL,
    WORK_CALLOUT,
};
use crate::text::whole_lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What someone wrote, with its own lists, code and quotes.
    Words,
    /// Tool lines in the open.
    Tools,
    /// The fold around a long stretch of tool lines and narration.
    Work,
    Question,
    Plan,
    Paste,
    Report,
    Rewound,
    /// A prompt from another agent or a schedule.
    Untyped,
    /// A line in italics, or an image.
    Mark,
    /// The info callout or the overview.
    Header,
}

/// Our callouts, by their type and the emoji that opens their title.
const CALLOUTS: [(&str, Kind); 8] = [
    (WORK_CALLOUT, Kind::Work),
    (QUESTION_CALLOUT, Kind::Question),
    (PLAN_CALLOUT, Kind::Plan),
    (PASTE_CALLOUT, Kind::Paste),
    (REPORT_CALLOUT, Kind::Report),
    (REWOUND_CALLOUT, Kind::Rewound),
    (GLANCE_CALLOUT, Kind::Header),
    (INFO_CALLOUT, Kind::Header),
];

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

/// Splits a turn into blocks. Words run on until one of ours comes.
pub fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['\n', '\r']);
        let mut lines = whole_lines(rest);
        let first = lines.clone().next()?;
        let kind = opened_by(first).unwrap_or(Kind::Words);
        let mut fence = Fence::default();
        let len = match kind {
            Kind::Mark => first.len(),
            Kind::Words => lines
                .take_while(|line| fence.holds(line) || opened_by(line).is_none())
                .map(str::len)
                .sum(),
            _ => lines.by_ref().take_while(|line| line.starts_with('>')).map(str::len).sum(),
        };
        let (block, after) = rest.split_at(len);
        rest = after;
        Some(Block { kind, text: block.trim_end() })
    })
}

/// The block of ours that a line opens.
fn opened_by(line: &str) -> Option<Kind> {
    let Some(quoted) = line.strip_prefix("> ") else { return is_mark(line).then_some(Kind::Mark) };
    if quoted.starts_with(TOOL) {
        return Some(Kind::Tools);
    }
    let title = split_callout(quoted)?;
    let is_untyped = [AGENT, SCHEDULE, BACKGROUND].iter().any(|emoji| title.starts_with(emoji));
    let known = CALLOUTS.iter().find(|(start, _)| quoted.starts_with(start));
    known.map(|(_, kind)| *kind).or(is_untyped.then_some(Kind::Untyped))
}

/// The title in a callout's first line.
pub(super) fn split_callout(line: &str) -> Option<&str> {
    let (_, title) = line.strip_prefix("[!")?.split_once(']')?;
    Some(title.trim_start_matches(['-', '+', ' ']))
}

fn is_mark(line: &str) -> bool {
    // A formatter may spell italics either way.
    let Some(rest) = line.strip_prefix(['*', '_']) else { return line.starts_with("![[") };
    let is_label = |label: &&str| {
        rest.strip_prefix(label)
            .is_some_and(|end| end.trim_start_matches(':').starts_with(['*', '_']))
    };
    [IMAGE, DOCUMENT, AGENT, SCHEDULE, BACKGROUND, REWOUND]
        .iter()
        .any(|emoji| rest.starts_with(emoji))
        || labels::ALL
            .iter()
            .any(|l| [l.compacted, l.interrupted, l.ran, l.api_error].iter().any(is_label))
}

/// A line without the label or callout syntax that we put before someone's words.
pub fn own_words(line: &str) -> &str {
    let bare = line.trim_start_matches(['>', ' ']);
    let after = |separator: &str| bare.split_once(separator).map_or("", |(_, words)| words);
    if bare.starts_with("[!") {
        return bare.strip_prefix(QUESTION_CALLOUT).unwrap_or_else(|| after(": "));
    }
    if bare.starts_with("<!-- sessnote") || headings(bare).next().is_some() {
        return "";
    }
    if is_mark(bare) {
        return bare[1..].split_once(['*', '_']).map_or("", |(_, words)| words);
    }
    if bare.strip_prefix("```").is_some_and(|info| !info.contains('`')) {
        return "";
    }
    speaker_label(bare).map_or(line, |(_, words)| words)
}

/// Within a rewound fold, a label stands for each turn heading.
pub(super) fn speaker_label(line: &str) -> Option<(Speaker, &str)> {
    let (label, words) = line.strip_prefix("**")?.split_once(":**")?;
    let is_user = labels::ALL.iter().any(|labels| label == labels.user);
    let is_assistant = labels::ALL.iter().any(|labels| label == labels.assistant);
    let speaker = if is_user { Speaker::User } else { Speaker::Assistant };
    (is_user || is_assistant).then_some((speaker, words.trim_start()))
}

impl<'a> Block<'a> {
    /// A callout's title, without its emoji.
    pub fn title(&self) -> &'a str {
        let title = self.lines().next().and_then(split_callout).unwrap_or_default();
        title.split_once(' ').map_or("", |(_, words)| words.trim())
    }

    /// A callout's content, as Markdown of its own.
    pub fn content(&self) -> String {
        self.lines().skip(1).collect::<Vec<_>>().join("\n")
    }

    pub fn tool_lines(self) -> impl Iterator<Item = ToolLine<'a>> {
        let has_some = matches!(self.kind, Kind::Tools | Kind::Work);
        has_some.then(|| self.lines().filter_map(ToolLine::parse)).into_iter().flatten()
    }

    /// Each line without one quote mark.
    pub fn lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let unquoted = self.text.lines().map(|line| line.strip_prefix('>').unwrap_or(line));
        unquoted.map(|line| line.strip_prefix(' ').unwrap_or(line))
    }
}

/// Follows code fences through a text, a line at a time.
#[derive(Default)]
pub(super) struct Fence<'a> {
    open: Option<&'a str>,
}

impl<'a> Fence<'a> {
    /// Whether this next line is code, or opens or closes it.
    pub fn holds(&mut self, line: &'a str) -> bool {
        let line = line.trim_ascii();
        if let Some(open) = self.open {
            let closes = line.starts_with(open) && line.trim_start_matches(&open[..1]).is_empty();
            self.open = self.open.filter(|_| !closes);
            return true;
        }
        let line = line.trim_start_matches(|c| matches!(c, '-' | '*' | ' ' | '.' | '0'..='9'));
        let Some(mark) = ['`', '~'].into_iter().find(|mark| line.starts_with(*mark)) else {
            return false;
        };
        let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        self.open = (run.len() >= 3 && !info.contains(mark)).then_some(run);
        self.open.is_some()
    }
}
