//! Appends new turns to a note's conversation when it cannot be rebuilt, that is, written afresh.
//!
//! A record is an entry of the transcript, and the payload is the JSON that an agent gives its
//! hook. The marker is the comment that closes a note's conversation and stores what we wrote. Its
//! anchor names the last record that the note covers. `Overlap::known` is the position of that
//! record in the transcript.
//!
//! A reply that was taken from the payload, because the transcript lacks it, is "pending". The
//! marker remembers the reply until its record arrives, so that the reply is not shown twice.
//!
//! Meanwhile the conversation is rebuilt only by force, because a rebuild would drop the reply.
//! There are two exceptions. If this run's payload repeats the reply, a rebuild writes it again. If
//! the transcript ends that turn with a reply in other words, a rebuild puts the transcript's reply
//! in place of the pending one.

use foldhash::HashSet;

use super::{Merger, Overlap, is_unedited};
use crate::note::Note;
use crate::note::labels::ASSISTANT_HEADING;
use crate::note::render::Conversation;
use crate::note::syntax::marker::{Anchor, Hash, PendingReply};
use crate::session::{Event, Kind, Mark, Time};
use crate::text::letters;

/// The marker remembers at most this many pending replies, and forgets the oldest first.
const MAX_PENDING_REPLIES: usize = 16;

impl<'a> Merger<'a> {
    /// Appends the events that the note lacks, and updates the marker. The existing text stays,
    /// except that a pending reply at its end may move below the events that preceded it.
    pub(super) fn append(&self, note: &mut Note, overlap: &Overlap) {
        let was_unedited = is_unedited(note);
        let mut new_events = self.events_of_other_copies(note.marker.last, overlap);
        if !new_events.is_empty() {
            note.marker.last.count = overlap.known;
        }
        new_events.extend(self.events_after(overlap.known));
        self.resolve_pending_replies(note, &mut new_events);

        let mut pending_reply = None;
        if let Some(current) = self.current_pending_reply()
            && !note
                .marker
                .pending
                .iter()
                .any(|earlier| self.is_repeated_by_payload(earlier, overlap))
        {
            note.marker.pending.push(current);
            pending_reply = self.session.pending_reply.as_ref();
        }
        let old_conversation = std::mem::take(&mut note.conversation);
        note.conversation =
            Conversation::after(self.renderer, old_conversation, self.last_heading_time(overlap))
                .write(&new_events, pending_reply);

        let forgotten = note.marker.pending.len().saturating_sub(MAX_PENDING_REPLIES);
        note.marker.pending.drain(..forgotten);
        let has_added = !new_events.is_empty() || pending_reply.is_some();
        if forgotten > 0 || (has_added && !was_unedited) {
            // Without a hash, the conversation counts as edited and is rebuilt only by force. A
            // rebuild would lose the user's edits, or a pending reply that the marker has
            // forgotten.
            note.marker.conversation = None;
        } else if has_added {
            note.marker.conversation = Some(Hash::of(&note.conversation));
        }
        self.advance_anchor(&mut note.marker.last, overlap);
    }

    /// Returns the events up to `overlap.known` that the note lacks. There are such events if the
    /// session is joined from several transcript files, and the note was written from only one of
    /// them. `last` is the note's anchor.
    fn events_of_other_copies(&self, last: Anchor, overlap: &Overlap) -> Vec<&'a Event> {
        let copies = self.session.records_by_copy.iter();
        let mut prefixes = copies.filter_map(|records| records.get(..last.count));
        let Some(in_note) = prefixes.find(|prefix| prefix.last() == Some(&last.record)) else {
            return Vec::new();
        };
        let in_note: HashSet<_> = in_note.iter().copied().collect();
        let earlier = self.session.events.iter().filter(|event| event.position <= overlap.known);
        earlier
            .filter(|event| self.record_at(event.position).is_some_and(|id| !in_note.contains(&id)))
            .collect()
    }

    /// Removes from the marker each pending reply whose record is among `new_events`. So that the
    /// reply is shown only once, it is also removed either from `new_events` or from the note.
    fn resolve_pending_replies(&self, note: &mut Note, new_events: &mut Vec<&'a Event>) {
        let earlier = std::mem::take(&mut note.marker.pending);
        for (index, pending) in earlier.iter().enumerate() {
            let record = new_events.iter().position(|event| is_record_of(event, pending));
            let Some(record) = record else {
                note.marker.pending.push(*pending);
                continue;
            };
            // If the reply still ends the note unedited, it is removed there, to be written again
            // after the events that preceded it. Otherwise it stays, and its record is skipped.
            let is_last = index + 1 == earlier.len();
            if !is_last || !self.remove_from_end(&mut note.conversation, new_events[record]) {
                new_events.remove(record);
            }
        }
    }

    /// Removes a reply from the end of the conversation, if it is there exactly as we wrote it.
    /// Returns whether it was removed.
    fn remove_from_end(&self, conversation: &mut String, reply: &'a Event) -> bool {
        let with_heading = Conversation::new(self.renderer).write(&[], Some(&reply.kind));
        let alone = with_heading.trim_start_matches(ASSISTANT_HEADING).trim_start_matches('\n');
        for ending in [&*with_heading, alone] {
            if let Some(rest) =
                conversation.strip_suffix(ending).and_then(|rest| rest.strip_suffix("\n\n"))
            {
                conversation.truncate(rest.len());
                return true;
            }
        }
        false
    }

    /// Returns the time of the last typed prompt that the note already shows, among those that the
    /// user did not undo by rewinding the session.
    fn last_heading_time(&self, overlap: &Overlap) -> Option<Time> {
        let mut shown = self.session.events.iter().filter(|event| event.position <= overlap.known);
        shown.rfind(|event| !event.rewound && event.kind.is_typed())?.time
    }

    /// Moves the note's anchor, `last`, to the record of the transcript's last event, if the note
    /// did not cover that record yet.
    fn advance_anchor(&self, last: &mut Anchor, overlap: &Overlap) {
        let mut anchor = self.anchor();
        if anchor.count <= overlap.known {
            return;
        }
        if overlap.lacks_records {
            // The count includes the records that the transcript has lost. Later merges then still
            // see that some are missing, and do not rebuild, which would drop their turns.
            let lost = last.count.saturating_sub(overlap.known).max(1);
            anchor.count = anchor.count.saturating_add(lost);
        }
        *last = anchor;
    }

    /// Returns the marker's entry for the reply in this run's payload, if that reply is pending.
    pub(super) fn current_pending_reply(&self) -> Option<PendingReply> {
        let words = reply_hash(self.session.pending_reply.as_ref()?)?;
        Some(PendingReply { after: self.anchor().record, words })
    }

    /// Returns the events after the record that a pending reply followed. If that record is gone,
    /// it returns the events after `overlap.known`.
    fn events_since(&self, pending: &PendingReply, overlap: &Overlap) -> Vec<&'a Event> {
        self.events_after(self.position_of(pending.after).unwrap_or(overlap.known))
    }

    /// Tells whether a rebuild would write each of the note's pending replies again, or another
    /// reply in its place. That is so in any of three cases: the reply's record has arrived, this
    /// run's payload repeats the reply, or the transcript ends that turn with any reply. In the
    /// last case the transcript's words replace the pending ones, even if they differ.
    pub(super) fn rebuild_keeps_pending_replies(&self, note: &Note, overlap: &Overlap) -> bool {
        note.marker.pending.iter().all(|pending| {
            let since = self.events_since(pending, overlap);
            let rest_of_turn = since.iter().take_while(|event| !event.kind.is_typed());
            since.iter().any(|event| is_record_of(event, pending))
                || rest_of_turn.last().is_some_and(|event| matches!(event.kind, Kind::Reply(_)))
                || self.is_repeated_by_payload(pending, overlap)
        })
    }

    /// Tells whether this run's payload has the same reply as `earlier`, with no prompt typed in
    /// between. The end of one turn can run sessnote twice, as when both its plugin and its hook
    /// are installed.
    fn is_repeated_by_payload(&self, earlier: &PendingReply, overlap: &Overlap) -> bool {
        self.current_pending_reply().is_some_and(|current| current.words == earlier.words)
            && !self.events_since(earlier, overlap).iter().any(|event| event.kind.is_typed())
    }
}

/// Tells whether a transcript event is the same reply as `pending`.
fn is_record_of(event: &Event, pending: &PendingReply) -> bool {
    reply_hash(&event.kind) == Some(pending.words)
}

/// Hashes the letters and digits of a reply. All API errors get the same hash, because the payload
/// and the transcript may word an error differently. Any other event gives `None`.
fn reply_hash(kind: &Kind) -> Option<Hash> {
    match kind {
        Kind::Reply(words) => Some(Hash::of(&letters(words))),
        Kind::Mark(Mark::ApiError(_)) => Some(Hash::default()),
        _ => None,
    }
}
