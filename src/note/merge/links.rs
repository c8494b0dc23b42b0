//! Updates our links in a note's info callout. None of this needs the session's transcript.
//!
//! The info callout is the box of facts below the title. It, or a property, is "ours" as long as
//! the user has not edited it.

use crate::config::Style;
use crate::note::link::print_link;
use crate::note::syntax::InfoRow;
use crate::note::syntax::marker::VERSION;
use crate::note::{Key, Note, SessionLinks, name};
use crate::redact::Redacted;
use crate::session::SessionId;

impl Note {
    /// Writes `links` into the note just as a full export would, and tells whether the note
    /// changed. A note of an older format is left alone, and so is a callout that the user has
    /// edited.
    pub fn set_links(&mut self, links: &SessionLinks) -> bool {
        let Some(old) = self.our_info_callout().filter(|_| self.marker.version == VERSION) else {
            return false;
        };
        let mut callout = old.clone();
        links.write_into(&mut callout, self.front.text(Key::Continues));
        let followed = links.followed().map_or("", |link| link.session.as_str());
        let has_new_property = self.replace_if_ours(Key::Follows, followed);
        self.replace_info_callout(&callout) | has_new_property
    }

    /// Points our links to a session at the new path of its note, or removes them if it has none.
    /// Returns whether that changed the note.
    ///
    /// This also changes a callout that the user has edited. A link contains the other note's
    /// title, which may hold a secret or belong to a session that the user wants forgotten.
    pub fn relink(&mut self, session: &SessionId, path: Option<&str>) -> bool {
        let link = print_link(session, path);
        let mut has_changed = false;
        if self.front.text(Key::Continues) == Some(session.as_str()) {
            has_changed |= self.replace_link_in_row(InfoRow::Continues, &link);
        }
        if self.front.text(Key::Follows) == Some(session.as_str()) {
            has_changed |= self.replace_link_in_row(InfoRow::Follows, &link);
            if path.is_none() {
                has_changed |= self.remove_followed();
            }
        }
        has_changed
    }

    fn remove_followed(&mut self) -> bool {
        if let Some(mut callout) = self.our_info_callout() {
            callout.rows.remove(&InfoRow::Follows);
            self.replace_info_callout(&callout);
        }
        self.replace_if_ours(Key::Follows, "")
    }

    /// Tells whether the user has neither changed nor removed the `project` property.
    pub fn has_our_project(&self) -> bool {
        self.is_property_ours(Key::Project)
    }

    /// Files the note under another project, in its properties and in its link to the project note.
    pub fn file_under(&mut self, filing: &Redacted, style: &Style) {
        let project = filing.project();
        self.replace_if_ours(Key::Project, &project.name);
        if let Some(repository) = &project.repository {
            self.replace_if_ours(Key::Repository, repository);
        }
        if let Some(mut callout) = self.our_info_callout() {
            callout.set(InfoRow::Project, name::project_link(&style.folder, &project.name));
            self.replace_info_callout(&callout);
        }
    }
}
