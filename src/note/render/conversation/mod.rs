//! Lays events out under turn headings.

mod decisions;
mod prompts;
mod tools;
mod work;

use chrono::{NaiveDate, Timelike};
use foldhash::HashSet;

use self::work::Step;
use super::{Renderer, title};
use crate::note::callout::callout;
use crate::note::escape::Escaper;
use crate::note::labels::{ASSISTANT_HEADING, Labels, REWOUND, REWOUND_CALLOUT, USER_HEADING};
use crate::note::parse::{self, Speaker};
use crate::session::{Event, Kind, Mark, Origin, Time};
use crate::text;

pub struct Conversation<'a> {
    renderer: &'a Renderer<'a>,
    labels: &'static Labels,
    escaper: Escaper,
    out: String,
    speaker: Option<Speaker>,
    /// The day of the latest User heading. A heading shows its date only on another one.
    day: Option<NaiveDate>,
    /// Folds and marks that wait for the first heading.
    leading: Vec<String>,
    /// The hours and minutes in the headings so far. Links need each heading to be unique.
    minutes: HashSet<(u32, u32)>,
    work: Vec<Step<'a>>,
}

impl<'a> Conversation<'a> {
    pub fn new(renderer: &'a Renderer<'a>) -> Self {
        Self::after(renderer, String::new(), renderer.session.started())
    }

    /// Goes on after `text`, whose latest User heading is from `time`.
    pub fn after(renderer: &'a Renderer<'a>, text: String, time: Option<Time>) -> Self {
        let (mut speaker, mut minutes) = (None, HashSet::default());
        for heading in parse::headings(&text) {
            speaker = Some(heading.speaker);
            minutes.extend(heading.time(NaiveDate::MIN).map(|time| (time.hour(), time.minute())));
        }
        Self {
            renderer,
            labels: renderer.labels,
            escaper: renderer.escaper(),
            out: text,
            speaker,
            day: time.map(|time| renderer.style.zone.local(time).date_naive()),
            leading: Vec::new(),
            minutes,
            work: Vec::new(),
        }
    }

    /// Writes the events, and then the reply that only the hook's payload has.
    pub fn write(mut self, events: &[&'a Event], pending_reply: Option<&'a Kind>) -> String {
        for stretch in events.chunk_by(|a, b| a.rewound == b.rewound) {
            if stretch[0].rewound {
                self.rewound(stretch);
            } else {
                stretch.iter().for_each(|event| self.event(&event.kind, event.time));
            }
        }
        if let Some(reply) = pending_reply {
            self.event(reply, None);
        }
        self.end_work();
        if !self.leading.is_empty() {
            self.heading(Speaker::User, None);
        }
        self.out
    }

    fn event(&mut self, kind: &'a Kind, time: Option<Time>) {
        if !matches!(kind, Kind::Tool(_) | Kind::Reply(_)) {
            self.end_work();
        }
        match kind {
            Kind::Prompt(Origin::User, parts) => {
                self.heading(Speaker::User, time);
                parts.iter().for_each(|part| self.part(part));
            }
            Kind::Prompt(origin, parts) => self.untyped(origin, parts),
            Kind::Tool(call) => self.tool(call),
            Kind::Reply(reply) => self.reply(reply),
            Kind::Questions(questions) => {
                questions.iter().for_each(|q| self.as_assistant(&self.question(q)))
            }
            Kind::Plan(plan) => self.as_assistant(&self.plan(&plan.text, plan.verdict)),
            Kind::Mark(mark @ Mark::ApiError(_)) => self.as_assistant(&self.mark(mark)),
            Kind::Mark(mark) => self.aside(self.mark(mark)),
        }
    }

    fn block(&mut self, block: &str) {
        if !block.is_empty() {
            self.out.extend([if self.out.is_empty() { "" } else { "\n\n" }, block]);
        }
    }

    /// A fold or a mark, which belongs to no speaker.
    fn aside(&mut self, block: String) {
        if self.speaker.is_some() || self.escaper.quoted {
            self.block(&block);
        } else {
            self.leading.push(block);
        }
    }

    fn as_assistant(&mut self, block: &str) {
        if self.speaker != Some(Speaker::Assistant) && !block.is_empty() {
            self.heading(Speaker::Assistant, None);
        }
        self.block(block);
    }

    fn heading(&mut self, speaker: Speaker, time: Option<Time>) {
        self.speaker = Some(speaker);
        let heading = match (speaker, time) {
            // Within a fold, a heading would enter the outline.
            (Speaker::User, _) if self.escaper.quoted => format!("**{}:**", self.labels.user),
            (Speaker::Assistant, _) if self.escaper.quoted => {
                format!("**{}:**", self.labels.assistant)
            }
            (Speaker::Assistant, _) => ASSISTANT_HEADING.to_owned(),
            (Speaker::User, None) => USER_HEADING.to_owned(),
            (Speaker::User, Some(time)) => {
                let time = self.renderer.style.zone.local(time);
                let is_new_day = self.day.replace(time.date_naive()) != Some(time.date_naive());
                let is_new_minute = self.minutes.insert((time.hour(), time.minute()));
                let format = match (is_new_day, is_new_minute) {
                    (true, _) => "%Y-%m-%d %H:%M",
                    (false, true) => "%H:%M",
                    (false, false) => "%H:%M:%S",
                };
                format!("{USER_HEADING} · {}", time.format(format))
            }
        };
        self.block(&heading);
        std::mem::take(&mut self.leading).iter().for_each(|block| self.block(block));
    }

    fn quoted(&self) -> Escaper {
        Escaper { quoted: true, ..self.escaper }
    }

    fn rewound(&mut self, events: &[&'a Event]) {
        self.end_work();
        let mut inner = Self { escaper: self.quoted(), ..Self::new(self.renderer) };
        events.iter().for_each(|event| inner.event(&event.kind, None));
        inner.end_work();
        let mut head = format!("{REWOUND_CALLOUT}{}", self.labels.rewound);
        if let Some(request) = title::of_events(events.iter().copied()) {
            head.extend([": ", &self.escaper.inline(&request)]);
        }
        self.aside(callout(&head, &join_labels(&inner.out, self.labels)));
    }

    fn mark(&self, mark: &Mark) -> String {
        match mark {
            Mark::Compacted => format!("*{}*", self.labels.compacted),
            Mark::Interrupted => format!("*{}*", self.labels.interrupted),
            Mark::Rewound => format!("*{REWOUND} {}*", self.labels.rewound),
            Mark::Command(command) => format!("*{}* {}", self.labels.ran, self.command(command)),
            Mark::ApiError(error) => {
                let error = text::shorten(error.trim_start_matches("API Error: "), 200);
                format!("*{}:* {}", self.labels.api_error, self.escaper.inline(&error))
            }
        }
    }
}

/// Puts each speaker's label on the line of their words, where those start a plain paragraph.
fn join_labels(fold: &str, labels: &Labels) -> String {
    let marks = [labels.user, labels.assistant].map(|name| format!("**{name}:**"));
    let mut blocks = fold.split("\n\n").peekable();
    let mut joined = String::with_capacity(fold.len());
    while let Some(block) = blocks.next() {
        let is_label = marks.iter().any(|mark| mark == block);
        let separator = match blocks.peek() {
            Some(next)
                if is_label && next.starts_with(char::is_alphabetic) && !next.contains('|') =>
            {
                " "
            }
            Some(_) => "\n\n",
            None => "",
        };
        joined.extend([block, separator]);
    }
    joined
}
