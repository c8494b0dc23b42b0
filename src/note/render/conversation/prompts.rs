//! The user's turns: words, pastes, commands and images.

use super::Conversation;
use crate::note::callout::callout;
use crate::note::escape::Headings;
use crate::note::labels::{AGENT, BACKGROUND, DOCUMENT, IMAGE, PASTE_CALLOUT, SCHEDULE};
use crate::session::{Command, Origin, Part, Verdict};

/// Longer pastes are folded.
const LONGEST_OPEN_PASTE: usize = 20;
/// Of a longer prompt, only the opening and a closing remark stay open.
const LONGEST_OPEN_PROMPT: usize = 60;
const LONGEST_SENDER: usize = 120;
/// Longer messages from an agent or a schedule are folded.
const LONGEST_OPEN_MESSAGE: usize = 400;
const OPENING_LINES: usize = 8;
/// Longer arguments get a paragraph of their own.
const LONGEST_INLINE_ARGUMENTS: usize = 200;

impl Conversation<'_> {
    pub(super) fn part(&mut self, part: &Part) {
        let block = match part {
            Part::Text(words) => return self.words(words),
            Part::Paste(paste) => match paste.lines().count() {
                ..=LONGEST_OPEN_PASTE if !self.escaper.quoted => self.escaper.fenced(paste, "text"),
                lines => {
                    let head = format!("{PASTE_CALLOUT}{}", (self.labels.pasted_lines)(lines));
                    callout(&head, &self.escaper.fenced(paste, "text"))
                }
            },
            Part::Plan(plan) => self.plan(plan, Verdict::Approved),
            Part::Command(command)
                if command.arguments.len() < LONGEST_INLINE_ARGUMENTS
                    && !command.arguments.contains('\n') =>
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
            Part::Image(None) => format!("*{IMAGE} {}*", self.labels.image),
            Part::Document(name) => {
                format!("*{DOCUMENT} {}* {}", self.labels.document, self.escaper.span(name))
            }
        };
        self.block(block.trim_end());
    }

    /// A prompt that nobody typed: a line in italics, or a callout if it has words.
    pub(super) fn untyped(&mut self, origin: &Origin, parts: &[Part]) {
        let (emoji, label, name) = match origin {
            Origin::User => return,
            Origin::Agent(name) => (AGENT, self.labels.from_agent, name),
            Origin::Schedule(name) => (SCHEDULE, self.labels.scheduled, name),
            Origin::Background(summary) => (BACKGROUND, self.labels.background, summary),
        };
        let name = self.escaper.inline(&crate::text::shorten(name, LONGEST_SENDER));
        let name = if name.is_empty() { name } else { format!(": {name}") };
        let mut inner = Self { escaper: self.quoted(), ..Self::new(self.renderer) };
        parts.iter().for_each(|part| inner.part(part));
        let fold = if inner.out.len() > LONGEST_OPEN_MESSAGE { "-" } else { "" };
        self.as_assistant(&match &*inner.out {
            "" => format!("*{emoji} {label}*{name}"),
            words => callout(&format!("[!quote]{fold} {emoji} {label}{name}"), words),
        });
    }

    fn words(&mut self, words: &str) {
        let (opening, middle, closing) = split_long(words);
        self.block(&self.escaper.message(opening, Headings::Escape));
        if !middle.is_empty() {
            let head =
                format!("{PASTE_CALLOUT}{}", (self.labels.more_lines)(middle.lines().count()));
            self.block(&callout(&head, &self.quoted().message(middle, Headings::Escape)));
            self.block(&self.escaper.message(closing, Headings::Escape));
        }
    }

    pub(super) fn command(&self, Command { name, arguments }: &Command) -> String {
        format!("{} {}", self.escaper.span(name), self.escaper.inline(arguments))
            .trim_end()
            .to_owned()
    }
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
