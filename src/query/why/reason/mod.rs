//! Says what an edit was for: the task that it served, and the sentences that give its reason.
//!
//! Everything is quoted from the note, and no model is called. `from_note` reads the `timeline`
//! around the edit, `task` finds the request in it, `sentence` cuts it up, and `choice` picks.
//! `stage` names the part of the task.

mod choice;
mod cues;
mod from_note;
mod sentence;
mod stage;
mod task;
#[cfg(test)]
mod tests;
mod timeline;
mod vocabulary;

use self::choice::{Judge, Topic};
pub use self::from_note::EditInNote;
use self::sentence::Sentence;
pub use self::stage::Stage;
use self::task::Requests;
use self::timeline::{Happening, Timeline};
use self::vocabulary::{Keywords, Rarity};
use crate::note::summary::Intent;
use crate::{path, text};

// Lengths are in characters.
const LONGEST_TASK: usize = 240;
const LONGEST_BEFORE_PLAN: usize = 200;
const LONGEST_OTHER_PROMPT: usize = 160;
const LONGEST_QUOTE: usize = 340;
/// The task and the reason together should fit in this many characters, to stay on the first
/// screen.
const ROOM: usize = 860;
/// The reason may use this many characters, however long the task is.
const LEAST_ROOM_FOR_REASON: usize = 560;
/// Each row's label and attribution take about this many characters.
const ROW_MARGIN: usize = 32;
/// A reason may also stand in this many turns before the task.
const TURNS_BEFORE_TASK: usize = 2;
/// A prompt between the first and the last is shown only if it overlaps this much with the edit.
const BEARS_ON_EDIT: f32 = 0.7;
/// This is added to the overlap of a prompt typed during the edit's turn, which may have caused the
/// edit.
const BONUS_OF_REMARK: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    Assistant,
    Subagent,
    Plan,
    /// The assistant asked, and the user chose.
    Decision,
}

/// Words from a note, on one plain line.
#[derive(Clone)]
pub struct Quote {
    pub text: String,
    pub author: Author,
    pub turn: usize,
    /// The turn is one of the earlier session that wrote the plan.
    pub is_in_planning_session: bool,
}

/// The request that began a piece of work.
#[derive(Clone, Default)]
pub struct Task {
    /// The prompt, or the plan's title.
    pub text: String,
    /// This is `None` if the note no longer shows the turn.
    pub turn: Option<usize>,
    pub is_plan: bool,
    /// The reason that the plan states.
    pub context: Option<String>,
    /// The prompt that asked for the plan.
    pub before_plan: Option<Quote>,
    /// The call that the user refused with the last of the `follow_ups`.
    pub refused: Option<String>,
    /// Later prompts that steered the work to this edit, in their order.
    pub follow_ups: Vec<Quote>,
}

#[derive(Default)]
pub struct Reasoning {
    pub task: Task,
    /// The part of the task that the edit belongs to, if that adds to the task and has room.
    pub stage: Option<Stage>,
    /// The quotes of the reason, the best first, each with its place in the order of speaking.
    ranked: Vec<(usize, Quote)>,
}

/// How much work a reason has to explain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// One call. A remark about a compiler error can be all the reason that there is.
    Edit,
    /// A whole turn, as a reviewer sees it. Only its purpose is of interest.
    Turn,
}

/// The code that an edit wrote.
pub struct EditedCode<'a> {
    pub scope: Scope,
    pub file: &'a str,
    /// The line that was asked about, or some of the lines.
    pub line: &'a str,
    pub surroundings: &'a str,
}

impl Author {
    /// JSON output uses these names too.
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Subagent => "subagent",
            Self::Plan => "plan",
            Self::Decision => "decision",
        }
    }
}

impl Reasoning {
    pub fn of(edit: &EditInNote<'_>, code: &EditedCode<'_>) -> Self {
        let mut reasoning = Self::from_timeline(&edit.timeline(), code);
        reasoning.stage = edit.stage().filter(|stage| reasoning.is_helped_by(stage));
        reasoning
    }

    /// This is all that is known of an edit whose turn was rewound, or deleted from the note.
    pub fn of_request(text: String) -> Self {
        Self { task: Task { text, ..Task::default() }, ..Self::default() }
    }

    /// Returns the best `count` quotes of the reason, in the order in which they were said.
    pub fn best_quotes(&self, count: usize) -> Vec<&Quote> {
        self.best_quotes_where(count, |_| true)
    }

    pub fn best_quotes_where(&self, count: usize, is_wanted: fn(&Quote) -> bool) -> Vec<&Quote> {
        let wanted = self.ranked.iter().filter(|(_, quote)| is_wanted(quote));
        let mut best: Vec<_> = wanted.take(count).collect();
        best.sort_by_key(|(place, _)| *place);
        best.into_iter().map(|(_, quote)| quote).collect()
    }

    pub fn quotes(&self) -> Vec<&Quote> {
        self.best_quotes(usize::MAX)
    }

    /// Tells whether to show a stage. It must add new words and fit, and the task must not be a
    /// plan that states its reason.
    fn is_helped_by(&self, stage: &Stage) -> bool {
        // Agents often forget to move their to-do list on, so it is the last resort.
        if stage.source == stage::TO_DO && !self.ranked.is_empty() {
            return false;
        }
        let mut rows = self.task.rows();
        let name = Keywords::of(&stage.name);
        let is_new = name.count_shared(&Keywords::of(&rows.join(" "))) < name.len();
        rows.extend(self.ranked.iter().map(|(_, quote)| quote.text.as_str()));
        rows.push(&stage.name);
        is_new && self.task.context.is_none() && room_taken_by(&rows) <= ROOM
    }

    fn from_timeline(timeline: &Timeline, code: &EditedCode<'_>) -> Self {
        let requests = task::requests_behind(timeline, code.file);
        let first_request = requests.chain.first().copied().unwrap_or(0);
        let planning_start = requests.before_plan.unwrap_or(first_request);
        // A plan that states no reason leaves it where it was given, in the talk before the plan.
        let task_start = match timeline.moments().get(first_request).map(|it| &it.happening) {
            Some(Happening::Plan(plan)) if plan.context.is_empty() => planning_start,
            _ => first_request,
        };
        let lead_up = timeline.prompts_before(task_start).take(TURNS_BEFORE_TASK).last();
        let first_message = lead_up.map_or(task_start, |(index, _)| index).min(planning_start);
        let sentences = sentence::sentences_in(timeline, first_message..timeline.moments().len());
        let judge = Judge {
            timeline,
            topic: &Topic::new(timeline, code),
            scope: code.scope,
            rarity: &Rarity::among(sentences.iter().map(|sentence| &sentence.keywords)),
            task_start,
            planning_start,
            follows_plan: follows_plan(timeline, &requests.chain),
            file_name: path::file_name(code.file),
            other_files: &other_files(timeline, code.file),
            edits_in_turn: timeline.edits_in_turn().count(),
        };
        let task = describe_task(&judge, &requests);

        let shown = task.rows();
        let used = room_taken_by(&shown);
        let shown = text::letters(&shown.join(" "));
        let mut candidates = judge.rank(&sentences);
        candidates.retain(|scored| !is_shown(scored.sentence, &shown));

        let mut ranked = Vec::new();
        for scored in choice::take_best(
            candidates,
            ROOM.saturating_sub(used).max(LEAST_ROOM_FOR_REASON),
            room_for,
        ) {
            let Sentence { message, author, text, .. } = scored.sentence;
            let words = text::shorten(text, LONGEST_QUOTE);
            ranked.push((scored.index, quote(timeline, *message, *author, words)));
        }
        Self { task, stage: None, ranked }
    }
}

impl Task {
    fn rows(&self) -> Vec<&str> {
        let mut rows = vec![self.text.as_str()];
        rows.extend(self.context.as_deref());
        rows.extend(self.refused.as_deref());
        for prompt in self.before_plan.iter().chain(&self.follow_ups) {
            rows.push(&prompt.text);
        }
        rows
    }
}

/// Returns the names of the other files that the edit's turn changed. A test's subject is left
/// out, because what is said of `cart.rs` explains `cart_test.rs` too.
fn other_files<'a>(timeline: &'a Timeline, file: &str) -> Vec<&'a str> {
    let own_name = path::file_name(file);
    let mut names = Vec::new();
    for edited in timeline.edits_in_turn().flatten() {
        let name = path::file_name(edited);
        if let Some((stem, _)) = name.rsplit_once('.')
            && !own_name.contains(stem)
        {
            names.push(name);
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// Tells whether the requests include a plan, and no prompt that asks for other work.
fn follows_plan(timeline: &Timeline, requests: &[usize]) -> bool {
    let mut has_plan = false;
    for &index in requests {
        match timeline.happening(index) {
            Happening::Plan(_) => has_plan = true,
            Happening::Prompt(prompt) if prompt.intent == Intent::Request => return false,
            _ => {}
        }
    }
    has_plan
}

fn describe_task(judge: &Judge<'_>, requests: &Requests) -> Task {
    let Some((&first, later)) = requests.chain.split_first() else { return Task::default() };
    let timeline = judge.timeline;
    let mut task = Task { turn: Some(timeline.moments()[first].turn), ..Task::default() };
    match timeline.happening(first) {
        Happening::Plan(plan) => {
            task.text = plan.name.clone();
            task.is_plan = true;
            task.context = Some(plan.context.clone()).filter(|context| !context.is_empty());
        }
        Happening::Prompt(prompt) => task.text = head_and_tail(&prompt.words, LONGEST_TASK),
        _ => {}
    }
    if let Some(index) = requests.before_plan
        && let Happening::Prompt(prompt) = timeline.happening(index)
    {
        let words = head_and_tail(&prompt.words, LONGEST_BEFORE_PLAN);
        task.before_plan = Some(quote(timeline, index, Author::User, words));
    }
    for index in follow_ups_to_show(judge, first, later) {
        let Happening::Prompt(prompt) = timeline.happening(index) else { continue };
        let words = if later.last() == Some(&index) {
            head_and_tail(&prompt.words, LONGEST_TASK)
        } else {
            text::shorten(&prompt.words, LONGEST_OTHER_PROMPT)
        };
        let is_repeated = task.rows().contains(&words.as_str());
        // An answer such as "2" or "all four" would tell the reader nothing.
        let says_something = !Keywords::of(&words).is_empty() || prompt.intent == Intent::Chore;
        if says_something && !is_repeated {
            task.refused.clone_from(&prompt.refused);
            task.follow_ups.push(quote(timeline, index, Author::User, words));
        }
    }
    task
}

/// Returns the last request, and of the other prompts since the `first` request the one that
/// bears most on the edit, if any does. That may be a remark which was typed meanwhile.
fn follow_ups_to_show(judge: &Judge<'_>, first: usize, later: &[usize]) -> Vec<usize> {
    let last = later.last().copied();
    let mut best = None;
    let mut best_overlap = BEARS_ON_EDIT;
    let turn_start = judge.timeline.opening_prompt().map_or(0, |(index, _)| index);
    for (index, prompt) in judge.timeline.prompts_before(judge.timeline.edit) {
        if index <= first {
            break;
        }
        let bonus = if index > turn_start { BONUS_OF_REMARK } else { 0.0 };
        let overlap = bonus + judge.overlap_with_edit(&Keywords::of(&prompt.words));
        if Some(index) != last && prompt.intent != Intent::Chore && overlap > best_overlap {
            best = Some(index);
            best_overlap = overlap;
        }
    }
    let mut shown: Vec<_> = best.into_iter().chain(last).collect();
    shown.sort_unstable();
    shown
}

fn quote(timeline: &Timeline, message: usize, author: Author, text: String) -> Quote {
    let moment = &timeline.moments()[message];
    Quote { text, author, turn: moment.turn, is_in_planning_session: moment.is_in_planning_session }
}

/// Tells whether the task's rows already show a sentence. `shown` holds the letters of those rows.
fn is_shown(sentence: &Sentence, shown: &str) -> bool {
    let letters = text::letters(&sentence.text);
    shown.contains(&letters[..letters.floor_char_boundary(100)])
}

fn room_taken_by(rows: &[&str]) -> usize {
    rows.iter().map(|row| row.chars().count() + ROW_MARGIN).sum()
}

fn room_for(sentence: &Sentence) -> usize {
    sentence.text.chars().count().min(LONGEST_QUOTE) + ROW_MARGIN
}

/// Shortens a prompt in its middle, because the wish often comes last, after a pasted log.
fn head_and_tail(words: &str, limit: usize) -> String {
    if words.chars().count() <= limit {
        return words.to_owned();
    }
    let head = text::shorten(words, limit * 3 / 5);
    let tail_start = words.char_indices().nth_back(limit * 2 / 5).map_or(0, |(at, _)| at);
    let tail = &words[tail_start..];
    // The tail starts with a whole sentence if it can, and else with a whole word.
    let first_sentence = text::sentences(tail).next().unwrap_or_default();
    let rest = tail.trim_start().strip_prefix(first_sentence).unwrap_or_default().trim_start();
    if rest.len() >= tail.len() / 2 {
        return format!("{head} {rest}");
    }
    let whole_words = tail.split_once(' ').map_or(tail, |(_, rest)| rest);
    format!("{head} {whole_words}")
}
