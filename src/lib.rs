//! Keeps one clean Obsidian note per Claude Code, Codex, Copilot CLI or Pi session.
//!
//! This is the library behind the `sessnote` command. [`Exporter`] does what `sessnote export`
//! does, with the same care for the user's edits and the same redaction of secrets.
//!
//! ```no_run
//! let exporter = sessnote::Exporter::new("My Vault")?;
//! if let Some(note) = exporter.export("session.jsonl")? {
//!     println!("{}", note.display());
//! }
//! # Ok::<(), sessnote::Error>(())
//! ```
//!
//! Inside, data flows one way: `source` → `session` → `redact` → `note` → `vault`. `export` joins
//! those stages, `query` reads notes back, and `cmd` sits on top and does all the printing.

mod api;
mod archive;
mod browse;
mod cli;
mod cmd;
mod config;
mod export;
mod files;
mod fingerprints;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz;
mod git;
mod migrate;
mod note;
mod path;
mod project;
mod project_note;
mod query;
mod redact;
mod session;
mod setup;
mod source;
mod store;
mod text;
mod vault;

pub use self::api::{Error, Exporter, run};

/// Makes a property test try the same cases on every run, and write no regression files.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
