//! Secrets that a regular expression describes. To add one, add a row to a table in this folder.
//!
//! A rule is compiled and run only if a text holds one of its clues. A test runs each row's example.

mod places;
mod tokens;

use std::sync::OnceLock;

use regex_automata::meta::Regex;

use super::value::{self, Look};
use super::{Secret, compile, window};

/// The shorthand of the patterns.
const SIGNS: [(&str, &str); 3] = [
    // The further arguments of a command, also on continued lines.
    ("…", r#"(?:[^\n|;&'"]|\\\n|'[^\n']*'|"[^\n"]*")*?"#),
    // The secret as one argument of a command, quoted or not.
    ("§", r#"(?:"([^"\n]{5,})"|'([^'\n]{5,})'|([!-~&&[^-"'`]][!-~&&[^"'`;]]{4,}))"#),
    // The secret as a whole word that can be no path, host, slug or pattern.
    ("¶", r#"["'`]?([[:alnum:]][\w!@#$%^&*+=]{7,})(?:[^!-~]|["'`]|\\n|[.,;)]+(?:\s|$)|$)"#),
];
/// Only ASCII counts as part of a word, because Japanese has no spaces. `\n` and `%20` end one.
const WORD_START: &str = r"(?:^|[^[:alnum:]]|\\[nrt]|%..)";

const SHORTEST_TOKEN: usize = 20;
const SHORTEST_STRING: usize = 8;
/// How far apart the two halves of a clue may be.
const CLUE_REACH: usize = 400;

pub struct Rule {
    pub kind: &'static str,
    /// Literals in any case, with `|` between them. `a…b` asks for a `b` soon after the `a`.
    clues: &'static str,
    pattern: &'static str,
    pub secret: Match,
    /// `§` stands for a password. `{20}` stands for 20 letters and digits, `{x20}` for hex digits,
    /// `{A20}` for capitals and digits, and `{d20}` for digits.
    #[cfg_attr(not(test), expect(dead_code, reason = "documents the row, and is run by a test"))]
    pub example: &'static str,
    compiled: OnceLock<Regex>,
}

#[derive(Clone, Copy)]
pub struct Clue {
    /// What the prefilter looks for.
    pub literal: &'static str,
    /// What must come soon after it. Often empty.
    later: &'static str,
}

/// Which part of a match is the secret.
#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    /// All of it, if it starts a word and is no placeholder.
    Token,
    /// All of it, whatever it holds.
    Block,
    /// The captured value, if it has at least this look.
    Value(Look),
    /// Each item of the captured list that has at least this look.
    Items(Look),
    /// Each quoted string in the captured code that has at least this look.
    Strings(Look),
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    tokens::RULES.iter().chain(&places::RULES)
}

/// The items of a list, each with its offset.
fn items(list: &str) -> impl Iterator<Item = (usize, &str)> {
    list.split([' ', '\n', ',', ';', '=', '\'', '"']).scan(0, |next, item| {
        let start = std::mem::replace(next, *next + item.len() + 1);
        Some((start, item))
    })
}

/// What the closed quotes in some code hold, each with its offset.
fn strings(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + code[next..].find(['"', '\''])? + 1;
        let (string, _) = code[start..].split_once(&code[start - 1..start])?;
        next = start + string.len() + 1;
        Some((start, string))
    })
}

impl Rule {
    pub fn clues(&self) -> impl Iterator<Item = Clue> {
        let halves = self.clues.split('|').map(|clue| clue.split_once('…').unwrap_or((clue, "")));
        halves.map(|(literal, later)| Clue { literal, later })
    }

    /// Whether a clue that starts at `start` is worth compiling the pattern for.
    pub fn is_worth_running(&self, clue: Clue, text: &str, start: usize) -> bool {
        if self.secret == Match::Token {
            // Most words that contain a prefix are ordinary, as in `task-list` or `npm_config_x`.
            let word = window(text, start, 4 * SHORTEST_TOKEN);
            let word = word.split(|c: char| !c.is_ascii_graphic()).next().unwrap_or(word);
            let mut runs = word.split(|c: char| !c.is_ascii_alphanumeric());
            return word.starts_with(clue.literal)
                && word.len() >= SHORTEST_TOKEN
                && (runs.any(|run| run.len() >= 14)
                    || word.contains(|c: char| c.is_ascii_digit())
                    || value::is_random(word));
        }
        window(text, start, CLUE_REACH).contains(clue.later)
    }

    pub fn find(&self, text: &str) -> Vec<Secret> {
        let mut secrets = Vec::new();
        for captures in self.regex().captures_iter(text) {
            // Of the groups in alternatives, only one takes part in a match.
            let Some(group) = captures.iter().skip(1).flatten().next() else { continue };
            let Some(found) = text.get(group.range()) else { continue };
            match self.secret {
                Match::Token if value::is_sample(found) => {}
                Match::Token | Match::Block => secrets.push(Secret {
                    range: group.range(),
                    kind: self.kind,
                    is_distinctive: true,
                }),
                Match::Value(least) => secrets.extend(self.judge(found, group.start, least)),
                Match::Items(least) => {
                    let judge = |(at, item)| self.judge(item, group.start + at, least);
                    secrets.extend(items(found).filter_map(judge));
                }
                Match::Strings(least) => {
                    let may_be_secret = |(_, string): &(_, &str)| {
                        string.len() >= SHORTEST_STRING
                            && !value::is_location(string)
                            && !value::is_setting(string)
                    };
                    let judge = |(at, string)| self.judge(string, group.start + at, least);
                    secrets.extend(strings(found).filter(may_be_secret).filter_map(judge));
                }
            }
        }
        secrets
    }

    fn judge(&self, found: &str, start: usize, least: Look) -> Option<Secret> {
        let look = Look::at_least(least, found)?;
        Some(Secret {
            range: start..start + found.len(),
            kind: self.kind,
            is_distinctive: value::is_distinctive(found, look),
        })
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            compile(&match self.secret {
                Match::Token => format!("{WORD_START}({})", self.pattern),
                Match::Block => format!("({})", self.pattern),
                Match::Value(_) | Match::Items(_) | Match::Strings(_) => {
                    SIGNS.into_iter().fold(self.pattern.to_owned(), |pattern, (sign, meaning)| {
                        pattern.replace(sign, meaning)
                    })
                }
            })
        })
    }
}
