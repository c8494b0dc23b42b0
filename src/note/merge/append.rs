//! Adds to a conversation that cannot be rebuilt, showing each reply once.
//!
//! A reply that was taken from a hook's payload is "pending". The marker remembers it until its record
//! arrives, so that the record is not shown again, and so that no rebuild drops it if none does.

use super::{Merger, Overlap, is_unedited};
use crate::note::Note;
use crate::note::labels::ASSISTANT_HEADING;
use crate::note::render::Conversation;
use crate::note::syntax::marker::{Anchor, Hash, PendingReply};
use crate::session::{Event, Kind, Mark};
use crate::text::letters;

const MOST_PENDING_REPLIES: usize = 16;

impl<'a> Merger<'a> {
    /// Keeps every byte of the conversation, and adds what is newer.
    pub(super) fn append(&self, note: &mut Note, overlap: &Overlap) {
        let was_unedited = is_unedited(note);
        let mut new_events = self.events_after(overlap.known);
        let mut own_pending = self.own_pending_reply();
        let mut waiting = Vec::new();
        let earlier = std::mem::take(&mut note.marker.pending);
        for (index, pending) in earlier.iter().enumerate() {
            match new_events.iter().position(|event| reply_hash(&event.kind) == Some(pending.words))
            {
                // If the reply still ends the note unedited, remove it, so that it is written again
                // after the records that came before it.
                Some(at)
                    if index + 1 == earlier.len()
                        && self.remove_from_end(&mut note.conversation, new_events[at]) => {}
                Some(at) => _ = new_events.remove(at),
                None => {
                    own_pending.take_if(|_| {
                        self.is_sent_again(pending, &self.events_since(pending, overlap))
                    });
                    waiting.push(*pending);
                }
            }
        }
        let pending_reply = own_pending.and(self.session.pending_reply.as_ref());
        let is_shown = |event: &&Event| {
            event.position <= overlap.known && !event.rewound && event.kind.is_typed()
        };
        let last_heading = self.session.events.iter().rfind(is_shown).and_then(|event| event.time);
        let adds = !new_events.is_empty() || pending_reply.is_some();
        note.conversation = Conversation::after(
            self.renderer,
            std::mem::take(&mut note.conversation),
            last_heading,
        )
        .write(&new_events, pending_reply);

        waiting.extend(own_pending);
        let forgotten = waiting.drain(..waiting.len().saturating_sub(MOST_PENDING_REPLIES)).count();
        let marker = &mut note.marker;
        if adds || forgotten > 0 {
            // Never the hash of an edited conversation, or the next merge would take it for ours.
            marker.conversation =
                (was_unedited && forgotten == 0).then(|| Hash::of(&note.conversation));
        }
        let anchor = self.anchor();
        if anchor.count > overlap.known {
            // Keep counting the records that the transcript has lost. It then never passes for
            // complete, and no rebuild drops their turns.
            let lost = if overlap.is_complete {
                0
            } else {
                marker.last.count.saturating_sub(overlap.known).max(1)
            };
            marker.last = Anchor { count: anchor.count.saturating_add(lost), ..anchor };
        }
        marker.pending = waiting;
    }

    /// Removes a reply from the end of the conversation, if it stands there as we wrote it.
    fn remove_from_end(&self, conversation: &mut String, reply: &'a Event) -> bool {
        let alone = Conversation::new(self.renderer).write(&[], Some(&reply.kind));
        let endings =
            [&*alone, alone.trim_start_matches(ASSISTANT_HEADING).trim_start_matches('\n')];
        let rest = endings
            .iter()
            .find_map(|ending| conversation.strip_suffix(ending)?.strip_suffix("\n\n"));
        rest.map(str::len).map(|len| conversation.truncate(len)).is_some()
    }

    pub(super) fn own_pending_reply(&self) -> Option<PendingReply> {
        Some(PendingReply {
            after: self.anchor().record,
            words: reply_hash(self.session.pending_reply.as_ref()?)?,
        })
    }

    fn events_since(&self, pending: &PendingReply, overlap: &Overlap) -> Vec<&'a Event> {
        self.events_after(self.position_of(pending.after).unwrap_or(overlap.known))
    }

    /// Whether a rebuild would keep each reply that the note took from a payload, or its record.
    pub(super) fn has_pending_replies_of(&self, note: &Note, overlap: &Overlap) -> bool {
        note.marker.pending.iter().all(|pending| {
            let since = self.events_since(pending, overlap);
            let rest_of_turn = since.iter().take_while(|event| !event.kind.is_typed());
            since.iter().any(|event| reply_hash(&event.kind) == Some(pending.words))
                || rest_of_turn.last().is_some_and(|event| matches!(event.kind, Kind::Reply(_)))
                || self.is_sent_again(pending, &since)
        })
    }

    /// The same Stop can fire twice, as when both the plugin and a hook are installed.
    fn is_sent_again(&self, pending: &PendingReply, since: &[&Event]) -> bool {
        self.own_pending_reply().is_some_and(|own| own.words == pending.words)
            && !since.iter().any(|event| event.kind.is_typed())
    }
}

/// Matches a pending reply with its record. All API errors hash alike, because the payload and the
/// transcript may word one differently.
fn reply_hash(kind: &Kind) -> Option<Hash> {
    match kind {
        Kind::Reply(words) => Some(Hash::of(&letters(words))),
        Kind::Mark(Mark::ApiError(_)) => Some(Hash::default()),
        _ => None,
    }
}
