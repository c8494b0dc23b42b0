//! Prints the links from a session's note to the notes of the sessions before it.

use super::escape::{self, Escaper};
use super::name::FileName;
use super::syntax::{InfoCallout, InfoRow};
use crate::session::SessionId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoteLink {
    pub session: SessionId,
    /// The path of the session's note within the vault, with forward slashes.
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionLinks {
    /// The session that this one was forked or copied from, or whose plan it implements.
    pub continues: Option<NoteLink>,
    /// The session before this one on the same branch.
    pub follows: Option<NoteLink>,
}

impl SessionLinks {
    /// Returns the session before this one, unless that is also the one that it continues.
    pub(super) fn followed(&self) -> Option<&NoteLink> {
        self.follows.as_ref().filter(|follows| Some(*follows) != self.continues.as_ref())
    }

    /// Writes the links into a callout. A continued session that has no note is shown by its id.
    pub(super) fn write_into(&self, callout: &mut InfoCallout, continued_id: Option<&str>) {
        let continues = match &self.continues {
            Some(link) => print_link(&link.session, Some(&link.path)),
            None => Escaper::default().span(continued_id.unwrap_or_default()),
        };
        callout.set(InfoRow::Continues, continues);
        let follows = self.followed().map(|link| print_link(&link.session, Some(&link.path)));
        callout.set(InfoRow::Follows, follows.unwrap_or_default());
    }
}

/// Prints a link whose label is the title in the note's file name. The session's id stands for a
/// note that is gone, or whose path has a character that no link can hold.
pub(super) fn print_link(session: &SessionId, path: Option<&str>) -> String {
    let Some(path) = path.filter(|path| can_be_linked(path)) else {
        return Escaper::default().span(session.as_str());
    };
    let name = path.rsplit('/').next().unwrap_or(path);
    let parsed = FileName::short_id_in(name).and_then(|short_id| FileName::parse(name, short_id));
    let label = parsed.as_ref().map_or(name.trim_end_matches(".md"), |parsed| &parsed.title);
    escape::wikilink(path.trim_end_matches(".md"), label)
}

fn can_be_linked(path: &str) -> bool {
    !path.contains(['[', ']', '|', '#', '^', '\n']) && !path.contains("<%")
}
