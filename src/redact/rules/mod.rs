//! Finds the secrets that a regular expression describes. To add a rule, add a row to the table in
//! `tokens.rs` (tokens with a provider's prefix) or `places.rs` (secrets that are recognised by
//! their surroundings). A test runs each row's example.
//!
//! Each rule has clues: literals such as `ghp_`. A quick first pass over a text, the prefilter,
//! looks for the clues of all rules, and a rule is compiled and run only if one of its clues is
//! found. A value's [`Strength`] is how much it looks like a secret.

mod places;
mod tokens;

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::meta::Regex;

use super::value::{self, Strength};
use super::{Secret, pattern, window};

/// Each placeholder that a pattern may use, and the regular expression that replaces it.
const PLACEHOLDERS: &[(&str, &str)] = &[
    // Further arguments of a command, also on continued lines.
    ("{arguments}", r#"(?:[^\n|;&'"]|\\\n|'[^\n']*'|"[^\n"]*")*?"#),
    // Captures the secret as one argument of a command, quoted or not.
    (
        "{secret_argument}",
        r#"(?:"([^"\n]{5,})"|'([^'\n]{5,})'|([!-~&&[^-"'`]][!-~&&[^"'`;]]{4,}))"#,
    ),
    // Captures the secret as a word without dots, dashes or slashes, so not a path or a host.
    (
        "{secret_word}",
        r#"["'`]?([[:alnum:]][\w!@#$%^&*+=]{7,})(?:[^!-~]|["'`]|\\n|[.,;)]+(?:\s|$)|$)"#,
    ),
];
/// Matches what may come right before a token. Only ASCII letters and digits count as part of a
/// word, because Japanese has no spaces. An escape such as `\n` or `%20` also ends a word.
const WORD_START: &str = r"(?:^|[^[:alnum:]]|\\[nrt]|%..)";

/// A provider's token has at least this many bytes, including its prefix.
const MIN_TOKEN_LEN: usize = 20;
/// `Capture::Strings` ignores a string literal of fewer bytes.
const MIN_STRING_LEN: usize = 8;
/// This many letters and digits in a row suggest a token, as an identifier's words are shorter.
const MIN_TOKEN_RUN_LEN: usize = 14;
/// Both parts of a clue with a `{gap}` must lie within this many bytes.
const MAX_GAP: usize = 400;

/// The number of rules in both tables.
pub const COUNT: usize = tokens::RULES.len() + places::RULES.len();

pub struct Rule {
    /// The label for the mask that replaces the secret, as in `⟨redacted: GitHub token⟩`.
    pub kind: &'static str,
    /// The rule is run only on a text that has one of these literals. The clue `curl{gap} -u` means
    /// `curl` with ` -u` soon after it. Upper and lower case count as the same, except in a token's
    /// prefix and after a `{gap}`.
    pub clues: &'static [&'static str],
    pub capture: Capture,
    pattern: &'static str,
    /// A text that the rule must match. `{secret}` stands for a password, `{20}` for 20 letters and
    /// digits, `{x20}` for hex digits, `{A20}` for capitals and digits, and `{d20}` for digits.
    #[cfg_attr(not(test), expect(dead_code, reason = "documents the row, and is run by a test"))]
    pub example: &'static str,
}

/// Which part of a match is the secret.
#[derive(Clone, Copy, PartialEq)]
pub enum Capture {
    /// The whole match, if it starts a word and is no made-up sample such as `ghp_xxxxxxxx`.
    Token,
    /// The whole match, such as a private key's block, with no further test.
    Block,
    /// The captured group, unless it is a made-up example such as `123456`.
    Group,
    /// The captured group, if it has at least this strength and is no placeholder such as
    /// `$PASSWORD`.
    Value(Strength),
    /// Each item of the captured list that has at least this strength.
    Items(Strength),
    /// Each quoted string in the captured code that has at least this strength, except those that
    /// `quoted_values` leaves out.
    Strings(Strength),
}

/// One of a rule's clues, split at its `{gap}`.
#[derive(Clone, Copy)]
pub struct Clue {
    /// The prefilter looks for this part.
    pub literal: &'static str,
    /// This part must come soon after the literal. It is empty if the clue has no gap.
    later: &'static str,
}

impl Clue {
    /// Splits a clue at its `{gap}`. It runs at compile time, where `split_once` is not available.
    pub const fn parse(clue: &'static str) -> Self {
        let mut rest = clue.as_bytes();
        while let [_, tail @ ..] = rest {
            if let [b'{', b'g', b'a', b'p', b'}', later @ ..] = rest {
                let literal = clue.split_at(clue.len() - rest.len()).0;
                let later = clue.split_at(clue.len() - later.len()).1;
                return Self { literal, later };
            }
            rest = tail;
        }
        Self { literal: clue, later: "" }
    }

    /// The same as [`Self::parse`], but quicker, since the literal's length is known.
    pub fn split(clue: &'static str, literal_len: usize) -> Self {
        let (literal, rest) = clue.split_at(literal_len);
        Self { literal, later: rest.strip_prefix("{gap}").unwrap_or(rest) }
    }
}

/// Returns the rule at an index below [`COUNT`]. The providers' tokens come first.
pub const fn get(index: usize) -> &'static Rule {
    match index.checked_sub(tokens::RULES.len()) {
        None => &tokens::RULES[index],
        Some(index) => &places::RULES[index],
    }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    (0..COUNT).map(get)
}

/// Runs the rule at `index`, and compiles it first if this process has not yet done so.
pub fn find(index: usize, text: &str) -> Vec<Secret> {
    static COMPILED: [OnceLock<Regex>; COUNT] = [const { OnceLock::new() }; _];
    let rule = get(index);
    let mut secrets = Vec::new();
    for captures in COMPILED[index].get_or_init(|| rule.compile()).captures_iter(text) {
        // A pattern may have a group in each alternative, and only one takes part in a match.
        let Some(group) = captures.iter().skip(1).flatten().next() else { continue };
        let Some(captured) = text.get(group.range()) else { continue };
        for secret in rule.secrets_in(captured) {
            secrets.push(secret.moved_by(group.start));
        }
    }
    secrets
}

impl Rule {
    /// Tells whether the rule is worth running, given that the literal of `clue` was found at the
    /// offset `start` in `text`.
    pub fn may_match(&self, clue: Clue, text: &str, start: usize) -> bool {
        if self.capture != Capture::Token {
            return window(text, start, MAX_GAP).contains(clue.later);
        }
        // Most words that contain a token's prefix are ordinary, such as `task-list` (`sk-`) or
        // `npm_config_x` (`npm_`).
        let word = window(text, start, 4 * MIN_TOKEN_LEN);
        let word = word.split(|c: char| !c.is_ascii_graphic()).next().unwrap_or(word);
        if !word.starts_with(clue.literal) || word.len() < MIN_TOKEN_LEN {
            return false;
        }
        word.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= MIN_TOKEN_RUN_LEN)
            || word.contains(|c: char| c.is_ascii_digit())
            || value::is_random(word)
    }

    fn compile(&self) -> Regex {
        match self.capture {
            Capture::Token => pattern::compile(&format!("{WORD_START}({})", self.pattern), &[]),
            Capture::Block => pattern::compile(&format!("({})", self.pattern), &[]),
            _ => pattern::compile(self.pattern, PLACEHOLDERS),
        }
    }

    /// Returns the secrets in the text that the pattern captured, with ranges relative to that
    /// text.
    fn secrets_in(&self, captured: &str) -> Vec<Secret> {
        let whole = 0..captured.len();
        let (ranges, minimum) = match self.capture {
            Capture::Token if value::is_sample(captured) => return Vec::new(),
            Capture::Group if value::is_trivial(captured) => return Vec::new(),
            Capture::Token | Capture::Block | Capture::Group => {
                return vec![Secret { range: whole, kind: self.kind, is_distinctive: true }];
            }
            Capture::Value(minimum) => (vec![whole], minimum),
            Capture::Items(minimum) => (list_items(captured), minimum),
            Capture::Strings(minimum) => (quoted_values(captured), minimum),
        };
        let mut secrets = Vec::new();
        for range in ranges {
            let value = &captured[range.clone()];
            if let Some(strength) = Strength::at_least(minimum, value) {
                let is_distinctive = value::is_distinctive(value, strength);
                secrets.push(Secret { range, kind: self.kind, is_distinctive });
            }
        }
        secrets
    }
}

/// Splits a list, such as one of cookies or of SQL values, and returns the ranges of its items. A
/// cookie's name and its value are separate items.
fn list_items(list: &str) -> Vec<Range<usize>> {
    let mut items = Vec::new();
    let mut start = 0;
    for item in list.split([' ', '\n', ',', ';', '=', '\'', '"', '`']) {
        items.push(start..start + item.len());
        start += item.len() + 1;
    }
    items
}

/// Returns the ranges of the contents of the string literals in `code`. It leaves out short
/// strings, paths, URLs and settings such as `mode=dev`.
fn quoted_values(code: &str) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let mut position = 0;
    while let Some(offset) = code[position..].find(['"', '\'']) {
        let start = position + offset + 1;
        let quote = &code[start - 1..start];
        let Some((value, _)) = code[start..].split_once(quote) else { break };
        if value.len() >= MIN_STRING_LEN && !value::is_location(value) && !value::is_setting(value)
        {
            values.push(start..start + value.len());
        }
        position = start + value.len() + 1;
    }
    values
}
