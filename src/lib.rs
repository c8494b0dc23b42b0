//! Keeps one clean Obsidian note per Claude Code, Codex, Copilot CLI or Pi session.
//!
//! This is the library behind the `sessnote` command. [`Exporter`] does what `sessnote export`
//! does: it writes the note for a session's transcript, keeps any edits that the user made to the
//! note, and masks secrets.
//!
//! ```no_run
//! let exporter = sessnote::Exporter::new("My Vault")?;
//! if let Some(note) = exporter.export("session.jsonl")? {
//!     println!("{}", note.display());
//! }
//! # Ok::<(), sessnote::Error>(())
//! ```
//!
//! Inside the crate, data flows one way. `source` parses an agent's transcript into the model in
//! `session`, `redact` masks the secrets, `note` renders the Markdown, and `vault` writes it into
//! the Obsidian vault (the user's folder of notes). `export` runs those stages in order, `query`
//! reads notes back, and `cmd` implements the commands and does all the printing.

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

/// Returns a proptest configuration with a fixed seed, so that a property test tries the same cases
/// on every run. It also turns off the files in which proptest records failures.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
