//! Holds a regular expression from the config. Unless the expression is large, it is not compiled
//! until there is a text that it may match.
//!
//! Compiling `ACME-\w{20}` takes twenty times as long as all the rest of updating a short note,
//! because `\w` covers all of Unicode. Searching for the literal prefix `ACME-` is nearly free.

use std::fmt;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use regex::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};

/// A pattern whose `unrolled_len` exceeds this is compiled as soon as the config is read. If it is
/// too large for the regex crate, the user then gets an error that points to the config.
const MAX_LAZY_UNROLLED_LEN: usize = 128;
/// The number of prefixes is limited, because each one costs a search of every text.
const MAX_PREFIXES: usize = 8;

#[derive(Clone)]
pub struct TextPattern {
    /// The regular expression as the user wrote it.
    source: String,
    /// Every match starts with one of these. `None` means that a match may start with anything.
    prefixes: Option<Vec<Finder<'static>>>,
    regex: OnceLock<Regex>,
}

impl TextPattern {
    pub fn parse(source: &str) -> Result<Self, String> {
        let syntax = regex_syntax::parse(source).map_err(describe_error)?;
        let mut regex = OnceLock::new();
        if unrolled_len(&syntax) > MAX_LAZY_UNROLLED_LEN {
            regex = Regex::new(source).map_err(describe_error)?.into();
        }
        Ok(Self { source: source.to_owned(), prefixes: prefixes_of(&syntax), regex })
    }

    /// Returns the compiled expression, and compiles it if needed. Returns `None` instead if it is
    /// not compiled yet and `text` has none of its prefixes, so that it cannot match.
    pub fn regex_for(&self, text: &str) -> Option<&Regex> {
        if self.regex.get().is_none()
            && let Some(prefixes) = &self.prefixes
            && !prefixes.iter().any(|prefix| prefix.find(text.as_bytes()).is_some())
        {
            return None;
        }
        Some(self.regex.get_or_init(|| {
            let compiled = RegexBuilder::new(&self.source).size_limit(usize::MAX).build();
            compiled.expect("the syntax was checked, and the size has no limit")
        }))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex_for(text).is_some_and(|regex| regex.is_match(text))
    }
}

/// Prints only the pattern's source. Cache keys hash this output, so it must not change when the
/// pattern is compiled.
impl fmt::Debug for TextPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

/// Describes an error without quoting the pattern, which may spell out a secret.
fn describe_error(error: impl fmt::Display) -> String {
    let message = error.to_string();
    let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
    format!("not a regular expression: {cause}")
}

fn prefixes_of(syntax: &Hir) -> Option<Vec<Finder<'static>>> {
    let prefixes = Extractor::new().limit_total(MAX_PREFIXES).extract(syntax);
    let literals = prefixes.literals()?.iter();
    Some(literals.map(|literal| Finder::new(literal.as_bytes()).into_owned()).collect())
}

/// Counts a pattern's literals and character classes with its repetitions written out.
/// `ACME-\w{20}` has 21: one literal and 20 classes. A repetition without an upper bound counts its
/// minimum, but at least once.
fn unrolled_len(syntax: &Hir) -> usize {
    let parts = syntax.kind().subs().iter().map(unrolled_len).fold(0, usize::saturating_add);
    let times = match syntax.kind() {
        HirKind::Repetition(repetition) => repetition.max.unwrap_or(repetition.min).max(1),
        _ => 1,
    };
    parts.max(1).saturating_mul(times as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_compiled_only_for_a_text_with_its_prefix() {
        let pattern = TextPattern::parse(r"(?i)\bacme-\w{2}").unwrap();
        assert!(!pattern.is_match("nothing here") && pattern.regex.get().is_none());
        assert!(pattern.is_match("the AcMe-é1 key"));
    }

    #[test]
    fn a_faulty_or_huge_pattern_is_refused_without_being_quoted() {
        for (source, cause) in [("zebra(", "unclosed group"), (r"zebra(\w{99}){99}", "size limit")]
        {
            let error = TextPattern::parse(source).unwrap_err();
            assert!(error.contains(cause) && !error.contains("zebra"), "{error}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn it_matches_what_the_compiled_expression_does(
            source in r"(\(\?i\))?((a|b|ab|\[a-c\]|\(a\|bc\)|\\b|\^|\.)[?*+]?\|?){1,4}",
            text in "[a-cA ]{0,6}",
        ) {
            let expected = Regex::new(&source).unwrap().is_match(&text);
            assert_eq!(TextPattern::parse(&source).unwrap().is_match(&text), expected);
        }
    }
}
