//! Marks the turns that the user rewound (undid by going back to an earlier prompt). Also keeps a
//! forked session from counting as the author of the edits that it copied from its original.

use foldhash::HashMap;

use super::SessionBuilder;
use crate::session::{Kind, RecordId};

/// A record's place in a transcript whose records form a tree.
#[derive(Clone, Copy)]
pub struct TreeLink {
    /// The record's own id, or `None` if the transcript gives none.
    pub id: Option<RecordId>,
    pub parent: Parent,
}

/// The record that a record follows in the conversation.
#[derive(Clone, Copy)]
pub enum Parent {
    /// The record is a root.
    None,
    Record(RecordId),
    /// The record names no parent, so its parent is the record before it in the file.
    Previous,
}

/// Returns one flag per record in `links`, which is in file order. The flag is true if the record
/// is neither the last record nor one of its ancestors, and so lies on a branch that the user has
/// left. A record that repeats an earlier id is flagged too.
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
        // A record whose id has come before is a duplicate, and cannot become a parent or the last
        // record.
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
    /// Sets whether the events that are added from now on are marked as rewound.
    pub fn set_rewound(&mut self, is_rewound: bool) {
        self.is_rewound = is_rewound;
    }

    /// Marks the event with the index `first` and all later events as rewound.
    pub fn rewind_from(&mut self, first: usize) {
        for event in self.session.events.iter_mut().skip(first) {
            event.rewound = true;
        }
    }

    /// Marks the last `count` turns as rewound. A turn starts at a prompt of the user, and turns
    /// that are already rewound are not counted.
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

    /// Drops the lines' text from the edits up to and including the record `last_copied`, so that
    /// only the original session is credited with writing those lines.
    pub fn disown_copied_edits(&mut self, last_copied: RecordId) {
        let Some(last) = self.session.records.iter().position(|id| *id == last_copied) else {
            return;
        };
        for event in &mut self.session.events {
            // `position` is the number of the event's record counted from 1, and `last` counts from
            // 0.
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
