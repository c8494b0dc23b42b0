//! Turns a redacted session into the pieces of a note: properties, header and conversation.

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

/// Everything that goes into one session's note.
pub struct Renderer<'a> {
    pub(super) redacted: &'a Redacted,
    pub(super) session: &'a Session,
    pub(super) style: &'a Style,
    project: &'a Project,
    pub(super) agent: &'static Agent,
    pub(super) labels: &'static Labels,
    pub(super) title: String,
    /// With `None`, a note keeps the links that it has, so nobody needs to look them up.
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

    fn escaper(&self) -> Escaper {
        Escaper::new(self.style)
    }
}
