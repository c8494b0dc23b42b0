//! The headings that open each turn (a prompt or a response) in a note, such as
//! `## 🧑 User · 2026-07-03 09:15`.

use std::fmt::Write;
use std::ops::Range;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use memchr::memmem;

use crate::note::labels::{self, ASSISTANT_HEADING, Labels, USER_HEADING};

const HEADING_PREFIX: &str = "## ";
const BEFORE_TIME: &str = " · ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    User,
    Assistant,
}

impl Speaker {
    fn heading(self) -> &'static str {
        match self {
            Self::User => USER_HEADING,
            Self::Assistant => ASSISTANT_HEADING,
        }
    }

    /// Returns a label such as `**User:**`. It replaces the heading within a callout, where a real
    /// heading would show up in the note's outline.
    pub fn label(self, labels: &Labels) -> String {
        match self {
            Self::User => format!("**{}:**", labels.user),
            Self::Assistant => format!("**{}:**", labels.assistant),
        }
    }
}

/// Splits a line that starts with a [`Speaker::label`] into the speaker and their words.
pub fn speaker_label(line: &str) -> Option<(Speaker, &str)> {
    let (label, words) = line.strip_prefix("**")?.split_once(":**")?;
    for labels in labels::ALL {
        if label == labels.user {
            return Some((Speaker::User, words.trim_start()));
        }
        if label == labels.assistant {
            return Some((Speaker::Assistant, words.trim_start()));
        }
    }
    None
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TurnHeading {
    pub speaker: Speaker,
    /// The date, which a heading shows only when it has changed since the heading before.
    pub date: Option<NaiveDate>,
    pub time: Option<NaiveTime>,
    /// Whether the time has seconds. They make two headings of the same minute differ, so that a
    /// link can point to either.
    pub shows_seconds: bool,
}

impl TurnHeading {
    pub fn without_time(speaker: Speaker) -> Self {
        Self { speaker, date: None, time: None, shows_seconds: false }
    }

    pub fn print(&self) -> String {
        let mut line = self.speaker.heading().to_owned();
        let Some(time) = self.time else { return line };
        line.push_str(BEFORE_TIME);
        // Writing to a string cannot fail.
        if let Some(date) = self.date {
            let _ = write!(line, "{date} ");
        }
        let _ = write!(line, "{:02}:{:02}", time.hour(), time.minute());
        if self.shows_seconds {
            let _ = write!(line, ":{:02}", time.second());
        }
        line
    }

    /// Returns the heading's time, which is on `day` unless the heading shows a date.
    pub fn local_time(&self, day: NaiveDate) -> Option<NaiveDateTime> {
        Some(self.date.unwrap_or(day).and_time(self.time?))
    }
}

/// A turn heading in a note's text.
pub struct FoundHeading<'a> {
    pub speaker: Speaker,
    /// The heading without its leading `#` signs, which a link to it uses as its anchor.
    pub text: &'a str,
    /// The byte range of the heading's line, without the line end.
    pub line: Range<usize>,
}

impl FoundHeading<'_> {
    /// Parses the date and the time. Both are `None` if the heading has no readable time.
    pub fn parse(&self) -> TurnHeading {
        self.parse_with_time().unwrap_or(TurnHeading::without_time(self.speaker))
    }

    fn parse_with_time(&self) -> Option<TurnHeading> {
        let (_, when) = self.text.split_once(BEFORE_TIME)?;
        let mut words = when.split_whitespace();
        let mut clock = words.next()?;
        let mut date = None;
        if clock.len() == "2026-07-03".len() {
            date = Some(clock.parse().ok()?);
            clock = words.next()?;
        }
        let mut numbers = clock.split(':');
        let hour = numbers.next()?.parse().ok()?;
        let minute = numbers.next()?.parse().ok()?;
        let second = numbers.next().and_then(|second| second.parse().ok());
        let time = NaiveTime::from_hms_opt(hour, minute, second.unwrap_or(0))?;
        Some(TurnHeading {
            speaker: self.speaker,
            date,
            time: Some(time),
            shows_seconds: second.is_some(),
        })
    }
}

/// Returns the byte offset of the first turn heading, or the text's length if it has none.
pub fn first_turn(body: &str) -> usize {
    find_headings(body).next().map_or(body.len(), |heading| heading.line.start)
}

/// Finds the turn headings, also where the user or a formatter has added `#` signs or changed the
/// letter case.
pub fn find_headings(text: &str) -> impl Iterator<Item = FoundHeading<'_>> {
    memmem::find_iter(text.as_bytes(), HEADING_PREFIX).filter_map(|at| heading_at(text, at))
}

/// Reads the turn heading whose last two `#` signs are at the byte offset `at`, if there is one.
fn heading_at(text: &str, at: usize) -> Option<FoundHeading<'_>> {
    let before = text[..at].trim_end_matches('#');
    if !before.is_empty() && !before.ends_with('\n') {
        return None;
    }
    let text_start = at + HEADING_PREFIX.len();
    let line = text[text_start..].split('\n').next()?;
    let speaker = [Speaker::User, Speaker::Assistant]
        .into_iter()
        .find(|speaker| names_speaker(line, *speaker))?;
    Some(FoundHeading {
        speaker,
        text: line.trim_end(),
        line: before.len()..text_start + line.len(),
    })
}

/// Tells whether a heading's text starts with the speaker's name, such as `🧑 User`.
fn names_speaker(heading: &str, speaker: Speaker) -> bool {
    let name = &speaker.heading()[HEADING_PREFIX.len()..];
    let Some((start, after)) = heading.split_at_checked(name.len()) else { return false };
    if start == name {
        return true;
    }
    // In another letter case, the name must be followed by nothing or by the ` · ` that precedes a
    // time. sessnote escapes only the exact name within messages, so "🧑 user stories" may be an
    // ordinary heading in a message.
    start.eq_ignore_ascii_case(name) && (after.trim().is_empty() || after.starts_with(BEFORE_TIME))
}
