//! Puts text on one line, and shortens it without splitting a character or, if possible, a word.

use unicode_segmentation::UnicodeSegmentation;

/// Replaces each run of white space with one space, and trims both ends.
pub fn one_line(text: &str) -> String {
    join_words(text, usize::MAX)
}

/// Joins the words with spaces, and stops once the line has more than `enough_bytes`.
fn join_words(text: &str, enough_bytes: usize) -> String {
    if text.len() <= enough_bytes && is_one_ascii_line(text) {
        return text.to_owned();
    }
    let mut line = String::with_capacity(text.len().min(enough_bytes));
    for word in text.split_whitespace() {
        if line.len() > enough_bytes {
            break;
        }
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// Tells whether a text is printable ASCII with only single spaces between its words, so that
/// `join_words` can return it unchanged.
fn is_one_ascii_line(text: &str) -> bool {
    // This uses `fold` and not `all`, because a loop without an early exit is vectorised.
    let is_printable = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    is_printable && !text.starts_with(' ') && !text.ends_with(' ') && !text.contains("  ")
}

/// Returns the text on one line. A line of more than `limit` characters is cut to at most `limit`,
/// and `…` is added.
pub fn shorten(text: &str, limit: usize) -> String {
    // A character takes at most 4 bytes.
    let line = join_words(text, limit * 4);
    if line.len() <= limit {
        return line;
    }
    let Some((end, _)) = line.char_indices().nth(limit) else { return line };
    let cut = cut_to_bytes(&line, end);
    // The cut moves back to the last space, unless that would lose more than a third of the text.
    let between_words = cut.rfind(' ').filter(|&space| space >= cut.len() * 2 / 3);
    format!(
        "{}…",
        cut[..between_words.unwrap_or(cut.len())].trim_end_matches([' ', ',', ';', ':', '…'])
    )
}

/// Returns the longest start of `text` that fits in `limit` bytes and ends between graphemes.
pub fn cut_to_bytes(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    // Two printable ASCII characters never share a grapheme, so the slow search is not needed.
    if limit > 0
        && text.as_bytes()[limit - 1..=limit].iter().all(|byte| matches!(byte, b' '..=b'~'))
    {
        return &text[..limit];
    }
    let starts = text.grapheme_indices(true).map(|(start, _)| start);
    &text[..starts.take_while(|&start| start <= limit).last().unwrap_or(0)]
}

#[cfg(test)]
#[test]
fn shortening_respects_words_and_graphemes() {
    assert_eq!(shorten("one  two\nthree", 20), "one two three");
    assert_eq!(shorten("alpha beta, gamma delta", 14), "alpha beta…");
    assert_eq!(shorten("在庫一覧👩\u{200d}💻です", 5), "在庫一覧…");
}
