//! Redacts text that is already in a note, with or without the session's transcript.

use std::collections::BTreeSet;

use super::known::{self, KnownValues, Values};
use super::unescaped::Unescaped;
use super::{Redactor, Secret, asked, mask};

/// The kinds of the secrets that were found, such as "password".
pub type Kinds = BTreeSet<&'static str>;

/// The values that some notes reveal. They are masked wherever those notes repeat them.
#[derive(Default)]
pub struct Revealed(Values);

impl Revealed {
    pub fn read_markdown(&mut self, redactor: &Redactor, markdown: &str) {
        let unescaped = Unescaped::new(markdown);
        known::collect(unescaped.text(), &redactor.find(unescaped.text()), &mut self.0);
    }

    /// Takes in the value that the user gave, if the assistant's request asked for a secret.
    pub fn read_answer(&mut self, redactor: &Redactor, request: &str, answer: &str) {
        let secret = redactor.find_answer(request, answer);
        known::collect(answer, secret.as_slice(), &mut self.0);
    }

    /// Drops the values that are part of a name which has to stay, such as the project's.
    pub fn spare(&mut self, name: &str) {
        known::spare(&mut self.0, name);
    }

    pub fn spare_id(&mut self, id: &str) {
        self.0.remove(id);
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}

/// Masks the secrets in Markdown, and sees through its escapes. It changes nothing else, so masks,
/// line ends and control codes stay. A second pass changes nothing.
#[derive(Clone)]
pub struct Scrubber {
    redactor: Redactor,
    known: KnownValues,
}

impl Scrubber {
    pub fn new(redactor: &Redactor, revealed: &Revealed) -> Self {
        Self::with_known(redactor.clone(), KnownValues::new(revealed.0.clone()))
    }

    pub(super) fn with_known(redactor: Redactor, known: KnownValues) -> Self {
        Self { redactor, known }
    }

    /// Returns a scrubber that runs no rules, which is quick. `None` means that no value is known.
    pub fn for_known_values_only(&self) -> Option<Self> {
        if self.known.is_empty() {
            return None;
        }
        Some(Self::with_known(Redactor::default(), self.known.clone()))
    }

    /// Returns the kinds of the secrets that it masked.
    pub fn scrub(&self, text: &mut String) -> Kinds {
        let mut kinds = Kinds::new();
        // A new mask can bring a secret to the start of a word, where it becomes recognisable.
        loop {
            let secrets = mask::search_between(text, |part| self.find(part));
            if secrets.is_empty() {
                break;
            }
            kinds.extend(mask::replace(text, secrets));
        }
        if !kinds.is_empty() {
            mask::respell_in_links(text);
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
        // In code a backslash is no escape, and may be part of a value.
        secrets.extend(self.known.find(markdown));
        secrets
    }
}

impl Redactor {
    pub(super) fn find_answer(&self, request: &str, answer: &str) -> Option<Secret> {
        if !self.enabled {
            return None;
        }
        asked::find(request, answer).filter(|secret| !self.allows(&answer[secret.range.clone()]))
    }
}
