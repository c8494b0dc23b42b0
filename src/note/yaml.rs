//! Writes and reads the YAML values of a note's properties.
//!
//! A text is written so that both YAML 1.1 and 1.2 read it as a string, and never as a number, a
//! date or a boolean. Reading accepts any valid YAML.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::session::SessionId;

/// Writes a text as a YAML value, in quotes if it needs them.
pub fn scalar(text: &str) -> Cow<'_, str> {
    if is_safe_unquoted(text) {
        return Cow::Borrowed(text);
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        // A `%` or `!` after `<` is escaped. Obsidian's Templater plugin would run `<%` as code,
        // and `<!-- sessnote` could be mistaken for the comment that closes a conversation.
        let follows_angle_bracket = matches!(c, '%' | '!') && quoted.ends_with('<');
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if follows_angle_bracket || needs_escape(c) => {
                quoted.push_str(&format!("\\u{:04X}", u32::from(c)))
            }
            _ => quoted.push(c),
        }
    }
    Cow::Owned(quoted + "\"")
}

/// Tells whether a character is a control character, a Unicode line or paragraph separator, a byte
/// order mark, U+FFFE or U+FFFF. YAML parsers may reject or alter these.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Tells whether a text can go without quotes and still be read as the same string.
fn is_safe_unquoted(text: &str) -> bool {
    const KEYWORDS: [&str; 11] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", ".inf", ".nan"];
    let starts_like_text = match text.as_bytes() {
        // A UUID, or a commit's hash and subject, may start with a digit but is not a number.
        [b'0'..=b'9', ..] => {
            SessionId::from_uuid(text).is_some()
                || text
                    .split_once(' ')
                    .is_some_and(|(hash, _)| hash.bytes().all(|b| b.is_ascii_hexdigit()))
        }
        [b'.', second, ..] => second.is_ascii_alphabetic(),
        _ => text.starts_with(|c: char| c.is_alphabetic() || c == '/'),
    };
    starts_like_text
        && is_plain_scalar(text)
        && !text.ends_with(char::is_whitespace)
        && !text.contains(|c| needs_escape(c) || c == '<')
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword))
}

/// Tells whether a text has nothing that YAML could read as syntax, such as a `[` at its start or a
/// `: ` anywhere.
fn is_plain_scalar(text: &str) -> bool {
    !text.starts_with(|c| "-?:,[]{}#&*!|>'\"%@`~ ".contains(c))
        && !text.ends_with(':')
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains('\t')
}

/// Reads the values of one `key: value` property as text. Returns `None` if it is not valid YAML.
pub fn read(property: &str) -> Option<Vec<String>> {
    read_simple(property).or_else(|| read_with_parser(property))
}

/// Reads `key: value`, or `key:` followed by `  - item` lines, without a YAML parser. Those are the
/// forms that sessnote and Obsidian write. Returns `None` for any other form.
fn read_simple(property: &str) -> Option<Vec<String>> {
    let mut lines = property.lines();
    let (_, value) = lines.next()?.split_once(':')?;
    if value.is_empty() {
        return lines.map(|line| read_scalar(line.strip_prefix("  - ")?)).collect();
    }
    if lines.next().is_some() {
        return None;
    }
    Some(vec![read_scalar(value.strip_prefix(' ')?)?])
}

/// Reads a plain or double-quoted value. Returns `None` if it needs the YAML parser.
fn read_scalar(text: &str) -> Option<String> {
    let text = text.trim_matches(' ');
    if text.starts_with('"') {
        return serde_json::from_str(text).ok();
    }
    if is_plain_scalar(text) && !matches!(text, "" | "null") { Some(text.to_owned()) } else { None }
}

fn read_with_parser(property: &str) -> Option<Vec<String>> {
    let mapping: BTreeMap<String, Value> = serde_saphyr::from_str(property).ok()?;
    let mut values = Vec::new();
    for value in mapping.into_values() {
        match value {
            Value::Null => {}
            Value::Array(items) => values.extend(items.into_iter().map(as_text)),
            value => values.push(as_text(value)),
        }
    }
    Some(values)
}

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Tells whether a document is a valid YAML mapping.
pub fn is_valid(document: &str) -> bool {
    serde_saphyr::from_str::<BTreeMap<String, Value>>(document).is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn whatever_could_be_read_as_another_type_is_quoted() {
        for text in [
            "1.10",
            "12345e67",
            "01234567",
            "0x1F",
            "1:30",
            "2026-07-03",
            "No",
            "~",
            ".inf",
            "fix #12",
            "a: b",
            "[x]",
        ] {
            assert_eq!(scalar(text), format!("\"{text}\""));
        }
        for text in [
            "Fix it",
            "/home/dev",
            "3f9a1c2 Send a key",
            "https://example.com/pull/1",
            ".github/ci.yml",
            "在庫",
        ] {
            assert_eq!(scalar(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_reads_back_as_itself(
            text in r#"([-:#'"\\ \n\t<%01e.\x7f\x85\x{2028}\x{ffff}]|true|\PC){1,8}"#,
        ) {
            let entry = format!("key: {}\n", scalar(&text));
            let parsed: BTreeMap<String, Value> = serde_saphyr::from_str(&entry).unwrap();
            prop_assert_eq!(&parsed["key"], &Value::from(&*text));
            prop_assert!(!entry.contains("<%"));
            prop_assert_eq!(read(&entry), Some(vec![text]));
        }
    }
}
