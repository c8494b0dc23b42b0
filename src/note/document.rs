//! Splits a note's file into parts that a merge can change and put together again.
//!
//! The marker is the `<!-- sessnote … -->` comment that closes the conversation. It holds hashes of
//! what sessnote last wrote.

use xxhash_rust::xxh3::xxh3_64;

use super::model::Sections;
use super::syntax::marker::{Hash, Marker};
use super::{Frontmatter, Key};
use crate::session::SessionId;
use crate::text::folded;

#[derive(Default)]
pub struct Note {
    pub front: Frontmatter,
    /// The header, and whatever the user wrote around it.
    pub above: String,
    /// The text from the first turn heading to the marker.
    pub conversation: String,
    pub(super) marker: Marker,
    /// What the user wrote below the marker.
    pub below: String,
    /// The file has CRLF line ends. They are kept, since a sync would only convert them again.
    pub(super) crlf: bool,
}

/// What a file in the vault is to a given session.
pub enum Existing {
    Ours(Box<Note>),
    /// A later release of sessnote wrote the file, in this format version.
    Newer(u32),
    /// The file names the session, but cannot be merged into for this reason.
    Damaged(&'static str),
    Unrelated,
}

impl Existing {
    pub fn parse(text: &str, id: &SessionId) -> Self {
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return Self::parse_lf(text, id, false);
        }
        let crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        Self::parse_lf(&text.replace("\r\n", "\n"), id, crlf)
    }

    fn parse_lf(text: &str, id: &SessionId, crlf: bool) -> Self {
        let (front, body) = Frontmatter::split(text);
        let names_session = front.text(Key::SessionId) == Some(id.as_str());
        let sections = Sections::split(body, id.as_str());
        if names_session && let Some(version) = sections.newer_version {
            return Self::Newer(version);
        }
        let Some(marker) = sections.latest_marker().cloned() else {
            if names_session {
                return Self::Damaged("its closing marker is gone");
            }
            return Self::Unrelated;
        };
        if !front.is_valid() {
            return Self::Damaged("its properties are not valid YAML");
        }
        if front.has(Key::SessionId) && !names_session {
            return Self::Unrelated;
        }
        Self::Ours(Box::new(Note {
            front,
            above: sections.above.to_owned(),
            conversation: sections.conversation_without_markers(),
            marker,
            below: sections.below.to_owned(),
            crlf,
        }))
    }
}

impl Note {
    /// Returns how many records of the transcript the note holds, for choosing between copies.
    pub fn progress(&self) -> usize {
        self.marker.last.count
    }

    /// Returns a hash that changes when sessnote on any machine updates the note, but not when the
    /// user edits or moves it.
    pub fn marker_hash(&self) -> u64 {
        let marker = Marker { path: Hash::default(), ..self.marker.clone() };
        xxh3_64(marker.to_string().as_bytes())
    }

    /// Tells whether sessnote, and not the user, put the note at this path within the vault.
    pub fn was_put_at(&self, path: &str) -> bool {
        self.marker.path == Hash::of(&folded(path))
    }

    pub fn put_at(&mut self, path: &str) {
        self.marker.path = Hash::of(&folded(path));
    }

    pub fn into_text(self) -> String {
        let gap = if self.conversation.is_empty() { "" } else { "\n\n" };
        // The other parts are added to the conversation's own buffer, which may be too large to
        // copy.
        let mut text = self.conversation;
        text.insert_str(0, &(self.front.to_text() + &self.above));
        text.extend([gap, &self.marker.to_string(), &self.below]);
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }
}
