//! Installs the skill that tells an agent when and how to read the notes.
//!
//! The skill lets text from the vault reach the model, so it is added only when the user asks.

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::generated::{CommentSyntax, GeneratedFile};
use super::{Condition, FileEdit};
use crate::config::{Dirs, Settings};
use crate::files;
use crate::session::Agent;
use crate::source::Source;

/// The skill's text, which sessnote's plugin ships too.
const TEXT: &str = include_str!("../../plugin/skills/session-notes/SKILL.md");

/// The skill's file in one agent's folder, which may not exist.
pub struct Skill {
    file: GeneratedFile,
}

impl Skill {
    pub fn read(source: &dyn Source, settings: &Settings) -> Result<Self> {
        let skills = settings.home_of(source.agent()).join(source.hooks().skills_folder);
        let path = skills.join("session-notes").join("SKILL.md");
        let file = GeneratedFile::read(&path, CommentSyntax("<!-- ", " -->"))?;
        Ok(Self { file: file.with_own_folder() })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn condition(&self) -> Condition {
        self.file.condition()
    }

    /// Tells whether another version of sessnote wrote the file.
    pub fn is_outdated(&self) -> bool {
        self.condition() == Condition::Intact && !self.file.holds(TEXT)
    }

    pub fn installation(mut self) -> FileEdit {
        let step = match self.condition() {
            Condition::Absent => "add the skill, with which the agent reads your notes",
            _ => "replace the skill with this version's",
        };
        self.file.write(TEXT, step.to_owned());
        self.file.into_edit()
    }

    pub fn removal(mut self) -> FileEdit {
        self.file.remove("remove our skill");
        self.file.into_edit()
    }
}

/// Tells whether `install` has already offered this agent the skill, so that it does not ask again.
pub fn was_offered(agent: &Agent, dirs: &Dirs) -> bool {
    offer_file(agent, dirs).exists()
}

pub fn remember_offer(agent: &Agent, dirs: &Dirs) {
    let _ = files::open_private(&offer_file(agent, dirs), OpenOptions::new().write(true));
}

fn offer_file(agent: &Agent, dirs: &Dirs) -> PathBuf {
    dirs.state.join(format!("skill-offered-to-{}", agent.key))
}
