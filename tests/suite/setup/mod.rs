//! `install`, `doctor`, the archive and `resume`.

mod approval;
mod archive;
pub mod doctor;
mod hook_commands;
pub mod install;
mod resume;
mod schedule;
#[cfg(unix)]
mod screens;
mod skill;
