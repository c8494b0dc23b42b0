//! The headings that open each turn of a conversation.

use std::ops::Range;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use memchr::memmem;

use crate::note::labels::{ASSISTANT_HEADING, USER_HEADING};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    User,
    Assistant,
}

pub struct TurnHeading<'a> {
    pub speaker: Speaker,
    /// Without the hashes, as a link names it.
    pub text: &'a str,
    pub(super) line: Range<usize>,
}

/// Where the first turn heading is, or else the end.
pub fn first_turn(body: &str) -> usize {
    headings(body).next().map_or(body.len(), |heading| heading.line.start)
}

/// The turn headings, also where the user or a formatter has changed their level or their case.
pub fn headings(text: &str) -> impl Iterator<Item = TurnHeading<'_>> {
    memmem::find_iter(text.as_bytes(), "## ").filter_map(|at| {
        let start = text[..at].trim_end_matches('#').len();
        let rest = &text[at + 3..];
        let (speaker, name) =
            [(Speaker::User, USER_HEADING), (Speaker::Assistant, ASSISTANT_HEADING)]
                .map(|(speaker, heading)| (speaker, &heading[3..]))
                .into_iter()
                .find(|(_, name)| {
                    rest.get(..name.len()).is_some_and(|s| s.eq_ignore_ascii_case(name))
                })?;
        let line = rest.split('\n').next().unwrap_or(rest);
        let after = line[name.len()..].trim_end();
        // Only the exact name is escaped in a message, so "🧑 user stories" may be a real heading.
        let is_turn = line.starts_with(name) || after.is_empty() || after.starts_with(" · ");
        (is_turn && (start == 0 || text[..start].ends_with('\n'))).then(|| TurnHeading {
            speaker,
            text: line.trim_end(),
            line: start..at + 3 + line.len(),
        })
    })
}

impl TurnHeading<'_> {
    /// A heading shows its date only when that has changed.
    pub fn time(&self, day: NaiveDate) -> Option<NaiveDateTime> {
        let mut words = self.text.split_once(" · ")?.1.split_whitespace();
        let first = words.next()?;
        let (day, clock) =
            if first.len() == 10 { (first.parse().ok()?, words.next()?) } else { (day, first) };
        let mut numbers = clock.split(':').map(|number| number.parse().ok());
        let (hour, minute) = (numbers.next()??, numbers.next()??);
        let second = numbers.next().flatten().unwrap_or(0);
        Some(day.and_time(NaiveTime::from_hms_opt(hour, minute, second)?))
    }
}
