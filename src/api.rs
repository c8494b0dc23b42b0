//! The library's public API. It is kept small because later releases must stay compatible with it.
//!
//! A transcript is the log that a coding agent writes of a session. To export it is to write the
//! session's Markdown note into an Obsidian vault.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::config::{Flags, Settings};
use crate::export::{Export, Mode, Trigger, batch};
use crate::source::{self, Found};

/// Runs the `sessnote` command line. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    crate::cmd::main(arguments.into_iter().map(Into::into).collect())
}

/// Exports transcripts into one vault.
pub struct Exporter {
    settings: Settings,
}

impl Exporter {
    /// Returns an exporter for `vault`, with every other setting from the user's `config.toml`.
    ///
    /// # Errors
    ///
    /// If the config file is invalid, or there is no home folder.
    pub fn new(vault: impl AsRef<Path>) -> Result<Self, Error> {
        let flags = Flags { vault: Some(vault.as_ref().to_owned()), ..Flags::default() };
        let settings = Settings::load(&flags, &source::agents()).map_err(Error)?;
        Ok(Self { settings })
    }

    /// Creates or updates a transcript's note, and returns its path.
    ///
    /// Returns `None` if the session is skipped, for example because it has no conversation, is a
    /// subagent's, or is left out by the config.
    ///
    /// # Errors
    ///
    /// If the file is not a readable transcript, or the vault is missing or cannot be written to.
    pub fn export(&self, transcript: impl AsRef<Path>) -> Result<Option<PathBuf>, Error> {
        let export =
            Export::new(&self.settings, Trigger::for_transcript(transcript.as_ref()), Mode::Apply);
        let found = Found::at(transcript.as_ref().to_owned());
        let Some(item) = batch::export_all(&export, vec![found]).items.pop() else {
            return Ok(None);
        };
        let report = item.result.map_err(Error)?;
        if report.outcome.skip().is_some() { Ok(None) } else { Ok(report.note) }
    }

    /// Returns a transcript's note as Markdown, and writes nothing.
    ///
    /// Returns `None` if the session has no conversation or is a subagent's.
    ///
    /// # Errors
    ///
    /// If the file is not a readable transcript.
    pub fn render(&self, transcript: impl AsRef<Path>) -> Result<Option<String>, Error> {
        let export =
            Export::new(&self.settings, Trigger::for_transcript(transcript.as_ref()), Mode::DryRun);
        let found = Found::at(transcript.as_ref().to_owned());
        let (note, _) = export.preview(&found).map_err(Error)?;
        Ok(note)
    }
}

impl fmt::Debug for Exporter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exporter").field("vault", &self.settings.vault).finish_non_exhaustive()
    }
}

/// Why an export failed. Its message names the cause and, where there is one, the remedy.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for Error {}
