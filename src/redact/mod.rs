//! Replaces the secrets in a session with masks, before anything is shortened, named or stored.
//!
//! Notes are rendered only from a [`Redacted`], so skipping this step does not compile. The module
//! is pure, and its time is linear in the length of the text.
//!
//! A secret is recognised in one of four ways:
//!
//! - by its format or its place, such as a provider's prefix or a URL's password ([`rules`]);
//! - by a name such as `password` next to it ([`named`]);
//! - as the answer to a request for a password or key ([`asked`]);
//! - because the session has shown it elsewhere in one of those ways, in a text of the note
//!   ([`known`]) or in a tool's result ([`revealed`]).
//!
//! The less certain the surroundings are, the more the [`value`] has to look like a secret.

mod asked;
mod guessable;
mod hints;
mod known;
mod mask;
mod named;
mod pattern;
mod prefilter;
mod redacted;
mod revealed;
mod rules;
mod scrubber;
mod searched;
mod stated;
mod unescaped;
mod value;
mod walk;

use std::borrow::Cow;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

pub use self::guessable::is_secret_file;
use self::hints::Hints;
use self::known::KnownValues;
pub use self::mask::without_colons as masks_without_colons;
pub use self::redacted::Redacted;
pub use self::scrubber::{Kinds, Revealed, Scrubber};
pub use self::searched::Searched;
use self::walk::Purpose;
use crate::config::{Redaction, TextPattern};
use crate::text;

/// What the mask calls a match of the user's own patterns.
const CUSTOM_KIND: &str = "custom";

#[derive(Clone, Default)]
pub struct Redactor {
    pub enabled: bool,
    /// The user's own patterns for secrets.
    pub patterns: Vec<TextPattern>,
    /// A secret that matches one of these is left in place.
    pub allow: Vec<TextPattern>,
}

/// A secret that was found in a text.
struct Secret {
    range: Range<usize>,
    /// What the mask calls it.
    kind: &'static str,
    /// It cannot be a word or an identifier, so it is redacted wherever the session repeats it.
    is_distinctive: bool,
}

impl Secret {
    /// Turns a range within a part of a text into one within the whole text.
    fn moved_by(self, offset: usize) -> Self {
        Self { range: self.range.start + offset..self.range.end + offset, ..self }
    }
}

impl Redactor {
    pub fn new(Redaction { enabled, patterns, allow }: &Redaction) -> Self {
        Self { enabled: *enabled, patterns: patterns.clone(), allow: allow.clone() }
    }

    pub fn switched_on(&self) -> Self {
        Self { enabled: true, ..self.clone() }
    }

    /// Returns the same settings, but with the built-in rules alone.
    pub fn without_patterns(&self) -> Self {
        Self { patterns: Vec::new(), ..self.clone() }
    }

    /// Removes the control codes and secrets from a plain text that belongs to no session.
    pub fn clean(&self, text: &mut String) {
        drop_control_codes(text);
        let mut secrets = self.find(text);
        let mut values = known::Values::new();
        known::collect(text, &secrets, &mut values);
        secrets.extend(KnownValues::new(values).find(text));
        mask::replace(text, secrets);
    }

    /// Tells whether a line's hash must not be stored, as it holds a secret or sets a secret's
    /// name.
    pub fn hides_line(&self, line: &str) -> bool {
        !self.find_for(Purpose::Hashed, line).is_empty()
    }

    /// Returns a hash of the built-in rules and the user's settings.
    pub fn digest(&self) -> u64 {
        let Self { enabled, patterns, allow } = self;
        let rules = format!("{} {enabled} {patterns:?} {allow:?}", env!("SESSNOTE_RULES_HASH"));
        xxh3_64(rules.as_bytes())
    }

    /// Finds what the user's patterns and the built-in rules match, less what the user allows.
    fn find(&self, text: &str) -> Vec<Secret> {
        self.find_for(Purpose::Shown, text)
    }

    /// Finds the secrets in a text. With `Purpose::Hashed` it also finds each name such as
    /// `password` that is given any value, even if redaction is off.
    fn find_for(&self, purpose: Purpose, text: &str) -> Vec<Secret> {
        if text.is_empty() || (!self.enabled && purpose == Purpose::Shown) {
            return Vec::new();
        }
        mask::search_between(text, |part| {
            let hints = Hints::in_text(part);
            let mut secrets = Vec::new();
            if self.enabled {
                secrets.extend(self.find_custom(part));
                secrets.extend(hints.secrets(part));
                secrets.retain(|secret| !self.allows(&part[secret.range.clone()]));
            }
            if purpose == Purpose::Hashed {
                secrets.extend(guessable::assignments(part, &hints.names));
            }
            secrets
        })
    }

    fn find_custom(&self, text: &str) -> Vec<Secret> {
        let mut secrets = Vec::new();
        for regex in self.patterns.iter().filter_map(|pattern| pattern.regex_for(text)) {
            for found in regex.find_iter(text).filter(|found| !found.is_empty()) {
                let range = found.range();
                secrets.push(Secret { range, kind: CUSTOM_KIND, is_distinctive: false });
            }
        }
        secrets
    }

    fn allows(&self, value: &str) -> bool {
        self.allow.iter().any(|pattern| pattern.is_match(value))
    }
}

/// Removes control codes. It must run before any search, because removing them later could join the
/// halves of a key.
fn drop_control_codes(text: &mut String) {
    if let Cow::Owned(printable) = text::printable(text) {
        *text = printable;
    }
}

/// Returns at most `limit` bytes from `start`. Looking no further ahead keeps the time linear.
fn window(text: &str, start: usize, limit: usize) -> &str {
    &text[start..text.floor_char_boundary(start + limit)]
}

#[cfg(test)]
mod tests;
