//! Reads `workspace.yaml`, the small file beside a Copilot session's log that holds the session's
//! name and working directory.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::LOG_STEM;
use super::record::WorkingContext;
use crate::files;
use crate::session::{Kind, Part, RecordedGit, Session};
use crate::source::jsonl;
use crate::text::letters;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Workspace {
    name: Option<String>,
    /// The user chose the name, and Copilot did not generate it.
    user_named: bool,
    /// Older versions of Copilot keep the session's name here.
    summary: Option<String>,
    cwd: Option<String>,
    git_root: Option<String>,
    branch: Option<String>,
}

/// Returns the path of a log's `workspace.yaml`, or `None` if the log is not named `events.jsonl`.
pub fn file_beside(log: &Path) -> Option<PathBuf> {
    if jsonl::stem(log) == Some(LOG_STEM) {
        Some(log.with_file_name("workspace.yaml"))
    } else {
        None
    }
}

impl Workspace {
    /// Reads the file beside `log`. If it is missing or broken, every field is left empty.
    pub fn read(log: &Path) -> Self {
        let Some(file) = file_beside(log) else { return Self::default() };
        let Ok(Some(yaml)) = files::read_settings(&file) else { return Self::default() };
        serde_saphyr::from_str(&yaml).unwrap_or_default()
    }

    /// Returns the working directory, branch and Git root, for an older log that does not record
    /// them.
    pub fn context(&self) -> WorkingContext {
        WorkingContext {
            cwd: self.cwd.clone(),
            // `HEAD` means that no branch is checked out.
            branch: self.branch.clone().filter(|branch| branch != "HEAD"),
            git: RecordedGit { checkout: self.git_root.clone(), ..RecordedGit::default() },
        }
    }

    /// Returns the session's name, unless Copilot made it from the start of the first prompt. Such
    /// a name may end in the middle of a secret, which redaction would then miss, so the note makes
    /// its own title from the whole prompt.
    pub fn title(self, session: &Session) -> Option<String> {
        let name =
            [self.name, self.summary].into_iter().flatten().find(|it| !it.trim().is_empty())?;
        // The name of a forked session may end in ` (fork)`, which is not part of the prompt.
        let name_letters = letters(name.trim_end_matches(" (fork)"));
        let repeats_prompt = first_prompt_text(session)
            .is_some_and(|words| letters(words).starts_with(&name_letters));
        if repeats_prompt && !self.user_named { None } else { Some(name) }
    }
}

/// Returns the first piece of text in the session's prompts.
fn first_prompt_text(session: &Session) -> Option<&str> {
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
