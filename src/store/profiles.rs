//! Remembers the profiles in which sessions have run.
//!
//! A profile is a folder in which a coding agent keeps its settings and transcripts. The usual
//! profile is the agent's default folder, such as `~/.claude`. An environment variable such as
//! `CLAUDE_CONFIG_DIR` can select another, such as `~/.claude-work`. Each profile has its own
//! account, so a session must be resumed in the profile in which it ran.
//!
//! The file `profiles` has a line for each remembered profile, such as
//! `claude /home/dev/.claude-work`. The usual profiles are left out.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::config::Settings;
use crate::files::{self, Draft};
use crate::session::Agent;

pub struct Profiles<'a> {
    settings: &'a Settings,
    /// The lines of the file, each as an agent's key (such as `claude`) and a profile. The file is
    /// read on first use.
    remembered: OnceLock<Mutex<Vec<(String, PathBuf)>>>,
}

impl<'a> Profiles<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, remembered: OnceLock::new() }
    }

    /// Lists an agent's known profiles, starting with the one that the current settings select.
    pub fn all(&self, agent: &Agent) -> Vec<PathBuf> {
        let mut candidates = vec![self.settings.usual_home_of(agent)];
        for (key, folder) in self.remembered().iter() {
            if key == agent.key {
                candidates.push(folder.clone());
            }
        }
        let mut profiles = vec![self.settings.home_of(agent).to_owned()];
        for candidate in candidates {
            if !profiles.iter().any(|profile| is_same_profile(profile, &candidate)) {
                profiles.push(candidate);
            }
        }
        profiles
    }

    /// Returns the known profile that contains a transcript, if there is one.
    pub fn holding(&self, agent: &Agent, transcript: &Path) -> Option<PathBuf> {
        // The configured profile is tried first, which usually saves reading the list.
        let configured = self.settings.home_of(agent);
        if transcript.starts_with(configured) {
            return Some(configured.to_owned());
        }
        self.all(agent).into_iter().find(|profile| transcript.starts_with(profile))
    }

    /// Adds a profile to the file, unless it is the usual one or is already listed. A failure is
    /// ignored, since `sessnote resume` still finds the profile when the agent's variable, such as
    /// `CLAUDE_CONFIG_DIR`, names it.
    pub fn remember(&self, agent: &Agent, profile: &Path) {
        if profile == self.settings.usual_home_of(agent) {
            return;
        }
        let entry = (agent.key.to_owned(), profile.to_owned());
        let mut remembered = self.remembered();
        if remembered.contains(&entry) {
            return;
        }
        // Profiles that no longer exist are dropped. Otherwise a user's script that gives each run
        // a temporary profile would make the file grow without limit.
        remembered.retain(|(_, folder)| folder.exists());
        remembered.push(entry);
        let mut text = String::new();
        for (key, folder) in remembered.iter() {
            text += &format!("{key} {}\n", folder.display());
        }
        if let Ok(temporary_file) = Draft::write_private(&self.path(), "profiles", text.as_bytes())
        {
            let _ = temporary_file.replace(&self.path());
        }
    }

    fn remembered(&self) -> MutexGuard<'_, Vec<(String, PathBuf)>> {
        let remembered = self.remembered.get_or_init(|| Mutex::new(self.read()));
        remembered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self) -> Vec<(String, PathBuf)> {
        let Ok(Some(text)) = files::read_settings(&self.path()) else { return Vec::new() };
        let pairs = text.lines().filter_map(|line| line.split_once(' '));
        pairs.map(|(key, folder)| (key.to_owned(), PathBuf::from(folder))).collect()
    }

    fn path(&self) -> PathBuf {
        self.settings.dirs.data.join("profiles")
    }
}

/// Tells whether two paths name one folder, perhaps through a symbolic link.
pub fn is_same_profile(a: &Path, b: &Path) -> bool {
    a == b || same_file::is_same_file(a, b).unwrap_or(false)
}
