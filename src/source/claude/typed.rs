//! Reads a record in the user's role into prompts: words, pastes, commands and attachments.

use super::fields::Block;
use super::sender::{self, Sender};
use crate::session::{Command, Origin, Part, SessionId};
use crate::source::{Extras, spans, values};
use crate::text::element::opening_tag;

const INTERRUPTED: &str = "[Request interrupted by user";
const PLAN_HANDOVER: &str = "Implement the following plan:";
const PLAN_FOOTER: &str = "\nIf you need specific details from before exiting plan mode";
const TEAM_HINT: &str = "If this plan can be broken down into multiple independent tasks";
const BEFORE_PLAN_FEEDBACK: &str = "User feedback on this plan:";

/// A block that opens with one of these is the client's from end to end.
const CLIENT_SENTENCES: [&str; 3] = [
    "Caveat: The messages below were generated",
    "Operation stopped by hook:",
    "This session is being continued from a previous conversation that ran out",
];

/// These are the client's only when just a name follows, since users also paste them to ask why.
const CLIENT_ERRORS: [&str; 2] = ["Unknown slash command: ", "Unknown skill: "];
const SHELL_ENDINGS: [&str; 3] = ["</bash-input>", "</bash-stdout>", "</bash-stderr>"];
/// Any more stay in the text, because each may take a search to its end.
const MOST_PASTES: usize = 64;

#[derive(Default)]
pub struct Typed {
    pub prompts: Vec<(Origin, Vec<Part>)>,
    /// A command whose name came first, which is how the client records its own.
    pub built_in: Option<Box<Command>>,
    /// The output of such a command.
    pub is_command_output: bool,
    pub interrupted: bool,
    /// The session whose plan is handed over.
    pub planned_in: Option<Box<SessionId>>,
}

pub fn read(blocks: &[Block<'_>], sender: &Sender, extras: Extras) -> Typed {
    let mut typed = Typed::default();
    for block in blocks {
        if let Some(text) = block.text.text() {
            typed.add(&spans::without_injected(&text), sender);
        } else if matches!(sender, Sender::Human | Sender::Unstated | Sender::Channel) {
            attachment(block, extras).into_iter().for_each(|part| typed.push(part));
        }
    }
    typed
}

fn attachment(block: &Block<'_>, extras: Extras) -> Option<Part> {
    if block.kind.is("document") {
        return Some(Part::Document(block.title.string()));
    }
    let image = || {
        let [media_type, data] = block.source.pick(["media_type", "data"]);
        values::image(&media_type.string(), &data.bytes())
    };
    block.kind.is("image").then(|| Part::Image(extras.images.then(image).flatten()))
}

impl Typed {
    pub fn is_the_users(&self) -> bool {
        self.prompts.iter().any(|(origin, _)| *origin == Origin::User)
    }

    /// Adds to the user's prompt.
    fn push(&mut self, part: Part) {
        match self.prompts.last_mut() {
            Some((Origin::User, parts)) => parts.push(part),
            _ => self.prompts.push((Origin::User, vec![part])),
        }
    }

    fn add(&mut self, text: &str, sender: &Sender) {
        let text = sender::without_context(text);
        let Some(messages) = sender::messages(text, sender) else {
            return self.add_typed(text, *sender == Sender::Human);
        };
        for (origin, words) in messages {
            if origin == Origin::User {
                self.add_text(&words);
            } else {
                let words = (!words.is_empty()).then_some(Part::Text(words));
                self.prompts.push((origin, Vec::from_iter(words)));
            }
        }
    }

    fn add_typed(&mut self, mut text: &str, is_human: bool) {
        if let Some((_, rest)) =
            text.strip_prefix(INTERRUPTED).and_then(|rest| rest.split_once(']'))
        {
            self.interrupted = true;
            text = rest.trim_start();
        }
        let inside = |tag| spans::inside(text, tag).map(|inner| inner.trim().to_owned());
        match opening_tag(text) {
            Some(tag @ ("command-name" | "command-message"))
                if text.contains("</command-name>") =>
            {
                let name = inside("command-name").unwrap_or_default();
                let name = format!("/{}", name.trim_start_matches('/'));
                let command =
                    Command { name, arguments: inside("command-args").unwrap_or_default() };
                if tag == "command-name" && !is_human {
                    self.built_in = Some(Box::new(command));
                } else {
                    self.push(Part::Command(command));
                }
            }
            Some("command-message") if !is_human => {}
            Some(tag @ "bash-input") if SHELL_ENDINGS.iter().any(|end| text.ends_with(end)) => {
                self.push(Part::Shell(inside(tag).unwrap_or_default()));
            }
            Some(tag @ "user-memory-input") if text.ends_with("</user-memory-input>") => {
                self.add_text(&inside(tag).unwrap_or_default());
            }
            Some("local-command-stdout" | "local-command-stderr")
                if !is_human && let Some((_, end)) = text.rsplit_once("</local-command-") =>
            {
                self.is_command_output = true;
                // The user's next words can share the block.
                self.add_prose(end.split_once('>').map_or("", |(_, rest)| rest));
            }
            _ if !is_human && is_client_sentence(text) => {}
            _ => self.add_prose(text),
        }
    }

    fn add_prose(&mut self, mut text: &str) {
        if let Some(plan) =
            text.strip_prefix(PLAN_HANDOVER).filter(|plan| plan.trim().contains('\n'))
        {
            return self.add_handover(plan);
        }
        for _ in 0..MOST_PASTES {
            let Some((before, paste, after)) = split_paste(text) else { break };
            self.add_text(before);
            self.push(Part::Paste(paste.trim_matches(['\r', '\n']).to_owned()));
            text = after;
        }
        self.add_text(text);
    }

    /// Takes a plan, less the footer that the client adds for the model.
    fn add_handover(&mut self, text: &str) {
        let (plan, footer) = text.rsplit_once(PLAN_FOOTER).unwrap_or((text, ""));
        let (line, rest) = footer.split_once('\n').unwrap_or((footer, ""));
        let file = line.trim_end().rsplit(['/', '\\']).next().and_then(|f| f.split('.').next());
        self.planned_in = file.and_then(SessionId::from_uuid).map(Box::new);
        self.add_text(PLAN_HANDOVER);
        self.push(Part::Plan(plan.trim().to_owned()));
        let rest: Vec<_> = rest.lines().filter(|line| !line.starts_with(TEAM_HINT)).collect();
        self.add_text(rest.join("\n").trim().trim_start_matches(BEFORE_PLAN_FEEDBACK));
    }

    fn add_text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(Part::Text(text.trim().to_owned()));
        }
    }
}

fn is_client_sentence(text: &str) -> bool {
    let name = CLIENT_ERRORS.iter().find_map(|start| text.strip_prefix(start));
    name.is_some_and(|name| !name.contains(char::is_whitespace))
        || CLIENT_SENTENCES.iter().any(|start| text.starts_with(start))
}

/// Splits around the first `<pasted_content id="x">…</pasted_content id="x">`.
fn split_paste(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("<pasted_content")?;
    let (attributes, rest) = rest.split_once('>')?;
    let (paste, after) = rest
        .split_once(&format!("</pasted_content{attributes}>"))
        .or_else(|| rest.split_once("</pasted_content>"))?;
    Some((before, paste, after))
}
