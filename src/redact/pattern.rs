//! Compiles the regular expressions of the built-in tables.
//!
//! A clue is a literal, such as `ghp_`, that a text must contain before a pattern is tried on it.

use regex_automata::meta::{self, Regex};
use regex_automata::util::syntax;

/// Replaces each placeholder in a pattern with its meaning, and compiles the result.
///
/// Unicode is off, which makes compiling a hundred times as fast and lets `\b` find the edge of a
/// key inside Japanese text. The engine's own prefilter is off too, because building it would
/// double the time and a pattern only runs where one of its clues was found.
pub fn compile(pattern: &str, placeholders: &[(&str, &str)]) -> Regex {
    let mut pattern = pattern.to_owned();
    for (placeholder, meaning) in placeholders {
        pattern = pattern.replace(placeholder, meaning);
    }
    Regex::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(meta::Config::new().utf8_empty(false).auto_prefilter(false).onepass(false))
        .build(&pattern)
        .expect("a test compiles every pattern")
}
