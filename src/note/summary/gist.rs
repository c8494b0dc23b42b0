//! Picks the gist of a message: its first sentences that say something about the work.
//!
//! A specific word is one that says what a text is about, such as "login" in "Fix the login tests".
//! A sentence has substance if it is prose with enough specific words, also in comparison with its
//! routine words (those about git, tests and reviews). Narration only exclaims or announces a step,
//! as "Perfect!" and "Let me look" do.

use super::vocabulary::WordCounts;
use crate::note::syntax::{Fence, is_prose, message_heading, plain_line, without_links};
use crate::text;

/// A gist is long enough at this many bytes, or at two fifths of the caller's limit if that is
/// more. It then takes a further sentence only if it ends in a colon.
const ENOUGH_BYTES: usize = 80;
/// A sentence needs this many specific words to have substance. "All tests pass" has fewer, and
/// could be said of any work.
const MIN_SPECIFIC_WORDS: usize = 2;

#[derive(Default)]
pub(super) struct Gist {
    pub text: String,
    /// The gist starts with an item of a list or with a labelled line such as "Before: …", so it
    /// probably describes only part of the work.
    pub is_fragment: bool,
}

/// Returns the first sentences of a reply or a plan, on one plain line that is shortened to `limit`
/// characters. Headings, code, tables and narration are skipped.
pub fn gist(markdown: &str, limit: usize) -> String {
    gist_from(markdown, limit, |_| true).text
}

/// Returns the [`gist`], starting from the first sentence that has substance. If no single sentence
/// has substance, the first few may have it together. Otherwise it returns `None`, as for "Done.
/// All tests pass."
pub(super) fn gist_of_substance(markdown: &str, limit: usize) -> Option<Gist> {
    let from_substance = gist_from(markdown, limit, has_substance);
    if !from_substance.text.is_empty() {
        return Some(from_substance);
    }
    // Short sentences may have substance together: "The discount is in. The push was denied."
    let whole = gist_from(markdown, limit, |sentence| !only_says_tests_pass(sentence));
    if has_substance(&whole.text) { Some(whole) } else { None }
}

fn has_substance(sentence: &str) -> bool {
    let words = WordCounts::of(sentence);
    // A line of nothing but file paths only introduces a list of changes, and is not prose.
    let has_prose = sentence.split_whitespace().any(|word| !word.contains(['/', '.', '_']));
    has_prose
        && words.specific >= MIN_SPECIFIC_WORDS
        && words.specific >= words.routine()
        && !only_says_tests_pass(sentence)
}

/// Tells whether a sentence is like "All 12 unit tests pass", and does not go on to describe the
/// work.
fn only_says_tests_pass(sentence: &str) -> bool {
    let Some((subject, rest)) = sentence.split_once(" pass") else { return false };
    let goes_on_to_the_work = rest.contains(['—', ':', ';']) || rest.contains(" now ");
    subject.starts_with("All ") && subject.ends_with("tests") && !goes_on_to_the_work
}

/// Builds a gist that starts at the first sentence that `can_start_gist` accepts and that is not
/// narration.
fn gist_from(markdown: &str, limit: usize, can_start_gist: fn(&str) -> bool) -> Gist {
    let enough = ENOUGH_BYTES.max(limit * 2 / 5);
    let mut gist = String::new();
    let mut is_fragment = false;
    let mut follows_item = false;
    // A skipped sentence that introduces a list, such as "I removed:". It is put back if the gist
    // starts with an item of that list.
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
                if !can_start_gist(sentence) || text::is_narration(sentence) {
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

/// Returns the sentence if it introduces a list, as "I removed:" does, and else an empty string. A
/// single word such as "Changes:" does not count, and neither does narration.
fn as_lead_in(sentence: &str) -> &str {
    let is_label = !sentence.contains(' ');
    if sentence.ends_with(':') && !is_label && !text::is_narration(sentence) {
        sentence
    } else {
        ""
    }
}

/// Tells whether a line is an item of a list that has no bullets, such as "`cart.rs` — Added a
/// total" or "Before: …".
fn is_labelled_entry(line: &str) -> bool {
    let mut words = line.split(' ');
    let label = words.next().unwrap_or_default();
    let is_code = label.starts_with('`') && label.ends_with('`');
    text::is_one_of(label, "before: after:") || (is_code && matches!(words.next(), Some("—" | "-")))
}

/// Appends a sentence to the gist, unless it is narration, or is a question after a statement.
/// `crosses_list_item` says that the sentence starts a list item or the line after one, so it may
/// need a semicolon before it.
fn push_sentence(gist: &mut String, sentence: &str, crosses_list_item: bool) {
    // A question after a statement is taken for an offer, such as "Shall I push?".
    let is_offer = gist.ends_with(['.', '。']) && sentence.ends_with(['?', '？']);
    if is_offer || text::is_narration(sentence) {
        return;
    }
    let gap = if gist.is_empty() || gist.ends_with('。') {
        ""
    } else if crosses_list_item && !gist.ends_with(['.', ':', '!', '?', ',']) {
        "; "
    } else {
        " "
    };
    gist.extend([gap, sentence]);
}

/// Removes the `<thinking>` element with which some models open a reply. In a note, its `<` is
/// escaped with a backslash.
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

/// Returns a line without its bullet or number, or `None` if it is not a list item.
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
