//! A prompt that nobody typed, such as a message from another agent. A note shows it as a callout
//! if it has text, and else as one line in italics.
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

/// The callout starts collapsed if the prompt has more bytes than this.
const MAX_EXPANDED_BYTES: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutomaticPrompt {
    pub sender: Sender,
    /// The name of the agent or the schedule. For background work, it is a summary of what has
    /// finished.
    pub name: String,
    /// The prompt, as Markdown that is already escaped. It may be empty.
    pub text: String,
}

/// What sent an automatic prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Agent,
    /// The agent's program sent the prompt, on a timer or to keep the model working.
    Schedule,
    /// Work that ran in the background, such as a build, has finished.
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
    pub(super) fn from_leading_emoji(text: &str) -> Option<Self> {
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
        let opening = if self.text.len() > MAX_EXPANDED_BYTES { "[!quote]- " } else { "[!quote] " };
        Callout::new(opening, &(label + &name), &self.text).print()
    }

    pub fn parse(block: &str) -> Option<Self> {
        let first_line = block.lines().next()?;
        let title = match first_line.strip_prefix(['*', '_']) {
            Some(italics) => italics,
            None => title_in(unquote(first_line))?,
        };
        let sender = Sender::from_leading_emoji(title)?;
        let name = title.split_once(": ").map_or("", |(_, name)| name);
        Some(Self { sender, name: unescape(name), text: content_of(block) })
    }
}
