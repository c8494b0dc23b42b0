//! Reads the timeline of an edit out of its session's note.
//!
//! An edit is a tool call that changed a file. The timeline lists what was said and changed around
//! the edit, and each of its entries is a moment. An exchange, or turn, is one prompt with the
//! response to it. Exchanges are numbered from 1. A step is one message, tool call, plan or
//! question in an exchange. A prompt hands over a plan when it gives the session a plan that an
//! earlier session wrote.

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

/// At most this many turns on each side of the edit are read, so that a long session costs no more
/// than a short one.
const MOST_TURNS: usize = 24;
/// A plan's title or a refused call's description is shortened to this many characters.
const LONGEST_NAME: usize = 120;
/// The reason that a plan states is shortened to this many characters.
const LONGEST_CONTEXT: usize = 240;
/// A prompt with more bytes than this keeps only its lines of prose, if it has any.
const LONGEST_WHOLE_PROMPT: usize = 400;
/// A prompt with no prose from the user is shortened to this many characters.
const LONGEST_UNTYPED_PROMPT: usize = 1000;

/// Where an edit stands in a note.
pub struct EditInNote<'a> {
    pub agent: &'a Agent,
    /// All exchanges of the note.
    pub exchanges: &'a [Exchange<'a>],
    /// The exchange that made the edit.
    pub exchange: &'a Exchange<'a>,
    /// Where the edit's tool call stands in `exchange`, if one particular call is to be explained.
    pub call: Option<CallPosition>,
    /// The file that the call changed.
    pub file: &'a str,
    /// If `call` is `None` or cannot be found, the exchange's first change to any of these files is
    /// taken as the edit. An empty list stands for any file.
    pub files: &'a [String],
    /// The exchanges of the earlier session that wrote the plan which this session carries out. It
    /// is empty if there is no such session.
    pub planning: &'a [Exchange<'a>],
    /// The session's commits, each as its hash and its subject.
    pub commits: &'a [String],
}

impl EditInNote<'_> {
    pub fn timeline(&self) -> Timeline {
        let mut moments = Vec::new();
        for exchange in last_turns(&self.exchanges[..self.exchange.number - 1]) {
            self.push_prompt(&mut moments, exchange);
            self.push_steps(&mut moments, exchange, exchange.steps());
        }

        let (mut steps, call) = self.steps_and_call();
        let mut after = steps.split_off(call);
        if matches!(after.first(), Some(Step::Call(_))) {
            after.remove(0);
        }
        self.push_prompt(&mut moments, self.exchange);
        self.push_steps(&mut moments, self.exchange, steps);
        let edit = moments.len();
        self.push_steps(&mut moments, self.exchange, after);

        // A prompt that the user typed while the agent was at work starts a new exchange in the
        // note. The agent's work goes on there, so those exchanges are read too.
        for exchange in self.exchanges[self.exchange.number..].iter().take(MOST_TURNS) {
            if exchange.arrival() != Arrival::MidTurn {
                break;
            }
            self.push_steps(&mut moments, exchange, exchange.steps());
        }
        Timeline::new(moments, edit)
    }

    /// Returns the agent's own name for the part of the task that the edit belongs to.
    pub fn stage(&self) -> Option<Stage> {
        let (steps, call) = self.steps_and_call();
        stage::of_call(&steps, call, self.commits)
    }

    /// Returns the steps of the edit's exchange, and the index of the edit's call among them. If
    /// the note shows no such call, the index is that of the last reply, or else the number of
    /// steps.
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

    /// Adds the exchange's prompt to `moments`. If the prompt hands over a plan, the moments of the
    /// session that wrote the plan are added instead.
    fn push_prompt(&self, moments: &mut Vec<Moment>, exchange: &Exchange<'_>) {
        if exchange.handed_over_plan().is_none() {
            let prompt =
                Prompt { refused: self.call_refused_before(exchange), ..prompt_of(exchange) };
            moments.push(Moment::new(Happening::Prompt(prompt), exchange.number));
            return;
        }
        let mut planning = Vec::new();
        for exchange in last_turns(self.planning) {
            planning.push(Moment::new(Happening::Prompt(prompt_of(exchange)), exchange.number));
            self.push_steps(&mut planning, exchange, exchange.steps());
        }
        for moment in planning {
            // The planning session's replies and draft plans are left out, because the plan that
            // was handed over sums them up.
            if !matches!(moment.happening, Happening::Reply(_) | Happening::Plan(_)) {
                moments.push(Moment { is_in_planning_session: true, ..moment });
            }
        }
    }

    /// Describes the tool call that the user refused at the end of the previous exchange, if any.
    fn call_refused_before(&self, exchange: &Exchange<'_>) -> Option<String> {
        // Exchanges are numbered from 1, so the previous one has the index `number - 2`.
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

    /// Converts a step for the timeline. Returns `None` for a step that the timeline leaves out.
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

/// Returns the last `MOST_TURNS` exchanges.
fn last_turns<'s, 'a>(exchanges: &'s [Exchange<'a>]) -> &'s [Exchange<'a>] {
    &exchanges[exchanges.len().saturating_sub(MOST_TURNS)..]
}

fn plan_text(plan: PlanCallout) -> PlanText {
    let mut context = plan.reason(LONGEST_CONTEXT);
    if context == plan.name(LONGEST_CONTEXT) {
        context.clear();
    }
    // If shortening cut the last of several sentences, that sentence is dropped here. It can then
    // still be quoted whole as a reason for the edit.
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
    // A prompt right after the user refused a call or a plan corrects the work under way, so it is
    // no new request.
    if arrival == Arrival::AfterRefusal && prompt.intent == Intent::Request {
        prompt.intent = Intent::FollowUp;
    }
    prompt
}
