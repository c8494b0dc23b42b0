//! A note's file, cut into the parts that have different owners.

use super::frontmatter::Frontmatter;
use super::marker::{self, Hash, Marker};
use super::parse::first_turn;
use crate::session::SessionId;
use crate::text::folded;

#[derive(Default)]
pub struct Note {
    pub front: Frontmatter,
    /// The header, and whatever the user wrote around it.
    pub above: String,
    /// From the first turn heading to the marker.
    pub conversation: String,
    pub(super) marker: Marker,
    pub below: String,
    /// The file has CRLF line ends. They are kept, since a sync would only convert them again.
    pub(super) crlf: bool,
}

/// What a file in the vault is to a given session.
pub enum Existing {
    Ours(Box<Note>),
    /// Written by a later sessnote, in this format version.
    Newer(u32),
    /// It names the session, but cannot be merged into for this reason.
    Damaged(&'static str),
    Unrelated,
}

impl Existing {
    pub fn parse(text: &str, id: &SessionId) -> Self {
        let crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            return Self::parse_unix(&text.replace("\r\n", "\n"), id, crlf);
        }
        Self::parse_unix(text, id, crlf)
    }

    fn parse_unix(text: &str, id: &SessionId, crlf: bool) -> Self {
        let (front, body) = Frontmatter::split(text);
        let names_session = front.text("session_id") == Some(id.as_str());
        let mut markers: Vec<_> = marker::find_all(body).collect();
        let is_ours = |found: &marker::Found| {
            found.marker.as_ref().is_some_and(|m| m.session == Hash::of(id.as_str()))
        };
        let starts_line = |found: &&marker::Found| body[..found.range.start].ends_with('\n');
        if let Some(newer) =
            markers.iter().filter(starts_line).find(|found| found.is_newer() && names_session)
        {
            return Self::Newer(newer.version);
        }
        markers.retain(is_ours);
        // A sync that merges two versions keeps the marker of each.
        let latest = markers
            .iter()
            .filter_map(|found| found.marker.as_ref())
            .max_by_key(|marker| marker.last.count);
        let (Some(marker), Some(end)) = (latest.cloned(), markers.last()) else {
            return if names_session {
                Self::Damaged("its closing marker is gone")
            } else {
                Self::Unrelated
            };
        };
        if front.has("session_id") && !names_session && front.is_valid() {
            return Self::Unrelated;
        }
        if !front.is_valid() {
            return Self::Damaged("its properties are not valid YAML");
        }
        let start = first_turn(&body[..markers[0].range.start]);
        let (mut conversation, mut copied) = (String::new(), start);
        for found in &markers {
            conversation.push_str(&body[copied..found.range.start]);
            copied = found.range.end;
        }
        conversation.truncate(conversation.trim_end_matches('\n').len());
        let (above, below) = (body[..start].to_owned(), body[end.range.end..].to_owned());
        Self::Ours(Box::new(Note { front, above, conversation, marker, below, crlf }))
    }
}

impl Note {
    /// How much of the transcript it holds, for choosing between copies.
    pub fn progress(&self) -> usize {
        self.marker.last.count
    }

    /// A hash of the marker. It changes when sessnote on any machine updates the note, but not when
    /// the user edits it.
    pub fn seal(&self) -> u64 {
        let marker = Marker { path: Hash::default(), ..self.marker.clone() };
        xxhash_rust::xxh3::xxh3_64(marker.to_string().as_bytes())
    }

    /// Whether sessnote, and not the user, put it at this path within the vault.
    pub fn was_put_at(&self, path: &str) -> bool {
        self.marker.path == Hash::of(&folded(path))
    }

    pub fn put_at(&mut self, path: &str) {
        self.marker.path = Hash::of(&folded(path));
    }

    pub fn into_text(self) -> String {
        let gap = if self.conversation.is_empty() { "" } else { "\n\n" };
        // Built around the conversation, which is too large to copy lightly.
        let mut text = self.conversation;
        text.insert_str(0, &(self.front.to_text() + &self.above));
        text.extend([gap, &self.marker.to_string(), &self.below]);
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }
}
