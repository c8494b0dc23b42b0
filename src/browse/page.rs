//! Builds a "page", which is what the browser shows of a session at one time: one turn, or the
//! outline that lists its turns.
//!
//! A turn is one prompt with its response. The `note` module calls it an exchange.

use std::ops::Range;

use super::workers::PageRequest;
use crate::note::labels::Labels;
use crate::note::{Exchange, SessionNote};
use crate::query::Turn;
use crate::query::search::Highlighter;
use crate::query::show::{self, Outline};
use crate::text;

#[derive(Default)]
pub struct PreviewPage {
    pub lines: Vec<PreviewLine>,
    /// The index of the line that matches the query best.
    pub best_match_line: usize,
    /// The turn that is shown. It is `None` for the outline.
    pub turn: Option<Turn>,
    /// How many turns the whole session has.
    pub turn_count: usize,
    /// Whether tool calls and subagents' reports are shown in full, and not only by their titles.
    pub is_unfolded: bool,
}

pub struct PreviewLine {
    /// The text has no control characters.
    pub text: String,
    pub tone: Tone,
    /// The byte ranges in `text` that match the query's words.
    pub highlights: Vec<Range<usize>>,
}

/// The style in which a line is drawn.
#[derive(Clone, Copy)]
pub enum Tone {
    Heading,
    Plain,
    Faint,
}

impl PreviewPage {
    /// Builds the requested page. If `request.unfold` is `None`, a turn is unfolded only when the
    /// query matches its unfolded form and does not match its folded form.
    pub fn from_note(note: &SessionNote, request: &PageRequest, labels: &Labels) -> Self {
        let body = note.body();
        let highlighter = Highlighter::new(&request.words, &request.respellings);
        let exchange = body.exchanges.iter().find(|it| Some(it.number) == request.turn);
        let mut page = match exchange {
            Some(exchange) => Self::from_turn(exchange, request.unfold == Some(true), labels),
            None => {
                Self::from_outline(&Outline::of(note, &body, labels), body.annotations(), labels)
            }
        };
        let has_match = page.highlight(&highlighter);
        if let Some(exchange) = exchange
            && request.unfold.is_none()
            && !has_match
        {
            let mut unfolded = Self::from_turn(exchange, true, labels);
            if unfolded.highlight(&highlighter) {
                page = unfolded;
            }
        }
        page.turn_count = body.exchanges.len();
        page
    }

    /// Returns the page for a note that can no longer be read.
    pub fn missing() -> Self {
        let mut page = Self::default();
        page.push("This note has been moved or deleted since the search.", Tone::Faint);
        page
    }

    fn from_turn(exchange: &Exchange<'_>, is_unfolded: bool, labels: &Labels) -> Self {
        let mut page = Self { turn: Some(Turn::of(exchange)), is_unfolded, ..Self::default() };
        for speech in show::speeches(exchange, is_unfolded, labels) {
            page.push(&speech.heading, Tone::Heading);
            for part in &speech.parts {
                page.push(&part.text, if part.is_folded { Tone::Faint } else { Tone::Plain });
                page.push("", Tone::Plain);
            }
        }
        page.lines.pop();
        page
    }

    /// Builds the outline's page. `annotations` are the texts that the user has written in the
    /// note, above and below the conversation.
    fn from_outline<'a>(
        outline: &Outline,
        annotations: impl Iterator<Item = &'a str>,
        labels: &Labels,
    ) -> Self {
        let mut page = Self::default();
        if let Some(outcome) = &outline.outcome {
            page.push(&format!("{}: {outcome}\n", labels.ended), Tone::Plain);
        }
        for turn in &outline.turns {
            page.push(&format!("{:3}  {}", turn.number, turn.subject), Tone::Plain);
            for detail in &turn.details {
                page.push(&format!("       {detail}"), Tone::Faint);
            }
        }
        for annotation in annotations {
            page.push(&format!("\n{}", show::plain(annotation)), Tone::Plain);
        }
        page
    }

    fn push(&mut self, text: &str, tone: Tone) {
        for line in text::printable(text).split('\n') {
            self.lines.push(PreviewLine {
                text: line.replace('\t', "    "),
                tone,
                highlights: Vec::new(),
            });
        }
    }

    /// Sets each line's `highlights`, and picks the line with the most distinct matching words as
    /// `best_match_line`. Headings are skipped. Returns whether any word matched.
    fn highlight(&mut self, highlighter: &Highlighter) -> bool {
        let mut most_words = 0;
        for (index, line) in self.lines.iter_mut().enumerate() {
            if matches!(line.tone, Tone::Heading) {
                continue;
            }
            line.highlights = highlighter.find(&line.text);
            let words = line.highlights.iter().map(|range| line.text[range.clone()].to_lowercase());
            let distinct_words = text::distinct(words).len();
            if distinct_words > most_words {
                most_words = distinct_words;
                self.best_match_line = index;
            }
        }
        most_words > 0
    }
}
