//! Brings a note up to date with its session's transcript, and keeps the user's edits.
//!
//! The marker is the comment that closes a note's conversation. It stores a hash of each part that
//! sessnote wrote. A part that still has its hash is "ours" and may be rewritten. The user's edits
//! to a part are kept, unless the caller forces a rebuild or a redaction (the masking of secrets).
//! To rebuild is to write the whole conversation afresh.
//!
//! A record is one entry of the transcript, and positions count records from 1. The marker's anchor
//! names the last record that the note covers. A pending reply is one that the agent passed to its
//! hook but has not yet written to the transcript.

mod append;
mod header;
mod links;
mod properties;
mod purge;
mod scrub;

pub use self::scrub::ScrubScope;
use super::render::{Conversation, Renderer};
use super::syntax::marker::{Anchor, Hash, VERSION};
use super::{Key, Note, Summary, model};
use crate::session::{Event, RecordId, Session};

/// A session with fewer exchanges (prompts with their responses) gets no overview, which is the
/// callout above the conversation that lists the turns.
const MIN_EXCHANGES_FOR_OVERVIEW: usize = 3;

/// When a merge may write the whole conversation afresh. No merge does so if the transcript has
/// lost records that the note was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rebuild {
    /// New turns are only appended. This is for a transcript that lacks something that the note
    /// shows, such as the work of its subagents.
    Never,
    /// Like `Never`, but the whole note is redacted again. The caller keeps a backup.
    RedactOnly,
    /// The conversation is rebuilt unless that would lose the user's edits, or drop a pending reply
    /// without putting the transcript's reply for that turn in its place.
    IfUnedited,
    /// Even an edited conversation is rebuilt, and the rest of the note is redacted again. The
    /// caller keeps a backup.
    Always,
}

/// The result of a merge.
pub struct Merged {
    pub note: Note,
    /// The merge masked a secret, or a forced rebuild may have dropped text, so the old note should
    /// be backed up.
    pub needs_backup: bool,
    /// The note holds something that the transcript lacks, as the merge found or as the caller said
    /// with `Rebuild::Never` or `RedactOnly`. So nothing was rebuilt.
    pub outlives_transcript: bool,
}

/// How much of a transcript its note already holds.
struct Overlap {
    /// The position of the last record that the note already covers.
    known: usize,
    /// The transcript has lost some of the records that the note was made from.
    lacks_records: bool,
    /// The transcript has everything that the note was made from. This is false if it lacks
    /// records, and also if the caller has ruled out a rebuild.
    can_rebuild: bool,
}

impl Overlap {
    fn new(known: usize, lacks_records: bool) -> Self {
        Self { known, lacks_records, can_rebuild: !lacks_records }
    }
}

/// Merges a session, as a renderer writes it, into a note that the user may have edited.
pub struct Merger<'a> {
    renderer: &'a Renderer<'a>,
    session: &'a Session,
}

impl<'a> Merger<'a> {
    pub fn new(renderer: &'a Renderer<'a>) -> Self {
        Self { renderer, session: renderer.session }
    }

    /// Makes the note of a session that has none yet.
    pub fn fresh(&self) -> Note {
        let title_line = self.renderer.title_line();
        let info_callout = self.renderer.info_callout().print();
        let mut note = Note {
            above: format!("\n{title_line}\n\n{info_callout}\n\n"),
            below: "\n".to_owned(),
            ..Note::default()
        };
        note.marker.version = VERSION;
        note.marker.session = Hash::of(self.session.id.as_str());
        note.marker.digest = Some(self.digest());
        note.marker.title_line = header::hash(&title_line);
        note.marker.info_callout = header::hash(&info_callout);
        self.rebuild(&mut note);
        self.update_properties_and_overview(&mut note, &Overlap::new(0, false));
        note
    }

    /// Brings an existing note up to date, by rebuilding its conversation or by appending to it.
    /// Neither is done if the transcript is an older copy.
    pub fn merge(&self, mut note: Note, rebuild: Rebuild) -> Merged {
        let is_forced = matches!(rebuild, Rebuild::Always | Rebuild::RedactOnly);
        let Some(mut overlap) = self.overlap(&note) else {
            let needs_backup = is_forced && self.scrub_everything(&mut note);
            return Merged { note, needs_backup, outlives_transcript: true };
        };
        if matches!(rebuild, Rebuild::Never | Rebuild::RedactOnly) {
            overlap.can_rebuild = false;
        }
        let is_all_ours = is_unedited(&note) && self.rebuild_keeps_pending_replies(&note, &overlap);
        let rebuilds = overlap.can_rebuild && (is_all_ours || is_forced);
        let old_marker = note.marker.clone();
        let mut needs_backup = false;
        if !rebuilds {
            needs_backup = self.scrub_known_values(&mut note);
            self.append(&mut note, &overlap);
        } else if is_all_ours {
            self.rebuild(&mut note);
        } else {
            let edited = std::mem::take(&mut note.conversation);
            self.rebuild(&mut note);
            self.drop_turns_from_header(&mut note, edited);
            needs_backup = true;
        }
        if rebuilds || note.marker != old_marker || old_marker.version == VERSION {
            self.update_header_and_properties(&mut note, &overlap);
        } else {
            self.update_edited_v1(&mut note, &overlap);
        }
        if is_forced && self.scrub_everything(&mut note) {
            needs_backup = true;
        }
        Merged { note, needs_backup, outlives_transcript: !overlap.can_rebuild }
    }

    /// Updates the properties and the overview. If the transcript has all that the note was made
    /// from, it also updates the title line and the info callout (the box of facts below the
    /// title).
    fn update_header_and_properties(&self, note: &mut Note, overlap: &Overlap) {
        note.marker.version = VERSION;
        if overlap.can_rebuild {
            note.marker.digest = Some(self.digest());
            self.update_title_line(note);
            self.update_info_callout(note);
        }
        self.update_properties_and_overview(note, overlap);
    }

    /// Updates the properties, and the callout that sums the session up.
    fn update_properties_and_overview(&self, note: &mut Note, overlap: &Overlap) {
        self.update_properties(note, overlap, Key::all());
        // The outcome, one line on what came of the session, is read from the note and not from the
        // transcript, so that it never quotes what the user deleted.
        let exchanges = model::exchanges(&note.conversation, self.renderer.started());
        let summary = Summary::new(&exchanges, note.front.list(Key::Commits));
        let outcome = summary.outcome(self.renderer.labels);
        let mut overview = None;
        if exchanges.len() >= MIN_EXCHANGES_FOR_OVERVIEW {
            let turns = summary.turns(self.renderer.agent);
            overview = Some(self.renderer.overview(&turns, outcome.as_deref()));
        }
        note.replace_if_ours(Key::Outcome, &Summary::as_property(&outcome.unwrap_or_default()));
        note.set_overview_if_ours(overview.as_deref());
    }

    /// Updates only the tags, and a title that the user or the agent gave the session. This is for
    /// a note in format version 1 that was not rebuilt and gained no turns, so that upgrading
    /// sessnote does not by itself change the note.
    fn update_edited_v1(&self, note: &mut Note, overlap: &Overlap) {
        if self.session.title.is_some() && overlap.can_rebuild {
            if note.front.text(Key::Title) != Some(&self.renderer.title) {
                self.update_title_line(note);
            }
            self.update_properties(note, overlap, [Key::Title]);
        }
        self.update_properties(note, overlap, [Key::Tags]);
    }

    /// Tells whether a note holds all that the transcript does, whatever settings it was written
    /// with.
    pub fn is_up_to_date(&self, note: &Note) -> bool {
        note.marker.digest == Some(self.digest())
            && note.marker.last == self.anchor()
            && note.marker.pending.is_empty()
    }

    /// Tells whether all of `copy`, a duplicate of the session's note, could be written again from
    /// this transcript. If so, the duplicate may be deleted. A pending reply counts as written
    /// again if the transcript ends its turn with any reply, even one in other words.
    pub fn could_regenerate(&self, copy: &Note) -> bool {
        let Some(overlap) = self.overlap(copy) else { return false };
        copy.has_only_our_header()
            && copy.has_only_our_properties()
            && copy.below.trim().is_empty()
            && is_unedited(copy)
            && overlap.can_rebuild
            && self.rebuild_keeps_pending_replies(copy, &overlap)
    }

    /// Works out how much of the transcript the note holds. Returns `None` if the transcript is an
    /// older copy: it has neither the anchor's record nor any event later than the anchor's time.
    fn overlap(&self, note: &Note) -> Option<Overlap> {
        let last = note.marker.last;
        if self.record_at(last.count) == Some(last.record) {
            return Some(Overlap::new(last.count, false));
        }
        if let Some(known) = self.position_of(last.record) {
            return Some(Overlap::new(known, known < last.count));
        }
        // The note's last record is not in this copy of the transcript. The new events are then
        // taken to start at the first that is later than the anchor's time.
        let mut events = self.session.events.iter();
        let first_new = events
            .find(|event| event.time.is_some_and(|time| time.timestamp_millis() > last.millis))?;
        Some(Overlap::new(first_new.position.saturating_sub(1), true))
    }

    /// Returns a hash of what a session can gain without a new record, such as a title.
    fn digest(&self) -> Hash<6> {
        Hash::of_number(self.renderer.redacted.digest())
    }

    /// Returns the record at a position, which counts from 1.
    fn record_at(&self, position: usize) -> Option<RecordId> {
        self.session.records.get(position.checked_sub(1)?).copied()
    }

    fn position_of(&self, record: RecordId) -> Option<usize> {
        self.session.records.iter().rposition(|id| *id == record).map(|index| index + 1)
    }

    fn events_after(&self, position: usize) -> Vec<&'a Event> {
        self.session.events.iter().filter(|event| event.position > position).collect()
    }

    /// Returns the anchor for a note that covers the whole transcript.
    fn anchor(&self) -> Anchor {
        let count = self.session.events.iter().map(|event| event.position).max().unwrap_or(0);
        let millis = self.session.updated().map_or(0, |time| time.timestamp_millis());
        Anchor { record: self.record_at(count).unwrap_or_default(), count, millis }
    }

    /// Writes the whole conversation afresh, and updates the marker to match.
    fn rebuild(&self, note: &mut Note) {
        // The old conversation is freed first, so that two whole ones are never in memory.
        note.conversation = String::new();
        note.conversation = Conversation::new(self.renderer)
            .write(&self.events_after(0), self.session.pending_reply.as_ref());
        note.marker.conversation = Some(Hash::of(&note.conversation));
        note.marker.last = self.anchor();
        note.marker.pending = Vec::from_iter(self.current_pending_reply());
    }
}

/// Tells whether the conversation is still as sessnote wrote it.
fn is_unedited(note: &Note) -> bool {
    note.marker.conversation == Some(Hash::of(&note.conversation))
}
