//! Compiles the regular expressions of the built-in rules for finding secrets.

use regex_automata::meta::{self, Regex};
use regex_automata::util::syntax;

/// Expands the placeholders in a pattern, and compiles the result. Each of `placeholders` is a
/// name, such as `{quote}`, and the regular expression that replaces it.
///
/// Unicode is off, which makes compiling a hundred times as fast and lets `\b` find the edge of an
/// API key inside Japanese text. The regex engine's prefilter is off too. Building it would double
/// the time to compile, and callers run a pattern only after they have found a telltale literal,
/// such as `ghp_`, in the text.
pub fn compile(pattern: &str, placeholders: &[(&str, &str)]) -> Regex {
    let mut pattern = pattern.to_owned();
    for (placeholder, expansion) in placeholders {
        pattern = pattern.replace(placeholder, expansion);
    }
    Regex::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(meta::Config::new().utf8_empty(false).auto_prefilter(false).onepass(false))
        .build(&pattern)
        .expect("a test compiles every pattern")
}
