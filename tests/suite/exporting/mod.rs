//! The hook, `export` and `backfill`, and where their notes go.

mod backfill;
mod copies;
mod daily;
mod deleted;
mod export;
mod faults;
mod hook;
#[cfg(target_os = "linux")]
mod large_vault;
mod legacy;
mod links;
mod placement;
mod projects;
mod races;
mod refile;
#[cfg(unix)]
mod screens;
mod two_machines;
