//! Locates the folders in which sessnote keeps its own files.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone)]
pub struct Dirs {
    /// The user's home folder.
    pub home: PathBuf,
    pub config_file: PathBuf,
    /// The folder for files that can be rebuilt, such as caches.
    pub state: PathBuf,
    /// The folder for files that cannot be rebuilt, such as backups.
    pub data: PathBuf,
}

impl Dirs {
    pub fn locate() -> Result<Self> {
        let home = env::home_dir().context("cannot find your home folder; set HOME")?;
        let config = base_folder("XDG_CONFIG_HOME", "APPDATA").unwrap_or(home.join(".config"));
        let state =
            base_folder("XDG_STATE_HOME", "LOCALAPPDATA").unwrap_or(home.join(".local/state"));
        let data =
            base_folder("XDG_DATA_HOME", "LOCALAPPDATA").unwrap_or(home.join(".local/share"));
        // On Windows the state and data folders both lie in `LOCALAPPDATA`. They get different
        // names, so that deleting the state folder does not delete the data.
        let data_name = if cfg!(windows) { "sessnote-data" } else { "sessnote" };
        Ok(Self {
            config_file: config.join("sessnote").join("config.toml"),
            state: state.join("sessnote"),
            data: data.join(data_name),
            home,
        })
    }

    /// Writes a path in the home folder with a leading `~`, which [`Self::expand_home`] undoes.
    pub fn abbreviate_home(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.home) {
            Ok(rest) => Path::new("~").join(rest),
            Err(_) => path.to_owned(),
        }
    }

    pub fn expand_home(&self, path: &Path) -> PathBuf {
        expand_home(path, &self.home)
    }
}

/// Returns the absolute path in the environment variable `xdg_variable`. On Windows,
/// `windows_variable` is the fallback.
fn base_folder(xdg_variable: &str, windows_variable: &str) -> Option<PathBuf> {
    match absolute_path_in(xdg_variable) {
        None if cfg!(windows) => absolute_path_in(windows_variable),
        folder => folder,
    }
}

/// Returns the path in an environment variable, if it is absolute. The XDG specification says to
/// ignore a relative path. Such a path would point into whichever project sessnote is run from.
fn absolute_path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// Replaces `~` with the home folder, if `~` is the path's whole first component.
pub fn expand_home(path: &Path, home: &Path) -> PathBuf {
    match path.strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => path.to_owned(),
    }
}
