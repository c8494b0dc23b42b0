//! Parses an exchange, which is one prompt with its response, into steps: messages, tool calls, and
//! marks. A mark is a line for an event, such as `*Interrupted*`.

use std::borrow::Cow;

use crate::note::syntax::{
    AutomaticPrompt, Block, BlockKind, MarkLine, PlanCallout, QuestionCallout, ToolLine, blocks,
};

/// One thing that was said or done in an exchange.
#[derive(Clone, Debug, PartialEq)]
pub enum Step<'a> {
    Message(Message<'a>),
    Plan(PlanCallout),
    /// A question that the agent asked the user, with any answer.
    Question(QuestionCallout),
    Call(ToolLine<'a>),
    Mark(MarkLine),
    /// The unparsed callout of the turns that the user undid by going back to an earlier prompt.
    Rewound(&'a str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message<'a> {
    pub voice: Voice,
    /// The message as the note's Markdown, with its escapes.
    pub text: Cow<'a, str>,
}

/// Whose words a message holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    User,
    /// The user pasted the text, or it is the middle of a long prompt, which a note shows
    /// collapsed.
    Paste,
    Assistant,
    /// The message is a subagent's report.
    Subagent,
    /// Nobody typed the message. It came from another agent or a schedule, or it reports that
    /// background work has ended.
    Automatic,
}

/// Parses `turn`, which is a prompt or a response, and adds its steps to `steps`. Ordinary text in
/// it becomes a message from `voice`.
pub(super) fn push_all<'a>(steps: &mut Vec<Step<'a>>, turn: &'a str, voice: Voice) {
    for block in blocks(turn) {
        match block.kind {
            BlockKind::Words => push_message(steps, voice, block.text.into()),
            BlockKind::Tools => push_calls_and_remarks(steps, block.lines()),
            BlockKind::Work => push_calls_and_remarks(steps, block.lines().skip(1)),
            BlockKind::Question => steps.extend(block.question().map(Step::Question)),
            BlockKind::Plan => steps.extend(block.plan().map(Step::Plan)),
            BlockKind::Paste => push_message(steps, Voice::Paste, block.content().into()),
            BlockKind::Report => push_message(steps, Voice::Subagent, block.content().into()),
            BlockKind::Rewound => steps.push(Step::Rewound(block.text)),
            BlockKind::Automatic | BlockKind::Mark => push_mark_or_automatic(steps, block),
            BlockKind::Header => {}
        }
    }
}

/// Adds a step for each line that shows a tool call, and for the assistant's remarks between those
/// lines.
fn push_calls_and_remarks<'a>(steps: &mut Vec<Step<'a>>, lines: impl Iterator<Item = &'a str>) {
    let mut remark = Vec::new();
    for line in lines {
        let Some(call) = ToolLine::parse(line) else {
            remark.push(line);
            continue;
        };
        push_remark(steps, &remark);
        remark.clear();
        steps.push(Step::Call(call));
    }
    push_remark(steps, &remark);
}

fn push_remark(steps: &mut Vec<Step<'_>>, lines: &[&str]) {
    push_message(steps, Voice::Assistant, lines.join("\n").trim().to_owned().into());
}

/// Adds a block as an automatic message if it parses as one, and else as a mark if it parses as
/// that.
fn push_mark_or_automatic(steps: &mut Vec<Step<'_>>, block: Block<'_>) {
    match AutomaticPrompt::parse(block.text) {
        Some(prompt) => {
            let text = if prompt.text.is_empty() { prompt.name } else { prompt.text };
            steps.push(Step::Message(Message { voice: Voice::Automatic, text: text.into() }));
        }
        None => steps.extend(block.mark().map(Step::Mark)),
    }
}

/// Adds a message, unless its text is empty.
fn push_message<'a>(steps: &mut Vec<Step<'a>>, voice: Voice, text: Cow<'a, str>) {
    if !text.is_empty() {
        steps.push(Step::Message(Message { voice, text }));
    }
}
