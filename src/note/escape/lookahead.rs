//! Tells, from the text after a special character, whether that character would act in Obsidian.
//!
//! To act is to be read as syntax, such as a tag or HTML, rather than shown as text.

/// Returns the length in bytes of the URL that `text` starts with. The URL is taken to end before
/// white space, a non-ASCII character or syntax that could act even within a URL, so it can be
/// copied without escapes. Trailing marks that could form syntax with the text after it are left
/// out too.
pub fn url_len(text: &str) -> usize {
    let mut len = 0;
    let mut previous = 0;
    for byte in text.bytes() {
        // Doubled, these open a comment, a strikethrough, a highlight, maths or a Dataview field.
        let is_doubled = byte == previous && b"%~=$:".contains(&byte);
        if is_doubled || !byte.is_ascii_graphic() || b"<>[]`*|\\\"".contains(&byte) {
            break;
        }
        previous = byte;
        len += 1;
    }
    text[..len].trim_end_matches(['%', '~', '=', '$', '^', '!', '(']).len()
}

/// Tells whether a `#` starts an Obsidian tag. Digits alone, as in `#123`, are not a tag.
pub fn is_tag(after_hash: &str) -> bool {
    let rest = after_hash.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.starts_with(|c: char| {
        !c.is_whitespace() && (!c.is_ascii_punctuation() || "-_/".contains(c))
    })
}

/// Tells whether a `<` may start HTML or an email address such as `<a@b.c>`. Markdown makes a link
/// of such an address, and a backtick inside the link would no longer open or close a code span.
pub fn is_html_or_address(after_bracket: &str) -> bool {
    if after_bracket.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)) {
        return true;
    }
    let mut word =
        after_bracket.bytes().take_while(|&byte| byte.is_ascii_graphic() && byte != b'<');
    word.any(|byte| byte == b'@')
}

/// Tells whether an `&` starts an HTML entity, such as `&amp;` or `&#38;`.
pub fn is_entity(after_ampersand: &str) -> bool {
    let name = after_ampersand.strip_prefix('#').unwrap_or(after_ampersand);
    let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    rest.len() < name.len() && rest.starts_with(';')
}

/// Tells whether a `^` starts an Obsidian block id, such as `^abc-1`: a word that is followed by
/// the end of the line, a table's `|` or a `#`.
pub fn is_block_id(after_caret: &str) -> bool {
    let rest = after_caret.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let end = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    rest.len() < after_caret.len() && (end.is_empty() || end.starts_with(['\n', '|', '#']))
}

/// Tells whether a `[` starts a task's checkbox, such as `[ ]` or `[x]`. Obsidian accepts any one
/// character between the brackets. With a `(`, a letter or a digit right after the `]`, it is no
/// box.
pub fn is_task_box(after_bracket: &str) -> bool {
    let mut chars = after_bracket.chars();
    chars.nth(1) == Some(']') && chars.next().is_none_or(|c| c != '(' && !c.is_alphanumeric())
}

/// Tells whether a `[` starts a link definition, `[label]: …`, which would not be shown.
pub fn is_definition(after_bracket: &str) -> bool {
    // CommonMark limits a label to 999 characters.
    const MAX_LABEL_BYTES: usize = 1000;
    let label = &after_bracket.as_bytes()[..after_bracket.len().min(MAX_LABEL_BYTES)];
    for closing in memchr::memchr_iter(b']', label) {
        if label.get(closing + 1) == Some(&b':') {
            return true;
        }
        if !label[..closing].ends_with(b"\\") {
            return false;
        }
    }
    false
}
