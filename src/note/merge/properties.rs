//! Updates our properties, and leaves alone whatever the user added, changed or removed.
//!
//! A property is "ours" while its values have the hash that is stored in the marker, the comment
//! that closes the conversation.

use super::{Merger, Overlap};
use crate::note::syntax::marker::Hash;
use crate::note::{Form, Key, Note, Renderer};
use crate::session::Event;
use crate::text::distinct;

impl Merger<'_> {
    pub(super) fn update_properties(
        &self,
        note: &mut Note,
        overlap: &Overlap,
        keys: impl IntoIterator<Item = Key>,
    ) {
        let events = self.events_after(0);
        for key in keys {
            // `outcome` is derived from the other properties, so it is not set here. `follows` can
            // be set only if the links to other notes were looked up.
            if key == Key::Outcome || (key == Key::Follows && self.renderer.links.is_none()) {
                continue;
            }
            let is_ours = note.is_property_ours(key);
            let values = if is_ours && overlap.is_complete {
                Some(self.renderer.values(key, &events))
            } else if !is_ours && note.front.list(key).is_empty() {
                // What the user deleted stays deleted.
                None
            } else {
                self.extended_values(note, key, &events, overlap)
            };
            if let Some(values) = values {
                note.update_property(key, &values, is_ours);
            }
        }
    }

    /// Returns the values of a property that cannot be made afresh, because the user has edited it
    /// or the transcript has lost records. `None` means that it stays as it is.
    fn extended_values(
        &self,
        note: &mut Note,
        key: Key,
        events: &[&Event],
        overlap: &Overlap,
    ) -> Option<Vec<String>> {
        if key == Key::Tags {
            return self.extended_tags(note);
        }
        let old = note.front.list(key);
        let (known, new): (Vec<&Event>, Vec<&Event>) =
            events.iter().partition(|event| event.position <= overlap.known);
        // Times and counts are updated even after an edit. They are not the user's own words, and
        // timestamp plugins write `updated` too.
        match key.form() {
            Form::Time if key == Key::Updated && !new.is_empty() => {
                Some(self.renderer.values(key, events))
            }
            Form::Count => {
                let values = self.renderer.values(key, events);
                let count: u64 = values.first()?.parse().ok()?;
                let is_a_number = old.iter().all(|value| value.parse::<u64>().is_ok());
                if is_a_number && count > note.front.number(key) { Some(values) } else { None }
            }
            Form::List | Form::Dates if !new.is_empty() => {
                // Values that earlier events gave are not added again. If the list lacks one, the
                // user deleted it.
                let given_before = self.renderer.values(key, &known);
                let mut added = self.renderer.values(key, &new);
                added.retain(|value| !given_before.contains(value));
                Some(distinct(old.iter().chain(&added)))
            }
            _ => None,
        }
    }

    /// Adds the configured tags only when the config has changed, so a deleted tag stays deleted.
    fn extended_tags(&self, note: &mut Note) -> Option<Vec<String>> {
        let configured = hash_of(Key::Tags, &self.renderer.values(Key::Tags, &[]));
        if note.marker.property(Key::Tags) == configured {
            return None;
        }
        note.marker.set_property(Key::Tags, configured);
        Some(distinct(note.front.list(Key::Tags).iter().chain(&self.renderer.style.tags)))
    }
}

impl Note {
    /// Tells whether a property is as we left it. One that we never wrote is ours while it is
    /// absent.
    pub fn is_property_ours(&self, key: Key) -> bool {
        hash_of(key, self.front.list(key)) == self.marker.property(key)
    }

    /// Tells whether the `title` property is this renderer's, and not one that the user typed.
    pub fn has_title_of(&self, renderer: &Renderer<'_>) -> bool {
        self.is_property_ours(Key::Title) && self.front.text(Key::Title) == Some(&renderer.title)
    }

    /// Tells whether the user has neither added nor changed any property or comment.
    pub(super) fn has_only_our_properties(&self) -> bool {
        self.front.properties().iter().all(|property| property.key().is_some())
            && !self.front.has_comments()
            && Key::all().all(|key| self.is_property_ours(key))
    }

    /// Sets a property unless the user has changed it, and tells whether its value is now another.
    /// An empty value removes it.
    pub(super) fn replace_if_ours(&mut self, key: Key, value: &str) -> bool {
        let values = distinct([value]);
        if !self.is_property_ours(key) || self.front.list(key) == values {
            return false;
        }
        self.update_property(key, &values, true);
        true
    }

    /// Writes a property only if its values have changed, so that the user's spelling of it stays.
    pub(super) fn update_property(&mut self, key: Key, values: &[String], is_ours: bool) {
        let hash = hash_of(key, values);
        // A repeated key is written afresh. A sync service that merges two versions may repeat one,
        // which Obsidian rejects.
        let is_doubled_by_sync = is_ours
            && matches!(key.form(), Form::Count | Form::Time)
            && self.front.is_repeated(key);
        if hash != hash_of(key, self.front.list(key)) || is_doubled_by_sync {
            self.front.set(key, values);
        }
        if is_ours {
            self.marker.set_property(key, hash);
        }
    }
}

/// Hashes the values and not their YAML, which Obsidian respells whenever a property is edited.
fn hash_of(key: Key, values: &[String]) -> Option<Hash<6>> {
    if values.is_empty() {
        return None;
    }
    let mut text = values.join("\n");
    if key.form() == Form::Time {
        text = text.replace(' ', "T");
    }
    Some(Hash::of(&text))
}
