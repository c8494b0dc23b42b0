//! Sets sessnote up in other programs, and checks that set-up. It edits the coding agents' hooks
//! and skills, the system's scheduler and sessnote's config file, and reads Obsidian's list of
//! vaults.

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
    /// Names the file or the scheduler that is changed, for display to the user.
    fn place(&self) -> String;

    /// Describes the change to the user, with one line for each step. The list is empty if nothing
    /// would change.
    fn steps(&self) -> &[String];

    /// Makes the change. Returns the path of the backup of the old content, if one was made.
    fn apply(&self) -> Result<Option<PathBuf>>;
}
