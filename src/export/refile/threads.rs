//! The link that we write from a note to the one that it continues. Unlike a link of the user's, it
//! does not block a move: it is updated afterwards.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use foldhash::HashMap;

use crate::export::Export;
use crate::note::{Existing, Frontmatter, Key, SessionNote};
use crate::project_note;
use crate::session::SessionId;

impl Export<'_> {
    /// Updates each such link to where its target lies now.
    ///
    /// It goes by the vault and not by this run's moves, so it also completes a run that was killed.
    pub fn fix_thread_links(&self) -> Result<()> {
        let summary = |note: SessionNote| {
            let parent = note.front.text(Key::Continues).map(SessionId::new);
            Some((note.path.clone(), SessionId::new(note.property(Key::SessionId)), parent))
        };
        let mut notes = self.vault.scan(summary);
        notes.sort_by(|a, b| a.0.cmp(&b.0));
        let paths: HashMap<_, _> = notes.iter().map(|(path, id, _)| (id, path)).collect();
        let fix = |(path, id, parent): &(PathBuf, SessionId, Option<SessionId>)| {
            let parent = paths.get(parent.as_ref()?)?;
            let fixed = self.fix_link(path, id, &self.vault.relative(parent));
            Some(fixed.with_context(|| format!("cannot fix the link in the note of {id}")))
        };
        // One failure does not stop the rest.
        notes.iter().filter_map(fix).collect::<Vec<_>>().into_iter().collect()
    }

    fn fix_link(&self, path: &Path, id: &SessionId, parent: &str) -> Result<()> {
        let (_lock, file) = self.open(path, id)?;
        let Existing::Ours(mut note) = Existing::parse(&file.text, id) else { return Ok(()) };
        let before = note.above.clone();
        note.follow_move(parent);
        if note.above == before { Ok(()) } else { self.save(&note.into_text(), &file, path, id) }
    }
}

/// A file's text without the links that follow a move: a project note's, and a thread's.
pub fn users_text(text: &str) -> Cow<'_, str> {
    let front = Frontmatter::split(text).0;
    let id = front.text(Key::SessionId).filter(|_| front.has(Key::Continues)).map(SessionId::new);
    let Some(Existing::Ours(mut note)) = id.map(|id| Existing::parse(text, &id)) else {
        return project_note::users_text(text);
    };
    note.drop_callout();
    note.into_text().into()
}
