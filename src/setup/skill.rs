//! Installs and removes the skill, a `SKILL.md` file that tells a coding agent when and how to read
//! the notes.
//!
//! The skill lets text from the notes reach the model, so it is added only when the user asks.

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::generated::{CommentSyntax, GeneratedFile};
use super::{Condition, FileEdit};
use crate::config::{Dirs, Settings};
use crate::files;
use crate::session::Agent;
use crate::source::Source;

/// The skill's text. The same file is part of sessnote's plugin for agents.
const TEXT: &str = include_str!("../../plugin/skills/session-notes/SKILL.md");

/// The skill's file for one agent. The file may not exist.
pub struct Skill {
    file: GeneratedFile,
}

impl Skill {
    /// Reads the skill's file of the agent that `source` describes.
    pub fn read(source: &dyn Source, settings: &Settings) -> Result<Self> {
        let skills = settings.home_of(source.agent()).join(source.hooks().skills_folder);
        let path = skills.join("session-notes").join("SKILL.md");
        let file = GeneratedFile::read(&path, CommentSyntax("<!-- ", " -->"))?;
        Ok(Self { file: file.with_own_folder() })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Returns the file's state: absent, intact, edited since sessnote wrote it, or someone else's.
    pub fn condition(&self) -> Condition {
        self.file.condition()
    }

    /// Tells whether the file is unedited, but has the text of another version of sessnote.
    pub fn is_outdated(&self) -> bool {
        self.condition() == Condition::Intact && !self.file.holds(TEXT)
    }

    /// Returns the edit that writes this version's skill, unless the file already has that text.
    /// Nothing is written yet.
    pub fn installation(mut self) -> FileEdit {
        let step = match self.condition() {
            Condition::Absent => "add the skill, with which the agent reads your notes",
            _ => "replace the skill with this version's",
        };
        self.file.plan_write(TEXT, step.to_owned());
        self.file.into_edit()
    }

    /// Returns the edit that removes the file, if sessnote wrote it. Nothing is removed yet.
    pub fn removal(mut self) -> FileEdit {
        self.file.plan_removal("remove our skill");
        self.file.into_edit()
    }
}

/// Tells whether `sessnote install` has already asked the user about the skill for this agent. It
/// asks only once.
pub fn was_offered(agent: &Agent, dirs: &Dirs) -> bool {
    offer_file(agent, dirs).exists()
}

pub fn remember_offer(agent: &Agent, dirs: &Dirs) {
    let _ = files::open_private(&offer_file(agent, dirs), OpenOptions::new().write(true));
}

/// Returns the path of the empty file whose existence records that the user was asked.
fn offer_file(agent: &Agent, dirs: &Dirs) -> PathBuf {
    dirs.state.join(format!("skill-offered-to-{}", agent.key))
}
