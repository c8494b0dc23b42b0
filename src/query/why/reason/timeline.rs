//! Lists what was said and changed around one edit, in order.
//!
//! An edit is a tool call that changed files, and "the edit" is the one that is being explained. It
//! is not itself in the list, whose entries are called moments. A turn is one prompt with its
//! response. The sibling modules choose the request and the reason behind the edit from this
//! timeline alone, without reading the note.

use crate::note::summary::{self, Intent};

/// A reply counts as leading to an edit if that edit is among this many moments after it. The
/// assistant often names a fault, looks into it, and only then edits.
const MOMENTS_FROM_REPLY_TO_EDIT: usize = 3;

/// One event that may help to explain the edit. Tool calls that changed no file are left out, and
/// so are notices such as that of an interruption.
pub enum Happening {
    Prompt(Prompt),
    /// A plan that the user did not reject.
    Plan(PlanText),
    /// The assistant's words, as Markdown.
    Reply(String),
    /// A subagent's report, as Markdown.
    Report(String),
    /// A question of the assistant with the user's answer, on one line of plain text.
    Decision(String),
    /// Another tool call, which changed these files.
    Edit(Vec<String>),
}

pub struct Prompt {
    pub markdown: String,
    /// The prompt on one line of plain text, without code blocks and tables. A long prompt also
    /// loses pasted logs.
    pub words: String,
    /// What kind of prompt it is: a new request, a follow-up, a "yes", a "continue", or a chore
    /// such as "commit and push".
    pub intent: Intent,
    /// The user typed it while the agent was at work.
    pub is_mid_turn: bool,
    /// A description of the tool call that the user had just refused, which a prompt such as "No,
    /// keep it" refers to.
    pub refused: Option<String>,
}

pub struct PlanText {
    /// The plan's title.
    pub name: String,
    /// The start of what the plan gives as its reason. It is empty if the plan gives none.
    pub context: String,
    pub markdown: String,
}

/// A happening with the turn that it belongs to.
pub struct Moment {
    pub happening: Happening,
    /// The turn's number in its note, counted from 1.
    pub turn: usize,
    /// The turn is from an earlier session, which wrote the plan that the edit's session carries
    /// out.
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
    /// Makes a prompt and classifies its `intent`. A request that cannot be understood without
    /// earlier prompts counts as a follow-up.
    pub fn new(markdown: String, words: String, is_mid_turn: bool) -> Self {
        let intent = match summary::intent(&words) {
            Intent::Request if !summary::stands_alone(&words) => Intent::FollowUp,
            // A chore about reviews, checks or conflicts, such as "Address the review", counts as a
            // request, because it asks for edits.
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
    /// How many replies of the assistant lie between them.
    pub replies: usize,
    /// How many replies, among those and the message itself, were followed by other edits. Edits
    /// with no reply between them and the edit do not count.
    pub other_edits: usize,
}

/// The moments before and after the edit.
pub struct Timeline {
    moments: Vec<Moment>,
    /// The moments with a lower index came before the edit, and the rest after it.
    pub edit_position: usize,
    /// The distance to the edit from each moment before it.
    distances: Vec<Distance>,
    pub landmarks: Landmarks,
}

/// The messages that have a special role for the edit, as indexes in the timeline.
#[derive(Default)]
pub struct Landmarks {
    /// The assistant's last reply before the edit, if no prompt or plan came between them.
    pub lead_in: Option<usize>,
    /// The last plan before the edit, which replaces any earlier one.
    pub plan: Option<usize>,
    /// The first reply or subagent's report after the edit. It is `None` for a reply that another
    /// edit soon follows, since the reply is then about that one.
    pub comment_on_edit: Option<usize>,
    /// The reply after the edit that sums up the turn.
    pub summary: Option<usize>,
    /// The discussion that led to the edit's turn starts here. Earlier messages are about the edits
    /// of earlier turns.
    pub discussion_start: usize,
}

impl Timeline {
    /// Makes a timeline from `moments`, which end with the edit's turn. The first `edit_position`
    /// of them came before the edit.
    pub fn new(moments: Vec<Moment>, edit_position: usize) -> Self {
        let (before, after) = moments.split_at(edit_position);
        let summary = find_summary(after);
        let landmarks = Landmarks {
            lead_in: find_lead_in(before),
            plan: before.iter().rposition(|it| matches!(it.happening, Happening::Plan(_))),
            comment_on_edit: find_comment_on_edit(after).map(|index| edit_position + index),
            summary: summary.map(|index| edit_position + index),
            discussion_start: find_discussion_start(before),
        };
        let distances = distances_to_end(before);
        Self { moments, edit_position, distances, landmarks }
    }

    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    pub fn happening(&self, index: usize) -> &Happening {
        &self.moments[index].happening
    }

    /// Returns the distance to the edit from the moment at index `message`. It is zero for a moment
    /// after the edit.
    pub fn distance(&self, message: usize) -> Distance {
        self.distances.get(message).copied().unwrap_or_default()
    }

    /// Returns the last prompt before the edit that opened a turn, with its index.
    pub fn opening_prompt(&self) -> Option<(usize, &Prompt)> {
        let mut prompts = self.prompts_before(self.edit_position);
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
    pub fn other_edits_in_turn(&self) -> impl Iterator<Item = &Vec<String>> {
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

/// Returns the index of the first prompt after the last edit of an earlier turn, or 0 if no earlier
/// turn has an edit. If that prompt only agrees or says to go on, the index right after that last
/// edit is returned. `before` holds the moments before the edit.
fn find_discussion_start(before: &[Moment]) -> usize {
    // The walk goes backwards, so this starts as the prompt of the edit's turn and moves to earlier
    // prompts.
    let mut earliest_prompt: Option<(usize, &Prompt)> = None;
    for (index, moment) in before.iter().enumerate().rev() {
        match (&moment.happening, earliest_prompt) {
            (Happening::Prompt(prompt), _) if !prompt.is_mid_turn => {
                earliest_prompt = Some((index, prompt));
            }
            // A bare "yes" accepts what the assistant proposed after that earlier edit, so the
            // discussion starts right after the edit.
            (Happening::Edit(_), Some((_, prompt))) if prompt.is_filler() => return index + 1,
            (Happening::Edit(_), Some((start, _))) => return start,
            _ => {}
        }
    }
    0
}

/// Finds the reply that sums up the turn, as an index in `after`, the moments after the edit. It is
/// the longest reply of the last run of replies with no edit between them. The very last reply is
/// often only a remark on a test or build that finished late.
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

fn find_comment_on_edit(after: &[Moment]) -> Option<usize> {
    for (index, moment) in after.iter().enumerate() {
        match moment.happening {
            Happening::Report(_) => return Some(index),
            Happening::Reply(_) => {
                let mut next = after.iter().skip(index + 1).take(MOMENTS_FROM_REPLY_TO_EDIT);
                let leads_to_edit = next.any(Moment::is_edit);
                return if leads_to_edit { None } else { Some(index) };
            }
            _ => {}
        }
    }
    None
}

/// Returns the distance from each of `moments` to the edit, which comes right after the last one.
fn distances_to_end(moments: &[Moment]) -> Vec<Distance> {
    let mut distances = Vec::with_capacity(moments.len());
    let mut distance = Distance::default();
    let mut is_before_other_edit = false;
    for moment in moments.iter().rev() {
        match moment.happening {
            Happening::Edit(_) => {
                // One reply often leads to a run of edits. If no reply lies between an edit and the
                // one being explained, the two are in the same run, so the former is not counted.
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
