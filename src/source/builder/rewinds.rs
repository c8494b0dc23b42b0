//! Marks what a session holds but does not own: turns that the user rewound, and a fork's copy of
//! its parent.

use super::SessionBuilder;
use crate::session::{Kind, RecordId};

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

    /// Leaves the lines of the edits up to a record to the session that they were copied from.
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
