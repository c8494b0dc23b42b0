//! What a note looks like, and how the user's edits are kept.

mod edits;
mod glance;
pub mod golden;
mod look;
mod random_play;
