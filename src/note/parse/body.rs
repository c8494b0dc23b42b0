//! Cuts the text below a note's properties at its turn headings.

use chrono::NaiveDateTime;

use super::{Exchange, Kind, Speaker, ToolLine, blocks, first_turn, headings};
use crate::note::marker;
use crate::session::Commit;

pub struct Body<'a> {
    /// The header, and whatever the user wrote around it.
    pub above: &'a str,
    pub exchanges: Vec<Exchange<'a>>,
    /// What the user wrote below the marker.
    pub below: &'a str,
}

impl<'a> Body<'a> {
    pub fn parse(text: &'a str, created: NaiveDateTime) -> Self {
        let (rest, below) = match marker::find_all(text).last() {
            Some(found) => (&text[..found.range.start], &text[found.range.end..]),
            None => (text, ""),
        };
        let (above, conversation) = rest.split_at(first_turn(rest));
        Self { above, exchanges: exchanges(conversation, created), below }
    }

    /// What the user wrote around the conversation, without our header.
    pub fn annotations(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.annotations_above().chain(Some(self.below.trim()).filter(|below| !below.is_empty()))
    }

    pub fn annotations_above(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let above = self.above.trim_start();
        let below_title = above.strip_prefix("# ").and_then(|rest| rest.split_once('\n'));
        let above = blocks(below_title.map_or(above, |(_, rest)| rest));
        above.filter(|block| block.kind != Kind::Header).map(|block| block.text)
    }

    /// The exchange that made a commit, given its entry among `all` in the `commits` property.
    pub fn exchange_of_commit(&self, entry: &str, all: &[String]) -> Option<&Exchange<'a>> {
        let (number, _) = commits(&self.exchanges, all).find(|(_, commit)| *commit == entry)?;
        self.exchanges.get(number - 1)
    }
}

/// Each commit on a tool line, with its exchange's number. `entries` are the `commits` property,
/// which adds the subjects. Commits without a hash are told apart by their order.
pub(super) fn commits<'a>(
    exchanges: &[Exchange<'a>],
    entries: &'a [String],
) -> impl Iterator<Item = (usize, &'a str)> {
    let mut unnamed = entries.iter().filter(|entry| entry.starts_with(Commit::UNKNOWN_HASH));
    let hashes = exchanges.iter().flat_map(|exchange| {
        exchange.tool_lines().flat_map(ToolLine::commits).map(|hash| (exchange.number, hash))
    });
    hashes.map(move |(number, hash)| {
        let entry = match hash {
            Commit::UNKNOWN_HASH => unnamed.next(),
            _ => entries.iter().find(|entry| entry.starts_with(hash)),
        };
        (number, entry.map_or(hash, String::as_str))
    })
}

/// `created` dates the headings up to the first that shows a date.
pub fn exchanges(conversation: &str, created: NaiveDateTime) -> Vec<Exchange<'_>> {
    let openings: Vec<_> = headings(conversation).collect();
    let mut time = created;
    let mut chunks = openings.chunk_by(|_, next| next.speaker == Speaker::Assistant).peekable();
    let mut exchanges = Vec::new();
    while let Some(chunk @ [first, ..]) = chunks.next() {
        let end = chunks.peek().map_or(conversation.len(), |next| next[0].line.start);
        let answer = chunk.iter().find(|heading| heading.speaker == Speaker::Assistant);
        let answer = answer.map_or(end..end, |heading| heading.line.clone());
        time = first.time(time.date()).unwrap_or(time);
        exchanges.push(Exchange {
            number: exchanges.len() + 1,
            heading: first.text,
            time,
            prompt: conversation.get(first.line.end..answer.start).unwrap_or_default().trim(),
            response: conversation[answer.end..end].trim(),
        });
    }
    exchanges
}
