//! Identifies a tool call by its position in its exchange, so that it can be found in the note
//! later.
//!
//! An exchange is one prompt with its response. Its steps are its messages and tool calls, in
//! order. A tool line is the line that shows one call in a note. A setting can leave tool lines
//! out.

use super::{Exchange, Message, Step, Voice};
use crate::note::syntax::ToolLine;
use crate::session::{Agent, Event, Kind};
use crate::text;

/// Where a call is in its exchange. The position is the same whatever the note's style settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallPosition {
    /// How many tool calls came before the call.
    pub calls_before: usize,
    /// How many non-blank lines the assistant had written before the call. This count locates the
    /// call in a note that has no tool lines.
    pub lines_before: usize,
}

impl CallPosition {
    /// Returns, for each event, the counts that its exchange had reached before it. A prompt that
    /// opens an exchange gets the final counts of the exchange before. Events that the user undid
    /// by rewinding the session do not add to the counts.
    pub fn of_each(events: &[Event]) -> Vec<Self> {
        let mut positions = Vec::with_capacity(events.len());
        let mut position = Self::default();
        for event in events {
            positions.push(position);
            match &event.kind {
                _ if event.rewound => {}
                kind if kind.is_typed() => position = Self::default(),
                Kind::Tool(_) => position.calls_before += 1,
                Kind::Reply(reply) => position.lines_before += count_non_blank_lines(reply),
                _ => {}
            }
        }
        positions
    }
}

impl<'a> Exchange<'a> {
    /// Returns all the steps, and the index among them of the call that changed `file`.
    ///
    /// The user may have deleted lines, so of the calls that name the file, the one nearest to
    /// `position` is taken. If the exchange has no tool lines, the index is that of the message
    /// that followed the call, or the number of steps if none did. Returns `None` if the place
    /// cannot be found.
    pub fn steps_around(
        &self,
        position: CallPosition,
        file: &str,
    ) -> Option<(Vec<Step<'a>>, usize)> {
        let mut steps = self.steps();
        let index = if steps.iter().any(|step| matches!(step, Step::Call(_))) {
            nearest_call(&steps, position.calls_before, file)?
        } else {
            split_replies(&mut steps, position.lines_before)?
        };
        Some((steps, index))
    }

    /// Returns the position of the `nth` call in the exchange that changed `file`, counted from 0.
    /// If the note shows fewer such calls, it returns the position of the last of them.
    pub fn position_of_edit(&self, file: &str, nth: usize, agent: &Agent) -> Option<CallPosition> {
        let mut position = CallPosition::default();
        let mut edits = Vec::new();
        for step in self.steps() {
            match step {
                Step::Call(call) => {
                    if call.files(agent).contains(&file) {
                        edits.push(position);
                    }
                    position.calls_before += 1;
                }
                Step::Message(Message { voice: Voice::Assistant, text }) => {
                    position.lines_before += count_non_blank_lines(&text);
                }
                _ => {}
            }
        }
        edits.get(nth).or(edits.last()).copied()
    }
}

fn count_non_blank_lines(message: &str) -> usize {
    text::whole_lines(message).filter(|line| !line.trim_ascii().is_empty()).count()
}

/// Returns the index of the step that is a call that may name `file`. Of several, it picks the one
/// whose number of earlier calls is closest to `calls_before`.
fn nearest_call(steps: &[Step<'_>], calls_before: usize, file: &str) -> Option<usize> {
    let mut calls_seen: usize = 0;
    let mut candidates = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let Step::Call(call) = step else { continue };
        if may_name_file(call, file) {
            candidates.push((calls_seen.abs_diff(calls_before), index));
        }
        calls_seen += 1;
    }
    candidates.into_iter().min().map(|(_, index)| index)
}

/// Tells whether a call names `file`, or has a list of files that was cut short and so may have
/// held it.
fn may_name_file(call: &ToolLine<'_>, file: &str) -> bool {
    call.is_clipped || call.targets.iter().chain(&call.side_effects).any(|named| named.text == file)
}

/// Makes sure that a step starts after the first `lines_before` lines of the assistant's messages,
/// and returns that step's index. Only non-blank lines count. Returns the number of steps if the
/// messages have exactly that many lines, and `None` if they have fewer.
///
/// Replies with no tool line between them are parsed as one message, so a message may have to be
/// cut in two.
fn split_replies(steps: &mut Vec<Step<'_>>, lines_before: usize) -> Option<usize> {
    let mut remaining = lines_before;
    for index in 0..steps.len() {
        let Step::Message(Message { voice: Voice::Assistant, text }) = &mut steps[index] else {
            continue;
        };
        if remaining == 0 {
            return Some(index);
        }
        let lines = count_non_blank_lines(text);
        if lines <= remaining {
            remaining -= lines;
            continue;
        }
        let cut = offset_after_lines(text, remaining);
        let rest = text[cut..].trim().to_owned();
        *text = text[..cut].trim().to_owned().into();
        steps.insert(
            index + 1,
            Step::Message(Message { voice: Voice::Assistant, text: rest.into() }),
        );
        return Some(index + 1);
    }
    if remaining == 0 { Some(steps.len()) } else { None }
}

/// Returns the byte offset after the first `count` lines that are not blank.
fn offset_after_lines(message: &str, count: usize) -> usize {
    let mut end = 0;
    let mut seen = 0;
    for line in text::whole_lines(message) {
        if seen == count {
            break;
        }
        seen += count_non_blank_lines(line);
        end += line.len();
    }
    end
}
