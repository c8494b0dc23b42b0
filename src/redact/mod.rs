//! Replaces secrets in a [`Session`] before anything is shortened, named or stored.
//!
//! Notes are rendered only from a [`Redacted`], so skipping this step does not compile. One pass
//! finds the literals that a secret starts at, and only their rules run. This module is pure.

mod assignments;
mod contexts;
mod literal;
mod tokens;
mod triggers;
mod walk;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use self::triggers::Triggers;
use self::walk::Texts;
use crate::config::Redaction;
use crate::session::{Project, Session};
use crate::text;

#[derive(Clone, Default)]
pub struct Redactor {
    pub enabled: bool,
    /// The user's own secrets.
    pub patterns: Vec<Regex>,
    /// A find that matches one of these stays.
    pub allow: Vec<Regex>,
}

/// A session in which no text holds a known secret or a control code.
pub struct Redacted {
    session: Session,
    project: Project,
}

impl Redacted {
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn project(&self) -> &Project {
        &self.project
    }
}

struct Secret {
    range: Range<usize>,
    kind: &'static str,
}

/// Looks for a secret at or after a literal that was found in the text.
type Finder = fn(&str, Range<usize>) -> Option<Secret>;

#[derive(Clone, Copy)]
enum Rule {
    /// An index into the table of token formats.
    Token(usize),
    Context(Finder),
}

static TRIGGERS: LazyLock<Triggers<Rule>> = LazyLock::new(|| {
    let tokens = tokens::prefixes().map(|(prefix, format)| (prefix, Rule::Token(format)));
    let contexts =
        contexts::RULES.into_iter().map(|(literal, find)| (literal, Rule::Context(find)));
    let names = assignments::STEMS.into_iter().map(|stem| (stem, Rule::Context(assignments::find)));
    Triggers::new(tokens.chain(contexts).chain(names))
});

impl Redactor {
    pub fn new(Redaction { enabled, patterns, allow }: &Redaction) -> Self {
        Self { enabled: *enabled, patterns: patterns.clone(), allow: allow.clone() }
    }

    pub fn switched_on(&self) -> Self {
        Self { enabled: true, ..self.clone() }
    }

    pub fn session(&self, mut session: Session, mut project: Project) -> Redacted {
        session.visit_texts(&mut |text| self.clean(text));
        project.visit_texts(&mut |text| self.clean(text));
        Redacted { session, project }
    }

    /// Control codes go first: dropping them later could join the halves of a key.
    pub fn clean(&self, text: &mut String) {
        if let Cow::Owned(printable) = text::printable(text) {
            *text = printable;
        }
        let secrets = if self.enabled { self.find(text) } else { Vec::new() };
        if secrets.is_empty() {
            return;
        }
        let (mut clean, mut copied) = (String::with_capacity(text.len()), 0);
        for Secret { range, kind } in secrets {
            if range.start >= copied {
                clean.extend([&text[copied..range.start], "⟨redacted: ", kind, "⟩"]);
            }
            copied = copied.max(range.end);
        }
        clean.push_str(&text[copied..]);
        *text = clean;
    }

    /// In order of their start. Where two start together, a provider's name beats a general one.
    fn find(&self, text: &str) -> Vec<Secret> {
        let (mut named, mut general) = (Vec::<Secret>::new(), Vec::<Secret>::new());
        let mut scanner = tokens::Scanner::default();
        TRIGGERS.scan(text, |hit, rule| {
            let is_inside =
                |found: &[Secret]| found.last().is_some_and(|s| s.range.contains(&hit.start));
            match rule {
                Rule::Token(_) if is_inside(&named) => {}
                Rule::Token(format) => named.extend(scanner.find(text, hit.start, format)),
                Rule::Context(_) if is_inside(&general) => {}
                Rule::Context(find) => general.extend(find(text, hit)),
            }
        });
        let custom = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        named.extend(
            custom
                .filter(|found| !found.is_empty())
                .map(|found| Secret { range: found.range(), kind: "custom" }),
        );
        named.extend(general);
        named.retain(|secret| {
            !self.allow.iter().any(|allowed| allowed.is_match(&text[secret.range.clone()]))
        });
        named.sort_by_key(|secret| secret.range.start);
        named
    }
}

/// The next `limit` bytes from `start`. Rules look only this far, which keeps time linear.
fn window(text: &str, start: usize, limit: usize) -> &str {
    &text[start..text.floor_char_boundary(start + limit)]
}

/// A value is judged by this many bytes, however long it is.
const SAMPLE: usize = 160;

fn sample(value: &str) -> &str {
    window(value, 0, SAMPLE)
}

#[cfg(test)]
mod tests;
