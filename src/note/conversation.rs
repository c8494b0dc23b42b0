//! Lays events out under turn headings.

use chrono::{NaiveDate, Timelike};

use super::callout::callout;
use super::escape::{Escaper, Headings};
use super::labels::{
    ASSISTANT_HEADING, Labels, PLAN_CALLOUT, QUESTION_CALLOUT, TOOL, USER_HEADING,
};
use super::{Renderer, callout, title, tool_line};
use crate::session::{Command, Event, Kind, Mark, Part, Question, Status, Time, ToolCall, Verdict};
use crate::text;

/// Longer runs of tool calls are folded.
const LONGEST_OPEN_RUN: usize = 5;
/// Longer pastes are folded.
const LONGEST_OPEN_PASTE: usize = 20;
/// Of a longer prompt, only the opening and a closing remark stay open.
const LONGEST_OPEN_PROMPT: usize = 60;
const OPENING_LINES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    User,
    Assistant,
}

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
    run: Vec<&'a ToolCall>,
}

impl<'a> Conversation<'a> {
    pub fn new(renderer: &'a Renderer<'a>) -> Self {
        Self::after(renderer, String::new(), renderer.session.started())
    }

    /// Goes on after `text`, whose latest User heading is from `time`.
    pub fn after(renderer: &'a Renderer<'a>, text: String, time: Option<Time>) -> Self {
        let speaker = text.lines().rev().find_map(|line| {
            let user = line.starts_with(USER_HEADING).then_some(Speaker::User);
            user.or(line.starts_with(ASSISTANT_HEADING).then_some(Speaker::Assistant))
        });
        Self {
            renderer,
            labels: renderer.style.labels(),
            escaper: renderer.escaper(),
            out: text,
            speaker,
            day: time.map(|time| renderer.style.zone.local(time).date_naive()),
            leading: Vec::new(),
            run: Vec::new(),
        }
    }

    /// Writes the events, and then the words that only the hook's payload has.
    pub fn write(mut self, events: &[&'a Event], late: Option<&'a Kind>) -> String {
        for stretch in events.chunk_by(|a, b| a.rewound == b.rewound) {
            if stretch[0].rewound {
                self.rewound(stretch);
            } else {
                stretch.iter().for_each(|event| self.event(&event.kind, event.time));
            }
        }
        if let Some(late) = late {
            self.event(late, None);
        }
        self.end_run();
        if !self.leading.is_empty() {
            self.heading(Speaker::User, None);
        }
        self.out
    }

    fn event(&mut self, kind: &'a Kind, time: Option<Time>) {
        if !matches!(kind, Kind::Tool(_)) {
            self.end_run();
        }
        match kind {
            Kind::Prompt(parts) => {
                self.heading(Speaker::User, time);
                parts.iter().for_each(|part| self.part(part));
            }
            Kind::Tool(call) => self.tool(call),
            Kind::Reply(reply) => self.as_assistant(&self.escaper.message(reply, Headings::Demote)),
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
                let day = time.date_naive();
                let date = if self.day.replace(day) == Some(day) {
                    String::new()
                } else {
                    format!("{day} ")
                };
                format!("{USER_HEADING} · {date}{:02}:{:02}", time.hour(), time.minute())
            }
        };
        self.block(&heading);
        std::mem::take(&mut self.leading).iter().for_each(|block| self.block(block));
    }

    fn quoted(&self) -> Escaper {
        Escaper { quoted: true, ..self.escaper }
    }

    fn rewound(&mut self, events: &[&'a Event]) {
        self.end_run();
        let mut inner = Self { escaper: self.quoted(), ..Self::new(self.renderer) };
        events.iter().for_each(|event| inner.event(&event.kind, None));
        inner.end_run();
        let mut head = format!("[!quote]- ⏪ {}", self.labels.rewound);
        if let Some(request) = title::of_events(events.iter().copied()) {
            head.extend([": ", &self.escaper.inline(&request)]);
        }
        self.aside(callout(&head, &join_labels(&inner.out, self.labels)));
    }

    fn part(&mut self, part: &Part) {
        let block = match part {
            Part::Text(words) => return self.words(words),
            Part::Paste(paste) => match paste.lines().count() {
                ..=LONGEST_OPEN_PASTE if !self.escaper.quoted => self.escaper.fenced(paste, "text"),
                lines => {
                    let head = format!("[!note]- 📎 {}", (self.labels.pasted_lines)(lines));
                    callout(&head, &self.escaper.fenced(paste, "text"))
                }
            },
            Part::Plan(plan) => self.plan(plan, Verdict::Approved),
            Part::Command(command)
                if command.arguments.len() < 200 && !command.arguments.contains('\n') =>
            {
                self.command(command)
            }
            Part::Command(Command { name, arguments }) => {
                self.block(&self.escaper.span(name));
                return self.words(arguments);
            }
            Part::Shell(command) if command.contains('\n') => {
                self.escaper.fenced(&format!("! {command}"), "sh")
            }
            Part::Shell(command) => self.escaper.span(&format!("! {command}")),
            Part::Image(Some(image)) => format!("![[{}]]", image.file_name),
            Part::Image(None) => format!("*🖼️ {}*", self.labels.image),
        };
        self.block(&block);
    }

    fn words(&mut self, words: &str) {
        let (opening, middle, closing) = split_long(words);
        self.block(&self.escaper.message(opening, Headings::Escape));
        if !middle.is_empty() {
            let head = format!("[!note]- 📎 {}", (self.labels.more_lines)(middle.lines().count()));
            self.block(&callout(&head, &self.quoted().message(middle, Headings::Escape)));
            self.block(&self.escaper.message(closing, Headings::Escape));
        }
    }

    fn command(&self, Command { name, arguments }: &Command) -> String {
        format!("{} {}", self.escaper.span(name), self.escaper.inline(arguments))
            .trim_end()
            .to_owned()
    }

    fn tool(&mut self, call: &'a ToolCall) {
        if self.renderer.style.tools {
            self.run.push(call);
        }
        if let Some(report) = &call.report {
            self.end_run();
            let head = format!("[!quote]- 📨 {}", self.labels.report);
            self.as_assistant(&callout(&head, &self.quoted().message(report, Headings::Demote)));
        }
    }

    fn end_run(&mut self) {
        let mut run = std::mem::take(&mut self.run);
        // What the user refused stays in sight, above their reason.
        let ends_in_sight = run.len() > LONGEST_OPEN_RUN;
        let last = run.pop_if(|call| {
            ends_in_sight && (call.status == Status::Refused || call.report.is_some())
        });
        for calls in [&run[..], last.as_slice()] {
            if !calls.is_empty() {
                self.as_assistant(&self.tool_lines(calls));
            }
        }
    }

    fn tool_lines(&self, calls: &[&ToolCall]) -> String {
        let lines: Vec<_> = calls
            .iter()
            .map(|call| tool_line::line(call, &self.renderer.project, self.escaper))
            .collect();
        if calls.len() <= LONGEST_OPEN_RUN {
            return callout::quote(&lines.join("\n"));
        }
        let mut head = format!("[!example]- {TOOL} {}", (self.labels.tool_calls)(calls.len()));
        for (status, label) in
            [(Status::Failed, self.labels.failed), (Status::Refused, self.labels.refused)]
        {
            match calls.iter().filter(|call| call.status == status).count() {
                0 => {}
                count => head.extend([", ", &label(count)]),
            }
        }
        callout(&head, &lines.join("\n"))
    }

    fn question(&self, Question { text, options, answer, remark }: &Question) -> String {
        let chosen = answer.as_deref().unwrap_or_default();
        let padded = format!(", {chosen}, ");
        let others = options.iter().filter(|option| !padded.contains(&format!(", {option}, ")));
        let others =
            others.map(|option| self.escaper.inline(option)).collect::<Vec<_>>().join(" · ");
        let mut body = match answer {
            None if others.is_empty() => format!("*{}*", self.labels.not_answered),
            None => format!("*{}*: {others}", self.labels.not_answered),
            Some(_) if chosen.trim().contains('\n') => {
                self.quoted().message(chosen, Headings::Escape)
            }
            Some(_) => format!("**{}**", self.escaper.inline(chosen)),
        };
        if answer.is_some() && !others.is_empty() {
            let separator = if body.contains('\n') { "\n\n" } else { ", " };
            body.extend([separator, self.labels.not_chosen, ": ", &others]);
        }
        if let Some(remark) = remark {
            body.extend(["\n\n", &self.quoted().message(remark, Headings::Escape)]);
        }
        callout(&format!("{QUESTION_CALLOUT}{}", self.escaper.inline(text)), &body)
    }

    fn plan(&self, plan: &str, verdict: Verdict) -> String {
        let label = match verdict {
            Verdict::Proposed => self.labels.plan,
            Verdict::Approved => self.labels.plan_approved,
            Verdict::Rejected => self.labels.plan_rejected,
        };
        let (heading, body) = title::split_heading(plan);
        let name = heading
            .map(|heading| format!(": {}", self.escaper.inline(heading)))
            .unwrap_or_default();
        callout(
            &format!("{PLAN_CALLOUT}{label}{name}"),
            &self.quoted().message(body, Headings::Demote),
        )
    }

    fn mark(&self, mark: &Mark) -> String {
        match mark {
            Mark::Compacted => format!("*{}*", self.labels.compacted),
            Mark::Interrupted => format!("*{}*", self.labels.interrupted),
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

/// Splits a long prompt into its opening, the middle to fold, and a short closing paragraph.
fn split_long(words: &str) -> (&str, &str, &str) {
    if memchr::memchr_iter(b'\n', words.as_bytes()).count() < LONGEST_OPEN_PROMPT {
        return (words, "", "");
    }
    let has_fence = |text: &str| {
        let mut marks = memchr::memchr2_iter(b'`', b'~', text.as_bytes());
        marks.any(|at| text[at..].starts_with("```") || text[at..].starts_with("~~~"))
    };
    let lines = words.split_inclusive('\n').take(OPENING_LINES).take_while(|line| !has_fence(line));
    let opening = &words[..lines.map(str::len).sum()];
    let (opening, rest) = words.split_at(opening.rfind("\n\n").unwrap_or(opening.len()));
    let fences_are_closed = rest.lines().filter(|line| has_fence(line)).count() % 2 == 0;
    match rest.rsplit_once("\n\n") {
        Some((middle, closing))
            if fences_are_closed
                && !has_fence(closing)
                && closing.lines().count() <= 3
                && !middle.trim().is_empty() =>
        {
            (opening, middle.trim(), closing)
        }
        _ => (opening, rest.trim(), ""),
    }
}
