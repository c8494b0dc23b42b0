//! A session as an Obsidian note: rendering it, reading it back and merging the user's edits.
//!
//! - `syntax` prints and parses each construct of a note, such as the line for a tool call.
//! - `model` reads a note as YAML properties and exchanges, each a prompt with its response.
//! - `summary` judges what matters in a session: its title, its outcome and its decisions.
//! - `render` writes a session as Markdown.
//! - `merge` brings an existing note up to date with its session, and keeps the user's edits.
//!
//! This module touches no file and no clock. Its only outside input is the system's time zone,
//! which is used if the settings name no zone. `docs/note-format.md` describes the format.

mod document;
pub mod escape;
mod frontmatter;
mod key;
pub mod labels;
mod link;
mod merge;
mod model;
pub mod name;
mod render;
pub mod summary;
mod syntax;
pub mod yaml;

pub use self::document::{Existing, Note};
pub use self::frontmatter::{Frontmatter, Property};
pub use self::key::{Form, Key};
pub use self::link::{NoteLink, SessionLinks};
pub use self::merge::{Merger, Rebuild, ScrubScope};
pub use self::model::{
    Arrival, Body, CallPosition, Exchange, Message, SessionNote, Step, Voice, has_marker, has_turns,
};
pub use self::render::Renderer;
pub use self::summary::{Decision, Summary, TurnSummary, is_made_from};
pub use self::syntax::{
    Block, BlockKind, Fence, MarkLine, PlanCallout, QuestionCallout, Speaker, Target, ToolLine,
    blocks, first_turn, message_heading, own_words, plain_line, plain_text, prose_lines,
    without_links,
};
