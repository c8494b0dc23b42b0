//! Tests of the real binary. Each runs in a [`sandbox::Sandbox`], never in the real home folder.

#![expect(clippy::unwrap_used, reason = "a helper that cannot go on should fail its test")]

#[cfg(unix)]
mod answer_snapshots;
mod archive;
mod asking;
mod backfill;
mod codex_apps;
mod copilot;
mod daily;
mod doctor;
mod edits;
mod examples;
mod export;
#[cfg(unix)]
mod export_snapshots;
mod faults;
mod glance;
mod golden;
mod hook;
mod hook_commands;
mod install;
#[cfg(target_os = "linux")]
mod large_vault;
mod legacy;
mod notes;
mod placement;
mod privacy;
mod project_notes;
mod projects;
mod purge;
mod races;
mod random_play;
mod recall;
mod refile;
mod resume;
mod sandbox;
mod schedule;
mod search;
#[cfg(unix)]
mod setup_snapshots;
#[cfg(unix)]
mod snapshot;
mod speakers;
#[cfg(unix)]
mod terminal;
mod transcript;
mod two_machines;
mod why;
mod why_by_history;
mod work_done;
