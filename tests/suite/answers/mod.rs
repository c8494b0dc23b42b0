//! `search`, `show`, `log`, project notes and the recall digest.

mod asking;
mod log;
mod project_notes;
mod recall;
#[cfg(unix)]
mod screens;
mod search;
