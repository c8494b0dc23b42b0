//! Lays a session's events out under turn headings.
//!
//! A fold is a collapsed callout. A mark is a line for an event, such as `*Interrupted*`. A remark
//! is a short reply between tool calls.

mod prompts;
mod tools;
mod work;

use chrono::{NaiveDate, Timelike};
use foldhash::HashSet;
use rayon::prelude::*;

use self::work::WorkItem;
use super::Renderer;
use crate::note::escape::Escaper;
use crate::note::labels::{Labels, REWOUND_CALLOUT};
use crate::note::summary::title;
use crate::note::syntax::{
    Callout, MarkLine, PlanCallout, QuestionCallout, Sender, Speaker, TurnHeading, find_headings,
};
use crate::session::{Event, Kind, Mark, Origin, Time, Verdict};
use crate::text;

const LONGEST_API_ERROR: usize = 200;
/// For a session with fewer events, starting threads costs more than they save.
const MIN_EVENTS_FOR_THREADS: usize = 1000;

/// A conversation that is being written.
pub struct Conversation<'a> {
    renderer: &'a Renderer<'a>,
    labels: &'static Labels,
    escaper: Escaper,
    text: String,
    /// Whose heading was written last.
    speaker: Option<Speaker>,
    /// The day of the latest User heading. A heading shows its date only on another day.
    day: Option<NaiveDate>,
    /// The folds and marks that came before the first heading, and are written after it.
    before_first_heading: Vec<String>,
    /// The hours and minutes in the headings so far. Links need each heading to be unique.
    minutes: HashSet<(u32, u32)>,
    /// The calls and remarks that are not written yet, since they may need a fold.
    work: Vec<WorkItem<'a>>,
}

impl<'a> Conversation<'a> {
    pub fn new(renderer: &'a Renderer<'a>) -> Self {
        Self::after(renderer, String::new(), renderer.session.started())
    }

    /// Goes on after `text`, whose latest User heading is from `time`.
    pub fn after(renderer: &'a Renderer<'a>, text: String, time: Option<Time>) -> Self {
        let mut speaker = None;
        let mut minutes = HashSet::default();
        for heading in find_headings(&text) {
            speaker = Some(heading.speaker);
            if let Some(time) = heading.parse().time {
                minutes.insert((time.hour(), time.minute()));
            }
        }
        Self {
            renderer,
            labels: renderer.labels,
            escaper: renderer.escaper(),
            text,
            speaker,
            day: time.map(|time| renderer.style.zone.local(time).date_naive()),
            before_first_heading: Vec::new(),
            minutes,
            work: Vec::new(),
        }
    }

    /// Starts a conversation that will be the content of a callout.
    fn for_callout(&self) -> Self {
        Self { escaper: self.escaper.within_quote(), ..Self::new(self.renderer) }
    }

    /// Writes the events and returns the whole text. `pending_reply` comes last: it is a reply that
    /// the agent gave to its hook before writing it to the transcript.
    pub fn write(mut self, events: &[&'a Event], pending_reply: Option<&'a Kind>) -> String {
        let first_prompt = events.iter().position(|event| opens_a_turn(event));
        let (opening, rest) = events.split_at(first_prompt.unwrap_or(events.len()));
        let mut turns: Vec<_> = rest.chunk_by(|_, next| !opens_a_turn(next)).collect();
        // The last turn is written directly, because the pending reply belongs to it.
        let last_turn = turns.pop().unwrap_or_default();

        self.write_events(opening);
        self.write_whole_turns(&turns, events.len() >= MIN_EVENTS_FOR_THREADS);
        self.write_events(last_turn);
        if let Some(reply) = pending_reply {
            self.write_event(reply, None);
        }
        self.flush_work();
        if !self.before_first_heading.is_empty() {
            self.write_heading(Speaker::User, None);
        }
        self.text
    }

    /// Writes turns that each start with the user's prompt. Only a turn's heading depends on the
    /// turns before it, so the text below the headings can be rendered in parallel.
    fn write_whole_turns(&mut self, turns: &[&[&'a Event]], in_parallel: bool) {
        let renderer = self.renderer;
        let bodies: Vec<String> = if in_parallel {
            turns.par_iter().map(|turn| Self::text_below_heading(renderer, turn)).collect()
        } else {
            turns.iter().map(|turn| Self::text_below_heading(renderer, turn)).collect()
        };
        for (turn, body) in turns.iter().zip(bodies) {
            self.flush_work();
            self.write_heading(Speaker::User, turn[0].time);
            self.write_block(&body);
        }
    }

    /// Renders one turn without the User heading that opens it.
    fn text_below_heading(renderer: &'a Renderer<'a>, turn: &[&'a Event]) -> String {
        let mut body =
            Self { speaker: Some(Speaker::User), ..Self::after(renderer, String::new(), None) };
        if let [Event { kind: Kind::Prompt(_, parts), .. }, response @ ..] = turn {
            body.write_parts(parts);
            body.write_events(response);
        }
        body.flush_work();
        body.text
    }

    fn write_events(&mut self, events: &[&'a Event]) {
        for run in events.chunk_by(|a, b| a.rewound == b.rewound) {
            if run[0].rewound {
                self.write_rewound(run);
                continue;
            }
            for event in run {
                self.write_event(&event.kind, event.time);
            }
        }
    }

    fn write_event(&mut self, kind: &'a Kind, time: Option<Time>) {
        if !matches!(kind, Kind::Tool(_) | Kind::Reply(_)) {
            self.flush_work();
        }
        match kind {
            Kind::Prompt(Origin::User, parts) => {
                self.write_heading(Speaker::User, time);
                self.write_parts(parts);
            }
            Kind::Prompt(Origin::Agent(name), parts) => {
                self.write_automatic_prompt(Sender::Agent, name, parts);
            }
            Kind::Prompt(Origin::Schedule(name), parts) => {
                self.write_automatic_prompt(Sender::Schedule, name, parts);
            }
            Kind::Prompt(Origin::Background(summary), parts) => {
                self.write_automatic_prompt(Sender::Background, summary, parts);
            }
            Kind::Tool(call) => self.add_call(call),
            Kind::Reply(reply) => self.add_reply(reply),
            Kind::Questions(questions) => {
                for question in questions {
                    let callout = QuestionCallout::new(question).print(self.escaper, self.labels);
                    self.write_as_assistant(&callout);
                }
            }
            Kind::Plan(plan) => self.write_as_assistant(&self.plan(&plan.text, plan.verdict)),
            Kind::Mark(mark @ Mark::ApiError(_)) => self.write_as_assistant(&self.mark(mark)),
            Kind::Mark(mark) => self.write_without_speaker(self.mark(mark)),
        }
    }

    fn write_block(&mut self, block: &str) {
        if block.is_empty() {
            return;
        }
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(block);
    }

    /// Writes a fold or a mark under whichever heading came last.
    fn write_without_speaker(&mut self, block: String) {
        if self.speaker.is_some() || self.escaper.quoted {
            self.write_block(&block);
        } else {
            self.before_first_heading.push(block);
        }
    }

    fn write_as_assistant(&mut self, block: &str) {
        if self.speaker != Some(Speaker::Assistant) && !block.is_empty() {
            self.write_heading(Speaker::Assistant, None);
        }
        self.write_block(block);
    }

    fn write_heading(&mut self, speaker: Speaker, time: Option<Time>) {
        self.speaker = Some(speaker);
        let heading = match time {
            _ if self.escaper.quoted => speaker.label(self.labels),
            Some(time) => self.timed_heading(speaker, time).print(),
            None => TurnHeading::without_time(speaker).print(),
        };
        self.write_block(&heading);
        for block in std::mem::take(&mut self.before_first_heading) {
            self.write_block(&block);
        }
    }

    fn timed_heading(&mut self, speaker: Speaker, time: Time) -> TurnHeading {
        let local = self.renderer.style.zone.local(time).naive_local();
        let is_new_day = self.day != Some(local.date());
        self.day = Some(local.date());
        let is_new_minute = self.minutes.insert((local.hour(), local.minute()));
        TurnHeading {
            speaker,
            date: if is_new_day { self.day } else { None },
            time: Some(local.time()),
            shows_seconds: !is_new_day && !is_new_minute,
        }
    }

    fn write_rewound(&mut self, events: &[&'a Event]) {
        self.flush_work();
        let mut fold = self.for_callout();
        for event in events {
            fold.write_event(&event.kind, None);
        }
        fold.flush_work();
        let mut title = self.labels.rewound.to_owned();
        if let Some(request) = title::of_rewound(events) {
            title.extend([": ", &self.escaper.inline(&request)]);
        }
        let content = join_labels(&fold.text, self.labels);
        self.write_without_speaker(Callout::new(REWOUND_CALLOUT, &title, &content).print());
    }

    fn plan(&self, plan: &str, verdict: Verdict) -> String {
        PlanCallout::new(plan, verdict, self.escaper).print(self.escaper, self.labels)
    }

    fn mark(&self, mark: &Mark) -> String {
        let line = match mark {
            Mark::Compacted => MarkLine::Compacted,
            Mark::Interrupted => MarkLine::Interrupted,
            Mark::Rewound => MarkLine::Rewound,
            Mark::Command(command) => {
                MarkLine::Command(format!("{} {}", command.name, command.arguments))
            }
            Mark::ApiError(error) => {
                let error = error.trim_start_matches("API Error: ");
                MarkLine::ApiError(text::shorten(error, LONGEST_API_ERROR))
            }
        };
        line.print(self.escaper, self.labels)
    }
}

/// Tells whether an event gets a User heading, as a prompt of the user's does unless it was rewound.
fn opens_a_turn(event: &Event) -> bool {
    !event.rewound && matches!(event.kind, Kind::Prompt(Origin::User, _))
}

/// Puts each speaker's label on the line of their words, where those start a plain paragraph.
fn join_labels(fold: &str, labels: &Labels) -> String {
    let speaker_labels = [Speaker::User.label(labels), Speaker::Assistant.label(labels)];
    let mut blocks = fold.split("\n\n").peekable();
    let mut joined = String::with_capacity(fold.len());
    while let Some(block) = blocks.next() {
        joined.push_str(block);
        let Some(next) = blocks.peek() else { break };
        let is_label = speaker_labels.iter().any(|label| label == block);
        let is_paragraph = next.starts_with(char::is_alphabetic) && !next.contains('|');
        joined.push_str(if is_label && is_paragraph { " " } else { "\n\n" });
    }
    joined
}
