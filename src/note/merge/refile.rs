//! Files a note under another project, and updates our links to it. Neither needs a transcript.

use super::header;
use crate::config::Style;
use crate::note::{Key, Note, name};
use crate::redact::Redacted;

impl Note {
    /// The user has neither changed nor removed the `project` property.
    pub fn has_our_project(&self) -> bool {
        self.has_our(Key::Project)
    }

    pub fn file_under(&mut self, filing: &Redacted, style: &Style) {
        let project = filing.project();
        self.replace_if_ours(Key::Project, &project.name);
        if let Some(repository) = &project.repository {
            self.replace_if_ours(Key::Repository, repository);
        }
        // The link to the project's note is the callout's first.
        header::edit_callout(self, |callout| {
            let (before, rest) = callout.split_once("[[")?;
            let link = name::project_link(&style.folder, &project.name);
            Some([before, &link, rest.split_once("]]")?.1].concat())
        });
    }

    /// Points the callout's link to the note of this name at `path`, within the vault.
    pub fn follow_move(&mut self, path: &str) {
        let Some((folder, name)) = path.trim_end_matches(".md").rsplit_once('/') else { return };
        header::edit_callout(self, |callout| {
            let (link, rest) = callout.split_at(callout.find(&format!("/{name}|"))?);
            Some([link.rsplit_once("[[")?.0, "[[", folder, rest].concat())
        });
    }

    /// Removes the info callout, if that is ours. Any link that is left is the user's.
    pub fn drop_callout(&mut self) {
        header::edit_callout(self, |_| Some(String::new()));
    }
}
