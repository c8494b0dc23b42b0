//! Picks the gist of a message: its first sentences that say something specific to the work.

use super::vocabulary::WordCounts;
use crate::note::syntax::{Fence, is_prose, message_heading, plain_line, without_links};
use crate::text;

/// A gist ends with the first sentence that takes it past this many bytes.
const ENOUGH: usize = 80;
/// A sentence with fewer specific words, such as "All tests pass", could follow any work.
const WORDS_OF_SUBSTANCE: usize = 2;

#[derive(Default)]
pub(super) struct Gist {
    pub text: String,
    /// It opens with one entry of a list, which seldom speaks for the whole.
    pub is_fragment: bool,
}

/// Returns the first sentences of a reply or a plan, on one plain line of at most `limit`
/// characters. Headings, code, tables and narration such as "Let me look" are passed over.
pub fn gist(markdown: &str, limit: usize) -> String {
    gist_from(markdown, limit, |_| true).text
}

/// Returns the [`gist`] from the first sentence that says something specific. There is none for a
/// reply such as "Done. All tests pass."
pub(super) fn gist_of_substance(markdown: &str, limit: usize) -> Option<Gist> {
    let from_substance = gist_from(markdown, limit, has_substance);
    if !from_substance.text.is_empty() {
        return Some(from_substance);
    }
    // Short sentences may say something together: "The discount is in. The push was denied."
    let whole = gist_from(markdown, limit, |sentence| !is_test_verdict(sentence));
    if has_substance(&whole.text) { Some(whole) } else { None }
}

fn has_substance(sentence: &str) -> bool {
    let words = WordCounts::of(sentence);
    // A line of nothing but paths heads a list of changes.
    let has_prose = sentence.split_whitespace().any(|word| !word.contains(['/', '.', '_']));
    has_prose
        && words.specific >= WORDS_OF_SUBSTANCE
        && words.specific >= words.routine()
        && !is_test_verdict(sentence)
}

/// Tells whether a sentence is "All tests pass" with no more than a list of which ones.
fn is_test_verdict(sentence: &str) -> bool {
    let Some((subject, rest)) = sentence.split_once(" pass") else { return false };
    let goes_on_to_the_work = rest.contains(['—', ':', ';']) || rest.contains(" now ");
    subject.starts_with("All ") && subject.ends_with("tests") && !goes_on_to_the_work
}

fn gist_from(markdown: &str, limit: usize, can_open: fn(&str) -> bool) -> Gist {
    let enough = ENOUGH.max(limit * 2 / 5);
    let mut gist = String::new();
    let mut is_fragment = false;
    let mut follows_item = false;
    // What introduces a list, such as "I removed:", says little alone but explains the entries.
    let mut lead_in = String::new();
    let mut fence = Fence::default();
    for line in strip_thinking(markdown).lines() {
        let is_code = fence.is_code(line);
        let line = line.trim();
        if is_code || line.starts_with('|') {
            lead_in.clear();
            // The colon introduced code or a table, which is left out, so the sentence ends here.
            if gist.ends_with(':') {
                gist.pop();
                gist.push('.');
            }
        }
        if is_code || !is_prose(line) || message_heading(line).is_some() {
            continue;
        }
        let item = list_item(line);
        let line = without_links(&plain_line(item.unwrap_or(line).trim_start_matches("> ")));
        for (index, sentence) in text::sentences(&line).enumerate() {
            if gist.len() >= enough && !gist.ends_with(':') {
                return Gist { text: shorten(&gist, limit), is_fragment };
            }
            if gist.is_empty() {
                if !can_open(sentence) || text::is_narration(sentence) {
                    if item.is_none() {
                        lead_in = as_lead_in(sentence).to_owned();
                    }
                    continue;
                }
                is_fragment = item.is_some() || is_labelled_entry(sentence);
                if item.is_some() {
                    gist.push_str(&lead_in);
                }
            }
            push_sentence(&mut gist, sentence, index == 0 && (item.is_some() || follows_item));
        }
        follows_item = item.is_some();
    }
    Gist { text: shorten(gist.trim_end_matches(':'), limit), is_fragment }
}

/// Returns a sentence if it introduces a list and says of what, or else nothing.
fn as_lead_in(sentence: &str) -> &str {
    let is_label = !sentence.contains(' ');
    if sentence.ends_with(':') && !is_label && !text::is_narration(sentence) {
        sentence
    } else {
        ""
    }
}

/// Tells whether a line is an entry of a list without bullets, as "`cart.rs` — Added a total" is.
fn is_labelled_entry(line: &str) -> bool {
    let mut words = line.split(' ');
    let label = words.next().unwrap_or_default();
    let is_code = label.starts_with('`') && label.ends_with('`');
    text::is_one_of(label, "before: after:") || (is_code && matches!(words.next(), Some("—" | "-")))
}

fn push_sentence(gist: &mut String, sentence: &str, is_next_entry: bool) {
    // A question after a statement is only an offer to go on.
    let is_offer = gist.ends_with(['.', '。']) && sentence.ends_with(['?', '？']);
    if is_offer || text::is_narration(sentence) {
        return;
    }
    let gap = if gist.is_empty() || gist.ends_with('。') {
        ""
    } else if is_next_entry && !gist.ends_with(['.', ':', '!', '?', ',']) {
        "; "
    } else {
        " "
    };
    gist.extend([gap, sentence]);
}

/// Removes the `<thinking>` element with which some models open a reply.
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
