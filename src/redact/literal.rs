//! Tells a credential from what people write where one would go.

use crate::session::SessionId;
use crate::text::is_one_of;

/// A value with one of these words is an illustration.
const SAMPLE_WORDS: &str = "\
    your example sample placeholder changeme change replace dummy fake mock test redacted here \
    todo invalid insert foo abc";
/// A value made of these words alone is a label or a well-known default.
const LABEL_WORDS: &str = "\
    password passwd pass pwd secret token key api access auth my the some user db value string \
    new old none null false true required optional enabled disabled skipped undefined postgres \
    admin root x oauth basic";
/// A value that opens with one of these says how a credential is kept.
const ALGORITHMS: [&str; 12] = [
    "argon2", "bcrypt", "scrypt", "pbkdf2", "sha1", "sha256", "sha-256", "sha512", "md5",
    "base64-", "$2", "$argon2",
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

/// Made by a machine rather than of words.
pub fn is_generated(value: &str) -> bool {
    let pieces = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_mixed = |piece: &&str| {
        piece.len() >= 4
            && piece.contains(|c: char| c.is_ascii_digit())
            && piece.contains(char::is_alphabetic)
    };
    // Licence keys and UUIDs come in short groups.
    pieces().any(is_gibberish) || pieces().filter(is_mixed).count() >= 3
}

fn is_gibberish(piece: &str) -> bool {
    if piece.len() < 8 || !piece.bytes().all(|b| b.is_ascii_alphanumeric()) {
        return false;
    }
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
    piece.contains(char::is_alphabetic) && (is_hex || other_runs >= 4 || in_words * 2 < piece.len())
}

/// A variable reference, a template, a mask or a made-up example.
pub fn is_stand_in(value: &str) -> bool {
    let is_reference = value.strip_prefix('$').is_some_and(|rest| {
        let name = rest.split(['[', '(']).next().unwrap_or(rest).replace("->", ".");
        rest.starts_with('{')
            || (name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:".contains(c))
                && !is_generated(&name))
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
        || ["${", "{{", "(?P<", "#{", "...", "…", "***", "⟨"]
            .iter()
            .any(|mark| value.contains(mark))
        || is_sample_token(value)
        || is_label(value)
        || names_an_algorithm(value)
        || (!is_generated(value)
            && !is_hardened(value)
            && words(value).any(|word| is_one_of(word, SAMPLE_WORDS)))
}

fn is_label(value: &str) -> bool {
    words(value).take(6).all(|word| is_one_of(word, LABEL_WORDS) || matches!(word, "1" | "2"))
}

fn names_an_algorithm(value: &str) -> bool {
    let starts_with =
        |name: &&str| value.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    ALGORITHMS.iter().any(starts_with) && (value.len() < 20 || value.matches('$').count() >= 3)
}

/// Made to pass a password rule, which nobody does to a placeholder.
fn is_hardened(value: &str) -> bool {
    value.contains(['!', '@', '#'])
        && value.contains(char::is_uppercase)
        && value.contains(char::is_numeric)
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
        || matches!(value.get(1..3), Some(":\\" | ":/"))
}

/// An expression, a member, a type or a variable.
pub fn is_code(value: &str) -> bool {
    let is_name = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic() || "_&*@".contains(c))
            && text.chars().skip(1).all(|c| c.is_ascii_alphanumeric() || "_.:?".contains(c))
    };
    if let Some((callee, arguments)) = value.split_once(['(', '[', '<']) {
        let callee = callee.trim_end_matches('!');
        let is_call = callee.is_empty() || (is_name(callee) && !is_generated(callee));
        return is_call && !is_gibberish(arguments);
    }
    let value = &*value.trim_end_matches('!').replace("->", ".");
    let is_type = TYPE_ENDINGS.iter().any(|ending| value.ends_with(ending));
    let is_camel_case = value.starts_with(char::is_lowercase) && value.contains(char::is_uppercase);
    // As in `Winter_2024`.
    let is_chosen = value.starts_with(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && value.bytes().rev().take_while(u8::is_ascii_digit).count() >= 2
        && !value.contains("::");
    let has_code_style = (value.contains(['_', '.', ':', '*', '&']) && !is_chosen)
        || (is_camel_case && names_a_credential(value));
    let is_snake_case =
        value.contains('_') && value.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    is_name(value) && (is_type || is_snake_case || (has_code_style && !is_generated(value)))
}

/// Code that fetches a credential, where any other word would be one.
pub fn is_lookup(value: &str) -> bool {
    let names_a_source = names_a_credential(value) || value.contains("env");
    is_code(value)
        && (value.ends_with(['(', '[']) || (value.contains(['.', '(']) && names_a_source))
}

pub fn names_a_credential(value: &str) -> bool {
    words(value).any(|word| is_one_of(word, LABEL_WORDS))
}

pub fn is_uuid(value: &str) -> bool {
    SessionId::from_uuid(value).is_some()
}

/// Hex digits alone, or a UUID.
pub fn is_hash(value: &str) -> bool {
    value.trim_start_matches("0x").bytes().all(|b| b.is_ascii_hexdigit() || b == b'-')
}
