//! Splits a conversation into paragraphs, and keeps the most relevant ones under a size limit.
//!
//! The first paragraphs of each prompt and of each closing reply rank highest, so that short output
//! still covers the whole session. Later paragraphs follow, and then the remarks between tool
//! calls. An annotation is text that the user wrote around the conversation.

use crate::cmd::output::{BOLD, DIM, styled};
use crate::cmd::size;
use crate::note::labels::Labels;
use crate::note::{BlockKind, Exchange};
use crate::query::show::{self, Speech};
use crate::text;

/// A remark between calls, or a tool call, starts at this rank. It thus ties with the eleventh
/// paragraph of a prompt or a closing reply.
const RANK_OF_AN_ASIDE: usize = 10;

#[derive(Default)]
pub struct Paragraphs {
    /// Each is a speaker's heading. An annotation's is empty.
    headings: Vec<String>,
    paragraphs: Vec<ShownParagraph>,
}

struct ShownParagraph {
    /// The index of its heading.
    heading: usize,
    text: String,
    /// Paragraphs of a lower rank are kept first.
    rank: usize,
}

impl Paragraphs {
    pub fn add_annotation(&mut self, markdown: &str) {
        self.headings.push(String::new());
        self.add_text(&show::plain(markdown), 0);
    }

    pub fn add_turns(&mut self, exchanges: &[Exchange<'_>], unfold: bool, labels: &Labels) {
        for exchange in exchanges {
            for speech in show::speeches(exchange, unfold, labels) {
                self.add_speech(&speech);
            }
        }
    }

    fn add_speech(&mut self, speech: &Speech) {
        self.headings.push(styled(BOLD, &speech.heading));
        let closing_words = speech.parts.iter().rposition(|part| part.kind == BlockKind::Words);
        for (index, part) in speech.parts.iter().enumerate() {
            let is_decision = matches!(part.kind, BlockKind::Plan | BlockKind::Question);
            let rank =
                if is_decision || Some(index) == closing_words { 0 } else { RANK_OF_AN_ASIDE };
            if part.is_folded {
                self.add_text(
                    &styled(DIM, format_args!("{} (--full opens this)", part.text)),
                    rank,
                );
            } else {
                self.add_text(&part.text, rank);
            }
        }
    }

    fn add_text(&mut self, text: &str, first_rank: usize) {
        let heading = self.headings.len() - 1;
        for (index, text) in split_paragraphs(text).into_iter().enumerate() {
            self.paragraphs.push(ShownParagraph { heading, text, rank: first_rank + index });
        }
    }

    /// Returns the header and as many paragraphs as fit, in their own order.
    pub fn fit(&self, header: &str, max_bytes: Option<usize>) -> String {
        let count = self.paragraphs.len();
        let mut by_relevance: Vec<usize> = (0..count).collect();
        // A paragraph that takes over half the limit, such as a pasted log, is ranked last so that
        // it does not crowd out the others.
        let huge = max_bytes.unwrap_or(usize::MAX) / 2;
        by_relevance.sort_by_key(|&index| {
            let paragraph = &self.paragraphs[index];
            (paragraph.text.len() > huge, paragraph.rank)
        });
        let fitted = size::fit(max_bytes, count, |kept| {
            let mut indices = by_relevance[..kept].to_vec();
            indices.sort_unstable();
            self.render(header, &indices)
        });
        fitted.text
    }

    fn render(&self, header: &str, indices: &[usize]) -> String {
        let mut text = header.to_owned();
        let mut last_heading = None;
        let mut next_index = 0;
        for &index in indices {
            let paragraph = &self.paragraphs[index];
            text.push_str(if index > next_index { "\n[…]\n\n" } else { "\n\n" });
            let heading = &self.headings[paragraph.heading];
            if last_heading != Some(paragraph.heading) && !heading.is_empty() {
                text.push_str(heading);
                text.push('\n');
            }
            text.push_str(&paragraph.text);
            last_heading = Some(paragraph.heading);
            next_index = index + 1;
        }
        let left_out = self.paragraphs.len() - indices.len();
        if left_out > 0 {
            let paragraphs = text::count(left_out, "paragraph");
            text.push_str(&format!(
                "\n\n{paragraphs} left out; --turn N or a larger --max-bytes shows more"
            ));
        }
        text
    }
}

/// Splits at blank lines, but keeps a code block whole.
fn split_paragraphs(text: &str) -> Vec<String> {
    let mut paragraphs: Vec<String> = Vec::new();
    let mut is_in_code = false;
    for piece in text.split_terminator("\n\n") {
        match paragraphs.last_mut() {
            Some(open) if is_in_code => {
                open.push_str("\n\n");
                open.push_str(piece);
            }
            _ => paragraphs.push(piece.to_owned()),
        }
        let fences = piece.lines().filter(|line| line.trim_start().starts_with("```")).count();
        if fences % 2 == 1 {
            is_in_code = !is_in_code;
        }
    }
    paragraphs
}
