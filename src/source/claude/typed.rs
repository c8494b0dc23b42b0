//! Tells the user's words from what the client files under the user's name.

use super::fields::Block;
use crate::session::{Command, Part, SessionId};
use crate::source::json::Json;
use crate::source::{Extras, spans, values};

const INTERRUPTED: &str = "[Request interrupted by user";
const PLAN_HANDOVER: &str = "Implement the following plan:";
const PLAN_FOOTER: &str = "\nIf you need specific details from before exiting plan mode";
const TEAM_HINT: &str = "If this plan can be broken down into multiple independent tasks";
const BEFORE_PLAN_FEEDBACK: &str = "User feedback on this plan:";

/// A block that opens with one of these is the client's from end to end.
const CLIENT_TAGS: [&str; 9] = [
    "local-command-stdout",
    "local-command-stderr",
    "bash-stdout",
    "bash-stderr",
    "bash-notification",
    "task-notification",
    "agent-notification",
    "teammate-message",
    "user-prompt-submit-hook",
];
const CLIENT_SENTENCES: [&str; 3] = [
    "Caveat: The messages below were generated",
    "Operation stopped by hook:",
    "This session is being continued from a previous conversation that ran out",
];

/// The client's only when nothing but a name follows. Users paste them in order to ask.
const CLIENT_ERRORS: [&str; 2] = ["Unknown slash command: ", "Unknown skill: "];
const SHELL_ENDINGS: [&str; 3] = ["</bash-input>", "</bash-stdout>", "</bash-stderr>"];
/// Any more stay in the text, because each may take a search to its end.
const MOST_PASTES: usize = 64;

#[derive(Default)]
pub struct Typed {
    pub parts: Vec<Part>,
    /// A command whose name came first, which is how the client records its own.
    pub built_in: Option<Box<Command>>,
    /// The output of such a command.
    pub is_command_output: bool,
    pub interrupted: bool,
    /// The session whose plan is handed over.
    pub planned_in: Option<Box<SessionId>>,
}

pub fn read(blocks: &[Block<'_>], origin: Json<'_>, extras: Extras) -> Typed {
    let mut typed = Typed::default();
    if origin.is("task-notification") {
        return typed;
    }
    for block in blocks {
        if block.kind.is("image") {
            let [media_type, data] = block.source.pick(["media_type", "data"]);
            let image = extras.images.then(|| values::image(&media_type.string(), &data.bytes()));
            typed.parts.push(Part::Image(image.flatten()));
        } else if let Some(text) = block.text.text() {
            typed.add(&spans::without_injected(&text), origin.is("human"));
        }
    }
    typed
}

/// The client queues notices of its own among the user's messages, as JSON or in a tag.
pub fn is_notice(text: &str) -> bool {
    let is_client_tag = |tag: &str| {
        let is_whole =
            CLIENT_TAGS.contains(&tag) || text.trim_end().ends_with(&format!("</{tag}>"));
        is_whole && tag.contains('-') && !tag.starts_with("command-")
    };
    Json::parse(text.as_bytes()).is_object() || spans::opening_tag(text).is_some_and(is_client_tag)
}

impl Typed {
    fn add(&mut self, text: &str, is_human: bool) {
        let mut text = without_leading_context(text);
        if let Some((_, rest)) =
            text.strip_prefix(INTERRUPTED).and_then(|rest| rest.split_once(']'))
        {
            self.interrupted = true;
            text = rest.trim_start();
        }
        let inside = |tag| spans::inside(text, tag).map(|inner| inner.trim().to_owned());
        match spans::opening_tag(text) {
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
                    self.parts.push(Part::Command(command));
                }
            }
            Some("command-message") if !is_human => {}
            Some(tag @ "bash-input") if SHELL_ENDINGS.iter().any(|end| text.ends_with(end)) => {
                self.parts.extend(inside(tag).map(Part::Shell));
            }
            Some(tag @ "user-memory-input") if text.ends_with("</user-memory-input>") => {
                self.parts.extend(inside(tag).map(Part::Text));
            }
            Some(tag)
                if !is_human
                    && CLIENT_TAGS.contains(&tag)
                    && text.contains(&format!("</{tag}>")) =>
            {
                if tag.starts_with("local-command") {
                    self.is_command_output = true;
                    // The user's next words can share the block.
                    let rest =
                        text.rsplit_once("</local-command-").and_then(|(_, r)| r.split_once('>'));
                    self.add_prose(rest.map_or("", |(_, rest)| rest));
                }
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
            self.parts.push(Part::Paste(paste.trim_matches(['\r', '\n']).to_owned()));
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
        self.parts.push(Part::Plan(plan.trim().to_owned()));
        let rest: Vec<_> = rest.lines().filter(|line| !line.starts_with(TEAM_HINT)).collect();
        self.add_text(rest.join("\n").trim().trim_start_matches(BEFORE_PLAN_FEEDBACK));
    }

    fn add_text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.parts.push(Part::Text(text.trim().to_owned()));
        }
    }
}

fn is_client_sentence(text: &str) -> bool {
    let name = CLIENT_ERRORS.iter().find_map(|start| text.strip_prefix(start));
    name.is_some_and(|name| !name.contains(char::is_whitespace))
        || CLIENT_SENTENCES.iter().any(|start| text.starts_with(start))
}

/// Drops what the editor or the client put before the user's words in the same block.
fn without_leading_context(mut text: &str) -> &str {
    while let Some(tag) = spans::opening_tag(text)
        && (tag.starts_with("ide_") || tag == "local-command-caveat")
        && let Some((_, rest)) = text.split_once(&format!("</{tag}>"))
    {
        text = rest.trim_start();
    }
    text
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
