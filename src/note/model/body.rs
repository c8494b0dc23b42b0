//! Cuts a note's conversation into exchanges at its turn headings, such as `## 🧑 User · 09:15`.
//!
//! An exchange is one prompt with its response. The header is the title line and the callouts that
//! sessnote writes above the conversation. The marker is the `<!-- sessnote … -->` comment that
//! closes the conversation.

use chrono::NaiveDateTime;

use super::{Exchange, Sections};
use crate::note::syntax::{BlockKind, FoundHeading, Speaker, blocks, find_headings};

/// The text below a note's YAML properties.
pub struct Body<'a> {
    /// The text above the conversation: the header, and whatever the user wrote around it.
    pub above: &'a str,
    pub exchanges: Vec<Exchange<'a>>,
    /// What the user wrote below the marker.
    pub below: &'a str,
}

impl<'a> Body<'a> {
    /// Cuts the conversation in `sections` into exchanges. `created` is when the session started.
    pub(super) fn new(sections: &Sections<'a>, created: NaiveDateTime) -> Self {
        let exchanges = exchanges(sections.conversation, created);
        Self { above: sections.above, exchanges, below: sections.below }
    }

    /// Returns the exchange with this number, which counts from 1.
    pub fn exchange(&self, number: usize) -> Option<&Exchange<'a>> {
        self.exchanges.get(number.checked_sub(1)?)
    }

    /// Returns what the user wrote above and below the conversation, without the header.
    pub fn annotations(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let below = Some(self.below.trim()).filter(|below| !below.is_empty());
        self.annotations_above().chain(below)
    }

    /// Returns what the user wrote above the conversation, without the header. A `# ` line that
    /// opens the text is taken for the title line.
    pub fn annotations_above(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut above = self.above.trim_start();
        if above.starts_with("# ")
            && let Some((_, below_title)) = above.split_once('\n')
        {
            above = below_title;
        }
        blocks(above).filter(|block| block.kind != BlockKind::Header).map(|block| block.text)
    }
}

/// Cuts a conversation into exchanges. `created` is when the session started.
///
/// A heading without a date gets the date of the exchange before it, or else that of `created`.
pub fn exchanges(conversation: &str, created: NaiveDateTime) -> Vec<Exchange<'_>> {
    let headings: Vec<FoundHeading<'_>> = find_headings(conversation).collect();
    // Each group is one exchange: a heading with the assistant's headings that follow it.
    let mut groups = headings.chunk_by(|_, next| next.speaker == Speaker::Assistant).peekable();
    let mut exchanges: Vec<Exchange<'_>> = Vec::new();
    let mut time = created;
    let mut previous_prompt = "";
    let mut previous_response = "";
    while let Some(group @ [first, ..]) = groups.next() {
        let end = match groups.peek() {
            Some([next, ..]) => next.line.start,
            _ => conversation.len(),
        };
        let assistant = group.iter().find(|heading| heading.speaker == Speaker::Assistant);
        let assistant_line = assistant.map_or(end..end, |heading| heading.line.clone());
        let prompt =
            conversation.get(first.line.end..assistant_line.start).unwrap_or_default().trim();
        let response = conversation[assistant_line.end..end].trim();
        time = first.parse().local_time(time.date()).unwrap_or(time);
        exchanges.push(Exchange {
            number: exchanges.len() + 1,
            heading: first.text,
            time,
            prompt,
            response,
            previous_prompt,
            previous_response,
        });
        previous_prompt = prompt;
        if !response.is_empty() {
            previous_response = response;
        }
    }
    exchanges
}
