//! What a forced export does beyond rebuilding, so that a leaked secret leaves the whole note.

use foldhash::HashMap;

use super::Merger;
use crate::note::Note;
use crate::note::{Form, Key, Property, model};

impl Merger<'_> {
    /// Redacts the parts that a rebuild does not replace. Returns whether that changed any.
    pub(super) fn scrub(&self, note: &mut Note, with_conversation: bool) -> bool {
        let scrub = |text: &mut String| {
            let before = text.clone();
            self.renderer.redacted.scrub(text);
            *text != before
        };
        let mut has_changed = scrub(&mut note.above) | scrub(&mut note.below);
        has_changed |= with_conversation && scrub(&mut note.conversation);
        // An id can pass for a token, and the note would be lost without it.
        for entry in note.front.properties_mut().filter(|entry| entry.key() != Some(Key::SessionId))
        {
            let (mut text, mut values) = (entry.text().to_owned(), entry.list().to_vec());
            let is_in_values = values.iter_mut().map(scrub).filter(|found| *found).count() > 0;
            if scrub(&mut text) || is_in_values {
                has_changed = true;
                *entry = Property::from_text(&entry.name, text);
            }
            // The marker may need quotes, and YAML's escapes may have hidden the secret.
            if is_in_values && entry.list() != values {
                let is_list = values.len() > 1 || entry.text().contains("\n  - ");
                *entry = Property::from_values(
                    &entry.name,
                    if is_list { Form::List } else { Form::Text },
                    &values,
                );
            }
        }
        has_changed
    }

    /// Removes the turns that passed for part of the header because the user reworded their
    /// headings. They are known by their first lines, which the `old` conversation lacks.
    pub(super) fn drop_turns_from_header(&self, note: &mut Note, old: String) {
        let lines = |text: &str| -> Vec<String> {
            let mut text = text.to_owned();
            self.renderer.redacted.scrub(&mut text);
            text.lines().map(str::to_owned).collect()
        };
        let exchanges = model::exchanges(&note.conversation, self.renderer.started());
        let turns = exchanges.iter().flat_map(|exchange| [exchange.prompt, exchange.response]);
        let mut lost: HashMap<&str, isize> =
            turns.filter_map(|turn| Some((turn.lines().next()?, 0))).collect();
        let old = lines(&old);
        let counted = note.conversation.lines().map(|line| (line, 1));
        for (line, step) in counted.chain(old.iter().map(|line| (&**line, -1))) {
            lost.get_mut(line).into_iter().for_each(|count| *count += step);
        }
        let above = lines(&note.above);
        let is_lost = |line: &String| lost.get(&**line).is_some_and(|count| *count > 0);
        let Some(first) = above.iter().position(is_lost) else { return };
        let before = above[..first].iter().rposition(|line| !line.trim().is_empty());
        let heading = before.filter(|at| above[*at].starts_with(['#', '*']));
        note.above = note.above.split_inclusive('\n').take(heading.unwrap_or(first)).collect();
    }
}
