//! Reads the content of a record that has the role `user` into prompts. A prompt consists of parts:
//! typed text, pasted text, commands and attachments.
//!
//! Claude Code, "the client" below, also uses that role for text of its own and for messages from
//! other agents. A record's content is a list of blocks, each a text, an image or a document.

use super::fields::ContentBlock;
use super::sender::{self, RecordSender};
use crate::path;
use crate::session::{Origin, Part, SessionId, SlashCommand};
use crate::source::{Extras, spans, values};
use crate::text::element::opening_tag;

/// The start of the text that the client records when the user stops the model.
const INTERRUPTED: &str = "[Request interrupted by user";
/// When the user approves a plan and clears the context, the client starts a new session with a
/// prompt of its own: this line, the plan, and a footer.
const PLAN_PROMPT_START: &str = "Implement the following plan:";
/// The start of the footer that follows the plan in such a prompt.
const PLAN_FOOTER: &str = "\nIf you need specific details from before exiting plan mode";
/// The start of a line in that footer which advises the model to use a team of agents.
const TEAM_HINT: &str = "If this plan can be broken down into multiple independent tasks";
/// In that footer, the user's own comments on the plan follow this label.
const BEFORE_PLAN_FEEDBACK: &str = "User feedback on this plan:";

/// A block that starts with one of these is dropped as the client's own, unless the record names a
/// human as its sender.
const CLIENT_SENTENCES: [&str; 3] = [
    "Caveat: The messages below were generated",
    "Operation stopped by hook:",
    "This session is being continued from a previous conversation that ran out",
];

/// These errors are dropped only if nothing but a name follows, as in `Unknown skill: foo`. With
/// more words, the user has probably pasted the error to ask about it.
const CLIENT_ERRORS: [&str; 2] = ["Unknown slash command: ", "Unknown skill: "];
/// The record of a shell command that the user ran with `!` ends in one of these tags.
const SHELL_CLOSING_TAGS: [&str; 3] = ["</bash-input>", "</bash-stdout>", "</bash-stderr>"];
/// At most this many pastes are split out of one text, because finding the end of each may take a
/// scan of the whole text. Any further pastes stay in the text.
const MAX_PASTES: usize = 64;

#[derive(Default)]
pub struct UserContent {
    /// The prompts in the record, each with who sent it.
    pub prompts: Vec<(Origin, Vec<Part>)>,
    /// A slash command that seems to be built into the client, such as `/model`. The sign is that
    /// its record names no human sender and its text starts with `<command-name>`. A custom
    /// command's text starts with `<command-message>`.
    pub built_in: Option<Box<SlashCommand>>,
    /// The record holds the output of a built-in slash command.
    pub is_command_output: bool,
    /// The record says that the user stopped the model.
    pub interrupted: bool,
    /// The session that made the plan, if this prompt asks to implement one.
    pub planned_in: Option<Box<SessionId>>,
}

impl UserContent {
    /// Reads a record's blocks. An image's data is kept only if `extras.images` is set.
    pub fn read(blocks: &[ContentBlock<'_>], sender: &RecordSender, extras: Extras) -> Self {
        let mut content = Self::default();
        let may_attach =
            matches!(sender, RecordSender::Human | RecordSender::Unstated | RecordSender::Channel);
        for block in blocks {
            if let Some(text) = block.text.text() {
                content.add_block(&spans::without_injected(&text), sender);
            } else if may_attach && let Some(part) = attachment(block, extras) {
                content.push(part);
            }
        }
        content
    }

    /// Tells whether any of the prompts comes from the user.
    pub fn is_the_users(&self) -> bool {
        self.prompts.iter().any(|(origin, _)| *origin == Origin::User)
    }

    /// Adds a part to the last prompt if that is the user's, and otherwise starts a prompt of the
    /// user.
    fn push(&mut self, part: Part) {
        match self.prompts.last_mut() {
            Some((Origin::User, parts)) => parts.push(part),
            _ => self.prompts.push((Origin::User, vec![part])),
        }
    }

    fn add_block(&mut self, text: &str, sender: &RecordSender) {
        let text = sender::without_context(text);
        let Some(messages) = sender::messages(text, sender) else {
            self.add_typed(text, *sender == RecordSender::Human);
            return;
        };
        for (origin, words) in messages {
            if origin == Origin::User {
                self.add_text(&words);
            } else if words.is_empty() {
                self.prompts.push((origin, Vec::new()));
            } else {
                self.prompts.push((origin, vec![Part::Text(words)]));
            }
        }
    }

    /// Adds a text that the user may have typed. `is_human` means that the record names a human as
    /// its sender. If it is false, the text may instead be the client's own, such as
    /// `<local-command-stdout>`.
    fn add_typed(&mut self, mut text: &str, is_human: bool) {
        if let Some(notice) = text.strip_prefix(INTERRUPTED)
            && let Some((_, rest)) = notice.split_once(']')
        {
            self.interrupted = true;
            text = rest.trim_start();
        }
        match opening_tag(text) {
            Some(tag @ ("command-name" | "command-message"))
                if text.contains("</command-name>") =>
            {
                let name = format!("/{}", inside(text, "command-name").trim_start_matches('/'));
                let command =
                    SlashCommand { name, arguments: inside(text, "command-args").to_owned() };
                if tag == "command-name" && !is_human {
                    self.built_in = Some(Box::new(command));
                } else {
                    self.push(Part::Command(command));
                }
            }
            Some("command-message") if !is_human => {}
            Some(tag @ "bash-input")
                if SHELL_CLOSING_TAGS.iter().any(|end| text.ends_with(end)) =>
            {
                self.push(Part::Shell(inside(text, tag).to_owned()));
            }
            Some(tag @ "user-memory-input") if text.ends_with("</user-memory-input>") => {
                self.add_text(inside(text, tag));
            }
            Some("local-command-stdout" | "local-command-stderr")
                if !is_human && let Some((_, end)) = text.rsplit_once("</local-command-") =>
            {
                self.is_command_output = true;
                // The user's next message can follow the closing tag in the same block.
                if let Some((_, next_words)) = end.split_once('>') {
                    self.add_prose(next_words);
                }
            }
            _ if !is_human && is_client_sentence(text) => {}
            _ => self.add_prose(text),
        }
    }

    /// Adds a text that is not a command, and splits a plan or any pastes out of it as separate
    /// parts.
    fn add_prose(&mut self, mut text: &str) {
        if let Some(plan) = text.strip_prefix(PLAN_PROMPT_START)
            && plan.trim().contains('\n')
        {
            self.add_plan_prompt(plan);
            return;
        }
        for _ in 0..MAX_PASTES {
            let Some((before, paste, after)) = split_paste(text) else { break };
            self.add_text(before);
            self.push(Part::Paste(paste.trim_matches(['\r', '\n']).to_owned()));
            text = after;
        }
        self.add_text(text);
    }

    /// Adds [`PLAN_PROMPT_START`], and then the plan and the user's feedback from `text`, which is
    /// what followed that line. The rest of the footer is meant for the model, and is not added.
    fn add_plan_prompt(&mut self, text: &str) {
        let (plan, footer) = text.rsplit_once(PLAN_FOOTER).unwrap_or((text, ""));
        // The footer's first line ends in the path of the planning session's transcript.
        let (first_line, rest) = footer.split_once('\n').unwrap_or((footer, ""));
        let file_stem = path::file_name(first_line.trim_end()).split('.').next();
        self.planned_in = file_stem.and_then(SessionId::from_uuid).map(Box::new);
        self.add_text(PLAN_PROMPT_START);
        self.push(Part::Plan(plan.trim().to_owned()));
        let feedback: Vec<_> = rest.lines().filter(|line| !line.starts_with(TEAM_HINT)).collect();
        self.add_text(feedback.join("\n").trim().trim_start_matches(BEFORE_PLAN_FEEDBACK));
    }

    fn add_text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(Part::Text(text.trim().to_owned()));
        }
    }
}

/// Returns the part for a document or an image, or `None` for any other block.
fn attachment(block: &ContentBlock<'_>, extras: Extras) -> Option<Part> {
    match &*block.kind.bytes() {
        b"document" => Some(Part::Document(block.title.string())),
        b"image" if extras.images => {
            let [media_type, data] = block.source.pick(["media_type", "data"]);
            Some(Part::Image(values::image(&media_type.string(), &data.bytes())))
        }
        b"image" => Some(Part::Image(None)),
        _ => None,
    }
}

/// Returns the trimmed text between `<tag>` and `</tag>`, or an empty string if there is none.
fn inside<'a>(text: &'a str, tag: &str) -> &'a str {
    spans::inside(text, tag).unwrap_or_default().trim()
}

/// Tells whether the client wrote `text`, going by [`CLIENT_ERRORS`] and [`CLIENT_SENTENCES`].
fn is_client_sentence(text: &str) -> bool {
    let name = CLIENT_ERRORS.iter().find_map(|start| text.strip_prefix(start));
    name.is_some_and(|name| !name.contains(char::is_whitespace))
        || CLIENT_SENTENCES.iter().any(|start| text.starts_with(start))
}

/// Returns the text before, inside and after the first `<pasted_content id="x">…</pasted_content
/// id="x">`.
fn split_paste(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("<pasted_content")?;
    let (attributes, rest) = rest.split_once('>')?;
    let (paste, after) = rest
        .split_once(&format!("</pasted_content{attributes}>"))
        .or_else(|| rest.split_once("</pasted_content>"))?;
    Some((before, paste, after))
}
