//! Literals given to a name such as `password` or `api_key`, in env, YAML, JSON, flags or code.

use std::ops::Range;

use super::{Secret, literal, window};

/// Every credential's name holds one of these.
pub const NAME_STEMS: [&str; 23] = [
    "pass",
    "Pass",
    "PASS",
    "pwd",
    "Pwd",
    "PWD",
    "secret",
    "Secret",
    "SECRET",
    "token",
    "Token",
    "TOKEN",
    "key",
    "Key",
    "KEY",
    "credential",
    "Credential",
    "CREDENTIAL",
    "_auth",
    "パスワード",
    "トークン",
    "シークレット",
    "キー",
];
const KEY_USES: [&str; 14] = [
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "account",
    "encryption",
    "signing",
    "master",
    "license",
    "app",
    "service",
    "role",
    "subscription",
];
/// Tokens that are cursors or units of text.
const HARMLESS_TOKENS: [&str; 8] =
    ["page", "next", "continuation", "cancellation", "idempotency", "eos", "bos", "pad"];

const LONGEST_NAME: usize = 64;
const LONGEST_VALUE: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// `NAME=value` or `--name value`: the value cannot be code.
    Shell,
    Quoted,
    /// YAML, prose or code: a bare word may be an identifier.
    Bare,
}

pub fn find(text: &str, hit: Range<usize>) -> Option<Secret> {
    let in_name = |b: &u8| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-');
    let bytes = text.as_bytes();
    let end = hit.end + bytes[hit.end..].iter().take(12).take_while(|b| in_name(b)).count();
    let start = hit.start
        - bytes[..hit.start].iter().rev().take(LONGEST_NAME).take_while(|b| in_name(b)).count();
    let name = &text[start..end];
    let (offset, is_tight) = after_separator(window(text, end, 64), name.starts_with("--"))?;
    let kind = kind_of(name).filter(|_| !text[..start].ends_with("::"))?;
    let is_shell =
        name.starts_with("--") || (is_tight && !name.contains(|c: char| c.is_ascii_lowercase()));
    let (range, syntax) = value_at(text, end + offset, is_shell)?;
    let value = &text[range.clone()];
    // As in "the --password option".
    let is_prose = &text[end..range.start] == " "
        && value.len() < 12
        && value.bytes().all(|b| b.is_ascii_lowercase());
    (!is_prose && is_credential(value, kind, syntax)).then_some(Secret { range, kind })
}

fn kind_of(name: &str) -> Option<&'static str> {
    let words: Vec<String> = literal::words(name).map(str::to_ascii_lowercase).collect();
    let words: Vec<&str> =
        words.iter().map(|word| &**word).filter(|w| w.parse::<u8>().is_err()).collect();
    let ends_with = |endings: &[&str]| {
        endings.iter().any(|e| name.ends_with(e) || words.last().is_some_and(|w| w.ends_with(e)))
    };
    Some(match words[..] {
        [_, .., "pass"] | [.., "pwd"] => "password",
        _ if ends_with(&["password", "passwd", "passphrase", "パスワード"]) => "password",
        [.., qualifier, "token"] if HARMLESS_TOKENS.contains(&qualifier) => return None,
        _ if ends_with(&["token", "トークン"]) => "token",
        [.., "key", "base"] => "secret",
        _ if ends_with(&["secret", "credential", "credentials", "_auth", "シークレット"]) => {
            "secret"
        }
        [.., qualifier, "key"] if KEY_USES.contains(&qualifier) => "API key",
        [_, .., "key"]
            if !name.contains(|c: char| c.is_ascii_lowercase())
                && words.iter().all(|w| *w != "public") =>
        {
            "key"
        }
        _ if ends_with(&["apikey", "secretkey", "accesskey", "APIキー"]) => "API key",
        _ => return None,
    })
}

/// Where the value starts, and whether a bare `=` is all that comes before it.
fn after_separator(text: &str, is_flag: bool) -> Option<(usize, bool)> {
    let rest =
        text.trim_start_matches(['"', '\'', '`', '\\', ']', '*']).trim_start_matches([' ', '\t']);
    let separator =
        ["=>", ":=", "=", ":", "：", "＝", "は"].iter().find_map(|s| rest.strip_prefix(s));
    let mut value = separator.or((is_flag && text.starts_with(' ')).then_some(rest))?;
    if value.starts_with(['=', ':', '|']) {
        return None;
    }
    // A type annotation, as in `password: str = "…"`.
    let annotated =
        value.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || " &".contains(c));
    if rest.starts_with(':')
        && annotated.strip_prefix("= ").is_some_and(|value| value.starts_with(['"', '\'']))
    {
        value = &annotated[1..];
    }
    value = value.strip_prefix("** ").unwrap_or(value).trim_start_matches([' ', '\t', '　', '、']);
    let offset = text.len() - value.len();
    Some((offset, &text[..offset] == "="))
}

fn value_at(text: &str, start: usize, is_shell: bool) -> Option<(Range<usize>, Syntax)> {
    let rest = window(text, start, LONGEST_VALUE);
    let quotes = [("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("`", "`"), ("「", "」"), ("“", "”")];
    if let Some((open, close)) = quotes.into_iter().find(|(open, _)| rest.starts_with(open)) {
        let (value, _) = rest[open.len()..].lines().next()?.split_once(close)?;
        let start = start + open.len();
        return Some((
            start..start + value.len(),
            if is_shell { Syntax::Shell } else { Syntax::Quoted },
        ));
    }
    let word = rest.split(|c: char| !c.is_ascii_graphic() || "\"'`\\".contains(c)).next()?;
    if word.ends_with("...") {
        return None;
    }
    // What follows in a query string or a connection string is another parameter.
    let next_parameter = word.match_indices(['&', ';', ',']).find(|(at, _)| {
        word[at + 1..].split_once('=').is_some_and(|(name, _)| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        })
    });
    let value = word[..next_parameter.map_or(word.len(), |(at, _)| at)]
        .trim_end_matches([',', ';', '.', ')', '}', ']', ':', '*']);
    Some((start..start + value.len(), if is_shell { Syntax::Shell } else { Syntax::Bare }))
}

fn is_credential(value: &str, kind: &str, syntax: Syntax) -> bool {
    if value.len() < 6
        || !value.is_ascii()
        || literal::is_stand_in(value)
        || literal::is_location(value)
    {
        return false;
    }
    if syntax == Syntax::Bare && literal::is_code(value) {
        return false;
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    let has_symbol = value.contains(|c| "!@#$%^&*+?".contains(c));
    match (kind, syntax) {
        ("password", Syntax::Shell) => true,
        _ if value.contains(' ') => false,
        ("password", Syntax::Quoted) => {
            has_digit
                || has_symbol
                || literal::is_generated(value)
                || (value.len() >= 16 && !literal::names_a_credential(value))
        }
        ("password", Syntax::Bare) => {
            (has_letter && (has_digit || has_symbol)) || literal::is_generated(value)
        }
        ("token" | "key", Syntax::Quoted | Syntax::Bare) if literal::is_uuid(value) => false,
        ("key", _) => value.len() >= 20 && literal::is_generated(value),
        (_, Syntax::Shell) if has_letter && (has_digit || has_symbol) => value.len() >= 8,
        _ => value.len() >= 10 && literal::is_generated(value),
    }
}
