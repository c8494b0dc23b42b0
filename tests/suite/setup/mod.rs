//! `install`, `doctor`, the archive and `resume`.

mod approval;
mod archive;
mod archive_safety;
pub mod doctor;
mod hook_commands;
pub mod install;
mod profiles;
mod resume;
mod schedule;
#[cfg(unix)]
mod screens;
mod skill;
