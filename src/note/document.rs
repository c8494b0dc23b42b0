//! Splits a note's file into parts that a merge can change and put together again.
//!
//! From the top, a note has YAML properties, a header (the title line and sessnote's callouts), the
//! conversation and the marker. The marker is the `<!-- sessnote … -->` comment that closes the
//! conversation. It holds hashes of what sessnote last wrote.

use xxhash_rust::xxh3::xxh3_64;

use super::model::Sections;
use super::syntax::marker::{Hash, Marker};
use super::{Frontmatter, Key};
use crate::session::SessionId;
use crate::text::folded;

/// A session's note, split into its parts.
#[derive(Default)]
pub struct Note {
    /// The YAML properties.
    pub front: Frontmatter,
    /// The text above the conversation: the header, and whatever the user wrote around it.
    pub above: String,
    /// The text from the first turn heading, such as `## 🧑 User`, up to the marker.
    pub conversation: String,
    pub(super) marker: Marker,
    /// What the user wrote below the marker.
    pub below: String,
    /// Whether the file's first line ends in CRLF. The whole file is then written back with CRLF
    /// line ends, since a sync service that converted the file would only do so again.
    pub(super) crlf: bool,
}

/// How an existing file in the vault relates to a given session.
pub enum Existing {
    /// The file is the session's note, and can be merged into.
    Ours(Box<Note>),
    /// A later release of sessnote wrote the file. The number is the file's format version.
    Newer(u32),
    /// The file is the session's note, but cannot be merged into. The text tells the user why.
    Damaged(&'static str),
    /// The file is another session's note, or no session note at all.
    Unrelated,
}

impl Existing {
    /// Parses a file's text, and works out whether it is the note of the session `id`.
    pub fn parse(text: &str, id: &SessionId) -> Self {
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return Self::parse_lf(text, id, false);
        }
        let crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        Self::parse_lf(&text.replace("\r\n", "\n"), id, crlf)
    }

    /// Parses text that has LF line ends. `crlf` says whether the file itself has CRLF.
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
    /// Returns how many records of the transcript the note covers. Of two copies of a note, the one
    /// with more is the more recent.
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

    /// Records in the marker that sessnote put the note at this path. It moves no file.
    pub fn put_at(&mut self, path: &str) {
        self.marker.path = Hash::of(&folded(path));
    }

    /// Joins the parts into the text of the file.
    pub fn into_text(self) -> String {
        let gap = if self.conversation.is_empty() { "" } else { "\n\n" };
        // The other parts are added to the conversation's own buffer, to avoid a second buffer for
        // a conversation that may be very large.
        let mut text = self.conversation;
        text.insert_str(0, &(self.front.to_text() + &self.above));
        text.extend([gap, &self.marker.to_string(), &self.below]);
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }
}
