//! Removes secrets from the parts of a note that a merge keeps and does not write afresh.
//!
//! To scrub is to replace each secret with a mask. A turn is a prompt or a response, under a
//! heading such as `## 🧑 User`. The header, `Note::above`, is the text above the first such
//! heading.

use foldhash::HashMap;

use super::{Merger, ScrubScope};
use crate::note::{Note, model};

impl Merger<'_> {
    /// Masks secrets in the whole note, including what the user wrote. This is for an export that
    /// the user forced. Returns whether the note changed.
    pub(super) fn scrub_everything(&self, note: &mut Note) -> bool {
        !note.scrub(self.renderer.redacted.scrubber(), ScrubScope::Everything).is_empty()
    }

    /// Masks the values that are known to be this session's secrets, in the conversation and in the
    /// other parts of the note that are still as sessnote wrote them. A value in an old turn may be
    /// recognised as a secret only from a later turn. Returns whether the note changed.
    pub(super) fn scrub_known_values(&self, note: &mut Note) -> bool {
        let Some(scrubber) = self.renderer.redacted.scrubber().for_known_values_only() else {
            return false;
        };
        !note.scrub(&scrubber, ScrubScope::OurText).is_empty()
    }

    /// Removes old turns from the header, after an edited conversation was written afresh. `old` is
    /// the conversation as it was before.
    ///
    /// If the user rewords the first turn heading, that turn is parsed as part of the header, and
    /// would stay there with its secrets. Such a turn is recognised by its first line, which the
    /// new conversation has more often than `old`. The header is cut off at that turn.
    pub(super) fn drop_turns_from_header(&self, note: &mut Note, old: String) {
        let old = self.scrubbed(old);
        let above = self.scrubbed(note.above.clone());
        let lost = self.first_lines_missing_from(&old, &note.conversation);
        let lines: Vec<&str> = above.lines().collect();
        let Some(first_lost) = lines.iter().position(|line| lost.contains_key(line)) else {
            return;
        };
        let mut kept_lines = first_lost;
        if let Some(previous) = lines[..first_lost].iter().rposition(|line| !line.trim().is_empty())
            && lines[previous].starts_with(['#', '*'])
        {
            // A heading or an emphasised line just before the turn is taken for its reworded
            // heading, so it is cut off too.
            kept_lines = previous;
        }
        note.above = note.above.split_inclusive('\n').take(kept_lines).collect();
    }

    /// Returns each line that is the first below a turn's heading in the conversation `new`,
    /// provided that it occurs more often in `new` than in `old`. The number is how many more times
    /// it occurs.
    fn first_lines_missing_from<'t>(&self, old: &str, new: &'t str) -> HashMap<&'t str, isize> {
        let mut surplus = HashMap::default();
        for exchange in model::exchanges(new, self.renderer.started()) {
            for turn in [exchange.prompt, exchange.response] {
                surplus.extend(turn.lines().next().map(|line| (line, 0)));
            }
        }
        for (text, increment) in [(new, 1), (old, -1)] {
            for line in text.lines() {
                if let Some(count) = surplus.get_mut(line) {
                    *count += increment;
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
