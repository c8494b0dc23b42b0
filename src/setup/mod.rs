//! Other programs' settings: the agents' hooks, Obsidian's vault list and the scheduler.

pub mod config_edit;
pub mod doctor;
mod edit;
pub mod hooks;
pub mod programs;
pub mod schedule;
pub mod vaults;

use std::path::PathBuf;

use anyhow::Result;

pub use self::edit::Edit;

/// A change that has been worked out but not yet made.
pub trait Change {
    /// The file or the service that it is made to.
    fn place(&self) -> String;

    /// What changes, a line each. Empty if nothing does.
    fn steps(&self) -> &[String];

    /// Makes the change, and returns where the old content was saved.
    fn apply(&self) -> Result<Option<PathBuf>>;
}
