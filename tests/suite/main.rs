//! Tests of the real binary. Each runs in a [`sandbox::Sandbox`], never in the real home folder.

#![expect(clippy::unwrap_used, reason = "a helper that cannot go on should fail its test")]

mod answers;
mod examples;
mod exporting;
mod notes;
mod reading;
mod sandbox;
mod secrets;
mod setup;
#[cfg(unix)]
mod snapshot;
#[cfg(unix)]
mod terminal;
mod transcript;
mod why;
