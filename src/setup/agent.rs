//! Reads how one coding agent is set up to run `sessnote hook`. The agent's hook file is either
//! JSON that lists shell commands, or a JavaScript extension.

use std::path::Path;

use anyhow::Result;

use super::FileEdit;
use super::extension::ExtensionFile;
use super::hook_file::HookFile;
use crate::config::Settings;
use crate::source::Source;
use crate::source::hooks::{HookKind, Obstacle};

pub struct AgentSetup<'a> {
    /// The description of the agent.
    pub source: &'static dyn Source,
    /// The agent's own folder, such as `~/.claude`.
    pub home: &'a Path,
    pub registration: Registration<'a>,
}

/// The agent's hook file. It may not exist yet, or may not run sessnote yet.
pub enum Registration<'a> {
    /// A JSON file that lists the shell commands to run at each event.
    Commands(HookFile<'a>),
    /// A JavaScript file that sessnote writes and the agent loads.
    Extension(ExtensionFile),
}

impl<'a> AgentSetup<'a> {
    pub fn read(source: &'static dyn Source, settings: &'a Settings) -> Result<Self> {
        let home = settings.home_of(source.agent());
        let path = home.join(source.hooks().file);
        let registration = match source.hooks().kind {
            HookKind::Commands(format) => {
                Registration::Commands(HookFile::read(&path, format, settings)?)
            }
            HookKind::Extension(template) => {
                Registration::Extension(ExtensionFile::read(&path, template)?)
            }
        };
        Ok(Self { source, home, registration })
    }

    /// Returns the path of the agent's hook file.
    pub fn path(&self) -> &Path {
        match &self.registration {
            Registration::Commands(file) => file.path(),
            Registration::Extension(file) => file.path(),
        }
    }

    /// Tells whether the agent's hook file runs `sessnote hook`. A hook from sessnote's plugin does
    /// not count.
    pub fn is_registered(&self) -> bool {
        match &self.registration {
            Registration::Commands(file) => !file.our_entries().is_empty(),
            Registration::Extension(file) => file.is_ours(),
        }
    }

    /// Tells whether sessnote's plugin, which brings its own hook, is enabled in the agent.
    pub fn has_plugin(&self) -> bool {
        (self.source.hooks().has_plugin)(self.home)
    }

    /// Returns the reason why the agent would skip sessnote's hook although it is registered, such
    /// as a setting that disables hooks. Planned changes to the hook file count as already made.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let mut listed = Vec::new();
        if let Registration::Commands(file) = &self.registration {
            if let Some(setting) = file.disabling_variable() {
                return Some(Obstacle::SwitchedOff { setting, file: file.path().to_owned() });
            }
            listed.extend(file.our_entries().into_iter().map(|entry| entry.listed));
        }
        (self.source.hooks().obstacle)(self.home, &listed)
    }

    /// Plans to remove sessnote's hook from the hook file.
    pub fn unregister(&mut self) {
        match &mut self.registration {
            Registration::Commands(file) => file.unregister_all(),
            Registration::Extension(file) => file.unregister(),
        }
    }

    /// Returns the planned changes to the hook file, which have not been written yet.
    pub fn into_edit(self) -> FileEdit {
        match self.registration {
            Registration::Commands(file) => file.into_edit(),
            Registration::Extension(file) => file.into_edit(),
        }
    }
}

/// Returns for how many days an agent keeps a transcript, or `None` if sessnote knows of no setting
/// for that. The agent's default is assumed if the number cannot be read from its hook file.
pub fn retention_days(source: &'static dyn Source, settings: &Settings) -> Option<u64> {
    let retention = source.hooks().retention()?;
    match AgentSetup::read(source, settings).map(|setup| setup.registration) {
        Ok(Registration::Commands(file)) => file.retention_days(),
        _ => Some(retention.default_days),
    }
}
