//! Adds to a conversation that cannot be rebuilt, showing each reply once.
//!
//! The marker is the comment that closes a note's conversation and records what we wrote. A record
//! is an entry of the transcript, and the payload is the JSON that an agent gives its hook.
//!
//! A reply that was taken from the payload is "pending". The marker remembers it until its record
//! arrives, so that the record is not shown again, and so that no rebuild drops the reply if the
//! record never comes.

use foldhash::HashSet;

use super::{Merger, Overlap, is_unedited};
use crate::note::Note;
use crate::note::labels::ASSISTANT_HEADING;
use crate::note::render::Conversation;
use crate::note::syntax::marker::{Anchor, Hash, PendingReply};
use crate::session::{Event, Kind, Mark, Time};
use crate::text::letters;

const MOST_PENDING_REPLIES: usize = 16;

impl<'a> Merger<'a> {
    /// Keeps every byte of the conversation, and adds what is newer.
    pub(super) fn append(&self, note: &mut Note, overlap: &Overlap) {
        let was_unedited = is_unedited(note);
        let mut new_events = self.events_of_other_copies(note.marker.last, overlap);
        if !new_events.is_empty() {
            note.marker.last.count = overlap.known;
        }
        new_events.extend(self.events_after(overlap.known));
        self.match_pending_replies(note, &mut new_events);

        let mut pending_reply = None;
        if let Some(own) = self.own_pending_reply()
            && !note.marker.pending.iter().any(|earlier| self.is_sent_again(earlier, overlap))
        {
            note.marker.pending.push(own);
            pending_reply = self.session.pending_reply.as_ref();
        }
        let old_conversation = std::mem::take(&mut note.conversation);
        note.conversation =
            Conversation::after(self.renderer, old_conversation, self.last_heading_time(overlap))
                .write(&new_events, pending_reply);

        let forgotten = note.marker.pending.len().saturating_sub(MOST_PENDING_REPLIES);
        note.marker.pending.drain(..forgotten);
        let has_added = !new_events.is_empty() || pending_reply.is_some();
        if forgotten > 0 || (has_added && !was_unedited) {
            // The hash is removed, or the next merge would take the conversation for unedited and
            // rebuild it.
            note.marker.conversation = None;
        } else if has_added {
            note.marker.conversation = Some(Hash::of(&note.conversation));
        }
        self.advance_anchor(&mut note.marker.last, overlap);
    }

    /// Returns the earlier events that a note lacks, if it was written from only one of the
    /// session's transcripts.
    fn events_of_other_copies(&self, last: Anchor, overlap: &Overlap) -> Vec<&'a Event> {
        let copies = self.session.records_by_copy.iter();
        let mut starts = copies.filter_map(|records| records.get(..last.count));
        let Some(in_note) = starts.find(|start| start.last() == Some(&last.record)) else {
            return Vec::new();
        };
        let in_note: HashSet<_> = in_note.iter().copied().collect();
        let earlier = self.session.events.iter().filter(|event| event.position <= overlap.known);
        earlier
            .filter(|event| self.record_at(event.position).is_some_and(|id| !in_note.contains(&id)))
            .collect()
    }

    /// Removes a pending reply from the marker once its record has arrived, so that the note does
    /// not show it twice.
    fn match_pending_replies(&self, note: &mut Note, new_events: &mut Vec<&'a Event>) {
        let earlier = std::mem::take(&mut note.marker.pending);
        for (index, pending) in earlier.iter().enumerate() {
            let record = new_events.iter().position(|event| is_record_of(event, pending));
            let Some(record) = record else {
                note.marker.pending.push(*pending);
                continue;
            };
            // A reply that still ends the note unedited is written again, after the records that
            // came before it. Any other stays where it is.
            let is_last = index + 1 == earlier.len();
            if !is_last || !self.remove_from_end(&mut note.conversation, new_events[record]) {
                new_events.remove(record);
            }
        }
    }

    /// Removes a reply from the end of the conversation, if it stands there as we wrote it.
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

    /// Returns the time of the last prompt that the note already shows.
    fn last_heading_time(&self, overlap: &Overlap) -> Option<Time> {
        let mut shown = self.session.events.iter().filter(|event| event.position <= overlap.known);
        shown.rfind(|event| !event.rewound && event.kind.is_typed())?.time
    }

    fn advance_anchor(&self, last: &mut Anchor, overlap: &Overlap) {
        let mut anchor = self.anchor();
        if anchor.count <= overlap.known {
            return;
        }
        if overlap.lacks_records {
            // The lost records still count. The transcript then never passes for complete, and no
            // rebuild drops their turns.
            let lost = last.count.saturating_sub(overlap.known).max(1);
            anchor.count = anchor.count.saturating_add(lost);
        }
        *last = anchor;
    }

    pub(super) fn own_pending_reply(&self) -> Option<PendingReply> {
        let words = reply_hash(self.session.pending_reply.as_ref()?)?;
        Some(PendingReply { after: self.anchor().record, words })
    }

    fn events_since(&self, pending: &PendingReply, overlap: &Overlap) -> Vec<&'a Event> {
        self.events_after(self.position_of(pending.after).unwrap_or(overlap.known))
    }

    /// Tells whether a rebuild would keep each reply that the note took from a payload, or its
    /// record.
    pub(super) fn has_pending_replies_of(&self, note: &Note, overlap: &Overlap) -> bool {
        note.marker.pending.iter().all(|pending| {
            let since = self.events_since(pending, overlap);
            let rest_of_turn = since.iter().take_while(|event| !event.kind.is_typed());
            since.iter().any(|event| is_record_of(event, pending))
                || rest_of_turn.last().is_some_and(|event| matches!(event.kind, Kind::Reply(_)))
                || self.is_sent_again(pending, overlap)
        })
    }

    /// Tells whether this payload repeats an earlier one. The agent's Stop event can run sessnote
    /// twice, as when both the plugin and a hook are installed.
    fn is_sent_again(&self, earlier: &PendingReply, overlap: &Overlap) -> bool {
        self.own_pending_reply().is_some_and(|own| own.words == earlier.words)
            && !self.events_since(earlier, overlap).iter().any(|event| event.kind.is_typed())
    }
}

fn is_record_of(event: &Event, pending: &PendingReply) -> bool {
    reply_hash(&event.kind) == Some(pending.words)
}

/// All API errors hash alike, because the payload and the transcript may word one differently.
fn reply_hash(kind: &Kind) -> Option<Hash> {
    match kind {
        Kind::Reply(words) => Some(Hash::of(&letters(words))),
        Kind::Mark(Mark::ApiError(_)) => Some(Hash::default()),
        _ => None,
    }
}
