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

/// Splits at punctuation and at `camelCase` humps. Digits are words of their own.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let belong_together = |a: &u8, b: &u8| matches!((a, b), (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z') | (b'A'..=b'Z', b'A'..=b'Z') | (b'0'..=b'9', b'0'..=b'9'));
    let runs =
        text.as_bytes().chunk_by(belong_together).filter(|run| run[0].is_ascii_alphanumeric());
    runs.filter_map(|run| str::from_utf8(run).ok())
}

fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Made by a machine rather than of words: its letters and digits come in short runs.
pub fn is_generated(value: &str) -> bool {
    let (runs, in_words) = words(value).fold((0, 0), |(runs, in_words), word| {
        let has_vowel = word.contains(|c| "aeiouyAEIOUY".contains(c));
        let is_word = (3..16).contains(&word.len())
            && has_vowel
            && !word.bytes().all(|b| b.is_ascii_hexdigit());
        (runs + 1, in_words + if is_word { word.len() } else { 0 })
    });
    let letters_and_digits = value.bytes().filter(u8::is_ascii_alphanumeric).count();
    let separators = value.len() - letters_and_digits;
    let is_choppy = runs >= separators + 5 && letters_and_digits < runs * 7 / 2;
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    has_letter && (is_choppy || in_words * 2 < letters_and_digits)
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
    let is_identifier = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic() || "_&*@".contains(c))
            && text.chars().skip(1).all(|c| c.is_ascii_alphanumeric() || "_.:?".contains(c))
            && !is_generated(text)
    };
    match value.split_once(['(', '[', '<']) {
        Some((callee, _)) => callee.is_empty() || is_identifier(callee.trim_end_matches('!')),
        None => {
            let is_camel_case = value.starts_with(|c: char| c.is_ascii_lowercase())
                && value.contains(|c: char| c.is_ascii_uppercase());
            let is_type = words(value)
                .any(|word| ["Str", "String", "Array", "Bytes", "Hash"].contains(&word));
            let value = value.trim_end_matches('!');
            is_identifier(value)
                && (value.contains(['_', '.', ':'])
                    || is_type
                    || (is_camel_case && names_a_credential(value)))
        }
    }
}

pub fn names_a_credential(value: &str) -> bool {
    words(value).any(|word| is_one_of(word, &LABEL_WORDS))
}

pub fn is_uuid(value: &str) -> bool {
    SessionId::from_uuid(value).is_some()
}
