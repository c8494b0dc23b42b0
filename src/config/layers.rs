//! Takes each setting from the first place that gives it a value (a flag, an environment variable,
//! the config file, its default), and records where the value came from.
//!
//! The record is for `sessnote doctor`, which prints the settings.

use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::file::{ConfigFile, Parse};
use super::{PathPattern, dirs, values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingOrigin {
    Flag,
    /// The environment variable with this name.
    Variable(&'static str),
    File,
    Default,
}

/// A setting's final value and its origin, as `doctor` shows them.
pub struct InForce {
    pub key: &'static str,
    /// The value as text for display.
    pub value: String,
    pub origin: SettingOrigin,
}

/// Resolves one setting at a time. A `key` is the setting's name in the config file.
pub struct Layers<'a> {
    /// The user's home folder.
    home: &'a Path,
    file: ConfigFile,
    /// The settings that have been resolved so far.
    in_force: Vec<InForce>,
}

impl<'a> Layers<'a> {
    pub fn new(home: &'a Path, file: ConfigFile) -> Self {
        Self { home, file, in_force: Vec::new() }
    }

    pub fn boolean(&mut self, key: &'static str, default: bool) -> Result<bool> {
        Ok(self.choose(key, None, self.file.boolean(key)?, default))
    }

    /// Resolves a setting that the flag `--<key>` can override.
    pub fn value<T: Display>(
        &mut self,
        key: &'static str,
        flag: Option<&str>,
        parse: Parse<T>,
        default: T,
    ) -> Result<T> {
        let flag = flag.map(parse).transpose().map_err(|cause| anyhow!("--{key}: {cause}"))?;
        Ok(self.choose(key, flag, self.file.value(key, parse)?, default))
    }

    /// Resolves a setting to an absolute path. `variable` names the environment variable that can
    /// set it. A relative `default` is within the home folder.
    pub fn path(
        &mut self,
        key: &'static str,
        flag: Option<&PathBuf>,
        variable: Option<&'static str>,
        default: impl AsRef<Path>,
    ) -> Result<PathBuf> {
        let in_file = self.file.value(key, values::path)?;
        let (path, origin) = if let Some(path) = flag {
            (path.clone(), SettingOrigin::Flag)
        } else if let Some(name) = variable
            && let Some(value) = env::var_os(name).filter(|value| !value.is_empty())
        {
            (PathBuf::from(value), SettingOrigin::Variable(name))
        } else if let Some(path) = in_file {
            (path, SettingOrigin::File)
        } else {
            (self.home.join(default), SettingOrigin::Default)
        };
        let path = std::path::absolute(dirs::expand_home(&path, self.home))
            .with_context(|| format!("cannot resolve the path given for {key}"))?;
        // Collecting the parts drops a trailing slash, so that `/a/b/` and `/a/b` give the same
        // text.
        let path: PathBuf = path.components().collect();
        self.in_force.push(InForce { key, value: path.display().to_string(), origin });
        Ok(path)
    }

    pub fn list<T: Display>(&mut self, key: &'static str, parse: Parse<T>) -> Result<Vec<T>> {
        let items = self.file.list(key, parse)?;
        self.record_list(key, items.iter().map(T::to_string));
        Ok(items)
    }

    /// Works like [`Self::list`], but records only the number of items, since an item may contain a
    /// secret.
    pub fn sensitive_list<T>(&mut self, key: &'static str, parse: Parse<T>) -> Result<Vec<T>> {
        let items = self.file.list(key, parse)?;
        let count = if items.is_empty() { None } else { Some(items.len()) };
        self.choose(key, None, count, 0);
        Ok(items)
    }

    pub fn globs(&mut self, key: &'static str) -> Result<Vec<PathPattern>> {
        let globs = self.file.list(key, PathPattern::parse)?.into_iter();
        let globs: Vec<_> = globs.map(|glob| glob.expand_home(self.home)).collect();
        self.record_list(key, globs.iter().map(PathPattern::to_string));
        Ok(globs)
    }

    /// Reads a table that maps globs to names, such as `"~/work/*" = "work"`, in file order.
    pub fn named_globs(&mut self, key: &'static str) -> Result<Vec<(PathPattern, String)>> {
        let pairs = self.file.pairs(key, PathPattern::parse)?.into_iter();
        let pairs: Vec<_> = pairs.map(|(glob, name)| (glob.expand_home(self.home), name)).collect();
        self.record_list(key, pairs.iter().map(|(glob, name)| format!("{glob} = {name}")));
        Ok(pairs)
    }

    /// Returns the resolved settings. Fails if the config file has a key that was never read.
    pub fn finish(self) -> Result<Vec<InForce>> {
        let known: Vec<_> = self.in_force.iter().map(|setting| setting.key).collect();
        self.file.refuse_unknown_keys(&known)?;
        Ok(self.in_force)
    }

    /// Returns the flag's value, or else the file's, or else the default, and records the choice.
    fn choose<T: Display>(
        &mut self,
        key: &'static str,
        flag: Option<T>,
        file: Option<T>,
        default: T,
    ) -> T {
        let (value, origin) = match (flag, file) {
            (Some(value), _) => (value, SettingOrigin::Flag),
            (None, Some(value)) => (value, SettingOrigin::File),
            (None, None) => (default, SettingOrigin::Default),
        };
        self.in_force.push(InForce { key, value: value.to_string(), origin });
        value
    }

    fn record_list(&mut self, key: &'static str, items: impl Iterator<Item = String>) {
        let items: Vec<_> = items.collect();
        let shown = if items.is_empty() { None } else { Some(items.join(", ")) };
        self.choose(key, None, shown, "none".to_owned());
    }
}
