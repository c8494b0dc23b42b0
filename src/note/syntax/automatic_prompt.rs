//! A prompt that nobody typed. It is a callout if it has words, and else a line in italics.
//!
//! ```text
//! > [!quote] 💬 From another agent: reviewer
//! > The tests fail on Windows.
//!
//! *🔔 In the background*: The build has finished
//! ```

use super::callout::{Callout, content_of, title_in, unquote};
use crate::note::escape::{Escaper, unescape};
use crate::note::labels::Labels;

/// A prompt of more bytes is folded.
const LONGEST_OPEN: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutomaticPrompt {
    pub sender: Sender,
    /// The name of the agent or the schedule, or the client's summary of the background work.
    pub name: String,
    /// The prompt as the note's Markdown.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Agent,
    Schedule,
    Background,
}

impl Sender {
    fn emoji(self) -> &'static str {
        match self {
            Self::Agent => "💬",
            Self::Schedule => "⏰",
            Self::Background => "🔔",
        }
    }

    fn label(self, labels: &Labels) -> &'static str {
        match self {
            Self::Agent => labels.from_agent,
            Self::Schedule => labels.scheduled,
            Self::Background => labels.background,
        }
    }

    /// Returns the sender whose emoji a text starts with.
    pub(super) fn starting(text: &str) -> Option<Self> {
        let senders = [Self::Agent, Self::Schedule, Self::Background];
        senders.into_iter().find(|sender| text.starts_with(sender.emoji()))
    }
}

impl AutomaticPrompt {
    pub fn print(&self, escaper: Escaper, labels: &Labels) -> String {
        let label = format!("{} {}", self.sender.emoji(), self.sender.label(labels));
        let mut name = escaper.inline(&self.name);
        if !name.is_empty() {
            name.insert_str(0, ": ");
        }
        if self.text.is_empty() {
            return format!("*{label}*{name}");
        }
        let opening = if self.text.len() > LONGEST_OPEN { "[!quote]- " } else { "[!quote] " };
        Callout::new(opening, &(label + &name), &self.text).print()
    }

    pub fn parse(block: &str) -> Option<Self> {
        let first_line = block.lines().next()?;
        let title = match first_line.strip_prefix(['*', '_']) {
            Some(italics) => italics,
            None => title_in(unquote(first_line))?,
        };
        let sender = Sender::starting(title)?;
        let name = title.split_once(": ").map_or("", |(_, name)| name);
        Some(Self { sender, name: unescape(name), text: content_of(block) })
    }
}
