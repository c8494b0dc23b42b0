//! Writes the parts of a prompt: words, pastes, commands and images.

use super::Conversation;
use crate::note::escape::Headings;
use crate::note::labels::PASTE_CALLOUT;
use crate::note::syntax::{AutomaticPrompt, Callout, MarkLine, Sender};
use crate::session::{Part, SlashCommand, Verdict};
use crate::text;

/// A paste of more lines than this is folded into a collapsed callout.
const LONGEST_OPEN_PASTE: usize = 20;
/// Of a prompt of more lines, only the opening and a closing remark stay open.
const LONGEST_OPEN_PROMPT: usize = 60;
const MOST_OPENING_LINES: usize = 8;
const MOST_CLOSING_LINES: usize = 3;
const LONGEST_SENDER: usize = 120;
/// A slash command's arguments get a paragraph of their own from this many bytes on.
const SHORTEST_PARAGRAPH: usize = 200;

impl Conversation<'_> {
    pub(super) fn write_parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Text(words) => self.write_words(words),
                Part::Paste(paste) => self.write_paste(paste),
                Part::Plan(plan) => self.write_block(&self.plan(plan, Verdict::Approved)),
                Part::Command(command) => self.write_slash_command(command),
                Part::Shell(command) => self.write_shell_command(command),
                Part::Image(Some(image)) => {
                    self.write_mark(&MarkLine::SavedImage(image.file_name.clone()));
                }
                Part::Image(None) => self.write_mark(&MarkLine::Image),
                Part::Document(name) => self.write_mark(&MarkLine::Document(name.clone())),
            }
        }
    }

    pub(super) fn write_automatic_prompt(&mut self, sender: Sender, name: &str, parts: &[Part]) {
        let mut content = self.for_callout();
        content.write_parts(parts);
        let name = text::shorten(name, LONGEST_SENDER);
        let prompt = AutomaticPrompt { sender, name, text: content.text };
        self.write_as_assistant(&prompt.print(self.escaper, self.labels));
    }

    fn write_words(&mut self, words: &str) {
        let Some(prompt) = LongPrompt::split(words) else {
            self.write_block(&self.escaper.message(words, Headings::Escape));
            return;
        };
        self.write_block(&self.escaper.message(prompt.opening, Headings::Escape));
        if !prompt.middle.is_empty() {
            let title = (self.labels.more_lines)(prompt.middle.lines().count());
            let middle = self.escaper.within_quote().message(prompt.middle, Headings::Escape);
            self.write_block(&Callout::new(PASTE_CALLOUT, &title, &middle).print());
        }
        self.write_block(&self.escaper.message(prompt.closing, Headings::Escape));
    }

    fn write_paste(&mut self, paste: &str) {
        let code = self.escaper.fenced(paste, "text");
        let lines = paste.lines().count();
        if lines <= LONGEST_OPEN_PASTE && !self.escaper.quoted {
            self.write_block(&code);
        } else {
            let title = (self.labels.pasted_lines)(lines);
            self.write_block(&Callout::new(PASTE_CALLOUT, &title, &code).print());
        }
    }

    fn write_slash_command(&mut self, command: &SlashCommand) {
        if command.arguments.len() < SHORTEST_PARAGRAPH && !command.arguments.contains('\n') {
            self.write_block(&self.escaper.code_and_words(&command.name, &command.arguments));
        } else {
            self.write_block(&self.escaper.span(&command.name));
            self.write_words(&command.arguments);
        }
    }

    fn write_shell_command(&mut self, command: &str) {
        let typed = format!("! {command}");
        if command.contains('\n') {
            self.write_block(&self.escaper.fenced(&typed, "sh"));
        } else {
            self.write_block(&self.escaper.span(&typed));
        }
    }

    fn write_mark(&mut self, mark: &MarkLine) {
        self.write_block(&mark.print(self.escaper, self.labels));
    }
}

/// A prompt whose middle is folded. No cut falls within a code block.
struct LongPrompt<'a> {
    opening: &'a str,
    middle: &'a str,
    /// A short last paragraph, which often holds the question about what was pasted before it.
    closing: &'a str,
}

impl<'a> LongPrompt<'a> {
    /// Returns `None` for a prompt that is short enough to stay open.
    fn split(words: &'a str) -> Option<Self> {
        if memchr::memchr_iter(b'\n', words.as_bytes()).count() < LONGEST_OPEN_PROMPT {
            return None;
        }
        let first_lines = text::whole_lines(words).take(MOST_OPENING_LINES);
        let before_code = first_lines.take_while(|line| !has_fence(line)).map(str::len).sum();
        let paragraph_end = words[..before_code].rfind("\n\n").unwrap_or(before_code);
        let (opening, rest) = words.split_at(paragraph_end);

        let fences_are_closed = rest.lines().filter(|line| has_fence(line)).count() % 2 == 0;
        if fences_are_closed
            && let Some((middle, closing)) = rest.rsplit_once("\n\n")
            && !has_fence(closing)
            && closing.lines().count() <= MOST_CLOSING_LINES
            && !middle.trim().is_empty()
        {
            return Some(Self { opening, middle: middle.trim(), closing });
        }
        Some(Self { opening, middle: rest.trim(), closing: "" })
    }
}

fn has_fence(text: &str) -> bool {
    let mut marks = memchr::memchr2_iter(b'`', b'~', text.as_bytes());
    marks.any(|at| text[at..].starts_with("```") || text[at..].starts_with("~~~"))
}
