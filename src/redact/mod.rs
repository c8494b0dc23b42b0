//! Replaces the secrets in a session with masks such as `⟨redacted: password⟩`, before anything is
//! shortened, named or stored.
//!
//! Notes are rendered only from a [`Redacted`], so skipping this step does not compile. The module
//! touches no files, clock or environment, and its time is linear in the length of the text.
//!
//! A secret is recognised in one of four ways:
//!
//! - by its format or its place, such as a provider's prefix or a URL's password ([`rules`]);
//! - by a name such as `password` next to it ([`named`]);
//! - as the answer to a request for a password or key ([`asked`]);
//! - because the same value was recognised elsewhere in the session, in a text that goes into the
//!   note ([`known`]) or in a tool's result ([`revealed`]).
//!
//! The less clearly the surrounding text points to a secret, the more the value itself has to look
//! like one ([`value`]).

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

/// The kind of secret that a mask names for a match of the user's own patterns.
const CUSTOM_KIND: &str = "custom";

/// Finds and masks secrets, by the built-in rules and the user's settings. The default is disabled.
#[derive(Clone, Default)]
pub struct Redactor {
    /// If this is false, no secret is masked. Control codes are still removed.
    pub enabled: bool,
    /// The user's own patterns for secrets.
    pub patterns: Vec<TextPattern>,
    /// A secret that matches one of these patterns is left in place.
    pub allow: Vec<TextPattern>,
}

/// A secret that was found in a text.
struct Secret {
    /// The secret's byte range in the text.
    range: Range<usize>,
    /// The label in the secret's mask, such as "password" or "GitHub token".
    kind: &'static str,
    /// The value cannot be mistaken for an ordinary word or identifier, so it is masked wherever
    /// the session repeats it.
    is_distinctive: bool,
}

impl Secret {
    /// Adds `offset` to the range. A secret that was found in `&text[offset..]` then has its range
    /// in `text`.
    fn moved_by(self, offset: usize) -> Self {
        Self { range: self.range.start + offset..self.range.end + offset, ..self }
    }
}

impl Redactor {
    pub fn new(Redaction { enabled, patterns, allow }: &Redaction) -> Self {
        Self { enabled: *enabled, patterns: patterns.clone(), allow: allow.clone() }
    }

    /// Returns a copy that is enabled, even if the user has turned redaction off.
    pub fn switched_on(&self) -> Self {
        Self { enabled: true, ..self.clone() }
    }

    /// Returns a copy without the user's own patterns for secrets. The `allow` patterns stay.
    pub fn without_patterns(&self) -> Self {
        Self { patterns: Vec::new(), ..self.clone() }
    }

    /// Removes the control codes from a standalone text, such as an error message, and masks its
    /// secrets.
    pub fn clean(&self, text: &mut String) {
        drop_control_codes(text);
        let mut secrets = self.find(text);
        let mut values = known::Values::new();
        known::collect(text, &secrets, &mut values);
        secrets.extend(KnownValues::new(values).find(text));
        mask::replace(text, secrets);
    }

    /// Tells whether a line of code holds a secret or assigns any value to a name such as
    /// `password`. No hash of such a line is stored, because the value could be guessed from the
    /// hash. If redaction is off, only the assignments count.
    pub fn hides_line(&self, line: &str) -> bool {
        !self.find_for(Purpose::Hashed, line).is_empty()
    }

    /// Returns a hash of the built-in rules and the user's settings.
    pub fn digest(&self) -> u64 {
        let Self { enabled, patterns, allow } = self;
        let rules = format!("{} {enabled} {patterns:?} {allow:?}", env!("SESSNOTE_RULES_HASH"));
        xxh3_64(rules.as_bytes())
    }

    /// Finds the matches of the user's patterns and the built-in rules, except those that `allow`
    /// matches. Finds nothing if redaction is off.
    fn find(&self, text: &str) -> Vec<Secret> {
        self.find_for(Purpose::Shown, text)
    }

    /// Finds the secrets in a text, as [`Self::find`] does. `Purpose::Hashed` is for lines of code
    /// that are stored only as hashes. In those it also finds every assignment to a name such as
    /// `password`, whatever the value, and even if redaction is off.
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

    /// Finds the matches of the user's own patterns.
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

/// Removes terminal escape sequences and control characters other than `\n` and `\t`. Call it
/// before searching for secrets: a colour code in the middle of a key would hide the key from the
/// search, and removing the code later would expose the key.
fn drop_control_codes(text: &mut String) {
    if let Cow::Owned(printable) = text::printable(text) {
        *text = printable;
    }
}

/// Returns at most `limit` bytes of `text` from `start`, cut at a character boundary. Searches
/// bound their look-ahead with it, which keeps their time linear.
fn window(text: &str, start: usize, limit: usize) -> &str {
    &text[start..text.floor_char_boundary(start + limit)]
}

#[cfg(test)]
mod tests;
