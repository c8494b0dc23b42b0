//! Writes the parts of a prompt into a note: typed text, pastes, plans, commands and attachments.
//!
//! To fold text is to put it into a callout (an Obsidian quote box) that starts collapsed.

use super::Conversation;
use crate::note::escape::Headings;
use crate::note::labels::PASTE_CALLOUT;
use crate::note::syntax::{AutomaticPrompt, Callout, MarkLine, Sender};
use crate::session::{Part, SlashCommand, Verdict};
use crate::text;

/// A paste of more lines than this is folded.
const MAX_UNFOLDED_PASTE_LINES: usize = 20;
/// Typed text of more lines than this has its middle folded. See [`LongPrompt`].
const MAX_UNFOLDED_PROMPT_LINES: usize = 60;
/// At most this many lines at the start of a long prompt stay visible.
const MAX_OPENING_LINES: usize = 8;
/// The last paragraph of a long prompt can stay visible only if it has at most this many lines.
const MAX_CLOSING_LINES: usize = 3;
/// The name of an automatic prompt's sender is cut to this many characters.
const MAX_SENDER_CHARS: usize = 120;
/// A slash command's arguments get a paragraph of their own if they have at least this many bytes,
/// or more than one line.
const MIN_BYTES_FOR_OWN_PARAGRAPH: usize = 200;

impl Conversation<'_> {
    pub(super) fn write_parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Text(words) => self.write_typed_text(words),
                Part::Paste(paste) => self.write_paste(paste),
                Part::Plan(plan) => self.write_block(&self.plan_callout(plan, Verdict::Approved)),
                Part::Command(command) => self.write_slash_command(command),
                Part::Shell(command) => self.write_shell_command(command),
                Part::Image(Some(image)) => {
                    self.write_attachment_line(&MarkLine::SavedImage(image.file_name.clone()));
                }
                Part::Image(None) => self.write_attachment_line(&MarkLine::Image),
                Part::Document(name) => {
                    self.write_attachment_line(&MarkLine::Document(name.clone()))
                }
            }
        }
    }

    /// Writes a prompt that the user did not type, under the Assistant heading. It came from
    /// another agent, a schedule or a background task, and `name` says which one.
    pub(super) fn write_automatic_prompt(&mut self, sender: Sender, name: &str, parts: &[Part]) {
        let mut content = self.for_callout();
        content.write_parts(parts);
        let name = text::shorten(name, MAX_SENDER_CHARS);
        let prompt = AutomaticPrompt { sender, name, text: content.text };
        self.write_as_assistant(&prompt.print(self.escaper, self.labels));
    }

    /// Writes text that the user typed, and folds its middle if it is long.
    fn write_typed_text(&mut self, words: &str) {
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

    /// Writes pasted text as a code block. The block is folded if it is long, or if this
    /// conversation is itself inside a callout.
    fn write_paste(&mut self, paste: &str) {
        let code = self.escaper.fenced(paste, "text");
        let lines = paste.lines().count();
        if lines <= MAX_UNFOLDED_PASTE_LINES && !self.escaper.quoted {
            self.write_block(&code);
        } else {
            let title = (self.labels.pasted_lines)(lines);
            self.write_block(&Callout::new(PASTE_CALLOUT, &title, &code).print());
        }
    }

    fn write_slash_command(&mut self, command: &SlashCommand) {
        if command.arguments.len() < MIN_BYTES_FOR_OWN_PARAGRAPH
            && !command.arguments.contains('\n')
        {
            self.write_block(&self.escaper.code_and_words(&command.name, &command.arguments));
        } else {
            self.write_block(&self.escaper.span(&command.name));
            self.write_typed_text(&command.arguments);
        }
    }

    /// Writes a shell command that the user ran from the agent's prompt by typing `!` before it.
    fn write_shell_command(&mut self, command: &str) {
        let typed = format!("! {command}");
        if command.contains('\n') {
            self.write_block(&self.escaper.fenced(&typed, "sh"));
        } else {
            self.write_block(&self.escaper.span(&typed));
        }
    }

    /// Writes the line that stands for an attached image or document.
    fn write_attachment_line(&mut self, mark: &MarkLine) {
        self.write_block(&mark.print(self.escaper, self.labels));
    }
}

/// A long prompt, split into three pieces. No split falls within a fenced code block.
struct LongPrompt<'a> {
    /// The first few lines, which stay visible.
    opening: &'a str,
    /// The piece that is folded.
    middle: &'a str,
    /// A short last paragraph, or an empty string. It stays visible, because it often holds the
    /// question about what was pasted before it.
    closing: &'a str,
}

impl<'a> LongPrompt<'a> {
    /// Returns `None` for a prompt that is short enough to be shown whole.
    fn split(words: &'a str) -> Option<Self> {
        if memchr::memchr_iter(b'\n', words.as_bytes()).count() < MAX_UNFOLDED_PROMPT_LINES {
            return None;
        }
        let first_lines = text::whole_lines(words).take(MAX_OPENING_LINES);
        let len_before_code = first_lines.take_while(|line| !has_fence(line)).map(str::len).sum();
        let paragraph_end = words[..len_before_code].rfind("\n\n").unwrap_or(len_before_code);
        let (opening, rest) = words.split_at(paragraph_end);

        let fences_are_closed = rest.lines().filter(|line| has_fence(line)).count() % 2 == 0;
        if fences_are_closed
            && let Some((middle, closing)) = rest.rsplit_once("\n\n")
            && !has_fence(closing)
            && closing.lines().count() <= MAX_CLOSING_LINES
            && !middle.trim().is_empty()
        {
            return Some(Self { opening, middle: middle.trim(), closing });
        }
        Some(Self { opening, middle: rest.trim(), closing: "" })
    }
}

/// Tells whether the text holds three backticks or three tildes in a row, which may open or close a
/// code block.
fn has_fence(text: &str) -> bool {
    let mut marks = memchr::memchr2_iter(b'`', b'~', text.as_bytes());
    marks.any(|at| text[at..].starts_with("```") || text[at..].starts_with("~~~"))
}
