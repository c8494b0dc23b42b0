//! A transcript, and the state that its file was in before it was read.

use std::path::Path;

use anyhow::{Result, bail};

use crate::config::Settings;
use crate::files::Stamp;
use crate::session::SessionId;
use crate::source::{self, Transcript};

pub struct Reading {
    pub stamp: Option<Stamp>,
    pub transcript: Transcript,
}

impl Reading {
    pub fn of(path: &Path, settings: &Settings) -> Result<Self> {
        let reading = Self::unchecked(path, None, settings)?;
        reading.require_transcript(path, settings)?;
        Ok(reading)
    }

    /// Takes a file that no agent wrote for one without conversation.
    pub fn unchecked(path: &Path, id: Option<&SessionId>, settings: &Settings) -> Result<Self> {
        Ok(Self { stamp: Stamp::of(path), transcript: source::read(path, id, settings.reading)? })
    }

    pub fn require_transcript(&self, path: &Path, settings: &Settings) -> Result<()> {
        if !self.transcript.is_foreign() {
            return Ok(());
        }
        let projects = settings.claude_dir.join("projects");
        let remedy = if path.starts_with(&projects) {
            "none of its lines can be read, so restore it or move it away".to_owned()
        } else {
            format!("those are the .jsonl files under {}", projects.display())
        };
        bail!("not a Claude Code or Codex transcript; {remedy}")
    }
}
