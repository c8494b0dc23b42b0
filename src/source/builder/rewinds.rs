//! Marks the turns that the user rewound (undid by going back to an earlier prompt), and the edits
//! that a forked session copied from its parent.

use foldhash::HashMap;

use super::SessionBuilder;
use crate::session::{Kind, RecordId};

/// A record's place in a transcript whose records form a tree.
#[derive(Clone, Copy)]
pub struct TreeLink {
    pub id: Option<RecordId>,
    pub parent: Parent,
}

#[derive(Clone, Copy)]
pub enum Parent {
    /// The record is a root.
    None,
    Record(RecordId),
    /// The record does not say, and follows the one before it.
    Previous,
}

/// Tells for each record whether it lies off the path from the last record to its root.
pub fn abandoned(links: &[TreeLink]) -> Vec<bool> {
    let mut index_of = HashMap::default();
    let mut parents = Vec::with_capacity(links.len());
    let mut previous = None;
    for (index, link) in links.iter().enumerate() {
        parents.push(match link.parent {
            Parent::None => None,
            // If the parent was lost to a damaged line, the previous record stands in for it.
            // Otherwise every earlier record would count as abandoned.
            Parent::Record(id) => index_of.get(&id).copied().or(previous),
            Parent::Previous => previous,
        });
        // This skips a repeated record, as the builder's callers do.
        if link.id.is_none_or(|id| *index_of.entry(id).or_insert(index) == index) {
            previous = Some(index);
        }
    }
    let mut is_abandoned = vec![true; links.len()];
    let mut on_path = previous;
    while let Some(index) = on_path {
        is_abandoned[index] = false;
        on_path = parents[index];
    }
    is_abandoned
}

impl SessionBuilder {
    /// Says whether the coming records lie in turns that the user has rewound.
    pub fn set_rewound(&mut self, is_rewound: bool) {
        self.is_rewound = is_rewound;
    }

    /// Marks an event and all that followed it as rewound.
    pub fn rewind_from(&mut self, first: usize) {
        for event in self.session.events.iter_mut().skip(first) {
            event.rewound = true;
        }
    }

    /// Marks the user's latest turns as rewound, passing over those that already are.
    pub fn rewind_turns(&mut self, mut count: u64) {
        for event in self.session.events.iter_mut().rev() {
            if count == 0 {
                return;
            }
            if !event.rewound && event.kind.is_typed() {
                count -= 1;
            }
            event.rewound = true;
        }
    }

    /// Drops the lines' text from the edits up to the record `last_copied`, so that only the
    /// original session is credited with writing those lines.
    pub fn disown_copied_edits(&mut self, last_copied: RecordId) {
        let Some(last) = self.session.records.iter().position(|id| *id == last_copied) else {
            return;
        };
        for event in &mut self.session.events {
            if event.position <= last + 1
                && let Kind::Tool(tool) = &mut event.kind
            {
                for edit in tool.edits_mut() {
                    edit.disown_lines();
                }
            }
        }
    }
}
