//! Turns a redacted session into the pieces of a note: properties, header and conversation.

mod conversation;
mod header;
mod title;
mod values;

pub(super) use self::conversation::Conversation;
pub(super) use self::title::without_image_references;
use super::escape::Escaper;
use super::labels::{self, Labels};
use super::name::FileName;
use crate::config::Style;
use crate::redact::Redacted;
use crate::session::{Agent, Project, Session};

/// Everything that goes into one session's note.
pub struct Renderer<'a> {
    pub(super) session: &'a Session,
    pub(super) style: &'a Style,
    project: &'a Project,
    agent: &'static Agent,
    labels: &'static Labels,
    title: String,
}

impl<'a> Renderer<'a> {
    pub fn new(redacted: &'a Redacted, agent: &'static Agent, style: &'a Style) -> Self {
        let (session, labels) = (redacted.session(), labels::of(style.language));
        let title = title::of(session).unwrap_or_else(|| labels.untitled.to_owned());
        Self { session, style, project: redacted.project(), agent, labels, title }
    }

    pub fn session(&self) -> &'a Session {
        self.session
    }

    pub fn project(&self) -> &'a Project {
        self.project
    }

    /// The name that a new note gets.
    pub fn file_name(&self) -> FileName {
        let started = self.style.zone.local(self.session.started().unwrap_or_default());
        FileName::new(
            &started.date_naive().to_string(),
            &self.title,
            self.agent.short_id(&self.session.id),
        )
    }

    fn escaper(&self) -> Escaper {
        Escaper { dataview: self.style.dataview, quoted: false }
    }
}
