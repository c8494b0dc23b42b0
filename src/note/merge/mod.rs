//! Brings a note up to date. What is provably ours is rewritten; anything else is only added to.

mod append;
mod header;
mod properties;
mod purge;
mod refile;

use super::document::Note;
use super::render::{Conversation, Renderer};
use super::syntax::marker::{Anchor, Hash, VERSION};
use crate::note::Key;
use crate::session::{Event, RecordId, Session};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rebuild {
    IfUnedited,
    /// Rebuild even an edited conversation, and redact the rest of the note. The caller keeps a
    /// backup.
    Always,
}

pub struct Merged {
    pub note: Note,
    /// The old conversation held something that the new one does not.
    pub needs_backup: bool,
    /// The transcript lacks part of what the note holds, so nothing was rebuilt.
    pub outlives_transcript: bool,
}

/// How much of a transcript its note already holds.
struct Overlap {
    /// Events up to this position are in the note.
    known: usize,
    /// The transcript still has everything that the note was made from.
    is_complete: bool,
}

/// Combines what a renderer gives with a note that the user may have edited.
pub struct Merger<'a> {
    renderer: &'a Renderer<'a>,
    session: &'a Session,
}

impl<'a> Merger<'a> {
    pub fn new(renderer: &'a Renderer<'a>) -> Self {
        Self { renderer, session: renderer.session }
    }

    /// The note of a session that has none yet.
    pub fn fresh(&self) -> Note {
        let (title_line, callout) = (self.renderer.title_line(), self.renderer.info_callout());
        let mut note = Note {
            above: format!("\n{title_line}\n\n{callout}\n\n"),
            below: "\n".to_owned(),
            ..Note::default()
        };
        note.marker.session = Hash::of(self.session.id.as_str());
        note.marker.title_line = header::hash(&title_line);
        note.marker.info_callout = header::hash(&callout);
        self.rebuild(&mut note);
        self.update_around(&mut note, &Overlap { known: 0, is_complete: true });
        note
    }

    pub fn merge(&self, mut note: Note, rebuild: Rebuild) -> Merged {
        let purges = rebuild == Rebuild::Always;
        let Some(overlap) = self.overlap(&note) else {
            let needs_backup = purges && self.scrub(&mut note, true);
            return Merged { note, needs_backup, outlives_transcript: true };
        };
        let is_all_ours = is_unedited(&note) && self.has_pending_replies_of(&note, &overlap);
        let rebuilds = overlap.is_complete && (is_all_ours || purges);
        let before = note.marker.clone();
        let mut needs_backup = rebuilds && !is_all_ours;
        if needs_backup {
            let old = std::mem::take(&mut note.conversation);
            self.rebuild(&mut note);
            self.drop_turns_from_header(&mut note, old);
        } else if rebuilds {
            self.rebuild(&mut note);
        } else {
            self.append(&mut note, &overlap);
        }
        if rebuilds || note.marker != before || before.version == VERSION {
            self.update_around(&mut note, &overlap);
        } else {
            self.update_edited_v1(&mut note, &overlap);
        }
        needs_backup |= purges && self.scrub(&mut note, !rebuilds);
        Merged { note, needs_backup, outlives_transcript: !overlap.is_complete }
    }

    /// Updates all that stands around the conversation.
    fn update_around(&self, note: &mut Note, overlap: &Overlap) {
        note.marker.version = VERSION;
        if overlap.is_complete {
            note.marker.digest = Some(self.digest());
            self.update_title_line(note);
            self.update_callout(note);
        }
        self.update_properties(note, overlap, Key::all());
        self.update_overview(note);
    }

    /// An upgrade alone changes no byte of an edited v1 note. It takes only a new title or new
    /// tags.
    fn update_edited_v1(&self, note: &mut Note, overlap: &Overlap) {
        let is_named = self.session.title.is_some() && overlap.is_complete;
        if is_named && note.front.text(Key::Title) != Some(&self.renderer.title) {
            self.update_title_line(note);
        }
        let keys: &[Key] = if is_named { &[Key::Title, Key::Tags] } else { &[Key::Tags] };
        self.update_properties(note, overlap, keys.iter().copied());
    }

    /// Whether a note holds all that the transcript does, under whatever settings it was written.
    pub fn is_up_to_date(&self, note: &Note) -> bool {
        note.marker.digest == Some(self.digest())
            && note.marker.last == self.anchor()
            && note.marker.pending.is_empty()
    }

    /// Whether a copy holds nothing that this transcript could not give again.
    pub fn could_regenerate(&self, copy: &Note) -> bool {
        header::is_untouched(copy)
            && copy.has_only_our_properties()
            && copy.below.trim().is_empty()
            && is_unedited(copy)
            && self.overlap(copy).is_some_and(|overlap| {
                overlap.is_complete && self.has_pending_replies_of(copy, &overlap)
            })
    }

    /// `None` if the transcript is an older copy, with nothing that the note lacks.
    fn overlap(&self, note: &Note) -> Option<Overlap> {
        let Anchor { record, count, millis } = note.marker.last;
        let records = &self.session.records;
        if count.checked_sub(1).and_then(|index| records.get(index)) == Some(&record) {
            return Some(Overlap { known: count, is_complete: true });
        }
        if let Some(known) = self.position_of(record) {
            return Some(Overlap { known, is_complete: known >= count });
        }
        // The session went on from another copy of its transcript.
        let is_later =
            |event: &&Event| event.time.is_some_and(|time| time.timestamp_millis() > millis);
        let first_new = self.session.events.iter().find(is_later)?;
        Some(Overlap { known: first_new.position.saturating_sub(1), is_complete: false })
    }

    fn digest(&self) -> Hash<6> {
        Hash::of_number(self.renderer.redacted.digest())
    }

    fn position_of(&self, record: RecordId) -> Option<usize> {
        self.session.records.iter().rposition(|id| *id == record).map(|index| index + 1)
    }

    fn events_after(&self, position: usize) -> Vec<&'a Event> {
        self.session.events.iter().filter(|event| event.position > position).collect()
    }

    fn anchor(&self) -> Anchor {
        let count = self.session.events.iter().map(|event| event.position).max().unwrap_or(0);
        let record = count.checked_sub(1).and_then(|index| self.session.records.get(index));
        let millis = self.session.updated().map_or(0, |time| time.timestamp_millis());
        Anchor { record: record.copied().unwrap_or_default(), count, millis }
    }

    fn rebuild(&self, note: &mut Note) {
        // Freed first, so that two whole conversations are never in memory.
        note.conversation = String::new();
        note.conversation = Conversation::new(self.renderer)
            .write(&self.events_after(0), self.session.pending_reply.as_ref());
        note.marker.conversation = Some(Hash::of(&note.conversation));
        note.marker.last = self.anchor();
        note.marker.pending = Vec::from_iter(self.own_pending_reply());
    }
}

fn is_unedited(note: &Note) -> bool {
    note.marker.conversation == Some(Hash::of(&note.conversation))
}
