//! Removes secrets from the parts of a note that a merge keeps rather than rebuilds.

use foldhash::HashMap;

use super::{Merger, ScrubScope};
use crate::note::{Note, model};

impl Merger<'_> {
    /// Redacts the whole note, for a forced export. Returns whether that changed it.
    pub(super) fn scrub_everything(&self, note: &mut Note) -> bool {
        !note.scrub(self.renderer.redacted.scrubber(), ScrubScope::Everything).is_empty()
    }

    /// Masks the session's secrets in the turns that the note already had, since a later turn may
    /// have shown a value to be one. Returns whether that changed the note.
    pub(super) fn scrub_known_values(&self, note: &mut Note) -> bool {
        let Some(scrubber) = self.renderer.redacted.scrubber().for_known_values_only() else {
            return false;
        };
        !note.scrub(&scrubber, ScrubScope::OurText).is_empty()
    }

    /// Removes old turns from the text above the conversation, after a forced rebuild.
    ///
    /// If the user rewords the first turn heading, that turn is read as part of the header, and a
    /// rebuild would leave it there unredacted. Such a turn is recognised by its first line, which
    /// the rebuilt conversation has and `old` lacks.
    pub(super) fn drop_turns_from_header(&self, note: &mut Note, old: String) {
        let old = self.scrubbed(old);
        let above = self.scrubbed(note.above.clone());
        let lost = self.first_lines_missing_from(&old, &note.conversation);
        let lines: Vec<&str> = above.lines().collect();
        let Some(first_lost) = lines.iter().position(|line| lost.contains_key(line)) else {
            return;
        };
        let mut kept = first_lost;
        if let Some(previous) = lines[..first_lost].iter().rposition(|line| !line.trim().is_empty())
            && lines[previous].starts_with(['#', '*'])
        {
            // That line is the reworded heading.
            kept = previous;
        }
        note.above = note.above.split_inclusive('\n').take(kept).collect();
    }

    /// Returns the first lines of turns that occur more often in `new` than in `old`, with the
    /// difference.
    fn first_lines_missing_from<'t>(&self, old: &str, new: &'t str) -> HashMap<&'t str, isize> {
        let mut surplus = HashMap::default();
        for exchange in model::exchanges(new, self.renderer.started()) {
            for turn in [exchange.prompt, exchange.response] {
                surplus.extend(turn.lines().next().map(|line| (line, 0)));
            }
        }
        for (text, step) in [(new, 1), (old, -1)] {
            for line in text.lines() {
                if let Some(count) = surplus.get_mut(line) {
                    *count += step;
                }
            }
        }
        surplus.retain(|_, count| *count > 0);
        surplus
    }

    fn scrubbed(&self, mut text: String) -> String {
        self.renderer.redacted.scrubber().scrub(&mut text);
        text
    }
}
