//! Tests of the real binary. Each runs in a [`sandbox::Sandbox`], never in the real home folder.

#![expect(clippy::unwrap_used, reason = "a helper that cannot go on should fail its test")]

mod archive;
mod backfill;
mod copilot;
mod daily;
mod doctor;
mod edits;
mod examples;
mod export;
#[cfg(unix)]
mod export_snapshots;
mod faults;
mod golden;
mod hook;
mod hook_commands;
mod install;
#[cfg(target_os = "linux")]
mod large_vault;
mod legacy;
mod memory;
mod notes;
mod placement;
mod privacy;
mod project_notes;
mod projects;
mod races;
mod random_play;
mod recall;
mod refile;
mod resume;
mod sandbox;
mod schedule;
#[cfg(unix)]
mod setup_snapshots;
#[cfg(unix)]
mod snapshot;
#[cfg(unix)]
mod terminal;
mod transcript;
