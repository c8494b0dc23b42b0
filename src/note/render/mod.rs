//! Turns a redacted session (one whose secrets are masked) into the pieces of its Markdown note:
//! the properties in the YAML front matter, the header, the overview and the conversation.

mod conversation;
mod header;
mod overview;
mod values;

use chrono::NaiveDateTime;

pub(super) use self::conversation::Conversation;
use super::SessionLinks;
use super::escape::Escaper;
use super::labels::{self, Labels};
use super::name::FileName;
use super::summary::title;
use crate::config::Style;
use crate::redact::Redacted;
use crate::session::{Agent, Project, Session};

/// Renders the pieces of one session's note. Its methods are spread over the submodules.
pub struct Renderer<'a> {
    pub(super) redacted: &'a Redacted,
    /// The session inside `redacted`.
    pub(super) session: &'a Session,
    /// The user's settings for how notes look, such as the language and the time zone.
    pub(super) style: &'a Style,
    /// The project that the session worked in.
    project: &'a Project,
    /// The coding agent that ran the session, such as Claude Code.
    pub(super) agent: &'static Agent,
    /// The fixed words of a note, in the language that `style` selects.
    pub(super) labels: &'static Labels,
    pub(super) title: String,
    /// The links to the notes of two earlier sessions: the one that this session was forked or
    /// copied from or whose plan it implements, and the previous one on its branch. `None` means
    /// that the caller has not looked them up, and an existing note then keeps its links.
    pub links: Option<SessionLinks>,
}

impl<'a> Renderer<'a> {
    pub fn new(redacted: &'a Redacted, agent: &'static Agent, style: &'a Style) -> Self {
        let session = redacted.session();
        let labels = labels::of(style.language);
        let title = title::of_session(session).unwrap_or_else(|| labels.untitled.to_owned());
        let project = redacted.project();
        Self { redacted, session, style, project, agent, labels, title, links: None }
    }

    pub fn session(&self) -> &'a Session {
        self.session
    }

    pub fn project(&self) -> &'a Project {
        self.project
    }

    /// Returns the name that a new note gets.
    pub fn file_name(&self) -> FileName {
        let date = self.started().date().to_string();
        FileName::new(&date, &self.title, self.agent.short_id(&self.session.id))
    }

    /// Returns when the session started, in the note's time zone.
    pub(super) fn started(&self) -> NaiveDateTime {
        self.style.zone.local(self.session.started().unwrap_or_default()).naive_local()
    }

    /// Returns the helper that escapes a session's text for use in Markdown.
    fn escaper(&self) -> Escaper {
        Escaper::new(self.style)
    }
}
