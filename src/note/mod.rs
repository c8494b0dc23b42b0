//! A session as an Obsidian note: rendering it, reading it back and merging the user's edits.
//!
//! It touches no file and no clock. Its only outside input is the system's time zone, where the
//! settings name none. The format is described in `docs/note-format.md`.

mod callout;
mod document;
pub mod escape;
mod frontmatter;
pub mod labels;
mod marker;
mod merge;
pub mod name;
pub mod parse;
pub mod properties;
mod render;
pub mod yaml;

pub use self::document::{Existing, Note};
pub use self::frontmatter::Frontmatter;
pub use self::merge::{Merger, Rebuild};
pub use self::render::Renderer;
