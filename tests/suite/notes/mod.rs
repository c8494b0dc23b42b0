//! What a note looks like, and how the user's edits are kept.

mod edits;
pub mod golden;
mod look;
mod overview;
mod random_play;
mod summaries;
