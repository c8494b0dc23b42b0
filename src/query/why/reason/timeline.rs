//! What was said and changed around one edit, in order.
//!
//! The task and the reason are both chosen from a timeline, which is all that they know of a note.

use crate::note::summary::{self, Intent};

/// The assistant often names a fault, looks into it, and only then edits.
const MESSAGES_BEFORE_AN_EDIT: usize = 3;

/// One thing that bears on an edit. Other tool calls and the client's marks are left out.
pub enum Happening {
    Prompt(Prompt),
    /// A plan that the user did not reject.
    Plan(PlanText),
    /// The assistant's words, as Markdown.
    Reply(String),
    /// A subagent's report, as Markdown.
    Report(String),
    /// A question with its answer, on one plain line.
    Decision(String),
    /// A call that changed these files.
    Edit(Vec<String>),
}

pub struct Prompt {
    pub markdown: String,
    /// The prompt's prose on one plain line.
    pub words: String,
    pub intent: Intent,
    /// The user typed it while the agent was at work.
    pub is_mid_turn: bool,
    /// The call that the user had just refused, which a prompt such as "No, keep it" refers to.
    pub refused: Option<String>,
}

pub struct PlanText {
    pub name: String,
    /// The start of what the plan gives as its reason. It is empty if the plan gives none.
    pub context: String,
    pub markdown: String,
}

/// A happening and where it stands.
pub struct Moment {
    pub happening: Happening,
    pub turn: usize,
    /// The turn is one of the earlier session that wrote the plan.
    pub is_in_planning_session: bool,
}

impl Moment {
    pub fn new(happening: Happening, turn: usize) -> Self {
        Self { happening, turn, is_in_planning_session: false }
    }

    fn is_edit(&self) -> bool {
        matches!(self.happening, Happening::Edit(_))
    }
}

impl Prompt {
    /// Judges the prompt as a step towards an edit.
    pub fn new(markdown: String, words: String, is_mid_turn: bool) -> Self {
        let intent = match summary::intent(&words) {
            Intent::Request if !summary::stands_alone(&words) => Intent::FollowUp,
            // "Address the review" names no feature, but it does ask for edits.
            Intent::Chore if summary::is_upkeep(&words) => Intent::Request,
            intent => intent,
        };
        Self { markdown, words, intent, is_mid_turn, refused: None }
    }

    /// Tells whether the prompt only agrees, or asks the agent to go on.
    pub fn is_filler(&self) -> bool {
        matches!(self.intent, Intent::Assent | Intent::Nudge)
    }
}

/// What lies between a message and the edit that comes after it.
#[derive(Clone, Copy, Default)]
pub struct Distance {
    pub replies: usize,
    /// How many of those replies, and the message itself, led to other edits.
    pub other_edits: usize,
}

pub struct Timeline {
    moments: Vec<Moment>,
    /// How many moments came before the edit.
    pub edit: usize,
    /// This has an element for each moment before the edit.
    distances: Vec<Distance>,
    pub landmarks: Landmarks,
}

/// The messages that have a special place, as indices in the timeline.
#[derive(Default)]
pub struct Landmarks {
    /// The assistant's last message before the edit, if no prompt came between them.
    pub lead_in: Option<usize>,
    /// The last plan before the edit, which replaces any earlier one.
    pub plan: Option<usize>,
    /// The first message after the edit, unless it leads on to other edits.
    pub comment: Option<usize>,
    /// The message that sums up the turn.
    pub summary: Option<usize>,
    /// The discussion that led to the edit's turn starts here. Earlier messages are about the edits
    /// of earlier turns.
    pub fresh_start: usize,
}

impl Timeline {
    /// `moments` end with the edit's turn, and `edit` of them came before the edit.
    pub fn new(moments: Vec<Moment>, edit: usize) -> Self {
        let (before, after) = moments.split_at(edit);
        let summary = find_summary(after);
        let landmarks = Landmarks {
            lead_in: find_lead_in(before),
            plan: before.iter().rposition(|it| matches!(it.happening, Happening::Plan(_))),
            comment: find_comment(after).map(|index| edit + index),
            summary: summary.map(|index| edit + index),
            fresh_start: find_fresh_start(before),
        };
        let distances = distances_to_end(before);
        Self { moments, edit, distances, landmarks }
    }

    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    pub fn happening(&self, index: usize) -> &Happening {
        &self.moments[index].happening
    }

    pub fn distance(&self, message: usize) -> Distance {
        self.distances.get(message).copied().unwrap_or_default()
    }

    /// Returns the last prompt before the edit that opened a turn, with its index.
    pub fn opening_prompt(&self) -> Option<(usize, &Prompt)> {
        let mut prompts = self.prompts_before(self.edit);
        prompts.find(|(_, prompt)| !prompt.is_mid_turn)
    }

    /// Returns the prompts before an index, each with its own index, the latest first.
    pub fn prompts_before(&self, end: usize) -> impl Iterator<Item = (usize, &Prompt)> {
        (0..end).rev().filter_map(|index| match self.happening(index) {
            Happening::Prompt(prompt) => Some((index, prompt)),
            _ => None,
        })
    }

    /// Returns the files of each other edit of the edit's turn.
    pub fn edits_in_turn(&self) -> impl Iterator<Item = &Vec<String>> {
        let start = self.opening_prompt().map_or(0, |(index, _)| index);
        self.moments[start..].iter().filter_map(|moment| match &moment.happening {
            Happening::Edit(files) => Some(files),
            _ => None,
        })
    }
}

fn find_lead_in(before: &[Moment]) -> Option<usize> {
    for (index, moment) in before.iter().enumerate().rev() {
        match moment.happening {
            Happening::Reply(_) => return Some(index),
            Happening::Prompt(_) | Happening::Plan(_) => return None,
            _ => {}
        }
    }
    None
}

fn find_fresh_start(before: &[Moment]) -> usize {
    // The prompt that opens the edit's turn comes first in this walk, and earlier ones follow.
    let mut earliest_prompt: Option<(usize, &Prompt)> = None;
    for (index, moment) in before.iter().enumerate().rev() {
        match (&moment.happening, earliest_prompt) {
            (Happening::Prompt(prompt), _) if !prompt.is_mid_turn => {
                earliest_prompt = Some((index, prompt));
            }
            // A bare "yes" accepts what the assistant proposed when it finished those edits.
            (Happening::Edit(_), Some((_, prompt))) if prompt.is_filler() => return index + 1,
            (Happening::Edit(_), Some((start, _))) => return start,
            _ => {}
        }
    }
    0
}

/// Finds the reply that sums up the turn: the longest one after the last edit. The very last reply
/// is often only a remark on a check that finished late.
fn find_summary(after: &[Moment]) -> Option<usize> {
    let mut summary = None;
    let mut longest = 0;
    for (index, moment) in after.iter().enumerate().rev() {
        match &moment.happening {
            Happening::Reply(reply) if reply.len() > longest => {
                summary = Some(index);
                longest = reply.len();
            }
            Happening::Edit(_) if summary.is_some() => break,
            _ => {}
        }
    }
    summary
}

fn find_comment(after: &[Moment]) -> Option<usize> {
    for (index, moment) in after.iter().enumerate() {
        match moment.happening {
            Happening::Report(_) => return Some(index),
            Happening::Reply(_) => {
                let mut next = after.iter().skip(index + 1).take(MESSAGES_BEFORE_AN_EDIT);
                let leads_to_edit = next.any(Moment::is_edit);
                return if leads_to_edit { None } else { Some(index) };
            }
            _ => {}
        }
    }
    None
}

fn distances_to_end(moments: &[Moment]) -> Vec<Distance> {
    let mut distances = Vec::with_capacity(moments.len());
    let mut distance = Distance::default();
    let mut is_before_other_edit = false;
    for moment in moments.iter().rev() {
        match moment.happening {
            Happening::Edit(_) => {
                // One message often leads to a whole run of edits, of which this one is a part.
                is_before_other_edit = distance.replies > 0;
                distances.push(distance);
            }
            Happening::Reply(_) => {
                distance.other_edits += usize::from(is_before_other_edit);
                is_before_other_edit = false;
                distances.push(distance);
                distance.replies += 1;
            }
            _ => distances.push(distance),
        }
    }
    distances.reverse();
    distances
}
