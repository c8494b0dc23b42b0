//! Splits a conversation into paragraphs, and keeps the most relevant ones under a size limit.
//!
//! Each paragraph has a rank, and lower ranks are kept first. Rank 0 goes to the first paragraph of
//! each prompt, final reply, plan, question and annotation, so that short output still covers the
//! whole session. Each further paragraph of the same text has the next rank. Tool calls and the
//! remarks between them start at a higher rank.
//!
//! An exchange, or turn, is one prompt with its response. A speech is what one speaker, the user or
//! the assistant, said and did in a turn. An annotation is text that the user added to the note,
//! above or below the conversation.

use crate::cmd::output::{BOLD, DIM, styled};
use crate::cmd::size;
use crate::note::labels::Labels;
use crate::note::{BlockKind, Exchange};
use crate::query::show::{self, Speech};
use crate::text;

/// The rank of the first paragraph of a tool call, or of a remark between tool calls. It equals the
/// rank of the eleventh paragraph of a prompt or a final reply.
const FIRST_RANK_OF_MINOR_PART: usize = 10;

#[derive(Default)]
pub struct Paragraphs {
    /// A heading for each speech, which names the speaker, and an empty string for each annotation.
    headings: Vec<String>,
    paragraphs: Vec<RankedParagraph>,
}

struct RankedParagraph {
    /// An index into `Paragraphs::headings`.
    heading_index: usize,
    text: String,
    /// Paragraphs of a lower rank are kept first.
    rank: usize,
}

impl Paragraphs {
    pub fn add_annotation(&mut self, markdown: &str) {
        self.headings.push(String::new());
        self.add_text(&show::plain(markdown), 0);
    }

    /// Adds the prompt and the response of each exchange. Tool calls and subagents' reports are
    /// reduced to their titles, unless `expand_details` is true.
    pub fn add_turns(&mut self, exchanges: &[Exchange<'_>], expand_details: bool, labels: &Labels) {
        for exchange in exchanges {
            for speech in show::speeches(exchange, expand_details, labels) {
                self.add_speech(&speech);
            }
        }
    }

    fn add_speech(&mut self, speech: &Speech) {
        self.headings.push(styled(BOLD, &speech.heading));
        let last_message_index =
            speech.parts.iter().rposition(|part| part.kind == BlockKind::Words);
        for (index, part) in speech.parts.iter().enumerate() {
            let is_plan_or_question = matches!(part.kind, BlockKind::Plan | BlockKind::Question);
            let rank = if is_plan_or_question || Some(index) == last_message_index {
                0
            } else {
                FIRST_RANK_OF_MINOR_PART
            };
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

    /// Adds the paragraphs of `text` under the latest heading. Their ranks count up from
    /// `first_rank`.
    fn add_text(&mut self, text: &str, first_rank: usize) {
        let heading_index = self.headings.len() - 1;
        for (index, text) in split_paragraphs(text).into_iter().enumerate() {
            self.paragraphs.push(RankedParagraph { heading_index, text, rank: first_rank + index });
        }
    }

    /// Returns `header` and as many paragraphs as fit in `max_bytes`, in the order of the
    /// conversation.
    pub fn fit(&self, header: &str, max_bytes: Option<usize>) -> String {
        let count = self.paragraphs.len();
        let mut by_relevance: Vec<usize> = (0..count).collect();
        // A paragraph that takes over half the limit, such as a pasted log, is ranked last so that
        // it does not crowd out the others.
        let half_the_limit = max_bytes.unwrap_or(usize::MAX) / 2;
        by_relevance.sort_by_key(|&index| {
            let paragraph = &self.paragraphs[index];
            (paragraph.text.len() > half_the_limit, paragraph.rank)
        });
        let fitted = size::fit(max_bytes, count, |kept| {
            let mut indices = by_relevance[..kept].to_vec();
            indices.sort_unstable();
            self.render(header, &indices)
        });
        fitted.text
    }

    /// Renders `header` and the paragraphs at `indices`, which must be ascending. `[…]` goes before
    /// each paragraph that follows skipped ones, and a last line counts all that are left out.
    fn render(&self, header: &str, indices: &[usize]) -> String {
        let mut text = header.to_owned();
        let mut last_heading = None;
        let mut next_index = 0;
        for &index in indices {
            let paragraph = &self.paragraphs[index];
            text.push_str(if index > next_index { "\n[…]\n\n" } else { "\n\n" });
            let heading = &self.headings[paragraph.heading_index];
            if last_heading != Some(paragraph.heading_index) && !heading.is_empty() {
                text.push_str(heading);
                text.push('\n');
            }
            text.push_str(&paragraph.text);
            last_heading = Some(paragraph.heading_index);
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

/// Splits at blank lines, but keeps a code block that is fenced with backticks whole.
fn split_paragraphs(text: &str) -> Vec<String> {
    let mut paragraphs: Vec<String> = Vec::new();
    let mut is_in_code = false;
    for piece in text.split_terminator("\n\n") {
        match paragraphs.last_mut() {
            Some(unfinished) if is_in_code => {
                unfinished.push_str("\n\n");
                unfinished.push_str(piece);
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
