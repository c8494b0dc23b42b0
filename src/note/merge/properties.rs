//! Updates the YAML properties that sessnote writes, and keeps the user's changes to them.
//!
//! A property is "ours" while its values have the hash that is stored in the marker, the comment
//! that closes the conversation. An `Overlap` says how much of the transcript the note already
//! covers: the events up to the position `known`.

use super::{Merger, Overlap};
use crate::note::syntax::marker::Hash;
use crate::note::{Form, Key, Note, Renderer};
use crate::session::Event;
use crate::text::distinct;

impl Merger<'_> {
    /// Updates each of `keys`. A property is computed afresh if it is ours and the transcript has
    /// all that the note was made from. Otherwise it gets the values of `extended_values`, if any.
    pub(super) fn update_properties(
        &self,
        note: &mut Note,
        overlap: &Overlap,
        keys: impl IntoIterator<Item = Key>,
    ) {
        let events = self.events_after(0);
        for key in keys {
            // `outcome` is set later, from the note's conversation and commits. `follows` can be
            // set only if this run looked up the links to other notes.
            if key == Key::Outcome || (key == Key::Follows && self.renderer.links.is_none()) {
                continue;
            }
            let is_ours = note.is_property_ours(key);
            let values = if is_ours && overlap.can_rebuild {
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

    /// Returns the new values of a property that cannot be computed afresh, because the user has
    /// edited it or the transcript is incomplete. Lists only gain items, counts only rise, and
    /// `updated` changes only with new events. `None` means that the property stays as it is.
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
        // Counts and `updated` are set even after an edit. They are not the user's own words, and
        // the edit may come from an Obsidian plugin that also writes `updated`.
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
                // A value that earlier events already gave is not added again. If the list lacks
                // such a value, the user deleted it.
                let given_before = self.renderer.values(key, &known);
                let mut added = self.renderer.values(key, &new);
                added.retain(|value| !given_before.contains(value));
                Some(distinct(old.iter().chain(&added)))
            }
            _ => None,
        }
    }

    /// Returns the note's tags together with the configured tags, and stores the hash of the
    /// configured tags in the marker. The hash also covers the tags that every note gets. Returns
    /// `None` if it has not changed, so that a tag that the user deleted stays deleted.
    fn extended_tags(&self, note: &mut Note) -> Option<Vec<String>> {
        let configured = hash_values(Key::Tags, &self.renderer.values(Key::Tags, &[]));
        if note.marker.property(Key::Tags) == configured {
            return None;
        }
        note.marker.set_property(Key::Tags, configured);
        Some(distinct(note.front.list(Key::Tags).iter().chain(&self.renderer.style.tags)))
    }
}

impl Note {
    /// Tells whether a property is as sessnote left it. A property that sessnote never wrote is
    /// ours while it is absent.
    pub fn is_property_ours(&self, key: Key) -> bool {
        hash_values(key, self.front.list(key)) == self.marker.property(key)
    }

    /// Tells whether the `title` property is unedited, and equals the title that `renderer` gives.
    pub fn has_title_of(&self, renderer: &Renderer<'_>) -> bool {
        self.is_property_ours(Key::Title) && self.front.text(Key::Title) == Some(&renderer.title)
    }

    /// Tells whether every property is as sessnote left it, and the user has added no property and
    /// no YAML comment.
    pub(super) fn has_only_our_properties(&self) -> bool {
        self.front.properties().iter().all(|property| property.key().is_some())
            && !self.front.has_comments()
            && Key::all().all(|key| self.is_property_ours(key))
    }

    /// Sets a property unless the user has edited it. An empty value removes the property. Returns
    /// whether the value changed.
    pub(super) fn replace_if_ours(&mut self, key: Key, value: &str) -> bool {
        let values = distinct([value]);
        if !self.is_property_ours(key) || self.front.list(key) == values {
            return false;
        }
        self.update_property(key, &values, true);
        true
    }

    /// Sets a property's values. If they are the same as before, the YAML stays as the user
    /// formatted it. With `is_ours`, the marker gets the new hash, so the property stays ours.
    pub(super) fn update_property(&mut self, key: Key, values: &[String], is_ours: bool) {
        let hash = hash_values(key, values);
        // A sync service that merges two versions of a note may leave a count or a time in it
        // twice, which Obsidian rejects. If the property is ours, it is set again, which removes
        // the duplicate.
        let is_doubled_by_sync = is_ours
            && matches!(key.form(), Form::Count | Form::Time)
            && self.front.is_repeated(key);
        if hash != hash_values(key, self.front.list(key)) || is_doubled_by_sync {
            self.front.set(key, values);
        }
        if is_ours {
            self.marker.set_property(key, hash);
        }
    }
}

/// Hashes a property's values and not its YAML, which Obsidian reformats whenever a property is
/// edited. Returns `None` if there are no values.
fn hash_values(key: Key, values: &[String]) -> Option<Hash<6>> {
    if values.is_empty() {
        return None;
    }
    let mut text = values.join("\n");
    if key.form() == Form::Time {
        // A time hashes the same with a space or a `T` after its date.
        text = text.replace(' ', "T");
    }
    Some(Hash::of(&text))
}
