//! Picks the first sentences of a message that say something.

use super::vocabulary::WordCounts;
use crate::note::syntax::{Fence, is_prose, message_heading, plain_line, without_links};
use crate::text;

/// A gist ends with the first sentence that takes it past this many bytes.
const ENOUGH: usize = 80;
/// A sentence with fewer specific words, such as "All tests pass", could follow any work.
const WORDS_OF_SUBSTANCE: usize = 2;

/// Returns the first sentences of a reply or a plan, on one plain line of at most `limit`
/// characters. Headings, code, tables and narration such as "Let me look" are passed over.
pub fn gist(markdown: &str, limit: usize) -> String {
    gist_from(markdown, limit, |_| true)
}

/// Returns the [`gist`] from the first sentence that says something specific. It is empty for a
/// reply such as "Done. All tests pass."
pub(super) fn gist_of_substance(markdown: &str, limit: usize) -> String {
    let from_substance = gist_from(markdown, limit, has_substance);
    if !from_substance.is_empty() {
        return from_substance;
    }
    // Short sentences may say something together: "The discount is in. The push was denied."
    let whole = gist(markdown, limit);
    if has_substance(&whole) { whole } else { String::new() }
}

fn has_substance(sentence: &str) -> bool {
    let words = WordCounts::of(sentence);
    // A line of nothing but paths heads a list of changes.
    let has_prose = sentence.split_whitespace().any(|word| !word.contains(['/', '.', '_']));
    has_prose && words.specific >= WORDS_OF_SUBSTANCE && words.specific >= words.routine()
}

fn gist_from(markdown: &str, limit: usize, can_open: fn(&str) -> bool) -> String {
    let enough = ENOUGH.max(limit * 2 / 5);
    let mut gist = String::new();
    let mut fence = Fence::default();
    for line in strip_thinking(markdown).lines() {
        let is_code = fence.is_code(line);
        let line = line.trim();
        if (is_code || line.starts_with('|')) && gist.ends_with(':') {
            // The colon introduced code or a table, which is left out, so the sentence ends here.
            gist.pop();
            gist.push('.');
        }
        if is_code || !is_prose(line) || message_heading(line).is_some() {
            continue;
        }
        let item = list_item(line);
        let line = without_links(&plain_line(item.unwrap_or(line).trim_start_matches("> ")));
        for (index, sentence) in text::sentences(&line).enumerate() {
            if gist.len() >= enough && !gist.ends_with(':') {
                return shorten(&gist, limit);
            }
            if !gist.is_empty() || can_open(sentence) {
                push_sentence(&mut gist, sentence, index == 0 && item.is_some());
            }
        }
    }
    shorten(gist.trim_end_matches(':'), limit)
}

fn push_sentence(gist: &mut String, sentence: &str, starts_list_item: bool) {
    // A question after a statement is only an offer to go on.
    let is_offer = gist.ends_with(['.', '。']) && sentence.ends_with(['?', '？']);
    if is_offer || text::is_narration(sentence) {
        return;
    }
    let gap = if gist.is_empty() || gist.ends_with('。') {
        ""
    } else if starts_list_item && !gist.ends_with(['.', ':', '!', '?', ',']) {
        "; "
    } else {
        " "
    };
    gist.extend([gap, sentence]);
}

/// Some models open a reply by thinking aloud, between tags.
fn strip_thinking(reply: &str) -> &str {
    let thinking = reply.strip_prefix("\\<thinking>");
    thinking.and_then(|rest| rest.split_once("</thinking>")).map_or(reply, |(_, said)| said)
}

/// Shortens a line, and closes a code span that the cut has left open.
fn shorten(line: &str, limit: usize) -> String {
    let short = text::shorten(line, limit);
    let is_open = short.ends_with('…') && !short.matches('`').count().is_multiple_of(2);
    if is_open { format!("{}`…", short.trim_end_matches('…')) } else { short }
}

/// Returns the text of a list item.
fn list_item(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
    line.strip_prefix("- ").or(line.strip_prefix("* ")).or(numbered)
}

#[cfg(test)]
#[test]
fn a_gist_is_what_is_left_without_narration_headings_and_code() {
    let reply = "Perfect! Let me sum up:\n\n### Summary\n\n```\ncode\n```\n\nTwo fixes:\n\
                 - **lock** in [the docs](https://example.com)\n- retry\n";
    assert_eq!(gist(reply, 200), "Two fixes: lock in the docs; retry");
}
