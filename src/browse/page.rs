//! What the browser shows of a session at one time: its outline, or one turn.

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
    pub focus: usize,
    /// The turn that is shown. It is `None` for the outline.
    pub turn: Option<Turn>,
    pub turn_count: usize,
    pub is_unfolded: bool,
}

pub struct PreviewLine {
    /// The text has no control characters.
    pub text: String,
    pub tone: Tone,
    /// Where the query's words are.
    pub highlights: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Heading,
    Plain,
    Faint,
}

impl PreviewPage {
    pub fn of(note: &SessionNote, request: &PageRequest, labels: &Labels) -> Self {
        let body = note.body();
        let highlighter = Highlighter::new(&request.words, &request.respellings);
        let exchange = body.exchanges.iter().find(|it| Some(it.number) == request.turn);
        let mut page = match exchange {
            Some(exchange) => Self::of_turn(exchange, request.unfold == Some(true), labels),
            None => Self::of_outline(&Outline::of(note, &body, labels), body.annotations(), labels),
        };
        let has_match = page.highlight(&highlighter);
        if let Some(exchange) = exchange
            && request.unfold.is_none()
            && !has_match
        {
            let mut unfolded = Self::of_turn(exchange, true, labels);
            if unfolded.highlight(&highlighter) {
                page = unfolded;
            }
        }
        page.turn_count = body.exchanges.len();
        page
    }

    pub fn missing() -> Self {
        let mut page = Self::default();
        page.push("This note has been moved or deleted since the search.", Tone::Faint);
        page
    }

    fn of_turn(exchange: &Exchange<'_>, is_unfolded: bool, labels: &Labels) -> Self {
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

    fn of_outline<'a>(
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

    /// Marks the query's words, and returns whether there are any.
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
                self.focus = index;
            }
        }
        most_words > 0
    }
}
