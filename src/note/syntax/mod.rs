//! The constructs of a note, such as a heading, a callout or the line for a tool call. Each is
//! printed and parsed by one type, in a file of its own.
//!
//! In these types, a one-line field holds plain text, which is escaped when it is printed. A field
//! that can have several paragraphs, such as a plan's text, usually holds Markdown that is already
//! escaped. The parsers also read what earlier releases printed, and notes that a Markdown
//! formatter has changed.

mod automatic_prompt;
mod block;
mod callout;
mod fence;
mod heading;
mod info_callout;
mod mark_line;
pub mod marker;
mod plain;
mod plan;
mod question;
mod tool_line;

pub use self::automatic_prompt::{AutomaticPrompt, Sender};
pub use self::block::{Block, BlockKind, blocks, own_words};
pub use self::callout::{Callout, quote};
pub use self::fence::Fence;
pub use self::heading::{
    FoundHeading, Speaker, TurnHeading, find_headings, first_turn, speaker_label,
};
pub use self::info_callout::{InfoCallout, InfoRow};
pub use self::mark_line::MarkLine;
pub use self::plain::{
    is_prose, message_heading, plain_line, plain_text, prose_lines, without_links,
};
pub use self::plan::{PlanCallout, split_plan_heading};
pub use self::question::QuestionCallout;
pub use self::tool_line::{Target, ToolLine, print_counts};

#[cfg(test)]
mod tests;
