//! Reads `workspace.yaml`, the small file beside a session's log that holds its name and its
//! folder.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::LOG;
use super::record::WorkingContext;
use crate::files;
use crate::session::{Kind, Part, RecordedGit, Session};
use crate::source::jsonl;
use crate::text::letters;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Workspace {
    name: Option<String>,
    user_named: bool,
    /// Older clients keep the session's name here.
    summary: Option<String>,
    cwd: Option<String>,
    git_root: Option<String>,
    branch: Option<String>,
}

pub fn file_beside(log: &Path) -> Option<PathBuf> {
    if jsonl::stem(log) == Some(LOG) { Some(log.with_file_name("workspace.yaml")) } else { None }
}

impl Workspace {
    /// A file that is missing or broken reads as an empty one.
    pub fn read(log: &Path) -> Self {
        let Some(file) = file_beside(log) else { return Self::default() };
        let Ok(Some(yaml)) = files::read_settings(&file) else { return Self::default() };
        serde_saphyr::from_str(&yaml).unwrap_or_default()
    }

    /// Returns where the session works, for a log of an older client that does not say.
    pub fn context(&self) -> WorkingContext {
        WorkingContext {
            cwd: self.cwd.clone(),
            branch: self.branch.clone().filter(|branch| branch != "HEAD"),
            git: RecordedGit { checkout: self.git_root.clone(), ..RecordedGit::default() },
        }
    }

    /// Returns the session's name, unless it only repeats the start of the first prompt. Copilot
    /// cuts such a name before we can redact it, so the note makes its title from the whole prompt.
    pub fn title(self, session: &Session) -> Option<String> {
        let name =
            [self.name, self.summary].into_iter().flatten().find(|it| !it.trim().is_empty())?;
        let own_letters = letters(name.trim_end_matches(" (fork)"));
        let repeats_prompt =
            first_words(session).is_some_and(|words| letters(words).starts_with(&own_letters));
        if repeats_prompt && !self.user_named { None } else { Some(name) }
    }
}

fn first_words(session: &Session) -> Option<&str> {
    for event in &session.events {
        let Kind::Prompt(_, parts) = &event.kind else { continue };
        for part in parts {
            if let Part::Text(words) = part {
                return Some(words);
            }
        }
    }
    None
}
