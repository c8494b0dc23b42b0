//! Reads how one agent is set up to call sessnote, whichever kind of hook it has.

use std::path::Path;

use anyhow::Result;

use super::FileEdit;
use super::extension::ExtensionFile;
use super::hook_file::HookFile;
use crate::config::Settings;
use crate::source::Source;
use crate::source::hooks::{HookKind, Obstacle};

pub struct AgentSetup<'a> {
    pub source: &'static dyn Source,
    /// The agent's folder.
    pub home: &'a Path,
    pub registration: Registration<'a>,
}

/// The file in which our hook is registered, or would be.
pub enum Registration<'a> {
    Commands(HookFile<'a>),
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

    /// Returns the path of the file that registers our hook.
    pub fn path(&self) -> &Path {
        match &self.registration {
            Registration::Commands(file) => file.path(),
            Registration::Extension(file) => file.path(),
        }
    }

    /// Tells whether the agent's hook file runs our hook. A hook from sessnote's plugin does not
    /// count.
    pub fn is_registered(&self) -> bool {
        match &self.registration {
            Registration::Commands(file) => !file.our_entries().is_empty(),
            Registration::Extension(file) => file.is_ours(),
        }
    }

    pub fn has_plugin(&self) -> bool {
        (self.source.hooks().has_plugin)(self.home)
    }

    /// Returns what makes the agent skip our hook, once the planned changes are made.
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

    pub fn unregister(&mut self) {
        match &mut self.registration {
            Registration::Commands(file) => file.unregister_all(),
            Registration::Extension(file) => file.unregister(),
        }
    }

    pub fn into_edit(self) -> FileEdit {
        match self.registration {
            Registration::Commands(file) => file.into_edit(),
            Registration::Extension(file) => file.into_edit(),
        }
    }
}

/// Returns for how many days an agent keeps a transcript, or `None` if it deletes none.
pub fn retention_days(source: &'static dyn Source, settings: &Settings) -> Option<u64> {
    let retention = source.hooks().retention()?;
    match AgentSetup::read(source, settings).map(|setup| setup.registration) {
        Ok(Registration::Commands(file)) => file.retention_days(),
        _ => Some(retention.default_days),
    }
}
