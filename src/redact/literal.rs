//! Tells a credential from what people write where one would go.

use crate::session::SessionId;

/// A value with one of these words is an illustration.
const SAMPLE_WORDS: [&str; 18] = [
    "your",
    "example",
    "sample",
    "placeholder",
    "changeme",
    "change",
    "replace",
    "dummy",
    "fake",
    "mock",
    "test",
    "redacted",
    "here",
    "todo",
    "invalid",
    "insert",
    "foo",
    "abc",
];
/// A value made of these words alone is a label or a well-known default.
const LABEL_WORDS: [&str; 30] = [
    "password",
    "passwd",
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "api",
    "access",
    "auth",
    "my",
    "the",
    "some",
    "user",
    "db",
    "value",
    "string",
    "new",
    "old",
    "none",
    "null",
    "false",
    "true",
    "required",
    "undefined",
    "postgres",
    "admin",
    "root",
    "x",
    "oauth",
];

const TYPE_ENDINGS: [&str; 8] = ["Key", "Token", "Str", "String", "Array", "Bytes", "Hash", "Ref"];

/// Splits at punctuation and at `camelCase` humps. Digits are words of their own.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let belong_together = |a: &u8, b: &u8| match b {
        b'a'..=b'z' => a.is_ascii_alphabetic(),
        b'A'..=b'Z' => a.is_ascii_uppercase(),
        b'0'..=b'9' => a.is_ascii_digit(),
        _ => false,
    };
    let runs =
        text.as_bytes().chunk_by(belong_together).filter(|run| run[0].is_ascii_alphanumeric());
    runs.filter_map(|run| str::from_utf8(run).ok())
}

fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Made by a machine rather than of words.
pub fn is_generated(value: &str) -> bool {
    let pieces = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_mixed = |piece: &&str| {
        piece.contains(|c: char| c.is_ascii_digit()) && piece.contains(char::is_alphabetic)
    };
    // Licence keys and UUIDs come in short groups.
    pieces().any(is_gibberish) || pieces().filter(is_mixed).count() >= 3
}

fn is_gibberish(piece: &str) -> bool {
    let has_lower_case = piece.contains(|c: char| c.is_ascii_lowercase());
    let is_hex = piece.bytes().all(|b| b.is_ascii_hexdigit());
    let is_word = |run: &&str| {
        let capitals = run.bytes().take_while(u8::is_ascii_uppercase).count();
        // `Word`, `word`, `HTTPServer`, and `WORD` only among capitals.
        let has_word_case = !has_lower_case || capitals <= 1 || run.len() - capitals >= 4;
        (3..=20).contains(&run.len())
            && run.contains(|c| "aeiouyAEIOUY".contains(c))
            && has_word_case
    };
    let in_words: usize = words(piece).filter(is_word).map(str::len).sum();
    let other_runs = words(piece).filter(|run| !is_word(run)).count();
    piece.len() >= 8
        && piece.contains(char::is_alphabetic)
        && (is_hex || other_runs >= 4 || in_words * 2 < piece.len())
}

/// A variable reference, a template, a mask or a made-up example.
pub fn is_stand_in(value: &str) -> bool {
    let is_reference = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || (name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:".contains(c))
                && !is_generated(name))
    });
    let is_bracketed = [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%'), ('%', 's')].iter().any(
        |&(open, close)| {
            value.starts_with(open) && (value.ends_with(close) || !is_generated(value))
        },
    );
    let is_constant =
        value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    is_reference
        || is_bracketed
        || is_constant
        || ["${", "{{", "#{", "...", "…", "***", "⟨"].iter().any(|mark| value.contains(mark))
        || is_sample_token(value)
        || words(value).all(|word| is_one_of(word, &LABEL_WORDS))
        || (!is_generated(value) && words(value).any(|word| is_one_of(word, &SAMPLE_WORDS)))
}

/// A token that has a provider's shape, but only to show that shape.
pub fn is_sample_token(token: &str) -> bool {
    let lower = token.to_ascii_lowercase();
    ["xxxxxx", "example", "your-", "your_", "-here", "_here", "placeholder"]
        .iter()
        .any(|mark| lower.contains(mark))
}

/// A path or a URL, which says where a credential is kept.
pub fn is_location(value: &str) -> bool {
    let is_path = value.starts_with('/') && !is_generated(value);
    let is_file = [".json", ".pem", ".txt", ".key", ".env", ".yaml", ".yml"]
        .iter()
        .any(|end| value.ends_with(end));
    is_path
        || is_file
        || ["./", "../", "~/", "arn:"].iter().any(|s| value.starts_with(s))
        || value.contains("://")
        || value.contains(":\\")
}

/// An expression, a member, a type or a variable.
pub fn is_code(value: &str) -> bool {
    let is_name = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic() || "_&*@".contains(c))
            && text.chars().skip(1).all(|c| c.is_ascii_alphanumeric() || "_.:?".contains(c))
    };
    if let Some((callee, _)) = value.split_once(['(', '[', '<']) {
        let callee = callee.trim_end_matches('!');
        return callee.is_empty() || (is_name(callee) && !is_generated(callee));
    }
    let value = value.trim_end_matches('!');
    let is_type = TYPE_ENDINGS.iter().any(|ending| value.ends_with(ending));
    let is_camel_case = value.starts_with(char::is_lowercase) && value.contains(char::is_uppercase);
    let has_code_style =
        value.contains(['_', '.', ':', '*', '&']) || (is_camel_case && names_a_credential(value));
    is_name(value) && (is_type || (has_code_style && !is_generated(value)))
}

pub fn names_a_credential(value: &str) -> bool {
    words(value).any(|word| is_one_of(word, &LABEL_WORDS))
}

pub fn is_uuid(value: &str) -> bool {
    SessionId::from_uuid(value).is_some()
}
