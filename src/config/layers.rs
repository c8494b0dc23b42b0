//! Picks each setting from the strongest layer that has it, and remembers which.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::dirs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Flag,
    Variable(&'static str),
    File,
    Default,
}

/// A setting as `doctor` shows it.
pub struct InForce {
    pub key: &'static str,
    pub value: String,
    pub origin: Origin,
}

pub struct Layers<'a> {
    pub home: &'a Path,
    pub in_force: Vec<InForce>,
}

impl Layers<'_> {
    pub fn choose<T: ToString>(
        &mut self,
        key: &'static str,
        flag: Option<T>,
        file: Option<T>,
        default: T,
    ) -> T {
        let given = flag.map(|v| (v, Origin::Flag)).or(file.map(|v| (v, Origin::File)));
        let (value, origin) = given.unwrap_or((default, Origin::Default));
        self.in_force.push(InForce { key, value: value.to_string(), origin });
        value
    }

    pub fn path(
        &mut self,
        key: &'static str,
        flag: Option<PathBuf>,
        variable: &'static str,
        file: Option<PathBuf>,
        default: &str,
    ) -> Result<PathBuf> {
        let from_variable = env::var_os(variable).filter(|value| !value.is_empty());
        let (path, origin) = flag
            .map(|path| (path, Origin::Flag))
            .or(from_variable.map(|path| (path.into(), Origin::Variable(variable))))
            .or(file.map(|path| (path, Origin::File)))
            .unwrap_or_else(|| (self.home.join(default), Origin::Default));
        let path = std::path::absolute(dirs::expand_home(&path, self.home))
            .with_context(|| format!("cannot resolve the path given for {key}"))?;
        let path: PathBuf = path.components().collect();
        self.in_force.push(InForce { key, value: path.display().to_string(), origin });
        Ok(path)
    }

    pub fn list<T>(
        &mut self,
        key: &'static str,
        items: Vec<T>,
        show: impl Fn(&T) -> String,
    ) -> Vec<T> {
        let shown = items.iter().map(show).collect::<Vec<_>>().join(", ");
        self.choose(key, None, (!items.is_empty()).then_some(shown), "none".to_owned());
        items
    }

    /// Shows only how many there are, since a pattern may spell out a secret.
    pub fn secret_list<T>(&mut self, key: &'static str, items: Vec<T>) -> Vec<T> {
        self.choose(key, None, Some(items.len()).filter(|&count| count > 0), 0);
        items
    }
}
