//! Prints the links from a session's note to the notes of the sessions before it.

use super::escape::{self, Escaper};
use super::name::FileName;
use super::syntax::{InfoCallout, InfoRow};
use crate::session::SessionId;

/// The target of a link: a session and its note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoteLink {
    pub session: SessionId,
    /// The path of the session's note within the vault, with forward slashes.
    pub path: String,
}

/// The earlier sessions that one session's note links to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionLinks {
    /// The session that this session was forked or copied from, or whose plan it implements.
    pub continues: Option<NoteLink>,
    /// The previous session on the same git branch.
    pub follows: Option<NoteLink>,
}

impl SessionLinks {
    /// Returns `follows`, unless it is the same as `continues`, so that no link is shown twice.
    pub(super) fn followed(&self) -> Option<&NoteLink> {
        self.follows.as_ref().filter(|follows| Some(*follows) != self.continues.as_ref())
    }

    /// Writes the links into the callout below the note's title. `continued_id` is the id of the
    /// session that is continued, which is shown in place of a link if that session has no note.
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

/// Prints a link to the note at `path`, labelled with the title in its file name, or else with the
/// name itself. The session's id is printed instead if there is no note, or if a link cannot hold
/// the path.
pub(super) fn print_link(session: &SessionId, path: Option<&str>) -> String {
    let Some(path) = path.filter(|path| can_be_linked(path)) else {
        return Escaper::default().span(session.as_str());
    };
    let name = path.rsplit('/').next().unwrap_or(path);
    let parsed = FileName::short_id_in(name).and_then(|short_id| FileName::parse(name, short_id));
    let label = parsed.as_ref().map_or(name.trim_end_matches(".md"), |parsed| &parsed.title);
    escape::wikilink(path.trim_end_matches(".md"), label)
}

/// Tells whether a path has nothing that would break a wikilink, and no `<%`, which the Templater
/// plugin would run as code.
fn can_be_linked(path: &str) -> bool {
    !path.contains(['[', ']', '|', '#', '^', '\n']) && !path.contains("<%")
}
