//! Says what an edit was for: the task that it served, and the sentences that give its reason.
//!
//! An edit is a tool call that changed a file. A turn is one prompt with its response. The task is
//! the prompt or plan that began the work, often some turns earlier. A stage is the agent's own
//! name for a part of the task, such as a to-do item. `why` prints each of these texts as a
//! labelled row. The overlap of two texts measures the rare words that they share: one such word
//! gives about 0.6.
//!
//! Everything is quoted from the note, and no language model is called. `from_note` builds the
//! timeline, which lists what was said and changed around the edit. `task` finds the task in the
//! timeline, `sentence` splits its messages into sentences, and `choice` picks the ones to quote.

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

// The lengths below are in characters.

/// The prompt that set the task, and the last prompt that followed it up, are shortened to this.
const LONGEST_TASK: usize = 240;
/// The prompt that asked for a plan is shortened to this.
const LONGEST_BEFORE_PLAN: usize = 200;
/// Any other prompt that is shown is shortened to this.
const LONGEST_OTHER_PROMPT: usize = 160;
/// Each sentence of the reason is shortened to this.
const LONGEST_QUOTE: usize = 340;
/// The task and the reason together should fit in this many characters, to stay on the first
/// screen.
const ROOM: usize = 860;
/// The reason may use this many characters, however long the task is.
const LEAST_ROOM_FOR_REASON: usize = 560;
/// Each row's label and its note of who spoke take about this many characters.
const ROW_MARGIN: usize = 32;
/// The search for a reason starts this many prompts before the task was set, or at the prompt that
/// asked for the task's plan if that is earlier.
const TURNS_BEFORE_TASK: usize = 2;
/// A prompt after the task, other than the last request, is shown only if its overlap with the edit
/// is above this.
const LEAST_OVERLAP_OF_PROMPT: f32 = 0.7;
/// This is added to the overlap of a prompt that the user typed while the agent was at work on the
/// edit's turn, because such a prompt may have caused the edit.
const MID_TURN_BONUS: f32 = 0.3;

/// Where the words of a quote come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    Assistant,
    Subagent,
    /// The words are from a plan that the assistant wrote.
    Plan,
    /// The words are a question of the assistant with the user's answer.
    Decision,
}

/// Words from a note, on one line and without the note's escapes or bold marks.
#[derive(Clone)]
pub struct Quote {
    pub text: String,
    pub author: Author,
    /// The number of the turn in which the words were said.
    pub turn: usize,
    /// `turn` is a turn of the earlier session that wrote the plan, and not of the edit's session.
    pub is_in_planning_session: bool,
}

/// The request that began a piece of work.
#[derive(Clone, Default)]
pub struct Task {
    /// The prompt, or the plan's title.
    pub text: String,
    /// The number of the turn that set the task. It is `None` if the note no longer shows that
    /// turn.
    pub turn: Option<usize>,
    /// The task is a plan, and not a prompt.
    pub is_plan: bool,
    /// The reason that the plan states, if the task is a plan.
    pub context: Option<String>,
    /// The prompt that asked for the plan.
    pub before_plan: Option<Quote>,
    /// A description of the tool call that the user refused just before the last of the
    /// `follow_ups`.
    pub refused: Option<String>,
    /// Later prompts that steered the work to this edit, in their order.
    pub follow_ups: Vec<Quote>,
}

/// The task and the reason behind one edit.
#[derive(Default)]
pub struct Reasoning {
    pub task: Task,
    /// The part of the task that the edit belongs to. It is `None` if no stage was found, or if
    /// `should_show_stage` rejects it.
    pub stage: Option<Stage>,
    /// The quotes of the reason, the best first. The number with each sorts them in the order in
    /// which they were said.
    ranked: Vec<(usize, Quote)>,
}

/// What a reason has to explain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// One tool call. Even a remark about a compiler error counts as its reason.
    Edit,
    /// A whole turn, as in the summary of a pull request. Only the turn's purpose counts.
    Turn,
}

/// The code that an edit wrote, and whether the edit or its whole turn is to be explained.
pub struct EditedCode<'a> {
    pub scope: Scope,
    pub file: &'a str,
    /// The line that the user asked about, or some of the edit's lines joined by newlines.
    pub line: &'a str,
    /// The line with the lines around it in the file. If those are not known, it is the same as
    /// `line`.
    pub surroundings: &'a str,
}

impl Author {
    /// Returns the name in lower case, as the text and the JSON output spell it.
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
        reasoning.stage = edit.stage().filter(|stage| reasoning.should_show_stage(stage));
        reasoning
    }

    /// Returns a reasoning with only the `text` of a request. No more is known of an edit whose
    /// turn the user rewound, or deleted from the note. For a deleted turn, `text` is the session's
    /// first request.
    pub fn of_request(text: String) -> Self {
        Self { task: Task { text, ..Task::default() }, ..Self::default() }
    }

    /// Returns the best `count` quotes of the reason, in the order in which they were said.
    pub fn best_quotes(&self, count: usize) -> Vec<&Quote> {
        self.best_quotes_where(count, |_| true)
    }

    /// Does the same as [`Self::best_quotes`], among the quotes that `is_wanted` accepts.
    pub fn best_quotes_where(&self, count: usize, is_wanted: fn(&Quote) -> bool) -> Vec<&Quote> {
        let wanted = self.ranked.iter().filter(|(_, quote)| is_wanted(quote));
        let mut best: Vec<_> = wanted.take(count).collect();
        best.sort_by_key(|(place, _)| *place);
        best.into_iter().map(|(_, quote)| quote).collect()
    }

    /// Returns all quotes of the reason, in the order in which they were said.
    pub fn quotes(&self) -> Vec<&Quote> {
        self.best_quotes(usize::MAX)
    }

    /// Tells whether to show a stage. Its name must have a keyword that the task lacks, all rows
    /// must still fit in `ROOM`, and the task must not be a plan that states its reason.
    fn should_show_stage(&self, stage: &Stage) -> bool {
        // Agents often forget to update their to-do list, so an item of it is shown only if no
        // reason was found.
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
        // If the task is a plan that states no reason, the reason is probably in the discussion
        // before the plan. The task then counts as starting with that discussion.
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
            other_edits_in_turn: timeline.other_edits_in_turn().count(),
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
    /// Returns the texts that are printed for the task, one for each row.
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

/// Returns the names of the other files that the edit's turn changed. A file whose stem is part of
/// the name of `file` is left out, because what is said of `cart.rs` explains `cart_test.rs` too. A
/// name without an extension is also left out.
fn other_files<'a>(timeline: &'a Timeline, file: &str) -> Vec<&'a str> {
    let own_name = path::file_name(file);
    let mut names = Vec::new();
    for edited in timeline.other_edits_in_turn().flatten() {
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

/// Tells whether the `requests`, which are indexes in the timeline, include a plan and no prompt
/// that asks for new work.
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

/// Returns at most two prompts to show after the task, in order. One is the last of the `later`
/// requests. The other is the prompt since the `first` request that overlaps most with the edit, if
/// it overlaps enough. A chore such as "commit and push" is never chosen by its overlap. All
/// numbers are indexes in the timeline.
fn follow_ups_to_show(judge: &Judge<'_>, first: usize, later: &[usize]) -> Vec<usize> {
    let last = later.last().copied();
    let mut best = None;
    let mut best_overlap = LEAST_OVERLAP_OF_PROMPT;
    let turn_start = judge.timeline.opening_prompt().map_or(0, |(index, _)| index);
    for (index, prompt) in judge.timeline.prompts_before(judge.timeline.edit_position) {
        if index <= first {
            break;
        }
        let bonus = if index > turn_start { MID_TURN_BONUS } else { 0.0 };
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

/// Makes a quote of `text`, which is from the timeline's message at index `message`.
fn quote(timeline: &Timeline, message: usize, author: Author, text: String) -> Quote {
    let moment = &timeline.moments()[message];
    Quote { text, author, turn: moment.turn, is_in_planning_session: moment.is_in_planning_session }
}

/// Tells whether the task's rows already show a sentence. `shown` holds the letters and digits of
/// those rows. Only the first 100 bytes are compared, since a row may have been shortened.
fn is_shown(sentence: &Sentence, shown: &str) -> bool {
    let letters = text::letters(&sentence.text);
    shown.contains(&letters[..letters.floor_char_boundary(100)])
}

/// Returns about how many characters these rows take when printed.
fn room_taken_by(rows: &[&str]) -> usize {
    rows.iter().map(|row| row.chars().count() + ROW_MARGIN).sum()
}

/// Returns about how many characters a sentence takes when printed as a row.
fn room_for(sentence: &Sentence) -> usize {
    sentence.text.chars().count().min(LONGEST_QUOTE) + ROW_MARGIN
}

/// Shortens a prompt to about `limit` characters: three fifths from its start and two fifths from
/// its end. The end is kept because the actual request often comes last, after a pasted log.
fn head_and_tail(words: &str, limit: usize) -> String {
    if words.chars().count() <= limit {
        return words.to_owned();
    }
    let head = text::shorten(words, limit * 3 / 5);
    let tail_start = words.char_indices().nth_back(limit * 2 / 5).map_or(0, |(at, _)| at);
    let tail = &words[tail_start..];
    // The tail starts at a sentence if that keeps at least half of it, and otherwise at a word.
    let first_sentence = text::sentences(tail).next().unwrap_or_default();
    let rest = tail.trim_start().strip_prefix(first_sentence).unwrap_or_default().trim_start();
    if rest.len() >= tail.len() / 2 {
        return format!("{head} {rest}");
    }
    let whole_words = tail.split_once(' ').map_or(tail, |(_, rest)| rest);
    format!("{head} {whole_words}")
}
