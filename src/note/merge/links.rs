//! Updates the links in a note's info callout, without needing the session's transcript.
//!
//! The info callout is the box of facts below the title. It links to the project's note, to the
//! session that this one forks or copies, or whose plan it implements (`Continues`), and to the
//! previous session on the same branch (`Follows`). The callout or a property is "ours" as long as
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
    /// changed. Nothing changes if the note is of another format version, or if the user has edited
    /// the callout.
    pub fn set_links(&mut self, links: &SessionLinks) -> bool {
        let Some(old) = self.our_info_callout().filter(|_| self.marker.version == VERSION) else {
            return false;
        };
        let mut callout = old.clone();
        links.write_into(&mut callout, self.front.text(Key::Continues));
        let followed = links.followed().map_or("", |link| link.session.as_str());
        let has_property_changed = self.replace_if_ours(Key::Follows, followed);
        self.replace_info_callout(&callout) | has_property_changed
    }

    /// Points the note's links to `session` at `path`, the new path of that session's note. With no
    /// `path`, each link is replaced by the session's id, and then the `Follows` row and property
    /// are removed if they are ours. Returns whether the note changed.
    ///
    /// Links are changed even in a callout that the user has edited. A link contains the other
    /// note's title, which may hold a secret or belong to a session that the user wants forgotten.
    pub fn relink(&mut self, session: &SessionId, path: Option<&str>) -> bool {
        let link = print_link(session, path);
        let mut has_changed = false;
        if self.front.text(Key::Continues) == Some(session.as_str()) {
            has_changed |= self.replace_link_in_row(InfoRow::Continues, &link);
        }
        if self.front.text(Key::Follows) == Some(session.as_str()) {
            has_changed |= self.replace_link_in_row(InfoRow::Follows, &link);
            if path.is_none() {
                has_changed |= self.remove_follows_link();
            }
        }
        has_changed
    }

    /// Removes the `Follows` row and the `follows` property, each only if it is ours. Returns
    /// whether the property changed.
    fn remove_follows_link(&mut self) -> bool {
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

    /// Assigns the note to the project of `session_in_project`, in its properties and in its link
    /// to the project's note, each only if it is ours. It moves no file.
    pub fn file_under(&mut self, session_in_project: &Redacted, style: &Style) {
        let project = session_in_project.project();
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
