//! Updates our properties, and leaves alone whatever the user added, changed or removed.

use super::{Merger, Overlap};
use crate::note::marker::Hash;
use crate::note::parse;
use crate::note::properties::{self, Form, KEYS};
use crate::note::{Note, Renderer};

impl Merger<'_> {
    pub(super) fn update_properties(
        &self,
        note: &mut Note,
        overlap: &Overlap,
        is_wanted: impl Fn(&str) -> bool,
    ) {
        let (events, new_events) = (self.events_after(0), self.events_after(overlap.known));
        let keys = KEYS.map(|(key, _)| key);
        note.marker.properties.resize(KEYS.len().max(note.marker.properties.len()), None);
        for (index, (key, form)) in
            KEYS.into_iter().enumerate().filter(|(_, (key, _))| is_wanted(key))
        {
            let (is_ours, old) = (is_ours(note, index), note.front.list(key));
            let values = match form {
                _ if is_ours && key == "outcome" => {
                    let exchanges = parse::exchanges(&note.conversation, self.renderer.started());
                    Vec::from_iter(parse::outcome_property(&exchanges))
                }
                _ if is_ours && overlap.is_complete => self.renderer.values(key, &events),
                // What the user deleted stays deleted.
                _ if !is_ours && old.is_empty() => continue,
                // Times and counts are updated even after an edit: they are no text of the user's,
                // and timestamp plugins write `updated` too.
                Form::Time if key == "updated" && !new_events.is_empty() => {
                    self.renderer.values(key, &events)
                }
                Form::Count => {
                    let count = self.renderer.values(key, &events);
                    let is_more =
                        count.first().and_then(|n| n.parse().ok()) > Some(note.front.number(key));
                    if is_more && old.iter().all(|n| n.parse::<u64>().is_ok()) {
                        count
                    } else {
                        continue;
                    }
                }
                Form::List if key == "tags" => {
                    // Only a change to the config adds one, so a deleted tag stays deleted.
                    let ours = property_hash(&self.renderer.values(key, &events), form);
                    if std::mem::replace(&mut note.marker.properties[index], ours) == ours {
                        continue;
                    }
                    properties::distinct(old.iter().chain(&self.renderer.style.tags))
                }
                Form::List | Form::Dates if !new_events.is_empty() => {
                    let before: Vec<_> =
                        events.iter().copied().filter(|e| e.position <= overlap.known).collect();
                    let before = self.renderer.values(key, &before);
                    let added = self
                        .renderer
                        .values(key, &new_events)
                        .into_iter()
                        .filter(|value| !before.contains(value));
                    properties::distinct(old.iter().cloned().chain(added))
                }
                _ => continue,
            };
            let hash = property_hash(&values, form);
            if hash != property_hash(old, form)
                || (is_ours
                    && note.front.is_repeated(key)
                    && matches!(form, Form::Count | Form::Time))
            {
                note.front.set(properties::entry(key, form, &values), &keys[..index]);
            }
            if is_ours {
                note.marker.properties[index] = hash;
            }
        }
    }
}

impl Note {
    /// Whether the `title` property is this renderer's, and not one that the user typed.
    pub fn has_title_of(&self, renderer: &Renderer<'_>) -> bool {
        is_ours(self, 0) && self.front.text("title") == Some(&renderer.title)
    }
}

pub fn are_untouched(note: &Note) -> bool {
    note.front.entries().iter().all(|entry| KEYS.iter().any(|(key, _)| *key == entry.key))
        && !note.front.has_comments()
        && (0..KEYS.len()).all(|index| is_ours(note, index))
}

pub fn is_ours_by_key(note: &Note, key: &str) -> bool {
    index_of(key).is_some_and(|index| is_ours(note, index))
}

pub fn replace_if_ours(note: &mut Note, key: &str, value: &str) {
    let Some(index) = index_of(key).filter(|&index| is_ours(note, index)) else { return };
    let (form, values) = (KEYS[index].1, [value.to_owned()]);
    note.front.set(properties::entry(key, form, &values), &KEYS.map(|(key, _)| key)[..index]);
    note.marker.properties.resize(KEYS.len().max(note.marker.properties.len()), None);
    note.marker.properties[index] = property_hash(&values, form);
}

fn index_of(key: &str) -> Option<usize> {
    KEYS.iter().position(|(known, _)| *known == key)
}

/// Whether the property at `index` of [`KEYS`] is as we left it.
fn is_ours(note: &Note, index: usize) -> bool {
    let (key, form) = KEYS[index];
    property_hash(note.front.list(key), form)
        == note.marker.properties.get(index).copied().flatten()
}

/// Hashes the values and not their YAML, which Obsidian respells whenever a property is edited.
fn property_hash(values: &[String], form: Form) -> Option<Hash<6>> {
    let joined = values.join("\n");
    let canonical = if form == Form::Time { joined.replace(' ', "T") } else { joined };
    (!values.is_empty()).then(|| Hash::of(&canonical))
}
