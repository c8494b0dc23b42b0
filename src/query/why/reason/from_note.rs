//! Reads the timeline of an edit out of its session's note.
//!
//! The timeline lists what was said and changed around the edit. An exchange is one prompt with the
//! response to it.

use super::sentence::reads_as_prose;
use super::stage::{self, Stage};
use super::timeline::{Happening, Moment, PlanText, Prompt, Timeline};
use crate::note::summary::Intent;
use crate::note::{
    self, Arrival, CallPosition, Decision, Exchange, Message, PlanCallout, Step, Voice,
};
use crate::query::why::decision;
use crate::session::{Agent, Verdict};
use crate::text::{self, element};

/// Turns further from the edit are not read, so that a long session costs no more than a short one.
const MOST_TURNS: usize = 24;
const LONGEST_NAME: usize = 120;
const LONGEST_CONTEXT: usize = 240;
const LONGEST_WHOLE_PROMPT: usize = 400;
const LONGEST_UNTYPED_PROMPT: usize = 1000;

/// Where an edit stands in a note.
pub struct EditInNote<'a> {
    pub agent: &'a Agent,
    /// All exchanges of the note.
    pub exchanges: &'a [Exchange<'a>],
    pub exchange: &'a Exchange<'a>,
    pub call: Option<CallPosition>,
    /// The file that the call changed.
    pub file: &'a str,
    /// Without a `call`, the turn's first change to any of these stands in for it.
    pub files: &'a [String],
    /// The exchanges of the session that wrote the plan which this one carries out, if any.
    pub planning: &'a [Exchange<'a>],
    /// The session's commits, each as its hash and its subject.
    pub commits: &'a [String],
}

impl EditInNote<'_> {
    pub fn timeline(&self) -> Timeline {
        let mut moments = Vec::new();
        for exchange in latest(&self.exchanges[..self.exchange.number - 1]) {
            self.push_opening(&mut moments, exchange);
            self.push_steps(&mut moments, exchange, exchange.steps());
        }

        let (mut steps, call) = self.steps_and_call();
        let mut after = steps.split_off(call);
        if matches!(after.first(), Some(Step::Call(_))) {
            after.remove(0);
        }
        self.push_opening(&mut moments, self.exchange);
        self.push_steps(&mut moments, self.exchange, steps);
        let edit = moments.len();
        self.push_steps(&mut moments, self.exchange, after);

        // A remark that was typed meanwhile starts an exchange in the note, but the turn goes on.
        for exchange in self.exchanges[self.exchange.number..].iter().take(MOST_TURNS) {
            if exchange.arrival() != Arrival::MidTurn {
                break;
            }
            self.push_steps(&mut moments, exchange, exchange.steps());
        }
        Timeline::new(moments, edit)
    }

    pub fn stage(&self) -> Option<Stage> {
        let (steps, call) = self.steps_and_call();
        stage::around(&steps, call, self.commits)
    }

    /// Returns the steps of the edit's exchange, and the index of its call among them.
    fn steps_and_call(&self) -> (Vec<Step<'_>>, usize) {
        if let Some(position) = self.call
            && let Some(found) = self.exchange.steps_around(position, self.file)
        {
            return found;
        }
        let steps = self.exchange.steps();
        let call = steps.iter().position(|step| self.changes_file(step));
        let last_reply = steps.iter().rposition(is_reply);
        let index = call.or(last_reply).unwrap_or(steps.len());
        (steps, index)
    }

    /// Tells whether a step changes one of `files`, or any file if that list is empty.
    fn changes_file(&self, step: &Step<'_>) -> bool {
        let Step::Call(call) = step else { return false };
        let files = call.files(self.agent);
        files.iter().any(|file| self.files.is_empty() || self.files.iter().any(|it| it == file))
    }

    /// Adds the prompt. For a plan that it hands over, it adds what led to the plan instead.
    fn push_opening(&self, moments: &mut Vec<Moment>, exchange: &Exchange<'_>) {
        if exchange.handed_over_plan().is_none() {
            let prompt =
                Prompt { refused: self.call_refused_before(exchange), ..prompt_of(exchange) };
            moments.push(Moment::new(Happening::Prompt(prompt), exchange.number));
            return;
        }
        let mut planning = Vec::new();
        for exchange in latest(self.planning) {
            planning.push(Moment::new(Happening::Prompt(prompt_of(exchange)), exchange.number));
            self.push_steps(&mut planning, exchange, exchange.steps());
        }
        for moment in planning {
            // The plan sums up all that the assistant said there.
            if !matches!(moment.happening, Happening::Reply(_) | Happening::Plan(_)) {
                moments.push(Moment { is_in_planning_session: true, ..moment });
            }
        }
    }

    fn call_refused_before(&self, exchange: &Exchange<'_>) -> Option<String> {
        let previous = self.exchanges.get(exchange.number.checked_sub(2)?)?;
        let Step::Call(call) = previous.closing_refusal()? else { return None };
        if !call.description.is_empty() {
            return Some(text::shorten(&call.description, LONGEST_NAME));
        }
        let target = call.targets.first().map_or("", |target| &target.text);
        Some(text::shorten(&format!("{} {target}", call.tool), LONGEST_NAME))
    }

    fn push_steps(&self, moments: &mut Vec<Moment>, exchange: &Exchange<'_>, steps: Vec<Step<'_>>) {
        for step in steps {
            if let Some(happening) = self.happening_of(step) {
                moments.push(Moment::new(happening, exchange.number));
            }
        }
    }

    fn happening_of(&self, step: Step<'_>) -> Option<Happening> {
        match step {
            Step::Message(Message { voice: Voice::Assistant, text }) => {
                Some(Happening::Reply(text.into_owned()))
            }
            Step::Message(Message { voice: Voice::Subagent, text }) => {
                Some(Happening::Report(text.into_owned()))
            }
            Step::Plan(plan) if plan.verdict != Verdict::Rejected => {
                Some(Happening::Plan(plan_text(plan)))
            }
            Step::Question(asked) => {
                let answered = Decision::Answered {
                    question: asked.question,
                    answer: text::one_line(&asked.answer?),
                    passed_over: asked.passed_over,
                };
                decision::describe(&answered).map(Happening::Decision)
            }
            Step::Call(call) => {
                let files: Vec<_> = call.files(self.agent).into_iter().map(str::to_owned).collect();
                if files.is_empty() { None } else { Some(Happening::Edit(files)) }
            }
            _ => None,
        }
    }
}

fn is_reply(step: &Step<'_>) -> bool {
    matches!(step, Step::Message(Message { voice: Voice::Assistant, .. }))
}

fn latest<'s, 'a>(exchanges: &'s [Exchange<'a>]) -> &'s [Exchange<'a>] {
    &exchanges[exchanges.len().saturating_sub(MOST_TURNS)..]
}

fn plan_text(plan: PlanCallout) -> PlanText {
    let mut context = plan.reason(LONGEST_CONTEXT);
    if context == plan.name(LONGEST_CONTEXT) {
        context.clear();
    }
    // A last sentence that was cut short is dropped, so that it can be quoted whole as a reason.
    let clipped = text::sentences(&context).skip(1).last().filter(|last| last.ends_with('…'));
    let whole = context.strip_suffix(clipped.unwrap_or_default()).unwrap_or(&context);
    PlanText {
        name: plan.name(LONGEST_NAME),
        context: whole.trim_end().to_owned(),
        markdown: plan.text,
    }
}

fn prompt_of(exchange: &Exchange<'_>) -> Prompt {
    let mut markdown = String::new();
    for step in exchange.steps() {
        if let Step::Message(Message { voice: Voice::User | Voice::Paste, text }) = step {
            markdown.push_str(&text);
            markdown.push('\n');
        }
    }
    let mut lines: Vec<_> = note::prose_lines(&markdown).map(note::plain_line).collect();
    // A pasted log would crowd the user's own words out of a prompt that must be shortened.
    let is_long = markdown.len() > LONGEST_WHOLE_PROMPT;
    if is_long && lines.iter().any(|line| reads_as_prose(line)) {
        lines.retain(|line| reads_as_prose(line));
    }
    let mut words = text::one_line(element::without_image_references(&lines.join(" ")));
    // A prompt may be nothing but pasted code, or come from another agent.
    if words.is_empty() {
        words = exchange.request(LONGEST_UNTYPED_PROMPT);
    }
    let arrival = exchange.arrival();
    let mut prompt = Prompt::new(markdown, words, arrival == Arrival::MidTurn);
    // The reason for a refusal steers the work that was under way.
    if arrival == Arrival::AfterRefusal && prompt.intent == Intent::Request {
        prompt.intent = Intent::FollowUp;
    }
    prompt
}
