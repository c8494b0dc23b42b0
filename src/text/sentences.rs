//! Splits a line into sentences.

/// The full stop at the end of these words does not end a sentence.
const ABBREVIATIONS: [&str; 4] = ["e.g.", "etc.", "i.e.", "vs."];

/// Returns the sentences of one line, each with any closing punctuation. No sentence ends inside a
/// `code span`.
pub fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line.trim();
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (sentence, after) = rest.split_at(first_sentence_len(rest));
        rest = after.trim_start();
        Some(sentence)
    })
}

/// Returns the length of the first sentence in bytes.
fn first_sentence_len(text: &str) -> usize {
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match c {
            '`' => in_code = !in_code,
            _ if in_code => {}
            '。' | '！' | '？' => return end,
            // A full stop with no space after it is part of a name, as in `main.rs`.
            '.' | '!' | '?'
                if text[end..].starts_with(' ') && !ends_in_abbreviation(&text[..end]) =>
            {
                return end;
            }
            _ => {}
        }
    }
    text.len()
}

fn ends_in_abbreviation(text: &str) -> bool {
    let mut before_each = ABBREVIATIONS.iter().filter_map(|word| text.strip_suffix(word));
    before_each.any(|before| !before.ends_with(|c: char| c.is_ascii_alphabetic()))
}

#[cfg(test)]
#[test]
fn a_sentence_does_not_end_in_code_or_a_file_name() {
    let found: Vec<_> = sentences("See `a. b` in a.rs, e.g. twice. Done! 直した。次").collect();
    assert_eq!(found, ["See `a. b` in a.rs, e.g. twice.", "Done!", "直した。", "次"]);
    assert_eq!(sentences("Ask the devs. Then a vs. b.").count(), 2);
}
