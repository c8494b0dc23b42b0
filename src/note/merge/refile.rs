//! Files a note under another project. That takes no transcript, and changes nothing else.

use super::{header, properties};
use crate::config::Style;
use crate::note::{Note, name};
use crate::redact::Redacted;

impl Note {
    /// The user has neither changed nor removed the `project` property.
    pub fn has_our_project(&self) -> bool {
        properties::is_our_own(self, "project")
    }

    pub fn file_under(&mut self, filing: &Redacted, style: &Style) {
        let project = filing.project();
        properties::replace_if_ours(self, "project", &project.name);
        if let Some(repository) = &project.repository {
            properties::replace_if_ours(self, "repository", repository);
        }
        // The link to the project's note is the callout's first.
        header::edit_callout(self, |callout| {
            let (before, rest) = callout.split_once("[[")?;
            let link = name::project_link(&style.folder, &project.name);
            Some([before, &link, rest.split_once("]]")?.1].concat())
        });
    }
}
