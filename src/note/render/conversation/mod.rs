//! Renders a session's events as Markdown, under a User or an Assistant heading for each speaker.
//!
//! A turn is one prompt of the user's with all that follows until the next. A turn is rewound if
//! the user undid it by going back to an earlier prompt. A callout is Obsidian's titled quote box,
//! and a fold is a callout that starts collapsed. A mark is a line for something that happened,
//! such as `*Interrupted*`. Work is a run of tool calls with the remarks (short replies) between
//! them.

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

/// The message of a failed request to the model is cut to this many characters.
const MAX_API_ERROR_CHARS: usize = 200;
/// For a session with fewer events, starting threads costs more than they save.
const MIN_EVENTS_FOR_THREADS: usize = 1000;

/// Builds the Markdown text of a conversation, one event at a time.
pub struct Conversation<'a> {
    renderer: &'a Renderer<'a>,
    /// The fixed words of a note, in the note's language.
    labels: &'static Labels,
    /// Escapes text for Markdown. Its `quoted` flag is set if this conversation goes inside a
    /// callout.
    escaper: Escaper,
    /// The Markdown that has been written so far.
    text: String,
    /// Whose heading was written last.
    speaker: Option<Speaker>,
    /// The date of the latest User heading or, before the first, of the session's start. A User
    /// heading shows its date only if that differs from this one.
    day: Option<NaiveDate>,
    /// The folds and marks that came before any heading. They are written right after the first
    /// heading.
    before_first_heading: Vec<String>,
    /// The hour and minute of each heading so far that shows a time. A link to a heading needs the
    /// heading to be unique. So a heading that repeats an hour and minute also shows its seconds,
    /// unless it shows a date.
    minutes: HashSet<(u32, u32)>,
    /// The tool calls and remarks that are held back until their run ends, since a long run is put
    /// into a fold. `flush_work` writes them.
    work: Vec<WorkItem<'a>>,
}

impl<'a> Conversation<'a> {
    pub fn new(renderer: &'a Renderer<'a>) -> Self {
        Self::after(renderer, String::new(), renderer.session.started())
    }

    /// Starts a conversation that appends to `text`, the conversation that a note already holds.
    /// `time` is the time of the last User heading in `text`, or of the session's start if `text`
    /// is empty. With `None`, the next User heading shows its date.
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

    /// Writes the events and returns the whole text. `pending_reply` is written last. It is a reply
    /// that the transcript does not hold yet, but that the agent passed to sessnote's hook (the
    /// command that the agent runs after each reply).
    pub fn write(mut self, events: &[&'a Event], pending_reply: Option<&'a Kind>) -> String {
        let first_prompt = events.iter().position(|event| opens_a_turn(event));
        let (before_first_turn, rest) = events.split_at(first_prompt.unwrap_or(events.len()));
        let mut turns: Vec<_> = rest.chunk_by(|_, next| !opens_a_turn(next)).collect();
        // The last turn is kept out of `write_whole_turns`, because the pending reply must continue
        // from that turn's speaker and held-back work.
        let last_turn = turns.pop().unwrap_or_default();

        self.write_events(before_first_turn);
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

    /// Writes the events in order. Each run of rewound events goes into one fold.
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
            Kind::Plan(plan) => {
                self.write_as_assistant(&self.plan_callout(&plan.text, plan.verdict))
            }
            Kind::Mark(mark @ Mark::ApiError(_)) => self.write_as_assistant(&self.mark_line(mark)),
            Kind::Mark(mark) => self.write_without_speaker(self.mark_line(mark)),
        }
    }

    /// Appends a block of Markdown, such as a paragraph, after a blank line. An empty block is
    /// skipped.
    fn write_block(&mut self, block: &str) {
        if block.is_empty() {
            return;
        }
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(block);
    }

    /// Writes a fold or a mark under whichever heading came last. If there is no heading yet, the
    /// block is held back until the first heading, except inside a callout.
    fn write_without_speaker(&mut self, block: String) {
        if self.speaker.is_some() || self.escaper.quoted {
            self.write_block(&block);
        } else {
            self.before_first_heading.push(block);
        }
    }

    /// Writes a block, after adding an Assistant heading unless the last heading is already one. An
    /// empty block writes nothing.
    fn write_as_assistant(&mut self, block: &str) {
        if self.speaker != Some(Speaker::Assistant) && !block.is_empty() {
            self.write_heading(Speaker::Assistant, None);
        }
        self.write_block(block);
    }

    /// Writes a speaker's heading, and then any blocks that were waiting for the first heading.
    /// Inside a callout, a label such as `**User:**` takes the place of the heading.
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

    /// Returns a heading that shows the local time, and records its date and minute for later
    /// headings.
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

    /// Writes rewound events as one fold, whose title quotes what the user had asked for in them.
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

    /// Renders a plan that the agent proposed as a callout. `verdict` is the user's response to it.
    fn plan_callout(&self, plan: &str, verdict: Verdict) -> String {
        PlanCallout::new(plan, verdict, self.escaper).print(self.escaper, self.labels)
    }

    fn mark_line(&self, mark: &Mark) -> String {
        let line = match mark {
            Mark::Compacted => MarkLine::Compacted,
            Mark::Interrupted => MarkLine::Interrupted,
            Mark::Rewound => MarkLine::Rewound,
            Mark::Command(command) => {
                MarkLine::Command(format!("{} {}", command.name, command.arguments))
            }
            Mark::ApiError(error) => {
                let error = error.trim_start_matches("API Error: ");
                MarkLine::ApiError(text::shorten(error, MAX_API_ERROR_CHARS))
            }
        };
        line.print(self.escaper, self.labels)
    }
}

/// Tells whether an event starts a turn: it is a prompt from the user, and was not rewound.
fn opens_a_turn(event: &Event) -> bool {
    !event.rewound && event.kind.is_typed()
}

/// Joins each speaker's label in the text of a fold to the block after it, to give
/// `**User:** Fix it` on one line. The label keeps its own line unless that block looks like a
/// plain paragraph: it starts with a letter, and has no `|` that could make it a table.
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
