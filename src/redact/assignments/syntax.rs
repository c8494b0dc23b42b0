//! How a value is given to a name, and where it ends.

use std::ops::Range;

use super::names::Name;
use crate::redact::{SAMPLE, window};

const LONGEST_SEPARATOR: usize = 96;
const LONGEST_QUOTED: usize = 4096;
const SEPARATORS: [&str; 10] = ["=>", ":=", ":-", "?=", "=", ":", "：", "＝", "は", "を"];
const QUOTES: [(&str, &str); 7] = [
    ("\"\"\"", "\"\"\""),
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("「", "」"),
    ("“", "”"),
];
/// What may stand before the quote of a string literal.
const STRING_PREFIXES: [&str; 4] = ["b", "r", "u", "String::from("];

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// `NAME=value` or `--name value`: any word is a literal.
    Shell,
    Quoted,
    /// YAML or code: a bare word may be an identifier.
    Bare,
    /// "The password is value", or a quoted word after the name.
    Prose,
    /// Only a space comes between, as it does before any other word.
    Adjacent,
}

/// Where a name's value starts, if it is given one.
pub fn after(name: &Name<'_>) -> Option<(usize, Syntax)> {
    let text = window(name.after, 0, LONGEST_SEPARATOR);
    let (value, syntax) = assigned(name, text)
        .or_else(|| in_a_structure(name, text))
        .or_else(|| after_a_space(name, text))?;
    Some((name.before.len() + name.text.len() + text.len() - value.len(), syntax))
}

fn assigned<'a>(name: &Name<'_>, text: &'a str) -> Option<(&'a str, Syntax)> {
    let rest =
        text.trim_start_matches(['"', '\'', '`', '\\', ']', '*']).trim_start_matches([' ', '\t']);
    // The prompt of `aws configure`.
    let rest = rest.strip_prefix("[None]").unwrap_or(rest);
    let separator = SEPARATORS.iter().find_map(|separator| rest.strip_prefix(separator));
    let mut value = separator.or(rest.starts_with('「').then_some(rest))?;
    if value.starts_with(['=', ':', '|']) {
        return None;
    }
    let is_tight = text.starts_with('=') && !text[1..].starts_with([' ', '>']);
    let is_default = text.starts_with(":-") && name.before.ends_with("${");
    if is_default || (is_tight && (name.text.starts_with("--") || name.is_upper_case())) {
        return Some((value, Syntax::Shell));
    }
    if rest.starts_with(':') {
        // A type annotation, as in `password: str = "…"`.
        let typed =
            value.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || " &".contains(c));
        let annotated = typed.strip_prefix("= ").filter(|value| value.starts_with(['"', '\'']));
        // A YAML block scalar.
        let block = value.strip_prefix(" |").or(value.strip_prefix(" >"));
        let block = block.and_then(|rest| rest.trim_start_matches('-').strip_prefix("\n "));
        value = annotated.or(block).unwrap_or(value);
    }
    let value = value.strip_prefix("** ").unwrap_or(value);
    Some((value.trim_start_matches([' ', '\t', '\u{a0}', '　', '、']), Syntax::Bare))
}

/// `<name>value`, `f("NAME", "value")`, or the `value` key that follows a `name` key.
fn in_a_structure<'a>(name: &Name<'_>, text: &'a str) -> Option<(&'a str, Syntax)> {
    if name.before.ends_with('<') {
        return Some((
            text.strip_prefix('>').filter(|_| window(name.after, 0, SAMPLE).contains("</"))?,
            Syntax::Bare,
        ));
    }
    let rest = text.strip_prefix(['"', '\'', '\n']).filter(|_| name.is_upper_case())?;
    let rest = rest.trim_start_matches([',', ' ', '\n']);
    let value = rest.strip_prefix("value:").or(rest.strip_prefix("\"value\":"));
    let is_argument = name.before.ends_with("(\"") || name.before.ends_with("('");
    let argument = Some(rest).filter(|rest| is_argument && rest.starts_with(['"', '\'']));
    Some((value.or(argument)?.trim_start_matches(' '), Syntax::Bare))
}

fn after_a_space<'a>(name: &Name<'_>, text: &'a str) -> Option<(&'a str, Syntax)> {
    let value = text.strip_prefix([' ', '\t'])?.trim_start_matches(' ');
    let word = value.split(|c: char| !c.is_ascii_graphic()).next()?;
    if name.text.starts_with("--") || name.word_before() == "ENV" {
        let value = value.strip_prefix("\\\n").map_or(value, str::trim_start);
        // As in "the --password option", or another flag.
        let is_prose = word.len() < 20
            && word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.bytes().all(|b| b.is_ascii_lowercase() || b"-.,".contains(&b))
            && (word.len() < 12 || word.contains('-'));
        (!is_prose && !word.starts_with('-')).then_some((value, Syntax::Shell))
    } else if let Some(value) = value.strip_prefix("is ").or(value.strip_prefix("is: ")) {
        Some((value, Syntax::Prose))
    } else if word.starts_with(['"', '\'']) {
        Some((value, Syntax::Prose))
    } else {
        (word.len() >= 12).then_some((value, Syntax::Adjacent))
    }
}

/// The value that starts at `start`. Of a long bare one, only the start.
pub fn value_at(text: &str, start: usize, syntax: Syntax) -> Option<(Range<usize>, Syntax)> {
    let rest = window(text, start, LONGEST_QUOTED);
    let unprefixed = STRING_PREFIXES.iter().find_map(|prefix| rest.strip_prefix(prefix));
    let literal = unprefixed.filter(|rest| rest.starts_with(['"', '\''])).unwrap_or(rest);
    if let Some((open, close)) = QUOTES.into_iter().find(|(open, _)| literal.starts_with(open)) {
        let (value, _) = literal[open.len()..].lines().next()?.split_once(close)?;
        let start = start + rest.len() - literal.len() + open.len();
        let syntax = match syntax {
            // To a shell this is a command.
            Syntax::Shell if open == "`" && value.contains(' ') => return None,
            Syntax::Bare => Syntax::Quoted,
            other => other,
        };
        return Some((start..start + value.len(), syntax));
    }
    let word = window(rest, 0, SAMPLE).split(ends_a_word).next()?;
    let word = word.split("</").next().filter(|word| !word.ends_with("..."))?;
    // What follows in a query string or a connection string is another parameter.
    let next_parameter = word.match_indices(['&', ';', ',']).find(|(at, _)| {
        word[at + 1..].split_once('=').is_some_and(|(name, _)| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        })
    });
    let value = word[..next_parameter.map_or(word.len(), |(at, _)| at)]
        .trim_end_matches([',', ';', '.', ')', '}', ']', ':', '*']);
    Some((start..start + value.len(), syntax))
}

/// All of a value of which [`value_at`] gave only the start.
pub fn whole(text: &str, value: Range<usize>) -> Range<usize> {
    let rest = if value.len() + 8 >= SAMPLE { &text[value.end..] } else { "" };
    value.start..value.end + rest.find(ends_a_word).unwrap_or(rest.len())
}

fn ends_a_word(c: char) -> bool {
    !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`' | '\\')
}
