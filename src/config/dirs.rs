//! Where sessnote keeps its own files.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone)]
pub struct Dirs {
    pub home: PathBuf,
    pub config_file: PathBuf,
    /// For what can be rebuilt.
    pub state: PathBuf,
    /// For what cannot.
    pub data: PathBuf,
}

impl Dirs {
    pub fn locate() -> Result<Self> {
        let home = env::home_dir().context("cannot find your home folder; set HOME")?;
        // The XDG rules ignore a relative path, which also keeps a project from supplying one.
        let absolute =
            |name: &str| env::var_os(name).map(PathBuf::from).filter(|p| p.is_absolute());
        let base = |xdg: &str, windows: &str, default: &str| {
            let native = cfg!(windows).then(|| absolute(windows)).flatten();
            absolute(xdg).or(native).unwrap_or_else(|| home.join(default))
        };
        Ok(Self {
            config_file: base("XDG_CONFIG_HOME", "APPDATA", ".config")
                .join("sessnote")
                .join("config.toml"),
            state: base("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state").join("sessnote"),
            // Windows has one place for both, and the state folder must be safe to delete.
            data: base("XDG_DATA_HOME", "LOCALAPPDATA", ".local/share").join(if cfg!(windows) {
                "sessnote-data"
            } else {
                "sessnote"
            }),
            home,
        })
    }

    pub fn expand_home(&self, path: &Path) -> PathBuf {
        expand_home(path, &self.home)
    }
}

/// Expands a leading `~` that no shell has seen.
pub fn expand_home(path: &Path, home: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest))
}
