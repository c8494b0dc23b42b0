//! Splits the text below a note's properties into the header, the conversation and what follows.
//!
//! Merging and queries both use this module, so they agree on where the conversation is.
//!
//! The header is the title line and the callouts that sessnote writes below it. The conversation
//! starts at the first turn heading, such as `## 🧑 User`. The marker is the `<!-- sessnote … -->`
//! comment that closes the conversation.

use crate::note::syntax::first_turn;
use crate::note::syntax::marker::{self, FoundMarker, Hash, Marker};

pub struct Sections<'a> {
    /// The header, and whatever the user wrote around it.
    pub above: &'a str,
    /// The text from the first turn heading to the closing marker, or to the end if there is no
    /// marker. The closing marker is the last of `markers`, or else the last marker of any kind.
    pub conversation: &'a str,
    /// What the user wrote below the closing marker.
    pub below: &'a str,
    /// The note's format version, if that is newer than this release of sessnote can read.
    pub newer_version: Option<u32>,
    /// The intact markers that name this session. There is usually one, but a sync service that
    /// merges two versions of a note keeps the marker of each.
    markers: Vec<FoundMarker>,
}

impl<'a> Sections<'a> {
    /// Splits `body`, the text below the properties in the note of the session `session_id`.
    pub fn split(body: &'a str, session_id: &str) -> Self {
        let mut markers: Vec<FoundMarker> = marker::find_all(body).collect();
        let newer = markers
            .iter()
            .find(|found| found.is_newer() && body[..found.range.start].ends_with('\n'));
        let newer_version = newer.map(|found| found.version);

        // If the session has no intact marker, any other marker still shows where the conversation
        // ends.
        let last_marker_of_any_session =
            markers.last().map_or(body.len()..body.len(), |last| last.range.clone());
        let session = Hash::of(session_id);
        markers.retain(|found| found.marker.as_ref().is_some_and(|own| own.session == session));
        let closing = markers.last().map_or(last_marker_of_any_session, |last| last.range.clone());

        let first_marker = markers.first().map_or(closing.start, |first| first.range.start);
        let start = first_turn(&body[..first_marker]);
        Self {
            above: &body[..start],
            conversation: &body[start..closing.start],
            below: &body[closing.end..],
            newer_version,
            markers,
        }
    }

    /// Returns the one of `markers` that counts the most transcript records, and so is the latest.
    pub fn latest_marker(&self) -> Option<&Marker> {
        let markers = self.markers.iter().filter_map(|found| found.marker.as_ref());
        markers.max_by_key(|marker| marker.last.count)
    }

    /// Returns the conversation without any earlier markers that a sync service has left in it. It
    /// copies the text before each of `markers`, so the result is empty if there are none.
    pub fn conversation_without_markers(&self) -> String {
        let offset = self.above.len();
        let mut text = String::with_capacity(self.conversation.len());
        let mut copied = 0;
        for found in &self.markers {
            text.push_str(&self.conversation[copied..found.range.start - offset]);
            copied = found.range.end - offset;
        }
        text.truncate(text.trim_end_matches('\n').len());
        text
    }
}

/// Tells whether a text has a turn heading or a marker. A note that the user wrote normally has
/// neither.
pub fn has_turns(body: &str) -> bool {
    first_turn(body) < body.len() || has_marker(body)
}

pub fn has_marker(text: &str) -> bool {
    marker::find_all(text).next().is_some()
}
