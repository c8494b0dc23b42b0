//! A session as an Obsidian note: rendering it, reading it back and merging the user's edits.
//!
//! This module is pure. It touches no file and no clock, so equal input gives equal bytes. The
//! format is described in `docs/note-format.md`.

mod callout;
mod conversation;
mod document;
pub mod escape;
mod frontmatter;
mod header;
pub mod labels;
mod legacy;
mod marker;
mod merge;
pub mod name;
pub mod outline;
pub mod page;
mod paths;
mod properties;
mod style;
mod title;
pub mod yaml;

pub use self::document::{Existing, Note};
use self::escape::Escaper;
pub use self::frontmatter::Frontmatter;
pub use self::legacy::Legacy;
pub use self::merge::Rebuild;
pub use self::style::{Language, Style, Zone};
use crate::redact::Redacted;
use crate::session::{Project, Session};

/// Everything that goes into one session's note.
pub struct Renderer<'a> {
    session: &'a Session,
    project: Project,
    style: &'a Style,
    title: String,
}

impl<'a> Renderer<'a> {
    pub fn new(redacted: &'a Redacted, style: &'a Style) -> Self {
        let session = redacted.session();
        let title = title::of(session).unwrap_or_else(|| style.labels().untitled.to_owned());
        Self { session, project: redacted.project().clone(), style, title }
    }

    /// Keeps the project that a note was filed under, even after its repository has gone.
    pub fn pin_project(&mut self, front: &Frontmatter) {
        let Project { name, cwd, repository, .. } = &mut self.project;
        *name = front.text("project").unwrap_or(name).to_owned();
        *cwd = front.text("cwd").unwrap_or(cwd).to_owned();
        *repository = front.text("repository").map(str::to_owned).or(repository.take());
    }

    pub fn session(&self) -> &'a Session {
        self.session
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The name that a new note gets.
    pub fn file_name(&self) -> name::FileName {
        let started = self.style.zone.local(self.session.started().unwrap_or_default());
        name::FileName::new(
            &started.date_naive().to_string(),
            &self.title,
            self.session.id.short(self.session.agent),
        )
    }

    fn escaper(&self) -> Escaper {
        Escaper { dataview: self.style.dataview, quoted: false }
    }
}
