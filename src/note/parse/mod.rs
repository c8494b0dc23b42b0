//! Reads a note's text back as exchanges, as the user has left it, in format v1 or v2.

mod blocks;
mod body;
mod decisions;
mod exchange;
mod heading;
mod overview;
mod plain;
mod plan;
mod session_note;
mod tool_line;

pub use self::blocks::{Block, Kind, blocks, own_words};
pub use self::body::{Body, exchanges};
pub use self::decisions::Decision;
pub use self::exchange::{Exchange, is_remark, outcome, outcome_property};
pub use self::heading::{Speaker, first_turn, headings};
pub use self::overview::{Overview, Summary};
pub use self::plain::{gist, plain_line, plain_text};
pub use self::session_note::{SessionNote, branches_of, time_of};
pub use self::tool_line::ToolLine;
use super::marker;

pub fn has_turns(body: &str) -> bool {
    first_turn(body) < body.len() || has_marker(body)
}

pub fn has_marker(text: &str) -> bool {
    marker::find_all(text).next().is_some()
}

/// Whether a title is only the start of this request, in which a slash command is code.
pub fn is_made_from(title: &str, request: &str) -> bool {
    request.replace('`', "").starts_with(&title.trim_end_matches('…').replace('`', ""))
}
