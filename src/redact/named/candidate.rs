//! Where a value may start, and where it then ends.

use std::ops::Range;

use crate::redact::value::JUDGED_BYTES;
use crate::redact::window;

const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」'), ('『', '』')];
const LONGEST_QUOTED: usize = 4096;

/// Some text that could be a value.
pub struct Candidate {
    /// Of a very long unquoted value, only the start.
    pub range: Range<usize>,
    pub is_quoted: bool,
}

impl Candidate {
    /// The value that starts at `start`, if one can.
    pub fn at(text: &str, start: usize) -> Option<Self> {
        let (before, rest) = text.split_at_checked(start)?;
        let (previous, first) = (before.chars().next_back()?, rest.chars().next()?);
        if previous.is_ascii_alphanumeric() || ends_a_word(first) {
            return None;
        }
        if let Some((_, close)) = QUOTES.into_iter().find(|&(open, _)| open == previous)
            && let Some((value, _)) = window(text, start, LONGEST_QUOTED).split_once([close, '\n'])
            && rest[value.len()..].starts_with(close)
        {
            let len = value.trim_end_matches('\\').len();
            return Some(Self { range: start..start + len, is_quoted: true });
        }
        let can_start = match previous {
            '=' => !"=>{".contains(first),
            '-' => before.ends_with(":-"),
            ':' => !"=:-*".contains(first),
            '{' | '[' | '>' | '|' | ',' | '*' => !"=:,;*|>)]}".contains(first),
            _ => ends_a_word(previous) && !"=:,;*|>)]}".contains(first),
        };
        can_start.then(|| Self {
            range: start..start + unquoted(window(text, start, JUDGED_BYTES)).len(),
            is_quoted: false,
        })
    }

    /// The range to redact. It is worked out last, since it may be of any length.
    pub fn whole(&self, text: &str) -> Range<usize> {
        let Range { start, end } = self.range;
        if self.is_quoted || end - start < JUDGED_BYTES - 8 {
            return start..end;
        }
        start..start + unquoted(&text[start..]).len()
    }

    pub fn is_last_on_its_line(&self, text: &str) -> bool {
        let rest = window(text, self.range.end, 8).lines().next().unwrap_or_default();
        self.range.len() >= JUDGED_BYTES - 8
            || !rest.contains(|c: char| c.is_alphanumeric() || ":,(".contains(c))
    }
}

fn ends_a_word(c: char) -> bool {
    !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`' | '\\')
}

/// The value that `text` opens with, less the punctuation, tag or parameter that follows it.
fn unquoted(text: &str) -> &str {
    let starts_a_parameter = |rest: &str| {
        let after_name = window(rest, 0, 32)
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
        rest.starts_with(char::is_alphabetic) && after_name.starts_with('=')
    };
    let is_end = |&(at, c): &(usize, char)| match c {
        '&' | ';' | ',' => starts_a_parameter(&text[at + 1..]),
        '<' => text[at..].starts_with("</"),
        ']' => text[at..].starts_with("]]>"),
        _ => ends_a_word(c),
    };
    let word = &text[..text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)];
    // An ellipsis marks a shortened example, and stays to be judged.
    if word.ends_with("...") {
        word
    } else {
        word.trim_end_matches([',', ';', '.', ':', '?', ')', '}', ']', '*', '|'])
    }
}
