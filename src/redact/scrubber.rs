//! Redacts text that is already in a note, with or without the session's transcript.
//!
//! To scrub is to replace each secret with a mask such as `⟨redacted: password⟩`. A secret is found
//! by the [`Redactor`]'s rules, or because it repeats a known value: one that was recognised as a
//! secret elsewhere.

use std::collections::BTreeSet;

use super::known::{self, KnownValues, Values};
use super::unescaped::Unescaped;
use super::{Redactor, Secret, asked, mask};

/// The kinds of the secrets that were found, such as "password".
pub type Kinds = BTreeSet<&'static str>;

/// The secret values that have been found in one or more notes. A [`Scrubber`] masks every repeat
/// of them.
#[derive(Default)]
pub struct Revealed(Values);

impl Revealed {
    /// Adds the secrets that `redactor` finds in a note's Markdown, except those that could be
    /// ordinary words.
    pub fn read_markdown(&mut self, redactor: &Redactor, markdown: &str) {
        let unescaped = Unescaped::new(markdown);
        known::collect(unescaped.text(), &redactor.find(unescaped.text()), &mut self.0);
    }

    /// Adds the secret in the user's `answer`, if the assistant's `request` asked for one. A secret
    /// that could be an ordinary word is not added.
    pub fn read_answer(&mut self, redactor: &Redactor, request: &str, answer: &str) {
        let secret = redactor.find_answer(request, answer);
        known::collect(answer, secret.as_slice(), &mut self.0);
    }

    /// Forgets the values that occur in `name`, such as a project's name, so that the name is not
    /// masked. A value that looks randomly generated is kept.
    pub fn spare(&mut self, name: &str) {
        known::spare(&mut self.0, name);
    }

    /// Forgets the value that equals a session's `id`, so that the id is not masked as a token.
    pub fn spare_id(&mut self, id: &str) {
        self.0.remove(id);
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}

/// Masks the secrets in Markdown, including those written with escapes, such as `ghp\_…`. Existing
/// masks, line ends and control codes stay. Scrubbing a text a second time changes nothing.
#[derive(Clone)]
pub struct Scrubber {
    redactor: Redactor,
    /// The values that are masked wherever they occur.
    known: KnownValues,
}

impl Scrubber {
    pub fn new(redactor: &Redactor, revealed: &Revealed) -> Self {
        Self::with_known(redactor.clone(), KnownValues::new(revealed.0.clone()))
    }

    pub(super) fn with_known(redactor: Redactor, known: KnownValues) -> Self {
        Self { redactor, known }
    }

    /// Returns a quicker scrubber that masks only the known values and runs no rules. Returns
    /// `None` if there are no known values.
    pub fn for_known_values_only(&self) -> Option<Self> {
        if self.known.is_empty() {
            return None;
        }
        // The default redactor is disabled, so it finds nothing.
        Some(Self::with_known(Redactor::default(), self.known.clone()))
    }

    /// Masks the secrets in `text`, and returns their kinds.
    pub fn scrub(&self, text: &mut String) -> Kinds {
        let mut kinds = Kinds::new();
        // Some rules match only at the start of a word. A new mask ends a word, so the text right
        // after it may now match. Hence the search repeats until it finds nothing.
        loop {
            let secrets = mask::search_between(text, |part| self.find(part));
            if secrets.is_empty() {
                break;
            }
            kinds.extend(mask::replace(text, secrets));
        }
        if !kinds.is_empty() {
            // A mask in a file's name has no colon, and a link to the file must match that name.
            mask::drop_colons_in_links(text);
        }
        kinds
    }

    fn find(&self, markdown: &str) -> Vec<Secret> {
        let unescaped = Unescaped::new(markdown);
        let mut secrets = self.redactor.find(unescaped.text());
        secrets.extend(self.known.find(unescaped.text()));
        for secret in &mut secrets {
            secret.range = unescaped.source_range(&secret.range);
        }
        // The known values are also looked for in the Markdown as it is written, because inside a
        // code span or block a backslash is no escape, and may be part of a value.
        secrets.extend(self.known.find(markdown));
        secrets
    }
}

impl Redactor {
    /// Finds the secret in the user's `answer`, if the assistant's `request` asked for one. Returns
    /// `None` if redaction is off or the user's settings allow the value.
    pub(super) fn find_answer(&self, request: &str, answer: &str) -> Option<Secret> {
        if !self.enabled {
            return None;
        }
        asked::find(request, answer).filter(|secret| !self.allows(&answer[secret.range.clone()]))
    }
}
