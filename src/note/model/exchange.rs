//! Defines an exchange, which is one prompt with all that followed it until the next prompt.
//!
//! A fold is a collapsed callout. A mark is a line for an event, such as `*Interrupted*`. A rewound
//! fold holds the turns that the user undid by going back to an earlier prompt.

use chrono::NaiveDateTime;

use super::step::{self, Step, Voice};
use crate::note::labels::REWOUND_CALLOUT;
use crate::note::syntax::{
    Block, BlockKind, MarkLine, PlanCallout, Speaker, ToolLine, blocks, speaker_label,
};
use crate::session::{Agent, Status, Verdict};
use crate::text;

/// A prompt and its response, as the Markdown under their two headings.
#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    /// The exchange's number in its note, counted from 1. Commands show it as the turn number.
    pub number: usize,
    /// The text of the exchange's first heading, which a link to the exchange uses as its anchor.
    pub heading: &'a str,
    /// When the prompt was sent, in the time zone that the note was written in. If the heading has
    /// no time, this is the time of the exchange before, or else the session's start.
    pub time: NaiveDateTime,
    /// The user's prompt. It is empty if the session was started by something else, such as a
    /// schedule.
    pub prompt: &'a str,
    pub response: &'a str,
    /// The prompt of the exchange before, or an empty string in the first exchange.
    pub(super) previous_prompt: &'a str,
    /// The latest earlier response that is not empty.
    pub(super) previous_response: &'a str,
}

/// What the agent was doing when a prompt arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// The agent had finished its turn.
    NewTurn,
    /// The user typed the prompt while the agent was at work.
    MidTurn,
    /// The user had just refused a call or a plan, and the prompt may say why.
    AfterRefusal,
    /// The user had just interrupted the agent.
    AfterInterruption,
}

impl<'a> Exchange<'a> {
    /// Parses the exchange into its messages, tool calls and marks, in order. The messages and
    /// calls within a fold are included, except that a rewound fold stays one step.
    pub fn steps(&self) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        step::push_all(&mut steps, self.prompt, Voice::User);
        step::push_all(&mut steps, self.response, Voice::Assistant);
        steps
    }

    /// Returns what the agent was doing when the prompt arrived, judged by how the previous prompt
    /// and the latest earlier response end.
    pub fn arrival(&self) -> Arrival {
        if closing_refusal(self.previous_response).is_some() {
            return Arrival::AfterRefusal;
        }
        if ends_in_interruption(self.previous_prompt)
            || ends_in_interruption(self.previous_response)
        {
            return Arrival::AfterInterruption;
        }
        match last_block_except_marks(self.previous_response).map(|block| block.kind) {
            Some(BlockKind::Tools | BlockKind::Work | BlockKind::Report) => Arrival::MidTurn,
            _ => Arrival::NewTurn,
        }
    }

    /// Returns the plan in the prompt, if the prompt gives the agent a plan to implement.
    pub fn handed_over_plan(&self) -> Option<PlanCallout> {
        blocks(self.prompt).find_map(Block::plan)
    }

    /// Returns only the tool calls, which is faster than [`Self::steps`].
    pub fn tool_lines(&self) -> Vec<ToolLine<'a>> {
        blocks(self.response).flat_map(Block::tool_lines).collect()
    }

    /// Returns the files that the exchange changed, except the agent's own working files, such as
    /// plans.
    pub fn files(&self, agent: &Agent) -> Vec<String> {
        text::distinct(self.tool_lines().iter().flat_map(|call| call.files(agent)))
    }

    /// Returns the refused call or the rejected plan that the response ends with, ignoring marks.
    pub fn closing_refusal(&self) -> Option<Step<'a>> {
        closing_refusal(self.response)
    }

    /// Returns who wrote the text at the byte offset `at` of `turn`, which is a prompt or a
    /// response. This is for rewound folds, which hold the words of both speakers. Returns `None`
    /// if the offset is outside such a fold.
    pub fn speaker_in_fold(turn: &str, at: usize) -> Option<Speaker> {
        let line_end = turn[at..].find('\n').map_or(turn.len(), |len| at + len);
        for line in turn[..line_end].lines().rev() {
            let line = line.strip_prefix('>')?.trim_start();
            if let Some((speaker, _)) = speaker_label(line) {
                return Some(speaker);
            }
            // The fold's title quotes the prompt that was rewound.
            if line.starts_with(REWOUND_CALLOUT) {
                return Some(Speaker::User);
            }
        }
        None
    }
}

fn closing_refusal(response: &str) -> Option<Step<'_>> {
    // Refusing without words also interrupts the turn, which leaves a mark after the refusal.
    let block = last_block_except_marks(response)?;
    if let Some(plan) = block.plan().filter(|plan| plan.verdict == Verdict::Rejected) {
        return Some(Step::Plan(plan));
    }
    if !block.has_tool_lines() {
        return None;
    }
    let call = block.lines().rev().find_map(ToolLine::parse)?;
    if call.status == Status::Refused { Some(Step::Call(call)) } else { None }
}

fn last_block_except_marks(turn: &str) -> Option<Block<'_>> {
    blocks(turn).filter(|block| block.kind != BlockKind::Mark).last()
}

fn ends_in_interruption(turn: &str) -> bool {
    blocks(turn).last().and_then(Block::mark) == Some(MarkLine::Interrupted)
}
