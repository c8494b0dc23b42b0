//! Sets sessnote up in other programs, and checks that set-up: the agents' hooks and skills,
//! Obsidian's list of vaults, and the system's scheduler.

pub mod agent;
pub mod config_edit;
pub mod doctor;
pub mod extension;
mod file_edit;
mod generated;
pub mod hook_file;
pub mod programs;
pub mod schedule;
mod shell_line;
pub mod skill;
pub mod vaults;

use std::path::PathBuf;

use anyhow::Result;

pub use self::file_edit::FileEdit;
pub use self::generated::Condition;

/// A change that has been worked out but not yet made.
pub trait Change {
    /// Names the file or the service that the change is made to.
    fn place(&self) -> String;

    /// Describes the change, a line to each step. It has no steps if it changes nothing.
    fn steps(&self) -> &[String];

    /// Makes the change, and returns where the old content was saved.
    fn apply(&self) -> Result<Option<PathBuf>>;
}
